"""What a search tells its user while it runs: Display's text, the bar's label and warnings."""

import numpy as np

from ..._arrays import Mask
from ..._core.errors import warn
from ..._core.struct_text import number_text
from ..._search.greedy import Plan
from ..._search.steps import Step
from ..shared.progress import Progress


def _listed(columns: Mask) -> str:
    if not columns.any():
        return "none"
    return "all" if columns.all() else "".join(f"{number} " for number in np.flatnonzero(columns) + 1)


class SearchReport:
    def __init__(self, plan: Plan, display: str, progress: Progress) -> None:
        self._plan, self._display, self._progress = plan, display, progress
        self._steps = 0
        self._warned = False

    def start(self) -> None:
        self._progress.label = "sequentialfs, step 1"
        if self._display == "off":
            return
        plan, say = self._plan, self._progress.print
        say(f"Start {'forward' if plan.forward else 'backward'} sequential feature selection:")
        say(f"Initial columns included:  {_listed(plan.start)}")
        if plan.forward:
            say(f"Columns that can not be included:  {_listed(plan.keep_out)}")
        else:
            say(f"Columns that must be included:  {_listed(plan.keep_in)}")

    def step(self, step: Step) -> None:
        self._steps += 1
        self._progress.label = f"sequentialfs, step {self._steps + 1}"
        if not len(step.moved):
            if self._display != "off":
                self._say_step("used initial columns", step)
            return
        if self._display == "iter":
            self._say_step(f"{'added' if self._plan.forward else 'removed'} column {step.moved[0] + 1}", step)
        if np.isnan(step.criterion) and not self._warned:
            self._warned = True
            warn(
                f"sequentialfs: every candidate of step {self._steps} has a criterion of NaN, so the first, "
                f"column {step.moved[0] + 1}, is taken; is there NaN in the data?"
            )

    def _say_step(self, action: str, step: Step) -> None:
        self._progress.print(f"Step {self._steps}, {action}, criterion value {number_text(step.criterion)}")

    def finish(self, selected: Mask) -> None:
        if self._display != "off":
            self._progress.print(f"Final columns included:  {_listed(selected)}")
