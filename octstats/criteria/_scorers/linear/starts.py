"""Where an elimination starts: A and T (see elimination.py) for any basis of each set.

The vectors that the columns stand for are ZV. With B the basis and G the training products,

    V_Bj = -inv(G_BB) G_Bj and V_jj = 1 for a column j outside B,    V_BB = inv(G_BB).

Then T = (ZV)'(ZV) on the test rows, and A is the same on the training rows, but with -V in the rows of B.
Taking V from G is quick, and loses digits as the square of the condition of the columns. Taking it from
the QR factors of the training rows loses them only as the condition itself, like the plain call. See
Higham, Accuracy and Stability of Numerical Algorithms, chapter 20.
"""

from dataclasses import dataclass

import numpy as np

from ...._arrays import Floats, Ints, Mask
from ...._models.basis import column_squares, inverses, rounding_noise
from .data import LinearData, rank_floor
from .elimination import MOST_CANCELLATION, MOST_GROWTH, Start
from .moments import FullMoments, Moments, Pair, Penalised, products_by_set

# A residual made from the rows is wrong by about this many roundings of the terms it is the difference of.
_ROW_ERROR = 0.3
# Those errors are independent from row to row, so in a loss they average out over more rows than this.
_AVERAGED_ROWS = 50


def _sizes(data: LinearData, penalties: Floats) -> Pair:
    train, test = data.sizes
    return train + penalties, test


def _penalised(data: LinearData, penalties: Floats) -> Moments:
    return Penalised(data, penalties) if penalties.any() else data


def empty_start(data: LinearData, penalties: Floats) -> Start:
    sets = len(data.sets)
    return Start(_penalised(data, penalties), _sizes(data, penalties), np.zeros(sets), np.ones(sets))


class FromProducts:
    def __init__(self, data: LinearData, penalties: Floats, basis: Mask) -> None:
        self._basis, identity = basis, np.eye(data.width)
        train, test = data.full.train + penalties * identity, data.full.test
        lengths = np.sqrt(_sizes(data, penalties))
        in_rows, in_columns = basis[:, :, None], basis[:, None]
        # Outside the basis the equations are those of the identity. All are put on one scale.
        scales = np.where(basis, 1 / lengths[0], 1)[:, :, None]
        left = np.where(in_rows & in_columns, train, identity) * scales * scales.transpose(0, 2, 1)
        right = np.where(in_rows & ~in_columns, -train, identity) * scales
        try:
            V = self._V = np.linalg.solve(left, right) * scales
        except np.linalg.LinAlgError:
            V = self._V = np.full_like(train, np.nan)
        A = np.where(in_rows, -V, np.where(in_columns, -V.transpose(0, 2, 1), train @ V))
        moments = FullMoments(A, V.transpose(0, 2, 1) @ test @ V)
        train_sizes, test_sizes = (np.square(side[:, :, None] * V).sum(axis=1) for side in lengths)
        growth, stretch = (np.abs(side) * lengths[0] ** 2 for side in moments.diagonals())
        sizes = train_sizes, test_sizes
        self.start = Start(moments, sizes, stretch.sum(1, where=basis), growth.max(1, where=basis, initial=1))

    def on_rows(self, Z: Floats) -> Pair:
        """The vectors of the first set on these rows, and the rows' leverages."""
        vectors = Z @ self._V[0]
        return vectors, (vectors * Z) @ self._basis[0]


@dataclass(frozen=True)
class _Fit:
    """V for one set."""

    basis: Ints
    whitener: Floats
    coefficients: Floats
    """The rows of V for the basis."""
    outside: Mask
    penalties: Floats

    def vectors(self, Z: Floats, columns: Ints | slice = slice(None)) -> Floats:
        vectors = Z[:, self.basis] @ self.coefficients[:, columns]
        return np.add(vectors, Z[:, columns], out=vectors, where=self.outside[columns])

    def sides(self, train: Floats, test: Floats, columns: Ints | slice = slice(None)) -> Pair:
        """The vectors on the training rows, with the penalty rows of the basis, and on the test rows."""
        trained = self.vectors(train, columns)
        if self.penalties.any():
            roots = np.sqrt(self.penalties[self.basis, None])
            trained = np.vstack([trained, roots * self.coefficients[:, columns]])
        return trained, self.vectors(test, columns)

    def as_a(self, products: Floats, columns: Ints) -> Floats:
        """From the training products of `sides`, for groups of columns, to A."""
        outside = self.outside[columns]
        products = products + (self.penalties[columns] * outside)[:, None] * np.eye(columns.shape[1])
        if not len(self.basis):
            return products
        places = (np.cumsum(~self.outside) - 1)[columns]
        rows = -self.coefficients[places[:, :, None], columns[:, None]]
        return np.where(outside[:, :, None], np.where(outside[:, None], products, rows.swapaxes(1, 2)), rows)


def _fitted(train: Floats, basis: Mask, penalties: Floats) -> _Fit:
    chosen = basis.nonzero()[0]
    A = train[:, chosen]
    if penalties.any():
        A = np.vstack([A, np.diag(np.sqrt(penalties[chosen]))])
    Q, R = np.linalg.qr(A)
    whitener = inverses(R) if len(R) == len(chosen) else np.full((len(chosen),) * 2, np.nan)
    coordinates = np.zeros((len(chosen), len(basis)))
    coordinates[: len(R)] = -Q[: len(train)].T @ train
    coordinates[:, chosen] = whitener.T
    return _Fit(chosen, whitener, whitener @ coordinates, ~basis, penalties)


