"""The one loop over sets: it cuts the data, calls a function, and names the set in an error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._arrays import Floats, Ints
from .calls import Cutter, Runner
from .partition import Splits, each_set


@dataclass(frozen=True)
class Validation:
    """The sets over which a criterion is summed."""

    repetitions: Sequence[Splits]
    in_sample: bool = False
    """Call fun(X, y) on the one training set, and take its value as it is."""
    numbered_from: int | None = None
    """The number, from 0, of the first repetition, where these are only some of them."""

    def __len__(self) -> int:
        return len(self.test_sizes)

    @cached_property
    def sets(self) -> list[tuple[Splits, int]]:
        return each_set(self.repetitions)

    @cached_property
    def test_sizes(self) -> Ints:
        return np.concatenate([splits.test_sizes for splits in self.repetitions])

    @cached_property
    def train_sizes(self) -> Ints:
        return np.concatenate([splits.train_sizes for splits in self.repetitions])

    @cached_property
    def divisor(self) -> int:
        return 1 if self.in_sample else int(self.test_sizes.sum())

    def means(self, losses: Floats) -> Floats:
        """From the loss of each set, along the last axis, to that of each of its test rows."""
        return losses if self.in_sample else losses / self.test_sizes

    def standard_errors(self, means: Floats) -> Floats:
        """Repetitions test the same rows again, so only the sets of one count as independent."""
        if len(self) < 2:
            return np.full(means.shape[:-1], np.nan)
        first = self.repetitions[0]
        # A splitter may hold repetitions of its own.
        independent = len(first) / max(first.test_sizes.sum() / first.rows, 1)
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(means.std(axis=-1, ddof=1) / np.sqrt(independent))

    def sides(self, number: int) -> tuple[Ints, ...]:
        """The rows of each group of arguments in a call."""
        splits, index = self.sets[number]
        train = splits.train_rows(index)
        return (train,) if self.in_sample else (train, splits.test_rows(index))

    def place(self, number: int) -> str:
        if self.in_sample:
            return "all rows"
        repetition, index = divmod(number, len(self.repetitions[0]))
        if len(self.repetitions) == 1 and self.numbered_from is None:
            return f"fold {index + 1}"
        return f"fold {index + 1} of repetition {(self.numbered_from or 0) + repetition + 1}"

    def called(
        self, fun: Callable[..., Any], name: str, columns: Ints | None, number: int, arguments: Sequence[Any]
    ) -> Any:
        try:
            return fun(*arguments)
        except Exception as error:
            which = "" if columns is None else f"with columns {(columns + 1).tolist()} "
            error.add_note(f"in {name}, {which}on {self.place(number)}")
            raise

    def each(self, job: Callable[[int], Any], name: str, run: Runner) -> list[Any]:
        """`job(number of the set)`, for a caller that cuts its own data."""
        return run(lambda number: self.called(job, name, None, number, [number]), range(len(self)))


def _unread(value: Any, number: int) -> Any:
    return value


class SetCalls:
    """Calls `fun(training parts..., test parts...)`, and passes each value and set number through `read`."""

    def __init__(
        self,
        fun: Callable[..., Any],
        name: str,
        data: Sequence[Any],
        validation: Validation,
        read: Callable[[Any, int], Any] = _unread,
        *,
        reuse: bool = False,
    ) -> None:
        self._fun, self._name, self._validation, self._read = fun, name, validation, read
        self._cutter = Cutter(data, validation.sides, len(validation), reuse)

    def results(self, sets: Sequence[int], columns: Ints | None = None) -> list[Any]:
        """On these sets in turn, with these columns of the first data argument or else all of it."""
        results = []
        for number, arguments in zip(sets, self._cutter.cuts(columns, sets)):
            value = self._validation.called(self._fun, self._name, columns, number, arguments)
            results.append(self._read(value, number))
        return results

    def spread(
        self, run: Runner, sets: Sequence[int] | None = None, columns: Ints | None = None
    ) -> list[Any]:
        """The same, by default on all sets, with each set a task for the runner."""
        tasks = [(number,) for number in (range(len(self._validation)) if sets is None else sets)]
        return [result for (result,) in run(partial(self.results, columns=columns), tasks)]


def over_rows(job: Callable[[Ints, Ints], Any], name: str, splits: Splits, run: Runner) -> list[Any]:
    """`job(training rows, test rows)` for each set, for a caller that cuts its own data."""
    validation = Validation([splits])
    return validation.each(lambda number: job(*validation.sides(number)), name, run)
