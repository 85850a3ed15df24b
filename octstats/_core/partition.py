"""Training and test sets: a partition of the rows, or any explicit list of splits."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Protocol

import numpy as np

from .._arrays import Ints, Mask
from .._random.folds import ALWAYS_TRAINS, code_type, rows_by_code
from .errors import BadType, BadValue, shown

IN_NO_SET = -2


class Splits(Protocol):
    """A sequence of training and test sets over the same rows."""

    @property
    def rows(self) -> int: ...
    @property
    def test_sizes(self) -> Ints: ...
    @property
    def train_sizes(self) -> Ints: ...
    @property
    def pool(self) -> Mask | None:
        """The rows that, less a test set, make its training set; None if there are no such rows."""

    def __len__(self) -> int: ...
    def test_rows(self, index: int) -> Ints: ...
    def train_rows(self, index: int) -> Ints: ...


class Partition:
    """One small integer per row: its test set, ALWAYS_TRAINS or IN_NO_SET."""

    def __init__(self, folds: Ints, sets: int, *, resubstitutes: bool = False) -> None:
        self.folds: Ints = folds.astype(code_type(sets), copy=False)
        self.sets = sets
        self.resubstitutes = resubstitutes

    @classmethod
    def resubstitution(cls, rows: int) -> "Partition":
        return cls(np.zeros(rows, dtype=np.int8), 1, resubstitutes=True)

    def __len__(self) -> int:
        return self.sets

    @property
    def rows(self) -> int:
        return len(self.folds)

    @cached_property
    def _counts(self) -> Ints:
        return np.bincount(self.folds - IN_NO_SET, minlength=self.sets + 2)

    @cached_property
    def _cells(self) -> tuple[Ints, list[int]]:
        return rows_by_code(self.folds, self.sets), np.cumsum(self._counts).tolist()

    @property
    def test_sizes(self) -> Ints:
        return self._counts[2:].copy()

    @property
    def train_sizes(self) -> Ints:
        return self.test_sizes if self.resubstitutes else self._counts[1:].sum() - self._counts[2:]

    @property
    def pool(self) -> Mask | None:
        return None if self.resubstitutes else self.folds != IN_NO_SET

    def test_mask(self, index: int) -> Mask:
        return np.equal(self.folds, index)

    def train_mask(self, index: int) -> Mask:
        if self.resubstitutes:
            return self.test_mask(index)
        mask: Mask = self.folds != index
        mask &= self.folds != IN_NO_SET
        return mask

    def test_rows(self, index: int) -> Ints:
        """The rows of a test set, or of ALWAYS_TRAINS."""
        order, ends = self._cells
        return order[ends[index + 1] : ends[index + 2]]

    @property
    def tested_rows(self) -> Ints:
        """The rows of all test sets, set after set."""
        order, ends = self._cells
        return order[ends[1] :]

    def train_rows(self, index: int) -> Ints:
        return self.train_mask(index).nonzero()[0]

    def split_groups(self, groups: Ints) -> Ints:
        """The groups that some set has on both sides. A negative code is no group."""
        counted = (groups >= 0) & (self.folds != IN_NO_SET)
        own, folds = groups[counted], self.folds[counted]
        fold_of = np.empty(groups.max() + 1, dtype=folds.dtype)
        fold_of[own] = folds
        return np.unique(own if self.resubstitutes else own[fold_of[own] != folds])


class ExplicitSplits:
    """Splits that are no partition: test sets may overlap each other, and rows repeat or be left out."""

    pool = None

    def __init__(self, rows: int, splits: Sequence[tuple[Ints, Ints]]) -> None:
        self.rows = rows
        self._splits = splits
        self.train_sizes: Ints = np.array([len(train) for train, _ in splits])
        self.test_sizes: Ints = np.array([len(test) for _, test in splits])

    def __len__(self) -> int:
        return len(self._splits)

    def train_rows(self, index: int) -> Ints:
        return self._splits[index][0]

    def test_rows(self, index: int) -> Ints:
        return self._splits[index][1]


def splits_from(pairs: Iterable[Any], rows: int) -> Splits:
    """Read (train, test) pairs once. While they form a partition they take O(rows) memory."""
    checked = (_checked_pair(pair, number, rows) for number, pair in enumerate(pairs, 1))
    folds = np.full(rows, ALWAYS_TRAINS)
    sets = 0
    for train, test in checked:
        trains = np.ones(rows, dtype=bool)
        trains[test] = False
        is_new = (folds[test] == ALWAYS_TRAINS).all() and (np.diff(test) > 0).all()
        if not (is_new and np.array_equal(train, trains.nonzero()[0])):
            earlier = each_split([Partition(folds, sets)])
            return ExplicitSplits(rows, list(chain(earlier, [(train, test)], checked)))
        folds[test] = sets
        sets += 1
    if not sets:
        raise BadValue("the splits are empty; a generator can be read only once")
    return Partition(folds, sets)


def _checked_pair(pair: Any, number: int, rows: int) -> tuple[Ints, Ints]:
    if not isinstance(pair, Sequence | np.ndarray) or len(pair) != 2:
        raise BadType(
            f"split {number} must be a (train, test) pair of row indices, not {shown(pair)}; "
            "for each row's fold, write cvpartition('CustomPartition', folds)"
        )
    sides = []
    for name, side in zip(("training", "test"), map(np.array, pair)):
        indices = side.nonzero()[0] if side.dtype == bool and side.shape == (rows,) else side
        if not indices.size:
            raise BadValue(f"split {number} has an empty {name} set")
        if indices.ndim != 1 or indices.dtype.kind not in "iu" or indices.min() < 0 or indices.max() >= rows:
            raise BadValue(
                f"the {name} set of split {number} must be a mask, or indices from 0 to {rows - 1}"
            )
        if len(indices) == rows and indices.max() <= 1 and side.dtype != bool:
            raise BadValue(
                f"the {name} set of split {number} has a 0 or 1 for each row, which as indices are only "
                "the first two rows; for a mask, use .astype(bool)"
            )
        sides.append(indices.astype(np.intp, copy=False))
    tested = np.zeros(rows, dtype=bool)
    tested[sides[1]] = True
    if (leaked := tested[sides[0]]).any():
        raise BadValue(
            f"split {number} has the index {sides[0][leaked.argmax()]} in both its training and its test set"
        )
    return sides[0], sides[1]


def each_split(repetitions: Iterable[Splits]) -> Iterator[tuple[Ints, Ints]]:
    for splits in repetitions:
        for index in range(len(splits)):
            yield splits.train_rows(index), splits.test_rows(index)


def each_set(repetitions: Iterable[Splits]) -> list[tuple[Splits, int]]:
    return [(splits, index) for splits in repetitions for index in range(len(splits))]


def used_rows(repetitions: Sequence[Splits]) -> Mask:
    used = np.zeros(repetitions[0].rows, dtype=bool)
    for splits in repetitions:
        if (pool := splits.pool) is not None:
            used |= pool
        else:
            for train, test in each_split([splits]):
                used[train] = used[test] = True
    return used


def slices(length: int, step: int) -> list[slice]:
    """0..length cut into slices of at most `step`, and at least 1."""
    return [slice(*ends) for ends in pairwise([*range(0, length, max(step, 1)), length])]
