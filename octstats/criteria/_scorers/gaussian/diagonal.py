"""The fast scorer of the diagonal discriminants and of normal naive Bayes, whose costs add up by column.

A column adds (x - mean)^2 / variance + log(variance) to a class's cost. A set's means and variances come from
its pool's sums less those of its test rows. A missing value is skipped.
"""

import numpy as np

from ...._arrays import Floats, Ints, Mask
from ...._core.partition import slices
from ...._models.covariance import VARIANCE_FLOOR
from ..base import Problem
from ..pools import Pool, PoolScorer
from .class_rows import BATCH_CELLS, LEAST_GAP, ClassRows, count_errors, prior_costs

# Coarse values that are not all equal have a sum of squares of at least LEAST_GAP^2 / 2.
_NO_SCATTER = LEAST_GAP**2 / 4
# A variance this many times the floor is plainly above it.
_ABOVE_FLOOR = 2


class DiagonalScorer(PoolScorer):
    def __init__(self, problem: Problem, pooled: bool, prior: Floats | None, strict: bool) -> None:
        """A column without variance makes the loss infinite if `strict`, and otherwise gets the floor."""
        super().__init__(problem)
        self._pooled, self._prior, self._strict = pooled, prior, strict
        self._data = ClassRows(problem.X, problem.y)

    def pool_losses(self, pool: Pool, selected: Mask, blocks: Ints) -> Floats:
        data, chosen, adding = self._data, selected.nonzero()[0], not selected[blocks[0, 0]]
        columns = np.append(chosen, blocks.T) if adding else chosen
        within = data.within.take(columns, axis=1)
        moved: slice | Ints = slice(len(chosen), None) if adding else chosen.searchsorted(blocks.T.ravel())

        def after_moves(terms: Floats, sign: int = 1 if adding else -1) -> Floats:
            """The sum over each move's selection, along the last axis."""
            own = terms[..., moved]
            own = own if blocks.shape[1] == 1 else own.reshape(*own.shape[:-1], -1, len(blocks)).sum(axis=-2)
            base = terms[..., : len(chosen)] @ np.ones((len(chosen), 1))
            return np.asarray(base + own if sign > 0 else base - own)

        parts = (pool.rows[None, part] for part in slices(len(pool.rows), BATCH_CELLS // len(columns)))
        whole = np.sum([self._sums(within[rows], data.codes[rows]) for rows in parts], axis=0)
        sizes = np.bincount(data.codes[pool.rows], minlength=len(data.classes))
        losses = np.empty((len(pool.sizes), len(blocks)))
        for sets, places, is_real in pool.batches(BATCH_CELLS // (len(data.classes) * len(columns))):
            rows, codes = within[pool.tested[places]], data.codes[pool.tested[places]]
            held_out = np.where(is_real & pool.holds_out, codes, -1)
            counts = sizes - data.members(held_out).sum(axis=2)
            sums = whole - self._sums(rows, held_out)
            means, precisions, errors, is_flat = self._shapes(sums, whole[2], counts > 0, columns)
            volumes = -np.log(np.where(precisions > 0, precisions, 1))

            terms = (rows + data.means[:, columns][codes])[:, None] - means[:, :, None]
            terms *= terms
            terms *= precisions[:, :, None]
            if data.has_gaps:
                # Each row has volumes of its own, so they go with its distances, made positive.
                volumes -= volumes.min(axis=1, keepdims=True)
                terms += volumes[:, :, None]
                terms[np.isnan(terms)] = volumes[:] = 0
            subtracted = np.zeros((1, 1, 1, 1)) if adding else terms.sum(axis=3, keepdims=True)
            handicaps = after_moves(volumes) + prior_costs(counts[..., None], self._prior, True)
            errors = after_moves(errors) + data.rounding * after_moves(np.abs(volumes) + 1, 1)
            slack = data.rounding * subtracted
            found = count_errors(after_moves(terms), handicaps, codes, is_real, errors, slack)
            if self._strict and is_flat.any():
                # With one class there is nothing to fit, and so nothing to refuse.
                has_classes = (counts > 0).sum(axis=1, keepdims=True) > 1
                found[(after_moves(is_flat.sum(axis=1, dtype=float)) > 0) & has_classes] = np.inf
            losses[sets] = found
        return losses

    def _sums(self, rows: Floats, codes: Ints) -> Floats:
        """Counts, sums and sums of squares; each by set, class and column."""
        members = self._data.members(codes)
        sums = np.empty((3, *members.shape[:2], rows.shape[2]))
        if self._data.has_gaps:
            sums[0], rows = members @ ~np.isnan(rows), np.nan_to_num(rows)
        else:
            sums[0] = members.sum(axis=2, keepdims=True)
        sums[1], sums[2] = members @ rows, members @ np.square(rows)
        return sums

    def _shapes(
        self, sums: Floats, pool_squares: Floats, is_present: Mask, columns: Ints
    ) -> tuple[Floats, Floats, Floats, Mask]:
        """By set, class and column: means, precisions and their relative errors, and where nothing varies."""
        data, (counts, totals, squares) = self._data, sums
        shifts = totals / np.maximum(counts, 1)
        scatter, means = squares - totals * shifts, shifts + data.means[:, columns]
        everyone = counts.sum(axis=1, keepdims=True)
        between = counts * np.square(means - (counts * means).sum(axis=1, keepdims=True) / everyone)
        total = (scatter + between).sum(axis=1, keepdims=True)
        freedom, noise = np.maximum(counts - 1, 0), pool_squares + counts * data.least_scales[columns]
        counted = is_present[..., None]
        if self._pooled:
            scatter, freedom, noise, counted = (
                part.sum(axis=1, keepdims=True) for part in (scatter, freedom, noise, counted)
            )
        noise *= data.rounding
        floors, variances = VARIANCE_FLOOR * total / everyone, scatter / freedom
        is_regular = (variances > _ABOVE_FLOOR * floors) & (scatter > noise) & (freedom > 0)
        is_flat = np.zeros(scatter.shape, dtype=bool)
        # An error of 1 is no knowledge, and can be added and taken away again.
        errors = np.where(is_regular, noise / scatter, counted > 0)
        precisions = np.where(is_regular, 1 / variances, 0)
        if errors.max() == 1:
            is_coarse = data.is_coarse[:, columns]
            by_group = is_coarse[:-1].all(axis=0) if self._pooled else is_coarse[:-1]
            is_flat = (counted > 0) & ((freedom == 0) | by_group & (scatter + noise < _NO_SCATTER))
            if not self._strict:
                total_noise = noise.sum(axis=1, keepdims=True)
                gets_floor = is_flat & (total > total_noise)
                is_left_out = is_coarse[-1] & (total + total_noise < _NO_SCATTER)
                # The floor comes from the total, and it magnifies the rounding of the stored values.
                stored = data.rounding * np.sqrt(data.least_scales[columns] / floors)
                precisions = np.where(is_left_out, 0, np.where(gets_floor, 1 / floors, precisions))
                errors = np.where(is_left_out, 0, np.where(gets_floor, total_noise / total + stored, errors))
        return means, precisions, errors, is_flat
