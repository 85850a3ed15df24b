"""Models made of some of a design's columns, compared on their own rows with the fast scorers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._arrays import Floats, Ints, Mask
from .._core.calls import Runners, serially
from .._core.partition import Partition
from .._core.sets import Validation
from .._models.basis import centred, gram_whitener
from .._models.glm.regression import Analysis, Glm, GlmFit, Responses
from .._models.inference import explained_shares, information_criteria, nested_test
from .._models.least_squares import weighted
from .._models.projection import Projection, independent_columns
from .._search.moves import Moves
from .._search.stepwise import Standing
from ._criterion import Criterion
from ._deviance import deviance_scorer
from ._regressions import least_squares
from ._scorers.base import FoldScorer, Problem
from ._scorers.linear.scorer import LinearScorer
from ._scoring import TIE, BuiltInScorer

# A loss that changes by more than this share, or by more than this per row, changes by more than rounding.
_REAL_CHANGE = 1e-8
# Up to this many columns, one look at the rank of them all is quicker than a look at each move.
_FEW_COLUMNS = 1000
_SUMS_OF_SQUARES = ("sse", "rsquared", "adjrsquared")


@dataclass(frozen=True)
class _OwnLoss(Criterion):
    """The deviance or the squared error of a GLM. Its y has the columns y, precision and perhaps offset."""

    glm: Glm
    squares: bool
    may_lack_rank: bool

    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        return self, list(values.values())

    @property
    def learner(self) -> Glm:
        return replace(self.glm, finite=True)

    def loss(self, Xtrain: Floats, ytrain: Floats, Xtest: Floats, ytest: Floats) -> float:
        # The loss depends only on the span, and a fit is slow to drop many columns in their order.
        kept = independent_columns(Xtrain, self.glm.intercept) if self.may_lack_rank else slice(None)
        return super().loss(Xtrain[:, kept], ytrain, Xtest[:, kept], ytest)

    def loss_of_fit(self, fitted: GlmFit, X: Floats, y: Floats, weights: Floats | None = None) -> float:
        if fitted.status == "unconverged":
            return math.nan
        analysis = Analysis(fitted, X, Responses.of(y, weights), False)
        return analysis.squared_error if self.squares else analysis.deviance

    def scorer(self, problem: Problem) -> FoldScorer | None:
        return (
            deviance_scorer(problem, self.glm.likelihood) if self.glm.intercept and not self.squares else None
        )


@dataclass(frozen=True, eq=False)
class Submodels:
    """A `Judge` for the stepwise search. The rows all have positive weights."""

    glm: Glm
    X: Floats
    rows: Responses
    estimates_dispersion: bool
    criterion: str = "deviance"

    tie = TIE

    @property
    def _own_rows(self) -> Validation:
        return Validation([Partition.resubstitution(len(self.X))], in_sample=True)

    @cached_property
    def _weights(self) -> Floats | None:
        """Of a least-squares fit, unless they are all 1."""
        weights = self.rows.precisions
        return weights if self.glm.likelihood.is_linear and (weights != 1).any() else None

    @cached_property
    def _linear_scorer(self) -> LinearScorer:
        y: Floats = (self.rows.y - self.rows.offset)[:, None]
        X, intercept = self.X, self.glm.intercept
        if (weights := self._weights) is not None:
            # Weighted least squares is the plain one on centred rows times the roots of their weights.
            X, y = (weighted(centred(part, weights)[0] if intercept else part, weights) for part in (X, y))
        X = least_squares().read_predictors(X, "X", None, None)
        return LinearScorer(Problem(X, y, self._own_rows, serially), 0, intercept and weights is None)

    @cached_property
    def _glm_scorer(self) -> BuiltInScorer:
        rows, loss = self.rows, _OwnLoss(self.glm, self.criterion in _SUMS_OF_SQUARES, not self._all_add_rank)
        y = np.column_stack([rows.y, rows.precisions, rows.offset][: 2 + bool(rows.offset.any())])
        return BuiltInScorer(loss, [self.X, y], self._own_rows, Runners(serially, serially))

    @cached_property
    def _varies(self) -> Mask:
        """Most columns that add no rank are constant, as are the dummies of empty cells."""
        return np.asarray(np.not_equal(self.X, self.X[0] if self.glm.intercept else 0).any(axis=0))

    @cached_property
    def _all_add_rank(self) -> bool:
        """Whether the columns that vary are known to be independent."""
        if self._varies.sum() >= min(len(self.X), _FEW_COLUMNS):
            return False
        if not self.glm.intercept:
            return gram_whitener(self.X[:, self._varies]) is not None
        A, centre = centred(self.X[:, self._varies])
        return gram_whitener(A, centre.rough) is not None

    def _projection(self, selected: Mask) -> Projection:
        y = self.rows.y - self.rows.offset
        return Projection(self.X, y, self._weights, self.glm.intercept, selected & self._varies)

    def standing(self, selected: Mask) -> Standing:
        own = self._projection(selected)
        if self.glm.likelihood.is_linear:
            return Standing(own.error, own.rank)
        return Standing(float(self._glm_scorer.rate(selected).criteria[0]), own.rank)

    def after(self, selected: Mask, now: Standing, moves: Moves) -> Standing:
        """The fast scorer gives the losses. A projection gives each rank, or squared error, left in doubt."""
        removes, is_linear = selected[moves.firsts], self.glm.likelihood.is_linear
        sizes = np.add.reduceat(self._varies[moves.columns].astype(np.intp), moves.bounds[:-1])
        is_independent = now.rank == np.count_nonzero(selected & self._varies) + self.glm.intercept
        unsure = ~(removes & is_independent)
        # A squared error comes with the rank, so the scorer is spared the blocks that will be projected.
        spared = unsure & (sizes > 1) & is_linear
        rated = (sizes > 0) & ~(spared & (spared.any() and not self._all_add_rank))
        losses = np.where(sizes > 0, np.nan, now.loss)
        if rated.any():
            losses[rated] = self._losses(selected, moves.among(rated))
        scale = now.loss + (0 if self.glm.likelihood.family.has_dispersion else len(self.X))
        # A single column that changes the loss changes the rank.
        unsure &= sizes > (np.abs(losses - now.loss) > _REAL_CHANGE * scale)
        unsure &= unsure.any() and not self._all_add_rank
        unsure |= np.isnan(losses) & is_linear
        ranks = now.rank + np.where(removes, -sizes, sizes)
        if unsure.any():
            errors, ranks[unsure] = self._projected(selected, moves.among(unsure))
            if is_linear:
                losses[unsure] = errors
        return Standing(losses, ranks)

    def _losses(self, selected: Mask, moves: Moves) -> Floats:
        if not self.glm.likelihood.is_linear:
            return self._glm_scorer.rate_moves(selected, moves).criteria
        with np.errstate(all="ignore"):
            return np.asarray(self._linear_scorer.move_losses(selected, moves)[0])

    def _projected(self, selected: Mask, moves: Moves) -> tuple[Floats, Ints]:
        own, firsts, singles = self._projection(selected), moves.firsts, moves.sizes == 1
        errors, ranks = np.empty(len(moves)), np.empty(len(moves), dtype=np.intp)
        for removes, after_each in ((False, own.after_each_joins), (True, own.after_each_leaves)):
            if (alike := singles & (selected[firsts] == removes)).any():
                errors[alike], ranks[alike] = after_each(firsts[alike])
        for place in (~singles).nonzero()[0]:
            errors[place], ranks[place] = own.after_block(moves[place][self._varies[moves[place]]])
        return errors, ranks

    @property
    def tests_by_f(self) -> bool:
        return self.estimates_dispersion or self.criterion == "sse"

    def test(self, smaller: Standing, larger: Standing) -> tuple[Any, Any]:
        """F, with the larger model's loss per degree of freedom as the dispersion, or chi-squared; and p."""
        gain, dimensions = smaller.loss - larger.loss, larger.rank - smaller.rank
        if not self.tests_by_f:
            return nested_test(gain, dimensions, 1, None)
        freedom = np.where(len(self.X) > larger.rank, len(self.X) - larger.rank, np.nan)
        return nested_test(gain, dimensions, larger.loss / freedom, freedom)

    def value(self, model: Standing) -> Any:
        """Of a criterion that is no test."""
        y, trials, weights, _ = self.rows
        if self.criterion in ("aic", "bic"):
            log_likelihood = self.glm.likelihood.family.log_likelihood(model.loss, y, trials, weights)
            return information_criteria(log_likelihood, model.rank, len(y))[self.criterion.upper()]
        shares = explained_shares(model.loss, self.rows.squares_about_mean(y), model.rank, len(y))
        return shares["Ordinary" if self.criterion == "rsquared" else "Adjusted"]

    def doubts(self, smaller: Standing, larger: Standing) -> Floats:
        if self.criterion in ("sse", "deviance"):
            return np.asarray(self.test(smaller, larger)[1])
        with np.errstate(invalid="ignore"):
            change = self.value(larger) - self.value(smaller)
        # A model with no degree of freedom left fits any response.
        judged = np.less(larger.rank, len(self.X)) | (not self.estimates_dispersion)
        return np.where(judged, change if self.criterion in ("aic", "bic") else -change, np.nan)
