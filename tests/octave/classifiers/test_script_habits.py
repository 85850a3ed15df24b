"""What real scripts do with a model, beyond fitting it and predicting."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats as o
from octstats import (
    OctstatsWarning,
    criteria,
    crossval,
    cvpartition,
    kfoldLoss,
    kfoldPredict,
    matlab,
    predict,
)
from tests.refusals import assert_refused

COST = [[0, 1, 2], [3, 0, 5], [1, 1, 0]]


@pytest.fixture
def table(iris):
    return pytest.importorskip("pandas").DataFrame(iris[0], columns=list("abcd")).assign(kind=iris[1])


@pytest.mark.parametrize(
    ("fit", "name", "value"),
    [
        *((fit, "Prior", [0.1, 0.1, 0.8]) for fit in (o.fitcdiscr, o.fitcnb)),
        *((fit, "Cost", COST) for fit in (o.fitcdiscr, o.fitcknn, o.fitcnb)),
        (o.fitcdiscr, "DiscrimType", "diagQuadratic"),
        (o.fitcdiscr, "Gamma", 0.5),
        (o.fitcknn, "NumNeighbors", 4),
        (o.fitcknn, "Distance", "cosine"),
        (o.fitcnb, "Prior", "empirical"),
    ],
)
def test_setting_a_property_is_giving_the_option(fit, name, value, iris):
    X, y = iris[0][20:, :2], iris[1][20:]
    others = {"Prior": "uniform", "ClassNames": y[[-1, 0, 50]], "Weights": np.arange(130) % 4}
    model, direct = fit(X, y, **others), fit(X, y, **others | {name: value})
    copy, before = model.compact(), predict(model, X, nargout=3)
    setattr(model, name, value)
    for found, expected in zip(predict(model, X, nargout=3)[1:], predict(direct, X, nargout=3)[1:]):
        assert_allclose(found, expected)
    assert not np.allclose(predict(model, X, nargout=3)[2], before[2])
    assert_array_equal(predict(copy, X, nargout=3)[2], before[2])
    assert_array_equal(*(kfoldPredict(crossval(own, rng=1)) for own in (model, direct)))
    assert repr(model) == repr(direct)


@pytest.mark.parametrize(
    ("fit", "first", "name", "value"),
    [
        (o.fitcdiscr, ("DiscrimType", "diagLinear"), "Gamma", 0.3),
        (o.fitcdiscr, ("Gamma", 1), "DiscrimType", "quadratic"),
        (o.fitcknn, ("Distance", "minkowski", "Exponent", 3), "Distance", "cosine"),
    ],
)
def test_an_earlier_option_does_not_overrule_the_one_that_is_set(fit, first, name, value, iris):
    (X, y), new = iris, iris[0] + 0.3
    setattr(model := fit(X, y, *first), name, value)
    assert_allclose(*(predict(own, new, nargout=2)[1] for own in (model, fit(X, y, name, value))))


def test_setting_changes_nothing_that_was_made_before(iris):
    model = o.fitcknn(*iris, "NumNeighbors", 4)
    criterion, cv = criteria.estimator(model), crossval(model)
    model.NumNeighbors = 1
    assert (criterion(*iris), criteria.estimator(model)(*iris), cv.Trained[0].NumNeighbors) == (6, 0, 4)


def test_a_value_that_is_refused_leaves_the_model(iris):
    model = o.fitcknn(*iris, "NumNeighbors", 4)
    assert_refused(lambda: setattr(model, "NumNeighbors", 151), ValueError, "ClassificationKNN", "150")
    assert_refused(lambda: setattr(model, "Prior", [1, 2]), ValueError, "ClassificationKNN", "3 classes")
    assert o.resubLoss(model) == pytest.approx(0.04)


def test_a_folds_model_keeps_its_rows_and_priors_when_set(iris):
    cv = matlab.fitcknn(*iris, "CVPartition", c := cvpartition(150, "Holdout", 0.5, rng=1))
    fold = cv.Trained[0]
    fold.NumNeighbors = 3
    assert_array_equal(fold.RowsUsed, c.training())
    assert_array_equal(fold.X, iris[0][c.training()])
    assert_allclose(fold.Prior, 1 / 3)
    assert not np.allclose(o.fitcknn(fold.X, fold.Y).Prior, 1 / 3)


def test_a_trees_later_outputs_are_nodes_and_class_numbers(iris):
    X, y = iris
    *_, node, number = predict(o.fitctree(X, y, "MaxNumSplits", 2), X, nargout=4)
    expected = np.where(X[:, 2] < 2.45, 1, np.where(X[:, 3] < 1.75, 2, 3))
    assert_array_equal([node, number], [np.array([2, 4, 5])[expected - 1], expected])
    tree = o.fitrtree(X[:, :3], X[:, 3])
    response, node = predict(tree, [*X[:, :3], [np.nan] * 3, [np.inf] * 3], nargout=2)
    assert_array_equal(tree.NodeMean[node[:-1] - 1], response[:-1])
    assert node[-2:].tolist() == [1, 1]


def test_a_forest_gives_no_cost_in_the_place_of_deviations(iris):
    pytest.importorskip("sklearn")
    forest = o.TreeBagger(2, *iris)
    assert_refused(lambda: predict(forest, iris[0], nargout=3), ValueError, "predict", "at most 2")


@pytest.mark.parametrize(
    ("fit", "pairs"),
    [
        (o.fitcsvm, ("PolynomialOrder", [], "IterationLimit", 1e8, "ScoreTransform", "none")),
        (o.fitcecoc, ("ObservationsIn", "rows", "Options", o.statset("UseParallel", True))),
        (o.fitctree, ("SplitCriterion", "gdi", "Surrogate", "off", "Prune", "on")),
        (o.fitcdiscr, ("Gamma", 0, "FillCoeffs", "off", "Delta", 0)),
        (o.fitcknn, ("Distance", "Euclidean", "Exponent", [], "DistanceWeight", "Equal")),
    ],
)
def test_options_that_ask_for_nothing(fit, pairs, iris):
    X, y, parallel = iris[0][50:], iris[1][50:], ("Options", o.statset("UseParallel", True))
    cv, plain = crossval(fit(X, y, *pairs), *parallel, rng=1), crossval(fit(X, y), rng=1)
    assert_array_equal(kfoldPredict(cv, *parallel), kfoldPredict(plain))
    assert kfoldLoss(cv, *parallel) == kfoldLoss(plain)


def test_an_early_stop_is_refused(iris):
    assert_refused(lambda: o.fitcsvm(*iris, "IterationLimit", 5), ValueError, "fitcsvm", "until it converges")


@pytest.mark.parametrize("dtype", ["category", object, "string"])
def test_a_converted_response_does_not_predict_itself(dtype, table):
    table.loc[3, "kind"] = None
    assert o.fitctree(table, table.kind.astype(dtype)).PredictorNames == list("abcd")


@pytest.mark.parametrize("dtype", [float, "Float64", object])
def test_nor_does_a_numeric_one_with_gaps(dtype, table):
    table.loc[3, "a"] = np.nan
    assert o.fitrtree(table, table.a.astype(dtype)).PredictorNames == ["b", "c", "d", "kind"]


def test_a_response_made_from_a_predictor(table):
    with pytest.warns(OctstatsWarning, match="fitctree: Y has the name of the predictor 'a'"):
        assert "a" in o.fitctree(table, table.a > 6).PredictorNames


def test_a_categorical_column_table_compares_with_its_predictions(table):
    Y = table[["kind"]].astype("category")
    assert (predict(o.fitcdiscr(table[list("abcd")], Y), table) != Y).to_numpy().sum() == 3


def test_a_misspelt_class(iris):
    with pytest.warns(OctstatsWarning, match="fitcnb: ClassNames has 'Setosa'.* rows of 'setosa'"):
        o.fitcnb(*iris, "ClassNames", ["versicolor", "Setosa", "virginica"])


def test_a_loss_says_when_it_passes_over_a_class(iris):
    X, y = iris
    model = o.fitcdiscr(X[:100], y[:100], "ClassNames", np.unique(y))
    with pytest.warns(OctstatsWarning, match="loss: the class 'virginica' had no training row"):
        assert o.loss(model, X, y) == 0


def test_a_criterion_drops_neither_weights_nor_a_marked_factor(table):
    X, y = table.drop(columns="kind").assign(a=table.a.round(), e=list("uv") * 75), table.kind
    weighted, marked = o.fitctree(X, y, "Weights", X.b), o.fitctree(X, y, "CategoricalPredictors", "a")
    assert_refused(lambda: criteria.estimator(weighted), ValueError, "estimator", "Weights")
    assert_refused(lambda: criteria.estimator(marked)(X, y), ValueError, "estimator", "must be a table")
    errors = criteria.estimator(marked)(X.astype({"a": "category"}), y)
    assert errors == (o.resubPredict(marked) != y).sum()
