"""A template, a fitted model or any scikit-learn estimator, as a criterion."""

import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._arrays import Floats, Mask
from .._core.calls import real_criterion
from .._core.errors import BadValue
from .._core.scalars import function
from .._models.learner import Unfittable
from .._models.recipe import HasRecipe
from ._criterion import Criterion
from ._labels import error_count
from ._own_models import OwnModel
from ._scorers.base import FoldScorer, Problem
from ._sklearn_models import SklearnModel


@dataclass(frozen=True, init=False)
class estimator(Criterion):
    """The loss of a model that is fitted afresh to each training set.

    Parameters
    ----------
    model : template, fitted model, or scikit-learn estimator
        A template, or a model fitted without weights, gives its options and any fast scorer. Columns that its
        fit function refuses, as when a class has no variance, get the loss Inf, so that a search passes
        over them. A scikit-learn estimator or pipeline is cloned, and gets frames and sparse matrices as
        they are. With no column, a classifier predicts the likeliest class and any other model the mean.
        NaN in X is refused unless the model, or a part of it, takes NaN.
    loss : callable, optional
        ``loss(ytrue, ypredicted)``, *summed* over the rows. By default, the number of errors for a
        classifier and the squared error otherwise.

    Examples
    --------
    >>> from octstats import criteria, load, templateKNN
    >>> d = load("fisheriris")
    >>> criteria.estimator(templateKNN("NumNeighbors", 4))(d.meas, d.species)
    6
    """

    model: Any
    measure: Callable[..., Any] | None
    # A model's options as they were when it was given and, once y has been read, the classes.
    _bound = None

    def __init__(self, model: Any, loss: Callable[..., Any] | None = None) -> None:
        vars(self).update(model=model, measure=loss)
        self.__post_init__()

    def _checked_fields(self) -> dict[str, Any]:
        measure = None if self.measure is None else function(self.measure, "loss")
        if isinstance(self.model, HasRecipe):
            return {"measure": measure, "_bound": OwnModel(self.model._as_recipe())}
        return {"model": SklearnModel.checked(self.model), "measure": measure}

    @property
    def learner(self) -> OwnModel | SklearnModel:
        return self._bound or SklearnModel(self.model)

    @property
    def takes_nan(self) -> bool:
        return self.learner.takes_nan

    @property
    def takes_tables(self) -> bool:
        return self.learner.takes_tables

    @property
    def depends_on_span(self) -> bool:
        # Only a discriminant leaves its factors to the search, and a dummy for each level would be singular.
        return not self.takes_tables

    def read_predictors(
        self, value: Any, name: str, rows: Mask | None = None, columns: Mask | None = None
    ) -> Any:
        if self.takes_tables:
            return self.learner.read_predictors(value, name, rows, columns)
        return super().read_predictors(value, name, rows, columns)

    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        bound, (learner, responses) = copy.copy(self), self.learner.read_responses(values, rows)
        vars(bound).update(_bound=learner)
        return bound, responses

    def loss(self, Xtrain: Any, ytrain: Any, Xtest: Any, ytest: Any) -> float:
        learner, Xtrain, Xtest = self.learner.for_rows(Xtrain, Xtest)
        try:
            return self.loss_of_fit(learner.fit(Xtrain, ytrain), Xtest, ytest)
        except Unfittable:
            return math.inf

    def loss_of_fit(self, fitted: Any, X: Any, y: Any, weights: Floats | None = None) -> float:
        learner, predicted = self.learner, np.reshape(fitted.predict(X), y.shape)
        if self.measure is not None:
            if weights is not None:
                raise BadValue("a loss of your own takes no weights")
            return real_criterion(self.measure(learner.as_given(y), learner.as_given(predicted)))
        if learner.classifies:
            return error_count(predicted, y, weights)
        squares = np.square(y - predicted)
        return float(squares.sum() if weights is None else (weights @ squares).sum())

    def scorer(self, problem: Problem) -> FoldScorer | None:
        learner = self.learner
        return learner.scorer(problem) if isinstance(learner, OwnModel) and self.measure is None else None
