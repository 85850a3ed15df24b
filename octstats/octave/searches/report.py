"""What a search tells its user: Display's text and the bar's label as it runs, and warnings after."""

from dataclasses import replace

import numpy as np

from ..._arrays import Ints, Mask
from ..._core.struct_text import number_text
from ..._search.plan import NO_FLOOR, Plan
from ..._search.steps import Outcome, Step
from ..._search.units import Units
from ..shared.progress import Progress
from .arguments import Wording

_MOST_NAMED = 10


class SearchReport:
    def __init__(
        self, plan: Plan, units: Units, is_exhaustive: bool, display: str, progress: Progress
    ) -> None:
        self._plan, self._units, self._is_exhaustive = plan, units, is_exhaustive
        self._display, self._progress, self._caller = display, progress, progress.label
        self._steps = 0

    def _listed(self, units: Mask) -> str:
        if not units.any():
            return "none"
        numbers = np.flatnonzero(units[self._units.of_column]) + 1
        return "all" if units.all() else "".join(f"{number} " for number in numbers)

    def start(self) -> None:
        if not self._is_exhaustive:
            self._progress.label = f"{self._caller}, step 1"
        if self._display == "off":
            return
        plan, say = self._plan, self._progress.print
        kind = (
            "best subset"
            if self._is_exhaustive
            else f"{'forward' if plan.forward else 'backward'} sequential"
        )
        say(f"Start {kind} feature selection:")
        say(f"Initial columns included:  {self._listed(plan.start)}")
        if plan.forward:
            say(f"Columns that can not be included:  {self._listed(plan.keep_out)}")
        else:
            say(f"Columns that must be included:  {self._listed(plan.keep_in)}")

    def step(self, step: Step) -> None:
        self._steps += 1
        self._progress.label = f"{self._caller}, step {self._steps + 1}"
        is_start = self._steps == 1 and not len(step.moved) and (step.selected == self._plan.start).all()
        if self._display == "off" or not (is_start or self._display == "iter"):
            return
        if is_start:
            action = "used initial columns"
        elif self._is_exhaustive:
            action = f"best columns {self._listed(step.selected).strip()}"
        else:
            verb = "added" if step.selected[step.moved[0]] else "removed"
            action = f"{verb} {_named(self._units.columns(step.moved) + 1)}"
        self._progress.print(f"Step {self._steps}, {action}, criterion value {number_text(step.criterion)}")

    def finish(self, selected: Mask) -> None:
        if self._display != "off":
            self._progress.print(f"Final columns included:  {self._listed(selected)}")


def _named(numbers: Ints, most: int | None = None) -> str:
    more = " ..." * (len(numbers) > len(numbers[:most]))
    return f"column{'s' * (len(numbers) > 1)} {' '.join(map(str, numbers[:most]))}{more}"


def cautions(outcome: Outcome, plan: Plan, units: Units, words: Wording, fits_models: bool) -> list[str]:
    """What was right by the manual, but would surprise."""
    notes, rejected, tried = [], outcome.rejected, outcome.tried
    blind = [
        (number, step) for number, step in enumerate(tried, 1) if len(step.moved) and np.isnan(step.criterion)
    ]
    if blind:
        number, step = blind[0]
        notes.append(
            f"every candidate of step {number} has a criterion of NaN, so the first, "
            f"{_named(units.columns(step.moved) + words.first)}, is taken; is there NaN in the data?"
        )
    elif unrated := [step.unrated for step in tried if len(step.unrated)]:
        notes.append(
            f"candidates with {_named(units.columns(unrated[0]) + words.first, _MOST_NAMED)} have a "
            "criterion of NaN, and were passed over; is there NaN in the data?"
        )
    if outcome.chosen is not None and outcome.steps[outcome.chosen].criterion == np.inf:
        notes.append(
            "the selection has a criterion of Inf, as when the model cannot be fitted to any candidate"
        )
    elif fits_models and (
        unfit := [own for step in tried if len(own := np.isposinf(step.scores).nonzero()[0])]
    ):
        notes.append(
            f"candidates with {_named(units.columns(unfit[0]) + words.first, _MOST_NAMED)} have a "
            "criterion of Inf, and were passed over; the model cannot be fitted to them on some training "
            "set, as when a class has no variance"
        )
    if rejected and plan.tolerance.floor > NO_FLOOR:
        before = outcome.steps[-1].criterion
        if not replace(plan.tolerance, floor=NO_FLOOR).falls_short(rejected.criterion, before, 0):
            notes.append(
                f"the search ended only because the criterion, {before:g}, is small beside the sqrt(eps) "
                "that the relative TolFun adds to it; scale the criterion up, or use a built-in one"
            )
    return notes
