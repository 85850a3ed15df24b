"""What must hold for every model."""

import pickle
import pickletools
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats as o
from octstats import criteria, crossval, cvpartition, kfoldPredict, matlab, predict

FITS = {
    "linear": o.fitcdiscr,
    "quadratic": partial(o.fitcdiscr, DiscrimType="pseudoQuadratic", Gamma=0.1),
    "knn": partial(o.fitcknn, NumNeighbors=5, Standardize=True, DistanceWeight="inverse"),
    "mahalanobis": partial(o.fitcknn, NumNeighbors=3, Distance="mahalanobis", BreakTies="nearest"),
    "bayes": o.fitcnb,
    "kernel bayes": partial(o.fitcnb, DistributionNames="kernel"),
    "svm": partial(o.fitcsvm, Standardize=True),
    "rbf svm": partial(o.fitcsvm, KernelFunction="rbf", Standardize=True),
    "ecoc": o.fitcecoc,
    "ecoc of discriminants": partial(o.fitcecoc, Learners=o.templateDiscriminant(), Coding="onevsall"),
    # Small nodes have splits of equal gain, which go to the first column.
    "tree": partial(o.fitctree, MaxNumSplits=3),
    "regression tree": partial(o.fitrtree, MinParentSize=30),
    "forest": partial(o.TreeBagger, 5, rng=1),
}
DETERMINISTIC = [name for name in FITS if name != "forest"]
# The solvers of SVMs stop at a tolerance.
TOLERANCES = {"svm": 1e-5, "ecoc": 1e-5, "rbf svm": 5e-3}
each_seed = pytest.mark.parametrize("seed", range(2))


def case(name, seed):
    """A fit function, training rows and their response, and new rows."""
    if name in ("rbf svm", "forest"):
        pytest.importorskip("sklearn")
    random = np.random.default_rng(seed)
    X = random.normal(size=(180, 4)) * [1, 3, 0.5, 2]
    y = X @ [1, 0.4, -2, 0] + random.normal(size=180)
    if name != "regression tree":
        y = np.digitize(y, [0.5] if name.endswith("svm") else [-1, 0.5])
    return FITS[name], X[:150], y[:150], X[150:]


def answers(model, X):
    """Scores, or a regression's responses."""
    return predict(model, X, nargout=2)[1] if isinstance(model, o.Classifier) else predict(model, X)


def assert_same(name, found, expected):
    assert_allclose(found, expected, atol=TOLERANCES.get(name, 1e-10))


@each_seed
@pytest.mark.parametrize("name", DETERMINISTIC)
def test_the_order_of_columns_and_of_rows_does_not_matter(name, seed):
    fit, X, y, new = case(name, seed)
    order = [2, 0, 3, 1]
    assert_same(name, answers(fit(X[::-1, order], y[::-1]), new[:, order]), answers(fit(X, y), new))


@each_seed
@pytest.mark.parametrize("name", [name for name in FITS if name != "regression tree"])
def test_the_names_of_classes_do_not_matter(name, seed):
    fit, X, y, new = case(name, seed)
    names = np.array(["m", "z", "a"])[: y.max() + 1]
    model, listed = fit(X, y), fit(X, names[y], ClassNames=names)
    assert_array_equal(predict(listed, new), names[predict(model, new)])
    if name != "forest":
        assert_same(
            name, answers(fit(X, names[::-1][y]), new), answers(model, new)[:, np.argsort(names[::-1])]
        )


@pytest.mark.parametrize("name", FITS)
def test_a_pickle_works_and_names_no_private_module(name):
    fit, X, y, new = case(name, 0)
    model = fit(X, y)
    cv = model.crossval("KFold", 3)
    criterion = criteria.estimator(model)
    data = pickle.dumps((model, cv, criterion))
    twin, twin_cv, _ = pickle.loads(data)
    assert repr(twin) == repr(model)
    assert_array_equal(answers(twin, new), answers(model, new))
    assert_array_equal(kfoldPredict(twin_cv), kfoldPredict(cv))
    assert_array_equal(answers(twin_cv.Trained[0], new), answers(cv.Trained[0], new))
    texts = {text for _, text, _ in pickletools.genops(data) if isinstance(text, str)}
    released = {
        "_core.labels",
        "_core.partition",
        "_core.scheme",
        "octave.cvpartition",
        "criteria._estimator",
    }
    assert {text.removeprefix("octstats.") for text in texts if text.startswith("octstats.")} <= {
        "stored",
        *released,
    }


