import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from octstats import OctstatsWarning, crossval, fitcknn, kfoldPredict, predict, resubLoss, resubMargin
from tests.refusals import assert_refused

DISTANCES = {
    "euclidean": cdist,
    "cityblock": lambda a, b: cdist(a, b, "cityblock"),
    "chebychev": lambda a, b: cdist(a, b, "chebyshev"),
    "cosine": lambda a, b: cdist(a, b, "cosine"),
    "correlation": lambda a, b: cdist(a, b, "correlation"),
    "spearman": lambda a, b: cdist(rankdata(a, axis=1), rankdata(b, axis=1), "correlation"),
    "seuclidean": lambda a, b: cdist(a, b, "seuclidean", V=b.var(axis=0, ddof=1)),
    "mahalanobis": lambda a, b: cdist(a, b, "mahalanobis", VI=np.linalg.inv(np.cov(b.T))),
    "hamming": lambda a, b: (a[:, None] != b).mean(axis=2),
    "jaccard": lambda a, b: (
        (a[:, None] != b).sum(axis=2) / np.maximum(((a[:, None] != 0) | (b != 0)).sum(axis=2), 1)
    ),
}


def shares(distances, y, k, W=1, closeness=np.ones_like, includes_ties=False):
    order = distances.argsort(axis=1, kind="stable")
    votes = distances <= np.sort(distances)[:, k - 1, None] if includes_ties else order.argsort(axis=1) < k
    sums = (votes * W * closeness(distances)) @ np.eye(y.max() + 1)[y]
    return sums / sums.sum(axis=1, keepdims=True)


def test_published_figures(iris):
    margins = resubMargin(fitcknn(*iris, "NumNeighbors", 5))
    assert_allclose([margins.min(), margins.mean()], [-0.6, 0.9253], atol=5e-5)
    assert resubLoss(fitcknn(*iris, "NumNeighbors", 4)) == pytest.approx(0.04)


@pytest.mark.parametrize("name", list(DISTANCES)[:8])
def test_weighted_votes_under_each_distance(name, random):
    X, new = (random.normal(size=(rows, 150)) * np.arange(1, 151) for rows in (300, 40))
    y, w = random.integers(0, 3, 300), random.uniform(0.5, 2, 300)
    model = fitcknn(X, y, NumNeighbors=6, Distance=name, DistanceWeight="inverse", Weights=w, Prior="uniform")
    expected = shares(DISTANCES[name](new, X), y, 6, w / np.bincount(y, w)[y], np.reciprocal)
    assert_allclose(predict(model, new, nargout=2)[1], expected)


@pytest.mark.parametrize("name", ["euclidean", "cityblock", "chebychev", "hamming", "jaccard"])
@pytest.mark.parametrize("includes_ties", [False, True])
@pytest.mark.parametrize(("rows", "values"), [(50, 3), (2000, 40)])
def test_equal_distances(name, includes_ties, rows, values, random):
    X, new = (random.integers(0, values, (count, 3)).astype(float) for count in (rows, 120))
    y = random.integers(0, 3, rows)
    model = fitcknn(X, y, NumNeighbors=4, Distance=name, IncludeTies=includes_ties)
    expected = shares(DISTANCES[name](new, X), y, 4, includes_ties=includes_ties)
    labels, scores = predict(model, new, nargout=2)
    assert_allclose(scores, expected)
    assert_array_equal(labels, expected.argmax(axis=1))


@pytest.mark.parametrize("name", ["euclidean", "cityblock"])
def test_standardising_uses_the_weights_and_ignores_a_constant_column(name, random):
    X, new = (random.normal(size=(rows, 3)) * [1, 30, 0.1] for rows in (80, 30))
    y, w = random.integers(0, 2, 80), random.uniform(0.1, 5, 80)
    deviations = np.sqrt(np.cov(X.T, aweights=w).diagonal())
    options = {"Distance": name, "Weights": w, "DistanceWeight": "squaredinverse"}
    model = fitcknn(np.c_[X, [0.1] * 80], y, "Standardize", True, "NumNeighbors", 5, **options)
    expected = shares(DISTANCES[name](new / deviations, X / deviations), y, 5, w, lambda d: d**-2)
    assert_allclose(predict(model, np.c_[new, [9] * 30], nargout=2)[1], expected)
    assert_allclose([model.Mu[:3], model.Sigma[:3]], [np.average(X, axis=0, weights=w), deviations])


