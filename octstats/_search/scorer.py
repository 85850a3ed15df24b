"""What a strategy knows of a criterion, and a user's function in that shape."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from .._arrays import Floats, Ints, Mask
from .._core.calls import Runner, real_criterion
from .._core.sets import SetCalls, Validation
from .moves import Moves, changed


@dataclass(frozen=True)
class Ratings:
    criteria: Floats
    """One for each selection that was rated."""
    losses_of: Callable[[int], Floats]
    """The loss of one of them on each set. Ask before the scorer is used again."""


class Scorer(Protocol):
    @property
    def tie(self) -> float:
        """The relative difference below which two criteria count as equal."""

    def rate(self, selected: Mask) -> Ratings: ...

    def rate_moves(self, selected: Mask, moves: Moves) -> Ratings:
        """Any moves from any selection, whatever was asked before."""


def tied_with(value: float, tie: float) -> float:
    """The largest criterion that still equals this one."""
    return value + tie * abs(value) if math.isfinite(value) else value


def first_lowest(criteria: Floats, tie: float) -> int:
    # fmin passes over NaN. If all are NaN nothing compares true, and argmax gives the first.
    return int((criteria <= tied_with(float(np.fmin.reduce(criteria)), tie)).argmax())


def plain_calls(
    fun: Callable[..., Any], data: Sequence[Any], validation: Validation, reuse: bool
) -> SetCalls:
    return SetCalls(fun, "fun", data, validation, _loss, reuse=reuse)


def _loss(value: Any, number: int) -> float:
    return float(value) if isinstance(value, float) else real_criterion(value)


class FunctionScorer:
    """Calls a function candidate by candidate, and fold by fold within each, as Octave does."""

    tie = 0.0

    def __init__(
        self, fun: Callable[..., Any], data: Sequence[Any], validation: Validation, run: Runner
    ) -> None:
        self._run, self._divisor = run, validation.divisor
        self.calls = plain_calls(fun, data, validation, reuse=True)
        self._losses = partial(self.calls.results, range(len(validation)))

    def rate(self, selected: Mask) -> Ratings:
        return self.rate_each([selected.nonzero()[0]])

    def rate_moves(self, selected: Mask, moves: Moves) -> Ratings:
        return self.rate_each([changed(selected, columns).nonzero()[0] for columns in moves])

    def rate_each(self, selections: Sequence[Ints]) -> Ratings:
        losses = np.array(self._run(self._losses, selections))
        with np.errstate(all="ignore"):
            # In order and uncompensated, as in Octave; sum() is not.
            return Ratings(losses.cumsum(axis=1)[:, -1] / self._divisor, lambda place: losses[place].copy())
