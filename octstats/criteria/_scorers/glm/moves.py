"""The columns of the generalised linear model after each move of a step, in orthonormal coordinates."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ...._arrays import Floats, Ints
from ...._models.basis import squared_lengths

# Up to this size the products of each two columns are kept, so that many Hessians are one matrix product.
_MOST_PAIR_CELLS = 2**23


class Columns:
    """The selection's orthonormal columns, on the pool's rows and on its test rows."""

    def __init__(self, train: Floats, test: Floats) -> None:
        self.train, self.test = train, test
        self.reach = float(np.sqrt(squared_lengths(train).max()))
        """The most that a step of length 1 can move a row."""

    @cached_property
    def _pairs(self) -> tuple[Floats, Ints]:
        """The products of each two columns, and the place of each entry of a Hessian among them."""
        size = self.train.shape[1]
        first, second = np.triu_indices(size)
        places = np.empty((size, size), dtype=np.intp)
        places[first, second] = places[second, first] = np.arange(len(first))
        return (self.train.T[first] * self.train.T[second]).T, places

    def hessians(self, information: Floats) -> Floats:
        Q = self.train
        if Q.size * Q.shape[1] > 2 * _MOST_PAIR_CELLS:
            return np.array([(Q.T * weights) @ Q for weights in information])
        return np.asarray((information @ self._pairs[0]).take(self._pairs[1], axis=1))


class Models(ABC):
    """With A a move's columns: A b, A's and A' diag(i) A, for fits b and the rows' scores and information.

    In the first three methods, each row of the first argument goes with its entry of `moves`.
    """

    shared: Columns
    reaches: Floats
    """For each move, the most that a step of length 1 can move a row."""

    @abstractmethod
    def predictors(self, fits: Floats, moves: Ints) -> Floats: ...

    @abstractmethod
    def gradients(self, scores: Floats, moves: Ints) -> Floats: ...

    @abstractmethod
    def hessians(self, information: Floats, moves: Ints) -> Floats: ...

    # The rest take each set with each of `moves`, and return axes for set and move. `at_start` comes first.

    @abstractmethod
    def set_gradients(self, scores: Floats, moves: Ints) -> Floats: ...

    @abstractmethod
    def at_start(
        self, fits: Floats, scores: Floats, information: Floats, moves: Ints
    ) -> tuple[Floats, Floats, Floats]:
        """Where to start, and the gradients and Hessians there by the quadratic model about `fits`."""

    @abstractmethod
    def on_test_rows(self, fits: Floats, moves: Ints, places: Ints) -> Floats: ...

    @abstractmethod
    def test_gradients(self, scores: Floats, moves: Ints, places: Ints) -> Floats: ...


class Additions(Models):
    """The shared columns, and then a move's own. Those have the axes move, column and row."""

    def __init__(self, shared: Columns, train: Floats, test: Floats) -> None:
        self.shared, self._train, self._test, self._size = shared, train, test, shared.train.shape[1]
        self.reaches = np.sqrt(shared.reach**2 + np.square(train).sum(axis=1).max(axis=1))

    def predictors(self, fits: Floats, moves: Ints) -> Floats:
        eta = fits[:, : self._size] @ self.shared.train.T
        own = self._train.take(moves, axis=0)
        own *= fits[:, self._size :, None]
        for column in own.swapaxes(0, 1):
            eta += column
        return eta

    def gradients(self, scores: Floats, moves: Ints) -> Floats:
        own = self._train.take(moves, axis=0) @ scores[:, :, None]
        return np.concatenate([scores @ self.shared.train, own[..., 0]], axis=1)

    def hessians(self, information: Floats, moves: Ints) -> Floats:
        own = self._train.take(moves, axis=0)
        weighted = own * information[:, None]
        cross = weighted.reshape(-1, own.shape[2]) @ self.shared.train
        cross = cross.reshape(*own.shape[:2], self._size)
        return self._bordered(self.shared.hessians(information), cross, weighted @ own.swapaxes(1, 2))

    def _bordered(self, shared: Floats, cross: Floats, own: Floats) -> Floats:
        size, width = self._size, self._size + own.shape[-1]
        whole = np.empty((*own.shape[:-2], width, width))
        whole[..., :size, :size], whole[..., size:, size:] = shared, own
        whole[..., size:, :size], whole[..., :size, size:] = cross, cross.swapaxes(-1, -2)
        return whole

    def at_start(
        self, fits: Floats, scores: Floats, information: Floats, moves: Ints
    ) -> tuple[Floats, Floats, Floats]:
        own, Q = self._train[moves], self.shared.train
        shape, flat = (len(fits), *own.shape[:2]), own.reshape(-1, len(Q))
        cross = np.array([flat @ (Q * weights[:, None]) for weights in information]).reshape(
            *shape, self._size
        )
        layers = [
            information @ (own * column[:, None]).reshape(flat.shape).T for column in own.swapaxes(0, 1)
        ]
        inner = np.moveaxis(np.reshape(layers, (shape[2], *shape)), 0, -1)
        starts = np.zeros((*shape[:2], self._size + shape[2]))
        starts[..., : self._size] = fits[:, None]
        hessians = self._bordered(self.shared.hessians(information)[:, None], cross, inner)
        return starts, self.set_gradients(scores, moves), hessians

    def set_gradients(self, scores: Floats, moves: Ints) -> Floats:
        shared = (scores @ self.shared.train)[:, None].repeat(len(moves), axis=1)
        return np.concatenate([shared, np.tensordot(scores, self._train[moves], (1, 2))], axis=2)

    def on_test_rows(self, fits: Floats, moves: Ints, places: Ints) -> Floats:
        own = np.einsum("smc,mcsr->smr", fits[..., self._size :], self._test[moves].take(places, axis=2))
        return np.asarray(own + fits[..., : self._size] @ self.shared.test[places].swapaxes(1, 2))

    def test_gradients(self, scores: Floats, moves: Ints, places: Ints) -> Floats:
        own = np.einsum("smr,mcsr->smc", scores, self._test[moves].take(places, axis=2))
        return np.concatenate([scores @ self.shared.test[places], own], axis=2)


