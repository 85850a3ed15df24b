"""Criteria that judge a fit on its own rows, and charge for its size. They are for ``'CV', 'none'``."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .._core.errors import BadValue
from .._core.pickling import exported_by
from .._core.scalars import positive
from .._models.basis import basis_of, centred
from .._models.inference import has_little_freedom, information_criteria
from .._models.learner import Learner
from .._models.least_squares import EXACT_FIT
from .._search.exhaustive import Batch, check_size, most_added
from .._search.moves import Moves
from .._search.plan import Plan
from .._search.pruned import MOST_UNPRUNED, pruned_subsets
from .._search.scorer import Scorer
from .._search.units import Units
from ._criterion import Criterion
from ._deviance import deviance
from ._regressions import least_squares
from ._scorers.base import FoldScorer, Problem

_SMALLEST_SQUARES = 1e-300
_MOST_PRUNED = 2**40
# For each row. The fit of separated rows is held back from its limit, and so not quite monotone.
_SLACK = 1e-4


class _Information(Criterion):
    """A function of the loss of `held_out` on the training rows, rising with it, and of the columns."""

    in_sample_only = True

    @property
    def depends_on_span(self) -> bool:
        return True

    @property
    def held_out(self) -> Criterion:
        return least_squares()

    @abstractmethod
    def of_loss(self, loss: Any, y: Floats, coefficients: Any) -> Any: ...

    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        responses = self.held_out.read_responses(values, rows)[1]
        if self.held_out.as_ridge:
            for name, y in zip(values, responses):
                if y.shape[1] > 1:
                    raise BadValue(f"{name} must be a vector, not an array of shape {y.shape}")
        return self, responses

    @property
    def learner(self) -> Learner:
        return self.held_out.learner

    def loss(self, Xtrain: Floats, ytrain: Floats, Xtest: Floats, ytest: Floats) -> float:
        return float(
            self.of_loss(self.held_out.loss(Xtrain, ytrain, Xtest, ytest), ytrain, Xtrain.shape[1] + 1)
        )

    def scorer(self, problem: Problem) -> FoldScorer | None:
        of_loss = self.held_out.scorer(problem)
        return of_loss and _InformationScorer(self, of_loss, problem.y)

    def shortlist(self, problem: Problem, plan: Plan, units: Units, scorer: Scorer) -> Iterable[Batch] | None:
        return self.held_out.shortlist(problem, plan, units, scorer)

    def cautions(self, rows: int, columns: int) -> list[str]:
        if not has_little_freedom(rows, columns + 1):
            return []
        return [
            f"{type(self).__name__} chose {columns} columns on {rows} rows, which leaves almost no residual "
            "freedom, so the fit only seems good; use criteria.aicc() or cross-validation, or limit the "
            "number of columns"
        ]


class _InformationScorer(FoldScorer):
    def __init__(self, criterion: _Information, of_loss: FoldScorer, y: Floats) -> None:
        self._criterion, self._of_loss, self._y = criterion, of_loss, y

    def move_losses(self, selected: Mask, moves: Moves) -> Floats:
        columns = selected.sum() + np.where(selected[moves.firsts], -1, 1) * moves.sizes
        return self._charged(self._of_loss.move_losses(selected, moves), columns)

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        return self.move_losses(selected, Moves.singles(candidates))

    def losses(self, selected: Mask) -> Floats | None:
        losses = self._of_loss.losses(selected)
        return None if losses is None else self._charged(losses, selected.sum())

    def _charged(self, losses: Floats, columns: Any) -> Floats:
        return np.asarray(self._criterion.of_loss(losses, self._y, columns + 1))


def _floored(squares: Any, y: Floats) -> Any:
    """All exact fits count as equally good, so that the smallest wins."""
    return np.maximum(squares, max(2 * EXACT_FIT**2 * len(y) * float(y.var()), _SMALLEST_SQUARES))


@dataclass(frozen=True)
class _Likelihood(_Information):
    distribution: str = "normal"
    link: Any = None
    _name: ClassVar[str]

    def _checked_fields(self) -> dict[str, Any]:
        return {"distribution": self.held_out.distribution}

    @property
    def held_out(self) -> deviance:
        return deviance(self.distribution, self.link)

    def _charge(self, rows: int, coefficients: Any) -> Any:
        return information_criteria(0, coefficients, rows)[self._name]

    def of_loss(self, loss: Any, y: Floats, coefficients: Any) -> Any:
        return self._misfit(loss, y) + self._charge(len(y), coefficients)

    def _misfit(self, loss: Any, y: Floats) -> Any:
        """-2 log L, less a constant for the normal distribution."""
        if self.distribution == "normal":
            return len(y) * np.log(_floored(loss, y[:, 0]) / len(y))
        return -2 * self.held_out.likelihood.family.log_likelihood(loss, y[:, 0], y[:, 1], np.ones(len(y)))

    def origin(self, y: Array) -> float:
        """Where there is a dispersion, the criterion changes by 2 n log(s) when y is multiplied by s."""
        variance = float(y[:, 0].var())
        has_units = self.held_out.likelihood.family.has_dispersion and variance > _SMALLEST_SQUARES
        return len(y) * math.log(variance) if has_units else 0

    def shortlist(self, problem: Problem, plan: Plan, units: Units, scorer: Scorer) -> Iterable[Batch] | None:
        if self.held_out.as_ridge:
            return super().shortlist(problem, plan, units, scorer)
        rows, widths = len(problem.y), units.blocks.sizes
        # With few rows the largest models fit almost exactly, and bound nothing.
        if most_added(plan) <= MOST_UNPRUNED or 2 * widths[~plan.keep_out].sum() > rows:
            return None
        check_size(plan, _MOST_PRUNED)
        return pruned_subsets(
            scorer, plan, widths, lambda columns: self._charge(rows, columns + 1), _SLACK * rows
        )


@exported_by("octstats.criteria")
@dataclass(frozen=True)
class aic(_Likelihood):
    """Akaike's criterion, n log(RSS / n) + 2 k, for k coefficients: the columns and an intercept.

    Parameters
    ----------
    distribution, link : optional
        As for `deviance`. For any distribution but the normal it is -2 log L + 2 k, as `octstats.fitglm` has
        it.
    """

    _name = "AIC"


@exported_by("octstats.criteria")
@dataclass(frozen=True)
class aicc(_Likelihood):
    """`aic`, corrected for few rows by 2 k (k + 1) / (n - k - 1); Inf where that is not positive."""

    _name = "AICc"


@exported_by("octstats.criteria")
@dataclass(frozen=True)
class bic(_Likelihood):
    """Schwarz's criterion: `aic`, with log(n) k in place of 2 k."""

    _name = "BIC"


