import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats as distributions

from octstats import (
    classify,
)
from tests.recorded import data


@pytest.mark.parametrize("kind", ["linear", "quadratic"])
def test_iris_sepals(kind, iris):
    X, species = iris[0][:, :2], iris[1]
    predicted, error = classify(X, X, species, kind, nargout=2)
    assert ((predicted != species).sum(), predicted.dtype) == (30, species.dtype)
    assert error == pytest.approx(0.2)


@pytest.mark.parametrize("kind", ["linear", "quadratic", "diaglinear", "diagquadratic", "mahalanobis"])
def test_classify_against_densities(kind):
    X, y, prior = data("classes_X"), data("classes_y"), np.array([0.5, 0.2, 0.3])
    names = np.array(["oak", "ash", "elm"])
    groups = [X[y == name] for name in names]
    covariances = [np.cov(rows.T) for rows in groups]
    if "linear" in kind:
        covariances = [sum(np.cov(rows.T) * (len(rows) - 1) for rows in groups) / (len(X) - 3)] * 3
    if "diag" in kind:
        covariances = [np.diag(np.diag(covariance)) for covariance in covariances]
    normals = [
        distributions.multivariate_normal(rows.mean(axis=0), cov) for rows, cov in zip(groups, covariances)
    ]
    joint = np.array(
        [
            normal.pdf(X) / (normal.pdf(normal.mean) if kind == "mahalanobis" else 1 / share)
            for normal, share in zip(normals, prior)
        ]
    ).T
    expected = names[joint.argmax(axis=1)]
    predicted, error, posterior, logp = classify(X, X, y, kind, 10 * prior, nargout=4)
    assert_array_equal(predicted, expected)
    assert error == pytest.approx(prior @ [np.mean(expected[y == name] != name) for name in names])
    if kind == "mahalanobis":
        assert posterior.size == logp.size == 0
    else:
        assert_allclose(posterior, joint / joint.sum(axis=1, keepdims=True))
        assert_allclose(logp, np.log(joint.sum(axis=1)))


def test_classify_leaves_out_rows_without_a_label(iris):
    X, labels = iris[0], np.arange(150) // 50 * 2.0
    holed = np.where(np.arange(150) < 5, np.nan, labels)
    assert_array_equal(classify(X, X, holed, nargout=3)[2], classify(X, X[5:], labels[5:], nargout=3)[2])
    assert classify(X[120], X, labels.astype(np.uint8)).tolist() == [4]
