import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import OctstatsWarning, cvpartition, rand, repartition, rng, summary, test, training


def test_small_classes_still_give_level_folds():
    with pytest.warns(OctstatsWarning, match="^cvpartition: some folds lack a class") as caught:
        c = cvpartition([1, 1, 2, 2, 3, 4, 5, 6, 7, 8], "KFold", 5)
    assert c.TestSize.tolist() == [2] * 5
    assert [warning.filename for warning in caught] == [__file__]


def test_as_many_folds_as_rows():
    assert cvpartition(7, "KFold", 7).TestSize.tolist() == [1] * 7


def test_more_folds_than_groups():
    with pytest.warns(OctstatsWarning, match="^cvpartition: there are only 3 groups"):
        assert cvpartition(6, "KFold", 5, "GroupingVariables", list("aabbcc")).NumTestSets == 3


@pytest.mark.parametrize(
    ("arguments", "keywords", "kind", "sets"),
    [
        ((20,), {}, "kfold", 10),
        ((20.0, "k", 4.0), {}, "kfold", 4),
        ((20, "KFold", []), {}, "kfold", 10),
        ((20, "KFold", 3, "kfold", 4), {}, "kfold", 4),
        ((20,), {"k_fold": 5, "holdout": None, "leaveout": False}, "kfold", 5),
        ((20, "HoldOut", None), {}, "holdout", 1),
        ((20,), {"leave_out": True}, "leaveout", 20),
        ((20,), {"resubstitution": True}, "resubstitution", 1),
        (([1, np.nan, 2, 2], "LeaveOut"), {}, "leaveout", 3),
        ((), {"custom_partition": [0, 5, 5, 0]}, "kfold", 2),
    ],
)
def test_forms(arguments, keywords, kind, sets):
    c = cvpartition(*arguments, **keywords)
    assert (c.Type, c.NumTestSets) == (kind, sets)


def test_shapes_of_masks_and_sizes():
    c, h = cvpartition(9, "KFold", 3), cvpartition(10, "HoldOut", 2)
    assert (test(c).shape, test(c, [3, 1]).shape, training(c, "ALL").shape, test(h, "all").shape) == (
        (9,),
        (9, 2),
        (9, 3),
        (10,),
    )
    assert_array_equal(training(c, [3, 1])[:, 0], ~test(c, 3))
    assert (type(h.TestSize), h.TestSize, h.TrainSize) == (int, 2, 8)


def test_a_row_in_no_custom_set_always_trains():
    c = cvpartition("CustomPartition", np.array([[1, 0], [0, 1], [0, 0]], dtype=bool))
    assert training(c, "all").tolist() == [[False, True], [True, False], [True, True]]


def test_rows_of_a_matrix_name_the_groups():
    c = cvpartition(5, "LeaveOut", "GroupingVariables", [[2, 1], [1, 1], [2, 1], [1, np.nan], [1, 2]])
    assert test(c, "all").T.astype(int).tolist() == [[1, 0, 1, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 1]]


def test_stratified_groups_balance_the_classes():
    groups = np.repeat(np.arange(12), 3)
    c = cvpartition(groups < 4, "KFold", 4, "GroupingVariables", groups)
    assert str(c).startswith("Stratified group K-fold cross validation partition\n")
    for drawn in (c, repartition(c)):
        assert drawn.test("all")[groups < 4].sum(axis=0).tolist() == [3] * 4
        assert drawn.TestSize.tolist() == [9] * 4


@pytest.mark.parametrize(("seed", "how"), [(5, "seed"), ([1, 2], "state")])
def test_repartition_with_a_seed(seed, how):
    c = cvpartition(30, "KFold", 3)
    before = rng()
    seeded = repartition(c, seed)
    assert rng() == before
    rand(how, seed)
    assert_array_equal(seeded.test("all"), repartition(c).test("all"))


def test_legacy_blocks():
    assert repartition(cvpartition(98, "KFold", 2), "legacy").test(1).tolist() == [True] * 50 + [False] * 48


def test_immutable_and_picklable():
    c = cvpartition(list("aabbaabb"), "KFold", 2)
    expected = c.test("all")
    c.test(1)[:], c.TestSize[:] = True, 0
    for _, tested in c.split():
        tested[:] = 0
    for change in (lambda: setattr(c, "NumTestSets", 3), lambda: delattr(c, "Type")):
        with pytest.raises(AttributeError, match="read-only"):
            change()
    copy = pickle.loads(pickle.dumps(c))
    assert_array_equal(copy.test("all"), expected)
    assert_array_equal(next(c.split())[1], expected[:, 0].nonzero()[0])
    assert copy.TestSize.tolist() == [4, 4]


def test_leave_one_out_takes_linear_memory():
    tracemalloc.start()
    c = cvpartition(20_000, "LeaveOut")
    assert c.training(20_000).sum() == 19_999
    assert "[1 1 1 1 1 1 1 1 1 1 ... ]" in str(c)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 20_000


def test_summary(iris):
    species = iris[1]
    c = cvpartition(species, "KFold", 3)
    table = summary(c)
    masks = [np.ones(150, bool), *(side(c, i) for i in (1, 2, 3) for side in (training, test))]
    counts = [(species[mask] == name).sum() for mask in masks for name in np.unique(species)]
    assert list(table) == ["Set", "SetSize", "StratificationLabel", "StratificationCount", "PercentInSet"]
    assert table.Set[::3].tolist() == ["all", "train1", "test1", "train2", "test2", "train3", "test3"]
    assert table.StratificationCount.tolist() == counts
    assert_allclose(table.PercentInSet, 100 * np.array(counts) / np.repeat(np.sum(masks, axis=1), 3))
    assert str(table).splitlines()[1].split() == ["all", "150", "setosa", "50", "33.3333"]


def test_summary_of_groups_with_a_missing_row():
    table = cvpartition(5, "HoldOut", 2, "GroupingVariables", ["b", "b", None, "a", "a"]).summary()
    assert table.GroupLabel[:2].tolist() == ["b", "a"]
    assert table.SetSize.tolist() == [4, 4, 2, 2, 2, 2]


@pytest.mark.parametrize("classes", [3, 700, 40_000])
def test_many_text_labels_draw_as_their_ranks_do(classes, random):
    ranks = random.permutation(np.repeat(np.arange(classes), max(2, 900 // classes)))
    text = np.char.add("é", np.char.zfill(ranks.astype(str), 5))
    by_text, by_rank = (cvpartition(labels, "KFold", 2, rng=1).test(1) for labels in (text, ranks))
    assert_array_equal(by_text, by_rank)
    assert np.ptp(np.bincount(ranks[by_text])) == 0