@each_seed
@pytest.mark.parametrize("name", FITS)
def test_no_folds_fit_changes_with_its_test_rows(name, seed):
    fit, X, y, new = case(name, seed)
    c = cvpartition(150, "KFold", 3)
    altered = np.where(c.test(2)[:, None], 100 * X + 50, X)
    before, after = (crossval(fit(rows, y), "CVPartition", c, rng=2).Trained[1] for rows in (X, altered))
    assert_array_equal(answers(after, new), answers(before, new))


@pytest.mark.parametrize("name", DETERMINISTIC)
def test_a_fold_and_a_criterion_are_the_fit_function_on_the_training_rows(name):
    fit, X, y, _ = case(name, 0)
    model, c = fit(X, y), cvpartition(150, "Holdout", 0.4)
    train, test = c.training(), c.test()
    expected = predict(fit(X[train], y[train]), X[test])
    assert_allclose(kfoldPredict(crossval(model, "CVPartition", c))[test], expected)
    errors = (expected - y[test]) ** 2 if name == "regression tree" else expected != y[test]
    assert criteria.estimator(model)(X[train], y[train], X[test], y[test]) == pytest.approx(errors.sum())


@pytest.mark.parametrize("name", DETERMINISTIC)
def test_a_table_and_the_scale_of_the_weights_do_not_matter(name):
    pd = pytest.importorskip("pandas")
    fit, X, y, new = case(name, 0)
    table, rows = (pd.DataFrame(part, columns=list("abcd")) for part in (X, new))
    model = fit(table.assign(y=y), "y", Weights=np.full(150, 0.3))
    assert_same(name, answers(model, rows[list("dbca")]), answers(fit(X, y), new))


# Unbiased variances, counts of neighbours and a node's least size all count rows and not weights.
LIKE_REPEATED_ROWS = {
    "linear": lambda fit, X, y, new, **w: np.append((model := fit(X, y, **w)).Mu, model.Prior),
    "bayes": lambda fit, X, y, new, **w: [cell[0] for cell in fit(X, y, **w).DistributionParameters.flat],
    "svm": lambda fit, X, y, new, **w: answers(o.fitcsvm(X, y, BoxConstraint=100 / len(y), **w), new),
    "tree": lambda fit, X, y, new, **w: answers(fit(X, y, MinParentSize=2, **w), new),
    "regression tree": lambda fit, X, y, new, **w: answers(
        fit(X, y, MinParentSize=2, MaxNumSplits=3, **w), new
    ),
}


@each_seed
@pytest.mark.parametrize("name", LIKE_REPEATED_ROWS)
def test_whole_weights_are_repeated_rows(name, seed):
    fit, X, y, new = case(name, seed)
    w, result = np.random.default_rng(seed).integers(1, 4, 150), LIKE_REPEATED_ROWS[name]
    assert_same(name, result(fit, X, y, new, Weights=w), result(fit, X.repeat(w, 0), y.repeat(w), new))


@pytest.mark.parametrize("name", FITS)
def test_whole_weights_are_repeated_rows_in_a_loss(name):
    fit, X, y, _ = case(name, 0)
    model, w = fit(X[:60], y[:60]), np.arange(150) % 4
    assert model.loss(X, y, "Weights", w) == pytest.approx(model.loss(X.repeat(w, 0), y.repeat(w)))


@pytest.mark.parametrize("dialect", [o, matlab], ids=["octave", "matlab"])
@pytest.mark.parametrize(
    ("fit", "template"), [("fitcnb", "templateNaiveBayes"), ("fitctree", "templateTree")]
)
def test_factors_gaps_priors_and_costs_reach_folds_and_searches(fit, template, dialect):
    pd = pytest.importorskip("pandas")
    _, X, codes, _ = case("tree", 0)
    table = pd.DataFrame({"a": X[:, 0], "sign": np.where(X[:, 2] > 0, "up", "down"), "high": X[:, 1] > 1})
    table.loc[::7, "a"], table.loc[::11, "sign"] = np.nan, None
    y = pd.Series(pd.Categorical.from_codes(codes, ["m", "z", "a", "unused"]))
    options = {"Prior": [0.6, 0.1, 0.3], "Cost": [[0, 1, 4], [3, 0, 1], [1, 2, 0]]}
    fit, c = partial(getattr(dialect, fit), **options), cvpartition(150, "KFold", 3, rng=0)
    scores = kfoldPredict(fit(table, y, "CVPartition", c), nargout=2)[1]
    for train, test in c.split():
        assert_allclose(scores[test], answers(fit(table.iloc[train], y[train]), table.iloc[test]))
    by_lambda, by_template = (
        dialect.sequentialfs(fun, table, y, cv=c, nfeatures=2, nargout=2)[1].Scores
        for fun in (
            lambda XT, yT, Xt, yt: (predict(fit(XT, yT), Xt) != yt).sum(),
            getattr(dialect, template)(**options),
        )
    )
    assert_allclose(by_template, by_lambda)
