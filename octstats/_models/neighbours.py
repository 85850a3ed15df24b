"""Nearest neighbours. Equal distances go to the earlier row, and equal votes to the lowest class."""

import numpy as np

from .._arrays import Floats, Ints, Mask
from .._core.partition import slices
from .basis import centred

# Distances are made in blocks of about this many, which stay in the processor's cache.
BLOCK = 2**16
# Distances this close, made in another order or by another formula, may really be the other way round.
NEAR_TIE = 1e-12


def inverse_variances(X: Floats) -> Floats:
    """The weights of standardised distances. A column's weight is the same bits in any company."""
    squares = np.square(centred(X)[0]).sum(axis=0)
    return np.asarray(np.where(squares > 0, len(X) - 1, 0) / np.where(squares > 0, squares, 1))


def squared_distances(test: Floats, train: Floats, weights: Floats | None) -> Floats:
    """The definition, which every shortcut must agree with."""
    from scipy.spatial.distance import cdist

    return (
        np.asarray(cdist(test, train, "sqeuclidean", w=weights))
        if test.shape[1]
        else np.zeros((len(test), len(train)))
    )


def smallest(distances: Floats, k: int) -> tuple[Ints, Floats]:
    """The places and values of the k smallest in each row, in order. Overwrites `distances`."""
    rows, width = distances.shape
    if k > 40:
        order = np.argsort(distances, axis=1, kind="stable")[:, :k]
        return order, np.take_along_axis(distances, order, 1)
    flat, starts = distances.reshape(-1), np.arange(0, rows * width, width)
    places, values = np.empty((k, rows), dtype=np.intp), np.empty((k, rows))
    # argmin runs at memory speed and gives the first of equals, so k rounds beat a partition.
    for rank in range(k):
        found = distances.argmin(axis=1, out=places[rank]) + starts
        values[rank] = flat[found]
        flat[found] = np.inf
    return places.T, values.T


def majority(votes: Ints) -> Ints:
    """The commonest value in each row, and the lowest of those."""
    if votes.shape[1] == 1:
        return votes[:, 0]
    classes = int(votes.max(initial=0)) + 1
    winners = np.empty(len(votes), dtype=np.intp)
    for rows in slices(len(votes), 16 * BLOCK // classes):
        cells = votes[rows] + np.arange(rows.stop - rows.start)[:, None] * classes
        winners[rows] = (
            np.bincount(cells.ravel(), minlength=len(cells) * classes).reshape(-1, classes).argmax(axis=1)
        )
    return winners


def tree_pays(train_rows: float, test_rows: int, columns: int) -> bool:
    return 0 < columns < 30 and test_rows >= 100 and train_rows >= 500 * 1.5**columns


def exact_nearest(train: Floats, test: Floats, k: int, weights: Floats | None) -> Ints:
    train, test = np.ascontiguousarray(train), np.ascontiguousarray(test)
    places = np.empty((len(test), k), dtype=np.intp)
    for rows in slices(len(test), BLOCK // len(train)):
        places[rows] = smallest(squared_distances(test[rows], train, weights), k)[0]
    return places


def nearest(train: Floats, test: Floats, k: int, weights: Floats | None) -> Ints:
    """The k nearest training rows to each test row."""
    by_tree = tree_pays(len(train), len(test), train.shape[1])
    if k >= len(train) or not (by_tree or (train.shape[1] > 4 and len(test) >= 30 and len(train) >= 200)):
        return exact_nearest(train, test, k, weights)
    A, centre = centred(train)
    B = centre.removed_from(test)
    if weights is not None:
        A, B = A * np.sqrt(weights), B * np.sqrt(weights)
    places, values = _by_tree(A, B, k + 1) if by_tree else _by_products(A, B, k + 1)
    unsure: Mask = ~(
        values[:, k] - values[:, k - 1] > NEAR_TIE * (np.einsum("ij,ij->i", B, B) + values[:, k])
    )
    places = places[:, :k]
    places[unsure] = exact_nearest(train, test[unsure], k, weights)
    return places


def _by_tree(train: Floats, test: Floats, k: int) -> tuple[Ints, Floats]:
    from scipy.spatial import KDTree

    distances, places = KDTree(train, balanced_tree=False).query(test, k)
    return places, distances**2


def _by_products(train: Floats, test: Floats, k: int) -> tuple[Ints, Floats]:
    right = np.vstack([train.T, np.einsum("ij,ij->i", train, train)])
    left = np.hstack([-2 * test, np.ones((len(test), 1))])
    places, values = np.empty((len(test), k), dtype=np.intp), np.empty((len(test), k))
    for rows in slices(len(test), max(2 * BLOCK // len(train), 32)):
        places[rows], values[rows] = smallest(left[rows] @ right, k)
    return places, values + np.einsum("ij,ij->i", test, test)[:, None]
