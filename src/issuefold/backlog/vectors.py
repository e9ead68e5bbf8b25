"""The encoder's vectors, each text encoded once."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from issuefold.backlog.shelf import Shelf
from issuefold.text.encoder import Encoder, encode_by_name

_TEXTS_A_JOB = 64


def vectors(shelf: Shelf, encoder: Encoder, texts: Sequence[str]) -> NDArray[np.float16]:
    """A row for each text."""
    digests = [encoder.digest(text) for text in texts]
    known = shelf.caches.vectors(digests)
    lacking = {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in known}
    wanted, work = list(lacking.values()), partial(encode_by_name, encoder.name, encoder.revision)
    jobs = (wanted[at : at + _TEXTS_A_JOB] for at in range(0, len(wanted), _TEXTS_A_JOB))
    batches = shelf.progress.batches("Encoding", list(lacking), _TEXTS_A_JOB)
    for batch, encoded in zip(batches, shelf.workers.for_models(work, jobs), strict=True):
        rows = [(digest, vector.tobytes()) for digest, vector in zip(batch, encoded, strict=True)]
        shelf.caches.put_vectors(rows)
        known.update(rows)
    return np.frombuffer(b"".join(map(known.__getitem__, digests)), np.float16).reshape(len(texts), -1)
