"""Builds one scope's search index from the caches, and asks it."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from issuefold.backlog.results import Match, member_fields
from issuefold.backlog.shelf import Shelf
from issuefold.duplicates import evidence, search
from issuefold.duplicates.profile import PROFILE_REVISION, Profile, profile
from issuefold.issue import Ref
from issuefold.text.encoder import Encoder
from issuefold.text.report import Report

_TEXTS_A_JOB = 16
_TEXTS_A_COMMIT = 512


class Finder:
    def __init__(self, shelf: Shelf, scope: str, encoder: Encoder | None) -> None:
        self._shelf = shelf
        self._encoder = encoder
        profiles = dict(shelf.derived(scope, "Reading reports", f"profile {PROFILE_REVISION}", profile, Profile))
        self.listing = [entry for entry in shelf.issues.listing(scope) if entry.id in profiles]
        self._positions = {entry.ref: at for at, entry in enumerate(self.listing)}
        vectors = self._vectors([profiles[entry.id].gist for entry in self.listing])
        documents = zip(self.listing, vectors, strict=True)
        self.index = search.Index(
            [search.Document(profiles[entry.id], vector, entry.author) for entry, vector in documents]
        )

    def stored(self, ref: Ref, *, as_filed: bool) -> search.Query:
        at = self._positions[ref]
        return search.Query(self.index.documents[at], at if as_filed else len(self.listing), at)

    def draft(self, report: Report, *, as_filed: bool) -> search.Query:
        """A query for a report that need not be in the store."""
        found, issue = profile(report), report.issue
        vector = self._encoder.encode([found.gist])[0] if self._encoder else None
        among = len(self.listing)
        if as_filed and issue.created:
            among = sum(entry.created is None or entry.created < issue.created for entry in self.listing)
        at = self._positions.get(issue.ref)
        is_itself = at is not None and self._shelf.report(issue.ref).issue.title == issue.title
        return search.Query(search.Document(found, vector, issue.author), among, at if is_itself else None)

    def matches(self, queries: Sequence[search.Query], top: int) -> Iterator[list[search.Match]]:
        for batch in self._shelf.progress.batches("Matching", queries, 256):
            yield from self.index.search(batch, top)

    def explained(self, report: Report, match: search.Match, *, as_filed: bool = False) -> Match:
        other = self._shelf.report(self.listing[match.position].ref)
        shared = evidence.shared(report, other, self.index.words)
        result = Match(
            **member_fields(other.issue),
            probability=round(match.probability, 4),
            tier=match.tier,
            evidence=shared,
        )
        closed, filed = other.issue.closed, report.issue.created
        if as_filed and closed and filed and closed > filed:
            result.state, result.resolution = "open", None
        return result

    def _vectors(self, texts: list[str]) -> Sequence[NDArray[np.float16] | None]:
        encoder, caches = self._encoder, self._shelf.caches
        if encoder is None:
            return [None] * len(texts)
        known = {text: vector for text in texts if (vector := caches.vector(encoder.digest(text)))}
        if lacking := [text for text in dict.fromkeys(texts) if text not in known]:
            encoder.load()
            # ONNX Runtime releases the interpreter's lock, so threads use every core.
            with ThreadPoolExecutor(os.cpu_count()) as executor:
                for batch in self._shelf.progress.batches("Encoding", lacking, _TEXTS_A_COMMIT):
                    jobs = [batch[at : at + _TEXTS_A_JOB] for at in range(0, len(batch), _TEXTS_A_JOB)]
                    encoded = (vector.tobytes() for job in executor.map(encoder.encode, jobs) for vector in job)
                    known.update(zip(batch, encoded, strict=True))
                    caches.put_vectors([(encoder.digest(text), known[text]) for text in batch])
        return [np.frombuffer(known[text], np.float16) for text in texts]
