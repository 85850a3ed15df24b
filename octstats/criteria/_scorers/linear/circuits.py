"""Which columns of a selection each set's fit leaves out, and so which pivots a move comes to.

A circuit is some columns that are exactly dependent on a training set: a column and its copy, or a one-hot
block with the intercept. The plain call leaves out a column that adds no rank to those before it, which
is to say the last column of each circuit in the selection. Leaving out the last of each *known* circuit is
therefore right whenever the rest are independent, and the elimination shows whether they are.

Cross products cannot tell an exact dependence from one that holds to 8 digits. So they only name a circuit,
when a pivot vanishes, and it is then confirmed on the rows. For circuits and greedy bases see Oxley, Matroid
Theory, chapter 1.
"""

from functools import cached_property

import numpy as np

from ...._arrays import EPS, Floats, Ints, Mask
from ...._core.partition import used_rows
from ...._models.basis import inverses, rounding_noise, triangular_factor
from ...._search.moves import Moves
from .data import LinearData, condensed
from .elimination import MOST_CANCELLATION, Group, Pivots

# A pivot that has shrunk this much may be exactly 0.
VANISHED = 1e10
# Added to the diagonal, this share lets Cholesky's method pass over dependent columns.
_JITTER = 1e-13
# A smaller part in a dependence is taken for the rounding of the cross products.
_SMALLEST_PART = 1e-7
# A column with a smaller part is reproduced too noisily by the others to be exchanged for them freely.
_FAIR_PART = 1e-4
# A dependence must hold to within this share of the noise at which the plain call drops a column.
_NOISE_SHARE = 1 / 8


