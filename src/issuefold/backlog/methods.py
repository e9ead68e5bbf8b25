"""The ways to write a brief. Each is a module of `summarize`, loaded when it is asked for."""

from collections.abc import Sequence
from importlib import import_module

from issuefold.errors import IssuefoldError
from issuefold.summarize.brief import Section, Settings
from issuefold.text.report import Report

METHODS = ("mdns",)
DEFAULT_METHOD = "mdns"


def summarize(reports: Sequence[Report], method: str, settings: Settings) -> list[Section]:
    if method not in METHODS:
        raise IssuefoldError(f"There is no method {method!r}; choose from {', '.join(METHODS)}.")
    sections: list[Section] = import_module(f"issuefold.summarize.{method}").summarize(reports, settings)
    return sections
