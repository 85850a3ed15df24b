"""What templates and fitted models hand to a criterion."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from .._arrays import Array, Floats
from .._core.dialect import Dialect
from .._core.pickling import stored
from .._core.priors import read_cost, read_prior
from .learner import ModelLearner


@stored
@dataclass(frozen=True, eq=False)
class Recipe:
    """All that a fit function was told but the data."""

    learner: ModelLearner
    dialect: Dialect
    classes: Array | None = None
    prior: Any = "empirical"
    """This and `cost` are as the user gave them, since they are read once the classes are known."""
    cost: Any = None
    marks_categories: bool = False
    """Whether CategoricalPredictors named columns, which nothing in other data would tell from numbers."""
    factors: tuple[str, ...] = ()
    """The names of a fitted model's categorical predictors."""

    def prior_and_cost(self, classes: Array) -> tuple[Floats | None, Floats | None]:
        """As a `Training` holds them."""
        return read_prior(self.prior, classes, "Prior"), read_cost(self.cost, classes)


class HasRecipe(ABC):
    @abstractmethod
    def _as_recipe(self) -> Recipe:
        """How to fit the same model to other rows and columns."""
