"""The plain calls, against high-precision arithmetic and independent computations."""

import pickle

import mpmath
import numpy as np
import pytest

from octstats import classify, criteria, cvpartition, selection, sequentialfs
from tests import hard_data
from tests.recorded import bic, sse, with_ones

FULL_RANK = [
    "plain",
    "correlated",
    "longley_like",
    "polynomial",
    "offsets",
    "scales",
    "outlier",
    "response_outlier",
    "near_exact_fit",
]
ALL = [
    criteria.least_squares(),
    criteria.ridge(1),
    criteria.tuned_ridge([1, 2]),
    criteria.aic(),
    criteria.bic(),
    criteria.deviance("poisson"),
    criteria.discriminant(),
    criteria.knn(3),
]


def split(X, y):
    cut = len(X) * 3 // 4
    return X[:cut], y[:cut], X[cut:], y[cut:]


@pytest.mark.parametrize("family", FULL_RANK)
@pytest.mark.parametrize("penalty", [0, 0.3])
def test_regression_against_high_precision(family, penalty, random):
    parts = Xtrain, ytrain, Xtest, ytest = split(*getattr(hard_data, family)(random))
    with mpmath.workdps(90):
        A, b, T, t = (
            mpmath.matrix(part.tolist()) for part in (with_ones(Xtrain), ytrain, with_ones(Xtest), ytest)
        )
        fit = mpmath.lu_solve(A.T * A + mpmath.diag([0] + [penalty] * Xtrain.shape[1]), A.T * b)
        expected = float(mpmath.norm(t - T * fit) ** 2)
    assert (criteria.ridge(penalty) if penalty else criteria.least_squares())(*parts) == pytest.approx(
        expected, rel=1e-9
    )


@pytest.mark.parametrize(
    "criterion",
    [
        criteria.least_squares(),
        criteria.deviance("poisson"),
        criteria.discriminant(),
        criteria.discriminant("quadratic"),
    ],
)
def test_units_offsets_and_columns_without_rank_change_nothing(criterion, random):
    X, levels = random.integers(50, size=(120, 3)).astype(float), np.eye(3)[np.arange(120) % 3]
    y = (X[:, 0] + random.normal(0, 12, 120) > 25).astype(int)
    X = np.hstack([X, levels[:, :2]])
    expected = criterion(*split(X, y))
    only_in_test = np.arange(120) == 119
    for other in (
        X * np.logspace(-8, 8, 5),
        X + 1e8,
        np.column_stack([X, X[:, 1] * 3, np.full(120, 0.1), levels[:, 2], only_in_test]),
    ):
        assert criterion(*split(other, y)) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    "criterion", [criteria.least_squares(), criteria.deviance("poisson"), criteria.discriminant()], ids=str
)
@pytest.mark.parametrize("scale", [1e-200, 1e-160, 1e-90, 1e90])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_search_does_not_depend_on_extreme_units(criterion, scale, direction, random):
    X, y = hard_data.plain(random)
    scaled, usual = (
        sequentialfs(criterion, data, y > 0, direction=direction, rng=0, nargout=2)[1].Scores
        for data in (X * scale, X)
    )
    np.testing.assert_allclose(scaled, usual, rtol=1e-9)


def test_more_columns_than_rows(random):
    Xtrain, ytrain, Xtest, ytest = split(*hard_data.wide(random))
    mean, scale = Xtrain.mean(axis=0), Xtrain.std(axis=0)
    b = np.linalg.pinv((Xtrain - mean) / scale, 1e-10) @ (ytrain - ytrain.mean())
    expected = np.sum((ytest - ytrain.mean() - (Xtest - mean) / scale @ b) ** 2)
    assert criteria.least_squares()(with_ones(Xtrain), ytrain, with_ones(Xtest), ytest) == pytest.approx(
        expected
    )


def test_ridge_without_intercept_is_held_ridge(hald):
    X, y = hald
    residuals = (y - X @ selection.heldRidge(2, X, y, np.arange(13) < 9))[9:]
    assert criteria.ridge(2, intercept=False)(*split(X, y)) == pytest.approx(residuals @ residuals, rel=1e-12)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("family", [hard_data.plain, hard_data.scales, hard_data.wide])
