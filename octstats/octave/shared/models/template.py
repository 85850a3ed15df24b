"""A model's options without data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...._arrays import Mask
from ...._core.dialect import Dialect
from ...._core.pickling import exported
from ...._models.fitting import Classification
from ...._models.learner import ClassLearner
from ...._models.recipe import HasRecipe, Recipe
from ...._models.training import Training
from ..options import output_count
from .base import Described
from .classes import LearnedModel
from .setup import Setup


@exported
class Template(Described, HasRecipe):
    """A model's options without data, for `criteria.estimator` and for the ``Learners`` of `fitcecoc`.

    It takes the model's own options, and a classifier's ``ClassNames``, ``Prior`` and ``Cost``.
    """

    _kind: type[LearnedModel]
    _recipe: Recipe
    _settings: dict[str, Any]

    def __init__(
        self,
        kind: type[LearnedModel],
        pairs: Sequence[Any],
        keywords: Mapping[str, Any],
        dialect: Dialect,
        nargout: int = 1,
    ) -> None:
        output_count(nargout)
        options = kind._options.for_template.parse(pairs, keywords, dialect)
        recipe = kind._recipe_from(options, dialect)
        vars(self).update(_kind=kind, _recipe=recipe, _settings=kind._options.settings(options))

    def _as_recipe(self) -> Recipe:
        return self._recipe

    def _part_of(self, parent: LearnedModel, rows: Mask, data: Training, fit: Classification) -> Any:
        """As a model, what the learner has fitted to `data`, which is some of the parent's rows."""
        used = parent.RowsUsed
        used[used.nonzero()[0]] = rows
        source = replace(parent._setup.source, used=used, categories=None)
        return self._kind._made(Setup(self._recipe, self._settings, source, data), fit)

    @property
    def _title(self) -> str:
        return f"Template of a {self._kind.__name__}"

    def _described(self) -> dict[str, Any]:
        recipe = self._recipe
        prior = recipe.prior if isinstance(recipe.learner, ClassLearner) else None
        shared = {"ClassNames": recipe.classes, "Prior": prior, "Cost": recipe.cost}
        return self._settings | {name: value for name, value in shared.items() if value is not None}
