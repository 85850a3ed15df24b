"""A criterion function, wrapped to look like a scorer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from .arrays import Floats, Ints, Mask
from .calls import Cutter, Runner, real_criterion
from .partition import Splits, each_set
from .search import changed


@dataclass(frozen=True)
class Validation:
    """The sets over which a criterion is summed."""

    repetitions: Sequence[Splits]
    in_sample: bool = False
    """Call fun(X, y) on the one training set, and take its value as it is."""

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

    def sides(self, number: int) -> tuple[Ints, ...]:
        """The rows of each group of arguments in a call."""
        splits, index = self.sets[number]
        train = splits.train_rows(index)
        return (train,) if self.in_sample else (train, splits.test_rows(index))

    def place(self, number: int) -> str:
        if self.in_sample:
            return "all rows"
        repetition, index = divmod(number, len(self.repetitions[0]))
        return set_name(index, repetition, len(self.repetitions))


def set_name(index: int, repetition: int, repetitions: int) -> str:
    return f"fold {index + 1}" + (f" of repetition {repetition + 1}" if repetitions > 1 else "")


class FunctionScorer:
    """Calls a function candidate by candidate, and fold by fold within each, as Octave does."""

    tie = 0.0

    def __init__(
        self, fun: Callable[..., Any], data: Sequence[Any], validation: Validation, run: Runner
    ) -> None:
        self._run = run
        self.cutter = Cutter(data, validation.sides, len(validation.test_sizes), reuse=True)
        self._criterion = partial(_criterion, fun, self.cutter, validation)

    def rate(self, selected: Mask) -> float:
        (criterion,) = self._run(self._criterion, [selected.nonzero()[0]])
        return criterion

    def rate_changes(self, selected: Mask, candidates: Ints) -> Floats:
        tasks = [changed(selected, column).nonzero()[0] for column in candidates.tolist()]
        return np.array(self._run(self._criterion, tasks))


def _criterion(fun: Callable[..., Any], cutter: Cutter, validation: Validation, columns: Ints) -> float:
    total = 0.0
    for loss in set_losses(fun, cutter, validation, columns, range(len(validation.test_sizes))):
        total += loss  # in order and uncompensated, as in Octave; sum() is not
    return total / validation.divisor


def set_losses(
    fun: Callable[..., Any], cutter: Cutter, validation: Validation, columns: Ints, sets: Sequence[int]
) -> list[float]:
    losses = []
    for number, arguments in zip(sets, cutter.cuts(columns, sets)):
        try:
            value = fun(*arguments)
        except Exception as error:
            error.add_note(f"in fun, with columns {(columns + 1).tolist()} on {validation.place(number)}")
            raise
        losses.append(float(value) if isinstance(value, float) else real_criterion(value))
    return losses
