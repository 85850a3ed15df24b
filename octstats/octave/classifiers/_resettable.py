"""Classifiers some of whose options can be set after the fit."""

from dataclasses import replace
from typing import Any, ClassVar

from ..._core.errors import named
from ..shared.models.classes import Classifier
from ..shared.models.data import check_two_classes
from ..shared.models.setup import Setup


class Resettable(Classifier):
    """Setting such a property fits the model again. A value that is refused leaves it as it was."""

    _settable: ClassVar[tuple[str, ...]] = ("Prior", "Cost")

    def __setattr__(self, name: str, value: object) -> None:
        if name not in self._settable:
            super().__setattr__(name, value)
        changed = named(type(self).__name__)(self._with_option)(name, value)
        vars(self).clear()
        vars(self).update(vars(changed))

    def _giving_way_to(self, name: str) -> dict[str, Any]:
        """New values for the options that would otherwise overrule or refuse this one."""
        return {}

    def _with_option(self, name: str, value: object) -> Classifier:
        setup = self._setup.unfolded()
        old, data = setup.recipe, setup.whole
        kept = {"ClassNames": old.classes, "Prior": data.given_prior, "Cost": data.cost}
        given = setup.settings | kept | self._giving_way_to(name) | {name: value}
        options = self._parsed(self._options.for_template, (), given)
        recipe = replace(self._recipe_from(options, old.dialect), marks_categories=old.marks_categories)
        prior, cost = recipe.prior_and_cost(data.classes)
        check_two_classes(data := replace(data, given_prior=prior, cost=cost))
        return self._fitted_to(Setup(recipe, self._options.settings(options), setup.source, data), None)
