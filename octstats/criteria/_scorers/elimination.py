"""Gaussian elimination on all folds at once, which gives the test error after each possible pivot.

Column j stands for a vector t_j, and the last columns for the residuals r. A pivot on j subtracts a
multiple of t_j from every other column, so r becomes r - b t_j and the test error becomes
|r|^2 - 2 b r.t_j + b^2 |t_j|^2, all over test rows. Adding a column is such a pivot, and so is removing
one, if the t_j are the dual basis of the selection.
"""

import numpy as np

from ..._arrays import Floats, Mask
from .moments import Moments

# A number may have shrunk this much by cancellation. That keeps errors near 1e-12, below a tie.
MOST_CANCELLATION = 1e4


class Elimination:
    """`sizes[set, j]` is how large the squares were that column j was made from."""

    def __init__(self, moments: Moments, responses: int, sizes: Floats, shares: Floats, sound: Mask) -> None:
        self._moments, self._shares, self.sound = moments, shares[:, None], sound
        self._train, self._test = (diagonal.copy() for diagonal in moments.diagonals)
        sets, width = self._train.shape
        self._responses = slice(width - responses, width)
        self._sizes = sizes + np.zeros((sets, width))
        products = [moments.rows(column) for column in range(width - responses, width)]
        self._train_products, self._test_products = (np.stack(side, axis=1) for side in zip(*products))
        # Only the rows of pivots are ever brought up to date, from the factors of earlier pivots.
        self._page_length = min(max(2**20 // (sets * width), 1), width)
        self._pages: list[Floats] = []
        self._pivots = np.empty((sets, 0))

    def growth(self) -> Floats:
        """For each set and column, by how much a pivot on it would magnify rounding errors."""
        growth = np.abs(self._test) / self._train
        growth += 1
        growth *= self._sizes
        growth /= self._train
        return np.where(self._train > 0, growth, np.inf)

    def pivot(self, column: int) -> tuple[Floats, Floats]:
        """Returns the multiple of this column taken from each one, and its training sum of squares."""
        train, test = self._current_rows(column)
        squares, tested = train[:, column], test[:, column]
        size = self._sizes[:, column]
        self.sound &= (size / squares * (1 + np.abs(tested) / squares) <= MOST_CANCELLATION) & (squares > 0)
        multiples = train / squares[:, None]
        halves = test - 0.5 * tested[:, None] * multiples
        self._train -= multiples * train
        self._test -= 2 * multiples * halves
        self._sizes += multiples**2 * size[:, None]
        self._train_products -= multiples[:, self._responses, None] * train[:, None]
        self._test_products -= multiples[:, self._responses, None] * halves[:, None]
        self._test_products -= halves[:, self._responses, None] * multiples[:, None]
        slot = self._pivots.shape[1] % self._page_length
        if not slot:
            self._pages.append(np.empty((2, len(train), self._page_length, train.shape[1])))
        self._pages[-1][0, :, slot], self._pages[-1][1, :, slot] = multiples, halves
        self._pivots = np.concatenate([self._pivots, squares[:, None]], axis=1)
        return multiples, squares

    def _current_rows(self, column: int) -> tuple[Floats, Floats]:
        train, test = self._moments.rows(column)
        for number, page in enumerate(self._pages):
            pivots = self._pivots[:, None, number * self._page_length : (number + 1) * self._page_length]
            multiples, halves = page[:, :, : pivots.shape[2]]
            own_multiples, own_halves = multiples[:, None, :, column], halves[:, None, :, column]
            train = train - ((own_multiples * pivots) @ multiples)[:, 0]
            test = test - (own_multiples @ halves + own_halves @ multiples)[:, 0]
        return train, test

    @property
    def squares(self) -> Floats:
        return self._train

    def slopes(self) -> Floats:
        """b for each set, response and column."""
        return np.asarray(self._train_products / self._train[:, None])

    def _current(self) -> tuple[Floats, Floats]:
        last = self._responses
        return self._test[:, last].sum(axis=1, keepdims=True), self._sizes[:, last].sum(axis=1, keepdims=True)

    def losses(self) -> Floats:
        """The test error of each set now."""
        return self._vouched(*self._current(), self.sound[:, None])[:, 0]

    def changed_losses(self) -> Floats:
        """The test error of each set after a pivot on each column."""
        loss, size = self._current()
        slopes = self.slopes()
        steepness = np.einsum("ijk,ijk->ik", slopes, slopes)
        losses = loss - 2 * np.einsum("ijk,ijk->ik", slopes, self._test_products) + steepness * self._test
        sound = (self.growth() <= MOST_CANCELLATION) & self.sound[:, None]
        return self._vouched(losses, size + steepness * self._sizes, sound)

    def _vouched(self, losses: Floats, sizes: Floats, sound: Mask) -> Floats:
        # One small set may fit well by chance; it is the total that must not be lost in rounding.
        total = np.where(sound, losses, 0).sum(axis=0) * (MOST_CANCELLATION / self._shares.sum())
        return np.where(sound & (sizes < total), losses, np.nan)


class Leverages:
    """Leave-one-out errors, residual / (1 - leverage), from an elimination on all rows as one set."""

    def __init__(
        self, whole: Elimination, vectors: Floats, leverages: Floats, responses: int, forward: bool
    ) -> None:
        self._whole, self._vectors, self._room = whole, vectors, 1 - leverages[:, None]
        self._responses = responses
        self._sign = -1 if forward else 1
        self._growth = 1.0

    def pivot(self, column: int) -> None:
        self._growth = max(self._growth, float(self._whole.growth()[0, column]))
        multiples, squares = self._whole.pivot(column)
        vector = self._vectors[:, column, None].copy()
        self._room += vector**2 * (self._sign / squares)
        self._vectors -= vector * multiples

    def losses(self) -> Floats:
        squares = np.square(self._vectors[:, -self._responses :]).sum(axis=1, keepdims=True)
        return self._vouched(squares, self._room.copy(), self._whole.losses(), self._growth)[:, 0]

    def changed_losses(self) -> Floats:
        room = np.square(self._vectors)
        room *= self._sign / self._whole.squares
        room += self._room
        squares = None
        for residuals, slopes in zip(self._vectors.T[-self._responses :], self._whole.slopes()[0]):
            errors = self._vectors * slopes
            errors -= residuals[:, None]
            errors *= errors
            squares = errors if squares is None else squares + errors
        assert squares is not None
        growth = np.maximum(self._whole.growth(), self._growth)
        return self._vouched(squares, room, self._whole.changed_losses(), growth)

    @staticmethod
    def _vouched(squares: Floats, room: Floats, in_sample: Floats, growth: Floats | float) -> Floats:
        squares[~(room > growth / (10 * MOST_CANCELLATION) + 0 * in_sample)] = np.nan
        room *= room
        squares /= room
        return squares
