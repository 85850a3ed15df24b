"""Sequential search, a unit at a time, and its floating form.

Pudil, Novovičová and Kittler (1994), "Floating search methods in feature selection": after each step, take
earlier ones back for as long as that gives the best selection yet of its size.
"""

import math

import numpy as np

from .._arrays import Ints, Mask
from .moves import Moves, changed
from .plan import Plan, lowest
from .scorer import Scorer, first_lowest, tied_with
from .steps import Observer, Outcome, Step, StopReason, starting_step


def greedy(scorer: Scorer, plan: Plan, observe: Observer) -> Outcome:
    return _Walk(scorer, plan, observe).outcome()


class _Walk:
    def __init__(self, scorer: Scorer, plan: Plan, observe: Observer) -> None:
        self._scorer, self._plan, self._observe = scorer, plan, observe
        self._free, self._selected = plan.free, plan.start
        self._steps: list[Step] = []
        self._moves = 0
        self._lowest_of_size: dict[int, float] = {}

    def outcome(self) -> Outcome:
        plan, steps = self._plan, self._steps
        if self._selected.any() or (plan.forward and plan.null_model):
            self._accept(starting_step(self._scorer, self._selected))
        stops_at_a_rise = plan.size is None and plan.rule == "tolerance"
        while True:
            candidates = (self._free & (self._selected != plan.forward)).nonzero()[0]
            if reason := self._reason_to_stop(len(candidates)):
                return self._ended(None, reason)
            step = self._best_of(candidates)
            if stops_at_a_rise and steps and self._falls_short(step, steps[-1]):
                return self._ended(step, "TolFun")
            self._accept(step)
            if plan.floating:
                self._step_back(step.moved)

    def _best_of(self, candidates: Ints) -> Step:
        rated = self._scorer.rate_moves(self._selected, Moves.singles(candidates))
        best = first_lowest(rated.criteria, self._scorer.tie)
        scores = np.full(len(self._selected), np.nan)
        scores[candidates] = rated.criteria
        moved = candidates[best : best + 1].copy()
        unrated = candidates[np.isnan(rated.criteria)]
        criterion = float(rated.criteria[best])
        return Step(changed(self._selected, moved), criterion, rated.losses_of(best), moved, scores, unrated)

    def _accept(self, step: Step) -> None:
        self._selected = step.selected
        self._moves += len(step.moved)
        size = int(np.count_nonzero(step.selected))
        self._lowest_of_size[size] = min(self._lowest_of_size.get(size, math.inf), step.criterion)
        self._steps.append(step)
        self._observe(step)

    def _step_back(self, newest: Ints) -> None:
        plan = self._plan
        while not self._is_out_of_steps():
            taken: Mask = self._free & (self._selected == plan.forward)
            # The first step tried every selection that lies one move from the start.
            if np.count_nonzero(taken) <= 2:
                return
            step = self._best_of(changed(taken, newest).nonzero()[0])
            if not tied_with(step.criterion, self._scorer.tie) < self._lowest_of_size[step.selected.sum()]:
                return
            self._accept(step)

    def _is_out_of_steps(self) -> bool:
        return self._plan.size is None and self._moves >= self._plan.max_steps

    def _reason_to_stop(self, candidates: int) -> StopReason | None:
        plan, size = self._plan, np.count_nonzero(self._selected)
        if size == plan.size:
            return "NFeatures"
        if not candidates or (not plan.forward and size == 1 and not plan.null_model):
            return "exhausted"
        return "MaxIter" if self._is_out_of_steps() else None

    def _falls_short(self, step: Step, before: Step) -> bool:
        return self._plan.tolerance.falls_short(step.criterion, before.criterion, self._scorer.tie)

    def _ended(self, rejected: Step | None, reason: StopReason) -> Outcome:
        """The result is the last step, unless floating has left a better one behind."""
        steps, size = self._steps, self._plan.size
        if not steps:
            return Outcome(self._selected, steps, rejected, reason)
        chosen = len(steps) - 1
        if self._plan.floating:
            places = [place for place, step in enumerate(steps) if size in (None, step.selected.sum())]
            best = places[lowest([steps[place] for place in places], self._scorer.tie)]
            is_better = tied_with(steps[best].criterion, self._scorer.tie) < steps[-1].criterion
            if is_better and (size is not None or not self._falls_short(steps[best], steps[-1])):
                chosen = best
        return Outcome(steps[chosen].selected, steps, rejected, reason, chosen)
