"""Brings files into the store, each one whole or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from issuefold.backlog import keys
from issuefold.backlog.progress import Progress
from issuefold.backlog.results import Imported
from issuefold.errors import IssuefoldError
from issuefold.issue import NO_DATE, DuplicateLink, Issue, Ref
from issuefold.store.database import Database
from issuefold.store.issues import Issues
from issuefold.trackers.dates import DateOrder
from issuefold.trackers.entry import CommentEntry, IssueEntry, LinkEntry, Skipped
from issuefold.trackers.files import SourceFile, files_in

_MIN_STRANGERS = 3


@dataclass
class _Tally:
    """Compares each issue's first and last state, since a file may give one issue twice."""

    before: dict[Ref, int | None] = field(default_factory=dict)
    after: dict[Ref, int] = field(default_factory=dict)
    links: list[LinkEntry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    skipped: int = 0
    known: int = 0
    strangers: int = 0

    def absorb(self, later: "_Tally") -> None:
        for ref, state in later.before.items():
            self.before.setdefault(ref, state)
        self.after |= later.after
        self.links += later.links
        self.problems += later.problems
        self.skipped += later.skipped


class Importer:
    def __init__(self, db: Database, progress: Progress, project: str | None, date_order: DateOrder | None) -> None:
        self._db = db
        self._issues = Issues(db)
        self._progress = progress
        self._home = keys.home(project or "")
        self._date_order = date_order
        self._report_files: dict[Ref, Path] = {}

    def run(self, sources: Sequence[Path]) -> Imported:
        total = _Tally()
        paths = [path for source in sources for path in files_in(source)]
        refusals = []
        for path in paths:
            try:
                with self._db.transaction():
                    tally = self._file(path)
                total.absorb(tally)
            except IssuefoldError as error:
                refusals.append(str(error))
        if paths and len(refusals) == len(paths):
            raise IssuefoldError("\n".join(refusals))
        with self._db.transaction():
            linked = self._listed_links(total)
        added = sum(state is None for state in total.before.values())
        changed = linked | {ref for ref, state in total.before.items() if state != total.after[ref]}
        unchanged = len(total.after.keys() - changed)
        scopes = sorted({ref.scope for ref in total.after.keys() | linked})
        return Imported(added, len(changed) - added, unchanged, total.skipped, refusals + total.problems, scopes)

    def _file(self, path: Path) -> _Tally:
        tally = _Tally()
        source = SourceFile(path, self._home, self._date_order)
        task, size = f"Importing {path.name}", path.stat().st_size + 1
        held = set()
        try:
            for count, entry in enumerate(source.entries()):
                if count % 200 == 0:
                    self._progress.advance(task, source.bytes_read, size)
                if isinstance(entry, IssueEntry):
                    self._issue(entry, path, tally)
                elif isinstance(entry, CommentEntry):
                    self._issues.hold_comment(entry.ref, entry.comment)
                    held.add(entry.ref)
                elif isinstance(entry, LinkEntry):
                    tally.links.append(entry)
                elif isinstance(entry, Skipped):
                    tally.skipped += 1
                    tally.problems += [f"{entry.problem}."] if entry.problem else []
        finally:
            self._progress.advance(task, size, size)
        if tally.strangers >= _MIN_STRANGERS and tally.strangers * 2 > tally.known:
            raise IssuefoldError(
                f"{path} has keys that belong to other issues in the store; "
                "import it with --project NAME to keep the two apart."
            )
        for issue, comments in self._issues.release_comments():
            thread = {comment.id or comment: comment for comment in (*issue.comments, *comments)}
            ordered = sorted(thread.values(), key=lambda comment: comment.created or NO_DATE)
            self._put(issue, replace(issue, comments=tuple(ordered)), tally)
        if waiting := len(held - tally.after.keys()):
            self._progress.note(f"{path}: comments on {waiting:,} issues are kept until those issues are imported.")
        return tally

    def _issue(self, entry: IssueEntry, path: Path, tally: _Tally) -> None:
        ref, fields = entry.ref, entry.fields
        if entry.shape == "report" and self._report_files.setdefault(ref, path) != path:
            ref = replace(ref, key=path.as_posix())
        old = self._issues.get(ref)
        if old and (old.url or ref in tally.before) and _is_namesake(old, replace(old, **fields)):
            # Archives hold transferred issues under the number that they had elsewhere.
            ref = replace(ref, key=f"{ref.key}~{fields['created']:%Y%m%d}")
            self._progress.note(f"{path}: two different issues are both {entry.ref}; one is kept as {ref}.")
            old = self._issues.get(ref)
        if old and old.updated and fields.get("updated") and fields["updated"] < old.updated:
            # An older export may fill in what a thinner one left out, but undoes nothing.
            fields = {
                name: fields[name]
                for name in ("title", "body", "comments")
                if name in fields and not getattr(old, name)
            }
        new = replace(old or Issue(ref), **fields)
        if old and ref not in tally.before and not (old.url or ref.is_site_wide):
            tally.known += 1
            tally.strangers += _strangeness(old, new)
        if self._put(old, new, tally):
            self._issues.put_raw(ref, entry.shape, entry.raw)
        for name, file in entry.image_files.items():
            self._issues.put_image_file(ref, name, file)

    def _put(self, old: Issue | None, new: Issue, tally: _Tally) -> bool:
        tally.before.setdefault(new.ref, hash(old) if old else None)
        tally.after[new.ref] = hash(new)
        if new != old:
            self._issues.put(new)
        return new != old

    def _listed_links(self, total: _Tally) -> set[Ref]:
        linked = set()
        for row in total.links:
            try:
                source = keys.find(self._issues, row.duplicate, prefer=total.after)
                target = source.resolve(row.original) if row.original else None
                if self._issues.put_listed_link(DuplicateLink(source, target, known=self._issues[source].closed)):
                    linked.add(source)
            except IssuefoldError as error:
                total.skipped += 1
                total.problems.append(f"{row.place}: {error}")
        return linked


def _is_rewritten(old: Issue, new: Issue) -> bool:
    return old.title != new.title and not (old.body and old.body == new.body)


def _is_namesake(old: Issue, new: Issue) -> bool:
    """Whether a record under a known key is another issue, and no edit of that one."""
    return bool(old.created and new.created and old.created.date() != new.created.date()) and _is_rewritten(old, new)


def _strangeness(old: Issue, new: Issue) -> int:
    """Without dates, one rewritten issue proves nothing, but many do."""
    return _MIN_STRANGERS * _is_namesake(old, new) if old.created and new.created else _is_rewritten(old, new)
