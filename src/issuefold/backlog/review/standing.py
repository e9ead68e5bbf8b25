"""What holds once people's decisions are laid over the tracker's marks, oldest first.

A person's later word replaces their earlier one. Where two people disagree, that is a conflict: the cautious side
holds, and neither decision is acted on until one of them is undone.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from issuefold.backlog.review.links import Links
from issuefold.issue import DuplicateLink, Ref
from issuefold.store.decisions import Decision

Conflict = tuple[Decision, Decision]


class Tracker(NamedTuple):
    """What the tracker says: its links, and the pairs that it calls no duplicates."""

    links: Links
    denied: list[tuple[Ref, Ref]]


class Standing:
    def __init__(self, tracker: Tracker, decisions: Sequence[Decision]) -> None:
        self.links = tracker.links.copy()
        self.undone = {decision.undoes for decision in decisions if decision.undoes}
        self._conflicts: list[Conflict] = []
        # For each issue, those that it does not repeat, and who says so; None stands for the tracker.
        self._apart: dict[Ref, dict[Ref, list[Decision | None]]] = defaultdict(dict)
        self._linked: dict[Ref, list[Decision]] = {}
        self._chosen: dict[Ref, Decision] = {}
        self._handled: dict[Ref, Decision] = {}
        self._labels: dict[Ref, dict[str, dict[str, Decision]]] = defaultdict(dict)
        self._replaced: set[str] = set()
        for one, other in tracker.denied:
            self._set_apart(one, other, [None])
        for decision in decisions:
            if decision.id not in self.undone:
                self.follow(decision)

    def follow(self, decision: Decision) -> None:
        """Takes in a decision that is newer than all the others. An undo needs a new `Standing`."""
        issue, other = decision.issue, decision.other
        match decision.verdict:
            case "duplicate" if other:
                self._join(decision, other)
            case "not-duplicate" | "regression" | "remove" if other:
                self._part(decision, other)
            case "canonical":
                self._choose(decision)
            case "label" | "not-label" if decision.label:
                self._labels[issue].setdefault(decision.label.casefold(), {})[decision.by] = decision
        if decision.verdict in ("regression", "ask", "dismiss"):
            self._handled[issue] = decision

    def conflicts(self) -> list[Conflict]:
        """Each pair of decisions in which two people disagree, the earlier one first."""
        found = [pair for pair in self._conflicts if self._replaced.isdisjoint(one.id for one in pair)]
        for labels in self._labels.values():
            for said in labels.values():
                voices = sorted(said.values(), key=lambda decision: decision.at)
                found += [
                    (one, two) for at, one in enumerate(voices) for two in voices[at:] if one.verdict != two.verdict
                ]
        return list(dict.fromkeys(found))

    def disputed(self) -> set[Decision]:
        return {decision for pair in self.conflicts() for decision in pair}

    def in_force(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Those that are neither undone nor in conflict."""
        void = self.undone | {decision.id for decision in self.disputed()}
        return [decision for decision in decisions if decision.id not in void]

    def duplicates(self) -> dict[Ref, Decision]:
        """The issues that people made duplicates, each with the decision that did it. None is in conflict."""
        disputed = self.disputed()
        doubtful = {decision.issue for decision in disputed if decision.verdict == "duplicate"}
        return {
            ref: said[0]
            for ref, said in self._linked.items()
            if self.links.original(ref) and ref not in doubtful and disputed.isdisjoint(said)
        }

    def labels(self, *, accepted: bool) -> dict[Ref, dict[str, Decision]]:
        """The accepted or the refused labels of each issue, by name. One in conflict counts as refused."""
        found: dict[Ref, dict[str, Decision]] = defaultdict(dict)
        for ref, labels in self._labels.items():
            for said in labels.values():
                word = max(said.values(), key=lambda decision: (decision.verdict == "not-label", decision.at))
                if word.label and (word.verdict == "label") == accepted:
                    found[ref][word.label] = word
        return dict(found)

    def judged(self, ref: Ref, label: str) -> bool:
        """Whether someone accepted or refused this label for the issue."""
        return label.casefold() in self._labels.get(ref, ())

    def is_decided(self, ref: Ref, action: str | None = None) -> bool:
        """Whether the issue leaves the inbox. A label settles it only if `action` was to label or read it."""
        if ref in self._handled or ref in self._linked or ref in self._chosen:
            return True
        voices = self._labels.get(ref, {}).values() if action in ("label", "read") else ()
        return any(all(decision.verdict == "label" for decision in said.values()) for said in voices)

    def apart_from(self, ref: Ref) -> Iterable[Ref]:
        return self._apart.get(ref, ())

    def denies(self, ref: Ref, other: Ref) -> bool:
        """Whether someone said that `ref` is no duplicate of `other`, or of an issue in its group."""
        apart = set(self.apart_from(ref))
        return bool(apart) and not apart.isdisjoint(self.links.group(other))

    def _join(self, decision: Decision, original: Ref) -> None:
        issue, links = decision.issue, self.links
        self._retract(
            decision, lambda said: _same_pair(said, decision) or (said.verdict, said.issue) == ("duplicate", issue)
        )
        above = links.above(original)
        if issue in above:
            # It would close a cycle.
            self._dispute(decision, [said for ref in above if ref != issue for said in self._linked.get(ref, ())])
            return
        before = links.of.get(issue, [])
        if before and original in links.group(issue):
            kept = [link for link in before if link.target and link.target != original]
            self._link(decision, issue, original, kept, agrees=True)
        elif not self._dispute(decision, self._linked.get(issue, ())):
            links.put(issue, [])
            if self._may_join(decision, original):
                self._link(decision, issue, original, [])
            else:
                links.put(issue, before)

    def _retract(self, decision: Decision, is_replaced: Callable[[Decision], bool]) -> None:
        """Ends the conflicts in which the same person's earlier word on the matter took part."""
        disputed = (said for conflict in self._conflicts for said in conflict)
        self._replaced.update(said.id for said in disputed if said.by == decision.by and is_replaced(said))

    def _may_join(self, decision: Decision, original: Ref) -> bool:
        """It overrides the tracker's denials and the same person's, but nobody else's."""
        pairs = [(ref, other) for ref in self.links.group(decision.issue) for other in self.apart_from(ref)]
        theirs = set(self.links.group(original)) if pairs else set()
        pairs = [pair for pair in pairs if pair[1] in theirs]
        denials = [said for ref, other in pairs for said in self._apart[ref][other] if said]
        for ref, other in pairs:
            self._set_apart(ref, other, [said for said in self._apart[ref][other] if said and said.by != decision.by])
        for said in denials:
            if said.by == decision.by and self._handled.get(said.issue) == said:
                del self._handled[said.issue]
        return not self._dispute(decision, denials)

    def _link(
        self, decision: Decision, source: Ref, target: Ref, kept: list[DuplicateLink], *, agrees: bool = False
    ) -> None:
        self.links.put(source, [DuplicateLink(source, target, decision.by, decision.at), *kept])
        self._linked[source] = [*(self._linked.get(source, ()) if agrees else ()), decision]
        self._chosen.pop(source, None)

    def _part(self, decision: Decision, other: Ref) -> None:
        issue, links = decision.issue, self.links
        self._retract(decision, lambda said: _same_pair(said, decision))
        self._set_apart(issue, other, [*self._apart[issue].get(other, ()), decision])
        if other not in links.group(issue):
            return
        if decision.verdict != "remove":
            # The duplicate end of the pair leaves, and takes its own duplicates along.
            leaves, stays = (other, issue) if issue in links.above(other) else (issue, other)
            before = self._unlink(decision, leaves)
            theirs = links.group(stays)
            links.put(leaves, [link for link in before if link.target and link.target not in theirs])
        if other in links.group(issue):
            members = links.group(issue)
            links.isolate(issue, other)
            self._chosen.pop(issue, None)
            for ref in members:
                if ref not in links.of:
                    self._unlink(decision, ref)

    def _unlink(self, decision: Decision, ref: Ref) -> list[DuplicateLink]:
        before = self.links.of.get(ref, [])
        self.links.put(ref, [])
        self._dispute(decision, self._linked.pop(ref, ()))
        return before

    def _choose(self, decision: Decision) -> None:
        issue, links = decision.issue, self.links
        members = links.group(issue)
        if len(members) == 1:
            return
        self._retract(decision, lambda said: said.verdict == "canonical" and said.issue in members)
        self._dispute(decision, [self._chosen.pop(ref) for ref in members[1:] if ref in self._chosen])
        links.put(issue, [])
        self._linked.pop(issue, None)
        self._chosen[issue] = decision
        for ref in members:
            if (end := links.chain(ref)[-1]) != issue:
                self._link(decision, end, issue, [])

    def _set_apart(self, one: Ref, other: Ref, voices: list[Decision | None]) -> None:
        for here, there in ((one, other), (other, one)):
            if voices:
                self._apart[here][there] = voices
            else:
                self._apart[here].pop(there, None)

    def _dispute(self, decision: Decision, opposed: Iterable[Decision]) -> bool:
        """Notes a conflict with each that another person made, and says whether there was one."""
        found = [(earlier, decision) for earlier in opposed if earlier.by != decision.by]
        self._conflicts += found
        return bool(found)


def followed(decisions: Iterable[Decision], current: Callable[[Ref], Ref]) -> list[Decision]:
    """The decisions under their issues' present refs, since an issue can move."""
    moved = (replace(said, issue=current(said.issue), other=said.other and current(said.other)) for said in decisions)
    return [said for said in moved if said.issue != said.other]


def _same_pair(one: Decision, other: Decision) -> bool:
    return {one.issue, one.other} == {other.issue, other.other}
