"""Which columns are exactly dependent on some rows, and on what. Where that is in doubt, none is."""

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._models.basis import column_lengths, gram_whitener, rounding_noise

# With this ridge on the correlations, Cholesky's method passes a dependent column and leaves it a tiny pivot.
_RIDGE, _TINY_PIVOT = 1e-13, 1e-4
# A residual is plainly rounding at this share of what the plain call takes for rounding.
_SURE_SHARE = 1 / 8
# A column takes part in a dependence by at least the first share of it, or by at most the second.
_LEAST_PART, _NO_PART = 1e-4, 1e-11


class Dependence:
    def __init__(self, X: Floats, rows: Ints, selected: Mask) -> None:
        self._X, self._rows = X, rows
        self.kept, self._chosen = selected.copy(), selected.nonzero()[0]
        """The selected columns that the earlier ones do not explain."""
        A = self._measured(rows, self._chosen)
        A -= A.sum(axis=0) / len(A)
        lengths = column_lengths(A)
        is_kept = lengths > 0
        unit = A[:, is_kept] / lengths[is_kept]
        try:
            pivots = np.linalg.cholesky(unit.T @ unit + _RIDGE * np.eye(unit.shape[1])).diagonal()
        except np.linalg.LinAlgError:
            pivots = np.ones(unit.shape[1])
        is_kept[is_kept] = pivots > _TINY_PIVOT
        self._basis, self._dropped = self._chosen[is_kept], self._chosen[~is_kept]
        self._A, self._lengths = A[:, is_kept], lengths[is_kept]
        if len(self._dropped):
            is_explained, slopes = self._explained(self._dropped)
            if is_explained.all() and not slopes[self._basis[:, None] > self._dropped].any():
                self.kept[self._dropped], self._slopes = False, slopes
            else:
                self._A, self._dropped = np.full(self._A.shape, np.nan), self._dropped[:0]

    def _measured(self, rows: Ints, columns: Ints) -> Floats:
        """From the first row, so that a constant column is exactly 0."""
        return np.asarray(self._X[rows[:, None], columns] - self._X[self._rows[0], columns])

    def _explained(self, columns: Ints) -> tuple[Mask, Floats]:
        """Whether the basis plainly explains each column, and its slopes, with 0 for what takes no part."""
        B = self._measured(self._rows, columns)
        slopes, is_constant = np.zeros((len(self._basis), len(columns))), ~B.any(axis=0)
        if is_constant.all() or (whitener := gram_whitener(self._A)) is None:
            return np.asarray(is_constant), slopes
        B -= B.sum(axis=0) / len(B)
        lengths = column_lengths(B)
        # The second round mends the error of the normal equations.
        for _ in range(2):
            change = whitener @ (whitener.T @ (self._A.T @ B))
            slopes += change
            B -= self._A @ change
        parts = np.abs(slopes) * self._lengths[:, None]
        sizes = lengths + parts.sum(axis=0)
        is_plain = ((parts >= _LEAST_PART * sizes) | (parts <= _NO_PART * sizes)).all(axis=0)
        is_rounding = column_lengths(B) <= _SURE_SHARE * rounding_noise(sizes, 0, len(B))
        return is_plain & is_rounding, np.where(parts > _NO_PART * sizes, slopes, 0)

    def effects(self, columns: Ints, adding: bool, others: Ints) -> tuple[Mask, Ints, Floats]:
        """For each column, whether adding or removing it leaves the span as it is.

        It may then still swap a kept column j for a column c = a x_j + ... The model reads a new row as it
        would have read one with x_j larger by (the residual of c) / a. Returns j, and that gap for `others`.
        """
        places, gaps = np.zeros(len(columns), dtype=np.intp), np.zeros((len(others), len(columns)))
        if adding:
            keeps_span, slopes = self._explained(columns)
            # Of a dependence, the last column is the one that is left out.
            replaced = np.where(slopes != 0, self._basis[:, None], -1).max(axis=0, initial=-1)
            swaps, arriving = keeps_span & (replaced > columns), columns
        elif len(self._dropped):
            # The first column that leaned on the removed one comes back.
            leans = (columns[:, None] == self._basis) @ (self._slopes != 0)
            swaps, places = leans.any(axis=1), leans.argmax(axis=1)
            keeps_span, slopes = swaps | ~self.kept[columns], self._slopes[:, places]
            replaced, arriving = columns, self._dropped[places]
        else:
            return np.zeros(len(columns), dtype=bool), places, gaps
        if swaps.any() and len(others):
            slopes = slopes[:, swaps]
            given, own = self._measured(others, self._basis), self._measured(others, arriving[swaps])
            residuals = own - given @ slopes
            sizes = np.abs(own) + np.abs(given) @ np.abs(slopes)
            leading = slopes[self._basis.searchsorted(replaced[swaps]), np.arange(slopes.shape[1])]
            gaps[:, swaps] = np.where(np.abs(residuals) > _NO_PART * sizes, residuals, 0) / leading
        return keeps_span, replaced, gaps
