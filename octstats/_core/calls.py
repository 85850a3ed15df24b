"""Calling a user's function on fresh copies of the training and test rows."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from .._arrays import Ints
from .data import has_masked, is_pandas, take_columns, take_rows
from .errors import BadType, shown

T = TypeVar("T")
R = TypeVar("R")

_CACHE_BYTES = 2**28
_CACHE_SETS = 4096


Tick = Callable[[int], None]


class Runner(Protocol):
    """Runs a job on each task, here or elsewhere. `tick` is told how many are done."""

    def __call__(self, job: Callable[[T], R], tasks: Sequence[T], tick: Tick | None = None, /) -> list[R]: ...


@dataclass(frozen=True)
class Runners:
    here: Runner
    """For a fast scorer, which is done before workers could start."""
    spread: Runner
    """On workers, if the user asked for them."""


def serially(job: Callable[[T], R], tasks: Sequence[T], tick: Tick | None = None, /) -> list[R]:
    results = []
    for task in tasks:
        results.append(job(task))
        if tick:
            tick(len(results))
    return results


_inside_a_run = ContextVar("octstats is inside a run", default=False)


@contextmanager
def inside_a_run() -> Iterator[bool]:
    """Marks a search or a cross-validation as under way, and tells whether it is the outermost."""
    is_outermost, token = not _inside_a_run.get(), _inside_a_run.set(True)
    try:
        yield is_outermost
    finally:
        _inside_a_run.reset(token)


def check_parameters(fun: Callable[..., Any], name: str, parameters: Sequence[str]) -> None:
    """Refuse a function that cannot take these arguments, and say what it should take."""
    try:
        signature = inspect.signature(fun, follow_wrapped=False)
    except (TypeError, ValueError):
        return
    try:
        signature.bind(*parameters)
    except TypeError:
        raise BadType(
            f"{name} is called with {len(parameters)} arguments but takes {signature}; "
            f"write {name}({', '.join(parameters)})"
        ) from None


def parameter_names(count: int, *suffixes: str) -> list[str]:
    stems = ["X", "y"][:count] if count <= 2 else [f"X{number + 1}" for number in range(count)]
    return [stem + suffix for suffix in suffixes for stem in stems]


def real_criterion(value: Any, name: str = "fun") -> float:
    array = np.asarray(None if isinstance(value, tuple) else value)
    if array.size != 1 or array.dtype.kind not in "biuf" or has_masked(value):
        hint = "; sum the loss over the test rows" if array.size > 1 else ""
        raise BadType(f"{name} must return one real number, not {shown(value)}{hint}")
    return float(array.item())


Cut = Callable[[Ints], list[Any]]


class Cutter:
    """Makes a function's arguments for a set of rows and some columns of the first data argument.

    `sides(index)` gives the row sets of one call, such as (train, test). With `reuse`, and within a
    memory budget, rows are cut once per set, so that a call costs only a copy of what it is handed.
    """

    def __init__(
        self, data: Sequence[Any], sides: Callable[[int], Sequence[Ints]], sets: int, reuse: bool
    ) -> None:
        self._data = data
        self._sides = sides
        self._sets = sets
        self._reuse = reuse and sets <= _CACHE_SETS and sum(map(_bytes_of, data)) * sets <= _CACHE_BYTES
        self._kept: dict[int, Cut] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Cutter, (self._data, self._sides, self._sets, False)

    def cuts(self, columns: Ints | None, sets: Iterable[int]) -> Iterator[list[Any]]:
        """The arguments for each of these sets in turn. With no columns, the data is cut by rows alone."""
        if columns is None:
            for index in sets:
                yield [take_rows(part, rows) for rows in self._sides(index) for part in self._data]
        elif self._reuse:
            kept = self._kept
            for index in sets:
                yield (kept.get(index) or kept.setdefault(index, self._prepared(index)))(columns)
        else:
            first, *others = self._data
            chosen = take_columns(first, columns)
            for index in sets:
                yield [part for rows in self._sides(index) for part in _cut_rows(chosen, others, rows)]

    def _prepared(self, index: int) -> Cut:
        first, *others = self._data
        sides = [_cut_rows(first, others, rows) for rows in self._sides(index)]
        if not _is_matrix(first):
            return partial(_copies, sides)
        transposed = [(side[0].T, side[1:]) for side in sides]

        def cut(columns: Ints) -> list[Any]:
            arguments = []
            for by_column, rest in transposed:
                arguments.append(by_column.take(columns, 0).T)
                for part in rest:
                    arguments.append(part.copy())
            return arguments

        return cut


def _is_matrix(data: Any) -> bool:
    return isinstance(data, np.ndarray) and data.ndim == 2


def _cut_rows(first: Any, others: Sequence[Any], rows: Ints) -> list[Any]:
    """The layout is the same with and without reuse, since it can change the last bits of a result."""
    head = np.asfortranarray(take_rows(first, rows)) if _is_matrix(first) else take_rows(first, rows)
    tail = (take_rows(part, rows) for part in others)
    return [head, *(np.ascontiguousarray(part) if isinstance(part, np.ndarray) else part for part in tail)]


def _copies(sides: Sequence[Sequence[Any]], columns: Ints) -> list[Any]:
    arguments = []
    for first, *others in sides:
        chosen = take_columns(first, columns)
        arguments.append(chosen.copy() if is_pandas(first) and len(columns) == first.shape[1] else chosen)
        arguments += [part.copy() for part in others]
    return arguments


def _bytes_of(data: Any) -> int:
    return int(getattr(data, "nbytes", 16 * data.size))
