"""The fast scorer of the Gaussian discriminants: scatter downdates, for many sets at once."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._core.partition import Splits, slices
from ..._models.basis import SMALLEST_LENGTH, centred, inverses
from ..._models.discriminant import Kind
from .base import FoldScorer, Problem

_BATCH_CELLS = 2**18
_MOST_INFLATION = 1e6


@dataclass(frozen=True)
class _Batch:
    """Sets that share their work. Each trains on `pool`, less its test rows if `downdates`."""

    sets: Ints
    pool: Ints
    downdates: bool
    tests: Ints
    """Shape (sets, rows), padded."""
    real: Mask


def _batches(repetitions: list[Splits], most_rows: int) -> list[_Batch]:
    batches, first = [], 0
    for splits in repetitions:
        pool, sizes = splits.pool, splits.test_sizes
        pool_rows = None if pool is None else pool.nonzero()[0]
        waiting = np.argsort(-sizes, kind="stable")
        while len(waiting):
            longest = int(sizes[waiting[0]])
            sets, waiting = np.split(waiting, [1 if pool is None else max(most_rows // max(longest, 8), 1)])
            real = np.arange(longest) < sizes[sets, None]
            tests = np.zeros(real.shape, dtype=np.intp)
            tests[real] = np.concatenate([splits.test_rows(index) for index in sets.tolist()])
            rows = splits.train_rows(sets[0]) if pool_rows is None else pool_rows
            batches.append(_Batch(first + sets, rows, pool is not None, tests, real))
        first += len(splits)
    return batches


class DiscriminantScorer(FoldScorer):
    def __init__(self, problem: Problem, kind: Kind, prior: Floats | None) -> None:
        self._problem, self._kind, self._prior = problem, kind, prior
        self._codes: Ints = problem.y
        self._classes = np.arange(self._codes.max() + 1)
        with np.errstate(all="ignore"):
            X, centre = centred(problem.X)
            spread = np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
            # NaN for a column that is constant, or so nearly that the plain call may leave it out.
            X /= np.where(spread > 1e-9 * np.abs(centre.rough) + SMALLEST_LENGTH, spread, np.nan)
            members = self._codes == self._classes[:, None]
            self._class_means = members @ X / np.maximum(members.sum(axis=1), 1)[:, None]
        self._within = np.subtract(X, self._class_means[self._codes], order="C")
        rows = _BATCH_CELLS // (len(self._classes) * max(X.shape[1], 1))
        self._batches = _batches(list(problem.validation.repetitions), rows)

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        chosen = selected.nonzero()[0]
        adding = not selected[candidates[0]]
        columns = np.append(chosen, candidates) if adding else chosen
        within, class_means = self._within.take(columns, axis=1), self._class_means[:, columns]
        shared = 0 if self._kind.diagonal else len(chosen)
        losses = np.empty((len(self._problem.validation.test_sizes), len(candidates)))
        pool = None
        whole: Floats = np.empty(0)

        def rate(batch: _Batch) -> None:
            nonlocal pool, whole
            if batch.pool is not pool:
                pool = batch.pool
                chunks = (pool[None, part] for part in slices(len(pool), _BATCH_CELLS // len(columns)))
                whole = reduce(
                    np.add, (self._sums(within[rows], self._codes[rows], shared) for rows in chunks)
                )
            rows, codes = within[batch.tests], self._codes[batch.tests]
            sums = (
                whole - self._sums(rows, np.where(batch.real, codes, -1), shared)
                if batch.downdates
                else whole
            )
            errors = self._errors(
                sums, rows + class_means[codes], class_means, codes, batch.real, len(chosen), adding
            )
            losses[batch.sets] = errors if adding else errors[:, np.searchsorted(chosen, candidates)]

        self._problem.run(rate, self._batches)
        return losses

    def _sums(self, rows: Floats, codes: Ints, shared: int) -> Floats:
        """By set and class: products with the first `shared` columns, sums, sums of squares, and counts."""
        sets, length, width = rows.shape
        members = (codes[:, None] == self._classes[:, None]).astype(float)
        sums = np.empty((sets, len(self._classes), shared + 3, width))
        weights = np.concatenate([rows[:, :, :shared].transpose(0, 2, 1), np.ones((sets, 1, length))], axis=1)
        left = (members[:, :, None] * weights[:, None]).reshape(sets, -1, length)
        sums[:, :, :-2] = (left @ rows).reshape(sets, -1, shared + 1, width)
        sums[:, :, -2] = members @ np.square(rows)
        sums[:, :, -1] = members.sum(axis=2, keepdims=True)
        return sums

    def _covariances(self, sums: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Counts, means, the shared columns' covariances with all, and variances."""
        counts, totals = sums[:, :, -1, :1], sums[:, :, -3]
        means = totals / np.maximum(counts, 1)
        shared = sums.shape[2] - 3
        scatter = sums[:, :, :-3] - totals[:, :, :shared, None] * means[:, :, None]
        squares = sums[:, :, -2] - totals * means
        freedom = np.maximum(counts - 1, 0)
        if self._kind.pooled:
            scatter, squares, freedom = (
                part.sum(axis=1, keepdims=True) for part in (scatter, squares, freedom)
            )
        else:
            absent = counts[:, :, 0] == 0
            scatter[absent], squares[absent], freedom[absent] = np.eye(*scatter.shape[2:]), 1, 1
        freedom = np.where(freedom > 0, freedom, np.nan)
        return counts, means, scatter / freedom[..., None], squares / freedom

    def _errors(
        self,
        sums: Floats,
        rows: Floats,
        class_means: Floats,
        codes: Ints,
        real: Mask,
        size: int,
        adding: bool,
    ) -> Floats:
        counts, means, covariances, variances = self._covariances(sums)
        means = (means + class_means)[:, :, None]
        precisions: Floats
        duals: Floats
        gaps = rows[:, None, :, :size] - means[..., :size]
        if self._kind.diagonal:
            precisions = 1 / variances[..., :size]
            duals, volume = gaps * precisions[:, :, None], np.log(variances[..., :size]).sum(axis=2)
        else:
            inverse = inverses(covariances[..., :size])
            precisions = inverse.diagonal(0, 2, 3)
            duals, volume = gaps @ inverse, np.linalg.slogdet(covariances[..., :size])[1]
        base = np.einsum("ijkl,ijkl->ijk", duals, gaps)[..., None]
        inflation = np.where(precisions > 0, precisions, np.inf).sum(axis=2, keepdims=True) + 1

        if adding:
            costs: Floats = rows[:, None, :, size:] - means[..., size:]
            left = variances[..., size:]
            growth: Floats | float = 1
            if size and not self._kind.diagonal:
                slopes = inverse @ covariances[..., size:]
                costs -= gaps @ slopes
                left = left - np.einsum("ijkl,ijkl->ijl", slopes, covariances[..., size:])
                growth = 1 + np.einsum("ijkl,ijkl->ijl", slopes, slopes)
            inflation = inflation + np.where(left > 0, growth / left, np.inf)
        else:
            costs, left = duals, precisions
        costs *= costs
        costs *= ((1 if adding else -1) / left)[:, :, None]
        costs += base
        handicap: Floats = np.where(counts > 0, 0, np.inf)
        if self._kind.uses_density:
            shares = counts if self._prior is None else self._prior[:, None]
            handicap = handicap + volume[..., None] + np.log(left) - 2 * np.log(shares)
        costs += handicap[:, :, None]

        own_class = (np.arange(len(codes))[:, None], codes, np.arange(codes.shape[1]))
        own = costs[own_class]
        costs[own_class] = np.inf
        margins = costs.min(axis=1)
        margins -= own
        margins[~real] = np.inf
        inflation = inflation.max(axis=1)
        # The costs that compete are no larger than the base cost and the row's own, together.
        own = np.minimum(np.abs(own, out=own), 1e100, out=own)
        own += base.max(axis=1) + 100
        closest = (np.abs(margins) / own).min(axis=1)
        sound = (inflation < _MOST_INFLATION) & (closest > 1e-13 * inflation)
        return np.where(sound, (margins < 0).sum(axis=1), np.nan)