def test_tuned_ridge_chooses_on_the_training_rows(intercept, family, random):
    parts = X, y, _, _ = split(*family(random))
    parts[1][:] += 3
    penalties, folds = np.logspace(-2, 3, 21), selection.foldIds(X, 4)
    errors = [
        sum(
            criteria.ridge(penalty, intercept)(X[~held], y[~held], X[held], y[held]) / held.sum()
            for held in folds == np.c_[:4]
        )
        for penalty in penalties
    ]
    assert criteria.tuned_ridge(penalties, 4, intercept)(*parts) == criteria.ridge(
        penalties[np.argmin(errors)], intercept
    )(*parts)


@pytest.mark.parametrize(
    "criterion", [criteria.least_squares(), criteria.least_squares(False), criteria.ridge(3)], ids=str
)
@pytest.mark.parametrize("family", [hard_data.plain, hard_data.offsets, hard_data.one_hot, hard_data.wide])
def test_whole_weights_are_repeated_rows(criterion, family, random):
    X, y = family(random)
    if not criterion.intercept:
        X, y = X - X[0], y - y[0]
    X, Y, Xtest, Ytest = split(X, y[:, None])
    trained, tested = np.arange(len(X)) % 3, 1 + np.arange(len(Xtest)) % 2
    if family is hard_data.wide:
        trained = trained.clip(max=1)
    fit = criterion.learner.fit(X, Y, trained * 1.0)
    repeated = *(part.repeat(trained, 0) for part in (X, Y)), *(p.repeat(tested, 0) for p in (Xtest, Ytest))
    expected = criterion(*repeated)
    assert criterion.loss_of_fit(fit, Xtest, Ytest, tested * 1.0) == pytest.approx(expected, rel=1e-9)
    assert tested @ (Ytest - fit.predict(Xtest))[:, 0] ** 2 == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("intercept", [False, True])
def test_tuned_ridge_weighs_its_inner_folds(intercept, random):
    X, y = hard_data.plain(random)
    Y, penalties = y[:, None] + 1, np.append(0, np.logspace(-1, 2, 40))
    # Each block of 12 rows weighs the same, so repeating the rows keeps the blocks.
    weights = np.concatenate([random.permutation(12) + 1 for _ in range(4)])
    learner = criteria.tuned_ridge(penalties, 4, intercept).learner
    expected = learner.fit(X.repeat(weights, 0), Y.repeat(weights, 0)).coefficients
    assert learner.fit(X, Y, weights * 1.0).coefficients == pytest.approx(expected, rel=1e-9)


def test_one_fold_trains_on_no_rows_and_predicts_zero(hald):
    X, y = hald
    assert selection.gridErrors([0, 1], X, y, 1) == pytest.approx([np.mean(y**2)] * 2)


def test_information_criteria(hald):
    X, y = hald
    assert criteria.bic()(X, y) == pytest.approx(bic(X, y))
    assert criteria.aic()(X, y) == pytest.approx(13 * np.log(sse(X, y, X, y) / 13) + 10)


@pytest.mark.parametrize(("criterion", "cv"), [(criteria.least_squares(), 5), (criteria.bic(), "none")])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_rounding_does_not_add_columns_to_an_exact_fit(criterion, cv, direction, random):
    tf = sequentialfs(criterion, *hard_data.exact_fit(random), cv=cv, direction=direction)
    assert np.flatnonzero(tf).tolist() == [1, 4]


def test_of_equal_columns_the_first_is_taken(random):
    x, y = random.normal(size=(2, 40))
    X = np.column_stack([random.normal(size=40), *(x * scale + scale for scale in (7, 0.3, -1e3, 1.1))])
    assert sequentialfs(criteria.least_squares(), X, x + y / 3, nfeatures=1).tolist() == [0, 1, 0, 0, 0]


