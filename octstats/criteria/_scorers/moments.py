"""Cross products of the columns, over each training set and each test set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..._arrays import Floats, Ints
from ..._core.partition import Partition, Splits, slices
from ..._random.folds import ALWAYS_TRAINS

Pair = tuple[Floats, Floats]
"""Something for each training set, and for each test set."""

_CHUNK = 2**16


@dataclass(frozen=True)
class Columns:
    """The matrix [X - shift, constant, Y], made only a few rows at a time.

    Ridge adds rows that always train: `penalty_rows`, and one with `sqrt(penalties[j])` in each column j.
    """

    X: Floats
    Y: Floats
    intercept: bool
    shift: Floats | float = 0
    penalties: Floats | float = 0
    penalty_rows: Floats | None = None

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


class Moments(Protocol):
    @property
    def diagonals(self) -> Pair: ...
    def rows(self, column: int) -> Pair: ...


@dataclass(frozen=True)
class FullMoments:
    train: Floats
    test: Floats

    @property
    def diagonals(self) -> Pair:
        return self.train.diagonal(0, 1, 2), self.test.diagonal(0, 1, 2)

    def rows(self, column: int) -> Pair:
        return self.train[:, column], self.test[:, column]


def _fold_sums(repetitions: Sequence[Splits], sums_over: Callable[[list[Ints]], Floats]) -> Pair:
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
    chunk = max(_CHUNK // width, 4 * width)

    def grams(row_sets: list[Ints]) -> Floats:
        sums = np.zeros((len(row_sets), width, width))
        for total, rows in zip(sums, row_sets):
            for part in slices(len(rows), chunk):
                block = columns.block(rows[part])
                total += block.T @ block
        return sums

    train, test = _fold_sums(repetitions, grams)
    train.reshape(len(train), -1)[:, :: width + 1] += columns.penalties
    if columns.penalty_rows is not None:
        train += columns.penalty_rows.T @ columns.penalty_rows
    return FullMoments(train, test)


class LazyMoments:
    """For wide data or many sets: the products of a column are made only when it is chosen."""

    def __init__(self, columns: Columns, repetitions: Sequence[Splits]) -> None:
        self._repetitions = repetitions
        self._Z = columns.block(slice(None))
        self._penalties = np.broadcast_to(columns.penalties, columns.width)
        self._penalty_rows = self._Z[:0] if columns.penalty_rows is None else columns.penalty_rows

    def _weighted_sums(self, weights: Floats, of: Callable[[Floats], Floats] | None = None) -> Pair:
        from scipy.sparse import csr_array

        Z = self._Z

        def sums(row_sets: list[Ints]) -> Floats:
            rows, ends = np.concatenate(row_sets), np.cumsum([0, *map(len, row_sets)])
            picker = csr_array((weights[rows], rows, ends), shape=(len(row_sets), len(Z)))
            if of is None:
                return np.asarray(picker @ Z)
            return np.hstack(
                [picker @ of(Z[:, part]) for part in slices(Z.shape[1], max(_CHUNK // len(Z), 16))]
            )

        return _fold_sums(self._repetitions, sums)

    @property
    def diagonals(self) -> Pair:
        train, test = self._weighted_sums(np.ones(len(self._Z)), np.square)
        return train + (self._penalties + np.square(self._penalty_rows).sum(axis=0)), test

    def rows(self, column: int) -> Pair:
        train, test = self._weighted_sums(self._Z[:, column])
        if len(self._penalty_rows):
            train += self._penalty_rows[:, column] @ self._penalty_rows
        train[:, column] += self._penalties[column]
        return train, test


def moments_of(columns: Columns, repetitions: Sequence[Splits]) -> Moments:
    cells = sum(map(len, repetitions)) * columns.width**2
    if cells > 2**17 and (2 * cells > columns.X.size or columns.width > 500):
        return LazyMoments(columns, repetitions)
    return full_moments(columns, repetitions)
