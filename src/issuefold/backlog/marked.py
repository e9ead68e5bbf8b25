"""The marked duplicates of the whole store."""

from collections import defaultdict

from issuefold.backlog.shelf import Shelf
from issuefold.duplicates import marks
from issuefold.duplicates.groups import Grouping
from issuefold.issue import DuplicateLink, Ref


class Marked:
    """`links` holds each known duplicate's links, the main one first."""

    def __init__(self, shelf: Shelf) -> None:
        recipe = f"marks {marks.MARKS_REVISION}"
        made: list[DuplicateLink] = []
        self._denied: dict[Ref, list[Ref]] = defaultdict(list)
        for scope in shelf.issues.scopes():
            for _, said in sorted(shelf.derived(scope, "Reading marks", recipe, marks.marks_on, marks.Marks)):
                made += said.links
                for one, other in said.denied:
                    self._denied[one].append(other)
                    self._denied[other].append(one)
        made = marks.follow_renames(made, shelf.issues.get)
        self.links = marks.settle(made + shelf.issues.listed_links(), shelf.issues.get)
        self.grouping = self.fresh_grouping()

    def fresh_grouping(self) -> Grouping:
        """It includes originals that are not in the store, since their duplicates belong together."""
        return Grouping((link.source, link.target) for links in self.links.values() for link in links if link.target)

    def original(self, ref: Ref) -> Ref | None:
        """The end of the chain that starts at `ref`, unless it leads back there."""
        chain = [ref]
        while (links := self.links.get(chain[-1])) and links[0].target:
            if links[0].target in chain:
                return None
            chain.append(links[0].target)
        return chain[-1] if len(chain) > 1 else None

    def denies(self, ref: Ref, other: Ref) -> bool:
        """Whether someone said that `ref` is no duplicate of `other`, or of an issue in its group."""
        return any(self.grouping.together(other, denied) for denied in self._denied.get(ref, ()))