def test_functions_as_distance_and_weight(random):
    X, y = random.normal(size=(40, 2)), random.integers(0, 2, 40)
    model = fitcknn(
        X,
        y,
        NumNeighbors=3,
        Distance=lambda row, rows: abs(rows - row) @ [1, 5],
        DistanceWeight=lambda d: np.exp(-d),
    )
    expected = shares(cdist(X * [1, 5], X * [1, 5], "cityblock"), y, 3, closeness=lambda d: np.exp(-d))
    assert_allclose(model.resubPredict(nargout=2)[1], expected)


def test_rows_at_distance_zero_share_the_vote():
    model = fitcknn([1, 1, 1, 2], list("abba"), "NumNeighbors", 4, "DistanceWeight", "inverse")
    assert_allclose(predict(model, 1, nargout=2)[1], [[1 / 3, 2 / 3]])


def test_breaking_ties():
    X, y, new = [0, 1, 2, 3, 4], list("cbaab"), [-1, 1.4, 2.6]

    def labels(rule, rows=new, **options):
        return "".join(predict(fitcknn(X, y, "NumNeighbors", 5, "BreakTies", rule, **options), rows))

    assert labels("smallest") == "aaa"
    # Class c is nearest to the first row, but is not among those that tie.
    assert labels("nearest") == "bba"
    drawn = labels("random", np.zeros(400), rng=1)
    assert drawn == labels("random", np.zeros(400), rng=1) != labels("random", np.zeros(400), rng=2)
    assert (drawn.count("c"), drawn.count("a")) == (0, pytest.approx(200, abs=40))


def test_shares_that_are_equal_but_for_rounding_tie():
    y = ["a"] * 3 + ["b"] * 14 + ["c"] * 23
    for names in ("abc", "bca", "cab"):
        model = fitcknn(np.arange(40), y, NumNeighbors=40, Prior="uniform", ClassNames=list(names))
        assert predict(model, 0) == [names[0]]


@pytest.mark.parametrize("name", ["seuclidean", "mahalanobis"])
def test_a_folds_scales_come_from_its_training_rows(name, random):
    X, y = random.standard_cauchy(size=(40, 3)), np.arange(40) % 2
    cv = crossval(fitcknn(X, y, "Distance", name, "NumNeighbors", 3), "KFold", 2)
    test = cv.Partition.test(1)
    assert_allclose(
        kfoldPredict(cv, nargout=2)[1][test], shares(DISTANCES[name](X[test], X[~test]), y[~test], 3)
    )


def test_a_row_of_zeros_has_no_angle():
    model = fitcknn([[0, 0], [1, 0], [0, 1], [0, 2]], list("abcc"), "Distance", "cosine")
    with pytest.warns(OctstatsWarning, match="predict: 1 of 2 rows cannot be scored"):
        labels, scores = predict(model, [[0, 0], [-1, -9]], nargout=2)
    assert_array_equal(labels, ["c", "b"])
    assert_array_equal(scores, [[np.nan] * 3, [0, 1, 0]])


def test_categorical_predictors_count_mismatches():
    model = fitcknn([[1, 1], [2, 9], [9, 2]], list("abc"), "CategoricalPredictors", "all")
    assert (model.Distance, predict(model, [2, 2])) == ("hamming", ["b"])
    assert_array_equal(model.X, [[1, 1], [2, 9], [9, 2]])


@pytest.mark.parametrize(
    ("options", "piece"),
    [
        ({"NumNeighbors": 151}, "more than the 150 training rows"),
        ({"k": 3}, "write 'NumNeighbors'"),
        ({"Exponent": 3}, "'minkowski'"),
        ({"Distance": "manhattan"}, "'cityblock'"),
        ({"Cov": np.eye(4)}, "Cov is not available"),
        ({"CategoricalPredictors": 1}, "so all must be"),
    ],
)
def test_refusals(options, piece, iris):
    assert_refused(lambda: fitcknn(*iris, **options), ValueError, "fitcknn", piece)


def test_refusals_that_depend_on_the_data(iris):
    X, y = iris
    assert_refused(
        lambda: fitcknn(X[:, [0, 0]], y, Distance="mahalanobis"), ValueError, "fitcknn", "singular"
    )
    assert_refused(lambda: fitcknn(X[:, 0], y, Distance="correlation"), ValueError, "fitcknn", "vary enough")
    for option in ("Distance", "DistanceWeight"):
        model = fitcknn(X, y, option, lambda *_: 1.0)
        assert_refused(lambda model=model: predict(model, X), ValueError, "predict", f"{option} must return")
