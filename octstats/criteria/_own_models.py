"""A template or a fitted model, as the learner of `estimator`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from .._arrays import Array, Floats, Mask
from .._core.data import as_vector, float_matrix, is_table
from .._core.errors import BadValue
from .._core.frames import stacked
from .._core.pickling import stored
from .._core.variables import read_variables
from .._models.fitting import fit_classes, fit_responses
from .._models.learner import ClassLearner, Fitted
from .._models.recipe import Recipe
from .._models.training import Training, level_counts
from ._criterion import finite_where_used
from ._labels import read_labels
from ._scorers.base import FoldScorer, Problem
from ._scorers.offers import scorer_for


@stored
@dataclass(frozen=True, eq=False)
class OwnModel:
    """The fields after `recipe` are those of a `Training`."""

    recipe: Recipe
    classes: Array = field(default_factory=lambda: np.empty(0))
    prior: Floats | None = None
    cost: Floats | None = None
    levels: tuple[int, ...] | None = None
    names: tuple[str, ...] | None = None

    @property
    def classifies(self) -> bool:
        return isinstance(self.recipe.learner, ClassLearner)

    @property
    def takes_nan(self) -> bool:
        return self.recipe.learner.takes_nan

    @property
    def takes_tables(self) -> bool:
        return self.recipe.learner.categories != "refused"

    def read_predictors(self, value: Any, name: str, rows: Mask | None, columns: Mask | None) -> Any:
        """A matrix, unless it is a table with factors."""
        variables, coded = read_variables(value, name, used=columns)
        recipe, factors = self.recipe, variables.levels
        numeric = (variables.names[place] for place in variables.used.nonzero()[0] if place not in factors)
        if recipe.marks_categories and not (factors and set(recipe.factors).isdisjoint(numeric)):
            raise BadValue(
                f"the model has CategoricalPredictors, so {name} must be a table in which they are "
                "text, bool or categorical columns"
            )
        gaps = np.isnan(coded) if self.takes_nan else None
        if gaps is None or not gaps.any():
            coded = finite_where_used(coded, name, rows, columns, value)
        else:
            coded = np.where(
                gaps, np.nan, finite_where_used(np.where(gaps, 0, coded), name, rows, columns, value)
            )
        return value if variables.levels else coded

    def read_responses(self, values: Mapping[str, Any], rows: Mask | None) -> tuple[Self, list[Any]]:
        recipe = self.recipe
        if not self.classifies:
            return self, [
                as_vector(finite_where_used(float_matrix(y, name), name, rows, None, y), name)
                for name, y in values.items()
            ]
        classes, codes = read_labels(values, rows, recipe.classes)
        prior, cost = recipe.prior_and_cost(classes)
        return replace(self, classes=classes, prior=prior, cost=cost), codes

    def for_rows(self, Xtrain: Any, Xtest: Any) -> tuple[Self, Floats, Floats]:
        """Tables are coded together, so that a level that only the test rows have is no error."""
        if not is_table(Xtrain) and not is_table(Xtest):
            return self, Xtrain, Xtest
        if not is_table(Xtrain) or not is_table(Xtest):
            raise BadValue("Xtrain and Xtest must have the same text, bool or categorical columns")
        variables, coded = read_variables(stacked(Xtrain, Xtest), "X")
        learner = replace(self, levels=level_counts(variables), names=variables.names)
        return learner, coded[: len(Xtrain)], coded[len(Xtrain) :]

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Fitted:
        data = Training(X, y, weights, self.classes, self.prior, self.cost, self.levels, self.names)
        learner: Any = self.recipe.learner
        return (fit_classes if self.classifies else fit_responses)(
            learner, data, self.recipe.dialect.uniforms()
        )

    def as_given(self, y: Array) -> Array:
        return np.asarray(self.classes[y]) if self.classifies else y.copy()

    def scorer(self, problem: Problem) -> FoldScorer | None:
        if is_table(problem.X) or self.cost is not None or not (self.prior is None or self.prior.all()):
            return None
        return scorer_for(self.recipe.learner, problem, self.prior)
