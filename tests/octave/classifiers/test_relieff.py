import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from octstats import OctstatsWarning, randperm, relieff, rng
from octstats._models import relief
from tests.refusals import assert_refused


def test_published_figures(iris):
    X, species = iris
    idx, weights = relieff(X, species, 10, nargout=2)
    assert idx.tolist() == [4, 3, 1, 2]
    assert_allclose(
        weights, [0.139907407407407, 0.122583333333333, 0.358988700564972, 0.375416666666667], 1e-12
    )
    weights = relieff(X[:20, 1:], X[:20, 0], 3, nargout=2)[1]
    assert_allclose(weights, [0.039264168421866, 0.009725964602632, -0.008176567395727], 1e-11)


def row_by_row(X, y, k, sigma, categorical, prior=None, visited=None):
    """Robnik-Sikonja and Kononenko's two algorithms, as they are printed."""
    visited = range(len(y)) if visited is None else visited
    total, in_y, in_both = 0, 0, 0
    for i in visited:
        differences = 1.0 * (X[i] != X) if categorical else np.abs(X - X[i]) * (1 / np.ptp(X, axis=0))
        order = [j for j in np.argsort(differences.cumsum(axis=1)[:, -1], kind="stable") if j != i]
        for level in [None] if prior is None else range(len(prior)):
            near = [j for j in order if level in (None, y[j])][:k]
            shares = np.exp(-((np.arange(1, len(near) + 1) / sigma) ** 2))
            for j, share in zip(near, shares / shares.sum()):
                if prior is None:
                    apart = abs(y[j] - y[i]) / np.ptp(y) * share
                    total, in_y, in_both = (
                        total + share * differences[j],
                        in_y + apart,
                        in_both + apart * differences[j],
                    )
                else:
                    total += (
                        share * differences[j] * (-1 if level == y[i] else prior[level] / (1 - prior[y[i]]))
                    )
    return (
        in_both / in_y - (total - in_both) / (len(visited) - in_y) if prior is None else total / len(visited)
    )


@given(
    st.integers(0, 999),
    st.sampled_from([1, 3, 50]),
    st.sampled_from([2, np.inf]),
    st.booleans(),
    st.booleans(),
)
def test_against_the_definition(seed, k, sigma, categorical, classes):
    random = np.random.default_rng(seed)
    X = np.vstack([np.zeros(3), np.full(3, 4), random.integers(5, size=(16, 3))])
    y = random.permutation(np.repeat([0, 1, 2], [11, 6, 1])) if classes else random.normal(size=18)
    prior = random.dirichlet([2, 2, 2]) if classes else None
    method = "classification" if classes else None
    found = relieff(X, y, k, method=method, prior=prior, sigma=sigma, categoricalx=categorical, nargout=2)[1]
    assert_allclose(found, row_by_row(X, y, k, sigma, categorical, prior), atol=1e-12)


def test_priors_updates_and_blocks(iris, monkeypatch):
    monkeypatch.setattr(relief, "_BLOCK", 200)
    X, y = iris[0][30:130], np.arange(30, 130) // 50
    rng(5)
    visited = randperm(100)[:20] - 1
    for word, prior in (("empirical", [0.2, 0.5, 0.3]), ("uniform", [1 / 3] * 3)):
        found = relieff(X, iris[1][30:130], 4, "prior", word, "updates", 20, rng=5, nargout=2)[1]
        assert_allclose(found, row_by_row(X, y, 4, np.inf, False, prior, visited))


def test_columns_that_matter_only_together(random):
    X = random.normal(size=(300, 8))
    X[:, 0] = 7
    idx, weights = relieff(X, X[:, 3] * X[:, 6] > 0, 5, nargout=2)
    assert (set(idx[:2]), idx[-1], np.isnan(weights).sum()) == ({4, 7}, 1, 1)


def test_missing_values(iris):
    X, y = iris[0].copy(), iris[1].copy()
    X[0, 0], y[1] = np.nan, ""
    with pytest.warns(OctstatsWarning, match="^relieff: 2 of 150 rows"):
        weights = relieff(X, y, 5, nargout=2)[1]
    assert_allclose(weights, relieff(X[2:], y[2:], 5, nargout=2)[1])


def test_pandas_labels(iris):
    pd = pytest.importorskip("pandas")
    X, y = pd.DataFrame(iris[0]), pd.Series(pd.Categorical(np.arange(150) // 50 + 5, [7, 9, 6, 5]))
    found = relieff(X, y, 5, prior=pd.Series({5: 1, 6: 2, 7: 6, 9: 3}), nargout=2)[1]
    assert_allclose(found, relieff(*iris, 5, prior=[1, 2, 6], nargout=2)[1])
    assert_refused(lambda: relieff(X, y[::-1], 5), ValueError, "relieff", "different orders")


def test_refusals(iris):
    X, y = iris
    assert_refused(lambda: relieff(X, y, 0), ValueError, "relieff", "k must be at least 1")
    assert_refused(lambda: relieff(X, y[1:], 3), ValueError, "relieff", "Y has 149")
    assert_refused(lambda: relieff(X[:9], y[:9], 3), ValueError, "relieff", "one value")
    assert_refused(lambda: relieff(X, y, 3, prior=[1, 1]), ValueError, "relieff", "3 classes")
    assert_refused(lambda: relieff(X, X[:, 0], 3, prior="uniform"), ValueError, "relieff", "'classification'")
    assert_refused(lambda: relieff(X, y, 3, method="regression"), TypeError, "relieff", "real numbers")
