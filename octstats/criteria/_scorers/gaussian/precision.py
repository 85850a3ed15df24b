"""How each move of a step changes the inverse of a covariance C, for a stack of them by set and group.

On the selected columns S let W W' = inv(C). A move of the columns B changes that by U U' (the inverse of a
partitioned matrix: Rao, Linear Statistical Inference and Its Applications, 1b), where R R' = inv(D):

    adding:    + U U',  U = [-inv(C_SS) C_SB; I] R,  D = C_BB - C_BS inv(C_SS) C_SB
    removing:  - U U',  U = inv(C)_SB R,             D = inv(C)_BB

So a row's squared distance changes by |x'U|^2, and log det C by log det D.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...._arrays import Floats, Ints
from ...._models.basis import inverses


class Layout(NamedTuple):
    """The entries of a covariance that a step needs, as one vector.

    The columns are `size` selected ones, and then `blocks` added ones of `depth` columns each. The entries
    are each selected column with all columns, and then each block with itself.
    """

    size: int
    blocks: int
    depth: int

    @property
    def width(self) -> int:
        return self.size + self.blocks * self.depth

    @property
    def diagonal(self) -> Ints:
        added = np.arange(self.blocks * self.depth)
        inner = self.size * self.width + added * self.depth + added % self.depth
        return np.concatenate([np.arange(self.size) * (self.width + 1), inner])

    def products(self, rows: Floats, weights: Floats) -> Floats:
        """Summed over `rows` (sets, rows, columns) with each of `weights` (sets, groups, rows)."""
        sets, groups, length = weights.shape
        left = weights[:, :, None] * rows[:, None, :, : self.size].swapaxes(2, 3)
        cross = (left.reshape(sets, -1, length) @ rows).reshape(sets, groups, -1)
        added = rows[..., self.size :].reshape(sets, length, self.blocks, self.depth)
        inner = weights @ (added[..., None] * added[..., None, :]).reshape(sets, length, -1)
        return np.concatenate([cross, inner], axis=2)

    def unpacked(self, entries: Floats) -> tuple[Floats, Floats, Floats]:
        """C_SS, C_SB and each C_BB."""
        leading, end = entries.shape[:2], self.size * self.width
        cross = entries[..., :end].reshape(*leading, self.size, self.width)
        inner = entries[..., end:].reshape(*leading, self.blocks, self.depth, self.depth)
        return cross[..., : self.size], cross[..., self.size :], inner


class Update:
    """W, and for all moves R and the part of U on S. All is NaN where C is not positive definite."""

    def __init__(self, layout: Layout, covariances: Floats, removed: Ints | None) -> None:
        """`removed` has a row of places among the selected columns for each move, unless the moves add."""
        self.layout, self.adding = layout, removed is None
        chosen, cross, inner = layout.unpacked(covariances)
        lower = cholesky(chosen)
        self._W = W = _whiteners(lower)
        if removed is None:
            white: Floats = W.swapaxes(2, 3) @ cross
            # A product with an inverse is not backward stable, and D may be a small difference.
            white = white + W.swapaxes(2, 3) @ (cross - lower @ white)
            self._D: Floats = inner - _inner_products(white, white, layout.depth)
        else:
            white = W[:, :, removed.ravel()].swapaxes(2, 3)
            self._D = _inner_products(white, white, layout.depth)
        self._R = _whiteners(cholesky(self._D))
        self._U = _by_blocks((-W if self.adding else W) @ white, self._R)

    @property
    def size(self) -> int:
        """The number of columns after a move."""
        return self.layout.size + self.layout.depth * (1 if self.adding else -1)

    @property
    def log_volumes(self) -> Floats:
        own, moved = np.log(self._W.diagonal(0, 2, 3)), np.log(self._R.diagonal(0, 3, 4))
        return np.asarray(-2 * (own.sum(axis=2, keepdims=True) + moved.sum(axis=3)))

    def _after_moves(self, base: Floats, changes: Floats) -> Floats:
        """Overwrites `changes`, whose last axis runs over the columns of all blocks."""
        if (depth := self.layout.depth) > 1:
            changes = changes.reshape(*changes.shape[:-1], -1, depth) @ np.ones(depth)
        return np.asarray((np.add if self.adding else np.subtract)(base, changes, out=changes))

    def traces(self, scales: Floats) -> tuple[Floats, Floats]:
        """The sum over the columns of `scales` times the precision, before and after each move."""
        size, scales = self.layout.size, scales[:, :, None]
        base = (scales[..., :size] @ np.square(self._W)).sum(axis=3)
        changes: Floats = scales[..., :size] @ np.square(self._U)
        if self.adding:
            changes += _by_blocks(scales[..., size:], np.square(self._R))
        return base, self._after_moves(base, changes[:, :, 0])

    def _projected(self, rows: Floats) -> Floats:
        """x'U for all moves."""
        size = self.layout.size
        if not self.adding:
            return rows @ self._U
        projections = _by_blocks(rows[..., size:], self._R)
        if size:
            projections += rows[..., :size] @ self._U
        return projections

    def distances(self, rows: Floats, means: Floats) -> tuple[Floats, Floats]:
        """Squared, after each move; and the size of what was subtracted. Axes: set, class, row, move."""
        size, rows, means = self.layout.size, rows[:, None], means[:, :, None]
        white = (rows[..., :size] - means[..., :size]) @ self._W
        base = np.einsum("ijkl,ijkl->ijk", white, white)[..., None]
        changes, centres = self._projected(rows), self._projected(means)
        # Classes that share a covariance share the rows' projections.
        changes = np.subtract(changes, centres, out=changes if changes.shape[1] == centres.shape[1] else None)
        changes *= changes
        subtracted = base * (not self.adding)
        if not self.adding and self.layout.depth > 1:
            condition = (self._D.diagonal(0, 3, 4) * np.square(self._R).sum(axis=4)).sum(axis=3)
            subtracted = subtracted * condition[:, :, None]
        return self._after_moves(base, changes), subtracted

    def whitened(self, entries: Floats) -> tuple[Floats, Floats]:
        """For another covariance T: W'TW, and each move's U'TU."""
        chosen, cross, inner = self.layout.unpacked(entries)
        R, pulled = self._R, chosen @ self._U
        if self.adding:
            pulled += 2 * _by_blocks(cross, R)
        moved = _inner_products(self._U, pulled, self.layout.depth)
        if self.adding:
            moved += product(R.swapaxes(3, 4), product(inner, R))
        return self._W.swapaxes(2, 3) @ chosen @ self._W, (moved + moved.swapaxes(3, 4)) / 2


