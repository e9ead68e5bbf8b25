"""Unpacks a gzipped file as it is read, unless it swells as no export does."""

import io

from isal import igzip

from issuefold.errors import IssuefoldError
from issuefold.trackers.limits import EXPANDS_FREELY_TO, MAX_EXPANSION

_TRIED_BYTES = 1 << 20


class _Unzipped(igzip.IGzipFile):
    def __init__(self, file: io.BufferedReader) -> None:
        super().__init__(fileobj=file)  # type: ignore[no-untyped-call]
        self._packed = file

    def read1(self, size: int = -1) -> bytes:
        data: bytes = super().read1(size)
        if self.tell() > max(EXPANDS_FREELY_TO, MAX_EXPANSION * self._packed.tell()):
            raise IssuefoldError(f"it unpacks to over {MAX_EXPANSION} times its size, which no export does")
        return data


def unpacked(file: io.BufferedReader) -> igzip.IGzipFile:
    data = _Unzipped(file)
    # Unpacking is far quicker than importing, so a trial of the start refuses most such files at once.
    while file.tell() < _TRIED_BYTES and data.read1(_TRIED_BYTES):
        pass
    data.seek(0)  # type: ignore[no-untyped-call]
    return data
