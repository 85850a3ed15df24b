import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm

from octstats import classify, criteria, fitcdiscr, load, predict, resubEdge, sequentialfs
from tests.refusals import assert_refused

TYPES = ["linear", "quadratic", "diagLinear", "diagQuadratic", "pseudoLinear", "pseudoQuadratic"]


def scores_of(model, X):
    return predict(model, X, nargout=2)[1]


def test_published_edges(iris):
    X, y = iris
    assert resubEdge(fitcdiscr(X, y)) == pytest.approx(0.9454, abs=5e-5)
    assert resubEdge(fitcdiscr(X[:, :2], y)) == pytest.approx(0.4980, abs=5e-5)


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("gamma", [0, 0.3, 1])
@pytest.mark.parametrize(("rows", "columns"), [(60, 3), (2500, 20)])
def test_weighted_fit_is_the_textbooks(name, gamma, rows, columns, random):
    y, w = random.integers(0, 3, rows), random.uniform(0.2, 3, rows)
    X = random.normal(size=(rows, columns)) @ (np.eye(columns) + 0.3) + 0.5 * y[:, None]
    means = [np.average(X[y == k], axis=0, weights=w[y == k]) for k in range(3)]
    own = np.array([np.cov(X[y == k].T, aweights=w[y == k]) for k in range(3)])
    freedom = [w[y == k].sum() - (w[y == k] ** 2).sum() / w[y == k].sum() for k in range(3)]
    pooled, diagonal = name.lower().endswith("linear"), name.startswith("diag") or gamma == 1
    full = np.array([np.average(own, axis=0, weights=freedom)] * 3) if pooled else own
    full = full * np.where(np.eye(columns), 1, 0 if diagonal else 1 - gamma)
    logs = [multivariate_normal(m, c).logpdf(X) + np.log(p) for m, c, p in zip(means, full, [0.2, 0.5, 0.3])]
    model = fitcdiscr(X, y, "DiscrimType", name, "Gamma", gamma, "Weights", w, "Prior", [2, 5, 3])
    assert_allclose(scores_of(model, X), softmax(logs, axis=0).T, rtol=1e-8)
    assert_array_equal(predict(model, X), np.argmax(logs, axis=0))
    assert_allclose(model.Mu, means)
    sigma = full.diagonal(0, 1, 2) if diagonal else full
    assert_allclose(model.Sigma, sigma[0] if pooled else np.moveaxis(sigma, 0, -1))


@pytest.mark.parametrize("name", TYPES)
def test_coeffs_are_the_log_odds(name, iris):
    X, y = iris[0][:130], iris[1][:130]
    model = fitcdiscr(X, y, "DiscrimType", name)
    c, scores = model.Coeffs[1, 2], scores_of(model, X)
    square = c.get("Quadratic", np.zeros(4))
    square = np.diag(square) if square.ndim == 1 else square
    odds = c.Const + X @ c.Linear + np.einsum("ij,jk,ik->i", X, square, X)
    assert_allclose(odds, np.log(scores[:, 1] / scores[:, 2]), atol=1e-9)
    assert (c.Class1, c.Class2, "Quadratic" in c) == ("versicolor", "virginica", "uadratic" in name)


@pytest.mark.parametrize("name", TYPES)
def test_units_and_offsets_change_nothing(name, iris):
    X, y = (10 * iris[0]).round(), iris[1]
    moved = X * [2.0**-200, 1, 2.0**200, 1] + [0, 1e12, 0, 0]
    expected = scores_of(fitcdiscr(X, y, "DiscrimType", name), X)
    assert_allclose(scores_of(fitcdiscr(moved, y, "DiscrimType", name), moved), expected, atol=1e-9)


def test_near_classes_keep_their_digits_beside_a_far_one(random):
    y = np.arange(90) % 3
    x = random.normal(size=90) + np.array([0, 1, 1e7])[y]
    deviation = np.sqrt(np.mean([x[y == k].var(ddof=1) for k in range(3)]))
    logs = [norm(x[y == k].mean(), deviation).logpdf(x) for k in range(3)]
    assert_allclose(scores_of(fitcdiscr(x, y), x), softmax(logs, axis=0).T, atol=1e-7)


def test_a_tie_goes_to_the_first_class():
    X, y = [0, 2, 4, 6], list("aabb")
    for rows in (1, 2000):
        assert set(predict(fitcdiscr(X, y), np.full(rows, 3))) == {"a"}
        assert set(predict(fitcdiscr(X, y, "ClassNames", ["b", "a"]), np.full(rows, 3))) == {"b"}


