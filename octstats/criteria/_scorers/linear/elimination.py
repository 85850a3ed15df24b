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

from ...._arrays import Floats, Ints, Mask
from ...._models.basis import inverses
from .moments import FullMoments, Moments, Pair

# The loss over all sets may be wrong by this many roundings. That keeps errors near 1e-12, below a tie.
MOST_CANCELLATION = 1e4
# Up to this growth of a pivot, the first-order estimate of its error holds.
MOST_GROWTH = 1e6
# One small set may fit well by chance, so its own loss may be wrong by this many.
_MOST_IN_ONE_SET = 1e7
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


def _inner(left: Floats, right: Floats) -> Floats:
    """For each item, the sum of the products of two matrices' entries."""
    return np.asarray(np.einsum("ijk,ijk->i", left, right))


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
        # For wide data, fresh memory for each pivot would cost as much as its arithmetic.
        self._row, self._scratch = np.empty((2, 2, sets, width))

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
        count, scratch = len(self._responses), self._scratch
        for place, response in enumerate(self._responses.tolist(), 4):
            table[place::count] -= np.multiply(row[:, :, response, None], multiples, out=scratch)
            table[place + count] -= np.multiply(multiples[:, response, None], row[1], out=scratch[0])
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
        row, scratch = self._row, self._scratch
        row[0], row[1] = self._moments.rows(column)
        np.copyto(row, 0, where=self._swept | self._swept[:, column, None])
        for page, divisors in factors:
            # Both parts of the page serve T, and then the multiples serve A.
            own = page[::-1, :, None, :, column].copy()
            np.matmul(own, page, out=scratch[:, :, None])
            row[1] -= scratch[0]
            row[1] -= scratch[1]
            row[0] -= np.matmul(own[1] * divisors[:, None], page[0], out=scratch[0, :, None])[:, 0]
        return row

    def _current_among(self, sets: Ints, columns: Ints, cells: Ints) -> Pair:
        """As `Moments.among`. `cells` are the places of the columns in an array of sets by columns."""
        unswept, width = ~self._swept.take(cells), self._swept.shape[1]
        counts = unswept[:, :, None] & unswept[:, None]
        train, test = (side * counts for side in self._moments.among(sets, columns))
        in_page = (cells + (self._page_length - 1) * width * sets[:, None])[:, :, None]
        for (page, _), (_, divisors) in zip(self._pages, self._factors()):
            places = in_page + width * np.arange(divisors.shape[1])
            multiples, halves = page[0].take(places), page[1].take(places)
            across = multiples.transpose(0, 2, 1).copy()
            train -= multiples @ (across * divisors.take(sets, axis=0)[:, :, None])
            mixed = halves @ across
            test -= mixed
            test -= mixed.transpose(0, 2, 1)
        return train, test

    def rate(self, pivots: Pivots) -> Rated:
        """The test error of each set after each move."""
        if pivots.singles is None:
            changes: Floats = np.zeros((5, len(self.growth), pivots.moves))
        else:
            changes = self._changes_of_singles(pivots.singles)
        for sets, places, columns in pivots.groups:
            cells = sets * pivots.moves + places
            found = self._changes_of_group(sets, columns) if columns.size else 0
            changes.put(cells + changes[0].size * np.arange(len(changes))[:, None], found)
        changes[:3] += _summed(self._table[1:4, :, self._last].transpose(2, 0, 1))[:, :, None]
        losses, train_sizes, test_sizes, errors, growth = changes
        # The root in a loss's error is small enough if its square is, which needs no L.
        errors += self._stretch[:, None]
        errors *= train_sizes
        errors /= MOST_CANCELLATION
        errors += test_sizes
        credible = (errors <= _MOST_IN_ONE_SET * losses) & (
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
        inverse, slopes, test, table = self._solved(sets, columns)
        changes = np.empty((5, len(sets)))
        changes[0] = _inner(slopes, test @ slopes - 2 * table[-slopes.shape[2] :].transpose(1, 2, 0))
        changes[1:3] = np.einsum("ijk,jk->ij", table[2:4], _summed(np.square(slopes).transpose(2, 0, 1)))
        roots = np.sqrt(table[2])
        spread = inverse * roots[:, None]
        changes[3] = np.abs(_inner(spread, test @ spread))
        spread *= roots[:, :, None]
        changes[4] = np.sqrt(_inner(spread, spread))
        return changes

    def _solved(self, sets: Ints, columns: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """For each item: inv(A_MM), the slopes, T_MM, and the columns' part of the table."""
        cells = sets[:, None] * self._swept.shape[1] + columns
        train, test = self._current_among(sets, columns, cells)
        table = self._table.reshape(len(self._table), -1).take(cells, axis=1)
        # The inverse is accurate only for columns on one scale.
        scales = 1 / np.sqrt(table[2])
        scales = scales[:, :, None] * scales[:, None]
        inverse = inverses(train * scales) * scales
        return inverse, inverse @ table[4 : 4 + len(self._responses)].transpose(1, 2, 0), test, table
