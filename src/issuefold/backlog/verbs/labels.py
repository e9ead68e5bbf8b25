"""Labelling issues."""

from collections.abc import Iterator

from issuefold.backlog import inbox
from issuefold.backlog.keys import find
from issuefold.backlog.results import Label
from issuefold.backlog.verbs.opened import OpenStore


class LabelVerbs(OpenStore):
    def classify(self, *keys: str) -> Iterator[Label]:
        """The kind of these issues; with no keys, of every issue."""
        shelf = self._filled_shelf()
        for scope in shelf.issues.scopes():
            shelf.boilerplate(scope)
        issues = [shelf.issues[find(shelf.issues, key)] for key in keys] or shelf.issues
        return (inbox.label(shelf.prepare(issue)) for issue in issues)
