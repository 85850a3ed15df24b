import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import (
    OctstatsWarning,
    bestsubset,
    criteria,
    cvpartition,
    matlab,
    nestedfs,
    sequentialfs,
    templateDiscriminant,
)
from tests.recorded import bic, sse
from tests.refusals import assert_refused
from tests.search.brute_force import tangled

OUTER = cvpartition(60, "KFold", 7, rng=1)
FOLDS = np.arange(60) % 4


@pytest.mark.parametrize(
    ("search", "fun", "cv", "options"),
    [
        (sequentialfs, sse, "custom", {"nfeatures": 2}),
        (sequentialfs, criteria.least_squares(), "custom", {"floating": True, "stop_rule": "1se"}),
        (sequentialfs, criteria.cp(), "none", {"direction": "backward", "keep_in": [2]}),
        (bestsubset, criteria.bic(), "none", {"feature_groups": list("aabcdeeff")}),
        (sequentialfs, criteria.least_squares(), "leaveout", {}),
    ],
)
def test_against_the_loop(search, fun, cv, options, random):
    X, y = tangled(random)

    def inner(rows):
        custom, leaveout = cvpartition("CustomPartition", FOLDS[rows]), cvpartition(len(rows), "LeaveOut")
        return {"custom": custom, "leaveout": leaveout}.get(cv, cv)

    masks = [search(fun, X[rows], y[rows], cv=inner(rows), **options) for rows, _ in OUTER.split()]
    losses = np.array([sse(X[a][:, tf], y[a], X[b][:, tf], y[b]) for tf, (a, b) in zip(masks, OUTER.split())])
    result = nestedfs(
        fun, X, y, "OuterCV", OUTER, "Search", search.__name__, cv=inner(np.arange(60)), **options
    )
    assert_array_equal(result.In, masks)
    assert_allclose(result.Frequency, np.mean(masks, axis=0))
    assert_allclose(
        [result.Crit, result.SE], [losses.sum() / 60, (losses / OUTER.TestSize).std(ddof=1) / 7**0.5]
    )
    assert_array_equal(result.tf, search(fun, X, y, cv=inner(np.arange(60)), **options))


def test_noise_is_no_better_than_a_coin():
    inner, outer = [], []
    for seed in range(10):
        random = np.random.default_rng(seed)
        X, y = random.normal(size=(60, 200)), np.arange(60) % 2
        result = nestedfs(criteria.discriminant(), X, y, cv=cvpartition(y, "KFold", 5), nfeatures=4)
        inner.append(result.History.Crit[-1])
        outer.append(result.Crit)
    assert np.mean(inner) < 0.25
    assert 0.42 < np.mean(outer) < 0.58


@pytest.mark.parametrize("level", ["OuterCV", "CV"])
@pytest.mark.parametrize("labels", ["groups", "classes"])
def test_both_levels_keep_the_strata_and_groups_of_either(level, labels):
    rows = np.arange(72)
    groups, classes = rows // 3, (rows % 6 == 0) * 1
    seen = []

    def spy(Xtrain, ytrain, Xtest, ytest):
        seen.append((ytrain, ytest))
        return 1

    given = (
        cvpartition(72, "KFold", 3, "GroupingVariables", groups)
        if labels == "groups"
        else cvpartition(classes, "KFold", 3)
    )
    nestedfs(spy, np.ones((72, 1)), rows, "OuterCV", 4, "CV", 3, level, given, "MCReps", 2)
    assert {len(train) + len(test) < 72 for train, test in seen} == {True, False}
    for train, test in seen:
        if labels == "groups":
            assert not set(groups[train]) & set(groups[test])
        else:
            assert abs(classes[test].sum() - len(test) / 6) < 1


def test_a_search_never_sees_its_outer_test_rows(random):
    X, y = tangled(random)
    before = nestedfs(criteria.least_squares(), X, y, outer_cv=OUTER, rng=0)
    X[OUTER.test(2)], y[OUTER.test(2)] = 50 * random.normal(size=(OUTER.TestSize[1], 9)), 99
    after = nestedfs(criteria.least_squares(), X, y, outer_cv=OUTER, rng=0)
    assert_array_equal(after.In[1], before.In[1])
    assert (after.In != before.In).any()


def test_rows_in_no_set_stay_out(random):
    X, y = tangled(random)
    X[::7] = np.nan
    outer = cvpartition(np.where(np.isnan(X[:, 0]), np.nan, 1), "KFold", 3)
    assert np.isfinite(nestedfs(criteria.least_squares(), X, y, outer_cv=outer).Crit)


@pytest.mark.parametrize(
    ("nested", "plain"), [(nestedfs, sequentialfs), (matlab.nestedfs, matlab.sequentialfs)]
)
def test_the_same_seed_gives_the_plain_searchs_history(nested, plain, random):
    X, y = tangled(random)
    assert nested(sse, X, y, cv=4, rng=3).History == plain(sse, X, y, cv=4, rng=3, nargout=2)[1]


