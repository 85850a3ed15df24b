"""Gaussian discriminant analysis."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Array, Floats, Ints
from .._core.data import float_vector
from .._core.errors import BadValue, shown
from .._core.labels import MISSING, encode
from .._core.scalars import one_of
from .basis import Centre, basis_of, centred, column_lengths, rounding_noise

# Where a class does not vary at all, it is given this share of the variance of all rows.
_VARIANCE_FLOOR = 1e-10


@dataclass(frozen=True)
class Kind:
    pooled: bool
    diagonal: bool
    uses_density: bool = True


KINDS = {
    "linear": Kind(pooled=True, diagonal=False),
    "quadratic": Kind(pooled=False, diagonal=False),
    "diaglinear": Kind(pooled=True, diagonal=True),
    "diagquadratic": Kind(pooled=False, diagonal=True),
    "mahalanobis": Kind(pooled=False, diagonal=False, uses_density=False),
}
kind_name = one_of(*KINDS)


class Singular(Exception):
    def __init__(self, group: int | None) -> None:
        self.group = group


def read_prior(prior: Any, levels: Array) -> Floats | None:
    """The probability of each class, or None for 'empirical'."""
    if isinstance(prior, str):
        empirical = one_of("empirical", "uniform")(prior, "prior, as text,") == "empirical"
        return None if empirical else np.full(len(levels), 1 / len(levels))
    if isinstance(prior, Mapping):
        if "group" not in prior or "prob" not in prior:
            raise BadValue("prior, as a struct, must have the fields group and prob")
        places, given = (
            encode(prior["group"], "prior.group").codes_in(levels),
            float_vector(prior["prob"], "prior.prob"),
        )
        if len(places) != len(given):
            raise BadValue(f"prior.group has {len(places)} classes but prior.prob has {len(given)}")
        listed = np.bincount(places[places != MISSING], minlength=len(levels))
        if (listed != 1).any():
            raise BadValue(f"prior.group must list the class {shown(levels[(listed != 1).argmax()])} once")
        weights = np.bincount(places[places != MISSING], given[places != MISSING]).astype(float)
    else:
        weights = float_vector(prior, "prior")
    if len(weights) != len(levels):
        raise BadValue(f"prior has {len(weights)} values for {len(levels)} classes")
    if not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
        raise BadValue(
            f"prior must be numbers of at least 0 with a positive sum, not {shown(weights.tolist())}"
        )
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class Discriminant:
    kind: Kind
    centre: Centre
    classes: Ints
    """The classes that have training rows."""
    prior: Floats
    means: Floats
    whiteners: list[Floats]
    """One if pooled, else one per class; vectors for the diagonal kinds."""
    log_volumes: Floats

    def costs(self, X: Floats) -> Floats:
        """For each class and row, -2 log(prior * density), or the squared Mahalanobis distance."""
        X = self.centre.removed_from(X).T
        means = self.means[:, :, None]

        def whitened(columns: Floats, whitener: Floats) -> Floats:
            return columns * whitener[:, None] if self.kind.diagonal else whitener.T @ columns

        if self.kind.pooled:
            X, means = whitened(X, self.whiteners[0]), whitened(means, self.whiteners[0])
        costs = np.empty((len(means), X.shape[1]))
        for place, mean in enumerate(means):
            gaps = X - mean if self.kind.pooled else whitened(X - mean, self.whiteners[place])
            costs[place] = np.einsum("ij,ij->j", gaps, gaps)
        if self.kind.uses_density:
            with np.errstate(divide="ignore"):
                costs += (self.log_volumes - 2 * np.log(self.prior) + len(X) * math.log(2 * math.pi))[:, None]
        return costs

    def predict(self, X: Floats) -> Ints:
        return np.asarray(self.classes[self.costs(X).argmin(axis=0)])


def fit_discriminant(
    X: Floats, codes: Ints, kind: Kind, prior: Floats | None, *, strict: bool
) -> Discriminant:
    """Fit with unbiased covariances. A singular one raises if `strict`, and is otherwise worked round."""
    counts = np.bincount(codes)
    classes = counts.nonzero()[0]
    A, centre = centred(X)
    members = [A[codes == code] for code in classes.tolist()]
    means = np.array([np.ones(len(rows)) @ rows / len(rows) for rows in members])
    for rows, mean in zip(members, means):
        rows -= mean
    if kind.pooled:
        groups = [(np.concatenate(members), len(A) - len(classes))]
    else:
        groups = [(rows, len(rows) - 1) for rows in members]
    magnitudes = np.abs(centre.rough) + np.abs(means).max(axis=0) * 16
    try:
        shapes = [
            _shape(rows, freedom, magnitudes, kind, place) for place, (rows, freedom) in enumerate(groups)
        ]
    except Singular:
        if strict:
            raise
        shapes = _floored_shapes(A, centre, groups, kind)
    whiteners, log_volumes = zip(*shapes)
    shares = counts[classes] / len(A) if prior is None else prior[classes]
    return Discriminant(kind, centre, classes, shares, means, list(whiteners), np.array(log_volumes))


def _shape(rows: Floats, freedom: int, magnitudes: Floats, kind: Kind, place: int) -> tuple[Floats, float]:
    """The whitener and the log determinant of the covariance of centred rows."""
    if kind.diagonal:
        lengths = column_lengths(rows)
        if (lengths > rounding_noise(lengths, magnitudes, len(rows))).all():
            whitener = math.sqrt(freedom) / lengths
            return whitener, -2 * float(np.log(whitener).sum())
    elif rows.shape[1] <= freedom and len((basis := basis_of(rows, magnitudes)).kept) == rows.shape[1]:
        whitener = math.sqrt(freedom) * basis.whitener
        return whitener, -2 * float(np.log(np.abs(whitener.diagonal())).sum())
    raise Singular(None if kind.pooled else place)


def _floored_shapes(
    A: Floats, centre: Centre, groups: list[tuple[Floats, int]], kind: Kind
) -> list[tuple[Floats, float]]:
    """Leave out the columns that add no rank, and give what is still flat a tiny variance."""
    if kind.diagonal:
        lengths = column_lengths(A)
        varies = lengths > rounding_noise(lengths, centre.rough, len(A))
        overall = np.where(varies, math.sqrt(len(A)), 0) / np.where(varies, lengths, 1)
    else:
        basis = basis_of(A, centre.rough, most=len(A) - 1)
        overall = np.zeros((A.shape[1], len(basis.kept)))
        overall[basis.kept] = basis.whitener * math.sqrt(len(A))
    shapes = []
    for rows, freedom in groups:
        if kind.diagonal:
            variances, directions = np.square(rows * overall).sum(axis=0), overall
        else:
            variances, axes = np.linalg.eigh((white := rows @ overall).T @ white)
            directions = overall @ axes
        variances = np.maximum(variances / max(freedom, 1), _VARIANCE_FLOOR)
        shapes.append((directions / np.sqrt(variances), float(np.log(variances).sum())))
    return shapes
