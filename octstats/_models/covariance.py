"""The covariances of a discriminant, as whiteners: a W with W W' = inverse covariance, and its log det."""

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from .._arrays import EPS, Array, Floats, Ints
from .._core.errors import BadValue
from .basis import basis_of, column_lengths, rounding_noise, whiteners_of

# Where a class does not vary at all, it is given this share of the variance of all rows.
VARIANCE_FLOOR = 1e-10
# A class's mean brings this many times its own rounding into the rows that it is taken from.
_MEAN_ROUNDING = 16
_MOST_SHRUNK_COLUMNS = 5000
_LONG_ROW = 16
# Up to this size a temporary copy of the rows costs less than a call for each class.
FEW_NUMBERS = 2**14

Shape = tuple[Floats, float]
"""A whitener, which is a vector if the covariance is diagonal, and the log determinant."""


class Group(NamedTuple):
    """Rows less their class's mean, each times the root of its weight: covariance = rows' rows / divisor."""

    rows: Floats
    divisor: float
    most_rank: int

    def shrunk(self, gamma: float) -> "Group":
        """(1 - gamma) of the covariance and gamma of its diagonal, by a row more for each column."""
        if self.rows.shape[1] > _MOST_SHRUNK_COLUMNS:
            raise BadValue(
                f"a Gamma between 0 and 1 takes at most {_MOST_SHRUNK_COLUMNS:,} columns; filter them "
                "first, or give 'DiscrimType', 'diagLinear' or 'pseudoLinear'"
            )
        diagonal = math.sqrt(gamma) * np.diag(column_lengths(self.rows))
        return Group(np.vstack([math.sqrt(1 - gamma) * self.rows, diagonal]), self.divisor, len(diagonal))


class Scatter:
    """The rows of the classes that occur, sorted by class and centred within it."""

    def __init__(self, X: Floats, codes: Ints, weights: Floats | None) -> None:
        counts = np.bincount(codes)
        # Small integers sort in linear time.
        order = (codes.astype(np.uint8) if len(counts) <= 2**8 else codes).argsort(kind="stable")
        self.classes: Ints = counts.nonzero()[0]
        self.counts = counts = counts[self.classes]
        self._ends = [0, *accumulate(counts.tolist())]
        starts = np.array(self._ends[:-1])
        # One layout, whatever the caller's, keeps the last bits the same. numpy is slow along short rows.
        rows = X.take(order, 0) if X.flags.c_contiguous else X.T.take(order, 1).T
        columns = (np.asfortranarray(rows) if X.shape[1] < _LONG_ROW else np.ascontiguousarray(rows)).T
        # Measured from a row of its class, a constant column is exactly 0, and an offset costs no digits.
        firsts = columns[:, starts]
        self._subtract(columns, firsts)
        w = self._weights = None if weights is None else weights[order] / weights.mean()
        self.totals: Array = counts if w is None else np.add.reduceat(w, starts)
        shifts = np.add.reduceat(columns if w is None else columns * w, starts, 1) / self.totals
        self._subtract(columns, shifts)
        if w is not None:
            columns *= np.sqrt(w)
        self.rows: Floats = columns.T
        self.divisors: Array = self.totals - (
            1 if w is None else np.add.reduceat(w * w, starts) / self.totals
        )
        """They make a class's covariance unbiased: n - 1, for equal weights."""
        self.centres: Floats = (firsts + shifts).T
        self.origin: Floats = self.totals @ self.centres / len(X)
        self.means: Floats = firsts.T - self.origin + shifts.T
        """The centres less `origin`, which is the mean of all rows, with all their digits."""

    def _subtract(self, columns: Floats, by_class: Floats) -> None:
        if columns.size <= FEW_NUMBERS:
            columns -= by_class.repeat(self.counts, 1)
            return
        for place, (start, end) in enumerate(pairwise(self._ends)):
            columns[:, start:end] -= by_class[:, place, None]

    @property
    def members(self) -> list[Group]:
        # The divisor of a single row is 0, whatever rounding made of its weight.
        return [
            Group(self.rows[start:end], divisor * (end - start > 1), end - start - 1)
            for (start, end), divisor in zip(pairwise(self._ends), self.divisors.tolist())
        ]

    @property
    def pooled(self) -> Group:
        rank = len(self.rows) - len(self.classes)
        return Group(self.rows, sum(self.divisors.tolist()) * (rank > 0), rank)

    def variances(self) -> Floats:
        """Shape (classes, columns); 0 for a class of one row."""
        squares = np.add.reduceat(np.square(self.rows), self._ends[:-1])
        return np.asarray(squares / np.maximum(self.divisors, EPS)[:, None])

    @property
    def magnitudes(self) -> Floats:
        """Of what was subtracted from each column, whose rounding stays behind."""
        return np.asarray(np.abs(self.origin) + np.maximum.reduce(np.abs(self.means)) * _MEAN_ROUNDING)

    def about_origin(self) -> Floats:
        means = (self.means - self.totals @ self.means / len(self.rows)).T.repeat(self.counts, 1)
        return np.asarray(self.rows + (means if self._weights is None else means * np.sqrt(self._weights)).T)


