"""PRIMERA on the reports side by side, with global attention on the separators between them."""

from functools import partial

from issuefold.summarize import generation
from issuefold.summarize.seq2seq import Family

FAMILY = Family("primera", "allenai/PRIMERA", ("led",), window=4096, separator="<doc-sep>")
summarize = partial(generation.summarize, FAMILY)
