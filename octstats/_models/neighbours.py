"""Nearest neighbours. Equal distances go to the earlier row, and equal votes to the lowest class."""

import math
from typing import Any

import numpy as np

from .._arrays import Floats, Ints, Mask
from .._core.partition import slices
from .basis import centred, squared_lengths

# Distances are made in blocks of about this many, which stay in the processor's cache.
BLOCK = 2**16
# Distances this close, made in another order or by another formula, may really be the other way round.
NEAR_TIE = 1e-12
# Squares below this have lost digits to underflow in single precision.
SINGLE_UNDERFLOW = 1e-30
# Up to this many neighbours, a round of argmin for each beats sorting.
_MOST_ROUNDS = 30
# Fewer test rows than this do not repay preparing the training rows for a shortcut.
_FEW_TESTS = 30
# Nor do fewer training rows, or (but for a tree) fewer columns.
_FEW_TRAINING_ROWS, _FEW_COLUMNS = 200, 3
# With so few classes and so many rows, votes are quickest counted class by class.
_FEW_CLASSES, _MANY_VOTES = 6, 2000
# Looking into a stack costs about this many times as much, for each row, as comparing the stacks' minima.
_STACK_COST = 16
# A tree takes about this many times as long to list a row as the definition takes to try one.
_LISTING_COST = 100
# Rows repeat often if more than this share of so many do.
_MANY_REPEATS, _SAMPLE_ROWS = 0.02, 500
_LEAF_ROWS = 32
# A tree of more rows than this does not stay in the cache.
_CACHED_ROWS = 5000
# A matrix product runs at full speed from about this many rows.
_PRODUCT_ROWS = 256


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
    if k > _MOST_ROUNDS:
        kth = np.partition(distances, k - 1, axis=1)[:, k - 1 : k]
        row, place = (~(distances > kth)).nonzero()
        order = np.lexsort((distances[row, place], row))
        firsts = place[order[row.searchsorted(np.arange(rows))[:, None] + np.arange(k)]]
        return firsts, np.take_along_axis(distances, firsts, 1)
    flat, starts = distances.reshape(-1), np.arange(0, rows * width, width)
    places, values = np.empty((k, rows), dtype=np.intp), np.empty((k, rows), dtype=distances.dtype)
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
    winners = np.zeros(len(votes), dtype=np.intp)
    if classes <= _FEW_CLASSES and len(votes) >= _MANY_VOTES:
        ballots, most = votes.T.astype(np.int8, order="C"), np.zeros(len(votes), dtype=np.int32)
        for code in range(classes):
            counts = (ballots == code).sum(axis=0, dtype=np.int32)
            np.maximum(winners, code * (counts > most), out=winners)
            np.maximum(most, counts, out=most)
        return winners
    for rows in slices(len(votes), 16 * BLOCK // classes):
        cells = votes[rows] + np.arange(rows.stop - rows.start)[:, None] * classes
        winners[rows] = (
            np.bincount(cells.ravel(), minlength=len(cells) * classes).reshape(-1, classes).argmax(axis=1)
        )
    return winners


def tree_pays(train_rows: float, test_rows: int, columns: int) -> bool:
    """Whether a k-d tree beats trying every row. Its work grows by about half with each column (measured)."""
    return 0 < columns < 30 and test_rows >= 100 and train_rows >= 500 * 1.5**columns


def exact_nearest(train: Floats, test: Floats, k: int, weights: Floats | None) -> Ints:
    train, test = np.ascontiguousarray(train), np.ascontiguousarray(test)
    places = np.empty((len(test), k), dtype=np.intp)
    for rows in slices(len(test), BLOCK // len(train)):
        places[rows] = smallest(squared_distances(test[rows], train, weights), k)[0]
    return places


def nearest(train: Floats, test: Floats, k: int, weights: Floats | None) -> Ints:
    """The k nearest training rows to each test row, in order but for near ties among themselves."""
    by_tree = tree_pays(len(train), len(test), train.shape[1])
    is_small = len(test) < _FEW_TESTS or len(train) < _FEW_TRAINING_ROWS or train.shape[1] < _FEW_COLUMNS
    if k >= len(train) or (is_small and not by_tree):
        return exact_nearest(train, test, k, weights)
    # Any point amid the rows keeps an offset from costing digits.
    centre = np.median(train[:: len(train) // _FEW_TESTS], axis=0)
    A, B = train - centre, test - centre
    if weights is not None:
        A *= np.sqrt(weights)
        B *= np.sqrt(weights)
    if by_tree and has_repeats(train):
        return _among_ties(train, test, k, weights, A, B)
    if by_tree:
        places, is_unsure = _by_tree(A, B, k, k + 1)
        places, unsure = places[:, :k], is_unsure.nonzero()[0]
        if len(unsure) >= _FEW_TESTS:
            places[unsure] = _among_ties(train, test[unsure], k, weights, A, B[unsure])
            return places
    else:
        places, is_unsure = _by_products(A, B, k, np.float32)
        unsure = is_unsure.nonzero()[0]
        if len(unsure) >= _FEW_TESTS:
            places[unsure], is_unsure = _by_products(A, B[unsure], k, np.float64)
            unsure = unsure[is_unsure]
    places[unsure] = exact_nearest(train, test[unsure], k, weights)
    return places


def has_repeats(rows: Floats) -> bool:
    """Whether many rows are identical, going by a sample. A tree cannot part those, and tries them all."""
    sample = rows[:: math.ceil(len(rows) / _SAMPLE_ROWS)]
    return bool(_repeats(sample, 1)[1].mean() > _MANY_REPEATS)


def _repeats(rows: Floats, k: int) -> tuple[Ints, Mask]:
    """A stable order of the rows, and in that order, which of them have k identical ones before them."""
    order = np.lexsort(rows.T)
    return order, np.append(np.zeros(k, dtype=bool), (rows[order[k:]] == rows[order[:-k]]).all(axis=1))


def tree_query(train: Floats, test: Floats, count: int) -> tuple[Ints, Floats]:
    """The places and squared distances of the `count` nearest, which is at least 2."""
    from scipy.spatial import KDTree

    # Asked in the order of a tree of their own, test rows find the part of the tree that they need in cache.
    order = KDTree(test, _LEAF_ROWS, False, balanced_tree=False).indices if len(train) > _CACHED_ROWS else ...
    places, distances = np.empty((len(test), count), dtype=np.intp), np.empty((len(test), count))
    distances[order], places[order] = KDTree(train, _LEAF_ROWS, balanced_tree=False).query(test[order], count)
    return places, distances**2


def _by_tree(train: Floats, test: Floats, k: int, count: int) -> tuple[Ints, Mask]:
    """The `count` nearest, and the test rows for which a row beyond those may tie with the k-th."""
    places, values = tree_query(train, test, count)
    return places, ~(values[:, -1] - values[:, k - 1] > NEAR_TIE * (squared_lengths(test) + values[:, -1]))


def _among_ties(train: Floats, test: Floats, k: int, weights: Floats | None, A: Floats, B: Floats) -> Ints:
    """For rounded data, where ties are the rule. A and B are the rows as a tree takes them.

    Identical test rows are asked once, and of identical training rows only the first k can be neighbours.
    A tree lists the nearest until the list reaches past the tie, and the definition picks from the list.
    """
    order, is_copy = _repeats(test, 1)
    originals = np.empty(len(test), dtype=np.intp)
    originals[order], test, B = np.cumsum(~is_copy) - 1, test[order[~is_copy]], B[order[~is_copy]]
    order, is_spare = _repeats(train, k)
    kept = np.sort(order[~is_spare])
    train, A, origin = train[kept], A[kept], np.zeros((1, train.shape[1]))
    places, waiting, count = np.empty((len(test), k), dtype=np.intp), np.arange(len(test)), 4 * k
    while len(waiting) >= _FEW_TESTS and _LISTING_COST * count < len(train):
        unsure = np.empty(len(waiting), dtype=bool)
        for part in slices(len(waiting), 16 * BLOCK // count):
            rows = waiting[part]
            listed, unsure[part] = _by_tree(A, B[rows], k, count)
            listed.sort(axis=1)
            gaps = (train[listed] - test[rows, None]).reshape(-1, train.shape[1])
            distances = squared_distances(origin, gaps, weights).reshape(listed.shape)
            places[rows] = np.take_along_axis(listed, smallest(distances, k)[0], 1)
        waiting, count = waiting[unsure], 4 * count
    places[waiting] = exact_nearest(train, test[waiting], k, weights)
    return kept[places[originals]]


def _by_products(train: Floats, test: Floats, k: int, precision: type[np.floating[Any]]) -> tuple[Ints, Mask]:
    """The k nearest by |a - b|^2 = |b|^2 + (|a|^2 - 2 a.b), and the test rows for which they may be wrong.

    A sum of d products errs by at most d eps / 2 times the sum of their sizes (Higham, Accuracy and
    Stability of Numerical Algorithms, section 3.1), and |a|^2 is at most 2 (|b|^2 + |a - b|^2).
    """
    width, depth = train.shape[1], max(math.isqrt(len(train) // (_STACK_COST * (k + 1))), 1)
    right = np.zeros((math.ceil(len(train) / depth) * depth, width + 1), precision)
    left, lengths = np.ones((len(test), width + 1), precision), squared_lengths(test)
    places, values = np.empty((len(test), k + 1), dtype=np.intp), np.empty((len(test), k + 1))
    step = max(2 * BLOCK // len(train), min(_PRODUCT_ROWS, 64 * BLOCK // len(train)), 1)
    products = np.empty((min(step, len(test)), len(right)), precision)
    with np.errstate(all="ignore"):
        right[: len(train), :width], right[: len(train), width] = train, squared_lengths(train)
        right[len(train) :, width], left[:, :width] = np.finfo(precision).max, -2 * test
        for rows in slices(len(test), step):
            block = np.matmul(left[rows], right.T, out=products[: rows.stop - rows.start])
            places[rows], values[rows] = _smallest_in_stacks(block, k + 1, depth)
        error = 5 * (width + 4) * float(np.finfo(precision).eps) * (2 * lengths + values[:, k])
        is_sure = values[:, k] - values[:, k - 1] > error + SINGLE_UNDERFLOW
    # A product that overflowed may have taken any place.
    fits = lengths + right[: len(train), width].max() < np.finfo(precision).max / 4
    return places[:, :k], ~(is_sure & fits)


def _smallest_in_stacks(distances: Floats, k: int, depth: int) -> tuple[Ints, Floats]:
    """As `smallest` but for ties, in one pass: the k smallest lie in the k stacks of smallest minimum."""
    if depth == 1:
        return smallest(distances, k)
    rows, stacks = np.arange(len(distances))[:, None], distances.shape[1] // depth
    best = smallest(distances.reshape(-1, depth, stacks).min(axis=1), k)[0]
    listed = (best[:, :, None] + stacks * np.arange(depth)).reshape(len(rows), -1)
    found, values = smallest(distances.take(listed + distances.shape[1] * rows), k)
    return listed[rows, found], values
