"""BART on each 512-token section of the merged reports."""

from functools import partial

from issuefold.summarize import generation
from issuefold.summarize.seq2seq import Family

FAMILY = Family("bart", "facebook/bart-large-cnn", ("bart",), window=512)
summarize = partial(generation.summarize, FAMILY)
