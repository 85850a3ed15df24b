"""Floating, groups, factors and the stopping rules, against searches written the obvious way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import (
    OctstatsWarning,
    bestsubset,
    criteria,
    crossval,
    cvpartition,
    load,
    sequentialfs,
    templateDiscriminant,
)
from octstats._search.plan import lowest
from octstats._search.steps import Step
from tests.criteria.contract import assert_same_search
from tests.hard_data import FAMILIES
from tests.recorded import sse
from tests.refusals import assert_refused
from tests.search.brute_force import columns_of, cross_validated, floating, tangled

FOLDS = cvpartition(60, "KFold", 7, rng=0)
LEAST_SQUARES = criteria.least_squares()


@pytest.mark.parametrize(("direction", "size"), [("forward", 7), ("backward", 2)])
def test_floating_is_pudils(direction, size):
    back_steps = 0
    for seed in range(8):
        X, y = tangled(np.random.default_rng(seed))
        value = cross_validated(sse, X, y, FOLDS)
        path = floating(value, 9, size, direction == "forward")
        options = {"cv": FOLDS, "direction": direction, "nfeatures": size, "floating": True}
        tf, history = sequentialfs(LEAST_SQUARES, X, y, **options, nargout=2)
        assert columns_of(history)[direction == "backward" :] == path
        assert_allclose(history.Crit, [value(columns) for columns in columns_of(history)])
        assert np.flatnonzero(tf).tolist() == min((own for own in path if len(own) == size), key=value)
        assert_array_equal(history.Moved[1:], np.diff(history.In.astype(int), axis=0))
        back_steps += len(history.Removed if direction == "forward" else history.Added)
    assert back_steps >= 3


@pytest.mark.parametrize(("forward", "size", "seed"), [(True, 7, 1), (False, 2, 3)])
def test_floating_against_mlxtend(forward, size, seed):
    """mlxtend also wants a back step to beat the selection that it leaves. A charge for each step forward
    grants that, and changes no comparison within a size."""
    selection = pytest.importorskip("mlxtend.feature_selection")
    from sklearn.linear_model import LinearRegression

    X, y = tangled(np.random.default_rng(seed))
    cv, charge = cvpartition(60, "KFold", 3, rng=0), 1000 if forward else -1000

    def score(model, X, y):
        return -np.mean((model.predict(X) - y) ** 2) - charge * X.shape[1]

    peer = selection.SequentialFeatureSelector(
        LinearRegression(), size, forward, True, scoring=score, cv=cv
    ).fit(X, y)
    direction = "forward" if forward else "backward"
    _, history = sequentialfs(
        LEAST_SQUARES, X, y, cv=cv, direction=direction, nfeatures=size, floating=True, nargout=2
    )
    assert len(history.Added) > 0 < len(history.Removed)
    for count, best in peer.subsets_.items():
        step = np.where(history.Size == count, history.Crit, np.inf).argmin()
        assert columns_of(history)[step] == sorted(best["feature_idx"])
        assert history.Crit[step] == pytest.approx(-best["avg_score"] - charge * count)


@pytest.mark.parametrize("seed", range(12))
def test_floating_never_returns_worse_than_it_has_seen(seed):
    X, y = tangled(np.random.default_rng(seed))
    for direction in ("forward", "backward"):
        tf, history = sequentialfs(
            LEAST_SQUARES, X, y, cv=FOLDS, direction=direction, floating=True, nargout=2
        )
        assert history.Crit[history.Chosen - 1] == history.Crit.min()
        assert_array_equal(tf, history.In[history.Chosen - 1])


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_floating_and_groups_on_hard_data(direction, family, random):
    X, y = family(random)
    groups = np.append([0, 1, 0, 2, 2], np.arange(3, X.shape[1] - 2))
    for options in (
        {"floating": True},
        {"feature_groups": groups},
        {"floating": True, "feature_groups": groups},
    ):
        assert_same_search(LEAST_SQUARES, X, y, cv=4, direction=direction, stop_rule="min", **options)


@pytest.mark.parametrize("fun", [sse, LEAST_SQUARES])
def test_groups_move_together_and_count_as_one(fun, random, capsys):
    X, y = tangled(random)
    groups = np.array(list("abacdbeee"))
    value, taken = cross_validated(sse, X, y, FOLDS), []
    for _ in range(3):
        others = [label for label in "abcde" if label not in taken]
        taken.append(min(others, key=lambda label: value(np.flatnonzero(np.isin(groups, [*taken, label])))))
    options = {"cv": FOLDS, "feature_groups": groups, "nfeatures": 3, "options": {"Display": "iter"}}
    tf, history = sequentialfs(fun, X, y, **options, nargout=2)
    assert_array_equal(tf, np.isin(groups, taken))
    assert history.Size.tolist() == [1, 2, 3]
    assert history.Added.tolist() == [
        column + 1 for label in taken for column in np.flatnonzero(groups == label)
    ]
    assert history.Scores[0, 0] == history.Scores[0, 2] == pytest.approx(value([0, 2]))
    assert "added columns " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "piece"),
    [
        ({"feature_groups": [1, 1, 2]}, "a label for each of the 4 columns"),
        ({"feature_groups": [1, 1, 2, np.nan]}, "missing label"),
        ({"feature_groups": [1, 1, 2, 3], "keep_in": [2]}, "only part of the group of column 2"),
        ({"feature_groups": [1, 1, 2, 3], "nfeatures": 4}, "only 3 groups"),
        ({"stop_rule": "1se", "cv": "resubstitution"}, "more than one test set"),
    ],
)
def test_refusals(options, piece, hald):
    assert_refused(lambda: sequentialfs(sse, *hald, **options), ValueError, "sequentialfs", piece)


@pytest.fixture
def cars():
    d = load("carbig")
    table = pytest.importorskip("pandas").DataFrame(
        {name: d[name] for name in ("Weight", "Origin", "Model_Year", "Acceleration", "when", "Model", "MPG")}
    )
    table = table.dropna().reset_index(drop=True)
    return table.drop(columns="MPG"), table["MPG"]


@pytest.mark.parametrize("search", [sequentialfs, bestsubset])
@pytest.mark.parametrize(
    ("criterion", "cv"),
    [(criteria.bic(), "none"), (criteria.ridge(30), 5), (criteria.least_squares(False), 5)],
    ids=str,
)
def test_a_factor_moves_whole_whatever_its_baseline(search, criterion, cv, cars):
    X, y = cars
    options = {"cv": cv, "keep_out": ["Model"], "nfeatures": 5, "rng": 0, "nargout": 2}
    tf, history = search(criterion, X, y, **options)
    assert tf.tolist() == [True] * 5 + [False]
    reordered = X.assign(
        Origin=X.Origin.astype("category").cat.reorder_categories(sorted(set(X.Origin))[::-1])
    )
    if cv == "none" or criterion.as_ridge[0]:
        assert_allclose(search(criterion, reordered, y, **options)[1].Crit, history.Crit)
    factors = [
        (X[name].to_numpy()[:, None] == X[name].unique().astype(object))[:, cv == "none" :]
        for name in ("Origin", "when")
    ]
    by_hand = np.column_stack([X.Weight, factors[0], X.Model_Year, X.Acceleration, factors[1]])
    groups = np.repeat(range(5), [1, factors[0].shape[1], 1, 1, factors[1].shape[1]])
    _, grouped = search(criterion, by_hand, y, **{**options, "keep_out": None}, feature_groups=groups)
    assert_allclose(history.Crit, grouped.Crit)


def test_factors_outside_a_search(cars):
    X, y = cars[0][["Weight", "Origin"]], cars[1]
    dummies = np.column_stack(
        [X.Weight, X.Origin.to_numpy()[:, None] == X.Origin.unique().astype(object)[1:]]
    )
    cv = cvpartition(len(X), "KFold", 3)
    expected = crossval(LEAST_SQUARES, dummies, y, partition=cv)
    assert_allclose(crossval(LEAST_SQUARES, X, y, partition=cv), expected)
    assert_allclose(crossval(lambda *parts: LEAST_SQUARES(*parts), X, y, partition=cv), expected)


def test_a_column_of_names_is_no_factor(cars):
    assert_refused(lambda: sequentialfs(LEAST_SQUARES, *cars), ValueError, "sequentialfs", "'Model' of X has")


@pytest.mark.parametrize("fun", [sse, LEAST_SQUARES])
def test_each_sets_loss_and_the_standard_error(fun, random):
    X, y = tangled(random)
    _, history = sequentialfs(fun, X, y, cv=7, mcreps=2, rng=4, nargout=2)
    for selected, means, error in zip(history.In, history.SetCrit, history.SE):
        mean_loss = lambda *parts: sse(*parts) / len(parts[-1])  # noqa: E731
        expected = crossval(mean_loss, X[:, selected], y, kfold=7, mcreps=2, rng=4).ravel()
        assert_allclose(means, expected)
        assert error == pytest.approx(expected.std(ddof=1) / np.sqrt(7))


def test_repetitions_inside_a_splitter_do_not_shrink_the_standard_error(random):
    X, y = tangled(random)
    _, once = sequentialfs(LEAST_SQUARES, X, y, cv=FOLDS, nargout=2)
    _, often = sequentialfs(LEAST_SQUARES, X, y, cv=list(FOLDS.split()) * 9, nargout=2)
    assert_allclose(often.SE, once.SE * np.sqrt(9 * 6 / 62))


@pytest.mark.parametrize("search", [sequentialfs, bestsubset])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_the_rules_choose_from_the_whole_path(search, direction):
    differ = 0
    for seed in range(8):
        X, y = tangled(np.random.default_rng(seed))
        (lowest, path), (simple, history) = (
            search(LEAST_SQUARES, X, y, cv=FOLDS, direction=direction, stop_rule=rule, nargout=2)
            for rule in ("min", "1se")
        )
        assert sorted(path.Size) == list(range(1, 10))
        best = path.Crit.argmin()
        within = path.In[path.Crit <= path.Crit[best] + path.SE[best]]
        assert_array_equal(lowest, path.In[best])
        assert_array_equal(simple, min(within, key=sum))
        assert_array_equal(history.In[history.Chosen - 1], simple)
        differ += simple.sum() < lowest.sum()
    assert differ >= 3


def test_min_passes_a_rise_and_stops_at_nfeatures():
    X, y = np.tile(2 ** np.arange(5), (4, 1)), np.zeros(4)
    by_size = lambda X, y: [0, 5, 4, 6, 3, 1][X.shape[1]]  # noqa: E731
    sizes = [
        sequentialfs(by_size, X, y, cv="none", **options).sum()
        for options in ({}, {"stop_rule": "min"}, {"stop_rule": "min", "nfeatures": 3})
    ]
    assert sizes == [2, 5, 2]


@pytest.mark.parametrize("scale", [1e-8, 1e-30, 1e12])
@pytest.mark.parametrize("tolerance", [None, 0.02])
@pytest.mark.parametrize(
    "criterion",
    [
        LEAST_SQUARES,
        criteria.ridge(1),
        criteria.bic(),
        criteria.aicc(),
        criteria.cp(),
        criteria.adjusted_r2(),
        criteria.bic("gamma", "log"),
        criteria.deviance("inverse gaussian", "log"),
    ],
    ids=str,
)
def test_a_built_in_selection_does_not_depend_on_the_units_of_y(criterion, tolerance, scale, random):
    X = random.normal(size=(100, 6))
    y = 20 + X[:, [1, 3, 4]] @ [3, 2, 1] + random.normal(size=100)
    options = {"cv": "none" if criterion.in_sample_only else 5, "rng": 0, "options": {"TolFun": tolerance}}
    expected = sequentialfs(criterion, X, y, **options)
    assert expected[[1, 3, 4]].all()
    assert_array_equal(sequentialfs(criterion, X, y * scale, **options), expected)


def test_an_own_function_keeps_the_floor_and_is_told(random):
    X = random.normal(size=(100, 6))
    y = 1e-8 * (X[:, [1, 3, 4]] @ [3, 2, 1] + random.normal(size=100))
    with pytest.warns(OctstatsWarning, match="^sequentialfs: the search ended only because"):
        assert np.flatnonzero(sequentialfs(sse, X, y)).tolist() == [1]


def test_a_column_passed_over_for_nan_is_named(hald):
    X, y = hald
    X[0, 3] = np.nan
    with pytest.warns(
        OctstatsWarning, match="^sequentialfs: candidates with column 4 have a criterion of NaN"
    ):
        assert not sequentialfs(lambda X, y: -X.sum(), X, y, cv="none", nfeatures=2)[3]


@pytest.mark.parametrize("criterion", [criteria.aic(), criteria.bic()], ids=str)
def test_no_residual_freedom_warns(criterion, random):
    X, y = random.normal(size=(60, 300)), random.normal(size=60)
    with pytest.warns(OctstatsWarning, match="59 columns on 60 rows.* almost no residual freedom"):
        sequentialfs(criterion, X, y, cv="none")


def at_random(seed, width=8):
    """Data whose values name their row and column, and a random criterion for each subset."""
    table = np.random.default_rng(seed).random((2, 2**width))

    def value(columns, row=0):
        return table[row, sum(2 ** int(column) for column in columns)] - 0.3 * len(columns)

    return np.arange(2 * width).reshape(2, width), value


def test_floating_keeps_the_newest_column_through_all_its_back_steps():
    for seed in range(60):
        X, value = at_random(seed)
        options = {"cv": "none", "floating": True, "nfeatures": 7, "nargout": 2}
        _, history = sequentialfs(lambda X, value=value: value(X[0]), X, **options)
        assert columns_of(history) == floating(value, 8, 7, True)


def test_maxiter_counts_back_steps_and_the_best_selection_is_returned():
    left_behind = 0
    for seed in range(100):
        X, value = at_random(seed)
        options = {"cv": "none", "floating": True, "options": {"MaxIter": 4 + seed % 3}, "nargout": 2}
        tf, history = sequentialfs(lambda X, value=value: value(X[0]), X, **options)
        assert len(history.Crit) <= 4 + seed % 3
        assert value(np.flatnonzero(tf)) == history.Crit.min()
        left_behind += history.Chosen < len(history.Crit)
    assert left_behind


def test_of_one_size_within_a_standard_error_the_lowest_is_chosen():
    options = {"cv": cvpartition(2, "LeaveOut"), "floating": True, "stop_rule": "1se", "nfeatures": 6}
    for seed in range(60):
        X, value = at_random(seed)
        fun = lambda _, X: value(X[0] % 8, X[0, 0] // 8) + 1.4 * (X[0, 0] // 8)  # noqa: B023, E731
        _, history = sequentialfs(fun, X, nargout=2, **options)
        within = history.Crit <= history.Crit.min() + history.SE[history.Crit.argmin()]
        chosen = history.Chosen - 1
        assert (history.Size[chosen], history.Crit[chosen]) == min(
            zip(history.Size[within], history.Crit[within])
        )


def test_rounding_does_not_choose_between_tied_steps():
    steps = [Step(np.eye(3, dtype=bool)[j], value, np.zeros(1)) for j, value in enumerate([2, 1, 1 - 1e-15])]
    assert (lowest(steps, 1e-11), lowest(steps, 0)) == (1, 2)


@pytest.mark.parametrize("groups", [[[0, 1], [2, 3]], [[0], [1, 2, 3]]])
def test_groups_given_as_lists_of_columns_are_explained(groups, hald):
    call = lambda: sequentialfs(sse, *hald, feature_groups=groups)  # noqa: E731
    assert_refused(call, ValueError, "sequentialfs", "not a list for each group")


def test_a_column_that_a_template_cannot_fit_is_named(iris):
    X, species = iris
    X[species == "setosa", 3] = 0.25
    with pytest.warns(OctstatsWarning, match="candidates with column 4 have a criterion of Inf"):
        assert not sequentialfs(templateDiscriminant("DiscrimType", "quadratic"), X, species)[3]
