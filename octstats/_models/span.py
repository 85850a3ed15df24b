"""Orthonormal columns that span an intercept and some predictors, whatever their units."""

import math
from dataclasses import dataclass

import numpy as np

from .._arrays import Floats
from .._core.pickling import stored
from .basis import Centre, basis_of, centred, column_lengths
from .least_squares import minimum_norm


@stored
@dataclass(frozen=True, eq=False)
class Span:
    """The columns are `constant`, if there is an intercept, and then (X - centre) @ transform."""

    means: tuple[Floats, Floats] | None
    """The parts of the centre."""
    transform: Floats
    """A column that adds no rank has a row of zeros."""
    constant: float

    @classmethod
    def of(cls, X: Floats, intercept: bool, shortest: bool = True) -> tuple["Span", Floats]:
        """The span and its columns. With more columns than rows all take part if `shortest`."""
        span, A = cls.weighted(X, intercept, shortest)
        return span, span._columns(A)

    @classmethod
    def weighted(
        cls, X: Floats, intercept: bool, shortest: bool, weights: Floats | None = None
    ) -> tuple["Span", Floats]:
        """The span that is orthonormal under these weights, and (X - centre) times their roots."""
        total = len(X) if weights is None else float(weights.sum())
        A, centre = centred(X) if intercept else (np.asfortranarray(X), None)
        if weights is not None:
            if centre:
                shift = weights @ A / total
                A -= shift
                centre = Centre(centre.rough, centre.rest + shift)
            A = A * np.sqrt(weights)[:, None]
        if shortest and A.shape[1] + intercept > len(A):
            lengths = column_lengths(A)
            lengths[lengths == 0] = 1
            transform = minimum_norm(A / lengths, A[:, :0])[1] / lengths[:, None]
        else:
            offsets = centre.rough * math.sqrt(total / len(A)) if centre else 0
            basis = basis_of(A, offsets, most=len(A) - intercept)
            transform = np.zeros((A.shape[1], len(basis.kept)))
            transform[basis.kept] = basis.whitener
        return cls((centre.rough, centre.rest) if centre else None, transform, 1 / math.sqrt(total)), A

    @property
    def centre(self) -> Centre | None:
        return Centre(*self.means) if self.means else None

    def centred(self, X: Floats) -> Floats:
        return centre.removed_from(X) if (centre := self.centre) else np.asfortranarray(X)

    def columns(self, X: Floats) -> Floats:
        return self._columns(self.centred(X))

    def _columns(self, A: Floats) -> Floats:
        intercept = int(self.means is not None)
        by_column = np.empty((intercept + self.transform.shape[1], len(A)))
        by_column[:intercept] = self.constant
        np.matmul(self.transform.T, A.T, out=by_column[intercept:])
        return by_column.T

    def combined(self, X: Floats, coordinates: Floats) -> Floats:
        """`columns(X) @ coordinates`, without the columns."""
        if not self.means:
            return self.centred(X) @ (self.transform @ coordinates)
        return np.asarray(
            self.centred(X) @ (self.transform @ coordinates[1:]) + self.constant * coordinates[0]
        )

    def in_original_units(self, coordinates: Floats) -> Floats:
        """Coefficients of the original columns, the intercept first. Works on a matrix of them too."""
        if not (centre := self.centre):
            return self.transform @ coordinates
        slopes = self.transform @ coordinates[1:]
        return np.concatenate([self.constant * coordinates[:1] - centre.mean @ slopes, slopes])
