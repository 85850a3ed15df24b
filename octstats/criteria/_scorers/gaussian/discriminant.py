"""The fast scorer of the discriminants with full covariances: all sets and all moves of a step at once.

A set's covariance C comes from its pool's sums of products less those of its test rows, and `precision.py`
says how a move changes its inverse W W'.

If some class is exactly flat in a direction, the plain call raises the eigenvalues of each C, relative to the
covariance T of all classes, to a floor f. Here C + f T stands in for that. An eigenvalue v becomes v + f and
not max(v, f), which is the same if p = f / (v + f) is near 0 or near 1. The p are the eigenvalues of
F = f W'TW. So the trace of F counts the flat directions, and the models differ by about that of F - F^2.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...._arrays import Floats, Ints, Mask
from ...._core.partition import slices
from ...._models.covariance import VARIANCE_FLOOR
from ...._models.discriminant import Gaussian
from ..base import Problem
from ..on_basis import FullRankScorer
from ..pools import Pool
from .class_rows import BATCH_CELLS, STORED_VARIANCE, ClassRows, count_errors, prior_costs
from .precision import Layout, Update, product

# The most that columns which are not coarse may add to a flat direction that is to count as exactly flat.
_MOST_FINE_PART = 1e-3
# While p (1 - p) is small, the floor and the ridge differ, relatively, by less than this times it.
_RIDGE_ERROR = 4
# An error this small leaves next to no row in doubt.
_NEGLIGIBLE_TRACE = 1e-7


class _Sums(NamedTuple):
    """By set: each class's count and column sums, and the products of each group that shares a covariance."""

    counts: Floats
    totals: Floats
    products: Floats


