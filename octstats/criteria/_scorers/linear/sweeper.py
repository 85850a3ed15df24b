"""Keeps an elimination (elimination.py) at the last selection, and reaches the next by pivots.

A move is rated as the pivots that it comes to in each set (circuits.py). The work is on cross products, which
is quick but loses digits where columns, or the response, are nearly explained by the selection. When that
leaves too many losses to the plain call, a set starts again from its rows (starts.py).
"""

from functools import cached_property

import numpy as np

from ...._arrays import Floats, Ints, Mask
from ...._core.partition import slices
from ...._search.moves import Moves, changed
from .circuits import VANISHED, Circuits
from .data import MOST_CELLS, LinearData
from .elimination import MOST_CANCELLATION, Elimination, Pivots, Start
from .moments import CHUNK, TALL
from .starts import FromProducts, FromRows, empty_start

# A selection is reached by one solve, not pivot by pivot, if it is this many columns away and holds at
# least this share of all columns.
_FAR, _LARGE_SHARE = 8, 1 / 8
# Moves are rated at least this many at a time.
_FEWEST_MOVES = 256
# Rough times in nanoseconds: of a plain call, of starting a set from its rows, and of one multiplication.
_CALL_TIME, _START_TIME, _FLOP_TIME = 1e5, 2e5, 0.2
# A move gets a start of its own where one plain call takes as long as this many.
_TALL_CALL = 2
# Copying and centring a number takes as long as this many multiplications.
_PASSES = 16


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
        if not self._is_worth_trying(size, moves) or not self._move_to(selected, size):
            return np.full((len(self._most_columns), 1 if moves is None else len(moves)), np.nan)
        losses = self._read(moves)
        if (unfit := self._unfit(size, moves)) is None and not np.isnan(losses.sum()):
            return losses
        fit = np.True_ if unfit is None else ~unfit
        if len(sets := self._to_start_again(np.isnan(losses) & fit, size)):
            self._start_from_rows(size, sets)
            losses = self._read(moves)
        if moves is not None and self._call_time(size) > _TALL_CALL * self._start_time(size):
            # A move that explains nearly all that was left loses digits from any start before it.
            for place in np.flatnonzero((np.isnan(losses) & fit).any(axis=0)).tolist():
                losses[:, place] = self.rated(changed(selected, moves[place]), None)[:, 0]
        return np.where(fit, losses, np.nan)

    def _is_worth_trying(self, size: int, moves: Moves | None) -> bool:
        """For one selection with more columns than rows, the plain call has the smaller matrices."""
        if moves is None and size > len(self._data.columns.X) and len(self._data.sets) > 1:
            return False
        return size <= self._fewest or bool(size <= self._most_columns.max())

    def _unfit(self, size: int, moves: Moves | None) -> Mask | None:
        if size + (0 if moves is None else 1 if moves.are_singles else moves.sizes.max()) <= self._fewest:
            return None
        steps = 0 if moves is None else np.where(self._selected[moves.firsts], -moves.sizes, moves.sizes)
        return np.asarray(size + steps > self._most_columns[:, None])

    def _call_time(self, size: int) -> float:
        return _CALL_TIME + _FLOP_TIME * (size + _PASSES) * len(self._data.columns.X) * (size + 1)

    def _start_time(self, size: int) -> float:
        data = self._data
        rows = min(len(data.columns.X), TALL * data.width * len(data.sets))
        return _START_TIME + _FLOP_TIME * (size + _PASSES) * rows * data.width

    def _to_start_again(self, doubts: Mask, size: int) -> Ints:
        """The sets in which the plain calls since the last start would have cost as much as another."""
        calls = doubts.reshape(len(self._spent), -1).sum(axis=1) * ~self._is_from_rows
        self._spent += calls * self._call_time(size)
        cost = self._start_time(size)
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
        distance = len(moved := (selected != before).nonzero()[0])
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
        elimination, circuits = self._elimination, self._circuits
        was_sound = elimination.sound
        if len(circuits) or circuits.has_blanks:
            basis = circuits.basis(selected)
            # Of several columns that a removed one explained, the later may now depend on the first.
            if (several := ((basis > self._basis)[:, : len(before)] & before).sum(axis=1) > 1).any():
                circuits.look(selected & circuits.involved(before), several.nonzero()[0])
                basis = circuits.basis(selected)
            self._pivot_to(basis)
        else:
            for column in sorted(moved.tolist(), key=selected.__getitem__):
                elimination.pivot(column)
                self._basis[:, column] = selected[column]
        if not self._penalty and len(sets := (was_sound > elimination.sound).nonzero()[0]):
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
