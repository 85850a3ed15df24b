"""Quick searches for the neighbours of all of a pool's test rows. Each says which answers it is unsure of.

Both list a few likely rows for each query, with a bound that no other row's distance is below. The k nearest
of the list are the true ones if the next of the list, and the bound, lie beyond them by more than rounding.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...._arrays import EPS, Floats, Ints, Mask
from ...._core.partition import slices
from ...._models.neighbours import (
    BLOCK,
    NEAR_TIE,
    SINGLE_UNDERFLOW,
    has_repeats,
    smallest,
    tree_query,
)
from ..pools import Pool

# In single precision (u = 2^-24), D = base + (x - q)^2 errs by a few u D, and by 4 u |q| sqrt(D) from storing
# x and q. Twice that is less than this times (D + q^2).
_SINGLE_ERROR = 2.0**-20
# A sum that is larger may have overflowed on its way.
_SINGLE_LARGEST = 1e37
# Whole numbers below this are exact in single precision, so their ties are real ones.
_SINGLE_EXACT = 2**24
# The distances that are held at once, from some test rows to all training rows.
_BASE_CELLS = 2**18
# A shortlist pays if it is at most this share of the rows.
_LONGEST_SHORTLIST = 1 / 4
# With m columns added to d, the k nearest come from about the k (rows / k)^(m / (d + m)) that were nearest.
# The best shortlist is the first times that, and has at least the second for each neighbour (measured).
_SHORTLIST_FACTOR, _LEAST_LISTED = 1.5, 6
# The second list is this many times as long.
_LONGER = 4
# Up to this length numpy sorts a row as fast as it partitions it.
_SORTED_AT_ONCE = 256


@dataclass(frozen=True)
class Rows:
    """Some columns of a pool's rows, less their middle values."""

    pool: Pool
    train: Floats
    test: Floats
    weights: Floats | None
    """Of the squared gaps, by set and column."""

    def weights_of(self, tests: slice) -> Floats:
        if self.weights is None:
            return np.ones(self.test[tests].shape)
        return self.weights[self.pool.testers[tests]]


