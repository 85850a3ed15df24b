"""The data of a least-squares search, in the forms its scorer needs. Tall data is never copied."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ...._arrays import Floats, Ints, Mask
from ...._core.partition import Partition, Splits, each_set
from ...._models.basis import SMALLEST_LENGTH, rounding_noise, triangular_factor
from ...._random.folds import ALWAYS_TRAINS
from .elimination import MOST_GROWTH
from .moments import (
    CHUNK,
    TALL,
    Columns,
    FullMoments,
    LazyMoments,
    Moments,
    Pair,
    chunks,
    fold_sums,
    full_moments,
)

# The rough centre is the median of about this many rows. A mean would be moved by one outlier, and would
# fill a mostly zero column.
_SAMPLED_ROWS = 15
# Limits on sets times width squared, up to which all products are made at once: in any case (for each
# repetition), if those of blocks of columns are needed, and if many columns are selected.
_FEW_CELLS, BLOCK_CELLS, MOST_CELLS = 2**17, 2**22, 2**25
# A request for this share of all columns, in all sets, is one for the products of blocks.
_MUCH = 1 / 4
# With more columns, making all their products costs more than a search makes use of.
_WIDE = 500
# A column's length must be this many times the noise at which the plain call finds that it adds no rank.
_RANK_CLEARANCE = 10


def _rough_centre(values: Floats) -> Floats:
    sample = np.sort(values[:: max(len(values) // _SAMPLED_ROWS, 1)], axis=0)
    return np.array(sample[len(sample) // 2])


def rank_floor(noise: Floats) -> Floats:
    """What to add to a column's size, so that no pivot is trusted where the plain call may drop it."""
    return MOST_GROWTH * (_RANK_CLEARANCE * noise + SMALLEST_LENGTH) ** 2


def condensed(block: Callable[[Ints], Floats], rows: Ints, width: int) -> Floats:
    """Few rows with the same cross products as many, by QR, which unlike the products keeps all digits."""
    few: Floats = np.empty((0, width))
    for part in chunks(rows, width):
        few = np.vstack([few, block(part)])
        if len(few) > TALL * width:
            few = triangular_factor(few)
    return few


class LinearData:
    """The columns [X, constant, Y] on each set. It serves as their `Moments`, without any penalty."""

    def __init__(self, X: Floats, Y: Floats, intercept: bool, repetitions: Sequence[Splits]) -> None:
        self.predictors, self.responses, self.intercept = X.shape[1], Y.shape[1], intercept
        shift = _rough_centre(X) if intercept else np.zeros(self.predictors)
        self.columns = Columns(X, Y - _rough_centre(Y) if intercept else Y, intercept, shift)
        self.width, self.repetitions, self.sets = self.columns.width, repetitions, each_set(repetitions)
        self.offsets = self.padded(shift)
        self._floor = rank_floor(rounding_noise(np.zeros(self.width), self.offsets, len(X)))
        self.cells = len(self.sets) * self.width**2
        self.is_narrow = self.cells <= _FEW_CELLS * len(repetitions) or (
            2 * self.cells <= X.size and self.width <= _WIDE
        )
        self._is_full = self.is_narrow
        self._folds: dict[Splits, list[Floats]] = {}

    def padded(self, of_predictors: Floats) -> Floats:
        return np.concatenate([of_predictors, np.zeros(self.width - self.predictors)])

    def make_full(self) -> None:
        """Have all products made at once from now on."""
        self._is_full = True

    @cached_property
    def matrix(self) -> Floats:
        """A copy of the data, so only for wide data."""
        return self.columns.block(slice(None))

    @cached_property
    def full(self) -> FullMoments:
        return full_moments(self.columns, self.repetitions)

    @property
    def _moments(self) -> Moments:
        return self.full if self._is_full else LazyMoments(self.matrix, self.repetitions)

    @cached_property
    def _diagonals(self) -> Pair:
        return self._moments.diagonals()

    def diagonals(self) -> Pair:
        return self._diagonals

    def rows(self, column: int) -> Pair:
        return self._moments.rows(column)

    def among(self, sets: Ints, columns: Ints) -> Pair:
        self._is_full |= self.cells <= BLOCK_CELLS and columns.size >= _MUCH * len(self.sets) * self.width
        return self._moments.among(sets, columns)

    @property
    def sizes(self) -> Pair:
        """How large the sums were that each column's training and test squares were made from."""
        train, test = self._diagonals
        return train + test + self._floor, test

    @cached_property
    def blank(self) -> Mask:
        """For each set, the predictors that are 0 on all its training rows. No fit uses them."""
        blank: Mask = self._diagonals[0] == 0
        blank[:, self.predictors :] = False
        if blank.any():
            # A sum of squares may also be 0 from underflow or cancellation.
            which = np.flatnonzero(blank.any(axis=0))
            X, shift = self.columns.X, self.offsets[which]

            def count(rows: Ints) -> Floats:
                parts = (X[part[:, None], which] != shift for part in chunks(rows, len(which)))
                return sum((part.sum(axis=0) for part in parts), np.zeros(len(which)))

            counts, _ = fold_sums(self.repetitions, lambda row_sets: np.array([*map(count, row_sets)]))
            blank[:, which] &= counts == 0
        return blank

    def rows_of(self, number: int) -> Pair:
        """The training and test rows of a set, or fewer rows with the same products."""
        splits, index = self.sets[number]
        if isinstance(splits, Partition) and splits.rows > TALL * self.width * len(splits):
            if splits not in self._folds:
                folds = [*range(len(splits)), ALWAYS_TRAINS]
                self._folds[splits] = [self._condensed(splits.test_rows(fold)) for fold in folds]
            others = list(self._folds[splits])
            test = others.pop(index)
            return test if splits.resubstitutes else np.vstack(others), test
        # A fit factors only its own columns, so condensing all of them pays only for many rows.
        cut = self.columns.block if splits.rows * self.width <= CHUNK else self._condensed
        return cut(splits.train_rows(index)), cut(splits.test_rows(index))

    def _condensed(self, rows: Ints) -> Floats:
        return condensed(self.columns.block, rows, self.width)
