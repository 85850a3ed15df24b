"""A progress bar for runs that take a while."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any, TypeVar

from ..._core.calls import Runner, Tick, inside_a_run

T = TypeVar("T")
R = TypeVar("R")

DELAY_SECONDS = 2.0


class Progress:
    def __init__(self, label: str, enabled: bool) -> None:
        self.label = label
        self._due = monotonic() + DELAY_SECONDS if enabled else None
        self._bar: Any = None

    def watching(self, run: Runner) -> Runner:
        """The same runner, with the bar following each batch of tasks."""

        def watched(job: Callable[[T], R], tasks: Sequence[T], tick: Tick | None = None, /) -> list[R]:
            if self._bar is not None:
                self._bar.set_description(self.label, refresh=False)
                self._bar.reset(len(tasks))
            return run(job, tasks, lambda done: self.advance(done, len(tasks)))

        return run if self._due is None else watched

    def advance(self, done: int, total: int) -> None:
        if self._bar is not None:
            self._bar.total = total
            self._bar.update(done - self._bar.n)
        elif self._due is not None and monotonic() >= self._due:
            self._due = None
            with suppress(ImportError):
                from tqdm import tqdm

                self._bar = tqdm(desc=self.label, total=total, initial=done, leave=False, miniters=1)

    def print(self, line: str) -> None:
        if self._bar is not None:
            self._bar.clear()
            sys.stderr.flush()
        print(line, flush=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _someone_is_watching() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def progress_of(label: str, enabled: bool) -> Iterator[Progress]:
    """Only the outermost run gets a bar, not a cross-validation inside a criterion."""
    with inside_a_run() as is_outermost:
        progress = Progress(label, enabled and is_outermost and _someone_is_watching())
        try:
            yield progress
        finally:
            progress.close()
