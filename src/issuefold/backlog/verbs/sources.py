"""Getting issues in and out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from issuefold.backlog.importing import Importer
from issuefold.backlog.marked import Marked
from issuefold.backlog.results import Imported
from issuefold.backlog.verbs.opened import OpenStore
from issuefold.issue import Issue
from issuefold.trackers import plain
from issuefold.trackers.dates import DateOrder


class SourceVerbs(OpenStore):
    def import_(
        self, *sources: str | Path, project: str | None = None, date_order: DateOrder | None = None
    ) -> Imported:
        """Adds or updates issues from files and folders. `project` is for records that name none."""
        return Importer(self._db, self._progress, project, date_order).run([Path(source) for source in sources])

    def issues(self) -> Iterator[Issue]:
        return iter(self._shelf().issues)

    def export(self) -> Iterator[dict[str, Any]]:
        """Every issue, in the format that `import_` reads back."""
        shelf = self._shelf()
        links = Marked(shelf).links
        return (plain.exported(issue, links.get(issue.ref, [])) for issue in shelf.issues)
