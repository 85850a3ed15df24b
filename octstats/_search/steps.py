"""What every strategy reports: its steps, and which selection came of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .._arrays import Floats, Ints, Mask

StopReason = Literal["TolFun", "MaxIter", "NFeatures", "exhausted"]


@dataclass(frozen=True)
class Step:
    selected: Mask
    criterion: float
    losses: Floats
    """On each set."""
    moved: Ints
    """The columns that entered or left; none for the starting selection. `selected` tells which they did."""
    scores: Floats
    """For each column, the criterion of the move that it was part of; NaN if it was in none."""


@dataclass(frozen=True)
class Outcome:
    selected: Mask
    steps: list[Step]
    rejected: Step | None
    reason: StopReason


Observer = Callable[[Step], None]