@exported_by("octstats.criteria")
@dataclass(frozen=True)
class adjusted_r2(_Information):
    """1 less the adjusted R squared, so that lower is better: RSS / (n - k) over the variance of y."""

    def of_loss(self, loss: Any, y: Floats, coefficients: Any) -> Any:
        variance = max(float(y.var()) * len(y) / max(len(y) - 1, 1), _SMALLEST_SQUARES)
        freedom = len(y) - coefficients
        return np.where(freedom > 0, _floored(loss, y) / variance / np.maximum(freedom, 1), np.inf)


@exported_by("octstats.criteria")
@dataclass(frozen=True)
class cp(_Information):
    """Mallows' Cp, RSS / variance - n + 2 k, for k coefficients: the columns and an intercept.

    Parameters
    ----------
    variance : float, optional
        Of the errors. By default a search takes it from the fit of all the columns that it may select. Called
        by hand, the criterion knows only the columns it is given, and needs it.
    """

    variance: float | None = None

    def _checked_fields(self) -> dict[str, Any]:
        return {"variance": None if self.variance is None else positive(self.variance, "variance")}

    def for_search(self, X: Any, y: Any, columns: Mask) -> Self:
        if self.variance is not None:
            return self
        A, (response,) = (
            self.read_predictors(X, "X", None, columns)[:, columns],
            self.read_responses({"y": y})[1],
        )
        shifted, centre = centred(A)
        freedom = len(A) - 1 - len(basis_of(shifted, centre.rough, most=len(A) - 1).kept)
        if freedom < 1:
            raise BadValue(
                f"all {A.shape[1]} columns leave none of the {len(A)} rows to estimate the variance "
                "of the errors; give it, as criteria.cp(variance), or use criteria.aicc()"
            )
        squares = _floored(self.held_out.loss_of(A, response), response)
        return replace(self, variance=float(squares) / freedom)

    def of_loss(self, loss: Any, y: Floats, coefficients: Any) -> Any:
        if self.variance is None:
            raise BadValue(
                "outside a search it needs the variance of the errors; write criteria.cp(variance)"
            )
        return _floored(loss, y) / self.variance - len(y) + 2 * coefficients
