"""The learner behind stepwiselm and stepwiseglm: it chooses its terms from the rows that it is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Floats
from .._core.pickling import stored
from .._core.terms import containments, term_name
from .._core.variables import Variables
from .._models.glm.regression import Responses
from .._search.moves import Moves
from .._search.stepwise import Round, Standing, TermPlan, stepwise
from ._submodels import Submodels
from ._terms_model import ModelSpec, TermsFit, TermsLearner

VALUE_NAMES = {"aic": "AIC", "bic": "BIC", "rsquared": "Rsquared", "adjrsquared": "AdjRsquared"}
# The search wants less to be better.
GAINS = ("rsquared", "adjrsquared")

Watcher = Callable[[Round, Callable[[int], str], dict[str, Any] | None], None]
"""Is told of each round, how to name a term, and the line of the history if one of them moved."""


@stored
@dataclass(frozen=True)
class StepwiseLearner(TermsLearner):
    """`model` is where the search starts."""

    lower: ModelSpec
    upper: ModelSpec
    criterion: str
    enter: float
    remove: float
    most_steps: float

    @property
    def is_least_squares(self) -> bool:
        return False

    @property
    def models(self) -> tuple[ModelSpec, ...]:
        return self.model, self.lower, self.upper

    def fit_rows(
        self, variables: Variables, coded: Floats, rows: Responses, watch: Watcher | None = None
    ) -> TermsFit:
        start, lower, upper = (self.design(own, variables) for own in self.models)
        start = self.design(start.terms + lower.terms, variables)
        whole = self.design(start.terms + upper.terms, variables)
        # A factor with one level has no column to move.
        terms = [term for term, size in zip(whole.terms, whole.sizes) if size]
        starting, fixed, sign = set(start.terms), set(lower.terms), -1 if self.criterion in GAINS else 1
        plan = TermPlan(
            Moves(np.arange(sum(whole.sizes)), np.unique(np.cumsum([0, *whole.sizes]))),
            np.array([term in starting for term in terms], dtype=bool),
            np.array([term not in fixed for term in terms], dtype=bool),
            np.array(containments(terms), dtype=np.intp).reshape(-1, 2),
            sign * self.enter,
            sign * self.remove,
            self.most_steps,
        )
        judge = Submodels(
            self.glm, whole.finite_matrix(coded), rows, self.estimates_dispersion, self.criterion
        )
        first = judge.standing(np.repeat(plan.start, plan.groups.sizes))
        history, present = [_line(judge, "Start", start.formula_side, first, first)], plan.start.copy()

        def name(place: int) -> str:
            return term_name(terms[place], variables.names)

        for found in stepwise(judge, plan, first):
            line = None
            if found.chosen is not None:
                term, after = found.terms[found.chosen], Standing(*(own[found.chosen] for own in found.after))
                present[term] = found.adding
                history.append(
                    line := _line(judge, "Add" if found.adding else "Remove", name(term), found.before, after)
                )
            if watch:
                watch(found, name, line)
        chosen = [term for term, is_in in zip(terms, present) if is_in]
        design = self.design(tuple(chosen), variables)
        steps = {"Start": start, "Lower": lower, "Upper": whole}
        record = {
            "Criterion": self.criterion,
            "PEnter": self.enter,
            "PRemove": self.remove,
            "History": history,
        }
        return TermsFit(design, self.glm.fit_rows(design.matrix(coded), rows), steps | record)


def _line(judge: Submodels, action: str, name: str, before: Standing, after: Standing) -> dict[str, Any]:
    change = after.rank - before.rank
    line = {
        "Action": action,
        "TermName": name,
        "DF": after.rank,
        "delDF": np.nan if after is before else change,
    }
    if judge.criterion in VALUE_NAMES:
        return line | {VALUE_NAMES[judge.criterion]: float(judge.value(after))}
    statistic, p = judge.test(before, after) if action == "Add" else judge.test(after, before)
    if judge.criterion == "deviance":
        line["Deviance"] = float(after.loss)
    return line | {"FStat" if judge.tests_by_f else "Chi2Stat": float(statistic), "pValue": float(p)}
