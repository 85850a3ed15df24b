"""Which columns are exactly dependent on some rows, and on what. Where that is in doubt, none is."""

from functools import cached_property

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._models.basis import column_lengths, inverses, rounding_noise
from ..._search.moves import changed
from .gaussian.precision import cholesky

# With this ridge on the correlations, Cholesky's method passes a dependent column and leaves it a tiny pivot.
_RIDGE, _TINY_PIVOT = 1e-13, 1e-4
# Each round of the normal equations mends the error of the last.
_REFINEMENTS = 3
# A residual is plainly rounding at this share of what the plain call takes for rounding.
_SURE_SHARE = 1 / 8
# A column takes part in a dependence by at least the first share of it, or by at most the second.
_LEAST_PART, _NO_PART = 1e-4, 1e-11


class Dependence:
    def __init__(self, X: Floats, rows: Ints, selected: Mask) -> None:
        self._X, self._rows = X, rows
        A = self._measured(rows, chosen := selected.nonzero()[0])
        A -= A.sum(axis=0) / len(A)
        lengths = column_lengths(A)
        A /= np.where(lengths > 0, lengths, 1)
        correlations = A.T @ A
        is_kept = ~(cholesky(correlations + _RIDGE * np.eye(len(chosen))).diagonal() < _TINY_PIVOT)
        self._basis, self._dropped = chosen[is_kept], chosen[~is_kept]
        self._A, self._lengths = A[:, is_kept], lengths[is_kept]
        self._correlations = correlations[is_kept][:, is_kept]
        if len(self._dropped):
            is_explained, self._slopes = self._explained(self._dropped)
            if not is_explained.all() or self._slopes[self._basis[:, None] > self._dropped].any():
                # Then nothing can be said but of constant columns.
                self._A, self._dropped = np.full(self._A.shape, np.nan), self._dropped[:0]
        self.kept = changed(selected, self._dropped)
        """The selected columns that the earlier ones do not explain."""

    @cached_property
    def _inverse(self) -> Floats:
        return inverses(self._correlations)

    def _measured(self, rows: Ints, columns: Ints) -> Floats:
        """From the first row, so that a constant column is exactly 0."""
        return np.asarray(self._X[rows[:, None], columns] - self._X[self._rows[0], columns])

    def _explained(self, columns: Ints) -> tuple[Mask, Floats]:
        """Whether the basis plainly explains each column, and its slopes, with 0 for what takes no part."""
        B = self._measured(self._rows, columns)
        parts, is_constant = np.zeros((len(self._basis), len(columns))), np.logical_not(B.any(axis=0))
        if is_constant.all():
            return is_constant, parts
        B -= B.sum(axis=0) / len(B)
        lengths = column_lengths(B)
        for _ in range(_REFINEMENTS):
            change = self._inverse @ (self._A.T @ B)
            parts += change
            B -= self._A @ change
        sizes = lengths + np.abs(parts).sum(axis=0)
        takes_part = np.abs(parts) > _NO_PART * sizes
        is_plain = ~(takes_part & (np.abs(parts) < _LEAST_PART * sizes)).any(axis=0)
        is_rounding = column_lengths(B) <= _SURE_SHARE * rounding_noise(sizes, 0, len(B))
        return is_constant | is_plain & is_rounding, np.where(takes_part, parts / self._lengths[:, None], 0)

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
