"""The encoder's vectors, each text encoded once."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from issuefold.backlog.shelf import Shelf
from issuefold.text.encoder import Encoder

_TEXTS_A_JOB = 16
_TEXTS_A_COMMIT = 512


def vectors(shelf: Shelf, encoder: Encoder, texts: Sequence[str]) -> NDArray[np.float16]:
    """A row for each text."""
    digests = [encoder.digest(text) for text in texts]
    known = shelf.caches.vectors(digests)
    if lacking := list(
        {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in known}.items()
    ):
        encoder.load()
        # ONNX Runtime releases the interpreter's lock, so threads use every core.
        with ThreadPoolExecutor(os.cpu_count()) as executor:
            for batch in shelf.progress.batches("Encoding", lacking, _TEXTS_A_COMMIT):
                jobs = [
                    [text for _, text in batch[at : at + _TEXTS_A_JOB]] for at in range(0, len(batch), _TEXTS_A_JOB)
                ]
                encoded = (vector.tobytes() for job in executor.map(encoder.encode, jobs) for vector in job)
                rows = list(zip((digest for digest, _ in batch), encoded, strict=True))
                shelf.caches.put_vectors(rows)
                known.update(rows)
    return np.frombuffer(b"".join(map(known.__getitem__, digests)), np.float16).reshape(len(texts), -1)
