"""The one search loop. It owns ties, NaN, tolerances and the record of steps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from .arrays import EPS, Floats, Ints, Mask

StopReason = Literal["TolFun", "MaxIter", "NFeatures", "exhausted"]


class Scorer(Protocol):
    @property
    def tie(self) -> float:
        """The relative difference below which two criteria count as equal."""

    def rate(self, selected: Mask) -> float: ...

    def rate_changes(self, selected: Mask, candidates: Ints) -> Floats:
        """The criterion with each candidate added to the selection, or removed from it."""


@dataclass(frozen=True)
class Plan:
    forward: bool
    keep_in: Mask
    keep_out: Mask
    size: int | None
    null_model: bool
    max_steps: float
    tolerance: float
    relative: bool

    @property
    def start(self) -> Mask:
        return self.keep_in.copy() if self.forward else ~self.keep_out


@dataclass(frozen=True)
class Step:
    selected: Mask
    criterion: float
    column: int | None
    """The column added or removed; None for the starting selection."""
    scores: Floats
    """The criterion of each candidate, NaN for other columns."""


@dataclass(frozen=True)
class Outcome:
    selected: Mask
    steps: list[Step]
    rejected: Step | None
    reason: StopReason


def changed(selected: Mask, column: int) -> Mask:
    result = selected.copy()
    result[column] = not result[column]
    return result


def search(scorer: Scorer, plan: Plan, observe: Callable[[Step], None]) -> Outcome:
    selected = plan.start
    steps: list[Step] = []

    def accept(step: Step) -> None:
        steps.append(step)
        observe(step)

    if selected.any() or (plan.forward and plan.null_model):
        accept(Step(selected, scorer.rate(selected), None, np.full(len(selected), np.nan)))
    starting_steps = len(steps)
    free = ~(plan.keep_in | plan.keep_out)
    while True:
        candidates = (free & (selected != plan.forward)).nonzero()[0]
        if reason := _reason_to_stop(plan, selected, len(candidates), len(steps) - starting_steps):
            return Outcome(selected, steps, None, reason)
        criteria = scorer.rate_changes(selected, candidates)
        best = _first_lowest(criteria, scorer.tie)
        scores = np.full(len(selected), np.nan)
        scores[candidates] = criteria
        column = int(candidates[best])
        step = Step(changed(selected, column), float(criteria[best]), column, scores)
        if (
            plan.size is None
            and steps
            and _falls_short(step.criterion, steps[-1].criterion, plan, scorer.tie)
        ):
            return Outcome(selected, steps, step, "TolFun")
        accept(step)
        selected = step.selected


def _reason_to_stop(plan: Plan, selected: Mask, candidates: int, changes: int) -> StopReason | None:
    size = np.count_nonzero(selected)
    if size == plan.size:
        return "NFeatures"
    if not candidates or (not plan.forward and size == 1 and not plan.null_model):
        return "exhausted"
    if plan.size is None and changes >= plan.max_steps:
        return "MaxIter"
    return None


def _tied_with(value: float, tie: float) -> float:
    """The largest criterion that still equals this one."""
    return value + tie * abs(value) if math.isfinite(value) else value


def _first_lowest(criteria: Floats, tie: float) -> int:
    # fmin passes over NaN. If all are NaN nothing compares true, and argmax gives the first.
    return int((criteria <= _tied_with(float(np.fmin.reduce(criteria)), tie)).argmax())


def _falls_short(criterion: float, before: float, plan: Plan, tie: float) -> bool:
    gain = plan.tolerance * (abs(before) + math.sqrt(EPS)) if plan.relative else plan.tolerance
    return criterion > _tied_with(before - gain, tie)