class DiscriminantScorer(FullRankScorer):
    needs_independent_start = True

    def __init__(self, problem: Problem, learner: Gaussian, prior: Floats | None) -> None:
        super().__init__(problem)
        self._learner = replace(learner, prior=prior)
        self._data = ClassRows(problem.X, problem.y)
        self.spare_rows = len(self._data.classes)

    def plain_fit(self, X: Floats, rows: Ints) -> Callable[[Floats, Ints], float]:
        fit, y = self._learner.fit(X, self.problem.y[rows]), self.problem.y
        return lambda test, tested: float(np.count_nonzero(fit.predict(test) != y[tested]))

    def pool_losses(self, pool: Pool, selected: Mask, blocks: Ints) -> Floats:
        data, chosen, adding = self._data, selected.nonzero()[0], not selected[blocks[0, 0]]
        columns = np.append(chosen, blocks) if adding else chosen
        layout = Layout(len(chosen), len(blocks) * adding, blocks.shape[1])
        within, removed = data.within.take(columns, axis=1), None if adding else chosen.searchsorted(blocks)
        # A row takes up its costs, or the products of its blocks; a set, a row for each selected column.
        most_rows = BATCH_CELLS // (max(len(data.classes), layout.depth) * len(columns))
        parts = (pool.rows[None, part] for part in slices(len(pool.rows), most_rows))
        each = (self._sums(layout, within[rows], data.codes[rows]) for rows in parts)
        whole = reduce(lambda first, second: _Sums(*map(np.add, first, second)), each)
        losses = np.empty((len(pool.sizes), len(blocks)))
        for sets, places, is_real in pool.batches(most_rows, len(chosen)):
            rows, codes = within[pool.tested[places]], data.codes[pool.tested[places]]
            sums = whole
            if pool.holds_out:
                sums = _Sums(*map(np.subtract, whole, self._sums(layout, rows, np.where(is_real, codes, -1))))
            shifts = sums.totals / np.maximum(sums.counts, 1)
            means, freedom = shifts + data.means[:, columns], self._groups(np.maximum(sums.counts - 1, 0))
            covariances, ridge = self._covariances(layout, sums, shifts, means, freedom)
            update = Update(layout, covariances + ridge, removed)

            # Rounding is in proportion to what was summed, and the precisions magnify it.
            scales = whole.products[..., layout.diagonal] / freedom.clip(1) + data.least_scales[columns]
            inflation, floors = np.maximum(*update.traces(scales)), ridge[..., layout.diagonal]
            is_flat, blur = _flatness(update, ridge, inflation * (floors / scales).max(axis=2, keepdims=True))
            errors = data.rounding * (inflation + 1 / STORED_VARIANCE) + _RIDGE_ERROR * blur
            distances, subtracted = update.distances(rows + data.means[:, columns][codes], means)
            uses_density = self._learner.kind.uses_density
            handicaps = (
                prior_costs(sums.counts, self._learner.prior, uses_density)
                + update.log_volumes * uses_density
            )
            found = count_errors(distances, handicaps, codes, is_real, errors, data.rounding * subtracted)

            if is_flat.any():
                is_exact = self._is_exact(update, floors, freedom, columns)
                is_singular = (is_flat & is_exact).any(axis=1)
                found[is_flat.any(axis=1) & ~is_singular] = np.nan
                # With one class there is nothing to fit, and so nothing to refuse.
                found[is_singular & ((sums.counts > 0).sum(axis=1) > 1) & self._learner.strict] = np.inf
            losses[sets] = found
        return losses

    def _groups(self, by_class: Floats) -> Floats:
        """The classes that share a covariance, summed."""
        return by_class.sum(axis=1, keepdims=True) if self._learner.kind.pooled else by_class

    def _sums(self, layout: Layout, rows: Floats, codes: Ints) -> _Sums:
        members = self._data.members(codes)
        return _Sums(
            members.sum(axis=2, keepdims=True), members @ rows, layout.products(rows, self._groups(members))
        )

    def _covariances(
        self, layout: Layout, sums: _Sums, shifts: Floats, means: Floats, freedom: Floats
    ) -> tuple[Floats, Floats]:
        """By set and group, C and f T. A class without training rows is given T."""
        counts, weights = sums.counts, sums.counts.swapaxes(1, 2)
        scatter = sums.products - layout.products(shifts, self._groups(counts * np.eye(counts.shape[1])))
        everyone = counts.sum(axis=1, keepdims=True)
        between = layout.products(means - weights @ means / everyone, weights)
        total = (scatter.sum(axis=1, keepdims=True) + between) / everyone
        covariances = np.where(self._groups(counts) > 0, scatter / freedom.clip(1), total)
        if gamma := self._learner.gamma:
            variances = covariances[..., layout.diagonal]
            covariances *= 1 - gamma
            covariances[..., layout.diagonal] = variances
        return covariances, VARIANCE_FLOOR * total

    def _is_exact(self, update: Update, floors: Floats, freedom: Floats, columns: Ints) -> Mask:
        """By set, group and move: whether what is flat is exactly so, and not just nearly.

        It is if the group has too few rows, or if the flat directions lie in coarse columns. A covariance
        that is shrunk to its diagonal has a floor of another kind.
        """
        is_fine = self._groups(1.0 - self._data.is_coarse[None, :-1, columns]) > 0
        fine_part = np.abs(update.traces(floors * is_fine)[1])
        return ((freedom < update.size) | (fine_part < _MOST_FINE_PART)) & (not self._learner.gamma)


def _flatness(update: Update, ridge: Floats, diagonal_traces: Floats) -> tuple[Mask, Floats]:
    """By set, group and move: whether some direction is flat, and a bound on the trace of F - F^2.

    `diagonal_traces` bound the trace that F would have if T were diagonal. For d columns T is at most d times
    its diagonal, so on ordinary data F need not be formed.
    """
    bounds = max(update.size, update.layout.size) * diagonal_traces
    if bounds.max() < _NEGLIGIBLE_TRACE:
        return np.zeros(bounds.shape, dtype=bool), bounds
    F, moved = update.whitened(ridge)
    flats = F.trace(0, 2, 3)[..., None] + moved.trace(0, 3, 4) * (1 if update.adding else -1)
    return flats > 1 / 2, _blur(F)[..., None] + _blur(moved)


def _blur(F: Floats) -> Floats:
    """At least the sum of the sizes of the eigenvalues of F - F^2."""
    gaps = F - product(F, F)
    return np.asarray(np.sqrt(F.shape[-1] * np.einsum("...ij,...ij->...", gaps, gaps)))