class Removals(Models):
    """The shared columns times an orthonormal Z, which spans the fits that give a move's columns no part."""

    def __init__(self, shared: Columns, slopes: Floats) -> None:
        """`slopes` turns all coordinates but the first into the coefficients of each move's columns."""
        self.shared, self.reaches = shared, np.full(len(slopes), shared.reach)
        self._barred = np.pad(slopes / np.abs(slopes).max(axis=2, keepdims=True), ((0, 0), (0, 0), (1, 0)))
        self._first, self._bases = 0, np.empty(0)

    def _Z(self, moves: Ints) -> Floats:
        return self._bases.take(moves - self._first, axis=0)

    def predictors(self, fits: Floats, moves: Ints) -> Floats:
        return (self._Z(moves) @ fits[..., None])[..., 0] @ self.shared.train.T

    def gradients(self, scores: Floats, moves: Ints) -> Floats:
        return ((scores @ self.shared.train)[:, None] @ self._Z(moves))[:, 0]

    def hessians(self, information: Floats, moves: Ints) -> Floats:
        return (Z := self._Z(moves)).swapaxes(1, 2) @ self.shared.hessians(information) @ Z

    def at_start(
        self, fits: Floats, scores: Floats, information: Floats, moves: Ints
    ) -> tuple[Floats, Floats, Floats]:
        # Only the moves at hand get their Z, which is as large as a Hessian.
        barred = self._barred[moves].swapaxes(1, 2)
        self._first, self._bases = (
            moves[0],
            np.ascontiguousarray(np.linalg.qr(barred, "complete")[0][..., barred.shape[2] :]),
        )
        Z, hessians = self._bases, self.shared.hessians(information)[:, None]
        starts = fits[:, None, None] @ Z
        pulls = (fits[:, None, None] - starts @ Z.swapaxes(1, 2)) @ hessians @ Z
        return (
            starts[:, :, 0],
            self.set_gradients(scores, moves) + pulls[:, :, 0],
            Z.swapaxes(1, 2) @ hessians @ Z,
        )

    def set_gradients(self, scores: Floats, moves: Ints) -> Floats:
        return (scores @ self.shared.train @ self._Z(moves)).swapaxes(0, 1)

    def on_test_rows(self, fits: Floats, moves: Ints, places: Ints) -> Floats:
        return (self._Z(moves) @ fits[..., None])[..., 0] @ self.shared.test[places].swapaxes(1, 2)

    def test_gradients(self, scores: Floats, moves: Ints, places: Ints) -> Floats:
        return ((scores @ self.shared.test[places])[:, :, None] @ self._Z(moves))[:, :, 0]
