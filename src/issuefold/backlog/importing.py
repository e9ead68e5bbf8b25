"""Brings files into the store, each one whole or not at all."""

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from issuefold.backlog import keys, merging
from issuefold.backlog.intake import Intake, Tally
from issuefold.backlog.progress import Progress
from issuefold.errors import IssuefoldError, NotAnIssueError
from issuefold.issue import DuplicateLink, Ref
from issuefold.store.database import Database
from issuefold.store.issues import Issues
from issuefold.trackers.columns import Columns
from issuefold.trackers.dates import DateOrder
from issuefold.trackers.entry import IssueEntry
from issuefold.trackers.files import NO_HOME, Reading, SourceFile
from issuefold.trackers.folders import files_in

STANDARD_INPUT = Path("-")
_RECORDS_THAT_TELL_THE_HOME = 1000
_ENOUGH_TWINS = 20


class Importer:
    def __init__(
        self,
        db: Database,
        progress: Progress,
        project: str | None,
        date_order: DateOrder | None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        self.tally = Tally()
        self.has_succeeded = False
        self._db = db
        self._issues = Issues(db)
        self._progress = progress
        self._reading = Reading(keys.home(project or ""), date_order, Columns(columns))
        self._report_files: dict[Ref, Path] = {}

    def run(self, sources: Sequence[Path]) -> None:
        """A file or folder that is refused becomes one of the tally's problems."""
        for source in sources:
            if source != STANDARD_INPUT and source.is_dir():
                self._folder(source)
            elif refusal := self._try(source):
                self.tally.problems.append(str(refusal))
        with self._db.transaction():
            self.tally.scopes |= self._issues.scopes_of(self.tally.read)
            self._listed_links()

    def _folder(self, folder: Path) -> None:
        try:
            paths = files_in(folder)
        except IssuefoldError as error:
            self.tally.problems.append(str(error))
            return
        foreign = []
        for path in self._progress.each(f"Importing {folder.name}", paths) if len(paths) > 20 else paths:
            refusal = self._try(path, is_quiet=len(paths) > 20)
            if isinstance(refusal, NotAnIssueError):
                foreign.append((path, refusal))
            elif refusal:
                self.tally.problems.append(str(refusal))
        if len(foreign) == len(paths):
            self.tally.problems.append(str(foreign[0][1]))
        elif foreign:
            names = ", ".join(path.name for path, _ in foreign[:5]) + ", ..." * (len(foreign) > 5)
            self._progress.note(f"{folder}: passed over what holds no issues ({names}).")

    def _try(self, path: Path, *, is_quiet: bool = False) -> IssuefoldError | None:
        try:
            with _rereadable(path) as (content, shown), self._db.transaction():
                tally = self._file(content, shown, Progress() if is_quiet else self._progress)
        except IssuefoldError as error:
            return error
        self.tally.absorb(tally)
        self.has_succeeded = True
        return None

    def _file(self, content: Path, path: Path, progress: Progress) -> Tally:
        intake = Intake(self._db, lambda message: self._progress.note(f"{path}: {message}"))
        source = SourceFile(content, self._reading._replace(home=self._home(content, path)), intake.known, path)
        task, size = f"Importing {path.name}", content.stat().st_size + 1
        try:
            for count, entry in enumerate(source.entries()):
                if count % 200 == 0:
                    progress.advance(task, source.bytes_read, size)
                if isinstance(entry, IssueEntry) and entry.shape == "report":
                    entry.ref = self._report_ref(entry.ref, path)
                intake.take(entry)
        finally:
            progress.advance(task, size, size)
        if intake.is_another_trackers:
            raise IssuefoldError(
                f"{path} has keys that belong to other issues in the store; "
                "import it with --project NAME to keep the two apart."
            )
        if waiting := intake.join_comments():
            self._progress.note(f"{path}: comments on {waiting:,} issues are kept until those issues are imported.")
        if source.advice:
            self._progress.note(f"{path}: {source.advice}")
        return intake.tally

    def _report_ref(self, ref: Ref, path: Path) -> Ref:
        """Two reports with one name keep apart."""
        return ref if self._report_files.setdefault(ref, path) == path else replace(ref, key=path.as_posix())

    def _home(self, content: Path, path: Path) -> Ref:
        """An export that names no project belongs to the one that has its issues under the same keys."""
        if self._reading.home != NO_HOME or not self._issues.has_scopes_but(""):
            return self._reading.home
        votes: Counter[Ref] = Counter()
        with closing(SourceFile(content, self._reading, shown=path).entries()) as entries:
            for entry in islice(entries, _RECORDS_THAT_TELL_THE_HOME):
                if not isinstance(entry, IssueEntry):
                    continue
                if entry.ref.scope or max(map(abs, votes.values()), default=0) >= _ENOUGH_TWINS:
                    break
                for ref in self._issues.with_key(entry.ref.key):
                    if ref.scope:
                        home = Ref(ref.site, "" if ref.is_site_wide else ref.project, "")
                        votes[home] += 1 if merging.is_same(self._issues[ref], entry) else -1
        return next((home for home, lead in votes.most_common(1) if lead > 0), NO_HOME)

    def _listed_links(self) -> None:
        tally = self.tally
        for row in tally.links:
            try:
                source = keys.find(self._issues, row.duplicate, prefer=tally.scopes)
            except IssuefoldError as error:
                tally.skipped += 1
                tally.problems.append(f"{row.place}: {error}")
                continue
            if stored := self._issues.with_id(source):
                number, issue = stored
                target = source.resolve(row.original) if row.original else None
                tally.read.add(number)
                tally.scopes.add(source.scope)
                if self._issues.put_listed_link(DuplicateLink(source, target, known=issue.closed)):
                    tally.before[number], tally.after[number] = hash(issue), None


@contextmanager
def _rereadable(path: Path) -> Iterator[tuple[Path, Path]]:
    """A file with the content, and the path to call it by. A pipe can be read only once, so it is copied."""
    if path != STANDARD_INPUT and path.is_file():
        yield path, path
        return
    if path != STANDARD_INPUT and not path.exists():
        raise IssuefoldError(f"There is no file or folder {path}.")
    if path == STANDARD_INPUT and (sys.stdin is None or sys.stdin.isatty()):
        raise IssuefoldError("Nothing is piped to standard input; try `gh issue list ... | issuefold import -`.")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with copy.open("wb") as target, sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb") as pipe:
            shutil.copyfileobj(pipe, target)
        yield copy, Path("stdin") if path == STANDARD_INPUT else path
