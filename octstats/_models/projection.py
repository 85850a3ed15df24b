"""Least squares on columns of which many may add no rank, and what some more or fewer would change.

Each column is measured in units of its own rounding error. QR with column pivoting then finds the rank in
one pass, as the number of diagonal elements of R above 1 (Businger and Golub, 1965). With A = QR, a block B
that joins adds the span of B - QQ'B. When a block leaves, the other columns of R span what is left of Q.
"""

import math
from functools import cached_property

import numpy as np

from .._arrays import Floats, Ints, Mask
from .basis import centred, column_lengths, rounding_noise, squared_lengths
from .least_squares import EXACT_FIT, weighted


def independent_columns(X: Floats, intercept: bool) -> Ints:
    """Some that span them all, though not the first that do."""
    _, R, order = _pivoted_qr(_in_noise_units(X, None, intercept))
    return np.sort(order[: len(R)])


class Projection:
    """Of y on the selected columns. A rank counts the intercept."""

    def __init__(self, X: Floats, y: Floats, weights: Floats | None, intercept: bool, selected: Mask) -> None:
        self._X, self._weights, self._intercept, self._selected = X, weights, intercept, selected
        response = weighted(centred(y[:, None], weights)[0] if intercept else y[:, None], weights)[:, 0]
        self._negligible = EXACT_FIT**2 * float(response @ response)
        self._Q, self._R, order = _pivoted_qr(_in_noise_units(X[:, selected], weights, intercept))
        self._columns_of_R = selected.nonzero()[0][order]
        self._fitted, self._residuals = _split(self._Q, response)
        self._error = float(self._residuals @ self._residuals)
        self.error, self.rank = float(self._cleaned(self._error)), len(self._R) + intercept

    def _cleaned(self, errors: Floats | float) -> Floats:
        return np.where(errors <= self._negligible, 0.0, errors)

    @cached_property
    def _inverse(self) -> Floats:
        """Of the square part of R. It turns coordinates into coefficients of the independent columns."""
        return np.asarray(np.linalg.inv(self._R[:, : len(self._R)]))

    def _unexplained(self, columns: Ints) -> Floats:
        """What the selection leaves of each, over its rounding and that of the columns that explain it."""
        block = _in_noise_units(self._X[:, columns], self._weights, self._intercept)
        coordinates, rest = _split(self._Q, block)
        return np.asarray(rest / (1 + np.abs(self._inverse @ coordinates).sum(axis=0)))

    def after_block(self, block: Ints) -> tuple[float, int]:
        """The squared error and the rank once these columns have all joined, or all left."""
        if self._selected[block[0]]:
            kept = _pivoted_qr(self._R[:, ~np.isin(self._columns_of_R, block)])[0]
            lost = _split(kept, self._fitted)[1]
            return float(self._cleaned(self._error + lost @ lost)), kept.shape[1] + self._intercept
        added = _pivoted_qr(self._unexplained(block))[0]
        residuals = _split(added, self._residuals)[1]
        return float(self._cleaned(residuals @ residuals)), self.rank + added.shape[1]

    def after_each_joins(self, columns: Ints) -> tuple[Floats, Ints]:
        rest = self._unexplained(columns)
        lengths = np.sqrt(squared_lengths(rest.T))
        rest /= np.where(lengths > 1, lengths, np.inf)
        residuals = self._residuals[:, None] - rest * (self._residuals @ rest)
        return self._cleaned(squared_lengths(residuals.T)), self.rank + (lengths > 1).astype(np.intp)

    def after_each_leaves(self, columns: Ints) -> tuple[Floats, Ints]:
        """Row i of the inverse of R points where, of the independent columns, only column i reaches.

        That direction is lost with the column, unless one of the dependent columns reaches there too.
        """
        rank = len(self._R)
        directions = self._inverse / np.sqrt(squared_lengths(self._inverse))[:, None]
        dependent = self._R[:, rank:] / (1 + np.abs(self._inverse @ self._R[:, rank:]).sum(axis=0))
        is_needed = (np.abs(directions @ dependent) <= 1).all(axis=1)
        needed = self._columns_of_R[:rank][is_needed]
        rises = np.zeros(len(self._selected))
        rises[needed] = np.square(directions[is_needed] @ self._fitted)
        ranks = self.rank - np.isin(columns, needed).astype(np.intp)
        return self._cleaned(self._error + rises[columns]), ranks


def _in_noise_units(X: Floats, weights: Floats | None, intercept: bool) -> Floats:
    A, centre = centred(X, weights) if intercept else (X, None)
    offsets = 0 if centre is None else centre.rough * (1 if weights is None else math.sqrt(weights.mean()))
    A = weighted(A, weights)
    noise = rounding_noise(column_lengths(A), offsets, len(A))
    return A / np.where(noise > 0, noise, 1)


def _pivoted_qr(A: Floats) -> tuple[Floats, Floats, Ints]:
    """Q and R, cut to the rank, and the order of the columns in R."""
    from scipy.linalg import qr

    if not A.size:
        return A[:, :0], A[:0], np.arange(A.shape[1])
    Q, R, order = qr(A, mode="economic", pivoting=True, check_finite=False)
    rank = np.count_nonzero(np.abs(R.diagonal()) > 1)
    return Q[:, :rank], R[:rank], order


def _split(Q: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The coordinates in Q, and the rest. A second pass takes out the rounding of the first."""
    coordinates = Q.T @ values
    rest = values - Q @ coordinates
    return coordinates, rest - Q @ (Q.T @ rest)
