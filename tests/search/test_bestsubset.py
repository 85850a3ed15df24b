import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import OctstatsWarning, bestsubset, criteria, cvpartition, sequentialfs
from octstats.criteria._scorers.subsets import bounded, branching, enumerated
from tests.criteria.contract import RESPONSES, VALIDATIONS, watched
from tests.hard_data import FAMILIES
from tests.recorded import sse
from tests.refusals import assert_refused
from tests.search.brute_force import best_of_each_size, columns_of, cross_validated, tangled

HITTERS = Path(__file__).parents[3] / "shared/data/hitters.csv"
pytestmark = pytest.mark.filterwarnings("ignore:.*almost no residual freedom:octstats.OctstatsWarning")


def assert_exact(fun, X, y, cv, blocks=None, most=None, **options):
    blocks = blocks or [[column] for column in range(X.shape[1])]
    expected = best_of_each_size(cross_validated(fun, X, y, cv), blocks, most)
    _, history = bestsubset(fun, X, y, cv=cv, nfeatures=most, nargout=2, **options)
    assert_allclose(history.Crit, [value for value, _ in expected], rtol=1e-9)
    assert columns_of(history) == [columns for _, columns in expected]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("criterion", "response", "validation"),
    [
        (criteria.least_squares(), "real", "kfold"),
        (criteria.least_squares(intercept=False), "two columns", "overlapping"),
        (criteria.ridge(0.5), "real", "holdout"),
        (criteria.least_squares(), "real", "resubstitution"),
        (criteria.bic(), "real", "none"),
    ],
    ids=str,
)
def test_hard_data_against_brute_force(criterion, response, validation, family):
    X, y = family(np.random.default_rng(zlib.crc32(f"{validation}{family.__name__}".encode())))
    most = 2 if X.shape[1] > 8 else None
    assert_exact(criterion, X, RESPONSES[response](y), VALIDATIONS[validation](len(X)), most=most)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("criterion", "validation"), [(criteria.least_squares(), "missing"), (criteria.aicc(), "none")]
)
def test_sizes_groups_and_split_batches(criterion, validation, seed, monkeypatch):
    for kernel in (bounded, enumerated):
        monkeypatch.setattr(kernel, "_BATCH_CELLS", 200)
    X, y = tangled(np.random.default_rng(seed))
    cv = VALIDATIONS[validation](len(X))
    assert_exact(criterion, X, y, cv, most=[None, 2, 3, 4, 5, 8][seed])
    groups = np.array([[0, 1, 1, 2, 0, 3, 4, 5, 5], [0, 0, 0, 1, 2, 3, 4, 5, 6]][seed % 2])
    blocks = [np.flatnonzero(groups == label) for label in np.unique(groups)]
    assert_exact(criterion, X, y, cv, blocks, [None, 3, 4][seed % 3], feature_groups=groups)


@pytest.mark.parametrize("seed", range(3))
def test_bounds_agree_with_enumeration_on_many_columns(seed):
    """Ridge with no penalty to speak of takes the other kernel."""
    X, y = tangled(np.random.default_rng(seed), 80, 19)
    for groups in (None, [0, 0, 1, 1, *range(2, 17)]):
        options = {"cv": "none", "feature_groups": groups, "nargout": 2}
        _, bounded = bestsubset(criteria.least_squares(), X, y, **options)
        _, enumerated = bestsubset(criteria.ridge(1e-12), X, y, **options)
        assert_array_equal(bounded.In, enumerated.In)


