"""The one search loop. It owns ties, NaN, tolerances and the record of steps."""

import math
from dataclasses import dataclass

import numpy as np

from .._arrays import EPS, Mask
from .moves import Moves, changed
from .scorer import Scorer, first_lowest, tied_with
from .steps import Observer, Outcome, Step, StopReason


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


def search(scorer: Scorer, plan: Plan, observe: Observer) -> Outcome:
    selected = plan.start
    steps: list[Step] = []

    def accept(step: Step) -> None:
        steps.append(step)
        observe(step)

    if selected.any() or (plan.forward and plan.null_model):
        rated = scorer.rate(selected)
        accept(
            Step(
                selected,
                float(rated.criteria[0]),
                rated.losses_of(0),
                np.empty(0, np.intp),
                np.full(len(selected), np.nan),
            )
        )
    starting_steps = len(steps)
    free = ~(plan.keep_in | plan.keep_out)
    while True:
        candidates = (free & (selected != plan.forward)).nonzero()[0]
        if reason := _reason_to_stop(plan, selected, len(candidates), len(steps) - starting_steps):
            return Outcome(selected, steps, None, reason)
        rated = scorer.rate_moves(selected, Moves.singles(candidates))
        criteria = rated.criteria
        best = first_lowest(criteria, scorer.tie)
        scores = np.full(len(selected), np.nan)
        scores[candidates] = criteria
        column = candidates[best : best + 1]
        step = Step(changed(selected, column), float(criteria[best]), rated.losses_of(best), column, scores)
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


def _falls_short(criterion: float, before: float, plan: Plan, tie: float) -> bool:
    gain = plan.tolerance * (abs(before) + math.sqrt(EPS)) if plan.relative else plan.tolerance
    return criterion > tied_with(before - gain, tie)
