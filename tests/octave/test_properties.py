import copy

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import octstats as oc
from octstats import criteria
from tests.core.test_containers import CALLS
from tests.recorded import sse

pytestmark = pytest.mark.filterwarnings("ignore:cvpartition:octstats.OctstatsWarning")

seeds = st.integers(0, 2**32 - 1)
labels = st.lists(st.sampled_from([0, 1, 2, 3, 4, 5, 6, np.nan]), min_size=8, max_size=260).map(np.array)
folds = st.integers(2, 6)


def draws(c, count=4):
    for _ in range(count):
        yield c
        c = c.repartition()


@given(labels, folds, st.booleans(), seeds)
def test_test_sets_are_disjoint_and_cover_the_known_rows(y, k, stratify, seed):
    known = ~np.isnan(y)
    assume(known.sum() >= k)
    oc.rng(seed)
    for c in draws(oc.cvpartition(y, "KFold", k, "Stratify", stratify)):
        assert_array_equal(c.test("all").sum(axis=1), known)
        assert_array_equal(c.training("all"), ~c.test("all") & known[:, None])
        assert_array_equal(c.TestSize, c.test("all").sum(axis=0))
        assert c.TestSize.min() > 0


@given(
    labels,
    st.sampled_from([("KFold", 2), ("KFold", 5), ("HoldOut", 0.4), ("LeaveOut",)]),
    st.booleans(),
    seeds,
)
def test_no_group_is_ever_split(groups, kind, with_classes, seed):
    assume(len(set(groups[~np.isnan(groups)])) > 1 and (~np.isnan(groups)).sum() > 5)
    oc.rng(seed)
    subject = oc.randi(3, len(groups), 1) if with_classes else len(groups)
    for c in draws(oc.cvpartition(subject, *kind, "GroupingVariables", groups)):
        for train, test in c.split():
            assert min(len(train), len(test)) > 0
            assert not set(groups[train]) & set(groups[test])


@given(st.lists(st.integers(1, 160), min_size=1, max_size=6), folds, seeds)
def test_each_class_is_spread_evenly(sizes, k, seed):
    assume(sum(sizes) >= k)
    y = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    masks = oc.cvpartition(y, "KFold", k, rng=seed).test("all")
    for label, size in enumerate(sizes):
        if size >= k:
            rounding_is_uneven = np.ptp(np.bincount((np.arange(size) * (k / size)).astype(int))) > 1
            assert np.ptp(masks[y == label].sum(axis=0)) <= (
                2 if rounding_is_uneven or sum(sizes) % k == 0 else 1
            )
        else:
            assert masks[y == label].sum() == size


@given(labels, st.floats(0.2, 0.8), seeds)
def test_a_stratified_holdout_has_the_size_asked_for(y, share, seed):
    known = (~np.isnan(y)).sum()
    assume(known > 3)
    oc.rng(seed)
    assert {c.TestSize for c in draws(oc.cvpartition(y, "HoldOut", share))} == {int(share * known + 0.5)}


searches = st.fixed_dictionaries(
    {},
    optional={
        "Direction": st.sampled_from(["forward", "backward"]),
        "KeepIn": st.sampled_from([[1], [True, False, False, False, False]]),
        "KeepOut": st.sampled_from([[2], [2, 5]]),
        "NFeatures": st.integers(1, 3),
        "NullModel": st.booleans(),
    },
)


def problem(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(23, 5))
    return X, X @ random.normal(size=5) + 2 * random.normal(size=23)


@given(searches, folds, st.sampled_from([sse, criteria.least_squares()]), seeds)
def test_a_history_is_one_column_a_step_and_true(options, k, fun, seed):
    X, y = problem(seed)
    c = oc.cvpartition(23, "KFold", k, rng=seed)
    tf, history = oc.sequentialfs(fun, X, y, cv=c, **options, nargout=2)
    assert_array_equal(history.In[-1], tf)
    assert ((history.In[1:] != history.In[:-1]).sum(axis=1) == 1).all()
    for selected, value in zip(history.In, history.Crit, strict=True):
        total = sum(
            sse(X[train][:, selected], y[train], X[test][:, selected], y[test]) for train, test in c.split()
        )
        assert value == pytest.approx(total / 23, rel=1e-9)


@given(searches, seeds)
def test_pairs_and_keywords_agree(options, seed):
    pairs = [part for name, value in options.items() for part in (name.upper(), value)]
    keywords = {"_".join(name.lower()): value for name, value in options.items()}
    by_pairs = oc.sequentialfs(criteria.ridge(1), *problem(seed), *pairs, rng=seed, nargout=2)[1]
    assert oc.sequentialfs(criteria.ridge(1), *problem(seed), **keywords, rng=seed, nargout=2)[1] == by_pairs


@given(st.sampled_from(list(CALLS)), st.sampled_from("CF"), seeds)
def test_no_argument_is_modified(call, order, seed):
    random = np.random.default_rng(seed)
    arguments = [
        np.asarray(random.normal(size=(30, 3)), order=order),
        random.uniform(1, 9, 30),
        np.arange(30) % 3,
    ]
    before = copy.deepcopy(arguments)
    CALLS[call](*arguments)
    for argument, original in zip(arguments, before):
        assert_array_equal(argument, original)
