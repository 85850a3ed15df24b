"""The one fast scorer of least squares, ridge and the information criteria.

It keeps an elimination (elimination.py) at the last selection, and reaches the next by pivots. A move is
rated as the pivots that it comes to in each set (circuits.py). The work is on cross products, which is quick
but loses digits where columns, or the response, are nearly explained by the selection. When that leaves too
many losses to the plain call, it starts again from the rows (starts.py).
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._core.partition import IN_NO_SET, Partition, Splits, slices
from ..._random.folds import ALWAYS_TRAINS
from ..._search.moves import Moves, changed
from .base import FoldScorer, Problem
from .circuits import VANISHED, Circuits
from .elimination import MOST_CANCELLATION, Elimination, Leverages, Pivots, Start
from .linear_data import MOST_CELLS, LinearData
from .moments import CHUNK, TALL
from .starts import FromProducts, FromRows, empty_start

# A selection is reached by one solve, not pivot by pivot, if it is this many columns away and holds at
# least this share of all columns.
_FAR, _LARGE_SHARE = 8, 1 / 8
# Moves are rated at least this many at a time.
_FEWEST_MOVES = 256
# Rough times in nanoseconds: of a plain call, of starting a set from its rows, and of one multiplication.
_CALL_TIME, _START_TIME, _FLOP_TIME = 1e5, 2e5, 0.2
# Copying and centring a number takes as long as this many multiplications.
_PASSES = 16
# Under leave-one-out, rows become sets of their own if they are at most this share of all rows, and
# leave at least this many losses in doubt.
_LONE_SHARE, _LONE_DOUBTS = 1 / 4, 16


class AnyMoves(FoldScorer):
    """A scorer that rates all kinds of moves in one way."""

    @abstractmethod
    def rated(self, selected: Mask, moves: Moves | None) -> Floats:
        """Shape (sets, moves). No moves means the selection itself."""

    def losses(self, selected: Mask) -> Floats:
        return self.rated(selected, None)[:, 0]

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        return self.rated(selected, Moves.singles(candidates))

    def move_losses(self, selected: Mask, moves: Moves) -> Floats:
        return self.rated(selected, moves)


class LinearScorer(AnyMoves):
    def __init__(self, problem: Problem, penalty: float, intercept: bool) -> None:
        self._sweeper = sweepers(problem.X, problem.y, problem.validation.repetitions, intercept)(penalty)

    def rated(self, selected: Mask, moves: Moves | None) -> Floats:
        return self._sweeper.rated(selected, moves)


def sweepers(
    X: Floats, Y: Floats, repetitions: Sequence[Splits], intercept: bool
) -> Callable[[float], "Sweeper"]:
    """What makes a sweeper for a penalty. They all share the work on the data."""
    left_out = _left_out_rows(repetitions)
    if left_out is None:
        return partial(Sweeper, LinearData(X, Y, intercept, repetitions))
    folds = np.full(len(X), IN_NO_SET, dtype=np.int8)
    folds[left_out] = 0
    data = LinearData(X, Y, intercept, [Partition(folds, 1, resubstitutes=True)])
    return partial(_LeaveOneOut, data, rows=left_out)


class Sweeper:
    def __init__(self, data: LinearData, penalty: float) -> None:
        self._data, self._penalty = data, penalty
        self._penalties = data.padded(np.full(data.predictors, penalty))
        # With more coefficients than rows, least squares is the shortest fit, which pivots do not give.
        self._most_columns = np.concatenate([splits.train_sizes for splits in data.repetitions])
        self._most_columns = self._most_columns - data.intercept + (data.width if penalty else 0)
        self._fewest = int(self._most_columns.min())
        self._elimination: Elimination | None = None
        self._selected = np.zeros(data.predictors, dtype=bool)
        self._basis = np.zeros((len(data.sets), data.width), dtype=bool)
        self._can_renew = False
        self._is_from_rows = np.zeros(len(data.sets), dtype=bool)
        self._spent = np.zeros(len(data.sets))

    @cached_property
    def _circuits(self) -> Circuits:
        return Circuits(self._data)

    def rated(self, selected: Mask, moves: Moves | None) -> Floats:
        """Shape (sets, moves), with NaN for what cannot be vouched for. No moves means the selection."""
        size = int(np.count_nonzero(selected))
        too_many = size > self._fewest and size > self._most_columns.max()
        if too_many or not self._move_to(selected, size):
            return np.full((len(self._most_columns), 1 if moves is None else len(moves)), np.nan)
        losses, unfit = self._read(moves), self._unfit(size, moves)
        doubts = np.isnan(losses) if unfit is None else np.isnan(losses) & ~unfit
        if doubts.any() and len(sets := self._to_start_again(doubts, size)):
            self._start_from_rows(size, sets)
            losses = self._read(moves)
        return losses if unfit is None else np.where(unfit, np.nan, losses)

    def _unfit(self, size: int, moves: Moves | None) -> Mask | None:
        if size + (0 if moves is None else 1 if moves.are_singles else moves.sizes.max()) <= self._fewest:
            return None
        steps = 0 if moves is None else np.where(self._selected[moves.firsts], -moves.sizes, moves.sizes)
        return np.asarray(size + steps > self._most_columns[:, None])

    def _to_start_again(self, doubts: Mask, size: int) -> Ints:
        """The sets in which the plain calls since the last start would have cost as much as another."""
        data = self._data
        rows, work = len(data.columns.X), _FLOP_TIME * (size + _PASSES)
        calls = doubts.reshape(len(data.sets), -1).sum(axis=1) * ~self._is_from_rows
        self._spent += calls * (_CALL_TIME + work * rows * (size + 1))
        cost = _START_TIME + work * min(rows, TALL * data.width * len(data.sets)) * data.width
        if self._can_renew:
            return np.flatnonzero((self._spent > cost) & (calls > 0))
        return np.arange(len(calls) if calls.any() and self._spent.mean() > cost else 0)

    def _read(self, moves: Moves | None) -> Floats:
        assert self._elimination is not None
        if moves is None:
            return self._elimination.rate(Pivots(1, None, [])).losses
        step = max(CHUNK // len(self._most_columns) // TALL, _FEWEST_MOVES)
        if len(moves) <= step:
            return self._read_some(moves)
        losses = np.empty((len(self._most_columns), len(moves)))
        for part in slices(len(moves), step):
            bounds = moves.bounds[part.start : part.stop + 1]
            losses[:, part] = self._read_some(
                Moves(moves.columns[bounds[0] : bounds[-1]], bounds - bounds[0])
            )
        return losses

    def _read_some(self, moves: Moves) -> Floats:
        elimination, circuits, selected = self._elimination, self._circuits, self._selected
        assert elimination is not None
        losses, growth = elimination.rate(circuits.pivots(selected, self._basis, moves))
        if self._penalty or growth.max() <= VANISHED:
            return losses
        known, vanished = len(circuits), ~(growth <= VANISHED) & elimination.sound[:, None]
        for place in np.flatnonzero(vanished.any(axis=0)).tolist():
            after = changed(selected, moves[place])
            sets = (vanished[:, place] & (after.sum() <= self._fewest)).nonzero()[0]
            if len(sets):
                # Removing columns makes no new dependence, though it may show one among the known ones.
                circuits.look(
                    after & circuits.involved(selected) if selected[moves[place][0]] else after, sets
                )
        if len(circuits) == known:
            return losses
        return elimination.rate(circuits.pivots(selected, self._basis, moves)).losses

    def _move_to(self, selected: Mask, size: int) -> bool:
        """False if that would take too much memory."""
        data, before = self._data, self._selected
        distance = int(np.count_nonzero(selected != before))
        if self._elimination is not None and not distance:
            return True
        if distance >= _FAR and len(data.sets) * size * data.width > MOST_CELLS:
            return False
        self._selected, self._is_from_rows[:] = selected.copy(), False
        # Each pivot makes the next a little slower, and a little less accurate.
        is_worn = self._elimination is not None and self._elimination.pivots > data.width + _FAR**2
        if self._elimination is None or distance >= _FAR or is_worn:
            self._start(size)
            return True
        circuits = self._circuits
        basis = circuits.basis(selected)
        # Of several columns that a removed one explained, the later may now depend on the first.
        if len(circuits) and (several := ((basis > self._basis)[:, : len(before)] & before).sum(1) > 1).any():
            circuits.look(selected & circuits.involved(before), several.nonzero()[0])
            basis = circuits.basis(selected)
        was_sound = self._elimination.sound
        self._pivot_to(basis)
        if not self._penalty and len(sets := (was_sound > self._elimination.sound).nonzero()[0]):
            known = len(circuits)
            circuits.look(selected, sets)
            if len(circuits) > known:
                self._start(size)
        return True

    def _pivot_to(self, basis: Mask) -> None:
        assert self._elimination is not None
        changes = basis != self._basis
        columns = changes.any(axis=0).nonzero()[0].tolist()
        # Columns leave first, so that those that enter are independent of the rest.
        for side in (changes,) if len(columns) == 1 else (changes & self._basis, changes & basis):
            for column in columns[::-1]:
                count = np.count_nonzero(side[:, column])
                if count:
                    self._elimination.pivot(column, None if count == len(side) else side[:, column])
        self._basis = basis

    def _is_large(self, size: int) -> bool:
        return size >= max(_FAR, _LARGE_SHARE * self._data.width) and self._data.cells <= MOST_CELLS

    def _start(self, size: int) -> None:
        data = self._data
        growth: Floats = np.ones(1)
        sets = np.arange(len(data.sets))
        self._elimination, self._can_renew = None, False
        if self._is_large(size):
            data.make_full()
        if size > 1 and not self._penalty:
            growth = self._circuits.look(self._selected, sets)
        if not self._is_large(size):
            self._begin(empty_start(data, self._penalties), None)
            self._basis = np.zeros_like(self._basis)
            self._pivot_to(self._circuits.basis(self._selected))
        elif ((growth > MOST_CANCELLATION) & (growth < VANISHED)).any():
            self._start_from_rows(size, sets)
        else:
            self._basis = self._circuits.basis(self._selected)
            source = FromProducts(data, self._penalties, self._basis)
            self._begin(source.start, source)
            self._can_renew = True

    def _start_from_rows(self, size: int, sets: Ints) -> None:
        data = self._data
        if self._elimination and not self._penalty and len(unsound := sets[~self._elimination.sound[sets]]):
            self._circuits.look(self._selected, unsound)
        self._basis[sets] = self._circuits.basis(self._selected)[sets]
        self._is_from_rows[sets], self._spent[sets] = True, 0
        if self._elimination and len(sets) < len(data.sets):
            self._elimination.renew(sets, FromRows(data, self._penalties, self._basis, sets, full=True).start)
            return
        self._elimination, self._can_renew = None, data.is_narrow or self._is_large(size)
        source = FromRows(data, self._penalties, self._basis, sets, full=self._can_renew)
        self._begin(source.start, source)

    def _begin(self, start: Start, source: FromProducts | FromRows | None) -> None:
        data = self._data
        coverage = sum(int(splits.test_sizes.sum()) for splits in data.repetitions) / len(data.columns.X)
        self._elimination = Elimination(start, data.responses, data.blank, coverage)


class _LeaveOneOut(Sweeper):
    """The data has one set, of all rows. `rows` is the row of each set that the caller sees."""

    def __init__(self, data: LinearData, penalty: float, rows: Ints) -> None:
        super().__init__(data, penalty)
        self._rows, self._fewest = rows, self._fewest - 1
        self._most_columns = np.full(len(rows), self._fewest)
        self._lone = np.zeros(len(rows), dtype=bool)
        self._of_lone: Sweeper | None = None

    def _begin(self, start: Start, source: FromProducts | FromRows | None) -> None:
        data = self._data
        Z = data.columns.block(self._rows)
        vectors, leverages = source.on_rows(Z) if source else (Z, np.zeros(len(Z)))
        self._elimination = Leverages(start, data.responses, data.blank, vectors, leverages)

    def _read(self, moves: Moves | None) -> Floats:
        """A row that alone decides a coefficient has no room, and is fitted as a set of its own."""
        losses = super()._read(moves)
        doubts = np.isnan(losses)
        if not doubts.any():
            return losses
        doubts &= ~doubts.all(axis=0)
        lone = self._lone | doubts.any(axis=1)
        if np.count_nonzero(doubts) < _LONE_DOUBTS or lone.mean() > _LONE_SHARE:
            return losses
        if self._of_lone is None or (lone != self._lone).any():
            columns = self._data.columns
            folds = np.full(len(columns.X), IN_NO_SET)
            folds[self._rows] = np.where(lone, lone.cumsum() - 1, ALWAYS_TRAINS)
            data = LinearData(columns.X, columns.Y, columns.intercept, [Partition(folds, int(lone.sum()))])
            self._lone, self._of_lone = lone, Sweeper(data, self._penalty)
        losses[lone] = np.where(doubts[lone], self._of_lone.rated(self._selected, moves), losses[lone])
        return losses


def _left_out_rows(repetitions: Sequence[Splits]) -> Ints | None:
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
