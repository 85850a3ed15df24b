"""Orthonormal columns that span an intercept and some predictors, whatever their units."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.pickling import stored
from ..basis import Centre, basis_of, centred, column_lengths
from ..least_squares import minimum_norm, weighted


def inverse_factor(A: Floats, offsets: Floats | float = 0, most: int | None = None) -> Floats:
    """S with A @ S orthonormal, so that S S' inverts A'A. A column that adds no rank has a row of zeros."""
    basis = basis_of(A, offsets, most=most)
    factor = np.zeros((A.shape[1], len(basis.kept)))
    factor[basis.kept] = basis.whitener
    return factor


@stored
@dataclass(frozen=True, eq=False)
class Span:
    """The columns are `constant`, if there is an intercept, and then (X - centre) @ transform."""

    centre: Centre | None
    transform: Floats
    """A column that adds no rank has a row of zeros."""
    constant: float

    @classmethod
    def of(cls, X: Floats, intercept: bool, shortest: bool = True) -> tuple["Span", Floats]:
        """The span and its columns. With more columns than rows all take part if `shortest`."""
        span, A = cls.under_weights(X, intercept, shortest)
        return span, span._columns(A)

    @classmethod
    def under_weights(
        cls, X: Floats, intercept: bool, shortest: bool, weights: Floats | None = None
    ) -> tuple["Span", Floats]:
        """The span that is orthonormal under these weights, and (X - centre) times their roots."""
        total = len(X) if weights is None else float(weights.sum())
        A, centre = centred(X, weights) if intercept else (np.asfortranarray(X), None)
        A = weighted(A, weights)
        transform: Floats
        if shortest and A.shape[1] + intercept > len(A):
            lengths = column_lengths(A)
            lengths[lengths == 0] = 1
            transform = minimum_norm(A / lengths, A[:, :0])[1] / lengths[:, None]
        else:
            offsets = centre.rough * math.sqrt(total / len(A)) if centre else 0
            transform = inverse_factor(A, offsets, len(A) - intercept)
        return cls(centre, transform, 1 / math.sqrt(total)), A

    @cached_property
    def left_out(self) -> Mask:
        """For each coefficient, whether its column adds no rank."""
        slopes = ~self.transform.any(axis=1)
        return np.asarray(np.concatenate([[False], slopes]) if self.centre else slopes)

    def centred(self, X: Floats) -> Floats:
        return self.centre.removed_from(X) if self.centre else np.asfortranarray(X)

    def columns(self, X: Floats) -> Floats:
        return self._columns(self.centred(X))

    def _columns(self, A: Floats) -> Floats:
        intercept = int(self.centre is not None)
        by_column = np.empty((intercept + self.transform.shape[1], len(A)))
        by_column[:intercept] = self.constant
        np.matmul(self.transform.T, A.T, out=by_column[intercept:])
        return by_column.T

    def combined(self, X: Floats, coordinates: Floats) -> Floats:
        """`columns(X) @ coordinates`, without the columns."""
        if not self.centre:
            return self.centred(X) @ (self.transform @ coordinates)
        return np.asarray(
            self.centred(X) @ (self.transform @ coordinates[1:]) + self.constant * coordinates[0]
        )

    def in_original_units(self, coordinates: Floats) -> Floats:
        """Coefficients of the original columns, the intercept first. Works on a matrix of them too."""
        if not self.centre:
            return self.transform @ coordinates
        slopes = self.transform @ coordinates[1:]
        return np.concatenate([self.constant * coordinates[:1] - self.centre.mean @ slopes, slopes])
