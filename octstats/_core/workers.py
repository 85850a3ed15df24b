"""UseParallel: a runner that spreads tasks over joblib's workers."""

import functools
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from .._arrays import Array
from .calls import Runner, Tick, inside_a_run, serially
from .dialect import DIALECTS, Dialect
from .errors import install_hint, warn
from .partition import slices
from .streams import private_streams

T = TypeVar("T")
R = TypeVar("R")

_CHUNKS_PER_WORKER = 16


@contextmanager
def runner_for(caller: str, parallel: bool) -> Iterator[Runner]:
    if not parallel:
        yield serially
        return
    try:
        import cloudpickle  # noqa: F401
        import joblib
        import threadpoolctl  # noqa: F401
    except ImportError:
        warn(f"{caller}: running serially, since UseParallel needs joblib; {install_hint('parallel')}")
        yield serially
        return
    # All cores, unless joblib.parallel_config says how many.
    workers = joblib.parallel.get_active_backend()[1] or -1
    with joblib.Parallel(workers, batch_size=1, return_as="generator", mmap_mode="c") as pool:
        blas = [info["num_threads"] for info in _blas(len(sys.modules)).info()]
        runner = _Pool(pool, joblib.effective_n_jobs(workers), min(blas, default=1))
        yield runner
    for dialect in runner.drew:
        # The next run must not repeat these numbers.
        dialect.streams.uniform.random(1)
        dialect.streams.normal.random(1)


@functools.lru_cache(1)
def _blas(imported_modules: int) -> Any:
    """Finding the libraries takes milliseconds, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _Pool:
    """Each task has random streams of its own, keyed by the caller's streams and the task's number."""

    def __init__(self, pool: Any, workers: int, threads: int) -> None:
        self._pool, self._workers, self._threads = pool, workers, threads
        self._job: object = None
        self._parts: list[Array] = []
        self._buffers: dict[tuple[int, int], Array] = {}
        self._batches = 0
        self.drew: set[Dialect] = set()

    def __call__(self, job: Callable[[T], R], tasks: Sequence[T], tick: Tick | None = None, /) -> list[R]:
        from joblib import delayed

        if job is not self._job:
            self._job, self._parts = job, self._packed(job)
        self._batches += 1
        key = {dialect: [*dialect.streams.fingerprints(), self._batches] for dialect in DIALECTS}
        chunks = slices(len(tasks), len(tasks) // (self._workers * _CHUNKS_PER_WORKER))
        calls = (
            delayed(_run_chunk)(tasks[chunk], chunk.start, key, self._threads, *self._parts)
            for chunk in chunks
        )
        results: list[R] = []
        for done, drew in self._pool(calls):
            self.drew |= drew
            results += done
            if tick:
                tick(len(results))
        return results

    def _packed(self, job: object) -> list[Array]:
        """The job as arrays of bytes, which joblib shares with its workers once if they are large."""
        import cloudpickle

        buffers: list[pickle.PickleBuffer] = []
        payload = cloudpickle.dumps(job, protocol=5, buffer_callback=buffers.append)
        parts = [np.frombuffer(buffer.raw(), np.uint8) for buffer in buffers]
        # joblib knows an array that it has shared by its identity.
        shared = [self._buffers.setdefault((part.ctypes.data, len(part)), part) for part in parts]
        return [np.frombuffer(payload, np.uint8), *shared]


def _run_chunk(
    tasks: Sequence[Any],
    first: int,
    key: dict[Dialect, list[int]],
    threads: int,
    payload: Array,
    *buffers: Array,
) -> tuple[list[Any], set[Dialect]]:
    job = pickle.loads(payload.data, buffers=[buffer.data for buffer in buffers])
    results, drew = [], set()
    # BLAS rounds differently with another number of threads.
    with _blas(len(sys.modules)).limit(limits=threads), inside_a_run():
        for number, task in enumerate(tasks, first):
            with private_streams({dialect.rules: [*words, number] for dialect, words in key.items()}):
                results.append(job(task))
                drew |= {dialect for dialect in key if dialect.streams.touched}
    return results, drew
