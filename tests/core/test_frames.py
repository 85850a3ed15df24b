"""pandas labels: used where they have one meaning, refused where they have two, and named in errors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats
from octstats import crossval, cvpartition, grp2idx, matlab, sequentialfs
from octstats._core.data import finite_matrix
from octstats._core.frames import by_label, columns_like
from octstats._core.labels import encode_together, missing_in
from tests.recorded import sse
from tests.refusals import assert_refused

pd = pytest.importorskip("pandas")

X = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), columns=list("abc"))
y, g = X.b + X.c, pd.Series(np.arange(12) % 3)
LEVELS = ["low", "none", "med", "high"]


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("sequentialfs", lambda moved: sequentialfs(lambda *parts: 0, X, moved(y))),
        ("crossval", lambda moved: crossval(lambda *parts: 0, X.to_numpy(), y, moved(g))),
        ("crossval", lambda moved: crossval(lambda *parts: 0, X, kfold=2, stratify=moved(g))),
        ("crossval", lambda moved: crossval(lambda *parts: 0, X.to_numpy(), y, given=moved(g))),
        ("crossval", lambda moved: crossval("mse", X, y, kfold=2, predfun=lambda X, y, Z: moved(Z.b))),
        ("crossval", lambda moved: crossval("mcr", X, g.array, kfold=2, predfun=lambda X, y, Z: moved(Z.b))),
        ("cvpartition", lambda moved: cvpartition(g, "KFold", 2, "GroupingVariables", moved(g))),
    ],
)
def test_rows_in_another_order(name, call):
    assert_refused(
        lambda: call(lambda rows: rows[::-1]), ValueError, name, "same row labels in different orders"
    )
    unrelated = call(lambda rows: rows.set_axis(np.arange(len(rows))[::-1] + 100))
    assert str(unrelated) == str(octstats.rng(0) or call(lambda rows: rows))


def test_repeated_row_labels():
    # y itself is fitted exactly, so its losses are rounding, whatever the order of its rows.
    labelled = X.set_axis(g), (y**2).set_axis(g)
    assert_allclose(crossval(sse, *labelled, rng=1), crossval(sse, X, y**2, rng=1), rtol=1e-10)
    assert_refused(
        lambda: crossval(sse, labelled[0], labelled[1].sort_index()), ValueError, "crossval", "sorting them"
    )


@pytest.mark.parametrize("labels", [["a", "b"], [1, 0], [True, False], [("a", 1), ("a", 2)]])
def test_columns_and_values_go_by_label(labels):
    names, frame = np.fromiter(labels, object), pd.DataFrame([[1, 2]], columns=pd.Index(labels))
    backwards = frame.iloc[:, ::-1]
    assert columns_like(backwards, names, "X").to_numpy().tolist() == [[1, 2]]
    assert columns_like(backwards.iloc[0], names, "X").to_numpy().tolist() == [[1, 2]]
    assert by_label(backwards.iloc[0], names, "prior").tolist() == [1, 2]


def test_labels_with_one_meaning():
    row = pd.Series({"y": 0, "b": 2, "a": 1})
    assert columns_like(row, np.array(["a", "b"], object), "X").to_numpy().tolist() == [[1, 2]]
    assert columns_like(row, np.array(["b"], object), "X").to_numpy().tolist() == [[2]]
    assert columns_like(y, np.array([0], object), "X") is y
    assert by_label(pd.Series([7, 8, 9]), np.array([1, 2, 3]), "prior").tolist() == [7, 8, 9]


@pytest.mark.parametrize("match", [columns_like, by_label])
@pytest.mark.parametrize(("own", "piece"), [("bz", "'a'.*to_numpy"), ("baa", "a label repeats")])
def test_labels_with_two_meanings(match, own, piece):
    with pytest.raises(ValueError, match=piece):
        match(pd.Series(1, index=list(own)), np.array(["a", "b"], object), "X")


@pytest.mark.parametrize("container", [lambda values: values, pd.Series, pd.DataFrame, pd.CategoricalIndex])
def test_grp2idx_of_a_categorical(container):
    values = pd.Categorical(["low", "med", "high", "low"])
    assert grp2idx(container(values)).ravel().tolist() == [2, 3, 1, 2]
    numbers, names = grp2idx(container(values.set_categories(LEVELS)), nargout=2)
    assert (numbers.ravel().tolist(), names.tolist()) == ([1, 3, 4, 1], LEVELS)


@pytest.mark.parametrize("module", [octstats, matlab])
@pytest.mark.parametrize("kind", [("KFold", 3), ("HoldOut", 0.4)])
def test_a_partition_deals_a_categorical_in_its_own_order(module, kind):
    codes = np.array([3, 0, 2, -1] * 7)
    c = module.cvpartition(pd.Categorical.from_codes(codes, LEVELS), *kind, rng=1)
    numbered = module.cvpartition(np.where(codes < 0, np.nan, codes), *kind, rng=1)
    assert_array_equal(c.test("all"), numbered.test("all"))
    table = c.summary()
    assert table.StratificationLabel[:4].tolist() == LEVELS
    assert table.StratificationCount[:4].tolist() == [7, 0, 7, 7]


@pytest.mark.parametrize("container", [lambda values: values, pd.Series, pd.CategoricalIndex])
def test_a_categorical_reaches_a_function_with_its_levels(container):
    labels = container(pd.Categorical(["high", "low"] * 6, LEVELS))
    assert crossval(lambda X, y, Xtest, ytest: grp2idx(ytest), X, labels, leaveout=1).tolist() == [4, 1] * 6
    history = sequentialfs(lambda X, y: grp2idx(y).sum(), X, labels, cv="none", nargout=2)[1]
    assert history.Crit[0] == 30


def test_a_categorical_orders_the_labels_that_go_with_it():
    values = {"plain": ["zero", "high"], "categorical": pd.Categorical(["med", "low"], LEVELS)}
    for keep_unused, levels in ((True, [*LEVELS, "zero"]), (False, ["low", "med", "high", "zero"])):
        for part, given in zip(encode_together(values, keep_unused=keep_unused), values.values()):
            assert (part.levels.tolist(), part.levels[part.codes].tolist()) == (levels, list(given))


def test_what_is_missing():
    mixed = np.array([[1, None, "", pd.NA], ["a", np.nan, pd.NaT, 0]], dtype=object)
    assert missing_in(mixed).tolist() == [[0, 1, 1, 1], [0, 1, 1, 0]]
    for array in (["", "a"], [b"", b"a"], [np.nan, 0], np.array(["NaT", "2020"], "M8[D]")):
        assert missing_in(np.array(array)).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("column", "kind", "pieces"),
    [
        (y.mask(g == 1), ValueError, ["NaN in row 2", "affected: 'd'", "the 4 rows", ".dropna()"]),
        (g.astype("Int64").mask(g == 1), ValueError, ["affected: 'd'", "the 4 rows"]),
        (y.mask(y == y[5], np.inf), ValueError, ["Inf (infinity) in row 6", "affected: 'd'", "the 1 row "]),
        (y.astype(object).mask(g == 1, "?"), TypeError, ["not '?'", "column 'd'", "4 rows", "to_numeric"]),
    ],
)
def test_an_error_names_the_column_counts_the_rows_and_says_what_to_do(column, kind, pieces):
    for data in (X.assign(d=column), column.rename("d")):
        with pytest.raises(kind) as caught:
            finite_matrix(data, "X")
        assert [piece for piece in pieces if piece not in str(caught.value)] == []
