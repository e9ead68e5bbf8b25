"""The duplicates of the whole store: what the tracker marks, and what people decided here."""

from collections.abc import Callable
from functools import cache, cached_property

from msgspec.structs import replace

from issuefold.backlog.review.links import Links
from issuefold.backlog.review.standing import Standing, Tracker, followed
from issuefold.backlog.shelf import Shelf
from issuefold.duplicates import marks
from issuefold.duplicates.groups import Grouping
from issuefold.issue import DuplicateLink, Ref


class Marked:
    """`links` holds each known duplicate's links, the main one first; `stated` holds the tracker's alone."""

    def __init__(self, shelf: Shelf) -> None:
        recipe = f"marks {marks.MARKS_REVISION}"
        made: list[DuplicateLink] = []
        denied: list[tuple[Ref, Ref]] = []
        for scope in shelf.issues.scopes():
            for _, said in sorted(shelf.derived(scope, "Reading marks", recipe, marks.marks_on, marks.Marks)):
                made += said.links
                denied += said.denied
        current = cache(shelf.issues.current)
        made = marks.follow_renames(_moved(made, current), shelf.issues.get)
        self.stated = marks.settle(made + _moved(shelf.issues.listed_links(), current), shelf.issues.get)
        self.tracker = Tracker(Links(self.stated), [(current(one), current(other)) for one, other in denied])
        self.decided = Standing(self.tracker, followed(shelf.decisions.all(), current))
        self.links = self.decided.links.of

    @cached_property
    def grouping(self) -> Grouping:
        return self.fresh_grouping()

    def fresh_grouping(self) -> Grouping:
        """It includes originals that are not in the store, since their duplicates belong together."""
        return Grouping((link.source, link.target) for links in self.links.values() for link in links if link.target)

    def original(self, ref: Ref) -> Ref | None:
        """The end of the chain that starts at `ref`, unless it leads back there."""
        return self.decided.links.original(ref)

    def denies(self, ref: Ref, other: Ref) -> bool:
        """Whether someone said that `ref` is no duplicate of `other`, or of an issue in its group."""
        return any(self.grouping.together(other, denied) for denied in self.decided.apart_from(ref))


def _moved(links: list[DuplicateLink], current: Callable[[Ref], Ref]) -> list[DuplicateLink]:
    return [replace(link, source=current(link.source), target=link.target and current(link.target)) for link in links]
