"""One test for each row of the table in docs/differences.md."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from octstats import crossval, cvpartition, repartition, rng, test, training

GROUPS = np.repeat(np.arange(8), [5, 4, 4, 3, 2, 2, 1, 1])
N = len(GROUPS)


def assert_groups_whole(c):
    for mask in test(c, "all").reshape(N, -1).T:
        assert not set(GROUPS[mask]) & set(GROUPS[~mask])


def test_method_takes_the_set_number():
    c = cvpartition(9, "KFold", 3)
    assert_array_equal(c.test(2), test(c, "all")[:, 1])


@pytest.mark.parametrize("labels", [[1, 2], ["a", "b"], [True, False]])
def test_mcr_works(labels):
    y = np.array(labels)[[0, 0, 0, 0, 1]]
    assert crossval("mcr", np.arange(5), y, "Predfun", lambda X, y, Xtest: labels[:1], "Leaveout", 1) == 0.2


def test_no_trial_call():
    sizes = []
    crossval(lambda train, tested: sizes.append(len(tested)) or 0, np.arange(6), "KFold", 3)
    assert sizes == [2, 2, 2]


def test_rows_are_never_dropped():
    with pytest.raises(ValueError, match="has 6 rows but data argument 2 has 5"):
        crossval(lambda *parts: 0, np.arange(6), np.arange(5))
    with pytest.raises(ValueError, match="partition of 5 rows, but the data has 6"):
        crossval(lambda *parts: 0, np.arange(6), "Partition", cvpartition(5))


def test_mse_does_not_saturate():
    y = np.full(4, 5, dtype=np.uint8)
    assert crossval("mse", y, y, "Predfun", lambda X, y, Xtest: np.ones(len(Xtest), np.uint8)) == 16


def test_repartition_keeps_held_out_groups_whole():
    c = cvpartition(N, "HoldOut", 0.3, "GroupingVariables", GROUPS)
    for _ in range(20):
        assert_groups_whole(c := repartition(c))


def test_repartition_of_groups_gives_new_sets():
    c = cvpartition(N, "KFold", 3, "GroupingVariables", GROUPS)
    assert len({frozenset(map(bytes, repartition(c).test("all").T.copy())) for _ in range(10)}) > 5


def test_many_groups_go_largest_first():
    groups = np.repeat(np.arange(40), np.arange(1, 41))
    assert cvpartition(len(groups), "KFold", 4, "GroupingVariables", groups).TestSize.tolist() == [205] * 4


def test_the_last_group_trains():
    for seed in range(10):
        rng(seed)
        assert cvpartition(10, "HoldOut", 0.5, "GroupingVariables", [1] * 9 + [2]).TestSize in (1, 9)


def test_stratified_holdout_keeps_groups_whole():
    for _ in range(10):
        assert_groups_whole(cvpartition(np.arange(N) % 2, "HoldOut", 0.4, "GroupingVariables", GROUPS))


@pytest.mark.parametrize(
    "arguments",
    [
        ([1, 2, np.nan, 1, 2], "KFold", 2, "Stratify", False),
        (5, "KFold", 2, "GroupingVariables", ["a", "b", "", "c", "d"]),
    ],
)
def test_missing_rows_are_in_no_set(arguments):
    c = cvpartition(*arguments)
    assert (test(c, 1) | training(c, 1)).tolist() == [True, True, False, True, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((4, "HoldOut"), "test set empty"),
        ((4, "HoldOut", 0.9), "training set empty"),
        ((4, "KFold", 1), "at least 2"),
        (("CustomPartition", [True, True]), "training set empty"),
        (("CustomPartition", [False, False]), "test set empty"),
        (("CustomPartition", [3, 3]), "training set empty"),
    ],
)
def test_no_side_is_empty(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        cvpartition(*arguments)


def test_leave_out_takes_only_one():
    assert cvpartition(10, "LeaveOut", 1).NumTestSets == 10
    with pytest.raises(ValueError, match="LeaveOut takes no value but 1"):
        cvpartition(10, "LeaveOut", 2)


@pytest.mark.parametrize("sets", [[3, 1, 2], np.eye(3, dtype=bool)[[2, 0, 1]]])
def test_custom_order_is_kept(sets):
    c = cvpartition("CustomPartition", sets)
    assert (c.Type, c.test("all").argmax(axis=0).tolist()) == ("leaveout", [1, 2, 0])


@pytest.mark.parametrize(("odd", "cause"), [(1.5, "whole numbers, not 1.5"), (np.nan, "NaN in row 3")])
def test_custom_folds_are_whole_numbers(odd, cause):
    with pytest.raises(ValueError, match=cause):
        cvpartition("CustomPartition", [1, 2, odd])
