"""Criteria that fit a linear regression."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from .._arrays import Floats, Mask
from .._core.data import float_matrix
from .._core.penalties import checked_penalties, checked_penalty
from .._core.scalars import flag, integer
from .._models.least_squares import RidgeFit, RidgeLearner
from .._models.ridge_path import TunedRidgeLearner
from ._criterion import Criterion, finite_where_used
from ._scorers.base import FoldScorer, Problem
from ._scorers.linear.scorer import LinearScorer
from ._scorers.linear.tuned import tuned_scorer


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


def __getattr__(name: str) -> Any:
    """Pickles of 0.1.0 look for `aic` and `bic` here."""
    if name not in ("aic", "bic"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _information

    return getattr(_information, name)
