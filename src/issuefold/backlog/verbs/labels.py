"""Labelling issues."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from issuefold.backlog import model_files, screenshots
from issuefold.backlog.keys import find
from issuefold.backlog.labeller import Labeller
from issuefold.backlog.results import Label
from issuefold.backlog.verbs.opened import OpenStore

_REPORTS_AT_ONCE = 256


class LabelVerbs(OpenStore):
    def classify(self, *keys: str, model: str | Path | None = None) -> Iterator[Label]:
        """The kind of these issues, or what the `model` that `train` wrote calls them; with no keys, of every issue."""
        shelf = self._filled_shelf()
        named = model_files.read_labeller(Path(model)) if model else None
        refs = [find(shelf.issues, key) for key in keys]
        if refs:
            screenshots.read_of(shelf, refs)
        else:
            refs = [issue.ref for issue in shelf.issues]
            screenshots.read_pressing(shelf, shelf.issues.scopes(), screenshots.FOR_A_RUN)
        labeller = cache(lambda scope: Labeller(shelf.quiet, scope, self._encoder, named))

        def labels() -> Iterator[Label]:
            for batch in shelf.progress.batches("Labelling", refs, _REPORTS_AT_ONCE):
                made = {
                    scope: labeller(scope).labels([shelf.report(ref) for ref in batch if ref.scope == scope])
                    for scope in {ref.scope for ref in batch}
                }
                yield from (next(made[ref.scope]) for ref in batch)

        return labels()
