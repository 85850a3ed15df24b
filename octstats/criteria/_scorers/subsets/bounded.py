"""The least residual sum of squares of each size, by branch and bound, many nodes at a time.

Furnival and Wilson (1974), "Regressions by leaps and bounds": no subset fits better than a set that holds it.
A node is such a set, some of whose columns are fixed. With A the inverse Gram matrix of the others and b
their coefficients, dropping column j costs c_j = b_j^2 / A_jj, and dropping a set D costs

    b_D' inv(A_DD) b_D  >=  2 x'b - x'Ax  for any x that is 0 outside D.

Scale A to a unit diagonal and turn the signs so that b >= 0. Then x'Ax <= sum of g_j x_j^2, where g_j sums
the positive entries of row j (as in Gershgorin's theorem), and x_j = b_j / g_j shows that D costs at least
the sum of its c_j / g_j. It also costs at least its largest c_j. A node is pruned if, at every size, these
bounds exceed the best subset known. Otherwise its costliest column is either dropped or fixed.
"""

from dataclasses import dataclass

import numpy as np

from ...._arrays import Array, Floats, Ints, Mask
from ...._search.exhaustive import subset_count
from .shortlist import Shortlist

# Batches of nodes are split beyond this many numbers, which keeps them in cache and bounds the memory.
_BATCH_CELLS = 2**17
# The walk that finds the first bounds sweeps each column many times, and its errors add up.
_WALK_SLACK = 16
# Enumerating a subset takes as long as this many numbers of the nodes do; and so many take no time at all.
_CELLS_PER_SUBSET, _FREE_CELLS = 8, 2**20


@dataclass(frozen=True)
class _Nodes:
    inverse: Floats
    """Shape (nodes, open columns, open columns)."""
    slopes: Floats
    places: Ints
    """Which of the units each open column is."""
    squares: Floats
    keys: Ints
    members: Array

    def __getitem__(self, nodes: slice | Ints) -> "_Nodes":
        return _Nodes(*(field[nodes] for field in vars(self).values()))


def _walked_bounds(gram: Floats, slack: float) -> Floats:
    """A low sum of squares for each size, from a walk up and down that swaps columns while that helps."""
    table, width = gram.copy(), len(gram) - 1
    inside, least = np.zeros(width, dtype=bool), np.full(width + 1, np.inf)

    def sweep(adding: bool) -> None:
        # A swept column has a negative diagonal, so one formula gives the change either way.
        gains = np.square(table[-1, :-1]) / table.diagonal()[:-1]
        column = np.where(inside != adding, gains, -np.inf).argmax()
        pivot, row = table[column, column], table[column].copy()
        table[:] -= np.outer(row, row / pivot)
        table[column] = table[:, column] = row / abs(pivot)
        table[column, column], inside[column] = -1 / pivot, adding
        least[inside.sum()] = min(least[inside.sum()], table[-1, -1])

    for adding in (True, False):
        for step in range(width):
            sweep(adding)
            before = np.inf
            while step < width - 1 and table[-1, -1] < before - slack:
                before = table[-1, -1]
                for turn in (adding, not adding, not adding, adding):
                    sweep(turn)
    return least


def by_bounds(gram: Floats, slack: float, included: Mask, units: Ints, shortlist: Shortlist) -> bool:
    """`gram` holds the cross products of the one column of each of `units`, and then of the response.

    Gives up, with False, once it has taken as long as enumerating the subsets would.
    """
    budget = max(
        _CELLS_PER_SUBSET * subset_count(len(units), shortlist.most - int(included.sum())), _FREE_CELLS
    )
    width, step, bits = len(units), shortlist.key_of_size + 1, shortlist.packed(units)
    scales = np.append(gram.diagonal()[:-1] ** -0.5, 1)
    gram = gram * scales * scales[:, None]
    keys = shortlist.keys[included].sum() + step * np.arange(width + 1)
    shortlist.tighten(_walked_bounds(gram, slack), _WALK_SLACK * slack, keys)
    inverse = np.linalg.inv(gram[:-1, :-1])
    slopes = np.linalg.solve(gram[:-1, :-1], gram[-1, :-1])
    squares = np.array([gram[-1, -1] - slopes @ gram[-1, :-1]])
    members = np.bitwise_or.reduce(bits, keepdims=True) | np.packbits(included)
    shortlist.offer(squares, slack, keys[-1:], members)
    waiting = [_Nodes(inverse[None], slopes[None], np.arange(width)[None], squares, keys[-1:], members)]
    while waiting:
        nodes = waiting.pop()
        if nodes.inverse.size > _BATCH_CELLS and (half := len(nodes.keys) // 2):
            waiting += [nodes[half:], nodes[:half]]
            continue
        if (budget := budget - nodes.inverse.size) < 0:
            return False
        costs = np.square(nodes.slopes) / nodes.inverse.diagonal(0, 1, 2)
        # What dropping 1, 2, ... columns may cost. The set of included units alone is no business of ours.
        fewer = nodes.keys[:, None] - step * np.arange(1, costs.shape[1] + 1)
        room = (
            np.where(fewer > keys[0], shortlist.bounds(fewer), -np.inf) - (nodes.squares - 2 * slack)[:, None]
        )
        alive = (_least_costs(nodes.inverse, nodes.slopes, costs) <= room).any(axis=1).nonzero()[0]
        if len(alive):
            children = _children(nodes[alive], costs[alive], step, bits)
            dropped = slice(len(alive), None)
            new = children.keys[dropped] > keys[0]
            shortlist.offer(
                children.squares[dropped][new],
                slack,
                children.keys[dropped][new],
                children.members[dropped][new],
            )
            if children.slopes.shape[1]:
                waiting.append(children)
    return True


def _least_costs(inverse: Floats, slopes: Floats, costs: Floats) -> Floats:
    """For each node, at most the cost of dropping any 1, 2, ... columns."""
    scales = np.copysign(inverse.diagonal(0, 1, 2) ** -0.5, slopes)
    # The positive part of a number is the mean of it and its size.
    signed = (inverse @ scales[:, :, None])[:, :, 0] * scales
    unsigned = (np.abs(inverse) @ np.abs(scales)[:, :, None])[:, :, 0] * np.abs(scales)
    sums = np.sort(2 * costs / (signed + unsigned), axis=1).cumsum(axis=1)
    return np.asarray(np.maximum(np.sort(costs, axis=1), sums))


def _children(nodes: _Nodes, costs: Floats, step: int, bits: Array) -> _Nodes:
    """Each node with its costliest column fixed, and then each with it dropped. Overwrites `nodes`."""
    each, column = np.arange(len(costs)), costs.argmax(axis=1)
    inverse, slopes, places = nodes.inverse, nodes.slopes, nodes.places
    row, slope, place = inverse[each, column], slopes[each, column], places[each, column]
    pivot = row[each, column]
    # The last column takes the place of the one that goes.
    for array in (inverse, inverse.transpose(0, 2, 1), slopes, places, row):
        array[each, column] = array[:, -1]
    inverse, slopes, places, row = inverse[:, :-1, :-1], slopes[:, :-1], places[:, :-1], row[:, :-1]
    multiples = row / pivot[:, None]
    return _Nodes(
        np.concatenate([inverse, inverse - np.einsum("ij,ik->ijk", multiples, row)]),
        np.concatenate([slopes, slopes - multiples * slope[:, None]]),
        np.concatenate([places, places]),
        np.concatenate([nodes.squares, nodes.squares + costs[each, column]]),
        np.concatenate([nodes.keys, nodes.keys - step]),
        np.concatenate([nodes.members, nodes.members ^ bits[place]]),
    )
