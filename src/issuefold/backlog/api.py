"""The verbs of the command line, with typed results."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from issuefold.backlog import briefing, inbox
from issuefold.backlog.finder import Finder
from issuefold.backlog.importing import Importer
from issuefold.backlog.keys import find
from issuefold.backlog.marked import Marked
from issuefold.backlog.methods import DEFAULT_METHOD, check_length
from issuefold.backlog.progress import Progress
from issuefold.backlog.results import Brief, Imported, InboxItem, Label, Similar, Triage
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.triage import members, open_items, triage
from issuefold.errors import IssuefoldError
from issuefold.evaluate.scores import BriefScores
from issuefold.issue import NO_DATE, Issue, Ref, filing_order
from issuefold.store.database import DEFAULT_PATH, Database
from issuefold.summarize.extraction import PAPER_RATIO
from issuefold.summarize.generation import NeuralSettings
from issuefold.summarize.generations import Generations, folder_beside
from issuefold.text.encoder import DEFAULT_ENCODER, Encoder
from issuefold.text.report import Report
from issuefold.trackers import entry, plain
from issuefold.trackers.dates import DateOrder


class Backlog:
    """The issues in one store. With `db=None` it lives in memory; with `encoder=None` nothing is downloaded."""

    def __init__(
        self,
        db: str | Path | None = DEFAULT_PATH,
        *,
        encoder: str | None = DEFAULT_ENCODER,
        progress: Progress | None = None,
    ) -> None:
        self._db = Database(None if db is None else Path(db))
        self._generated = None if db is None else folder_beside(Path(db))
        self._progress = progress or Progress()
        self._encoder = None if encoder in (None, "none") else Encoder(str(encoder), self._progress.note)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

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

    def brief(
        self,
        *keys: str,
        method: str = DEFAULT_METHOD,
        ratio: float | None = None,
        words: int | None = None,
        model: str | Path | None = None,
    ) -> Brief:
        """One brief of these issues and their groups; with no keys, of everything in the store.

        `model` is a file of word vectors for kcms, and a Hugging Face name or a folder for the neural methods.
        """
        check_length(ratio, words)
        shelf = self._filled_shelf()
        marked = Marked(shelf)
        refs = [ref for key in keys for ref in _group_of(shelf, marked, find(shelf.issues, key))]
        refs = refs or [issue.ref for issue in shelf.issues]
        settings = self._settings(ratio, words, model, self._generated)
        return briefing.brief(members(shelf, marked, list(dict.fromkeys(refs))), method, settings)

    def evaluate_briefs(
        self,
        folder: str | Path,
        *,
        methods: Sequence[str] | None = None,
        ratios: Sequence[float] = (),
        words: int | None = None,
        model: str | Path | None = None,
        summaries: Sequence[str | Path] = (),
        first_only: bool = False,
        cache: str | Path | None = None,
    ) -> Iterator[BriefScores]:
        """ROUGE of the methods and baselines at each length, then of the `summaries` folders, then of gold on gold.

        It reads nothing from the store. Generated text is kept in `cache`, by default beside the store.
        """
        # Its stemmer takes a second to import.
        from issuefold.backlog.evaluation import score_briefs

        return score_briefs(
            Path(folder),
            (DEFAULT_METHOD, "mdns", "kcms") if methods is None else methods,
            ratios or [PAPER_RATIO if words is None else None],
            [Path(path) for path in summaries],
            self._settings(None, words, model, Path(cache) if cache else self._generated),
            self._progress,
            first_only=first_only,
        )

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

    def classify(self, *keys: str) -> Iterator[Label]:
        """The kind of these issues; with no keys, of every issue."""
        shelf = self._filled_shelf()
        for scope in shelf.issues.scopes():
            shelf.boilerplate(scope)
        issues = [shelf.issues[find(shelf.issues, key)] for key in keys] or shelf.issues
        return (inbox.label(shelf.prepare(issue)) for issue in issues)

    def _settings(
        self, ratio: float | None, words: int | None, model: str | Path | None, cache: Path | None
    ) -> NeuralSettings:
        generations = Generations(cache) if cache else None
        name = str(model) if model else None
        return NeuralSettings(
            ratio, words, name, self._encoder, generations, self._progress.note, self._progress.advance
        )

    def _shelf(self) -> Shelf:
        return Shelf(self._db, self._progress)

    def _filled_shelf(self) -> Shelf:
        shelf = self._shelf()
        if not shelf.issues.scopes():
            raise IssuefoldError("The store holds no issues; run `issuefold import FILE`, or try `issuefold demo`.")
        return shelf


def _group_of(shelf: Shelf, marked: Marked, ref: Ref) -> list[Ref]:
    """Its marked group, or else the group that the last triage suggested."""
    refs = marked.grouping.of(ref)
    if sum(member in shelf.issues for member in refs) < 2:
        grouping = marked.fresh_grouping()
        for newer, older in shelf.caches.suggestions(ref.scope):
            if not marked.denies(newer, older):
                grouping.suggest(newer, older)
        refs = grouping.of(ref)
    return sorted(refs, key=lambda member: filing_order(member, None))
