"""Puts entries into the store, from a file or from the network, and counts what that changes."""

from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from issuefold.backlog import merging
from issuefold.backlog.results import Imported
from issuefold.errors import BadRecordError
from issuefold.issue import Issue, Ref
from issuefold.store.database import Database
from issuefold.store.image_cache import ImageCache
from issuefold.store.issues import Issues
from issuefold.trackers.entry import CommentEntry, Entry, GoneEntry, IssueEntry, KnownEntry, LinkEntry, Remark, Skipped

_MIN_STRANGERS = 3
_REMARK = msgspec.json.Decoder(Remark)


@dataclass
class Tally:
    """By issue id. It compares a changed issue's first and last state, since a file may give one issue twice."""

    read: set[int] = field(default_factory=set)
    added: set[int] = field(default_factory=set)
    before: dict[int, int] = field(default_factory=dict)
    after: dict[int, int | None] = field(default_factory=dict)
    scopes: set[str] = field(default_factory=set)
    links: list[LinkEntry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    skipped: int = 0
    removed: int = 0

    def absorb(self, later: "Tally") -> None:
        for number, state in later.before.items():
            self.before.setdefault(number, state)
        self.after |= later.after
        self.read |= later.read
        self.added |= later.added
        self.links += later.links
        self.problems += later.problems
        self.skipped += later.skipped
        self.removed += later.removed

    def result(self) -> Imported:
        changed = {number for number in self.after.keys() & self.read if self.after[number] != self.before.get(number)}
        added, updated = len(self.added), len(changed - self.added)
        unchanged = len(self.read) - added - updated
        return Imported(added, updated, unchanged, self.skipped, self.problems, sorted(self.scopes))


class Intake:
    """For use inside a transaction. What a live tracker says always holds; a file may be old, or another tracker's."""

    def __init__(self, db: Database, note: Callable[[str], None], *, is_live: bool = False) -> None:
        self.tally = Tally()
        self._issues = Issues(db)
        self._images = ImageCache(db)
        self._note = note
        self._is_live = is_live
        self._has_homeless = self._issues.has_scope("")
        self._held: set[Ref] = set()
        self._known = 0
        self._strangers = 0

    @property
    def is_another_trackers(self) -> bool:
        """Whether the keys landed on plainly different issues of a project that has no name."""
        return self._strangers >= _MIN_STRANGERS and self._strangers * 2 > self._known

    def known(self, digest: bytes) -> KnownEntry | None:
        number = self._issues.imprinted(digest)
        return None if number is None else KnownEntry(number)

    def take(self, entry: Entry) -> None:
        match entry:
            case IssueEntry():
                self._issue(entry)
            case KnownEntry():
                self._known += entry.issue not in self.tally.read
                self.tally.read.add(entry.issue)
            case CommentEntry():
                self._issues.hold_comment(entry.ref, msgspec.json.encode(entry.comment))
                self._held.add(entry.ref)
            case GoneEntry():
                self._remove(entry.ref)
            case LinkEntry():
                self.tally.links.append(entry)
            case Skipped():
                self.tally.skipped += 1
                self.tally.problems += [f"{entry.problem}."] if entry.problem else []

    def join_comments(self) -> int:
        """Gives held comments to the issues that have arrived, and counts the issues that are still awaited."""
        for ref, records in self._issues.release_comments():
            if stored := self._issues.with_id(ref):
                try:
                    self._put(stored, merging.with_remarks(stored[1], [_REMARK.decode(one) for one in records]))
                except BadRecordError as error:
                    self.take(Skipped(f"The comments of {ref} were left out: {error}"))
        return sum(map(self._issues.is_awaited, self._held))

    def _issue(self, entry: IssueEntry) -> None:
        ref, stored = self._place(entry)
        old = stored and stored[1]
        new = merging.merged(old, entry, ref, is_live=self._is_live)
        number = self._put(stored, new)
        if new != old:
            self._issues.put_raw(number, entry.shape, entry.raw)
        if old and old.ref != ref:
            self._issues.put_alias(number, old.ref)
        for alias in filter(None, (entry.id, *entry.aliases)):
            self._issues.put_alias(number, alias)
        for name, image in entry.image_files.items():
            if file := self._images.keep(image) if isinstance(image, bytes) else image:
                self._issues.put_image_file(ref, name, file)
        if entry.digest:
            self._issues.put_imprint(number, entry.digest)

    def _place(self, entry: IssueEntry) -> tuple[Ref, tuple[int, Issue] | None]:
        """The ref that the record belongs under, and what is stored of that issue, perhaps under an earlier ref."""
        ref = entry.ref
        if not (stored := self._issues.with_id(ref)):
            stored = self._before_moving(entry)
            is_behind = stored and stored[1].ref.scope and merging.is_outdated(entry, stored[1])
            return stored[1].ref if stored and is_behind else ref, stored
        number, old = stored
        if self._is_live:
            return ref, stored
        if not (old.url or number in self.tally.read):
            if not ref.is_site_wide:
                # Without dates, one rewritten issue proves nothing, but many do.
                is_dated = old.created and entry.fields.get("created")
                self._known += 1
                self._strangers += (
                    _MIN_STRANGERS * merging.is_namesake(old, entry) if is_dated else merging.is_rewritten(old, entry)
                )
        elif merging.is_namesake(old, entry):
            # Archives hold transferred issues under the number that they had elsewhere.
            ref = Ref(ref.site, ref.project, f"{ref.key}~{entry.fields['created']:%Y%m%d}")
            self._note(f"two different issues are both {entry.ref}; one is kept as {ref}.")
            stored = self._issues.with_id(ref)
        return ref, stored

    def _before_moving(self, entry: IssueEntry) -> tuple[int, Issue] | None:
        """The same issue under another key, or as an export gave it that did not name its project."""
        moved = self._issues.with_id(self._issues.current(entry.id)) if entry.id else None
        if moved and moved[1].created == entry.fields.get("created", moved[1].created):
            return moved
        twin = self._issues.with_id(Ref.of("", "", entry.ref.key)) if self._has_homeless and entry.ref.scope else None
        return twin if twin and merging.is_same(twin[1], entry) else None

    def _put(self, stored: tuple[int, Issue] | None, new: Issue) -> int:
        tally = self.tally
        if stored is None:
            number = self._issues.add(new)
            tally.added.add(number)
        else:
            number, old = stored
            if new != old:
                self._issues.replace(number, new)
                tally.before.setdefault(number, hash(old))
                tally.after[number] = hash(new)
        tally.read.add(number)
        return number

    def _remove(self, ref: Ref) -> None:
        if stored := self._issues.with_id(ref):
            self._issues.remove(stored[0])
            self.tally.read.discard(stored[0])
            self.tally.added.discard(stored[0])
            self.tally.removed += 1
        else:
            self.tally.skipped += 1