@pytest.mark.parametrize("name", TYPES[2:])
def test_a_constant_column_is_left_out(name, iris):
    X, y = iris
    wider = np.column_stack([np.full(150, 0.1), X, *([X[:, 0] - X[:, 1]] if "pseudo" in name else [])])
    expected = scores_of(fitcdiscr(X, y, "DiscrimType", name), X)
    assert_allclose(scores_of(fitcdiscr(wider, y, "DiscrimType", name), wider), expected, atol=1e-10)


@pytest.mark.parametrize("name", ["pseudoQuadratic", "diagQuadratic"])
def test_a_flat_class_gets_a_ten_billionth_of_the_variance(name):
    x, y = np.array([0, 0, 0, 0, -1, 1, -2, 2.0]), [0] * 4 + [1] * 4
    new = np.array([0, 3e-5, 5e-5, 6e-5, 1e-4, 1e-2])
    logs = [norm(0, np.sqrt(1e-10 * x.var())).logpdf(new), norm(0, x[4:].std(ddof=1)).logpdf(new)]
    assert_allclose(scores_of(fitcdiscr(x, y, "DiscrimType", name), new), softmax(logs, axis=0).T, atol=1e-9)
    kind = name.lower().removeprefix("pseudo")
    assert criteria.discriminant(kind)(x, y, new, [0, 0, 0, 1, 1, 1]) == 0


def test_more_columns_than_rows_use_the_pseudo_inverse(random):
    y = np.arange(24) % 3
    X, new = (random.normal(size=(24, 60)) * np.arange(1, 61) + 3 * y[:, None] for _ in range(2))
    means = np.array([X[y == k].mean(axis=0) for k in range(3)])
    covariance = (X - means[y]).T @ (X - means[y]) / 21
    units = np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    precision = np.linalg.pinv(covariance / units, 1e-10, hermitian=True) / units
    logs = [-0.5 * np.einsum("ij,jk,ik->i", new - m, precision, new - m) for m in means]
    found = scores_of(fitcdiscr(X, y, "DiscrimType", "pseudoLinear"), new)
    assert_allclose(found, softmax(logs, axis=0).T, atol=1e-9)
    for options in (
        {"DiscrimType": "pseudoQuadratic"},
        {"Gamma": 0.5},
        {"DiscrimType": "pseudoLinear", "Gamma": 0.5},
    ):
        forward, backward = fitcdiscr(X, y, **options), fitcdiscr(X[:, ::-1], y, **options)
        assert_array_equal(predict(forward, new), predict(backward, new[:, ::-1]))


def test_a_column_that_only_tells_the_classes_apart_is_used_among_many(random):
    y = np.arange(20) % 2
    X, new = (np.column_stack([random.normal(size=(20, 40)), y]) for _ in range(2))
    assert_array_equal(predict(fitcdiscr(X, y, "DiscrimType", "pseudoLinear"), new), y)


def test_what_a_search_selects_can_be_fitted_by_the_type_that_the_refusal_names():
    d = load("ionosphere")
    X, y, criterion = d.X, d.Y, criteria.discriminant("quadratic")
    X = X[:, sequentialfs(criterion, X, y, "KeepIn", [1], "NFeatures", 4)]
    assert_refused(
        lambda: fitcdiscr(X, y, DiscrimType="quadratic"), ValueError, "fitcdiscr", "'pseudoQuadratic'"
    )
    assert_refused(lambda: classify(X, X, y, "quadratic"), ValueError, "classify", "'pseudoquadratic'")
    labels = predict(fitcdiscr(X, y, "DiscrimType", "pseudoQuadratic"), X)
    assert_array_equal(classify(X, X, y, "pseudoquadratic", "empirical"), labels)
    assert np.count_nonzero(labels != y) == criterion(X, y)


@pytest.mark.parametrize(
    ("call", "piece"),
    [
        (lambda X, y: fitcdiscr(np.c_[X, y == "setosa"], y), "x5 has no variance within the classes"),
        (lambda X, y: fitcdiscr(np.c_[X, X[:, 0]], y), "depends on others"),
        (lambda X, y: fitcdiscr(X[:101], y[:101], DiscrimType="quadratic"), "class 'virginica' is singular"),
        (lambda X, y: fitcdiscr(X[::50], y[::50], Weights=[0.1, 0.7, 3]), "singular"),
        (lambda X, y: fitcdiscr(X, y, "Gamma", 2), "from 0 to 1"),
        (lambda X, y: fitcdiscr(np.tile(X, 1251), y, "Gamma", 0.5), "at most 5,000 columns"),
        (lambda X, y: fitcdiscr(X, y, "Delta", 0.1), "Delta is not available; choose the columns"),
        (lambda X, y: fitcdiscr(X, y, "CategoricalPredictors", [2]), "x2 is categorical"),
    ],
)
def test_refusals(call, piece, iris):
    assert_refused(lambda: call(*iris), ValueError, "fitcdiscr", piece)
