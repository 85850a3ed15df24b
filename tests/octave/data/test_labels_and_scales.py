import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats as distributions

from octstats import (
    confusionmat,
    grp2idx,
    zscore,
)


@pytest.mark.parametrize(("dim", "axis"), [(None, 0), (2, 1), ([1, 3], (0, 2)), ("all", None)])
def test_zscore(dim, axis, random):
    X = random.normal(size=(4, 3, 2))
    z, mu, sigma = zscore(X, 0, dim, nargout=3)
    assert_allclose(z, distributions.zscore(X, axis, ddof=1))
    assert_allclose([mu, sigma], [X.mean(axis), X.std(axis, ddof=1)])


def test_zscore_of_a_constant_and_of_a_row():
    assert zscore(np.full(7, 0.1)).tolist() == [0] * 7
    assert zscore([[1, 2, 3]]).tolist() == [[-1, 0, 1]]


def test_confusionmat_order_and_missing():
    counts, order = confusionmat(["a", "b", "", "b"], ["b", "b", "a", "c"], "Order", list("cbad"), nargout=2)
    assert (counts[:, :2].tolist(), order.tolist()) == ([[0, 0], [1, 1], [0, 1], [0, 0]], list("cbad"))
    assert confusionmat(["b", "b"], ["a", "c"], nargout=2)[1].tolist() == ["b", "a", "c"]


def test_grp2idx_of_bools():
    numbers, names, levels = grp2idx([True, False], nargout=3)
    assert (numbers.tolist(), numbers.dtype.kind, names.tolist(), levels.dtype) == (
        [2, 1],
        "i",
        ["0", "1"],
        bool,
    )
