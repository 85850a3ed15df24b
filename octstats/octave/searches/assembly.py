"""A search, put together from a criterion, a plan and a strategy. Every interface runs one of these."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._arrays import Array, Mask
from ..._core.calls import Runners
from ..._core.dialect import Dialect
from ..._core.errors import warn
from ..._core.frames import column_names
from ..._core.partition import used_rows
from ..._core.sets import Validation
from ..._core.streams import Seed
from ..._core.variables import numbered_names
from ..._search.exhaustive import Batch, every_subset, exhaustive
from ..._search.greedy import greedy
from ..._search.plan import NO_FLOOR, Plan, by_rule
from ..._search.scorer import FunctionScorer, Scorer
from ..._search.steps import Outcome
from ..._search.units import Units
from ...criteria import estimator
from ...criteria._criterion import Criterion
from ...criteria._scoring import BuiltInScorer
from ..history import History, history_of
from ..shared.running import check_function, running
from .arguments import Wording, drawn_validation, is_in_sample, read_groups, read_plan, read_validation
from .report import SearchReport, cautions


@dataclass(frozen=True)
class Result:
    selected: Mask
    history: History
    cautions: list[str]
    """Returned and not raised, since a worker's warnings reach nobody."""


@dataclass(frozen=True)
class Search:
    fun: Callable[..., Any]
    plan: Plan
    units: Units
    names: Array | None
    groups: Array | None
    is_exhaustive: bool
    words: Wording

    @classmethod
    def of(
        cls, fun: Any, data: Sequence[Any], options: Mapping[str, Any], words: Wording, is_exhaustive: bool
    ) -> "Search":
        names = column_names(data[0])
        units, groups = read_groups(options["FeatureGroups"], words["FeatureGroups"], data[0].shape[1], names)
        plan = read_plan(options, words, units, names, is_exhaustive)
        check_function(fun, len(data), is_in_sample(options))
        return cls(fun, plan, units, names, groups, is_exhaustive, words)

    def run(
        self, data: Sequence[Any], validation: Validation, runners: Runners, report: SearchReport
    ) -> Result:
        plan, fun = self.plan, self.fun
        batches: Iterable[Batch] | None = None
        scorer: Scorer
        fitted_units = self.units
        if isinstance(fun, Criterion):
            usable = ~plan.keep_out[self.units.of_column]
            X, owners = fun.expanded(data[0], "X", used_rows(validation.repetitions), usable)
            fitted_units = Units(self.units.of_column[owners])
            fun = fun.for_search(X, data[1], usable[owners])
            built_in = BuiltInScorer(fun, [X, data[1]], validation, runners, usable[owners])
            scorer = fitted_units.scorer(built_in)
            origin = built_in.criterion.origin(built_in.problem.y)
            plan = replace(plan, tolerance=replace(plan.tolerance, floor=NO_FLOOR, origin=origin))
            if self.is_exhaustive:
                batches = built_in.criterion.shortlist(built_in.problem, plan, fitted_units, scorer)
        else:
            scorer = self.units.scorer(FunctionScorer(fun, data, validation, runners.spread))
        if self.is_exhaustive and batches is None:
            batches = every_subset(plan, len(validation))
        report.start()
        outcome = (
            greedy(scorer, plan, report.step)
            if batches is None
            else exhaustive(scorer, plan, batches, report.step)
        )
        outcome = by_rule(outcome, plan.rule, validation, scorer.tie)
        report.finish(outcome.selected)
        notes = cautions(outcome, plan, self.units, self.words, isinstance(fun, estimator))
        if isinstance(fun, Criterion):
            notes += fun.cautions(data[0].shape[0], int(outcome.selected[fitted_units.of_column].sum()))
        return Result(outcome.selected[self.units.of_column], self._history(outcome, validation), notes)

    def _history(self, outcome: Outcome, validation: Validation) -> History:
        sizes = np.array([np.count_nonzero(step.selected) for step in outcome.steps], dtype=np.intp)
        steps, rejected = (
            map(self.units.step, outcome.steps),
            outcome.rejected and self.units.step(outcome.rejected),
        )
        direction = "exhaustive" if self.is_exhaustive else "forward" if self.plan.forward else "backward"
        names = self.names
        if names is None:
            names = np.array(numbered_names(len(self.units.of_column)), dtype=object)
        groups = names if self.groups is None else self.groups
        in_columns = replace(outcome, steps=list(steps), rejected=rejected)
        return history_of(in_columns, validation, sizes, direction, self.plan.rule, names, groups)

    def reported(self, data: Sequence[Any], validation: Validation, options: Mapping[str, Any]) -> Result:
        """Run it for a user: with workers, a progress bar, Display and warnings."""
        with running(self.words.caller, options) as (runners, progress):
            report = SearchReport(
                self.plan, self.units, self.is_exhaustive, options["Options"]["Display"], progress
            )
            result = self.run(data, validation, runners, report)
        for caution in result.cautions:
            warn(f"{self.words.caller}: {caution}")
        return result


def searched(
    fun: Any,
    data: Sequence[Any],
    options: Mapping[str, Any],
    words: Wording,
    is_exhaustive: bool,
    rng: Seed,
    dialect: Dialect,
) -> Result:
    """Nothing is drawn until every option has been checked."""
    search = Search.of(fun, data, options, words, is_exhaustive)
    first, scheme = read_validation(options["CV"], words["CV"], data, dialect)
    return search.reported(data, drawn_validation(first, scheme, options, words, rng), options)