@pytest.mark.parametrize(
    ("criterion", "response", "cv"),
    [
        (sse, "real", cvpartition(60, "KFold", 3, rng=0)),
        (criteria.discriminant(), "classes", cvpartition(60, "KFold", 3, rng=0)),
        (criteria.knn(3), "classes", cvpartition(60, "HoldOut", 0.4, rng=0)),
        (criteria.aic("binomial"), "binary", "none"),
        (criteria.bic("poisson"), "counts", "none"),
        (criteria.aicc("gamma", "log"), "positive", "none"),
        (criteria.adjusted_r2(), "real", "none"),
        (criteria.cp(1.5), "real", "none"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_criterion(criterion, response, cv, random):
    X, y = tangled(random, width=7)
    assert_exact(criterion, X, RESPONSES[response](y), cv)
    assert_exact(
        criterion,
        X,
        RESPONSES[response](y),
        cv,
        [[0, 1], [2], [3, 6], [4], [5]],
        4,
        feature_groups=list("aabcdec"),
    )


@pytest.mark.parametrize("fun", [sse, criteria.least_squares()])
def test_kept_columns_and_the_null_model(fun, random):
    X, y = tangled(random, width=6)
    cv = cvpartition(60, "KFold", 3)
    value = cross_validated(fun, X, y, cv)
    tf, history = bestsubset(fun, X, y, cv=cv, keep_in=[5], keep_out=[2], nargout=2)
    expected = [(value([4]), [4]), *best_of_each_size(value, [[0], [2], [3], [5]], kept=[4])]
    assert columns_of(history) == [columns for _, columns in expected]
    assert np.flatnonzero(tf).tolist() == min(expected)[1]
    _, history = bestsubset(fun, X, y, cv=cv, null_model=True, options={"MaxIter": 2}, nargout=2)
    assert (history.Size.tolist(), history.StopReason) == ([0, 1, 2], "MaxIter")


@pytest.mark.parametrize("seed", [0, 1, 2, 44, 78])
@pytest.mark.parametrize("criterion", [criteria.bic(), criteria.bic("poisson")], ids=["normal", "poisson"])
def test_bounds_over_groups_of_unequal_widths(criterion, seed, monkeypatch):
    monkeypatch.setattr(branching, "_MOST_UNITS_ENUMERATED", 2)
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(7), random.permutation([1, 1, 1, 2, 2, 3, 5]))
    X, y = tangled(random, 40, 15)
    blocks = [np.flatnonzero(groups == label) for label in range(7)]
    assert_exact(
        criterion, X, random.poisson(np.exp(y / y.std() / 2 + 1)), "none", blocks, feature_groups=groups
    )


def test_enumeration_takes_over_where_bounds_prune_too_little(random, monkeypatch):
    monkeypatch.setattr(bounded, "_FREE_CELLS", 0)
    monkeypatch.setattr(bounded, "_CELLS_PER_SUBSET", 1)
    assert_exact(criteria.bic(), *tangled(random), "none", most=3)


def test_few_of_many_columns_take_little_memory(random):
    """The cross products take 1 MB, and those of every first column together 40 MB."""
    X, y = random.normal(size=(200, 110)), random.normal(size=200)
    tracemalloc.start()
    bestsubset(criteria.least_squares(), X, y, cv=5, nfeatures=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_ridge_penalises_the_kept_columns_too(random):
    X, y = tangled(random, width=8)
    fun, cv = criteria.ridge(100), cvpartition(60, "KFold", 3)
    _, history = bestsubset(fun, X, y, cv=cv, keep_in=[1, 2], nargout=2)
    expected = best_of_each_size(cross_validated(fun, X, y, cv), [[j] for j in range(2, 8)], kept=[0, 1])
    assert columns_of(history)[1:] == [columns for _, columns in expected]


@pytest.mark.parametrize(("tolerance", "size"), [(0, 4), (0.2, 3), (0.22, 2)])
def test_the_smallest_subset_within_tolfun_is_returned(tolerance, size, hald):
    """The least sums of squares of Hald's data are 883.87, 57.90, 47.97 and 47.86."""
    assert bestsubset(criteria.least_squares(), *hald, cv="none", options={"TolFun": tolerance}).sum() == size


def test_nfeatures_is_the_size_unless_a_rule_chooses(hald):
    options = {"cv": "none", "nfeatures": 3}
    assert bestsubset(criteria.bic(), *hald, **options).tolist() == [True, True, False, True]
    assert bestsubset(criteria.bic(), *hald, **options, stop_rule="min").tolist() == [
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(("criterion", "cv"), [(criteria.least_squares(), 5), (criteria.bic(), "none")])
def test_a_copy_and_a_one_hot_block_do_not_bring_back_the_loop(criterion, cv, random):
    X, y = tangled(random, 120, 16)
    X[:, 15], X[:, 11:14] = X[:, 2], np.eye(3)[np.arange(120) % 3]
    counted, calls = watched(criterion)
    _, history = bestsubset(counted, X, y, cv=cv, rng=0, nargout=2)
    assert len(calls) < 1000 < 2**16
    _, greedy = sequentialfs(criterion, X, y, cv=cv, rng=0, nfeatures=16, nargout=2)
    assert (history.Crit <= greedy.Crit + 1e-9).all()


def test_a_search_too_large_is_refused_with_its_count(random):
    X, y = random.normal(size=(80, 60)), random.normal(size=80)
    for fun, width, cv, count in [
        (sse, 30, 10, "1,073,741,824"),
        (criteria.least_squares(), 40, 10, "1,099,511,627,776"),
        (criteria.bic(), 60, "none", "about 10^18"),
    ]:
        call = lambda: bestsubset(fun, X[:, :width], y, cv=cv)  # noqa: B023, E731
        assert_refused(call, ValueError, "bestsubset", f"there are {count} subsets")


@pytest.mark.parametrize(
    ("rows", "tie", "groups", "cause"),
    [
        (20, lambda X: X, None, "36 columns are too many for the rows"),
        (90, lambda X: np.hstack([X[:, :14], X[:, :14]]), None, "14 columns add no rank"),
        (
            90,
            lambda X: np.eye(3)[X[:, :10].argsort(axis=0) % 3].reshape(90, -1),
            None,
            "10 columns add no rank",
        ),
        (90, lambda X: np.hstack([X, X**2]), [*range(36)] * 2, "36 factors or groups"),
    ],
)
def test_a_search_that_branches_too_much_is_refused_with_the_cause(rows, tie, groups, cause, random):
    X, y = tie(random.normal(size=(rows, 36))), random.normal(size=rows)
    call = lambda: bestsubset(criteria.bic(), X, y, cv="none", feature_groups=groups)  # noqa: E731
    assert_refused(call, ValueError, "bestsubset", cause)


@pytest.mark.parametrize("most", [None, 1, 3, 6])
@pytest.mark.parametrize(
    ("criterion", "validation"),
    [(criteria.least_squares(), "kfold"), (criteria.ridge(1, False), "kfold"), (criteria.aicc(), "none")],
)
def test_constant_columns_fill_up_subsets(criterion, validation, most, random):
    X, y = tangled(random, width=8)
    X[:, [0, 3, 6]] = 0, 2.5, 0
    assert_exact(criterion, X, y + 9, VALIDATIONS[validation](len(X)), most=most)


def test_constant_columns_do_not_count_against_the_limit(random):
    X, y = tangled(random, width=6)
    cv = cvpartition(60, "KFold", 4)
    tf = bestsubset(criteria.least_squares(), np.hstack([np.ones((60, 40)), X]), y, cv=cv)
    assert_array_equal(tf, np.append(np.zeros(40), bestsubset(sse, X, y, cv=cv)))


@pytest.mark.parametrize("seed", range(20))
def test_no_drop_costs_less_than_its_bound(seed):
    X, y = tangled(np.random.default_rng(seed), width=6)
    inverse = np.linalg.inv(X.T @ X)
    slopes = inverse @ X.T @ y
    costs = slopes**2 / inverse.diagonal()
    bounds = bounded._least_costs(inverse[None], slopes[None], costs[None])[0]
    squares = lambda columns: np.linalg.lstsq(X[:, columns], y, rcond=None)[1][0]  # noqa: E731
    least = [value for value, _ in best_of_each_size(squares, [[column] for column in range(6)])]
    assert (bounds <= np.array([*least[-2::-1], y @ y]) - least[-1] + 1e-9).all()


def test_nan_candidates_are_named(hald):
    X, y = hald
    X[0, 3] = np.nan
    with pytest.warns(OctstatsWarning, match="^bestsubset: candidates with column 4 have a criterion of NaN"):
        tf = bestsubset(lambda X, y: -X.sum(), X, y, cv="none")
    assert tf.tolist() == [True, True, True, False]


def test_a_criterion_of_minus_infinity_wins(hald):
    tf = bestsubset(lambda X, y: -np.inf if X.shape[1] == 2 else 0.0, *hald, cv="none")
    assert tf.tolist() == [True, True, False, False]


def test_the_history_prints_the_names_last(hald):
    _, history = bestsubset(criteria.least_squares(), *hald, cv="none", nfeatures=2, nargout=2)
    assert [line.rstrip() for line in repr(history).splitlines()[1:]] == [
        "Step     Crit  Selected          Name",
        "   1  883.867         1          x4",
        "   2  57.9045         2  chosen  x1, x2",
    ]


def test_display(hald, capsys):
    bestsubset(criteria.least_squares(), *hald, cv="none", options={"Display": "iter", "MaxIter": 2})
    assert capsys.readouterr().out.splitlines()[-3:] == [
        "Step 1, best columns 4, criterion value 883.867",
        "Step 2, best columns 1 2, criterion value 57.9045",
        "Final columns included:  1 2 ",
    ]


@pytest.mark.skipif(not HITTERS.exists(), reason="the Hitters data is not bundled")
def test_the_textbook_subset_of_hitters():
    table = pytest.importorskip("pandas").read_csv(HITTERS).dropna()
    X = table.drop(columns="Salary")
    tf = bestsubset(criteria.bic(), X, table["Salary"], cv="none")
    assert X.columns[tf].tolist() == ["AtBat", "Hits", "Walks", "CRBI", "Division", "PutOuts"]


def test_bounds_are_not_relied_on_for_very_many_columns(random):
    X, y = random.normal(size=(300, 100)), random.normal(size=300)
    call = lambda: bestsubset(criteria.bic(), X, y, cv="none", nfeatures=8)  # noqa: E731
    assert_refused(call, ValueError, "bestsubset", "past the limit of 17,179,869,184")
