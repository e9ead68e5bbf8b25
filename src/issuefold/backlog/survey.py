"""What each open issue is, and what it repeats: the ground for both the inbox and the groups."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from issuefold.backlog.finder import Finder
from issuefold.backlog.labeller import Labeller
from issuefold.backlog.marked import Marked
from issuefold.backlog.memo import Memo, fingerprint
from issuefold.backlog.past import Past
from issuefold.backlog.results import Label, Match
from issuefold.backlog.shelf import Shelf
from issuefold.duplicates import ranker
from issuefold.duplicates.ranker import Scored
from issuefold.issue import Ref
from issuefold.text.encoder import Encoder
from issuefold.text.report import Report

_MATCHES_KEPT = 8
_REPORTS_AT_ONCE = 200


class Lead(NamedTuple):
    """An issue that another may repeat."""

    ref: Ref
    scored: Scored

    @property
    def is_likely(self) -> bool:
        return ranker.chance(self.scored.odds) >= ranker.LIKELY


class Survey:
    """Matches and labels are kept from run to run, for as long as what they rest on stays the same."""

    def __init__(self, shelf: Shelf, marked: Marked, finder: Finder, encoder: Encoder | None) -> None:
        self.shelf, self.marked, self.finder = shelf, marked, finder
        self.labeller = Labeller(shelf.quiet, finder.scope, encoder)
        self._past = Past(finder, encoder)
        self._ranked = Memo(shelf, "matches", finder.scope, list[tuple[Ref, float]])
        self._explained = Memo(shelf, "evidence", finder.scope, list[str])
        self._labels = Memo(shelf, "labels", finder.scope, Label)

    def open_refs(self) -> list[Ref]:
        return [entry.ref for entry in self.finder.listing if entry.state == "open"]

    def save(self, *, is_whole: bool) -> None:
        for memo in (self._ranked, self._explained, self._labels):
            memo.save(is_whole=is_whole)

    def leads(self, refs: Sequence[Ref]) -> dict[Ref, list[Lead]]:
        """For each, the matches that are worth a look and are news, the best first."""
        finder = self.finder
        queries = {ref: finder.with_thread(finder.stored(ref, as_filed=True)) for ref in refs}
        keys = {ref: fingerprint(ref, query.document.profile, self._past.of(query)) for ref, query in queries.items()}
        lacking = [ref for ref, key in keys.items() if key not in self._ranked]
        for ref, best in zip(lacking, finder.ranked([queries[ref] for ref in lacking], _MATCHES_KEPT), strict=True):
            kept = [(finder.listing[at].ref, odds) for at, odds in best if ranker.chance(odds) >= ranker.RELATED]
            self._ranked.put(keys[ref], kept)
        return {
            ref: [
                Lead(other, Scored(finder.positions[other], odds))
                for other, odds in self._ranked[key]
                if self._is_news(ref, other)
            ]
            for ref, key in keys.items()
        }

    def _is_news(self, ref: Ref, other: Ref) -> bool:
        if other not in self.finder.positions or self.marked.original(other) == ref or self.marked.denies(ref, other):
            return False
        # Of two issues that are to be closed against each other, the claim in a thread decides which.
        pointers = self.finder.index.documents[self.finder.positions[other]].profile.pointers
        return not any(pointer.is_claim and pointer.target == ref for pointer in pointers)

    def match(self, ref: Ref, lead: Lead) -> Match:
        report, other = self.shelf.report(ref), self.shelf.report(lead.ref)
        key = fingerprint(self.shelf.essence(report), self.shelf.essence(other))
        if key not in self._explained:
            self._explained.put(key, self.finder.evidence(report, other))
        return self.finder.explained(report, lead.scored, evidence=self._explained[key])

    def labels(self, refs: Sequence[Ref]) -> Iterator[tuple[Report, Label]]:
        shelf, setting = self.shelf, self.labeller.setting
        for batch in shelf.progress.batches("Labelling", refs, _REPORTS_AT_ONCE):
            reports = [shelf.report(ref) for ref in batch]
            keys = {report: fingerprint(shelf.essence(report), setting) for report in reports}
            lacking = [report for report, key in keys.items() if key not in self._labels]
            for report, label in zip(lacking, self.labeller.labels(lacking), strict=True):
                self._labels.put(keys[report], label)
            yield from ((report, self._labels[key]) for report, key in keys.items())
