"""Leave-one-out errors of least squares and ridge, from an elimination on all rows as one set.

A row's error is its residual over its room, 1 - leverage (Allen 1974, the PRESS statistic). Pivots on M take
t_M' inv(A_MM) t_M from the room, where t_M is that row of their vectors.
"""

from collections.abc import Sequence

import numpy as np

from ...._arrays import Floats, Ints, Mask
from ...._core.partition import IN_NO_SET, Partition, Splits
from ...._random.folds import ALWAYS_TRAINS
from ...._search.moves import Moves
from .data import LinearData
from .elimination import Elimination, Pivots, Rated, Start
from .starts import FromProducts, FromRows
from .sweeper import Sweeper

# A row's room may have shrunk this much by cancellation.
_MOST_SHRINKING = 1e5
# Rows become sets of their own if they are at most this share of all rows, and
# have left at least this many losses in doubt.
_LONE_SHARE, _LONE_DOUBTS = 1 / 4, 8


class _Leverages(Elimination):
    def __init__(self, start: Start, responses: int, blank: Mask, vectors: Floats, leverages: Floats) -> None:
        super().__init__(start, responses, blank, 1)
        self._vectors, self._room = np.ascontiguousarray(vectors.T), 1 - leverages

    def pivot(self, column: int, where: Mask | None = None) -> tuple[Floats, Floats]:
        multiples, divisor = super().pivot(column, where)
        vector = self._vectors[column].copy()
        self._room -= vector**2 / divisor
        self._vectors[column] = 0
        self._vectors -= multiples.T * vector
        return multiples, divisor

    def rate(self, pivots: Pivots) -> Rated:
        in_sample, growth = super().rate(pivots)
        residuals = self._vectors[self._last]
        if pivots.singles is None:
            taken, squares = np.zeros((2, pivots.moves, len(self._room)))
            squares += np.square(residuals).sum(axis=0)
        else:
            (divisors, *_), slopes = self._singles(pivots.singles)
            vectors = self._vectors[pivots.singles]
            errors = slopes.transpose(0, 2, 1) * vectors
            errors -= residuals[:, None]
            squares = np.einsum("ijk,ijk->jk", errors, errors)
            taken = np.square(vectors, out=vectors)
            taken /= divisors.T
        for sets, places, columns in pivots.groups:
            inverse, slopes, _, _ = self._solved(sets, columns)
            vectors = self._vectors[columns]
            taken[places] = np.einsum("ijk,ijk->ik", vectors, inverse @ vectors)
            squares[places] = np.square(residuals - slopes.transpose(0, 2, 1) @ vectors).sum(axis=1)
        room = np.subtract(self._room, taken, out=taken)
        least = np.maximum(growth, self.growth) / _MOST_SHRINKING
        squares[~(room > np.where(np.isnan(in_sample), np.inf, least).T)] = np.nan
        room *= room
        squares /= room
        return Rated(squares.T, growth)


class LeaveOneOut(Sweeper):
    """`rows` is the row of each set that the caller sees."""

    def __init__(self, X: Floats, Y: Floats, intercept: bool, penalty: float, rows: Ints) -> None:
        folds = np.full(len(X), IN_NO_SET, dtype=np.int8)
        folds[rows] = 0
        super().__init__(LinearData(X, Y, intercept, [Partition(folds, 1, resubstitutes=True)]), penalty)
        self._rows, self._fewest = rows, self._fewest - 1
        self._most_columns = np.full(len(rows), self._fewest)
        self._lone = np.zeros(len(rows), dtype=bool)
        self._of_lone: Sweeper | None = None
        self._unserved = 0

    def _begin(self, start: Start, source: FromProducts | FromRows | None) -> None:
        data = self._data
        Z = data.columns.block(self._rows)
        vectors, leverages = source.on_rows(Z) if source else (Z, np.zeros(len(Z)))
        self._elimination = _Leverages(start, data.responses, data.blank, vectors, leverages)

    def _to_start_again(self, doubts: Mask, size: int) -> Ints:
        return super()._to_start_again(doubts[~self._lone], size)

    def _read(self, moves: Moves | None) -> Floats:
        """A row that alone decides a coefficient has no room, and is fitted as a set of its own."""
        losses = super()._read(moves)
        doubts = np.isnan(losses)
        if not doubts.any():
            return losses
        doubts &= ~doubts.all(axis=0)
        unserved = doubts & ~self._lone[:, None]
        lone = self._lone | unserved.any(axis=1)
        self._unserved += int(unserved.sum())
        if self._unserved >= _LONE_DOUBTS and lone.mean() <= _LONE_SHARE:
            columns = self._data.columns
            folds = np.full(len(columns.X), IN_NO_SET)
            folds[self._rows] = np.where(lone, lone.cumsum() - 1, ALWAYS_TRAINS)
            data = LinearData(columns.X, columns.Y, columns.intercept, [Partition(folds, int(lone.sum()))])
            self._lone, self._of_lone, self._unserved = lone, Sweeper(data, self._penalty), 0
        if self._of_lone and (wanted := doubts[self._lone]).any():
            found = self._of_lone.rated(self._selected, moves)
            losses[self._lone] = np.where(wanted, found, losses[self._lone])
        return losses


def left_out_rows(repetitions: Sequence[Splits]) -> Ints | None:
    """The row of each set, if this is leave-one-out."""
    splits = repetitions[0]
    if (
        len(repetitions) > 1
        or not isinstance(splits, Partition)
        or len(splits) < 2
        or splits.train_sizes[0] != len(splits) - 1
    ):
        return None
    return splits.tested_rows if (splits.test_sizes == 1).all() else None