class FromRows:
    """Unless `full`, it serves as the `Moments` too, and makes products only when they are asked for."""

    def __init__(self, data: LinearData, penalties: Floats, basis: Mask, numbers: Ints, full: bool) -> None:
        """For the sets with these numbers, which must be all unless `full`."""
        self._data, self._fits = data, list[_Fit]()
        sets, width = len(numbers), data.width
        self._diagonals, sizes = np.empty((2, 2, sets, width))
        products = np.empty((2, sets if full else 0, width, width))
        stretch, growth = np.empty((2, sets))
        for number in range(sets):
            rows = data.rows_of(numbers[number])
            self._fits.append(fit := _fitted(rows[0], basis[numbers[number]], penalties))
            train, test = fit.sides(*rows)
            squares = self._diagonals[:, number]
            squares[:] = column_squares(train) + penalties * fit.outside, column_squares(test)
            sizes[:, number], stretch[number], growth[number] = self._errors(fit, rows, squares)
            squares[0, fit.basis] *= -1
            if full:
                products[:, number] = (
                    fit.as_a((train.T @ train)[None], np.arange(width)[None])[0],
                    test.T @ test,
                )
        self._full = FullMoments(*products) if full else None
        self._rounding = (sizes[0], sizes[1]), stretch, growth

    @property
    def start(self) -> Start:
        return Start(self._full or self, *self._rounding)

    def _errors(self, fit: _Fit, rows: Pair, squares: Floats) -> tuple[Floats, float, float]:
        """The sizes, stretch and growth of one set."""
        data, basis, count = self._data, fit.basis, len(self._data.columns.X)
        own = np.array([column_squares(rows[0]) + fit.penalties, column_squares(rows[1])])
        # The squared lengths of the terms that each vector is the sum of.
        terms = np.array([column_squares(np.sqrt(side[basis, None]) * fit.coefficients) for side in own])
        terms += own * fit.outside
        terms[1] += terms[0] * np.square(rows[1][:, basis] @ fit.whitener).sum() / max(len(basis), 1)
        averaged = min(_AVERAGED_ROWS / count, 1)
        terms[:, -data.responses :] *= averaged
        # A vector's squares are wrong by eps |t| sqrt(terms), which is what this floor allows at the limit.
        sizes = squares + terms * (_ROW_ERROR**2 / MOST_CANCELLATION)
        noise = rounding_noise(np.sqrt(own[0]), data.offsets, count)
        noise[-data.responses :] = 0
        sizes[0] += rank_floor(noise[basis] @ np.abs(fit.coefficients) + noise * fit.outside) * fit.outside
        inflation = (own[0] * squares[0])[basis].max(initial=1)
        clearance = (rank_floor(noise) * squares[0])[basis].sum()
        growth = np.maximum(np.sqrt(inflation), clearance)
        stretch = _ROW_ERROR**2 * averaged * (own[0] * squares[1])[basis].sum()
        return sizes, float(stretch), float(growth if growth <= MOST_GROWTH else np.inf)

    def on_rows(self, Z: Floats) -> Pair:
        """The vectors of the first set on these rows, and the rows' leverages."""
        fit = self._fits[0]
        return fit.vectors(Z), column_squares((Z[:, fit.basis] @ fit.whitener).T)

    def diagonals(self) -> Pair:
        return self._diagonals[0], self._diagonals[1]

    def rows(self, column: int) -> Pair:
        """As (t'Z)V, which needs one pass over the data for all sets."""
        Z = self._data.matrix
        weights = np.empty((2, len(self._fits), len(Z)))
        for number, (fit, (splits, index)) in enumerate(zip(self._fits, self._data.sets)):
            vector = fit.vectors(Z, np.array([column]))[:, 0]
            for side, rows in zip(weights, (splits.train_rows(index), splits.test_rows(index))):
                side[number] = vector * np.bincount(rows, minlength=len(Z))
        products = (weights.reshape(-1, len(Z)) @ Z).reshape(2, len(self._fits), -1)
        for number, fit in enumerate(self._fits):
            own, coefficients = products[:, number], fit.coefficients[:, column]
            own[0, fit.basis] += fit.penalties[fit.basis] * coefficients
            own[:] = fit.vectors(own)
            own[0, fit.basis] = -coefficients
            if not fit.outside[column]:
                own[0] = -fit.coefficients[fit.basis.searchsorted(column)]
        products[:, :, column] = self._diagonals[:, :, column]
        return products[0], products[1]

    def among(self, sets: Ints, columns: Ints) -> Pair:
        def vectors(number: int, needed: Ints) -> Pair:
            return self._fits[number].sides(*self._data.rows_of(number), needed)

        train, test = products_by_set(vectors, sets, columns)
        for number in np.unique(sets).tolist():
            own = sets == number
            train[own] = self._fits[number].as_a(train[own], columns[own])
        return train, test
