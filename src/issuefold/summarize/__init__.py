"""Briefs: one method a file."""

from collections.abc import Callable, Sequence

from issuefold.summarize.brief import Section, Settings
from issuefold.text.report import Report

Method = Callable[[Sequence[Report], Settings], list[Section]]
