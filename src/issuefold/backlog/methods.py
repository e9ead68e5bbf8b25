"""The ways to write a brief. Each is a module of `summarize`, loaded when it is asked for."""

from collections.abc import Sequence
from importlib import import_module

from issuefold.errors import IssuefoldError
from issuefold.summarize import Method
from issuefold.summarize.brief import Section, Settings
from issuefold.text.report import Report

GENERATIVE_METHODS = ("t5", "bart", "pegasus", "primera")
MODEL_METHODS = ("kcms", *GENERATIVE_METHODS)
METHODS = ("fold", "mdns", *MODEL_METHODS)
DEFAULT_METHOD = "fold"


def summarizer(method: str) -> Method:
    if method not in METHODS:
        raise IssuefoldError(f"There is no method {method!r}; choose from {', '.join(METHODS)}.")
    found: Method = import_module(f"issuefold.summarize.{method}").summarize
    return found


def summarize(reports: Sequence[Report], method: str, settings: Settings) -> list[Section]:
    run = summarizer(method)
    if settings.model and method not in MODEL_METHODS:
        raise IssuefoldError(f"The method {method} takes no --model; those that do are {', '.join(MODEL_METHODS)}.")
    return run(reports, settings)


def check_length(ratio: float | None, words: int | None) -> None:
    if (ratio is not None and not 0 < ratio <= 1) or (words is not None and words < 1):
        raise IssuefoldError("A ratio lies above 0 and at most at 1, and a number of words is at least 1.")
