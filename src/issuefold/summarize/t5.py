"""T5 on each 512-token section of the merged reports."""

from functools import partial

from issuefold.summarize import generation
from issuefold.summarize.seq2seq import Family

FAMILY = Family("t5", "google-t5/t5-small", ("t5", "mt5"), window=512, prefix="summarize: ")
summarize = partial(generation.summarize, FAMILY)
