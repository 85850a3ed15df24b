"""The sweep operator on all sets at once, which gives the test error after any pivots.

A set's fit uses some columns, its basis. Every other column j stands for t_j, its residual on the basis,
and so the last columns stand for the residuals r of the responses. A column k of the basis stands for its
dual: the combination of the basis whose training product is 1 with column k and 0 with the others.

T holds the test products of these vectors. A holds their training products, but minus those of two duals,
and between a dual and another column the coefficient in that column's fit. Then adding column k to the
basis and removing it are the same step, a pivot:

    t_j -= (A_jk / A_kk) t_k  for each other j,    t_k /= |A_kk|.

Pivots on several columns M give the slopes b = inv(A_MM) A_Mr and the test error T_rr - 2 b'T_Mr + b'T_MM b.
See Goodnight (1979), A tutorial on the SWEEP operator.

Rounding: A_ij is wrong by about eps sqrt(s_i s_j), and T_ij by eps sqrt(u_i u_j), where the sizes s and u
are how large the squares were that a column was made from. A pivot's growth is s_k / |A_kk|. The error of
its slope reaches the test rows magnified by its stretch, s_k T_kk / A_kk^2. So a test error L is wrong by
about eps (u_r + sqrt(L s_r stretch)), with the stretch summed over all pivots so far.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._models.basis import inverses
from .moments import FullMoments, Moments, Pair

# A loss may be wrong by this many roundings. That keeps errors near 1e-12, below a tie.
MOST_CANCELLATION = 1e4
# Up to this growth of a pivot, the first-order estimate of its error holds.
MOST_GROWTH = 1e6
# A loss that is wrong by this many roundings says nothing even about its own order of magnitude.
_MEANINGLESS = 1e12
# The factors of the pivots are stored in pages of about this many numbers.
_PAGE = 2**20
# So many neighbouring columns are worth reading in place.
_LONG_RUN = 200


@dataclass(frozen=True)
class Start:
    """A and T for some basis."""

    moments: Moments
    sizes: Pair
    """s and u, for each set and column."""
    stretch: Floats
    growth: Floats
    """The largest so far, in each set."""


class Group(NamedTuple):
    """Item i is pivots on `columns[i]` in set `sets[i]`, which make the move in `places[i]`."""

    sets: Ints
    places: Ints
    columns: Ints


class Pivots(NamedTuple):
    """What some moves come to in each set."""

    moves: int
    singles: Ints | None
    """Wherever no group says otherwise: one column for each move, or no pivot at all."""
    groups: list[Group]


class Rated(NamedTuple):
    losses: Floats
    """Shape (sets, moves), with NaN for what cannot be vouched for."""
    growth: Floats


def _summed(by_response: Floats) -> Floats:
    return np.asarray(by_response[0] if len(by_response) == 1 else by_response.sum(axis=0))


class Elimination:
    """`blank` marks the columns that are 0 on a training set: a pivot on one changes nothing."""

    def __init__(self, start: Start, responses: int, blank: Mask, coverage: float) -> None:
        """`coverage` is how many times a row is tested, on average."""
        self._moments, self._blank = start.moments, blank
        self._allowance = MOST_CANCELLATION / max(coverage, 1)
        self._stretch, self.growth = start.stretch.copy(), start.growth.copy()
        sets, width = blank.shape
        self._responses, self._last = np.arange(width - responses, width), slice(width - responses, width)
        self._table = self._tabled(start, blank)
        # Other rows of A and T are made on demand: the start's, less the factors of the pivots since.
        # A column's earlier entries no longer count once it has been a pivot itself.
        self._swept = np.zeros((sets, width), dtype=bool)
        self._page_length = min(max(_PAGE // (sets * width), 1), width)
        self._pages: list[tuple[Floats, Floats]] = []
        self.pivots = 0

    def _tabled(self, start: Start, blank: Mask) -> Floats:
        """For each set and column j: A_jj, T_jj, s_j, u_j, then A_jr for each response, then T_jr."""
        train, test = zip(*map(start.moments.rows, self._responses.tolist()))
        table = np.array([*start.moments.diagonals(), *start.sizes, *train, *test])
        table[0][blank] = np.inf
        return table

    def renew(self, sets: Ints, start: Start) -> None:
        """Start some sets again. Both starts must have full moments, and the first is written to."""
        assert isinstance(self._moments, FullMoments)
        assert isinstance(start.moments, FullMoments)
        self._moments.train[sets], self._moments.test[sets] = start.moments.train, start.moments.test
        self._table[:, sets], self._swept[sets] = self._tabled(start, self._blank[sets]), False
        self._stretch[sets], self.growth[sets] = start.stretch, start.growth
        for page, divisors in self._factors():
            page[:, sets] = divisors[sets] = 0

    @property
    def sound(self) -> Mask:
        return self.growth <= MOST_GROWTH

    def pivot(self, column: int, where: Mask | None = None) -> tuple[Floats, Floats]:
        """In all sets, or in some. Returns the multiple of this column taken from each one, and A_kk."""
        table, factors = self._table, self._factors()
        row, own = self._current_row(column, factors), table[:4, :, column, None].copy()
        sets: Mask | slice = slice(None)
        if where is not None:
            sets, row[:, ~where], own[:, ~where], own[0, ~where] = where, 0, 0, 1
        divisor = own[0]
        tested, growth = np.abs(own[1:3, :, 0] / own[0, :, 0])
        np.maximum(self.growth, growth, out=self.growth)
        self._stretch += growth * tested

        # With the column set to 0, and this entry in its row, the step for the others suits it too.
        row[0, sets, column], row[1, :, column] = np.copysign(1, -divisor[sets, 0]), 0
        table[:, sets, column], self._swept[sets, column] = 0, True
        for page, _ in factors:
            page[:, sets, :, column] = 0
        slot = self.pivots % self._page_length
        if not slot:
            shape = len(divisor), self._page_length
            self._pages.append((np.empty((2, *shape, table.shape[2])), np.empty(shape)))
        (page, divisors), self.pivots = self._pages[-1], self.pivots + 1

        # With m the multiples and h = T_k - T_kk m / 2, A loses A_kk m m' and T loses m h' + h m'.
        multiples = np.divide(row[0], divisor, out=page[0, :, slot])
        row[1] -= (0.5 * own[1]) * multiples
        page[1, :, slot], divisors[:, slot] = row[1], divisor[:, 0]
        of_responses = row[:, :, self._last].transpose(0, 2, 1)[:, :, :, None]
        table[4:] -= of_responses.reshape(-1, len(divisor), 1) * multiples
        table[-len(self._responses) :] -= multiples.T[self._last, :, None] * row[1]
        row *= multiples
        row[1] *= 2
        table[:2] -= row
        np.multiply(own[2:], multiples, out=row)
        row *= multiples
        table[2:4] += row
        return multiples, divisor[:, 0]

    def _factors(self) -> list[tuple[Floats, Floats]]:
        """The filled part of each page: m and h of its pivots, and their A_kk."""
        filled = range(self.pivots, 0, -self._page_length)
        return [(page[:, :, :end], divisors[:, :end]) for (page, divisors), end in zip(self._pages, filled)]

    def _current_row(self, column: int, factors: list[tuple[Floats, Floats]]) -> Floats:
        row = np.array(self._moments.rows(column))
        np.copyto(row, 0, where=self._swept)
        row[:, self._swept[:, column]] = 0
        for page, divisors in factors:
            own = page[::-1, :, None, :, column].copy()
            row[1] -= (own[1] @ page[1])[:, 0]
            own[1, :, 0] *= divisors
            row -= (own.transpose(1, 0, 2, 3)[:, ::-1, 0] @ page[0]).transpose(1, 0, 2)
        return row

    def _current_among(self, sets: Ints, columns: Ints) -> Pair:
        unswept = ~self._swept[sets[:, None], columns]
        counts = unswept[:, :, None] & unswept[:, None]
        train, test = (side * counts for side in self._moments.among(sets, columns))
        for page, divisors in self._factors():
            multiples, halves = page.transpose(0, 1, 3, 2)[:, sets[:, None], columns]
            across = multiples.transpose(0, 2, 1)
            train -= (multiples * divisors[sets, None]) @ across
            mixed = halves @ across
            test -= mixed + mixed.transpose(0, 2, 1)
        return train, test

    def rate(self, pivots: Pivots) -> Rated:
        """The test error of each set after each move."""
        if pivots.singles is None:
            changes: Floats = np.zeros((5, len(self.growth), pivots.moves))
        else:
            changes = self._changes_of_singles(pivots.singles)
        for sets, places, columns in pivots.groups:
            changes[:, sets, places] = self._changes_of_group(sets, columns) if columns.size else 0
        changes[:3] += _summed(self._table[1:4, :, self._last].transpose(2, 0, 1))[:, :, None]
        losses, train_sizes, test_sizes, errors, growth = changes
        # The root in a loss's error is small enough if its square is, which needs no L.
        errors += self._stretch[:, None]
        errors *= train_sizes
        errors /= MOST_CANCELLATION
        errors += test_sizes
        # One small set may fit well by chance; it is the total that must not be lost in rounding.
        credible = (errors <= _MEANINGLESS * losses) & (
            np.maximum(growth, self.growth[:, None]) <= MOST_GROWTH
        )
        if not credible.all():
            losses[~credible], errors[~credible] = 0, np.inf
        return Rated(np.where(errors < self._allowance * losses.sum(axis=0), losses, np.nan), growth)

    def _singles(self, columns: Ints) -> tuple[Floats, Floats]:
        """Their part of the table, and their slopes for each response."""
        is_run = len(columns) > _LONG_RUN and (np.diff(columns) == 1).all()
        table = (
            self._table[:, :, columns[0] : columns[-1] + 1] if is_run else self._table.take(columns, axis=2)
        )
        return table, table[4 : 4 + len(self._responses)] / table[0]

    def _changes_of_singles(self, columns: Ints) -> Floats:
        """What a pivot adds to T_rr, s_r, u_r and the stretch, and its growth. Shape (5, sets, columns)."""
        table, slopes = self._singles(columns)
        changes = np.empty((5, *table.shape[1:]))
        changes[0] = _summed(slopes * (slopes * table[1] - 2 * table[-len(slopes) :]))
        np.multiply(_summed(slopes * slopes), table[2:4], out=changes[1:3])
        np.abs(np.divide(table[1:3], table[0], out=changes[3:]), out=changes[3:])
        changes[3] *= changes[4]
        return changes

    def _changes_of_group(self, sets: Ints, columns: Ints) -> Floats:
        """The same for several pivots at once. Shape (5, items)."""
        count = columns.shape[1]
        inverse, slopes, test = self.solved(sets, columns)
        sizes = self._table[2:4, sets[:, None], columns]
        own = test[:, :count, :count]
        changes = np.empty((5, len(sets)))
        changes[0] = np.einsum("ijk,ijk->i", slopes, own @ slopes - 2 * test[:, :count, count:])
        changes[1:3] = np.einsum("ijk,ijk,lij->li", slopes, slopes, sizes)
        roots = np.sqrt(sizes[0])
        spread = inverse * roots[:, None]
        changes[3] = np.abs(np.einsum("ijk,ijk->i", spread, own @ spread))
        spread *= roots[:, :, None]
        changes[4] = np.sqrt(np.einsum("ijk,ijk->i", spread, spread))
        return changes

    def solved(self, sets: Ints, columns: Ints) -> tuple[Floats, Floats, Floats]:
        """For each item: inv(A_MM), the slopes, and T among M and the responses."""
        count = columns.shape[1]
        with_responses = np.empty((len(sets), count + len(self._responses)), dtype=np.intp)
        with_responses[:, :count], with_responses[:, count:] = columns, self._responses
        train, test = self._current_among(sets, with_responses)
        # The inverse is accurate only for columns on one scale.
        scales = self._table[2][sets[:, None], columns] ** -0.5
        scales = scales[:, :, None] * scales[:, None]
        inverse = inverses(train[:, :count, :count] * scales) * scales
        return inverse, inverse @ train[:, :count, count:], test


class Leverages(Elimination):
    """Leave-one-out errors, from an elimination on all rows as one set.

    A row's error is its residual over its room, 1 - leverage (Allen 1974, the PRESS statistic). Pivots on M
    take t_M' inv(A_MM) t_M from the room, where t_M is that row of their vectors.
    """

    # The room may have shrunk this much by cancellation.
    _MOST_SHRINKING = 1e5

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
            inverse, slopes, _ = self.solved(sets, columns)
            vectors = self._vectors[columns]
            taken[places] = np.einsum("ijk,ijk->ik", vectors, inverse @ vectors)
            squares[places] = np.square(residuals - slopes.transpose(0, 2, 1) @ vectors).sum(axis=1)
        room = np.subtract(self._room, taken, out=taken)
        least = np.maximum(growth, self.growth) / self._MOST_SHRINKING
        squares[~(room > np.where(np.isnan(in_sample), np.inf, least).T)] = np.nan
        room *= room
        squares /= room
        return Rated(squares.T, growth)