def test_parallel_equals_serial(random):
    pytest.importorskip("joblib")
    X, y = tangled(random)
    serial, parallel = (
        nestedfs(criteria.ridge(1), X, y, rng=0, options={"UseParallel": on}) for on in (False, True)
    )
    assert_array_equal(parallel.In, serial.In)
    assert parallel.Crit == pytest.approx(serial.Crit)


def test_an_own_function_without_test_rows_needs_a_judge(hald):
    assert_refused(lambda: nestedfs(bic, *hald, cv="none"), TypeError, "nestedfs", "give OuterFun")
    own = nestedfs(bic, *hald, cv="none", outer_fun=sse, rng=0)
    assert own.Crit == pytest.approx(nestedfs(criteria.bic(), *hald, cv="none", rng=0).Crit)
    assert "Frequency" in str(own)
    resubstitution = cvpartition(13, "Resubstitution")
    assert_refused(lambda: nestedfs(sse, *hald, outer_cv=resubstitution), ValueError, "nestedfs", "has seen")


@pytest.mark.parametrize("form", [lambda c: c, lambda c: c.split()], ids=["custom", "pairs"])
def test_given_sets_are_the_outer_ones_too_so_that_their_groups_stay_whole(form, random):
    """The rows of a group are alike and share a random class, which only a leak could predict."""
    groups = np.arange(200) // 5
    X, y = random.normal(size=(40, 3))[groups], (random.permutation(40) % 2)[groups]
    cv = cvpartition("CustomPartition", groups % 4 + 1)
    result = nestedfs(criteria.knn(), X, y, cv=form(cv))
    assert result.Crit == nestedfs(criteria.knn(), X, y, cv=cv, outer_cv=cv).Crit > 0.25
    assert len(nestedfs(criteria.knn(), X, y).In) == 5


def test_one_given_split_cannot_serve_both_levels(hald):
    call = lambda: nestedfs(sse, *hald, cv=[(np.arange(9), np.arange(9, 13))])  # noqa: E731
    assert_refused(call, ValueError, "nestedfs", "give OuterCV other sets than CV")


@pytest.mark.parametrize(
    ("fun", "options"),
    [
        (criteria.ridge(1), {"cv": 3, "mc_reps": 2, "stop_rule": "1se"}),
        (criteria.cp(), {"cv": "none", "search": "bestsubset"}),
        (criteria.bic(), {"cv": "none", "options": {"TolFun": 0.05}, "floating": True}),
    ],
)
def test_altering_outer_test_rows_leaves_their_selection(fun, options, random):
    X, y = tangled(random)
    table = pytest.importorskip("pandas").DataFrame(X).assign(level=random.choice(list("bcd"), 60))
    before = nestedfs(fun, table, y, outer_cv=OUTER, rng=0, **options)
    _, test = next(iter(OUTER.split()))
    table.iloc[test, :-1] *= 50
    table.iloc[test, -1], y[test] = "a", 1e4 * X[test, 0]
    after = nestedfs(fun, table, y, outer_cv=OUTER, rng=0, **options)
    assert_array_equal(after.In[0], before.In[0])
    assert (after.In[1:] != before.In[1:]).any()


def test_the_outer_sets_share_the_limit_of_one_search(random):
    X, y = random.normal(size=(60, 19)), random.normal(size=60)
    call = lambda: nestedfs(sse, X, y, search="bestsubset")  # noqa: E731
    assert_refused(
        call, ValueError, "nestedfs", "limit of 279,620 for this criterion and validation, in each of 6"
    )


def test_the_outer_function_is_named_and_may_be_a_template(random):
    X, y = tangled(random, width=3)
    with pytest.warns(OctstatsWarning, match="^nestedfs: Crit is NaN, since OuterFun is on outer set 1"):
        nestedfs(sse, X, y, outer_fun=lambda *parts: np.nan)
    call = lambda: nestedfs(sse, X, y, outer_fun=lambda *parts: parts[3])  # noqa: E731
    assert_refused(call, TypeError, "nestedfs", "OuterFun must return one real number")
    errors = [
        nestedfs(criteria.knn(), X, y > 0, outer_fun=judge, rng=0).Crit
        for judge in (templateDiscriminant(), criteria.discriminant())
    ]
    assert errors[0] == errors[1]


class LastThird:
    def split(self, X, y):
        yield np.split(np.arange(len(X)), [2 * len(X) // 3])


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"cv": 2, "mc_reps": 2}, [(15, 15)] * 4),
        ({"cv": cvpartition(60, "HoldOut", 12, rng=0)}, [(24, 6)]),
        ({"cv": LastThird()}, [(20, 10)]),
    ],
    ids=["repeated", "a count held out", "splitter"],
)
def test_the_inner_validation_is_made_anew_for_the_rows_that_are_left(options, sizes):
    seen = []

    def fun(Xtrain, ytrain, Xtest, ytest):
        seen.append((len(Xtrain), len(Xtest)))
        return 1.0

    nestedfs(fun, np.ones((60, 1)), np.ones(60), outer_cv=[np.split(np.arange(60), 2)], **options)
    assert [own for own in seen if sum(own) == 30] == sizes
