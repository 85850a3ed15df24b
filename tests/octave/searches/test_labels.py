"""pandas labels in searches and criteria."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from octstats import bestsubset, criteria, crossval, cvpartition, fitcdiscr, lasso, nestedfs, sequentialfs
from tests.refusals import assert_refused

pd = pytest.importorskip("pandas")
FUN = criteria.least_squares()


@pytest.fixture
def table(random):
    X = pd.DataFrame(random.normal(size=(80, 4)), columns=list("abcd"))
    return X, 2 * X.b + X.d + 0.3 * random.normal(size=80)


@pytest.mark.parametrize("search", [sequentialfs, bestsubset, nestedfs])
def test_rows_in_another_order_are_refused(search, table):
    X, y = table
    assert_refused(lambda: search(FUN, X, y.sort_values()), ValueError, search.__name__, "different orders")


def test_a_criterion_called_by_hand(table):
    X, y = table
    assert FUN(X, y, X[list("dcba")], y) == FUN(X, y)
    assert_refused(lambda: FUN(X, y, X, y.sort_values()), ValueError, "least_squares", "Xtest and ytest")
    assert_refused(lambda: FUN(X, y, X.rename(columns={"a": "z"}), y), ValueError, "least_squares", "'a'")


def test_series_go_by_label(table):
    banned = pd.Series({"b": True, "a": False, "d": False, "c": False})
    assert sequentialfs(FUN, *table, keep_out=banned, nfeatures=3).tolist() == [True, False, True, True]
    groups = pd.Series({"b": 1, "c": 1, "a": 2, "d": 3})
    assert sequentialfs(FUN, *table, feature_groups=groups, nfeatures=1).tolist() == [
        False,
        True,
        True,
        False,
    ]


def test_an_index_means_labels_and_numbers_are_ambiguous(table):
    X, y = pd.DataFrame(table[0].to_numpy()), table[1]
    assert_array_equal(sequentialfs(FUN, X, y, keep_out=X.columns[[1]], nfeatures=3), [1, 0, 1, 1])
    assert_refused(
        lambda: sequentialfs(FUN, X, y, keep_out=[1]), ValueError, "sequentialfs", "give a bool mask"
    )
    assert_refused(
        lambda: sequentialfs(FUN, X.to_numpy(), y, keep_out=X.columns[[1]]),
        ValueError,
        "sequentialfs",
        "means labels",
    )
    # With labels from 1, a number has one meaning.
    assert not sequentialfs(FUN, X.set_axis([1, 2, 3, 4], axis=1), y, keep_out=[2])[1]


def test_bad_values_are_named_and_counted(table):
    X, y = table
    X.loc[[3, 9], "c"] = np.nan
    for frame in (X, X.assign(a=np.where(X.a > 0, "up", "down"))):
        with pytest.raises(ValueError, match=r"^sequentialfs: .*NaN.*'c'") as caught:
            sequentialfs(FUN, frame, y)
        assert "2 rows" in str(caught.value)
        assert_array_equal(sequentialfs(FUN, frame, y, keep_out=["c"], nfeatures=2), [0, 1, 0, 1])


def test_a_history_prints_its_names(table):
    _, history = sequentialfs(FUN, *table, stop_rule="1se", nargout=2)
    lines = [line.split() for line in str(history).splitlines()[1:]]
    assert [line[3] for line in lines[:3]] == ["Name", "b", "d"]
    assert [line[-1] == "chosen" for line in lines[1:]] == history.to_frame().Chosen.tolist() == [0, 1, 0, 0]


def test_a_partition_made_from_rows_in_another_order_is_refused(table):
    X, y = table
    groups = pd.Series(np.arange(80) // 4).sample(frac=1, random_state=0)
    grouped = cvpartition(80, "KFold", 4, "GroupingVariables", groups)
    for c in (
        grouped,
        grouped.repartition(),
        cvpartition(groups % 2),
        cvpartition("CustomPartition", groups),
    ):
        for name, call in {
            "sequentialfs": lambda c=c: sequentialfs(FUN, X, y, cv=c),
            "nestedfs": lambda c=c: nestedfs(FUN, X, y, outer_cv=c),
            "crossval": lambda c=c: crossval(FUN, X, y, partition=c),
            "fitcdiscr": lambda c=c: fitcdiscr(X, y > 0, cv_partition=c),
            "lasso": lambda c=c: lasso(X, y, cv=c),
            "split": lambda c=c: c.split(X),
        }.items():
            assert_refused(call, ValueError, name, "different orders")
        assert_array_equal(
            sequentialfs(FUN, X.loc[groups.index], y[groups.index], cv=c, nfeatures=2), [0, 1, 0, 1]
        )
        assert b"pandas" not in pickle.dumps(c)
