"""PEGASUS on the merged reports, as many tokens at a time as it can read."""

from functools import partial

from issuefold.summarize import generation
from issuefold.summarize.seq2seq import Family

FAMILY = Family("pegasus", "google/pegasus-large", ("pegasus",), window=1024)
summarize = partial(generation.summarize, FAMILY)
