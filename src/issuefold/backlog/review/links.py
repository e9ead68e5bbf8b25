"""Duplicate links that can be cut and redirected."""

from collections.abc import Iterable, Sequence
from copy import copy

from msgspec.structs import replace

from issuefold.issue import DuplicateLink, Ref


class Links:
    """`of` holds each duplicate's links, the main one first. A change costs no more than the size of its group."""

    def __init__(self, links: dict[Ref, list[DuplicateLink]]) -> None:
        self.of = links
        sources: dict[Ref, list[Ref]] = {}
        for source in links:
            for target in self._targets(source):
                sources.setdefault(target, []).append(source)
        self._sources = sources

    def copy(self) -> "Links":
        # The lists can be shared, since a change replaces them.
        twin = copy(self)
        twin.of, twin._sources = self.of.copy(), self._sources.copy()
        return twin

    def put(self, source: Ref, links: Sequence[DuplicateLink]) -> None:
        for target in self._targets(source):
            self._sources[target] = [other for other in self._sources[target] if other != source]
        self.of.pop(source, None)
        if links:
            self.of[source] = list(links)
        for target in self._targets(source):
            self._sources[target] = [*self._sources.get(target, ()), source]

    def group(self, ref: Ref) -> list[Ref]:
        """Every issue that is joined to `ref`, which comes first."""
        return self._reached(ref, both_ways=True)

    def above(self, ref: Ref) -> list[Ref]:
        """`ref` and every issue that it repeats, however indirectly."""
        return self._reached(ref, both_ways=False)

    def chain(self, ref: Ref) -> list[Ref]:
        """From `ref` along main links, up to an original or to where a cycle would close."""
        chain = {ref: None}
        while (links := self.of.get(ref)) and links[0].target and links[0].target not in chain:
            ref = links[0].target
            chain[ref] = None
        return list(chain)

    def original(self, ref: Ref) -> Ref | None:
        """The end of the chain that starts at `ref`, unless it has none."""
        end = self.chain(ref)[-1]
        return None if end == ref or self._targets(end) else end

    def isolate(self, ref: Ref, stays: Ref) -> None:
        """Takes `ref` out of its group. Its neighbours lead to the original of `stays` instead."""
        neighbours = [*self._targets(ref), *self._sources.get(ref, ())]
        lost = {other: link for other in neighbours for link in self.of.get(other, ()) if link.target == ref}
        own = self.of.get(ref, [])
        self.put(ref, [])
        for other in lost:
            self.put(other, [link for link in self.of[other] if link.target != ref])
        ends = [self.chain(other)[-1] for other in neighbours]
        root = ends[0] if own and own[0].target else self.chain(stays)[-1]
        for other in neighbours:
            if root not in self.group(other):
                end = self.chain(other)[-1]
                self.put(end, [replace(lost.get(other) or own[0], source=end, target=root), *self._named(end)])

    def _named(self, source: Ref) -> list[DuplicateLink]:
        return [link for link in self.of.get(source, ()) if link.target]

    def _targets(self, source: Ref) -> list[Ref]:
        return [link.target for link in self.of.get(source, ()) if link.target]

    def _reached(self, start: Ref, *, both_ways: bool) -> list[Ref]:
        reached, seen = [start], {start}
        for ref in reached:
            near: Iterable[Ref] = (*self._targets(ref), *(self._sources.get(ref, ()) if both_ways else ()))
            for other in near:
                if other not in seen:
                    seen.add(other)
                    reached.append(other)
        return reached
