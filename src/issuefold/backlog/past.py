"""Stands for what an as-filed query can see, so that its matches are kept for as long as that stays."""

import math
import zlib
from itertools import accumulate

import numpy as np

from issuefold.backlog.finder import Finder
from issuefold.duplicates.candidates import Query
from issuefold.text.encoder import Encoder

# Term weights drift with every new issue, so they count only once the project has grown by this factor.
_GROWTH = 1.05


class Past:
    """Of a comment only the time counts, so an edit to one waits for that growth too."""

    def __init__(self, finder: Finder, encoder: Encoder | None) -> None:
        documents, ranker = finder.index.documents, finder.ranker
        growth = int(math.log(len(documents), _GROWTH))
        self._setting = [growth, encoder and encoder.revision, ranker.direct.tobytes(), ranker.gate.tobytes()]
        filings = (
            b"".join([*document.profile.bags, f"{entry.ref.key} {document.filed} {document.author}".encode()])
            for entry, document in zip(finder.listing, documents, strict=True)
        )
        self._filings = list(accumulate(filings, lambda total, part: zlib.crc32(part, total), initial=0))
        self._comments = np.sort([time for document in documents for time in document.profile.commented])
        closings = (
            (document.profile.closed, at, int(document.profile.is_fixed))
            for at, document in enumerate(documents)
            if document.profile.closed < math.inf
        )
        acts = sorted([*closings, *((link.known, link.source, link.target) for link in finder.links)])
        self._acted = np.array([time for time, _, _ in acts])
        self._acts = list(accumulate(acts, lambda total, act: zlib.crc32(b"%d %d" % act[1:], total), initial=0))

    def of(self, query: Query) -> list[object]:
        comments, acts = (int(np.searchsorted(times, query.document.filed)) for times in (self._comments, self._acted))
        return [self._setting, self._filings[query.among], comments, self._acts[acts], query.also]
