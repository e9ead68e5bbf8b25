"""Runs pure functions over batches: on every core here, or on a Dask cluster."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from itertools import chain, islice
from threading import Thread
from typing import Any, TypeVar

from issuefold.errors import IssuefoldError

Job = TypeVar("Job")
Result = TypeVar("Result")

# With fewer jobs than this, starting processes takes longer than they save.
_WORTH_PROCESSES = 10
# Each takes about 100 MB, and more would wait for the store.
_MOST_PROCESSES = 8
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_CONNECT_SECONDS = 10
_NO_EXTRA = 'A cluster needs Dask. In issuefold\'s source folder, run `pip install ".[cluster]"`.'


class Workers:
    """Results come in the order of the jobs, which are drawn only a little ahead of them."""

    def __init__(self, cluster: str | None = None) -> None:
        self.cluster = cluster
        self._client: Any = None

    def close(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def for_models(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
        """Encoding and OCR. Their libraries release the interpreter's lock, so threads use every core."""
        return self.on_cluster(work, jobs) if self.cluster else self.on_threads(work, jobs)

    def on_threads(
        self, work: Callable[[Job], Result], jobs: Iterable[Job], most: int | None = None
    ) -> Generator[Result, None, None]:
        first = list(islice(jobs := iter(jobs), 2))
        if len(first) < 2:
            yield from map(work, first)
            return
        with ThreadPoolExecutor(cores := min(_cores(), most or _cores())) as executor:
            yield from _in_order(executor.submit, work, chain(first, jobs), 2 * cores)

    def on_processes(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
        """For work in Python. Unlike `multiprocessing`, loky asks nothing of the caller's script on any system."""
        first = list(islice(jobs := iter(jobs), _WORTH_PROCESSES))
        if len(first) < _WORTH_PROCESSES or (count := min(_cores(), _MOST_PROCESSES)) == 1:
            yield from map(work, chain(first, jobs))
            return
        with _ctrl_c_held():
            executor = import_module("loky").get_reusable_executor(
                count, initializer=_start_worker, initargs=_lifeline()[:1], env=_ONE_THREAD
            )

        def submit(work: Callable[[Job], Result], job: Job) -> Any:
            with _ctrl_c_held():
                return executor.submit(work, job)

        try:
            yield from _in_order(submit, work, chain(first, jobs), 3 * count)
        except BrokenExecutor as error:
            raise IssuefoldError("A worker process was killed, perhaps for memory; run it again to go on.") from error

    def on_cluster(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
        """The scheduler hands a lost worker's jobs to the others."""
        if not (first := list(islice(jobs := iter(jobs), 1))):
            return
        try:
            distributed = import_module("distributed")
        except ImportError as error:
            raise IssuefoldError(_NO_EXTRA) from error
        try:
            self._client = self._client or distributed.Client(
                self.cluster, timeout=_CONNECT_SECONDS, set_as_default=False
            )
            self._client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
            ahead = 3 * sum(self._client.nthreads().values())
            yield from _in_order(self._client.get_executor(pure=False).submit, work, chain(first, jobs), ahead)
        except (OSError, ValueError, RuntimeError, ImportError, CancelledError, distributed.KilledWorker) as error:
            reason = str(error).partition("\n")[0].rstrip(".") or "it went away"
            raise IssuefoldError(
                f"Cannot work on the cluster at {self.cluster} ({reason}). It needs a worker, and this version of "
                "issuefold on each machine; what was done is kept."
            ) from error


def _cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine's."""
    return int(import_module("loky").cpu_count())


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe to which nothing is written. It closes when this process ends, however that happens."""
    return import_module("multiprocessing").Pipe(duplex=False)  # type: ignore[no-any-return]


def _start_worker(lifeline: Any) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    # Ctrl-C reaches workers too, but it is for their parent to answer.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)
    Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A worker that starts meanwhile inherits this, so that it is not interrupted before `_start_worker`."""
    if sys.platform == "win32":
        yield
        return
    # Started by loky, this helper process would lift the hold.
    import_module("multiprocessing.resource_tracker").ensure_running()
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _in_order(
    submit: Callable[..., Future[Result]], work: Callable[[Job], Result], jobs: Iterable[Job], ahead: int
) -> Iterator[Result]:
    running: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            running.append(submit(work, job))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()
