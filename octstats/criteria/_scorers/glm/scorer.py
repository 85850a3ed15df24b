"""The fast scorer of generalised linear models: Newton's method for all sets and moves of a step at once.

Everything is in coordinates that are orthonormal on the pool's rows, and a set gives its test rows the
weight 0. Each move starts from its set's fit of the current selection. What does not settle, or settles
where rounding would show in the loss, is left to the plain call.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...._arrays import EPS, Floats, Ints, Mask
from ...._core.partition import slices
from ...._models.basis import SMALLEST_LENGTH, column_lengths
from ...._models.glm.likelihood import Likelihood
from ...._models.glm.regression import Glm, Responses
from ...._models.glm.solver import Sample, fit_glm
from ...._models.glm.span import Span
from ..base import Problem
from ..on_basis import FullRankScorer
from ..pools import Pool
from .moves import Additions, Columns, Models, Removals
from .newton import Newton

# The cells of a batch of sets: their rows' weights, or their test rows and Hessians for each move.
_BATCH_CELLS = 2**20
# Columns that lose more than this to the selection are too noisy for two methods to agree on.
_MOST_GROWTH = 1e4
# One for the intercept; and a fit that is all but exact is left to the plain call.
_SPARE_ROWS = 3
# An offset counts towards that by this share, so that its rounding is far from deciding the rank.
_OFFSET_SHARE = 1e-7
# What may be left of the way to a fit, as a share of its length, for each root of a test row: their errors
# average out. The second is for the most rows, and the third for a fit that is only a start.
_TOLERANCE, _MOST_TOLERANCE, _ROUGH_TOLERANCE = 4e-12, 2e-10, 1e-2
# The most that a loss may be off by, relatively.
_MOST_ERROR = 2e-10
# Behind a larger loss, a mean may be held at its bound, and its score then understates the error.
_LARGEST_LOSS = 1e50


class DevianceScorer(FullRankScorer):
    """The problem's y is as `Responses.of` takes it, so it may hold weights and an offset."""

    def __init__(self, problem: Problem, likelihood: Likelihood) -> None:
        super().__init__(problem)
        self._likelihood, self._responses = likelihood, Responses.of(problem.y)
        # The plain call leaves out the rows without trials.
        self.spare_rows = _SPARE_ROWS + int(np.count_nonzero(self._responses.trials == 0))

    def plain_fit(self, X: Floats, rows: Ints) -> Callable[[Floats, Ints], float]:
        if not self._responses.trials[rows].any():
            return lambda test, tested: np.nan
        fit = Glm(self._likelihood, finite=True).fit_rows(X, self._responses.among(rows))
        # A separated fit has too few digits to stand in for one on other columns.
        has_failed = fit.status != "converged"
        return lambda test, tested: (
            np.nan if has_failed else fit.deviance(test, self._responses.among(tested))
        )

    def pool_losses(self, pool: Pool, selected: Mask, blocks: Ints) -> Floats:
        X, likelihood, train = self.problem.X, self._likelihood, self._responses.among(pool.rows)
        losses = np.full((len(pool.sizes), len(blocks)), np.nan)
        chosen = X[:, selected]
        span, Q = Span.of(chosen[pool.rows], intercept=True)
        growth = float((_magnitudes(chosen[pool.rows]) @ np.abs(span.transform)).max(initial=1))
        if Q.shape[1] <= chosen.shape[1] or not growth < _MOST_GROWTH or not train.trials.any():
            return losses
        shared = Columns(Q, span.columns(chosen[pool.tested]))
        models: Models
        if selected[blocks[0, 0]]:
            models = Removals(shared, span.transform[selected.nonzero()[0].searchsorted(blocks)])
            growths = np.full(len(blocks), growth)
        else:
            *added, growths = _orthonormalised(X, pool, blocks, shared)
            models, growths = Additions(shared, *added), growths + growth
        y = train.y if likelihood.family.has_dispersion else likelihood.softened(train.y)
        start = fit_glm(Sample(likelihood, Q, y, train.trials, train.offset), _ROUGH_TOLERANCE).coordinates

        errors = np.empty(losses.shape)
        least_rows = max(Q.shape[1] ** 2, len(Q) // len(blocks))
        for sets, places, is_real in pool.batches(_BATCH_CELLS // len(blocks), least_rows):
            newton = partial(Newton, likelihood, train, train.trials * (pool.owners != sets[:, None]))
            starts = _own_fits(newton, shared, start, len(sets)) if pool.holds_out else start[None]
            test = self._responses.among(pool.tested[places])
            test = test._replace(trials=test.trials * is_real)
            for part in slices(len(blocks), _BATCH_CELLS // max(Q.shape[1] ** 2, places.shape[1])):
                moves = np.arange(part.start, part.stop)
                found = self._tested(
                    newton(models, moves, starts), models, moves, places, test, growths[part]
                )
                losses[sets, part], errors[sets, part] = found
        # A set whose loss is next to nothing is judged by the others.
        sizes = np.where(losses < _LARGEST_LOSS, losses, 0)
        is_sure = errors < _MOST_ERROR * np.maximum(sizes, sizes.max(axis=0) / len(sizes))
        return np.where(is_sure, losses, np.nan)

    def _tested(
        self, newton: Newton, models: Models, moves: Ints, places: Ints, test: Responses, growths: Floats
    ) -> tuple[Floats, Floats]:
        """By set and move, the test rows' deviance, and about how far it may be off."""
        y, trials, _, offset = (part[:, None] for part in test)
        tolerance = min(_TOLERANCE * self.problem.validation.test_sizes.sum() ** 0.5, _MOST_TOLERANCE)
        eta = models.on_test_rows(newton.settled(tolerance), moves, places) + offset
        # A NaN would change how the other fits' rows of 0 log 0 are read. Such a fit's error is NaN.
        units = self._likelihood.unit_deviances(y, np.nan_to_num(eta))
        scores, information = self._likelihood.derivatives(y, eta, trials)
        from_fit = newton.errors(models.test_gradients(scores, moves, places), growths)
        from_sums = EPS * (np.abs(scores * eta) + information * self._likelihood.is_canonical).sum(axis=2)
        return (units * trials).sum(axis=2), 2 * (from_fit + from_sums * growths)


def _own_fits(newton: Callable[..., Newton], shared: Columns, start: Floats, sets: int) -> Floats:
    """Each set's rough fit of the shared columns, from the pool's. If there is none, the pool's."""
    unmoved = Additions(shared, np.empty((1, 0, len(shared.train))), np.empty((1, 0, len(shared.test))))
    fits = np.full((sets, len(start)), np.nan)
    # Without the rows that held a separated fit, the others may be too far out to give it any curvature.
    for guess in (start, np.zeros_like(start)):
        if np.isnan(fits).any():
            starts = np.where(np.isnan(fits), guess, fits)
            fits = newton(unmoved, np.arange(1), starts).settled(_ROUGH_TOLERANCE)[:, 0]
    return np.where(np.isnan(fits), start, fits)


def _magnitudes(X: Floats) -> Floats:
    """What the rounding of each column is in proportion to."""
    means = X.sum(axis=0) / len(X)
    return np.asarray(
        column_lengths(X - means) + _OFFSET_SHARE * len(X) ** 0.5 * np.abs(means) + SMALLEST_LENGTH
    )


def _orthonormalised(X: Floats, pool: Pool, blocks: Ints, shared: Columns) -> tuple[Floats, Floats, Floats]:
    """Each block's columns on the pool's rows and on its test rows, by Gram and Schmidt; and their growth.

    The axes are move, column and row. A block of which too little is left becomes NaN.
    """
    taken, count = X.T[blocks.ravel()], len(pool.rows)
    both = taken.take(np.append(pool.rows, pool.tested), axis=1)
    magnitudes = _magnitudes(both[:, :count].T).reshape(blocks.shape)
    both -= both[:, :count].mean(axis=1, keepdims=True)
    both -= both[:, :count] @ shared.train @ np.vstack([shared.train, shared.test]).T
    both, growths = both.reshape(*blocks.shape, -1), np.ones(len(blocks))
    for depth in range(blocks.shape[1]):
        column, later = both[:, depth], both[:, depth + 1 :]
        lengths = np.sqrt(np.einsum("ij,ij->i", column[:, :count], column[:, :count]))
        growths = np.maximum(growths, magnitudes[:, depth] / lengths)
        column /= np.where(growths < _MOST_GROWTH, lengths, np.nan)[:, None]
        later -= later[..., :count] @ column[:, :count, None] * column[:, None]
    return np.ascontiguousarray(both[..., :count]), both[..., count:], growths
