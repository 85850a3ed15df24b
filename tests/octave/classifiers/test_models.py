"""What is written once for all models, seen through the discriminant."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats
from octstats import (
    OctstatsWarning,
    crossval,
    cvpartition,
    edge,
    fitcdiscr,
    fitcknn,
    fitrtree,
    kfoldEdge,
    kfoldfun,
    kfoldLoss,
    kfoldMargin,
    kfoldPredict,
    loss,
    margin,
    matlab,
    predict,
    resubEdge,
    resubLoss,
    resubMargin,
    resubPredict,
    rng,
    templateKNN,
)
from tests.refusals import assert_refused

COST = np.array([[0, 1, 2], [3, 0, 5], [1, 1, 0]])
SPECIES = ["setosa", "versicolor", "virginica"]


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def table(iris, pd):
    return pd.DataFrame(iris[0], columns=list("abcd")).assign(kind=iris[1])


@pytest.fixture
def uneven(iris):
    """The sepals, which leave errors, with classes of 30, 50 and 20 rows as numbers from 0."""
    return iris[0][20:120, :2], np.repeat([0, 1, 2], [30, 50, 20])


def scores_of(model, X):
    return predict(model, X, nargout=2)[1]


def test_table_forms(table, iris):
    X, y = iris
    expected = scores_of(fitcdiscr(X[:, [0, 2]], y), X[:, [0, 2]])
    for model in (
        fitcdiscr(table, "kind ~ a + c"),
        fitcdiscr(table[["a", "kind", "c"]], "kind"),
        fitcdiscr(table[["a", "c"]], table.kind),
        fitcdiscr(table[["a", "c", "kind"]], table.kind),
        fitcdiscr(table[["a", "c", "kind"]], table[["kind"]]),
        fitcdiscr(table, "kind", "PredictorNames", ["a", "c"]),
        fitcdiscr(table[["a", "c", "kind"]].assign(w=2), "kind", "Weights", "w"),
        fitcdiscr(X[:, [0, 2]], y, "PredictorNames", ["a", "c"], "ResponseName", "kind"),
    ):
        assert (model.PredictorNames, model.ResponseName) == (["a", "c"], "kind")
        assert_allclose(scores_of(model, table.iloc[:, ::-1]), expected)
        errors = np.mean(model.ClassNames[expected.argmax(axis=1)] != y)
        for rest in ((), ("kind",), (y,), ("LossFun", "classiferror"), ("kind", "LossFun", "classiferror")):
            assert loss(model, table, *rest) == pytest.approx(errors)


@pytest.mark.parametrize(
    "labels", [[False, True], np.array([7, 3], np.int8), [0.5, -1.5], ["y", "n"], [b"y", b"n"]]
)
def test_labels_keep_their_type_and_shape(labels):
    y = np.array(labels)[[0, 0, 1, 1]]
    for given in (y, y[:, None]):
        model = fitcdiscr([0, 1, 8, 9], given)
        for found in (predict(model, [0, 1, 8, 9]), resubPredict(model), model.Y):
            assert_array_equal(found, given, strict=True)
        assert resubMargin(model).shape == given.shape
        assert_array_equal(model.ClassNames, np.sort(labels))


def test_a_categorical_keeps_its_order_and_type(table, pd):
    kinds = pd.CategoricalDtype(["virginica", "unused", "setosa", "versicolor"], ordered=True)
    table = table.astype({"kind": kinds})
    model = fitcdiscr(table, "kind", "Prior", [0.5, 0.2, 0.3])
    assert model.ClassNames.tolist() == ["virginica", "setosa", "versicolor"]
    assert_allclose(model.W[[0, 50, 100]], np.array([0.2, 0.3, 0.5]) / 50)
    labels = predict(model, table)
    assert (labels.dtype, labels[0]) == (kinds, "setosa")
    assert kfoldPredict(crossval(model, "Holdout", 0.2)).isna().sum() == 120


def test_priors_and_costs_go_by_label(iris, pd):
    X, y = iris
    order = [2, 0, 1]
    names, prior, cost = np.array(SPECIES)[order], np.array([0.1, 0.3, 0.6])[order], COST[order][:, order]
    for options in (
        {"Prior": pd.Series(prior, names), "Cost": pd.DataFrame(cost, names, names).iloc[::-1]},
        {
            "Prior": {"ClassNames": names, "ClassProbs": prior},
            "Cost": {"ClassNames": names, "ClassificationCosts": cost},
        },
    ):
        model = fitcdiscr(X, y, **options)
        assert_allclose(model.Prior, [0.1, 0.3, 0.6])
        assert_array_equal(model.Cost, COST)


def test_class_names_order_and_choose(iris):
    X, y = iris
    model = fitcdiscr(X, y, "ClassNames", ["virginica", "versicolor"])
    assert_array_equal(model.RowsUsed, y != "setosa")
    assert_allclose(scores_of(model, X), scores_of(fitcdiscr(X[50:], y[50:]), X)[:, ::-1])
    assert loss(model, X, y) == pytest.approx(0.03)
    assert fitcdiscr(X, y == "setosa", "ClassNames", [1, 0]).resubPredict().dtype == bool


def test_a_class_with_no_rows_or_no_prior_is_never_chosen(iris):
    X, y = iris
    expected = np.c_[np.zeros(150), scores_of(fitcdiscr(X[50:], y[50:]), X)]
    for model in (fitcdiscr(X[50:], y[50:], "ClassNames", SPECIES), fitcdiscr(X, y, "Prior", [0, 1, 1])):
        assert_allclose(scores_of(model, X), expected)
        assert_array_equal(predict(model, X), np.array(SPECIES)[expected.argmax(axis=1)])
        assert np.isnan(model.Mu[0]).all()
        assert model.Coeffs[2, 1].Class1 == "virginica"


def test_incomplete_rows_are_left_out_and_counted(iris):
    X, y, w = iris[0].copy(), iris[1].astype(object), np.ones(150)
    X[3, 1], X[60, 0], y[60], y[61], w[149] = np.nan, np.inf, None, "", 0
    model = fitcdiscr(X, y, "Weights", w)
    kept = ~np.isin(np.arange(150), [3, 60, 61, 149])
    assert_array_equal(model.RowsUsed, kept)
    assert_array_equal(model.X, X[kept])
    assert_allclose(model.Sigma, fitcdiscr(X[kept], y[kept]).Sigma)
    assert "NumObservations: 146\n            Rows left out: 4" in repr(model)
    # A partition of all the rows serves as well as one of those that were kept.
    folds = np.arange(150) % 3
    whole, part = (
        crossval(model, CVPartition=cvpartition("CustomPartition", f)) for f in (folds, folds[kept])
    )
    assert_array_equal(kfoldMargin(whole), kfoldMargin(part))
    assert_array_equal(whole.Trained[1].RowsUsed, kept & (folds != 1))


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
def test_a_row_that_cannot_be_scored(value, uneven):
    model, rows = fitcdiscr(*uneven), [[4.5, 3.5], [value, 3]]
    with pytest.warns(OctstatsWarning, match="^predict: 1 of 2 rows cannot be scored"):
        assert_array_equal(predict(model, rows), [0, 1])
    with pytest.warns(OctstatsWarning, match="^predict: "):
        assert_array_equal(np.isnan(scores_of(model, rows)), [[False] * 3, [True] * 3])
    with pytest.warns(OctstatsWarning, match="^loss: "):
        assert loss(model, rows, [0, 2]) == pytest.approx(0.2 / 0.5)


def test_no_rows_and_no_columns(uneven):
    X, y = uneven
    assert [part.shape for part in predict(fitcdiscr(X, y), X[:0], nargout=3)] == [(0,), (0, 3), (0, 3)]
    assert_allclose(scores_of(fitcdiscr(X[:, :0], y), X[:2, :0]), [[0.3, 0.5, 0.2]] * 2)


def test_losses(uneven, random):
    X, y = uneven
    model, w = fitcdiscr(X, y, "Cost", COST, "Prior", [0.2, 0.3, 0.5]), random.uniform(1, 3, 100)
    labels, scores, costs = predict(model, X, nargout=3)
    assert_allclose(costs, scores @ COST)
    assert_array_equal(labels, costs.argmin(axis=1))
    W, own = w / np.bincount(y, w)[y] * np.array([0.2, 0.3, 0.5])[y], scores[np.arange(100), y]
    expected = {
        None: COST[y, labels],
        "mincost": COST[y, labels],
        "classifcost": COST[y, labels],
        "classiferror": labels != y,
        "hinge": 1 - own,
        "logit": np.log(1 + np.exp(-own)),
        "quadratic": (1 - own) ** 2,
        "exponential": np.exp(-own),
        "binodeviance": np.log(1 + np.exp(-2 * own)),
        lambda C, S, W, Cost: W @ (S[C] * Cost.max()): 5 * own,
    }
    for fun, losses in expected.items():
        assert loss(model, X, y, "LossFun", fun, "Weights", w) == pytest.approx(W @ losses)
        assert resubLoss(model, "LossFun", fun) == pytest.approx(model.W @ losses)
    margins = own - np.where(np.eye(3)[y], 0, scores).max(axis=1)
    assert_allclose(margin(model, X, np.where(y, y, np.nan)), np.where(y, margins, np.nan))
    assert_allclose([edge(model, X, y, Weights=w), resubEdge(model)], [W @ margins, model.W @ margins])
    # The priors are shared out among the classes that are present.
    assert loss(model, X[30:], y[30:], Weights=w[30:]) == pytest.approx(W[30:] @ expected[None][30:] / 0.8)


def test_equal_errors_give_equal_losses_to_the_last_bit(random):
    y = np.repeat([0, 1, 2], [31, 47, 22])
    model, found = fitcknn([0, 1, 2], [0, 1, 2], "Prior", [0.2, 0.3, 0.5]), set()
    for _ in range(20):
        x = y.copy()
        for k, errors in enumerate([7, 11, 5]):
            x[random.choice(np.flatnonzero(y == k), errors, replace=False)] = (k + 1) % 3
        found.add(loss(model, x, y))
    assert list(found) == [pytest.approx(0.2 * 7 / 31 + 0.3 * 11 / 47 + 0.5 * 5 / 22)]
    assert [loss(model, np.arange(15) < k, np.zeros(15)) for k in range(16)] == [k / 15 for k in range(16)]


def test_a_regressions_loss_and_folds(hald):
    X, y, w = *hald, np.arange(1, 14)
    model = fitrtree(X, y, "MinParentSize", 4, "Weights", w)
    errors = predict(model, X) - y
    assert loss(model, X, np.where(w > 1, y, np.nan)) == pytest.approx(np.mean(errors[1:] ** 2))
    assert resubLoss(model) == pytest.approx(np.average(errors**2, weights=w))
    assert loss(model, X, y, "LossFun", lambda Y, fit, W: W @ abs(Y - fit)) == pytest.approx(
        abs(errors).mean()
    )
    cv, test = crossval(model, "KFold", 3, rng=5), cvpartition(13, "KFold", 3, rng=5).test(2)
    own = fitrtree(X[~test], y[~test], "MinParentSize", 4, "Weights", w[~test])
    assert_allclose(kfoldPredict(cv)[test], predict(own, X[test]))
    assert kfoldLoss(cv) == pytest.approx(np.average((kfoldPredict(cv) - y) ** 2, weights=w))


@pytest.mark.parametrize(
    ("option", "drawn"),
    [
        (("CrossVal", "on"), ()),
        (("KFold", 4),) * 2,
        (("Holdout", 0.3),) * 2,
        (("Leaveout", "on"), ("LeaveOut",)),
    ],
)
def test_folds_are_fitted_afresh_with_the_models_options(option, drawn, uneven, random):
    X, y = uneven
    w, options = random.uniform(1, 3, 100), {"Prior": [0.2, 0.3, 0.5], "Cost": COST}
    cv, c = fitcdiscr(X, y, *option, Weights=w, **options, rng=3), cvpartition(y, *drawn, rng=3)
    scores, W, losses = np.full((100, 3), np.nan), w / np.bincount(y, w)[y] * np.array([0.2, 0.3, 0.5])[y], []
    for train, test in c.split():
        scores[test] = scores_of(fitcdiscr(X[train], y[train], Weights=w[train], **options), X[test])
        losses.append(np.average((scores[test] @ COST).argmin(axis=1) != y[test], weights=W[test]))
    tested, sizes = ~np.isnan(scores[:, 0]), [W[test].sum() for _, test in c.split()]
    labels, found = kfoldPredict(cv, nargout=2)
    assert_allclose(found, scores)
    assert_array_equal(np.isnan(labels), ~tested)
    assert_allclose(kfoldLoss(cv, "Mode", "individual"), losses)
    assert kfoldLoss(cv) == pytest.approx(np.average(losses, weights=sizes))
    assert kfoldLoss(cv, "Folds", cv.KFold) == pytest.approx(losses[-1])
    assert kfoldEdge(cv) == pytest.approx(np.average(kfoldMargin(cv)[tested], weights=W[tested]))


def test_kfoldfun(table):
    cv = crossval(fitcdiscr(table, "kind"), "KFold", 3)

    def errors(model, XT, yT, WT, Xt, yt, Wt):
        assert XT.equals(model.X)
        assert WT.sum() + Wt.sum() == pytest.approx(1)
        return np.mean(predict(model, Xt) != yt)

    assert_allclose(kfoldfun(cv, errors), kfoldLoss(cv, "Mode", "individual"))
    sizes = kfoldfun(cv, lambda model, XT, yT, WT, Xt, yt, Wt: [len(yT), len(yt)])
    assert_array_equal(sizes.T, [cv.Partition.TrainSize, cv.Partition.TestSize])


def test_a_holdout_with_text_labels(iris):
    cv = crossval(fitcdiscr(iris[0][:, :2], iris[1]), "Holdout", 0.3)
    labels, test = kfoldPredict(cv), cv.Partition.test()
    assert set(labels[~test]) == {""}
    assert kfoldLoss(cv) == pytest.approx(np.mean(labels[test] != iris[1][test]))


def test_a_fold_that_lacks_a_class_gives_it_no_score():
    cv = fitcknn([0, 1, 5, 9, 10], list("aabcc"), "Leaveout", "on")
    assert "".join(kfoldPredict(cv)) == "aaacc"
    assert kfoldLoss(cv) == pytest.approx(0.2)
    assert_array_equal(predict(cv.Trained[2], 9, nargout=2)[1], [[0, 0, 1]])
    assert "".join(kfoldPredict(fitcknn([0, 1, 5], list("aab"), "Leaveout", "on"))) == "aaa"


def test_only_matlabs_folds_keep_the_priors_of_the_whole_sample(uneven):
    c = cvpartition("CustomPartition", np.arange(100) < 20)
    assert_allclose(crossval(fitcdiscr(*uneven), CVPartition=c).Trained[0].Prior, [1 / 8, 5 / 8, 2 / 8])
    assert_allclose(crossval(matlab.fitcdiscr(*uneven), cvp=c).Trained[0].Prior, [0.3, 0.5, 0.2])


def test_published_losses_on_matlabs_folds(iris):
    matlab.rng("default")
    c = matlab.cvpartition(iris[1], "KFold", 10)
    for name, figure in (("lin", 0.2), ("quad", 0.22)):
        model = matlab.fitcdiscr(iris[0][:, :2], iris[1], "Discrim", name)
        assert kfoldLoss(crossval(model, "CVPartition", c)) == pytest.approx(figure)


def test_fitting_draws_nothing(iris):
    expected = octstats.rand()
    rng(0)
    fitcknn(*iris).crossval(rng=1)
    assert octstats.rand() == expected


def test_a_model_is_a_value(iris):
    X, y, w = iris[0].copy(), iris[1].copy(), np.ones(150)
    model = fitcknn(X, y, "NumNeighbors", 4, "Weights", w)
    X[:], y[:], w[:] = 0, "x", 0
    assert resubLoss(model) == pytest.approx(0.04)
    with pytest.raises(ValueError, match="read-only"):
        model.X[0] = 0
    with pytest.raises(AttributeError, match="Standardize is read-only; give it as an option"):
        model.Standardize = True


def test_printing(iris):
    model = fitcknn(*iris, "ResponseName", "<b>")
    assert repr(model).splitlines()[:4] == [
        "ClassificationKNN",
        "             ResponseName: '<b>'",
        "           PredictorNames: ['x1' 'x2' 'x3' 'x4']",
        "               ClassNames: ['setosa' 'versicolor' 'virginica']",
    ]
    assert "KFold: 10" in repr(crossval(model))
    assert "&lt;b&gt;" in model._repr_html_()
    assert "NumNeighbors: 7" in repr(templateKNN("NumNeighbors", 7))
    assert "Prior: 'uniform'" in repr(templateKNN("Prior", "uniform"))


@pytest.mark.parametrize(
    ("call", "kind", "piece"),
    [
        (lambda X, y: fitcdiscr(X[:50], y[:50]), ValueError, "only the class 'setosa'"),
        (lambda X, y: fitcdiscr(X, y[1:]), ValueError, "150 rows but Y has 149"),
        (lambda X, y: fitcdiscr(y, X), ValueError, "swapped"),
        (lambda X, y: fitcdiscr(X, "kind"), TypeError, "needs a table"),
        (lambda X, y: fitcdiscr(X, X[:, 0]), ValueError, "Y looks continuous"),
        (lambda X, y: fitcdiscr(X * np.nan, y), ValueError, "no row is left"),
        (lambda X, y: fitcdiscr(X[:0], y[:0]), ValueError, "no row is left"),
        (lambda X, y: fitcdiscr(X * np.inf, y), ValueError, "Inf"),
        (lambda X, y: fitcdiscr(X * 1e120, y), ValueError, "limit of 1e+100"),
        (lambda X, y: fitcdiscr(X, y, "Weights", -X[:, 0]), ValueError, "at least 0"),
        (lambda X, y: fitcdiscr(X, y, "Weights", [1, 2]), ValueError, "Weights has 2"),
        (lambda X, y: fitcdiscr(X, y, "Prior", [1, 2]), ValueError, "2 values for 3 classes"),
        (lambda X, y: fitcdiscr(X, y, "Cost", np.eye(2)), ValueError, "3 by 3"),
        (lambda X, y: fitcdiscr(X, y, "Cost", -COST), ValueError, "at least 0"),
        (lambda X, y: fitcdiscr(X, y, "ClassNames", [1, 2]), TypeError, "both be text"),
        (lambda X, y: fitcdiscr(X, y, "ClassNames", ["setosa"] * 2), ValueError, "twice"),
        (lambda X, y: fitcdiscr(X, y, "PredictorNames", ["a"]), ValueError, "1 names"),
        (lambda X, y: fitcdiscr(X, y, "CategoricalPredictors", [0]), ValueError, "counts from 1"),
        (lambda X, y: fitcdiscr(X, y, "KFold", 3, "Holdout", 0.2), ValueError, "cannot be combined"),
        (lambda X, y: fitcdiscr(X, y, "CVPartition", cvpartition(20)), ValueError, "of 20 rows"),
        (lambda X, y: fitcdiscr(X, y, "CVPartition", 5), TypeError, "must be a cvpartition"),
        (lambda X, y: fitcdiscr(X, y, "OptimizeHyperparameters", "auto"), ValueError, "GridSearchCV"),
        (
            lambda X, y: fitcdiscr(X, y, "ScoreTransform", "logit"),
            ValueError,
            "ScoreTransform is not available",
        ),
    ],
)
def test_bad_fits(call, kind, piece, iris):
    assert_refused(lambda: call(*iris), kind, "fitcdiscr", piece)


@pytest.mark.parametrize(
    ("call", "kind", "name", "piece"),
    [
        (lambda m, X, y: predict(m, X[:, :3]), ValueError, "predict", "4 columns"),
        (lambda m, X, y: predict(X, m), TypeError, "predict", "must be a fitted model"),
        (lambda m, X, y: predict(crossval(m), X), TypeError, "predict", ".Trained[0]"),
        (lambda m, X, y: predict(templateKNN(), X), TypeError, "predict", "not a Template"),
        (lambda m, X, y: kfoldLoss(m), TypeError, "kfoldLoss", "what crossval makes"),
        (lambda m, X, y: loss(m, X, "LossFun", "hinge"), TypeError, "loss", "needs the response"),
        (lambda m, X, y: loss(m, X), TypeError, "loss", "needs the response"),
        (lambda m, X, y: loss(m, X[:1], ["rose"]), ValueError, "loss", "the class 'rose'"),
        (lambda m, X, y: loss(m, X[:1], [""]), ValueError, "loss", "no row counts"),
        (lambda m, X, y: loss(m, X, y, "LossFun", "mse"), ValueError, "loss", "'classiferror'"),
        (lambda m, X, y: kfoldLoss(crossval(m), "Folds", 0), ValueError, "kfoldLoss", "counts from 1"),
        (lambda m, X, y: kfoldfun(crossval(m), lambda model: 1), TypeError, "kfoldfun", "Xtrain, Ytrain"),
    ],
)
def test_bad_calls(call, kind, name, piece, iris):
    assert_refused(lambda: call(fitcdiscr(*iris), *iris), kind, name, piece)


def test_columns_with_numbers_for_labels(iris, pd):
    X, y = pd.DataFrame(iris[0].round()), iris[1]
    for given in (X.columns[[1]], pd.Series([False, False, True, False], [3, 2, 1, 0])):
        assert octstats.fitctree(X, y, CategoricalPredictors=given).CategoricalPredictors.tolist() == [2]
    assert_refused(lambda: octstats.fitctree(X, y, CategoricalPredictors=1), ValueError, "fitctree", "mask")
    response = iris[0][:, 3]
    expected = octstats.fitlm(X.to_numpy(), response, CategoricalVars=2).SSE
    assert pytest.approx(expected) == octstats.fitlm(X, response, CategoricalVars=X.columns[[1]]).SSE


def test_bad_tables(table):
    model, turned = fitcdiscr(table, "kind"), table.kind.iloc[::-1]
    assert_refused(
        lambda: predict(model, table[["a", "b", "d"]]), ValueError, "predict", "lacks the predictor 'c'"
    )
    assert_refused(lambda: fitcdiscr(table, "species"), ValueError, "fitcdiscr", "no column 'species'")
    assert_refused(lambda: fitcdiscr(table[["a"]], turned), ValueError, "fitcdiscr", "different orders")
    assert_refused(lambda: loss(model, table, turned), ValueError, "loss", "different orders")
    weights = table.a.sort_values()
    assert_refused(
        lambda: fitcdiscr(table, "kind", Weights=weights), ValueError, "fitcdiscr", "different orders"
    )
    model = octstats.fitcnb(table, table.a.to_numpy() > 6)
    assert_refused(
        lambda: predict(model, table.assign(kind="rose")), ValueError, "predict", "the level 'rose'"
    )


def test_an_error_names_its_fold(iris):
    with pytest.raises(ValueError, match=r"^crossval: k = 140") as caught:
        crossval(fitcknn(*iris, "NumNeighbors", 140))
    assert caught.value.__notes__ == ["in crossval, on fold 1"]
