"""Cross products of the columns, over each training set and each test set.

For a matrix Z they are Z'Z, a sum over rows. So in a partition each test set is summed once, and a
training set's products are the total less its test set's. That costs digits in proportion to the total,
not to what is left. See Chan, Golub and LeVeque (1983), Algorithms for computing the sample variance, also
for why a rough centre must be taken from the columns first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...._arrays import Floats, Ints
from ...._core.partition import Partition, Splits, each_set, slices
from ...._random.folds import ALWAYS_TRAINS

Pair = tuple[Floats, Floats]
"""Something for each training set, and for each test set."""

# So many numbers are worked on at a time, which fit in a processor's cache.
CHUNK = 2**16
# A chunk is at least this many times as tall as it is wide, or its square result would cost the most.
TALL = 4


@dataclass(frozen=True)
class Columns:
    """The matrix [X - shift, constant, Y], made only a few rows at a time. The constant has length 1."""

    X: Floats
    Y: Floats
    intercept: bool
    shift: Floats

    @property
    def width(self) -> int:
        return int(self.X.shape[1] + self.intercept + self.Y.shape[1])

    def block(self, rows: Ints | slice) -> Floats:
        X, predictors = self.X[rows], self.X.shape[1]
        block = np.empty((len(X), self.width))
        np.subtract(X, self.shift, out=block[:, :predictors])
        block[:, predictors] = len(self.X) ** -0.5
        block[:, predictors + self.intercept :] = self.Y[rows]
        return block


def chunks(rows: Ints, width: int) -> list[Ints]:
    return [rows[part] for part in slices(len(rows), max(CHUNK // width, TALL * width))]


class Moments(Protocol):
    def diagonals(self) -> Pair:
        """Shape (sets, width)."""

    def rows(self, column: int) -> Pair:
        """The products of one column with all, of shape (sets, width). Not to be written to."""

    def among(self, sets: Ints, columns: Ints) -> Pair:
        """For each i, the square matrix of the products of `columns[i]` on `sets[i]`."""


@dataclass(frozen=True)
class FullMoments:
    train: Floats
    test: Floats

    def diagonals(self) -> Pair:
        return self.train.diagonal(0, 1, 2), self.test.diagonal(0, 1, 2)

    def rows(self, column: int) -> Pair:
        return self.train[:, column], self.test[:, column]

    def among(self, sets: Ints, columns: Ints) -> Pair:
        width = self.train.shape[1]
        places = ((sets[:, None] * width + columns) * width)[:, :, None] + columns[:, None]
        return self.train.take(places), self.test.take(places)


def fold_sums(repetitions: Sequence[Splits], sums_over: Callable[[list[Ints]], Floats]) -> Pair:
    """`sums_over` gives some sum over each of a list of sets of rows."""
    trains, tests = [], []
    for splits in repetitions:
        test_rows = [splits.test_rows(index) for index in range(len(splits))]
        if isinstance(splits, Partition):
            sums = sums_over([*test_rows, splits.test_rows(ALWAYS_TRAINS)])
            tests.append(sums[:-1])
            trains.append(sums[:-1].copy() if splits.resubstitutes else sums.sum(axis=0) - sums[:-1])
        else:
            tests.append(sums_over(test_rows))
            trains.append(sums_over([splits.train_rows(index) for index in range(len(splits))]))
    return (trains[0], tests[0]) if len(tests) == 1 else (np.concatenate(trains), np.concatenate(tests))


def full_moments(columns: Columns, repetitions: Sequence[Splits]) -> FullMoments:
    width = columns.width

    def grams(row_sets: list[Ints]) -> Floats:
        sums = np.zeros((len(row_sets), width, width))
        if len(columns.X) * width <= CHUNK:
            whole = columns.block(slice(None))
            for total, rows in zip(sums, row_sets):
                block = whole.take(rows, axis=0)
                np.matmul(block.T, block, out=total)
            return sums
        for total, rows in zip(sums, row_sets):
            for block in map(columns.block, chunks(rows, width)):
                total += block.T @ block
        return sums

    return FullMoments(*fold_sums(repetitions, grams))


def products_by_set(vectors: Callable[[int, Ints], Pair], sets: Ints, columns: Ints) -> tuple[Floats, Floats]:
    """`Moments.among`, from the training and test rows of some columns in one set."""
    products = np.empty((2, *columns.shape, columns.shape[1]))
    for number in np.unique(sets).tolist():
        own = sets == number
        needed, places = np.unique(columns[own], return_inverse=True)
        for side, rows in zip(products, vectors(number, needed)):
            groups = np.ascontiguousarray(rows.T)[places.reshape(columns[own].shape)]
            side[own] = groups @ groups.transpose(0, 2, 1)
    return products[0], products[1]


class LazyMoments:
    """For wide data or many sets: the products of a column are made only when it is chosen."""

    def __init__(self, Z: Floats, repetitions: Sequence[Splits]) -> None:
        self._Z, self._repetitions, self._sets = Z, repetitions, each_set(repetitions)

    def _weighted_sums(self, weights: Floats, squared: bool) -> Pair:
        from scipy.sparse import csr_array

        Z = self._Z

        def sums(row_sets: list[Ints]) -> Floats:
            rows, ends = np.concatenate(row_sets), np.cumsum([0, *map(len, row_sets)])
            picker = csr_array((weights[rows], rows, ends), shape=(len(row_sets), len(Z)))
            if not squared:
                return np.asarray(picker @ Z)
            parts = slices(Z.shape[1], max(CHUNK // len(Z), TALL**2))
            return np.hstack([picker @ np.square(Z[:, part]) for part in parts])

        return fold_sums(self._repetitions, sums)

    def diagonals(self) -> Pair:
        return self._weighted_sums(np.ones(len(self._Z)), squared=True)

    def rows(self, column: int) -> Pair:
        return self._weighted_sums(self._Z[:, column], squared=False)

    def among(self, sets: Ints, columns: Ints) -> Pair:
        def vectors(number: int, needed: Ints) -> Pair:
            (splits, index), Z = self._sets[number], self._Z[:, needed]
            return Z[splits.train_rows(index)], Z[splits.test_rows(index)]

        return products_by_set(vectors, sets, columns)


@dataclass(frozen=True)
class Penalised:
    """Ridge adds a penalty to each column's own training product."""

    moments: Moments
    penalties: Floats

    def diagonals(self) -> Pair:
        train, test = self.moments.diagonals()
        return train + self.penalties, test

    def rows(self, column: int) -> Pair:
        train, test = self.moments.rows(column)
        train = train.copy()
        train[:, column] += self.penalties[column]
        return train, test

    def among(self, sets: Ints, columns: Ints) -> Pair:
        train, test = self.moments.among(sets, columns)
        return train + self.penalties[columns][:, None] * np.eye(columns.shape[1]), test