def _varying_lengths(rows: Floats, magnitudes: Floats) -> Floats:
    """Column lengths, with 0 for one that is only rounding."""
    lengths = column_lengths(rows)
    return np.where(lengths > rounding_noise(lengths, magnitudes, len(rows)), lengths, 0)


def flat_columns(group: Group, magnitudes: Floats) -> Ints:
    return np.flatnonzero(_varying_lengths(group.rows, magnitudes) == 0)


def easy_shapes(groups: list[Group], magnitudes: Floats) -> tuple[Floats, Floats] | None:
    """The whiteners and log determinants of full covariances, all at once, if all are far from singular."""
    rows, divisors, ranks = zip(*groups)
    if min(ranks) < len(magnitudes):
        return None
    with np.errstate(all="ignore"):
        grams = np.array([own.T @ own for own in rows])
    if (whiteners := whiteners_of(grams, max(map(len, rows)), magnitudes)) is None:
        return None
    whiteners *= np.sqrt(divisors)[:, None, None]
    return whiteners, -2 * np.add.reduce(np.log(whiteners.diagonal(0, 1, 2)), 1)


def regular_shape(group: Group, magnitudes: Floats, diagonal: bool) -> Shape | None:
    """None if the covariance is singular."""
    rows, width = group.rows, group.rows.shape[1]
    if diagonal:
        if not (lengths := _varying_lengths(rows, magnitudes)).all():
            return None
        whitener = math.sqrt(group.divisor) / lengths
        return whitener, -2 * float(np.log(whitener).sum())
    # A column of zeros is the commonest cause, and needs no factoring to find.
    if width > group.most_rank or not rows.any(axis=0).all():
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
    """A W for which W W' is the pseudo-inverse of A'A, from the small matrix AA' of wide rows A.

    With AA' = U diag(v) U', W is A'U / v, over the v that are more than rounding.
    """
    values, axes = np.linalg.eigh(rows @ rows.T)
    kept = values > max(rows.shape) * EPS * values[-1]
    return np.asarray(rows.T @ (axes[:, kept] / values[kept]))


def _pseudo_inverse(group: Group, magnitudes: Floats, scales: Floats) -> Shape:
    """Of the correlations, for more columns than the rows can support. A flat column keeps the floor."""
    lengths = _varying_lengths(group.rows, magnitudes)
    inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    whitener = inverse[:, None] * _inverse_root(group.rows * inverse) * math.sqrt(max(group.divisor, 0))
    flat = np.flatnonzero((lengths == 0) & (scales > 0))
    floors = np.zeros((len(lengths), len(flat)))
    floors[flat, np.arange(len(flat))] = scales[flat] / math.sqrt(VARIANCE_FLOOR)
    return np.hstack([whitener, floors]), 0.0
