"""The test error of every subset, by Gaussian elimination that keeps both branches.

G and H are the cross products of [columns, y] over a set's training and test rows. Leaving the first column
out drops its row and column from both. Taking it in subtracts a_j = G_0j / G_00 times it from each column j:

    G_ij <- G_ij - a_i G_0j,    H_ij <- H_ij - a_i h_j - h_i a_j,    h = H_0 - a H_00 / 2

and the test error is then H_yy. The matrices shrink as the nodes double, so a subset costs O(1) for each set.
"""

from dataclasses import dataclass

import numpy as np

from ...._arrays import Array, Floats, Ints, Mask
from .shortlist import Shortlist

# Batches of nodes are split beyond this many numbers, which keeps them in cache and bounds the memory.
_BATCH_CELLS = 2**16


@dataclass(frozen=True)
class _Nodes:
    train: Floats
    """Shape (columns, columns, sets, nodes)."""
    test: Floats
    keys: Ints
    members: Array

    def __getitem__(self, nodes: slice | Mask) -> "_Nodes":
        return _Nodes(self.train[..., nodes], self.test[..., nodes], self.keys[nodes], self.members[nodes])


def _pivoted(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    multiples = train[0, 1:] / train[0, 0]
    crossed = multiples[:, None] * (test[0, 1:] - 0.5 * test[0, 0] * multiples)
    return train[1:, 1:] - multiples[:, None] * train[0, 1:], test[1:, 1:] - crossed - crossed.swapaxes(0, 1)


def by_enumeration(
    train: Floats, test: Floats, slack: float, included: Mask, units: Ints, shortlist: Shortlist
) -> None:
    """`train` and `test` have shape (sets, columns, columns), for the columns of `units` and then y."""
    widths, keys, bits = shortlist.widths[units], shortlist.keys[units], shortlist.packed(units)
    y = slice(widths.sum() - train.shape[1], None)
    # Past these keys a node has no room for one more unit, and room for only one.
    full, last = (shortlist.most - room for room in (0, 1))
    singles_from = len(widths) - int(np.argmax(np.append(widths[::-1] > 1, True)))

    def finish(nodes: _Nodes, first: int) -> None:
        """One more column each needs only the diagonals, and the products with y."""
        squares, tested = (np.einsum("iijk->ijk", side)[: y.start] for side in (nodes.train, nodes.test))
        slopes = nodes.train[y, : y.start] / squares
        changes = (slopes * (slopes * tested - 2 * nodes.test[y, : y.start])).sum(axis=(0, 2))
        shortlist.offer(
            (changes + np.einsum("iijk->k", nodes.test[y, y])).ravel(),
            slack,
            (keys[first:, None] + nodes.keys).ravel(),
            (bits[first:, None] | nodes.members).reshape(-1, bits.shape[1]),
        )

    root = (side.transpose(1, 2, 0)[..., None].copy() for side in (train, test))
    start = _Nodes(
        next(root), next(root), shortlist.keys[included].sum(keepdims=True), np.packbits(included)[None]
    )
    waiting = [(0, start)]
    while waiting:
        place, nodes = waiting.pop()
        if place == len(units) - 1 >= singles_from:
            finish(nodes, place)
            continue
        if nodes.train.size > _BATCH_CELLS and (half := len(nodes.keys) // 2):
            # The fuller subsets go first: they end soonest, so few large matrices wait.
            waiting += [(place, nodes[:half]), (place, nodes[half:])]
            continue
        width, products = widths[place], (nodes.train, nodes.test)
        for _ in range(width):
            products = _pivoted(*products)
        taken = _Nodes(*products, nodes.keys + keys[place], nodes.members | bits[place])
        shortlist.offer(np.einsum("iijk->k", taken.test[y, y]), slack, taken.keys, taken.members)
        if place == len(units) - 1:
            continue
        sizes, ends_early = taken.keys // shortlist.key_of_size, place + 1 >= singles_from
        if not (going := sizes < (last if ends_early else full)).all():
            if ends_early and (ending := sizes == last).any():
                finish(taken if ending.all() else taken[ending], place + 1)
            taken = taken[going]
        both = _Nodes(
            np.concatenate([nodes.train[width:, width:], taken.train], axis=3),
            np.concatenate([nodes.test[width:, width:], taken.test], axis=3),
            np.concatenate([nodes.keys, taken.keys]),
            np.concatenate([nodes.members, taken.members]),
        )
        waiting.append((place + 1, both))
