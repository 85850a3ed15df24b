"""Which columns of a matrix are independent, and an orthonormal basis for them.

With A = QR, the whitener W = inv(R) makes AW orthonormal, and WW' is the inverse of A'A. Column j of W is
the combination of columns 1..j that has length 1. If the columns' rounding errors, so combined, reach 1
as well, then what column j adds to those before it is only rounding, and it is dropped.

R comes from the Cholesky factor of A'A where that is accurate, and otherwise from Householder QR.
See Golub and Van Loan, Matrix Computations, chapter 5.
"""

import math
from dataclasses import dataclass

import numpy as np

from .._arrays import EPS, Floats, Ints, Mask
from .._core.pickling import stored

# Up to this variance inflation the Gram matrix, with one refinement, is as accurate as QR.
_GRAM_LIMIT = 1e6
# Sums of squares of anything shorter lose digits to underflow.
SMALLEST_LENGTH = 1e-140
# A column's error, in roundings of its centred length (from factoring) and of its offset (from storing it).
_LENGTH_ROUNDINGS, _OFFSET_ROUNDINGS = 16, 4
# The Gram matrix is used only where an offset's rounding is this far from deciding the rank.
_RANK_MARGIN = 1e3


@dataclass(frozen=True)
class Basis:
    kept: Ints
    """The columns that add rank to those before them."""
    whitener: Floats
    """Upper triangular; `A[:, kept] @ whitener` is orthonormal."""


@stored
@dataclass(frozen=True)
class Centre:
    """Column means in two parts, so that a large offset costs no digits."""

    rough: Floats
    rest: Floats

    def removed_from(self, X: Floats) -> Floats:
        # One layout, whatever the caller's, keeps the last bits the same.
        shifted: Floats = np.subtract(X, self.rough, order="F")
        shifted -= self.rest
        return shifted

    @property
    def mean(self) -> Floats:
        return self.rough + self.rest


def centred(X: Floats, weights: Floats | None = None) -> tuple[Floats, Centre]:
    shifted = np.array(X, order="F")
    means = []
    for _ in range(2):
        means.append(shifted.sum(axis=0) / len(X) if weights is None else weights @ shifted / weights.sum())
        shifted -= means[-1]
    return shifted, Centre(*means)


def rounding_noise(lengths: Floats, offsets: Floats | float, rows: int) -> Floats:
    """The length of the error in each column, from storing it with its offset and from factoring."""
    return np.asarray(
        EPS * math.sqrt(rows) * (_LENGTH_ROUNDINGS * lengths + _OFFSET_ROUNDINGS * np.abs(offsets))
    )


def squared_lengths(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def column_squares(A: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", A, A))


def column_lengths(A: Floats) -> Floats:
    """Euclidean lengths, safe from overflow and underflow."""
    largest = np.abs(A).max(axis=0, initial=0)
    scaled = A / np.where(largest > 0, largest, 1)
    return np.asarray(largest * np.sqrt(np.einsum("ij,ij->j", scaled, scaled)))


def gram_whitener(A: Floats, offsets: Floats | float = 0, penalty: float = 0) -> Floats | None:
    """The inverse Cholesky factor of A'A + penalty I, or None where only QR can be trusted."""
    with np.errstate(all="ignore"):
        gram = A.T @ A
    if penalty:
        gram.flat[:: len(gram) + 1] += penalty
    return whiteners_of(gram, len(A), offsets)


def whiteners_of(grams: Floats, rows: int, offsets: Floats | float = 0) -> Floats | None:
    """The same for Gram matrices of shape (..., p, p), or None unless all can be trusted."""
    if not grams.size:
        return grams
    with np.errstate(all="ignore"):
        lengths = np.sqrt(grams.diagonal(0, -2, -1))
        if not SMALLEST_LENGTH < lengths.min() <= lengths.max() < 1 / SMALLEST_LENGTH:
            return None
        try:
            whiteners = np.linalg.inv(np.linalg.cholesky(grams).swapaxes(-1, -2))
        except np.linalg.LinAlgError:
            return None
        # Row j of a whitener, times the length of column j, has that column's variance inflation as square.
        offset_weight = _RANK_MARGIN * _OFFSET_ROUNDINGS * EPS * math.sqrt(rows * _GRAM_LIMIT)
        weights = lengths + offset_weight * np.abs(offsets)
        return (
            whiteners if np.square(whiteners * weights[..., None]).sum(axis=-1).max() < _GRAM_LIMIT else None
        )


def triangular_factor(A: Floats) -> Floats:
    return np.asarray(np.linalg.qr(A, mode="r"))


def pivoted(R: Floats, noise: Floats, most: int) -> tuple[Basis, Floats]:
    """Drop each column of a triangular factor that the earlier ones explain to within their noise.

    Columns beyond `len(noise)` ride along. Returns the basis, and their coordinates in it.
    """
    kept, whitener, sound = np.arange(len(noise)), np.zeros((min(len(noise), len(R)),) * 2), 0
    dropped = np.flatnonzero(column_lengths(R[:, : len(noise)]) <= noise)
    while True:
        if len(dropped):
            kept, R, first = np.delete(kept, dropped), np.delete(R, dropped, axis=1), dropped[0]
            rest = triangular_factor(R[first:, first:])
            R = R[: first + len(rest)]
            R[first:, first:] = rest
        rank = min(len(kept), len(R), most)
        # The whitener of the columns that have passed stays as it is, and gains those up to the next doubt.
        new = slice(sound, _first_false(np.abs(R.diagonal()[:rank]) > noise[kept[:rank]]))
        whitener[new, new] = np.linalg.inv(R[new, new])
        whitener[:sound, new] = -whitener[:sound, :sound] @ R[:sound, new] @ whitener[new, new]
        sound += _first_false(noise[kept[: new.stop]] @ np.abs(whitener[: new.stop, new]) < 1)
        if sound == rank:
            return Basis(kept[:rank], whitener[:rank, :rank]), R[:rank, len(kept) :]
        dropped = np.array([sound])


def _first_false(flags: Mask) -> int:
    return len(flags) if flags.all() else int(flags.argmin())


def qr_basis(
    A: Floats, B: Floats, offsets: Floats | float, penalty: float, most: int
) -> tuple[Basis, Floats]:
    """By Householder QR: the basis of A with its penalty rows, and the coordinates of B in it."""
    width = A.shape[1]
    stacked = np.hstack([A, B])
    if penalty:
        stacked = np.vstack([stacked, math.sqrt(penalty) * np.eye(width, stacked.shape[1])])
    R = triangular_factor(stacked)
    return pivoted(
        R, rounding_noise(column_lengths(R[:, :width]), offsets, len(A)), width if penalty else most
    )


def basis_of(A: Floats, offsets: Floats | float = 0, penalty: float = 0, most: int | None = None) -> Basis:
    """`offsets` were subtracted from the columns; `most` is the highest rank that A can have."""
    most = len(A) if most is None else most
    whitener = gram_whitener(A, offsets, penalty) if penalty or A.shape[1] <= most else None
    if whitener is not None:
        return Basis(np.arange(A.shape[1]), whitener)
    return qr_basis(A, A[:, :0], offsets, penalty, most)[0]


def inverses(stack: Floats) -> Floats:
    """The inverse of each matrix, or NaN for a singular one."""
    try:
        return np.linalg.inv(stack)
    except np.linalg.LinAlgError:
        singular = (np.linalg.slogdet(stack)[0] == 0)[..., None, None]
        return np.where(singular, np.nan, np.linalg.inv(np.where(singular, np.eye(stack.shape[-1]), stack)))