class Circuits:
    def __init__(self, data: LinearData) -> None:
        self._data = data
        self._members = np.zeros((0, data.predictors), dtype=bool)
        self._lasts = np.zeros(0, dtype=np.intp)
        self._holds = np.zeros((0, len(data.sets)), dtype=bool)
        self._are_plain = np.zeros(0, dtype=bool)
        """Those that hold on all rows, where each member has a fair part and none is ever blank."""
        self._tried: set[tuple[int | None, bytes]] = set()
        self.has_blanks = bool(data.blank.any())
        self._usable = ~data.blank
        self._usable[:, -data.responses :] = False

    def _within(self, selected: Mask) -> Mask:
        return np.asarray((self._members <= selected).all(axis=1))

    def basis(self, selected: Mask) -> Mask:
        """The columns of each set's fit, the intercept among them. Shape (sets, width)."""
        basis = self._usable.copy()
        basis[:, : len(selected)] &= selected
        if len(self._lasts):
            circuits, sets = (self._holds & self._within(selected)[:, None]).nonzero()
            basis[sets, self._lasts[circuits]] = False
        return basis

    def pivots(self, selected: Mask, basis: Mask, moves: Moves) -> Pivots:
        """`basis` is that of the selection."""
        if moves.are_singles and not len(self):
            return Pivots(len(moves), moves.columns, [])
        groups: list[Group] = []
        regular = np.ones(len(moves), dtype=bool)
        if self.has_blanks and not moves.are_singles:
            regular = np.logical_and.reduceat(self._usable[:, moves.columns].all(axis=0), moves.bounds[:-1])
        # For each circuit, how many of its columns are not selected: now, and after each move.
        now, after = np.zeros((0, 1), dtype=np.intp), np.zeros((0, len(moves)), dtype=np.intp)
        if len(self):
            now = (self._members & ~selected).sum(axis=1, keepdims=True)
            steps = self._members[:, moves.columns] * (2 * selected[moves.columns] - 1)
            after = now + (steps if moves.are_singles else np.add.reduceat(steps, moves.bounds[:-1], axis=1))
            regular &= ((after == 0) == (now == 0)).all(axis=0)
        places = (~regular).nonzero()[0]
        if len(places) and moves.are_singles and self._are_plain[now[:, 0] <= 1].all():
            # One column more or less of such a circuit leaves the span as it is, on the test rows too.
            groups.append(self._in_all_sets(places, np.empty((len(places), 0), dtype=np.intp)))
        elif len(places):
            groups += self._irregular(selected, basis, moves.among(~regular), places, after[:, places] == 0)
        if moves.are_singles:
            return Pivots(len(moves), moves.columns, groups)
        sizes = set(moves.sizes[regular].tolist())
        for size in sizes - {1}:
            places = (regular & (moves.sizes == size)).nonzero()[0]
            groups.append(
                self._in_all_sets(places, moves.columns[moves.bounds[places, None] + np.arange(size)])
            )
        return Pivots(len(moves), moves.firsts if 1 in sizes else None, groups)

    def _in_all_sets(self, places: Ints, columns: Ints) -> Group:
        sets = len(self._usable)
        return Group(np.arange(sets * len(places)) % sets, places.repeat(sets), columns.repeat(sets, axis=0))

    def _irregular(self, selected: Mask, basis: Mask, moves: Moves, places: Ints, whole: Mask) -> list[Group]:
        """`whole[circuit, move]` tells whether the selection holds all of a circuit after a move."""
        # Only a move's own columns, and those that a circuit leaves out before or after it, can change.
        is_last = np.zeros(len(selected), dtype=bool)
        is_last[self._lasts[whole.any(axis=1) | self._within(selected)]] = True
        lasts, slots = is_last.nonzero()[0], np.arange(moves.sizes.max())
        is_own = slots < moves.sizes[:, None]
        own = moves.columns[np.where(is_own, moves.bounds[:-1, None] + slots, moves.bounds[:-1, None])]
        columns = np.hstack([own, np.broadcast_to(lasts, (len(moves), len(lasts)))])
        counts = np.hstack([is_own & ~is_last[own], np.ones((len(moves), len(lasts)), dtype=bool)])
        wanted = (selected[columns] ^ (columns[:, :, None] == own[:, None]).any(axis=2)) & counts
        after = wanted & self._usable[:, columns]
        circuits, which = whole.nonzero()
        pairs, sets = self._holds[circuits].nonzero()
        after[sets, which[pairs], len(slots) + lasts.searchsorted(self._lasts[circuits[pairs]])] = False
        before = basis[:, columns] & counts
        leaving, entering = before & ~after, after & ~before
        # Removing columns cannot raise the rank, so only the first few that they had explained come in.
        room = np.where(selected[moves.firsts], leaving.sum(axis=2), columns.shape[1])
        changes = leaving | (entering & (entering.cumsum(axis=2) <= room[:, :, None]))
        sizes = changes.sum(axis=2)
        groups = []
        for size in np.unique(sizes).tolist():
            sets, which = (sizes == size).nonzero()
            chosen = columns[which][changes[sets, which]]
            groups.append(Group(sets, places[which], chosen.reshape(len(sets), size)))
        return groups

    def involved(self, selected: Mask) -> Mask:
        """The columns of the known circuits in a selection."""
        return np.asarray(self._members[self._within(selected)].any(axis=0))

    def look(self, selected: Mask, sets: Ints) -> Floats:
        """Learn the circuits of a selection in these sets. Returns the largest growth of a pivot in each."""
        data = self._data
        columns = np.append(np.arange(data.intercept) + data.predictors, selected.nonzero()[0])
        grams, _ = data.among(sets, np.broadcast_to(columns, (len(sets), len(columns))))
        lengths = np.sqrt(data.sizes[0][sets[:, None], columns])
        grams = grams / lengths[:, None] / lengths[:, :, None]
        basis = self.basis(selected)[sets[:, None], columns]
        growth = _growth(grams, basis)
        for place in (growth.max(axis=1, initial=1) > VANISHED).nonzero()[0]:
            # What was learned in another set may hold in this one.
            kept = self.basis(selected)[sets[place], columns]
            if (kept != basis[place]).any():
                growth[place] = _growth(grams[place, None], kept[None])[0]
            vanished = growth[place] > VANISHED
            if vanished.any():
                self._name(int(sets[place]), columns, grams[place], kept & ~vanished, vanished)
                growth[place] *= self.basis(selected)[sets[place], columns]
        return np.asarray(growth.max(axis=1, initial=1))

    def _name(self, number: int, columns: Ints, gram: Floats, kept: Mask, vanished: Mask) -> None:
        """The circuit of each vanished column is the earlier ones that take part in its fit."""
        parts = np.abs(inverses(gram[kept][:, kept]) @ gram[kept][:, vanished]).T
        others = columns[kept]
        for last, part in zip(columns[vanished].tolist(), parts):
            members = np.append(others[(part > _SMALLEST_PART * part.max(initial=1)) & (others < last)], last)
            for where in (None, number):
                key = where, members.tobytes()
                if key not in self._tried:
                    self._tried.add(key)
                    if self._confirm(members, where)[number]:
                        break

    def _confirm(self, members: Ints, number: int | None) -> Mask:
        """Try a circuit on the training rows of one set, or on all rows, which answers for every set."""
        data = self._data
        X, offsets, first = data.columns.X, data.offsets[members], int(data.intercept)
        rows = self._all_rows if number is None else data.sets[number][0].train_rows(data.sets[number][1])
        width = first + len(members)

        def block(part: Ints) -> Floats:
            return np.hstack([np.ones((len(part), first)), X[part[:, None], members] - offsets])

        R = triangular_factor(np.vstack([condensed(block, rows, width), np.zeros((width, width))]))
        R = R[first:, first:]
        parts = np.append(np.abs(inverses(R[:-1, :-1]) @ R[:-1, -1]), 1)
        holds = abs(R[-1, -1]) <= _NOISE_SHARE * self._noise[:, members] @ parts
        if number is not None:
            holds &= np.arange(len(holds)) == number
        if holds.any():
            parts *= np.linalg.norm(R, axis=0)
            is_plain = (
                holds.all() and parts.min() >= _FAIR_PART * parts.sum() and self._usable[:, members].all()
            )
            self._are_plain = np.append(self._are_plain, is_plain and number is None)
            self._members = np.vstack([self._members, np.bincount(members, minlength=data.predictors) > 0])
            self._lasts, self._holds = np.append(self._lasts, members[-1]), np.vstack([self._holds, holds])
        return np.asarray(holds)

    def __len__(self) -> int:
        return len(self._lasts)

    @cached_property
    def _all_rows(self) -> Ints:
        return used_rows(self._data.repetitions).nonzero()[0]

    @cached_property
    def _noise(self) -> Floats:
        """For each set and column, at most the noise that the plain call allows for."""
        data = self._data
        train, test = data.diagonals()
        squares = train - MOST_CANCELLATION * EPS * (train + test)
        if data.intercept:
            sums, _ = data.rows(data.predictors)
            squares -= sums**2 / sums[:, data.predictors, None]
        rows = min(int(splits.train_sizes.min()) for splits in data.repetitions)
        return rounding_noise(np.sqrt(squares.clip(0)), 0, rows)


def _growth(grams: Floats, basis: Mask) -> Floats:
    """The growth of each pivot on the columns of the basis in turn, for products scaled by their sizes."""
    identity = np.eye(basis.shape[1])
    try:
        factors = np.linalg.cholesky(
            np.where(basis[:, None] & basis[:, :, None], grams, identity) + _JITTER * identity
        )
    except np.linalg.LinAlgError:
        return np.full(basis.shape, np.nan)
    return np.asarray(factors.diagonal(0, 1, 2) ** -2.0)