@pytest.mark.parametrize("kind", ["linear", "quadratic", "diaglinear", "diagquadratic", "mahalanobis"])
def test_discriminant_is_classify(kind, iris, random):
    order = random.permutation(150)
    parts = X, y, Xtest, ytest = split(iris[0][order, :2], iris[1][order])
    prior = {"group": ["virginica", "setosa", "versicolor"], "prob": [5, 1, 1]}
    for ours, theirs in (("empirical", "empirical"), ("uniform", None), (prior, prior), ([1, 1, 5], prior)):
        assert (
            criteria.discriminant(kind, ours)(*parts) == (classify(Xtest, X, y, kind, theirs) != ytest).sum()
        )


@pytest.mark.parametrize("kind", ["linear", "quadratic", "diaglinear", "diagquadratic"])
def test_a_column_that_is_the_class_predicts_it(kind, random):
    y = np.arange(40) % 2
    assert criteria.discriminant(kind)(*split(np.column_stack([random.normal(size=40), y]), y)) == 0


@pytest.mark.parametrize("criterion", [criteria.discriminant(prior="uniform"), criteria.knn()])
def test_a_class_missing_from_training_is_never_predicted(criterion, iris):
    X, y = iris
    assert criterion(X[50:], y[50:], X[:50], y[:50]) == 50


@pytest.mark.parametrize(("rows", "columns", "k"), [(40, 2, 4), (400, 7, 3), (3200, 2, 4), (400, 3, 50)])
@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_knn_against_a_full_sort(rows, columns, k, decimals, random):
    parts = X, y, Xtest, ytest = split(
        random.normal(size=(rows, columns)).round(decimals), random.integers(3, size=rows)
    )
    distances = sum((Xtest[:, None, j] - X[:, j]) ** 2 for j in range(columns))
    votes = y[distances.argsort(axis=1, kind="stable")[:, :k]]
    assert criteria.knn(k)(*parts) == sum(
        np.bincount(row).argmax() != label for row, label in zip(votes, ytest)
    )


def test_standardised_knn(random):
    X, y, Xtest, ytest = split(
        random.normal(size=(400, 6)) * np.logspace(-5, 5, 6), random.integers(3, size=400)
    )
    scale = X.std(axis=0)
    assert criteria.knn(3, True)(with_ones(X), y, with_ones(Xtest), ytest) == criteria.knn(3)(
        X / scale, y, Xtest / scale, ytest
    )


@pytest.mark.parametrize("criterion", ALL, ids=str)
def test_common_promises(criterion, random):
    X, y = random.normal(size=(20, 3)), np.array([1] * 12 + [2] * 8)
    assert pickle.loads(pickle.dumps(criterion)) == criterion
    with pytest.raises(AttributeError):
        criterion.anything = 1
    squares = 12 * 0.4**2 + 8 * 0.6**2
    null = {
        "aic": 20 * np.log(squares / 20) + 2,
        "bic": 20 * np.log(squares / 20) + np.log(20),
        "discriminant": 8,
        "knn": 8,
    }
    null["deviance"] = 2 * np.sum(y * np.log(y / 1.4))
    assert criterion(X[:, :0], y) == pytest.approx(null.get(type(criterion).__name__, squares))
    X[6, 1] = np.inf
    for refused in (lambda: criterion(X, y), lambda: sequentialfs(criterion, X, y, cv="none")):
        with pytest.raises(ValueError, match="X has Inf .* in row 7, column 2"):
            refused()


@pytest.mark.parametrize(
    "criterion", [criteria.least_squares(), criteria.discriminant(), criteria.deviance("gamma")], ids=str
)
def test_nan_that_is_never_used_is_no_error(criterion, random):
    X, y = random.normal(size=(40, 4)), np.arange(40) % 2 + 1.0
    X[:, 3] = X[0] = y[0] = np.nan
    histories = [
        sequentialfs(
            criterion, X[rows], y[rows], cv=cvpartition(y[rows], "KFold", 4, rng=0), keep_out=4, nargout=2
        )[1]
        for rows in (slice(None), slice(1, None))
    ]
    assert histories[0].Crit == pytest.approx(histories[1].Crit, rel=1e-10)