# numpy takes a stack of matrices one by one, so the helpers below treat 1 x 1 matrices as numbers.


def product(A: Floats, B: Floats) -> Floats:
    return A * B if A.shape[-1] == 1 else A @ B


def cholesky(stack: Floats) -> Floats:
    """The lower factor of each matrix, or NaN if it is not positive definite."""
    if stack.shape[-1] <= 1:
        return np.asarray(np.sqrt(stack))
    try:
        return np.linalg.cholesky(stack)
    except np.linalg.LinAlgError:
        factors = np.full(stack.shape, np.nan)
        for place in np.ndindex(stack.shape[:-2]):
            with suppress(np.linalg.LinAlgError):
                factors[place] = np.linalg.cholesky(stack[place])
        return factors


def _whiteners(lower: Floats) -> Floats:
    return 1 / lower if lower.shape[-1] <= 1 else inverses(lower.swapaxes(-1, -2))


def _in_blocks(A: Floats, depth: int) -> Floats:
    """From (..., rows, columns) to (..., blocks, rows, depth)."""
    return A.reshape(*A.shape[:-1], A.shape[-1] // depth, depth).swapaxes(-2, -3)


def _by_blocks(A: Floats, R: Floats) -> Floats:
    """Each block of columns of A times its matrix in R."""
    if R.shape[-1] == 1:
        return A * R[..., None, :, 0, 0]
    products = (_in_blocks(A, R.shape[-1]) @ R).swapaxes(-2, -3)
    return np.asarray(products.reshape(*products.shape[:-2], A.shape[-1]))


def _inner_products(A: Floats, B: Floats, depth: int) -> Floats:
    """A_b' B_b for each block b of columns."""
    if depth == 1:
        return np.asarray(np.einsum("...ij,...ij->...j", A, B)[..., None, None])
    return _in_blocks(A, depth).swapaxes(-1, -2) @ _in_blocks(B, depth)
