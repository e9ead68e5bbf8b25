"""Getting issues in and out."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from issuefold.backlog.intake import Tally
from issuefold.backlog.marked import Marked
from issuefold.backlog.results import Imported
from issuefold.backlog.verbs.opened import OpenStore
from issuefold.errors import IssuefoldError
from issuefold.issue import Issue
from issuefold.store.follows import Follows
from issuefold.trackers import folders
from issuefold.trackers.dates import DateOrder

# owner/repo, or an address with its scheme left off.
_TRACKER = re.compile(r"\w[\w-]*/[\w.-]+|(?:\w[\w-]*\.)+(?:com|org|net|io|dev)/\S*")


class SourceVerbs(OpenStore):
    def import_(
        self,
        *sources: str | Path,
        project: str | None = None,
        date_order: DateOrder | None = None,
        columns: Mapping[str, str] | None = None,
        since: datetime | None = None,
        images: bool | None = None,
    ) -> Imported:
        """Adds or updates issues from files, folders, `-` (standard input), `owner/repo` and trackers' URLs.

        For files, `project` is that of records that name none, and `columns` gives the heading of a field, as in
        `{"title": "Headline"}`. From a tracker come the issues that changed since `since`, and the store follows it
        from then on. A sync downloads the newest pictures; with `images`, all are, those linked in files too, or none.
        It raises if no source can be read; otherwise what failed is in the result's `problems`.
        """
        from issuefold.backlog.importing import Importer

        trackers = [source for source in sources if isinstance(source, str) and _is_tracker(source)]
        if since and not trackers:
            self._progress.note("--since limits only a sync; files are read whole.")
        importer = Importer(self._db, self._progress, project, date_order, columns)
        importer.run([Path(source) for source in sources if source not in trackers])
        tally = importer.tally
        if images:
            from issuefold.backlog.downloading import Downloader

            for scope in sorted(tally.scopes):
                Downloader(self._db, self._progress, everything=True).from_files(scope)
        synced = [self._sync(source, since, images, tally) for source in trackers]
        if tally.problems and not (importer.has_succeeded or any(synced)):
            raise IssuefoldError("\n".join(tally.problems))
        return self._counted(tally)

    def refresh(self, *, images: bool | None = None) -> Imported:
        """Syncs each tracker that the store follows. One that cannot be reached is in the result's `problems`."""
        tally = Tally()
        for follow in Follows(self._db).all():
            self._sync(follow.address, follow.since, images, tally)
        return self._counted(tally)

    def followed(self) -> list[str]:
        """The addresses of the trackers that `refresh` syncs."""
        return [follow.address for follow in Follows(self._db).all()]

    def issues(self) -> Iterator[Issue]:
        return iter(self._shelf().issues)

    def export(self) -> Iterator[dict[str, Any]]:
        """Every issue, in the format that `import_` reads back."""
        from issuefold.trackers import plain

        shelf = self._shelf()
        links = Marked(shelf).stated
        return (plain.exported(issue, links.get(issue.ref, [])) for issue in shelf.issues)

    def _counted(self, tally: Tally) -> Imported:
        if tally.removed:
            self._progress.note(f"Removed from the store, as the tracker no longer has them: {tally.removed:,}.")
        return tally.result()

    def _sync(self, source: str, since: datetime | None, images: bool | None, tally: Tally) -> bool:
        from issuefold.backlog.syncing import Sync

        read_before = len(tally.read)
        try:
            Sync(self._db, self._progress, source, tally).run(
                since and since.replace(tzinfo=since.tzinfo or UTC), images
            )
        except IssuefoldError as error:
            self._progress.advance("", 1, 1)
            if len(tally.read) > read_before:
                tally.problems.append(f"{error} What was fetched is kept; run it again to go on.")
            elif "://" not in source:
                tally.problems.append(f"There is no file or folder {source}, so it was taken for a tracker. {error}")
            else:
                tally.problems.append(str(error))
            return False
        return True


def _is_tracker(source: str) -> bool:
    return "://" in source or (bool(_TRACKER.fullmatch(source)) and not folders.names_a_file(source))
