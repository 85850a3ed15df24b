"""Each shortcut to the nearest neighbours, held to a stable sort of all distances."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from octstats._models.neighbours import majority, nearest, smallest

SHAPES = {
    "normal": lambda X: X,
    "rounded": lambda X: X.round(1),
    "few values": lambda X: X.round(),
    "offset": lambda X: X.round(3) + 1e9,
    "one far cluster": lambda X: X / 1000 + 1e3 * (X[:, :1] > 0),
    "past single precision": lambda X: X * 1e19,
    "below single precision": lambda X: X * 1e-22,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("rows", "columns", "k"), [(6000, 2, 3), (1500, 8, 4), (700, 5, 45), (40, 3, 40)])
def test_nearest(shape, rows, columns, k):
    random = np.random.default_rng(rows)
    test, train = np.split(SHAPES[shape](random.normal(size=(120 + rows, columns))), [120])
    for weights in (None, random.uniform(0, 2, columns)):
        expected = cdist(test, train, "sqeuclidean", w=weights).argsort(axis=1, kind="stable")[:, :k]
        assert_array_equal(np.sort(nearest(train, test, k, weights)), np.sort(expected))


@pytest.mark.parametrize("k", [3, 50])
def test_of_equal_distances_the_earlier_comes_first(k):
    distances = np.random.default_rng(0).integers(0, 9, (20, 80)).astype(float)
    places, values = smallest(distances.copy(), k)
    assert_array_equal(places, distances.argsort(axis=1, kind="stable")[:, :k])
    assert_array_equal(values, np.sort(distances)[:, :k])


@pytest.mark.parametrize(("rows", "classes"), [(50, 3), (3000, 3), (3000, 9)])
def test_equal_votes_go_to_the_lowest_class(rows, classes):
    votes = np.random.default_rng(0).integers(0, classes, (rows, 4))
    assert_array_equal(majority(votes), [np.bincount(row).argmax() for row in votes])
