"""What every strategy reports: its steps, and which selection came of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from .._arrays import Floats, Ints, Mask
from .scorer import Scorer

StopReason = Literal["TolFun", "MaxIter", "NFeatures", "exhausted"]


def no_units() -> Ints:
    return np.empty(0, np.intp)


@dataclass(frozen=True)
class Step:
    selected: Mask
    criterion: float
    losses: Floats
    """On each set."""
    moved: Ints = field(default_factory=no_units)
    """The columns that entered or left; none for the starting selection. `selected` tells which they did."""
    scores: Floats = field(default_factory=lambda: np.empty(0))
    """For each column, the criterion of the move that it was part of, or NaN. Empty if none was tried."""
    unrated: Ints = field(default_factory=no_units)
    """The columns of candidates whose criterion was NaN."""


@dataclass(frozen=True)
class Outcome:
    selected: Mask
    steps: list[Step]
    rejected: Step | None
    reason: StopReason
    chosen: int | None = None
    """The step whose selection is the result."""

    @property
    def tried(self) -> list[Step]:
        return [*self.steps, self.rejected] if self.rejected else self.steps


Observer = Callable[[Step], None]


def starting_step(scorer: Scorer, selected: Mask) -> Step:
    rated = scorer.rate(selected)
    return Step(selected, float(rated.criteria[0]), rated.losses_of(0))
