"""Partitions that would test on training rows, starve a class, or repeat themselves."""

import multiprocessing
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import octstats
from octstats import OctstatsWarning, crossval, cvpartition, matlab, sequentialfs
from octstats._core.dialect import MATLAB, OCTAVE
from tests.recorded import predict_linear, sse
from tests.refusals import assert_refused

GROUPS = np.arange(200) // 5


@pytest.mark.parametrize("kind", ["KFold", "HoldOut", "LeaveOut", "Resubstitution"])
def test_split_refuses_groups_that_it_splits(kind):
    c = cvpartition(200, kind)
    assert_refused(lambda: c.split(groups=GROUPS), ValueError, "split", "'GroupingVariables', groups")
    assert_refused(lambda: c.split(groups=GROUPS[1:]), ValueError, "split", "groups has 199")


@pytest.mark.parametrize("kind", ["KFold", "HoldOut", "LeaveOut"])
def test_split_takes_groups_that_stay_whole(kind):
    c = cvpartition(200, kind, "GroupingVariables", np.where(np.arange(200) == 7, np.nan, GROUPS // 2))
    for groups in (GROUPS, GROUPS.astype(str), np.full(200, np.nan)):
        assert len(list(c.split(groups=groups))) == c.NumTestSets


def test_scikit_learn_hands_its_groups_over():
    selection, dummy = (pytest.importorskip(f"sklearn.{name}") for name in ("model_selection", "dummy"))
    with pytest.raises(ValueError, match="rows of the same group"):
        selection.cross_val_score(dummy.DummyRegressor(), GROUPS, GROUPS, groups=GROUPS, cv=cvpartition(200))


def test_pairs_that_leak(hald):
    tested = np.arange(13) < 4
    for pair, piece in [
        ((1 - tested, 0 + tested), ".astype(bool)"),
        ((~tested, 0 + tested), ".astype(bool)"),
        ((np.arange(9), np.arange(8, 13)), "index 8 in both"),
        ((tested | True, tested), "index 0 in both"),
    ]:
        pairs = [(tested, ~tested), pair]
        assert_refused(lambda cv=pairs: sequentialfs(sse, *hald, cv=cv), ValueError, "sequentialfs", piece)
        assert_refused(lambda cv=pairs: crossval(sse, *hald, partition=cv), ValueError, "crossval", piece)
    assert crossval(lambda train, test: test.sum(), np.arange(13), partition=[([2, 2, 3], [0, 1])]) == 1


@pytest.mark.parametrize("dialect", [OCTAVE, MATLAB])
@given(st.lists(st.integers(1, 5), min_size=2, max_size=12), st.floats(0.5, 0.99), st.integers(1, 10**6))
def test_a_stratified_holdout_trains_on_each_class(dialect, sizes, fraction, seed):
    sizes = np.array(sizes)
    labels = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    tested = int(len(labels) * fraction)
    stream, original_stream = dialect.uniforms(seed), dialect.uniforms(seed)
    c = cvpartition(labels, "HoldOut", tested, rng=stream, dialect=dialect)
    original = dialect.rules.stratified_holdout(original_stream, labels, tested / len(labels), tested) == 0

    def starved(test):
        return ((np.bincount(labels[~test], minlength=len(sizes)) == 0) & (sizes > 1)).sum()

    can_be_mended = len(labels) - tested >= (sizes > 1).sum()
    assert c.TestSize == tested
    assert starved(c.test()) == (0 if can_be_mended else starved(original))
    assert (c.test() != original).sum() == 2 * starved(original) * can_be_mended
    assert stream.random(1) == original_stream.random(1)


def test_the_row_given_back_is_any_of_its_class():
    labels = np.repeat(np.arange(10), 4)
    trains = np.array([cvpartition(labels, "HoldOut", 0.6, rng=seed).training() for seed in range(200)])
    assert trains.reshape(200, 10, 4).any(axis=2).all()
    assert_array_equal(trains.sum(axis=1), 16)
    assert np.ptp(trains.reshape(-1, 4).mean(axis=0)) < 0.06


def test_more_folds_than_groups_that_are_not_missing():
    with pytest.warns(OctstatsWarning, match="only 2 groups, so there are 2 folds and not 5"):
        c = cvpartition(5, "KFold", 5, "GroupingVariables", [1, 1, 2, 2, np.nan])
    assert sorted(c.test("all").T.tolist()) == [[0, 0, 1, 1, 0], [1, 1, 0, 0, 0]]
    assert not c.training("all")[4].any()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="forks")
def test_forked_processes():
    code = """
import multiprocessing, octstats, octstats.matlab
context = multiprocessing.get_context("fork")

def distinct_draws(module):
    queue = context.SimpleQueue()
    for _ in range(3):
        context.Process(target=lambda: queue.put((module.rand(), module.randn()))).start()
    return [len(set(column)) for column in zip(*(queue.get() for _ in range(3)))]

for module in (octstats, octstats.matlab):
    print(*distinct_draws(module))
    first = module.rand()
    module.randn()
    print(*distinct_draws(module))
    module.rng(1)
    print(*distinct_draws(module))
    module.rng("shuffle")
    print(*distinct_draws(module))
print(round(first, 4))
"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["3 3", "3 3", "1 1", "3 3"] * 2 + ["0.8147"]


@pytest.mark.parametrize("module", [octstats, matlab])
def test_a_mean_squared_error_of_nan_says_why(module, hald):
    X, y = hald
    with pytest.warns(OctstatsWarning, match="^crossval: .* y has NaN in 2 rows"):
        assert np.isnan(
            module.crossval("mse", X, np.where(y < 75, np.nan, y), predfun=lambda X, y, Z: Z[:, 0])
        )
    with pytest.warns(OctstatsWarning, match="Predfun predicted NaN on fold 3; the usual cause is NaN in X"):
        module.crossval("mse", np.where(y == y[2], np.nan, y), y, predfun=lambda X, y, Z: Z, given=range(13))
    assert module.crossval("mse", X, y, predfun=predict_linear) > 0
