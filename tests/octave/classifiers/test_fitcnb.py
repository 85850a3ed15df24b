import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import gaussian_kde, median_abs_deviation, norm

from octstats import crossval, fitcnb, kfoldPredict, predict, resubLoss
from tests.refusals import assert_refused


def test_published_figures(iris):
    model = fitcnb(*iris)
    assert resubLoss(model) == pytest.approx(0.04)
    assert_allclose(model.DistributionParameters[0, 0], [5.006, 0.352489687213451], rtol=1e-13)
    assert model.DistributionNames == ["normal"] * 4


@pytest.mark.parametrize(("rows", "columns"), [(90, 4), (3000, 30)])
@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("spread", [1, 1e6])
def test_weighted_normals_skip_nan(rows, columns, gaps, spread, random):
    y, w = random.integers(0, 3, rows), random.uniform(0.2, 3, rows)
    X = random.normal(size=(rows, columns)) * (1 + y[:, None] / 3) + np.array([0, 0.5, spread])[y, None]
    X[:, 1:][random.random((rows, columns - 1)) < gaps] = np.nan
    logs = np.log(np.bincount(y, w))[:, None] * np.ones(rows)
    for k in range(3):
        for x in X.T:
            own = (y == k) & ~np.isnan(x)
            density = norm(np.average(x[own], weights=w[own]), np.sqrt(np.cov(x[own], aweights=w[own])))
            logs[k] += np.nan_to_num(density.logpdf(x))
    model = fitcnb(X, y, "Weights", w)
    assert model.NumObservations == rows
    assert_allclose(predict(model, X, nargout=2)[1], softmax(logs, axis=0).T, atol=1e-10)
    assert_array_equal(predict(model, X), logs.argmax(axis=0))
    assert_allclose(predict(model, [np.nan] * columns, nargout=2)[1], [model.Prior])


def test_levels_are_counted_as_scikit_learn_counts_them(random):
    peer = pytest.importorskip("sklearn.naive_bayes").CategoricalNB()
    X, y = random.integers(0, 4, (80, 3)), random.integers(0, 3, 80)
    expected = peer.fit(X, y).predict_proba(X)
    for options in ({"DistributionNames": "mvmn"}, {"CategoricalPredictors": "all"}):
        model = fitcnb(10 * X, y, **options)
        assert_allclose(predict(model, 10 * X, nargout=2)[1], expected)
        assert_allclose(model.DistributionParameters[2, 1], np.exp(peer.feature_log_prob_[1][2]))
        assert_array_equal(model.CategoricalLevels[1], [0, 10, 20, 30])


def test_a_table_mixes_distributions():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame(
        {"x": [1, 2, 3, 2, 4, 6.0], "g": ["u", "u", "v", "v", None, "v"], "y": list("aaabbb")}
    )
    model = fitcnb(table, "y")
    assert (model.DistributionNames, model.CategoricalPredictors) == (["normal", "mvmn"], [2])
    odds = np.array([norm(2, 1).pdf(3) * 3 / 5, norm(4, 2).pdf(3) * 1 / 4])
    assert_allclose(predict(model, pd.DataFrame({"g": ["u"], "x": [3]}), nargout=2)[1], [odds / odds.sum()])


def test_a_level_that_a_fold_has_not_seen_says_nothing():
    cv = crossval(fitcnb([1, 1, 2, 2, 3], list("aabbb"), CategoricalPredictors=1), "Leaveout", "on")
    assert_allclose(kfoldPredict(cv, nargout=2)[1][4], [0.5, 0.5])


def test_kernel_densities(iris):
    X, y = iris[0][:, :2], np.repeat([0, 1, 2], 50)
    logs = np.zeros((3, 150))
    for k in range(3):
        own = X[y == k]
        width = median_abs_deviation(own[:, 0]) / 0.6745 * (4 / 150) ** 0.2
        logs[k] = gaussian_kde(own[:, 0], width / own[:, 0].std(ddof=1)).logpdf(X[:, 0])
        logs[k] += norm(own[:, 1].mean(), own[:, 1].std(ddof=1)).logpdf(X[:, 1])
    model = fitcnb(X, y, "DistributionNames", ["kernel", "normal"])
    assert_allclose(predict(model, X, nargout=2)[1], softmax(logs, axis=0).T, atol=1e-12)
    assert model.DistributionParameters[2, 0].Bandwidth == pytest.approx(width)
    assert predict(model, [500, np.nan]) == [2]


@pytest.mark.parametrize(
    ("call", "piece"),
    [
        (
            lambda X, y: fitcnb(np.c_[X, np.minimum(X[:, 2], 3) / 7], y),
            "x5 has no variance in class 'versicolor'",
        ),
        (lambda X, y: fitcnb(X[:101], y[:101]), "x1 has no variance in class 'virginica'"),
        (lambda X, y: fitcnb(np.c_[X, [np.nan] * 150], y), "x5 has no variance in class 'setosa'"),
        (
            lambda X, y: fitcnb([np.nan] * 150, y, DistributionNames="kernel"),
            "x1 is all NaN in class 'setosa'",
        ),
        (lambda X, y: fitcnb(X, y, "DistributionNames", ["normal"] * 3), "3 names for 4 predictors"),
        (
            lambda X, y: fitcnb(X, y, DistributionNames=["normal"] * 4, CategoricalPredictors=2),
            "x2 is categorical",
        ),
        (lambda X, y: fitcnb(X, y, "Kernel", "box"), "Kernel is not available"),
    ],
)
def test_refusals(call, piece, iris):
    assert_refused(lambda: call(*iris), ValueError, "fitcnb", piece)
