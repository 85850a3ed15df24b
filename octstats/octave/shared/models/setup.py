"""A model just before it is fitted, and the properties that follow from that alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...._arrays import Array, Floats, Mask
from ...._core.errors import BadValue
from ...._core.partition import Partition
from ...._core.pickling import stored
from ...._models.recipe import HasRecipe, Recipe
from ...._models.training import Training
from ..options import OptionTable
from .base import Described
from .data import Source


@stored
@dataclass(eq=False)
class Setup:
    recipe: Recipe
    settings: dict[str, Any]
    """The model's own options, by name."""
    source: Source
    whole: Training
    fold: tuple[Partition, int] | None = None
    """Whose training rows the model is fitted to. They are cut when asked for, so that folds stay small."""

    def cut(self) -> Training:
        if self.fold is None:
            return self.whole
        part = self.whole.among(self.fold[0].train_rows(self.fold[1]))
        if self.recipe.dialect.folds_keep_priors and len(part.classes):
            return replace(part, given_prior=self.whole.prior)
        return part

    def unfolded(self) -> "Setup":
        """As if a fold's training rows had been all the data."""
        return replace(self, source=replace(self.source, used=self.used), whole=self.cut(), fold=None)

    @property
    def used(self) -> Mask:
        used = self.source.used.copy()
        if self.fold is not None:
            used[self.source.used] = self.fold[0].train_mask(self.fold[1])
        return used


def read_only(array: Array) -> Array:
    """A model's arrays are handed out as views that cannot change it."""
    view = array.view()
    view.flags.writeable = False
    return view


def setting(name: str) -> property:
    """A property that gives one of the model's own options."""
    return property(lambda model: model._setup.settings.get(name), doc="The option of this name.")


class OnRows(Described, HasRecipe):
    """The properties of a model, or of a partitioned one, that come from its data."""

    _setup: Setup

    @cached_property
    def _data(self) -> Training:
        return self._setup.cut()

    def _as_recipe(self) -> Recipe:
        if self._setup.whole.weights is not None:
            raise BadValue(
                "the model's Weights belong to its own rows, so fit it without them, or use a template"
            )
        factors = tuple(self.PredictorNames[number - 1] for number in self.CategoricalPredictors)
        return replace(self._setup.recipe, factors=factors)

    def _parsed(
        self, table: OptionTable, pairs: Sequence[Any], keywords: Mapping[str, Any]
    ) -> dict[str, Any]:
        return table.parse(pairs, keywords, self._setup.recipe.dialect)

    @property
    def X(self) -> Any:
        """The predictors of the rows that were used: a matrix, or a table if they came in one."""
        source, X = self._setup.source, self._data.X
        if source.table is not None:
            return source.table[self.RowsUsed]
        return source.decoded(X) if source.variables.levels else read_only(X)

    @property
    def Y(self) -> Any:
        """The response of the rows that were used."""
        return self._setup.source.shaped(read_only(self._data.y))

    @property
    def W(self) -> Floats:
        """Their weights, which add up to 1, and within each class to its prior."""
        return read_only(self._data.W)

    @property
    def RowsUsed(self) -> Mask:
        """A mask of the rows that were given, without those that were left out."""
        return self._setup.used

    @property
    def NumObservations(self) -> int:
        """The number of rows that were used."""
        return len(self._data.y)

    @property
    def PredictorNames(self) -> list[str]:
        """A table's column names, or x1, x2, ..."""
        return list(self._setup.source.variables.names)

    @property
    def ResponseName(self) -> str:
        """The name of the response; 'Y' if it has none."""
        return self._setup.source.response

    @property
    def CategoricalPredictors(self) -> Array:
        """The numbers of the categorical predictors, from 1."""
        return np.array([place + 1 for place in sorted(self._setup.source.variables.levels)], dtype=int)

    def _described(self) -> dict[str, Any]:
        left_out = int(np.count_nonzero(~self._setup.source.used))
        fields: dict[str, Any] = {"ResponseName": self.ResponseName, "PredictorNames": self.PredictorNames}
        if len(self._data.classes):
            fields["ClassNames"] = self._data.classes
        counts = {"NumObservations": self.NumObservations} | ({"Rows left out": left_out} if left_out else {})
        return fields | counts | self._setup.settings


class OnClasses(OnRows):
    @property
    def Y(self) -> Any:
        """The labels of the rows that were used."""
        return self._labels(self._data.y)

    @property
    def ClassNames(self) -> Array:
        """The classes, in the order of the columns of the scores."""
        return read_only(self._setup.whole.classes)

    @property
    def Prior(self) -> Floats:
        """The probability of each class."""
        return read_only(self._data.prior)

    @property
    def Cost(self) -> Floats:
        """``Cost[i, j]`` is the cost of calling class i class j."""
        return read_only(self._setup.whole.cost_matrix)

    def _labels(self, codes: Array) -> Any:
        return self._setup.source.labels(self._setup.whole.classes, codes)

    def _as_recipe(self) -> Recipe:
        # By label, so that the same classes in another order keep their priors and costs.
        recipe, data = super()._as_recipe(), self._setup.whole
        prior = {"ClassNames": data.classes, "ClassProbs": data.given_prior}
        cost = {"ClassNames": data.classes, "ClassificationCosts": data.cost}
        return replace(
            recipe,
            prior=recipe.prior if isinstance(recipe.prior, str) else prior,
            cost=None if data.cost is None else cost,
        )
