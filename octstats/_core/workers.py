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
from .streams import Keys, private_streams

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
    backend, configured = joblib.parallel.get_active_backend()
    workers = configured or -1
    # Without a generator, as under multiprocessing, progress is only known when a whole step is done.
    results = "generator" if backend.supports_return_generator else "list"
    with joblib.Parallel(workers, batch_size=1, return_as=results, mmap_mode="c") as pool:
        runner = _Pool(pool, joblib.effective_n_jobs(workers), backend.inner_max_num_threads)
        yield runner
    for dialect in runner.drew:
        # The next run must not repeat these numbers.
        dialect.streams.uniform.random(1)
        dialect.streams.normal.random(1)


@functools.lru_cache(1)
def _thread_pools(imported_modules: int) -> Any:
    """Those of BLAS and OpenMP. Finding them takes milliseconds, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _share_of_threads(busy_workers: int) -> int:
    """The cores are divided among the workers, and none gets more threads than the caller has."""
    from joblib import cpu_count

    own = [int(info["num_threads"]) for info in _thread_pools(len(sys.modules)).info()]
    return min([*own, max(int(cpu_count()) // max(busy_workers, 1), 1)])


class _Pool:
    """Each task has random streams of its own, keyed by the caller's streams and the task's number."""

    def __init__(self, pool: Any, workers: int, threads: int | None) -> None:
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
        keys = {dialect: dialect.streams.fingerprints() for dialect in DIALECTS}
        threads = self._threads or _share_of_threads(min(self._workers, len(tasks)))
        chunks = slices(len(tasks), len(tasks) // (self._workers * _CHUNKS_PER_WORKER))
        calls = (
            delayed(_run_chunk)(tasks[chunk], chunk.start, keys, self._batches, threads, *self._parts)
            for chunk in chunks
        )
        results: list[R] = []
        # Workers that are threads share this process's limit, and would restore it over each other.
        with _thread_pools(len(sys.modules)).limit(limits=threads):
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
    keys: dict[Dialect, Keys],
    batch: int,
    threads: int,
    payload: Array,
    *buffers: Array,
) -> tuple[list[Any], set[Dialect]]:
    job = pickle.loads(payload.data, buffers=[buffer.data for buffer in buffers])
    results, drew = [], set()
    with _thread_pools(len(sys.modules)).limit(limits=threads), inside_a_run():
        for number, task in enumerate(tasks, first):
            with private_streams({dialect.rules: pair for dialect, pair in keys.items()}, batch, number):
                results.append(job(task))
                drew |= {dialect for dialect in keys if dialect.streams.touched}
    return results, drew
