"""Criteria that fit a linear regression."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._arrays import Floats, Ints, Mask
from .._core.data import float_matrix, float_vector
from .._core.penalties import checked_penalties, checked_penalty
from .._core.scalars import flag, integer
from .._models.least_squares import EXACT_FIT, RidgeFit, RidgeLearner, held_out_squared_error
from .._models.ridge_path import TunedRidgeLearner
from ._criterion import Criterion, finite_where_used
from ._scorers.base import FoldScorer, Problem
from ._scorers.linear import LinearScorer
from ._scorers.tuned import tuned_scorer


class _Regression(Criterion):
    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        return self, [
            finite_where_used(self._response(value, name), name, rows) for name, value in values.items()
        ]

    def _response(self, value: Any, name: str) -> Floats:
        return float_matrix(value, name)

    def loss_of_fit(self, fitted: RidgeFit, X: Floats, y: Floats, weights: Floats | None = None) -> float:
        return fitted.squared_error(X, y, weights)


class _FixedPenalty(_Regression):
    @property
    @abstractmethod
    def as_ridge(self) -> tuple[float, bool]: ...

    @property
    def learner(self) -> RidgeLearner:
        return RidgeLearner(*self.as_ridge)

    def scorer(self, problem: Problem) -> FoldScorer:
        return LinearScorer(problem, *self.as_ridge)


@dataclass(frozen=True)
class least_squares(_FixedPenalty):
    """The squared error of a least-squares fit. ``y`` may have several columns.

    A column that adds no rank changes nothing. With more columns than rows, the fit is the one of
    minimum norm on the scaled columns.

    Examples
    --------
    >>> from octstats import criteria, load
    >>> d = load("hald")
    >>> round(criteria.least_squares()(d.ingredients, d.heat), 3)
    47.864
    """

    intercept: bool = True

    def _checked_fields(self) -> dict[str, Any]:
        return {"intercept": flag(self.intercept, "intercept")}

    @property
    def as_ridge(self) -> tuple[float, bool]:
        return 0, self.intercept


@dataclass(frozen=True)
class ridge(_FixedPenalty):
    """The squared error of a ridge fit on the columns as they are, the intercept unpenalised.

    With ``intercept=False`` the fit is `octstats.selection.heldRidge`.
    """

    penalty: float
    intercept: bool = True

    def _checked_fields(self) -> dict[str, Any]:
        return {
            "penalty": checked_penalty(self.penalty, "penalty"),
            "intercept": flag(self.intercept, "intercept"),
        }

    @property
    def as_ridge(self) -> tuple[float, bool]:
        return self.penalty, self.intercept


@dataclass(frozen=True)
class tuned_ridge(_Regression):
    """`ridge`, with the penalty that `octstats.selection.bestPenalty` picks from the training rows alone."""

    penalties: Any
    k: int = 5
    intercept: bool = True

    def _checked_fields(self) -> dict[str, Any]:
        return {
            "penalties": tuple(checked_penalties(self.penalties, "penalties").tolist()),
            "k": integer(self.k, "k", 2),
            "intercept": flag(self.intercept, "intercept"),
        }

    @property
    def learner(self) -> TunedRidgeLearner:
        return TunedRidgeLearner(self.penalties, self.k, self.intercept)

    def scorer(self, problem: Problem) -> FoldScorer | None:
        return tuned_scorer(problem, self.learner)


class _Information(_Regression):
    in_sample_only = True

    def _price(self, rows: int) -> float:
        """What one coefficient costs."""
        raise NotImplementedError

    def _response(self, value: Any, name: str) -> Floats:
        return float_vector(value, name)[:, None]

    def of_squares(self, squares: Any, y: Floats, columns: int) -> Any:
        # All exact fits count as equally good, so that the smallest wins.
        floor = max(2 * EXACT_FIT**2 * len(y) * float(y.var()), 1e-300)
        return len(y) * np.log(np.maximum(squares, floor) / len(y)) + self._price(len(y)) * (columns + 1)

    def loss(self, Xtrain: Floats, ytrain: Floats, Xtest: Floats, ytest: Floats) -> float:
        squares = held_out_squared_error(Xtrain, ytrain, Xtest, ytest, 0, True)
        return float(self.of_squares(squares, ytrain, Xtrain.shape[1]))

    def scorer(self, problem: Problem) -> FoldScorer:
        return _InformationScorer(self, problem)


class _InformationScorer(FoldScorer):
    def __init__(self, criterion: _Information, problem: Problem) -> None:
        self._criterion, self._problem = criterion, problem
        self._squares = LinearScorer(problem, 0, True)

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        columns = int(selected.sum()) + (-1 if selected[candidates[0]] else 1)
        return np.asarray(
            self._criterion.of_squares(
                self._squares.changed_losses(selected, candidates), self._problem.y, columns
            )
        )

    def losses(self, selected: Mask) -> Floats:
        return np.asarray(
            self._criterion.of_squares(self._squares.losses(selected), self._problem.y, int(selected.sum()))
        )


@dataclass(frozen=True)
class aic(_Information):
    """n log(RSS / n) + 2 (columns + 1), with an intercept. For ``'CV', 'none'`` only."""

    def _price(self, rows: int) -> float:
        return 2


@dataclass(frozen=True)
class bic(_Information):
    """n log(RSS / n) + log(n) (columns + 1), with an intercept. For ``'CV', 'none'`` only."""

    def _price(self, rows: int) -> float:
        return float(np.log(rows))
