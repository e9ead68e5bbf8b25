"""The daily questions: what is new, and is it known."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from issuefold.backlog import inbox
from issuefold.backlog.finder import Finder
from issuefold.backlog.keys import find
from issuefold.backlog.marked import Marked
from issuefold.backlog.results import Examined, InboxItem, Similar, Triage
from issuefold.backlog.triage import open_items, triage
from issuefold.backlog.verbs.opened import OpenStore
from issuefold.issue import NO_DATE, Issue, Ref, filing_order
from issuefold.text.report import Report
from issuefold.trackers import entry


class TriageVerbs(OpenStore):
    def triage(self, scopes: Sequence[str] = ()) -> Triage:
        """The inbox and every group, the most pressing first. `scopes` are as `import_` returns them."""
        shelf = self._filled_shelf()
        return triage(shelf, scopes or shelf.issues.scopes(), self._encoder)

    def inbox(self, since: datetime | Literal["last", "all"] = "last") -> list[InboxItem]:
        """Open issues, newest first: those filed since a time, those not yet marked as seen, or all."""
        shelf = self._filled_shelf()
        marked = Marked(shelf)
        seen = shelf.issues.seen() if since == "last" else set()
        start = since.replace(tzinfo=since.tzinfo or UTC) if isinstance(since, datetime) else NO_DATE
        rows = []
        for scope in shelf.issues.scopes():
            listing = shelf.issues.listing(scope)
            new = [e.ref for e in listing if e.state == "open" and e.ref not in seen and (e.created or start) >= start]
            if new:
                rows += open_items(shelf, marked, Finder(shelf, scope, self._encoder), new)
        rows.sort(key=lambda row: filing_order(row[0], row[1].created), reverse=True)
        return [item for _, item, _ in rows]

    def mark_seen(self, items: Sequence[InboxItem]) -> None:
        """Takes these out of `inbox("last")`."""
        self._shelf().issues.mark_seen([item.ref for item in items])

    def similar(self, *asked: str | Issue, top: int = 5, as_filed: bool = False) -> Iterator[Similar]:
        """The best matches, however weak, for each key, or for an issue that need not be in the store."""
        shelf = self._filled_shelf()
        scopes = shelf.issues.scopes()
        finders: dict[str, Finder] = {}
        for subject in [key if isinstance(key, Issue) else find(shelf.issues, key) for key in asked]:
            issue = subject if isinstance(subject, Issue) else shelf.issues[subject]
            is_at_home = issue.ref.scope in scopes and (isinstance(subject, Ref) or issue.ref.project)
            matches = []
            for scope in [issue.ref.scope] if is_at_home else scopes:
                finder = finders[scope] = finders.get(scope) or Finder(shelf, scope, self._encoder)
                report = Report(issue, shelf.boilerplate(scope))
                if isinstance(subject, Ref):
                    query = finder.stored(subject, as_filed=as_filed)
                else:
                    query = finder.draft(report, as_filed=as_filed)
                found = next(finder.index.search([query], top))
                matches += [finder.explained(report, match, as_filed=as_filed) for match in found]
            matches.sort(key=lambda match: -match.probability)
            ref = issue.ref
            yield Similar(ref.key or None, str(ref) if ref.key else None, issue.title, matches[:top])

    def similar_to_text(self, words: str, *, top: int = 5) -> Similar:
        """The first line counts as the title."""
        title, _, body = entry.text(words).strip().partition("\n")
        return next(self.similar(Issue(Ref("", "", ""), title=title, body=body), top=top))

    def examine(self, words: str, *, images: Sequence[Path] = (), top: int = 5) -> Examined:
        """The kind and the best matches of a report that is not filed yet. Its first line counts as the title."""
        title, _, body = entry.text(words).strip().partition("\n")
        issue = Issue(Ref("", "", ""), title=title, body=body)
        return Examined(inbox.label(Report(issue)), next(self.similar(issue, top=top)).matches)
