import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats as distributions

from octstats import (
    classify,
    matlab,
)
from tests.recorded import data
from tests.refusals import assert_refused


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


def test_pandas_labels(iris):
    pd = pytest.importorskip("pandas")
    X, y = pd.DataFrame(iris[0], columns=list("abcd")), pd.Series(iris[1])
    assert (classify(X[list("dcba")], X, y) != y).sum() == 3
    assert classify(X.iloc[0, ::-1], X, y) == ["setosa"]
    expected = classify(X, X, y, "linear", [1, 2, 97], nargout=3)[2]
    prior = pd.Series([97, 1, 2], ["virginica", "setosa", "versicolor"])
    assert_allclose(classify(X, X, y, "linear", prior, nargout=3)[2], expected)
    ordered = y.astype(pd.CategoricalDtype(prior.index))
    assert_allclose(classify(X, X, ordered, "linear", [97, 1, 2], nargout=3)[2], expected[:, [2, 0, 1]])
    assert_refused(lambda: classify(X, X, y.iloc[::-1]), ValueError, "classify", "different orders")
    assert_refused(lambda: classify(X, X.assign(c=np.nan), y), ValueError, "classify", "'c'")
    assert_refused(
        lambda: classify(X.assign(c=1), X.assign(c=1), y), ValueError, "classify", "c has no variance"
    )


def test_matlab_cuts_words(iris):
    X, y = iris[0][20:], iris[1][20:]
    expected = classify(X, X, y, "quadratic", "empirical", nargout=3)[2]
    assert_allclose(matlab.classify(X, X, y, "quad", "emp", nargout=3)[2], expected)
    assert_refused(lambda: classify(X, X, y, "quad"), ValueError, "classify", "'quadratic'")
