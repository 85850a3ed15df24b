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
from .._models.basis import centred
from .._models.inference import explained_shares, information_criteria, nested_test
from .._models.least_squares import weighted
from .._models.regression import Analysis, Glm, GlmFit, Responses
from .._models.span import Span
from .._search.moves import Moves, changed
from .._search.stepwise import Standing
from ._criterion import Criterion
from ._deviance import deviance_scorer
from ._regressions import least_squares
from ._scorers.base import FoldScorer, Problem
from ._scoring import BuiltInScorer

# A loss that changes by more than this share, or by more than this per row, changes by more than rounding.
_REAL_CHANGE = 1e-8
# Up to this many ranks of small models are found sooner than that of all the columns.
_FEW_RANKS = 4
_SUMS_OF_SQUARES = ("sse", "rsquared", "adjrsquared")


@dataclass(frozen=True)
class _OwnLoss(Criterion):
    """The deviance or the squared error of a GLM. Its y has the columns y, precision and perhaps offset."""

    glm: Glm
    squares: bool

    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        return self, list(values.values())

    @property
    def learner(self) -> Glm:
        return replace(self.glm, finite=True)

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
class Nested:
    """A `Judge` for the stepwise search. The rows all have positive weights."""

    glm: Glm
    X: Floats
    rows: Responses
    estimates_dispersion: bool
    criterion: str = "deviance"

    @cached_property
    def scorer(self) -> BuiltInScorer:
        X, rows, intercept = self.X, self.rows, self.glm.intercept
        criterion: Criterion
        if not self.glm.likelihood.is_linear:
            criterion = _OwnLoss(self.glm, self.criterion in _SUMS_OF_SQUARES)
            y = np.column_stack([rows.y, rows.precisions, rows.offset][: 2 + bool(rows.offset.any())])
        elif (rows.precisions == 1).all():
            criterion, y = least_squares(intercept), rows.y - rows.offset
        else:
            # Weighted least squares is the plain one on centred rows times the roots of their weights.
            parts, weights = (X, (rows.y - rows.offset)[:, None]), rows.precisions
            X, y = (weighted(centred(part, weights)[0] if intercept else part, weights) for part in parts)
            criterion = least_squares(False)
        own_rows = Validation([Partition.resubstitution(len(X))], in_sample=True)
        return BuiltInScorer(criterion, [X, y], own_rows, Runners(serially, serially))

    def standing(self, selected: Mask) -> Standing:
        return Standing(float(self.scorer.rate(selected).criteria[0]), self._rank(selected))

    @cached_property
    def _varies(self) -> Mask:
        """Most columns that add no rank are constant, as are the dummies of empty cells."""
        return np.asarray(np.not_equal(self.X, self.X[0] if self.glm.intercept else 0).any(axis=0))

    def _rank(self, selected: Mask) -> int:
        span, _ = Span.under_weights(self.X[:, selected & self._varies], self.glm.intercept, shortest=False)
        return int(span.transform.shape[1]) + self.glm.intercept

    @cached_property
    def _has_full_rank(self) -> bool:
        width = int(self._varies.sum())
        return width < len(self.X) and self._rank(self._varies) == width + int(self.glm.intercept)

    def ranks(self, selected: Mask, now: Standing, moves: Moves, losses: Floats) -> Ints:
        removes = selected[moves.firsts]
        sizes = np.add.reduceat(self._varies[moves.columns].astype(np.intp), moves.bounds[:-1])
        ranks: Ints = now.rank + np.where(removes, -sizes, sizes)
        scale = now.loss + (0 if self.glm.likelihood.family.has_dispersion else len(self.X))
        # A single column that changes the loss changes the rank.
        unsure = sizes > (np.abs(losses - now.loss) > _REAL_CHANGE * scale)
        if now.rank == np.count_nonzero(selected & self._varies) + self.glm.intercept:
            unsure &= ~removes
        if not (np.count_nonzero(unsure) > _FEW_RANKS and self._has_full_rank):
            for place in unsure.nonzero()[0]:
                ranks[place] = self._rank(changed(selected, moves[place]))
        return ranks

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
