"""fitctree, fitrtree, view and TreeBagger."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats as o
from tests.refusals import assert_refused

IRIS = o.load("fisheriris")
X, SPECIES = IRIS.meas, IRIS.species


def test_published_figures():
    tree = o.fitctree(X, SPECIES)
    assert tree.CutPredictor.tolist() == ["x3", "", "x4", "x3", "", "x4", "", "", ""]
    assert_allclose(tree.CutPoint[tree.IsBranchNode], [2.45, 1.75, 4.95, 1.65])
    assert tree.NodeSize.tolist() == [150, 50, 100, 54, 46, 48, 6, 47, 1]
    assert tree.Children[tree.IsBranchNode].tolist() == [[2, 3], [4, 5], [6, 7], [8, 9]]
    assert o.resubLoss(tree) == pytest.approx(0.02)
    others = [("MergeLeaves", "off"), ("MaxNumSplits", 2), ("MinLeafSize", 20), ("MaxNumSplits", 0)]
    assert [o.fitctree(X, SPECIES, *pair).NumNodes for pair in others] == [11, 5, 5, 1]


def test_a_row_stops_where_it_lacks_the_column():
    label, score = o.predict(
        o.fitctree(X, SPECIES), [[5, 3, 5, np.nan], [np.nan, np.nan, 1, np.nan]], nargout=2
    )
    assert label.tolist() == ["versicolor", "setosa"]
    assert_allclose(score, [[0, 0.5, 0.5], [1, 0, 0]])


def test_costs_steer_the_splits_and_the_labels_but_not_the_scores():
    sepals, costly = (X[50:, :2], SPECIES[50:]), np.repeat([5, 1], 50)
    tree, weighted = o.fitctree(*sepals, Cost=[[0, 5], [1, 0]]), o.fitctree(*sepals, Weights=costly)
    assert_array_equal(tree.CutPoint, weighted.CutPoint)
    assert_array_equal(tree.NodeClass, weighted.NodeClass)
    assert_array_equal(tree.resubPredict(), weighted.resubPredict())
    assert_allclose(tree.ClassProbability[0], [0.5, 0.5])


@pytest.fixture
def soils():
    pd = pytest.importorskip("pandas")
    soil = ["clay", "loam", "sand", "clay", "loam", "$peat$"]
    return pd.DataFrame({"rain": [1, 1, 1, 2, 2, 2], "soil": soil, "crop": [1, 3, 1, 10, 20, 20]}).loc[
        np.arange(30) % 6
    ]


def test_a_factor_is_split_into_sets_of_levels(soils, capsys):
    tree = o.fitrtree(soils, "crop")
    assert o.view(tree) is None
    assert capsys.readouterr().out.splitlines() == [
        "Decision tree for regression",
        "1  if rain<1.5 then node 2 elseif rain>=1.5 then node 3 else 9.16667",
        "2  if soil in {clay sand} then node 4 elseif soil=loam then node 5 else 1.66667",
        "3  if soil=clay then node 6 elseif soil in {loam $peat$} then node 7 else 16.6667",
        "4  fit = 1",
        "5  fit = 3",
        "6  fit = 10",
        "7  fit = 20",
    ]
    # No dry row had peat, so such a row stops, like one with no soil.
    assert_allclose(tree.predict(soils[:3].assign(soil=["$peat$", None, "loam"])), [5 / 3, 5 / 3, 3])
    assert_refused(lambda: tree.predict(soils.assign(soil="silt")), ValueError, "predict", "'silt'")
    assert_refused(lambda: tree.predict(soils[["soil"]]), ValueError, "predict", "'rain'")


def test_the_graph_shows_each_node_as_plain_text(soils):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    ax = o.view(o.fitctree(soils, "soil", MaxNumSplits=1), "Mode", "graph")
    root, left, right = ax.texts
    assert root.get_text() == "crop<2"
    assert left.get_position()[0] < root.get_position()[0] < right.get_position()[0]
    ax = o.view(o.fitctree(soils.crop, soils.soil), ax=pyplot.subplots()[1])
    assert not any("$" in text.get_text().replace(r"\$", "") for text in ax.texts)
    ax = o.view(o.fitctree(soils[["crop"]][:0:-1], soils.soil[:0:-1]), "Mode", "graph")
    assert r"\$peat\$" in [text.get_text() for text in ax.texts]
    pyplot.close("all")


@pytest.mark.parametrize("method", ["classification", "regression"])
def test_out_of_bag_answers_are_scikit_learns(method):
    ensemble = pytest.importorskip("sklearn.ensemble")
    rows = np.random.default_rng(0).normal(size=(120, 5))
    y = rows[:, 0] + rows[:, 1] ** 2
    seed = {"random_state": int(np.random.default_rng(7).random() * 2**32), "oob_score": True}
    # The middle of each column, and the units, are ours; scikit-learn is given the same.
    rows = rows - np.median(rows, axis=0)
    rows /= np.median(abs(rows), axis=0)
    if method == "regression":
        peer = ensemble.RandomForestRegressor(25, min_samples_leaf=5, max_features=2, **seed).fit(rows, y)
    else:
        y = y > 1
        peer = ensemble.RandomForestClassifier(25, max_features=3, **seed).fit(rows, y)
    forest = o.TreeBagger(25, rows, y, "Method", method, "OOBPrediction", "on", rng=np.random.default_rng(7))
    assert_allclose(forest.predict(rows) * 1.0, peer.predict(rows))
    if method == "regression":
        assert_allclose(o.oobPredict(forest), peer.oob_prediction_)
        error, default = (1 - peer.oob_score_) * y.var(), y.mean()
    else:
        assert_allclose(o.oobPredict(forest, nargout=2)[1], peer.oob_decision_function_)
        error, default = 1 - peer.oob_score_, y.mean() > 0.5
    unseen = ~np.isin(np.arange(120), peer.estimators_samples_[0])
    first = np.square(np.where(unseen, peer.estimators_[0].predict(rows), default) - y)
    assert_allclose(o.oobError(forest)[[0, 24]], [first.mean(), error])
    assert_allclose(o.oobError(forest, "Mode", "individual")[0], first[unseen].mean())
    assert_allclose(o.oobError(forest, "Mode", "ensemble"), error)


def test_a_forest_takes_one_number_from_the_stream():
    pytest.importorskip("sklearn")
    o.rng(3)
    first, following, second = o.oobError(o.TreeBagger(5, X, SPECIES)), o.rand(), o.TreeBagger(5, X, SPECIES)
    o.rng(3)
    assert o.rand(1, 2).ravel()[1] == following
    o.rng(3)
    assert_array_equal(o.oobError(o.TreeBagger(5, X, SPECIES)), first)
    assert (o.oobError(second) != first).any()


def test_a_forest_takes_any_units_gaps_factors_and_priors(soils):
    pytest.importorskip("sklearn")
    petals = np.where(np.arange(150)[:, None] % 20 == [0, 1], np.nan, X[:, 2:]) * [1e-12, 1] + [0, 1e12]
    for column in petals.T:
        assert o.oobError(o.TreeBagger(10, column, SPECIES, rng=0))[-1] < 0.15
    without_setosa = o.TreeBagger(10, X[50:], SPECIES[50:], Prior="uniform", rng=0)
    assert_allclose(
        o.oobError(o.TreeBagger(10, X, SPECIES, Prior=[0, 1, 1], rng=0)), o.oobError(without_setosa)
    )
    assert o.resubLoss(o.TreeBagger(10, soils, "crop", NumPredictorsToSample="all", rng=0)) == 0
    assert o.TreeBagger(10, np.ones(30), np.arange(30) < 10, Prior=[1, 9], rng=0).predict([1])[0]
    too_many = 3, X, SPECIES, "NumPredictorsToSample", 5
    assert_refused(lambda: o.TreeBagger(*too_many), ValueError, "TreeBagger", "there are 4 predictors")


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "piece"),
    [
        ("fitctree", (X[:50], SPECIES[:50]), ValueError, "only the class 'setosa'"),
        ("fitctree", (X, SPECIES, "SplitCriterion", "twoing"), ValueError, "'deviance'"),
        ("fitctree", (X, SPECIES, "Surrogate", "on"), ValueError, "stops at that node"),
        ("fitctree", (X, SPECIES, "MinLeafSize", 0), ValueError, "at least 1"),
        ("fitctree", (X, SPECIES, "Type", "regression"), ValueError, "use fitrtree"),
        ("fitctree", (np.arange(1001), np.arange(1001)), ValueError, "past the limit of 1000"),
        ("fitrtree", (X, X[:, 0] * 1e200), ValueError, "past the limit"),
        ("fitrtree", (X, X[:, 0], "Prior", "uniform"), ValueError, "unknown option 'Prior'"),
        ("templateTree", ("Type", "forest"), ValueError, "'regression'"),
        ("view", (o.fitcdiscr(X, SPECIES),), TypeError, "fitctree or fitrtree"),
        (
            "view",
            (o.fitrtree(np.arange(101), np.arange(101), MinParentSize=2), "Mode", "graph"),
            ValueError,
            "101 leaves",
        ),
        ("oobError", (o.fitctree(X, SPECIES),), TypeError, "TreeBagger"),
        ("TreeBagger", (0, X, SPECIES), ValueError, "NumTrees must be at least 1"),
        ("TreeBagger", (5, X, SPECIES, "OOBPredictorImportance", "on"), ValueError, "permutation_importance"),
    ],
)
def test_refusals(name, arguments, kind, piece):
    assert_refused(lambda: getattr(o, name)(*arguments), kind, name, piece)
