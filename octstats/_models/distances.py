"""The distances of nearest-neighbour classifiers, and the search for the nearest rows under each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Floats, Ints
from .._core.data import as_floats
from .._core.errors import BadValue
from .._core.partition import slices
from .._core.pickling import stored
from .neighbours import BLOCK, NEAR_TIE, nearest, smallest, squared_distances, tree_pays

ANGLES = ("cosine", "correlation", "spearman")
POWERS = {"cityblock": 1.0, "chebychev": np.inf}

Pairs = tuple[Ints, Ints, Floats | None]
"""Test rows in ascending order, a neighbour for each, and their distances if those were asked for."""


@stored
@dataclass(eq=False)
class Metric:
    """Rows are first embedded; most distances are then Euclidean, which has the quickest search."""

    name: str | Callable[..., Any]
    """'euclidean', 'minkowski', 'hamming', 'jaccard', one of ANGLES, or the user's function."""
    power: float = 2
    weights: Floats | None = None
    """Of each squared difference, for 'euclidean'."""
    centre: Floats | None = None
    transform: Floats | None = None
    """What multiplies a centred row: a factor for each column, or a matrix."""

    @property
    def _is_euclidean(self) -> bool:
        return self.name == "euclidean" or self.name in ANGLES

    def embedded(self, X: Floats) -> Floats:
        """A row that has no direction, and so no angle to any other, becomes NaN."""
        if self.centre is not None and self.transform is not None:
            X = (
                (X - self.centre) * self.transform
                if self.transform.ndim == 1
                else (X - self.centre) @ self.transform
            )
        if self.name not in ANGLES:
            return X
        if self.name == "spearman":
            from scipy.stats import rankdata

            X = rankdata(X, axis=1)
        if self.name != "cosine":
            X = X - X[:, :1]
            X -= X.mean(axis=1, keepdims=True)
        lengths = np.sqrt(np.einsum("ij,ij->i", X, X))
        return np.asarray(X / np.where(lengths > 0, lengths, np.nan)[:, None])

    def _from_squares(self, squares: Floats) -> Floats:
        # For rows of length 1, 1 - cos = |a - b|^2 / 2.
        return squares / 2 if self.name in ANGLES else np.sqrt(squares)

    def between(self, test: Floats, train: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        if callable(self.name):
            found = [as_floats(self.name(row.copy(), train.copy()), "what Distance returns") for row in test]
            if any(own.size != len(train) or np.isnan(own).any() for own in found):
                raise BadValue(f"Distance must return {len(train)} numbers, one for each training row")
            return np.array([own.ravel() for own in found])
        if self._is_euclidean:
            return self._from_squares(squared_distances(test, train, self.weights))
        if self.name == "minkowski":
            return np.asarray(cdist(test, train, "minkowski", p=self.power))
        differing = np.rint(cdist(test, train, "hamming") * test.shape[1])
        both_zero = (test == 0).astype(float) @ (train == 0).T if self.name == "jaccard" else 0
        return np.asarray(differing / np.maximum(test.shape[1] - both_zero, 1))

    def _blocks(self, test: Floats, train: Floats) -> Iterator[tuple[slice, Floats]]:
        for rows in slices(len(test), BLOCK // len(train)):
            yield rows, self.between(test[rows], train)

    def nearest(self, test: Floats, train: Floats, k: int, measured: bool) -> Pairs:
        """Equal distances go to the earlier row."""
        rows = np.arange(len(test)).repeat(k)
        if self._is_euclidean:
            places = nearest(train, test, k, self.weights)
            return rows, places.ravel(), self._measured(test, train, places) if measured else None
        places, distances = np.empty((len(test), k), dtype=np.intp), np.empty((len(test), k))
        unsure = np.arange(len(test))
        by_tree = self.name == "minkowski" and self.power >= 1 and k < len(train)
        if by_tree and tree_pays(len(train), len(test), train.shape[1]):
            from scipy.spatial import KDTree

            # The tree orders equal distances in its own way, which matters only at the last place.
            found, where = KDTree(train, balanced_tree=False).query(test, k + 1, p=self.power)
            places[:], distances[:] = where[:, :k], found[:, :k]
            unsure = np.flatnonzero(found[:, k] - found[:, k - 1] <= NEAR_TIE * found[:, k])
        for part, block in self._blocks(test[unsure], train):
            places[unsure[part]], distances[unsure[part]] = smallest(block, k)
        return rows, places.ravel(), distances.ravel()

    def _measured(self, test: Floats, train: Floats, places: Ints) -> Floats:
        squares = np.empty(places.shape)
        weights = np.ones(test.shape[1]) if self.weights is None else self.weights
        for rows in slices(len(test), BLOCK // (places.shape[1] * test.shape[1])):
            squares[rows] = (np.square(train[places[rows]] - test[rows, None]) * weights).sum(axis=2)
        return self._from_squares(squares.ravel())

    def within_kth(self, test: Floats, train: Floats, k: int) -> Iterator[tuple[slice, Pairs]]:
        """All rows that are no further than the k-th nearest. They may be many, so they come in blocks."""
        for part, block in self._blocks(test, train):
            rows, places = (block <= np.partition(block, k - 1, axis=1)[:, k - 1, None]).nonzero()
            yield part, (rows, places, block[rows, places])
