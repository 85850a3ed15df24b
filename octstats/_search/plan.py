"""What a search is asked to do, and the rules that end it and pick its result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .._arrays import EPS, Mask
from .._core.sets import Validation
from .scorer import first_lowest, tied_with
from .steps import Outcome, Step

Rule = Literal["tolerance", "min", "1se"]

# The relative rule of sequentialfs's manual adds this to the criterion's size, whatever its units.
MANUAL_FLOOR = math.sqrt(EPS)
# This has no units: it only asks that a criterion of exactly 0 be beaten too.
NO_FLOOR = 1e-300


@dataclass(frozen=True)
class Tolerance:
    amount: float
    relative: bool
    floor: float = MANUAL_FLOOR
    origin: float = 0
    """A criterion's size is its distance from here. It takes the units out of one that holds a logarithm."""

    def gain(self, before: float) -> float:
        return self.amount * (abs(before - self.origin) + self.floor) if self.relative else self.amount

    def falls_short(self, criterion: float, before: float, tie: float) -> bool:
        return criterion > tied_with(before - self.gain(before), tie)


@dataclass(frozen=True)
class Plan:
    """Its masks, and every strategy's, have an element for each unit: a column, or a group of them."""

    keep_in: Mask
    keep_out: Mask
    forward: bool
    floating: bool
    size: int | None
    null_model: bool
    max_steps: float
    tolerance: Tolerance
    rule: Rule
    runs: int = 1
    """How many such searches the caller will run. They share the limits on a search's size."""

    @property
    def start(self) -> Mask:
        return self.keep_in.copy() if self.forward else ~self.keep_out

    @property
    def free(self) -> Mask:
        return ~(self.keep_in | self.keep_out)


def smallest_within(steps: Sequence[Step], limit: float, tie: float) -> int:
    """The step with the fewest units whose criterion is at most `limit`; of those, the first lowest."""
    sizes, criteria = np.array([(step.selected.sum(), step.criterion) for step in steps]).T
    within = criteria <= tied_with(limit, tie)
    if not within.any():
        return len(steps) - 1
    return first_lowest(np.where(within & (sizes == sizes[within].min()), criteria, np.nan), tie)


def lowest(steps: Sequence[Step], tie: float) -> int:
    return smallest_within(steps, float(np.fmin.reduce([step.criterion for step in steps])), tie)


def by_rule(outcome: Outcome, rule: Rule, validation: Validation, tie: float) -> Outcome:
    """The outcome with the step that 'min' or '1se' picks from the whole path.

    The second is the rule of Breiman, Friedman, Olshen and Stone (1984), "Classification and regression
    trees".
    """
    steps = outcome.steps
    if rule == "tolerance" or not steps:
        return outcome
    chosen = lowest(steps, tie)
    if rule == "1se":
        error = float(validation.standard_errors(validation.means(steps[chosen].losses)))
        chosen = smallest_within(steps, steps[chosen].criterion + error, tie) if error == error else chosen
    return replace(outcome, selected=steps[chosen].selected, chosen=chosen)