def listed_nearest(rows: Rows, k: int) -> tuple[Ints, Mask]:
    """On few columns, in n log n time: the k nearest, by rank and test row, and the rows that are unsure."""
    pool, train = rows.pool, rows.train
    # Enough that k + 1 are usually left once those of the row's own set are struck out.
    share = pool.holds_out * (pool.sizes.max() - 1) / len(train)
    count = math.ceil((k + 1 + 3 * math.sqrt((k + 1) * share)) / (1 - share)) + pool.holds_out
    places, is_unsure = np.zeros((k, len(rows.test)), dtype=np.intp), np.ones(len(rows.test), dtype=bool)
    if 2 * count > len(train) or (train.shape[1] > 1 and has_repeats(train)):
        return places, is_unsure
    usual = np.ones(train.shape[1]) if rows.weights is None else np.median(rows.weights, axis=0)
    search = _beside if train.shape[1] == 1 else _in_tree
    for part in slices(len(rows.test), 16 * BLOCK // count):
        test, weights = rows.test[part], rows.weights_of(part)
        listed, bounds = search(train * np.sqrt(usual), test * np.sqrt(usual), count)
        # Striking out a set's own rows here lets all sets share one tree.
        distances = np.where(pool.owners.take(listed) == pool.testers[part, None], np.inf, 0)
        # By its own weights, no distance is less than this share of what it is by the usual ones.
        bounds *= np.where(usual > 0, weights / usual, 1).min(axis=1)
        for column, values in enumerate(train.T):
            gaps = values.take(listed) - test[:, column, None]
            distances += gaps * gaps * weights[:, column, None]
        found, values = _lowest(distances, k + 1)
        beyond = np.minimum(values[k], bounds)
        places[:, part] = listed.take(found[:k] + listed.shape[1] * np.arange(len(listed)))
        # Storing x and q moves a distance D by a few eps |q| sqrt(D).
        error = (NEAR_TIE + 4 * count * EPS) * (
            beyond + np.sqrt(beyond * (weights * test * test).sum(axis=1))
        )
        is_unsure[part] = ~(beyond - values[k - 1] > error + SINGLE_UNDERFLOW)
    return places, is_unsure


def _in_tree(train: Floats, test: Floats, count: int) -> tuple[Ints, Floats]:
    listed, distances = tree_query(train, test, count)
    return listed, distances[:, -1]


def _beside(train: Floats, test: Floats, count: int) -> tuple[Ints, Floats]:
    """On one column, the `count` rows on either side of each test row."""
    order = train[:, 0].argsort()
    values = np.concatenate([[-np.inf], train[order, 0], [np.inf]])
    starts = (values.searchsorted(test[:, 0]) - 1 - count).clip(0, len(order) - 2 * count)
    gaps = np.minimum(test[:, 0] - values[starts], values[starts + 2 * count + 1] - test[:, 0])
    return sliding_window_view(order, 2 * count)[starts], np.square(gaps)


def _lowest(distances: Floats, k: int) -> tuple[Ints, Floats]:
    """As `smallest`, with the rank as first axis, but the values lose as many bits as a place takes.

    Floats that are not negative sort as their bits do. With its place written into each one's last bits,
    a sort of integers, which numpy does with vector instructions, does the work of argsort.
    """
    width = distances.shape[-1]
    place_bits = (1 << (width - 1).bit_length()) - 1
    keys = distances.view(f"i{distances.itemsize}")
    keys &= ~place_bits
    keys |= np.arange(width, dtype=keys.dtype)
    if width > _SORTED_AT_ONCE:
        keys.partition(k - 1)
        keys = keys[..., :k]
    keys.sort()
    keys = keys[..., :k].transpose(-1, *range(keys.ndim - 1)).copy()
    return keys & place_bits, (keys & ~place_bits).view(distances.dtype)


def swept_votes(
    chosen: Rows, moved: Rows, adding: bool, largest: Floats, k: int, vote: Callable[[Ints, slice], Ints]
) -> tuple[Ints, Mask]:
    """By move and test row, the vote of the k nearest and whether it is unsure.

    Squared distances add up by column, so all moves share a base. New columns only add distance, so the rows
    that are nearest now usually hold the new neighbours. The other queries, and removals, try every row.
    `largest` bounds each move's distances if they are whole numbers, and is otherwise infinite.
    `moved` holds the first column of each move, then the second of each, and so on. `vote` takes places among
    the pool's rows, by rank, move and test row, and says which test rows those are.
    """
    shape, count = (len(largest), len(moved.test)), len(moved.train)
    predicted, is_unsure = np.empty(shape, dtype=np.intp), np.empty(shape, dtype=bool)
    columns = np.ascontiguousarray(moved.train.T, dtype=np.float32)
    powers = np.vstack([np.ones(count), chosen.train.T, np.square(chosen.train.T)])
    # A removal subtracts from the base what may be the column's widest gap, and errs in proportion.
    widest = 0 if adding else 2 * np.abs(np.vstack([moved.train, moved.test])).max(axis=0)
    size, depth = chosen.train.shape[1], len(columns) // len(largest)
    listed = max(_SHORTLIST_FACTOR * (count / (k + 1)) ** (depth / (size + depth)), _LEAST_LISTED)
    # Sorting is quickest at a power of 2.
    length = 1 << round(math.log2((k + 1) * listed))
    prunes = adding and length <= _LONGEST_SHORTLIST * count
    for tests in slices(shape[1], _BASE_CELLS // max(count, len(largest) * k // 4)):
        base, base_error = _base(chosen, powers, tests)
        test, weights = moved.test[tests], moved.weights_of(tests)
        sizes = (weights * (test * test + widest * widest)).reshape(len(test), -1, len(largest)).sum(axis=1)
        roots = None if moved.weights is None else np.sqrt(weights.T).astype(np.float32)
        error = np.where(sizes.T < _SINGLE_LARGEST, _SINGLE_ERROR * sizes.T + base_error, np.inf)
        sweep = _Sweep(base, columns, test.T.astype(np.float32), roots, error, k)
        if prunes:
            sweep.add_among_nearest(length)
        sweep.try_all(np.add if adding else np.subtract)
        predicted[:, tests] = vote(sweep.places, tests)
        is_unsure[:, tests] = sweep.is_unsure
    return predicted, is_unsure & (largest >= _SINGLE_EXACT)[:, None]


def _base(chosen: Rows, powers: Floats, tests: slice) -> tuple[Floats, Floats]:
    """The distances on the selected columns, by w (q - x)^2 = w q^2 - 2 w q x + w x^2, and their error."""
    test, weights = chosen.test[tests], chosen.weights_of(tests)
    lengths = (weights * test * test).sum(axis=1)
    base = (np.column_stack([lengths, -2 * weights * test, weights]) @ powers).astype(np.float32)
    base += chosen.pool.barriers(tests)
    return base, NEAR_TIE * lengths + SINGLE_UNDERFLOW


class _Sweep:
    """The queries of some test rows, in single precision. Arrays go by column or move, then by test row."""

    def __init__(
        self,
        base: Floats,
        train: Floats,
        test: Floats,
        roots: Floats | None,
        error: Floats,
        k: int,
    ) -> None:
        self._base, self._train, self._test, self._roots = base, train, test, roots
        self._error, self._k = error, k
        self.places: Ints = np.empty((k, *error.shape), dtype=np.intp)
        self.is_unsure = np.ones(error.shape, dtype=bool)

    def _squared(self, gaps: Floats, queries: tuple[Any, Any]) -> Floats:
        """Turns training values into their terms of the distance from these columns of these test rows."""
        gaps -= self._test[queries][..., None]
        if self._roots is not None:
            gaps *= self._roots[queries][..., None]
        gaps *= gaps
        return gaps

    def add_among_nearest(self, length: int) -> None:
        """Tries all queries on the `length` rows that are nearest now, and then on a longer list."""
        (moves, tests), rows = self._error.shape, self._base.shape[1]
        longer = min(_LONGER * length, int(2 * _LONGEST_SHORTLIST * rows))
        ranked, bounds = _lowest(self._base.copy(), longer)
        listed = ranked.T.astype(np.intp, order="C")
        base = self._base.take(listed + rows * np.arange(tests)[:, None])
        short, short_base = listed[:, :length].copy(), base[:, :length].copy()
        found = np.empty((self._k + 1, moves, tests), dtype=np.int32)
        values = np.empty(found.shape, dtype=np.float32)
        for part in slices(tests, 2 * BLOCK // (length * len(self._train))):
            # No place wraps, but that mode of `take` is the quickest.
            terms = self._squared(self._train.take(short[part], 1, mode="wrap"), (slice(None), part))
            distances = (
                terms if len(terms) == moves else terms.reshape(-1, moves, *terms.shape[1:]).sum(axis=0)
            )
            distances += short_base[part]
            found[:, :, part], values[:, :, part] = _lowest(distances, self._k + 1)
        self.places = listed.take(found[:-1] + longer * np.arange(tests))
        self.is_unsure = self._in_doubt(values, bounds[length], self._error, length)
        # If most are unsure, as with ties or a column on a larger scale, a longer list will not help.
        if 2 * np.count_nonzero(self.is_unsure) > self.is_unsure.size:
            return
        for move, test in self._unsure_queries(longer):
            own, distances = listed.take(test, axis=0), base.take(test, axis=0)
            for column in self._columns_of(move):
                distances += self._squared(
                    self._train.take(own + rows * column[:, None], mode="wrap"), (column, test)
                )
            ranks, lowest = _lowest(distances, self._k + 1)
            self.places[:, move, test] = own[np.arange(len(own)), ranks[:-1]]
            self.is_unsure[move, test] = self._in_doubt(
                lowest, bounds[-1, test], self._error[move, test], longer
            )

    def _in_doubt(self, lowest: Floats, bounds: Floats | float, error: Floats, length: int) -> Mask:
        """For the k + 1 lowest distances in a list of this length, and a bound on those of the other rows."""
        kept_share = (
            1 - _SINGLE_ERROR * len(self._train) / len(self._error) - 2 * length * np.finfo(np.float32).eps
        )
        return np.asarray(~(np.minimum(lowest[-1], bounds) * kept_share - lowest[-2] > error))

    def _unsure_queries(self, length: int) -> list[tuple[Ints, Ints]]:
        """Their moves and test rows, in batches."""
        moves, tests = self.is_unsure.nonzero()
        return [(moves[part], tests[part]) for part in slices(len(moves), 2 * BLOCK // length)]

    def _columns_of(self, moves: Ints) -> Ints:
        return moves + np.arange(0, len(self._train), len(self._error))[:, None]

    def try_all(self, join: np.ufunc) -> None:
        """For the queries that are still unsure. Of equal distances, this takes the earlier row."""
        for move, test in self._unsure_queries(self._base.shape[1]):
            distances = self._base.take(test, axis=0)
            for column in self._columns_of(move):
                join(
                    distances, self._squared(self._train.take(column, axis=0), (column, test)), out=distances
                )
            found, lowest = smallest(distances, self._k + 1)
            self.places[:, move, test] = found[:, :-1].T
            self.is_unsure[move, test] = self._in_doubt(lowest.T, _SINGLE_LARGEST, self._error[move, test], 0)
