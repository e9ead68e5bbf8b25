"""Builds one scope's search index from the caches, and asks it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec.structs import replace

from issuefold.backlog import model_files
from issuefold.backlog.marked import Marked
from issuefold.backlog.results import Match, member_fields
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.vectors import vectors
from issuefold.duplicates import ranker
from issuefold.duplicates.bursts import MIN_REPORTERS, bursts
from issuefold.duplicates.candidates import CANDIDATES, Candidates, Query, candidates
from issuefold.duplicates.evidence import compared
from issuefold.duplicates.history import KnownGroups, KnownLink
from issuefold.duplicates.index import Document, Index
from issuefold.duplicates.outcomes import outcome
from issuefold.duplicates.profile import PROFILE_REVISION, Profile, profile, seconds
from issuefold.duplicates.ranker import Scored
from issuefold.duplicates.statements import mentioned
from issuefold.issue import Issue, Ref
from issuefold.store.issues import Listing
from issuefold.text.encoder import Encoder
from issuefold.text.report import Report

_UNDATED_SECONDS_APART = 6 * 3600
# Matching holds the interpreter's lock for part of its time, so more would only take memory.
_MOST_THREADS = 4
_MARKED_ODDS = 6.0
_DENIED_ODDS = -30.0


class Catalogue:
    """The part that is slow to build, and holds for as long as no issue changes."""

    def __init__(self, shelf: Shelf, scope: str, encoder: Encoder | None) -> None:
        shelf.boilerplate(scope)
        self.revision = shelf.caches.revision()
        profiles = dict(shelf.derived(scope, "Reading reports", f"profile {PROFILE_REVISION}", profile, Profile))
        self.listing = [entry for entry in shelf.issues.listing(scope) if entry.id in profiles]
        self.positions = {entry.ref: at for at, entry in enumerate(self.listing)}
        ordered = [profiles[entry.id] for entry in self.listing]
        rows = encoder.meaning(vectors(shelf, encoder, [found.gist for found in ordered])) if encoder else None
        self.index = Index(
            [
                Document(found, filed, entry.author, entry.ref.project, None if rows is None else rows[at])
                for at, (entry, found, filed) in enumerate(
                    zip(self.listing, ordered, _filed(self.listing), strict=True)
                )
            ]
        )

    @cached_property
    def bursts(self) -> list[list[Ref]]:
        return [[self.listing[at].ref for at in members] for members in bursts(self.index)]


def _filed(listing: Sequence[Listing]) -> list[float]:
    """Undated issues come first, evenly spaced and before 1970, so that nothing dated seems to precede them."""
    return [
        entry.created.timestamp() if entry.created else (at - len(listing)) * _UNDATED_SECONDS_APART
        for at, entry in enumerate(listing)
    ]


def undisputed(marked: Marked, burst: Sequence[Ref]) -> list[Ref]:
    """Of two reports that someone set apart, the one that is less like an original leaves the burst."""
    kept: set[Ref] = set()
    for ref in sorted(burst, key=lambda ref: (ref in marked.links, -len(marked.grouping.of(ref)))):
        if kept.isdisjoint(marked.decided.apart_from(ref)):
            kept.add(ref)
    return [ref for ref in burst if ref in kept]


class Finder:
    def __init__(self, shelf: Shelf, marked: Marked, catalogue: Catalogue, encoder: Encoder | None) -> None:
        self._shelf, self._marked, self._encoder = shelf, marked, encoder
        self.catalogue = catalogue
        self.index, self.listing, self.positions = catalogue.index, catalogue.listing, catalogue.positions
        self.scope = self.listing[0].ref.scope
        self.links = [
            KnownLink(self.positions[source], self.positions[link.target], seconds(link.known))
            for source, links in marked.links.items()
            for link in links
            if source in self.positions and link.target in self.positions
        ]
        self._groups = KnownGroups(len(self.listing), self.links)
        self.ranker = model_files.stored_ranker(shelf, self.scope, encoder)

    def stored(self, ref: Ref, *, as_filed: bool) -> Query:
        at = self.positions[ref]
        document = self.index.documents[at]
        return Query(document, at if as_filed else len(self.listing), at, self.placed(document.profile.mentions))

    def draft(self, report: Report, *, as_filed: bool) -> Query:
        """A query for a report that need not be in the store."""
        found, issue, encoder = profile(report), report.issue, self._encoder
        vector = encoder.meaning(encoder.encode([found.gist]))[0] if encoder else None
        # A draft comes next, even to an archive that ended years ago.
        filed = min(seconds(issue.created), self.index.filed[-1] + _UNDATED_SECONDS_APART)
        among = int(np.searchsorted(self.index.filed, filed)) if as_filed else len(self.listing)
        itself = self.positions[issue.ref] if self._holds(issue) else None
        project = issue.ref.project if issue.ref.scope == self.scope else ""
        document = Document(found, filed, issue.author, project, vector)
        # A draft's "#212" means an issue here, though the draft names no project.
        newest = self.listing[-1].ref
        mentions = found.mentions if project else mentioned(issue.body, replace(newest, key=f"{newest.key}0"))
        return Query(document, among, itself, self.placed(mentions))

    def _holds(self, issue: Issue) -> bool:
        """A file's report may have a stored issue's key by chance."""
        return issue.ref in self.positions and self._shelf.report(issue.ref).issue.title == issue.title

    def with_thread(self, query: Query) -> Query:
        """Also ranks the issues that its comments point to. Only an outright claim may name a later one."""
        pointers = query.document.profile.pointers
        places = ((self.positions.get(pointer.target), pointer.is_claim) for pointer in pointers)
        return query._replace(also=[at for at, is_claim in places if at is not None and (is_claim or at < query.among)])

    def candidates(self, queries: Sequence[Query], count: int = CANDIDATES) -> Iterator[Candidates]:
        batches = self._shelf.progress.batches("Matching", queries, 128)

        def of_batch(batch: Sequence[Query]) -> list[Candidates]:
            return list(candidates(self.index, self._groups, batch, count))

        return chain.from_iterable(self._shelf.workers.on_threads(of_batch, batches, _MOST_THREADS))

    def ranked(self, queries: Sequence[Query], top: int) -> Iterator[list[Scored]]:
        for query, found in zip(queries, self.candidates(queries, max(top + 1, CANDIDATES)), strict=True):
            pointers = query.document.profile.pointers if query.also else []
            is_claimed = {self.positions.get(pointer.target): pointer.is_claim for pointer in pointers}
            yield self.ranker.ranked(found, is_claimed)[:top]

    def in_hindsight(self, query: Query, top: int) -> list[Scored]:
        """With all that is known today: what its thread says, and what people marked or denied."""
        if query.itself is None:
            return next(self.ranked([query], top))
        ref, marked = self.listing[query.itself].ref, self._marked
        query = self.with_thread(query)
        group = self.placed([other for other in marked.grouping.of(ref) if other != ref])
        found = next(self.ranked([query._replace(also=[*query.also, *group])], max(top, CANDIDATES) + len(group)))
        settled = [
            Scored(at, _DENIED_ODDS if marked.denies(ref, self.listing[at].ref) else odds)
            if at not in group
            else Scored(at, max(odds, _MARKED_ODDS))
            for at, odds in found
        ]
        return sorted(settled, key=lambda scored: -scored.odds)[:top]

    def bursts(self) -> list[list[Ref]]:
        kept = (undisputed(self._marked, burst) for burst in self.catalogue.bursts)
        return [burst for burst in kept if len(burst) >= MIN_REPORTERS]

    def evidence(self, report: Report, other: Report) -> list[str]:
        return compared(report, other, self.index.bags["words"])

    def explained(
        self, report: Report, scored: Scored, *, as_filed: bool = False, evidence: list[str] | None = None
    ) -> Match:
        issue, other = report.issue, self._shelf.report(self.listing[scored.position].ref)
        probability = round(ranker.chance(scored.odds), 4)
        moment = issue.created if as_filed else None
        links = self._marked.links.get(other.issue.ref, ())
        is_duplicate = any(not moment or seconds(link.known) < moment.timestamp() for link in links if link.target)
        match = Match(
            **member_fields(other.issue),
            probability=probability,
            tier=ranker.tier(probability),
            evidence=list(evidence or self.evidence(report, other)),
            outcome=outcome(other.issue, is_duplicate=is_duplicate, moment=moment),
        )
        if match.outcome == "open":
            match.state, match.resolution = "open", None
        if not as_filed and self._holds(issue):
            match.evidence[:0] = self._what_people_said(issue.ref, other.issue.ref)
        return match

    def _what_people_said(self, ref: Ref, other: Ref) -> list[str]:
        if self._marked.grouping.together(ref, other):
            return ["marked as duplicates"]
        if self._marked.denies(ref, other):
            return ["said to be no duplicate"]
        return [
            f"{pointer.by or 'a comment'} {'calls it a duplicate' if pointer.is_claim else 'points to it'}"
            for pointer in self.index.documents[self.positions[ref]].profile.pointers
            if pointer.target == other
        ]

    def placed(self, refs: Sequence[Ref]) -> list[int]:
        return [self.positions[ref] for ref in refs if ref in self.positions]
