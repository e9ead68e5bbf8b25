"""The daily questions: what is new, and is it known."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from issuefold.backlog import confidential, inbox, screenshots
from issuefold.backlog.finder import Finder
from issuefold.backlog.keys import find
from issuefold.backlog.labeller import Labeller
from issuefold.backlog.marked import Marked
from issuefold.backlog.results import Examined, InboxItem, Similar, Triage
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.survey import Survey
from issuefold.backlog.triage import triage
from issuefold.backlog.verbs.opened import OpenStore
from issuefold.issue import NO_DATE, Issue, Ref
from issuefold.text.report import Report
from issuefold.trackers import entry


class TriageVerbs(OpenStore):
    def triage(self, scopes: Sequence[str] = ()) -> Triage:
        """The inbox and every group, the most pressing first. `scopes` are as `import_` returns them."""
        shelf = self._filled_shelf()
        scopes = [scope for scope in shelf.issues.scopes() if scope in scopes or not scopes]
        screenshots.read_pressing(shelf, scopes, screenshots.FOR_A_RUN)
        marked = Marked(shelf)
        found = triage(shelf, marked, scopes, (self._survey(shelf, marked, scope) for scope in scopes))
        # Where every issue is confidential, so is the report as a whole.
        return found if all(issue.private for issue in shelf.issues) else confidential.veiled(found)

    def inbox(self, since: datetime | Literal["last", "all"] = "last") -> list[InboxItem]:
        """Open issues, newest first: those filed since a time, those not yet marked as seen, or all."""
        shelf = self._filled_shelf()
        screenshots.read_pressing(shelf, shelf.issues.scopes(), screenshots.FOR_A_RUN)
        marked = Marked(shelf)
        seen = shelf.issues.seen() if since == "last" else set()
        start = since.replace(tzinfo=since.tzinfo or UTC) if isinstance(since, datetime) else NO_DATE
        rows: dict[Ref, InboxItem] = {}
        for scope in shelf.issues.scopes():
            listing = shelf.issues.listing(scope)
            new = [e.ref for e in listing if e.state == "open" and e.ref not in seen and (e.created or start) >= start]
            if new:
                survey = self._survey(shelf, marked, scope)
                new = [ref for ref in new if ref in survey.finder.positions]
                rows |= inbox.rows(survey, new, survey.leads(new))
                survey.save(is_whole=False)
        return inbox.newest_first(rows)

    def mark_seen(self, items: Sequence[InboxItem]) -> None:
        """Takes these out of `inbox("last")`."""
        outages = [one for item in items if item.burst for one in (item.original, *item.burst) if one]
        self._shelf().issues.mark_seen([one.ref for one in (*items, *outages)])

    def similar(self, *asked: str | Issue | Report, top: int = 5, as_filed: bool = False) -> Iterator[Similar]:
        """The best matches, however weak, for each key, or for an issue that need not be in the store."""
        shelf = self._filled_shelf()
        scopes = shelf.issues.scopes()
        subjects = [find(shelf.issues, key) if isinstance(key, str) else key for key in asked]
        screenshots.read_of(shelf, (subject for subject in subjects if isinstance(subject, Ref)))
        screenshots.read_pressing(shelf, scopes, screenshots.FOR_A_QUESTION)
        marked = Marked(shelf)
        finders: dict[str, Finder] = {}
        for subject in subjects:
            report = _as_report(shelf, subject)
            issue, ref = report.issue, report.issue.ref
            is_at_home = ref.scope in scopes and (isinstance(subject, Ref) or ref.project)
            matches = []
            for scope in [ref.scope] if is_at_home else scopes:
                finder = finders[scope] = finders.get(scope) or self._finder(shelf, marked, scope)
                if isinstance(subject, Ref):
                    query = finder.stored(subject, as_filed=as_filed)
                else:
                    report = Report(issue, shelf.boilerplate(scope), report.screenshots)
                    query = finder.draft(report, as_filed=as_filed)
                found = next(finder.ranked([query], top)) if as_filed else finder.in_hindsight(query, top)
                matches += [finder.explained(report, scored, as_filed=as_filed) for scored in found]
            matches.sort(key=lambda match: -match.probability)
            yield Similar(ref.key or None, str(ref) if ref.key else None, issue.title, matches[:top])

    def similar_to_text(self, words: str, *, top: int = 5) -> Similar:
        """The first line counts as the title."""
        return next(self.similar(_draft(words), top=top))

    def examine(self, words: str, *, images: Sequence[Path] = (), top: int = 5) -> Examined:
        """The kind and the best matches of a report that is not filed yet. Its first line counts as the title."""
        shelf = self._filled_shelf()
        scope = max(shelf.issues.scopes(), key=shelf.issues.size)
        report = Report(_draft(words), shelf.boilerplate(scope), screenshots.read_files(shelf, images))
        label = next(Labeller(shelf, scope, self._encoder).labels([report]))
        return Examined(label, next(self.similar(report, top=top)).matches)

    def reports(self) -> list[Report]:
        """Every issue with what its screenshots show, as `similar` of another backlog takes them."""
        shelf = self._shelf()
        screenshots.read_pressing(shelf, shelf.issues.scopes(), screenshots.FOR_A_RUN)
        return [shelf.prepare(issue) for issue in list(shelf.issues)]

    def read_screenshots(self) -> int:
        """Reads every picture that is still unread, and says how many there were."""
        shelf = self._filled_shelf()
        return screenshots.read_all(shelf, shelf.issues.scopes())

    def _survey(self, shelf: Shelf, marked: Marked, scope: str) -> Survey:
        return Survey(shelf, marked, self._finder(shelf, marked, scope), self._encoder)


def _as_report(shelf: Shelf, subject: Ref | Issue | Report) -> Report:
    if isinstance(subject, Ref):
        return shelf.report(subject)
    return Report(subject) if isinstance(subject, Issue) else subject


def _draft(words: str) -> Issue:
    title, _, body = entry.text(words).strip().partition("\n")
    return Issue(Ref("", "", ""), title=title.lstrip("# ") if title.startswith("# ") else title, body=body)
