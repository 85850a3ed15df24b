"""What dependent columns cost a search of all subsets, judged from their correlation matrix in each set."""

import math

import numpy as np

from ...._arrays import Floats, Ints
from ...._search.exhaustive import subset_count

# An open column may magnify rounding errors this much. The slack is then about 1e-7 of y's squares.
MOST_INFLATION = 1e7
# A smaller entry in the projection on the null space does not link two columns.
_SMALLEST_LINK = 1e-4


def units_at_fault(inverse: Floats, reach: Floats, unit_of: Ints) -> Ints:
    """Few units without which no column's variance inflation, times its `reach`, is too high.

    Leaving column j out of a matrix takes A_j A_j' / A_jj from its inverse A.
    """
    faults: list[int] = []
    while True:
        inflation = np.nan_to_num(np.abs(inverse.diagonal(0, 1, 2)) * reach, nan=np.inf).max(axis=0)
        inflation[np.isin(unit_of, faults)] = 0
        if inflation.max() < MOST_INFLATION:
            return np.array(faults, dtype=np.intp)
        faults.append(unit_of[inflation.argmax()])
        for column in (unit_of == faults[-1]).nonzero()[0]:
            row = inverse[:, column]
            inverse = inverse - row[:, :, None] * (row / row[:, column, None])[:, None]


def branches(grams: Floats, unit_of: Ints, most: int) -> tuple[int, int]:
    """How many subtrees with at most `most` included units it takes to part the dependent columns, roughly,
    and how many columns add no rank.

    The null space splits the units into tangles. One of m units that lacks r ranks is parted once r of them
    are excluded, which takes about as many branches as it has subsets of at most r.
    """
    from scipy.sparse.csgraph import connected_components

    values, vectors = np.linalg.eigh(grams)
    null = vectors * (values * MOST_INFLATION < 1)[:, None]
    projections = null @ null.transpose(0, 2, 1)
    links = (np.abs(projections) > _SMALLEST_LINK).any(axis=0) | (unit_of[:, None] == unit_of)
    count, tangles = connected_components(links)
    lacking = (projections.diagonal(0, 1, 2) @ (tangles[:, None] == np.arange(count))).max(axis=0).round()
    shapes = [(len(set(unit_of[tangles == own])), int(lacking[own])) for own in lacking.nonzero()[0]]
    parted = math.prod(subset_count(*shape) for shape in shapes)
    return min(parted, subset_count(sum(units for units, _ in shapes), most)), int(lacking.sum())
