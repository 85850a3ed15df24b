"""The covariances of a discriminant, as whiteners: a W with W W' = inverse covariance, and its log det."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .._arrays import EPS, Floats, Ints
from .._core.data import take_rows
from .basis import basis_of, column_lengths, rounding_noise

# Where a class does not vary at all, it is given this share of the variance of all rows.
VARIANCE_FLOOR = 1e-10
# A class's mean brings this many times its own rounding into the rows that it is taken from.
_MEAN_ROUNDING = 16

Shape = tuple[Floats, float]
"""A whitener, which is a vector if the covariance is diagonal, and the log determinant."""


@dataclass
class Group:
    """Rows less their class's mean, each times the root of its weight: covariance = rows' rows / divisor."""

    rows: Floats
    divisor: float
    most_rank: int

    def shrunk(self, gamma: float) -> "Group":
        """(1 - gamma) of the covariance and gamma of its diagonal, by a row more for each column."""
        diagonal = math.sqrt(gamma) * np.diag(column_lengths(self.rows))
        return Group(np.vstack([math.sqrt(1 - gamma) * self.rows, diagonal]), self.divisor, len(diagonal))


class Scatter:
    """The rows of the classes that occur, sorted by class and centred within it."""

    def __init__(self, X: Floats, codes: Ints, weights: Floats | None) -> None:
        counts = np.bincount(codes)
        self.classes: Ints = counts.nonzero()[0]
        self.counts: Ints = counts[self.classes]
        # Small integers sort in linear time.
        order = codes.astype(np.min_scalar_type(len(counts))).argsort(kind="stable")
        self.rows: Floats = np.ascontiguousarray(take_rows(X, order))
        self._weights = np.ones(len(X)) if weights is None else weights[order] / weights.mean()
        self.totals: Floats = np.empty(len(self.classes))
        firsts, shifts = np.empty((2, len(self.classes), X.shape[1]))
        self.members: list[Group] = []
        for place, (start, end) in enumerate(pairwise([0, *self.counts.cumsum().tolist()])):
            rows, w = self.rows[start:end], self._weights[start:end]
            total = self.totals[place] = len(w) if weights is None else w.sum()
            # Measured from a row, a constant column is exactly 0, and a large offset costs no digits.
            firsts[place] = rows[0]
            rows -= firsts[place]
            shifts[place] = w @ rows / total
            rows -= shifts[place]
            if weights is not None:
                rows *= np.sqrt(w)[:, None]
            # Unbiased for any weights; n - 1 for equal ones.
            divisor = len(w) - 1 if weights is None else float(total - w @ w / total)
            self.members.append(Group(rows, divisor, len(w) - 1))
        self.origin: Floats = firsts[0] + self.totals @ (firsts - firsts[0] + shifts) / len(X)
        self.means: Floats = firsts - self.origin + shifts
        """Less `origin`, which is the mean of all rows."""

    @property
    def pooled(self) -> Group:
        divisor = sum(member.divisor for member in self.members)
        return Group(self.rows, divisor, len(self.rows) - len(self.members))

    @property
    def magnitudes(self) -> Floats:
        """Of what was subtracted from each column, whose rounding stays behind."""
        return np.asarray(np.abs(self.origin) + np.abs(self.means).max(axis=0) * _MEAN_ROUNDING)

    def about_origin(self) -> Floats:
        means = self.means - self.totals @ self.means / len(self.rows)
        return np.asarray(self.rows + np.sqrt(self._weights)[:, None] * means.repeat(self.counts, axis=0))


def _varying_lengths(rows: Floats, magnitudes: Floats) -> Floats:
    """Column lengths, with 0 for one that is only rounding."""
    lengths = column_lengths(rows)
    return np.where(lengths > rounding_noise(lengths, magnitudes, len(rows)), lengths, 0)


def flat_columns(group: Group, magnitudes: Floats) -> Ints:
    return np.flatnonzero(_varying_lengths(group.rows, magnitudes) == 0)


def regular_shape(group: Group, magnitudes: Floats, diagonal: bool) -> Shape | None:
    """None if the covariance is singular."""
    rows, width = group.rows, group.rows.shape[1]
    if diagonal:
        if not (lengths := _varying_lengths(rows, magnitudes)).all():
            return None
        whitener = math.sqrt(group.divisor) / lengths
        return whitener, -2 * float(np.log(whitener).sum())
    # A column of zeros is the commonest cause, and needs no factoring to find. Its first row gives it away.
    if width > group.most_rank or not (rows[0].all() or rows.any(axis=0).all()):
        return None
    if len((basis := basis_of(rows, magnitudes)).kept) < width:
        return None
    whitener = math.sqrt(group.divisor) * basis.whitener
    return whitener, -2 * float(np.log(np.abs(whitener.diagonal())).sum())


def floored_shapes(scatter: Scatter, groups: list[Group], diagonal: bool, shrunk: bool) -> list[Shape]:
    """Leave out the columns that add no rank, and give what is still flat a tiny variance.

    With T whitening all rows, a group's covariance S has T'ST = V diag(v) V'. Its whitener is
    T V / sqrt(max(v, floor)), so the floor does not depend on the units of the columns.
    """
    A = scatter.about_origin()
    lengths = _varying_lengths(A, scatter.origin)
    varying = lengths.nonzero()[0]
    scales = np.zeros(len(lengths))
    scales[varying] = math.sqrt(len(A)) / lengths[varying]
    if diagonal:
        return [_floored(np.square(group.rows * scales).sum(axis=0), scales, group) for group in groups]
    is_wide = len(varying) > scatter.pooled.most_rank
    if shrunk:
        overall = np.diag(scales)[:, varying]
    elif is_wide and len(groups) == 1:
        return [_pseudo_inverse(groups[0], scatter.magnitudes, scales)]
    elif is_wide:
        # Leaving out the later columns would waste most of them, so all share in the directions that vary.
        overall = scales[:, None] * _inverse_root(A * scales) * math.sqrt(len(A))
    else:
        basis = basis_of(A[:, varying], scatter.origin[varying], most=len(A) - 1)
        overall = np.zeros((A.shape[1], len(basis.kept)))
        overall[varying[basis.kept]] = basis.whitener * math.sqrt(len(A))
    shapes = []
    for group in groups:
        squares, axes = np.linalg.eigh((white := group.rows @ overall).T @ white)
        shapes.append(_floored(squares, overall @ axes, group))
    return shapes


def _floored(squares: Floats, directions: Floats, group: Group) -> Shape:
    variances = np.maximum(squares / (group.divisor if group.divisor > 0 else 1), VARIANCE_FLOOR)
    return directions / np.sqrt(variances), float(np.log(variances).sum())


def _inverse_root(rows: Floats) -> Floats:
    """A W for which W W' is the pseudo-inverse of rows' rows."""
    _, values, axes = np.linalg.svd(rows, full_matrices=False)
    # Directions below the root of the precision would have a variance that is only rounding.
    kept = values > math.sqrt(EPS) * values.max(initial=0)
    return np.asarray(axes[kept].T / values[kept])


def _pseudo_inverse(group: Group, magnitudes: Floats, scales: Floats) -> Shape:
    """Of the correlations, for more columns than the rows can support. A flat column keeps the floor."""
    lengths = _varying_lengths(group.rows, magnitudes)
    inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    whitener = inverse[:, None] * _inverse_root(group.rows * inverse) * math.sqrt(max(group.divisor, 0))
    flat = np.flatnonzero((lengths == 0) & (scales > 0))
    floors = np.zeros((len(lengths), len(flat)))
    floors[flat, np.arange(len(flat))] = scales[flat] / math.sqrt(VARIANCE_FLOOR)
    return np.hstack([whitener, floors]), 0.0
