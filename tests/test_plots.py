import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import bestsubset, criteria, cvpartition, nestedfs, plots, selection, sequentialfs, zscore
from tests.drawn import new_axes, texts
from tests.refusals import assert_refused


@pytest.fixture
def ax():
    return new_axes()


def history_of(X, y, **options):
    return sequentialfs(criteria.least_squares(), X, y, cv=13, nargout=2, **options)[1]


def test_criterion(ax, hald):
    assert plots.criterion(history_of(*hald), ax) is ax
    assert texts(ax.get_xticklabels()) == ["+ x4", "+ x1", "+ x2", "+ x3"]
    assert_allclose(ax.lines[0].get_ydata(), [91.8629, 9.32495, 6.56547], rtol=1e-5)


def drawn(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def test_error_bars_sizes_and_the_chosen_step(ax, hald):
    history = history_of(*hald, stop_rule="1se")
    lines = drawn(plots.criterion(history, ax))
    errors = history.SetCrit.std(axis=1, ddof=1) / np.sqrt(13)
    assert_allclose(
        ax.lines[1].get_ydata().reshape(4, 3).T[:2], [history.Crit - errors, history.Crit + errors]
    )
    assert_allclose(lines["lowest + 1 SE"][:, 1], 6.56547 + errors[2], rtol=1e-5)
    assert_allclose(
        lines[f"chosen, size {history.Chosen}"], [[history.Chosen, history.Crit[history.Chosen - 1]]]
    )
    assert texts(ax.child_axes[0].get_xticklabels()) == ["1", "2", "3", "4"]


def test_each_step_of_candidates_has_its_own_scale(ax, hald):
    history = history_of(*hald, direction="backward")
    assert plots.candidates(history, ax=ax) is ax
    expected = [(row - np.nanmin(row)) / (np.nanmax(row) - np.nanmin(row)) for row in history.Scores[1:]]
    assert_allclose(ax.images[0].get_array().filled(np.nan), expected)
    assert drawn(ax)["removed"].tolist() == [[2, 0]]
    assert drawn(ax)["rejected"].tolist() == [[history.Rejected - 1, 1]]


def from_table(search, table, **options):
    """A search whose criterion is looked up by the numbers of the columns."""

    def fun(X):
        return table.get("".join(str(int(number)) for number in X[0]), 9)

    return search(fun, np.tile([1, 2, 3, 4], (2, 1)), cv="none", nargout=2, **options)[1]


TABLE = {"1": 5, "4": np.inf, "12": 4, "23": 2, "123": 3, "234": 1}


def test_a_floating_search():
    history = from_table(sequentialfs, TABLE, floating=True)
    ax = plots.criterion(history, new_axes())
    assert texts(ax.get_xticklabels())[:5] == ["+ x1", "+ x2", "+ x3", "\N{MINUS SIGN} x1", "+ x4"]
    assert texts(ax.child_axes[0].get_xticklabels()) == ["1", "2", "3", "2", "3"]
    assert drawn(ax)["step back"].tolist() == [[4, 2]]
    ax = plots.candidates(history, new_axes())
    assert drawn(ax)["removed"].tolist() == [[0, 3]]
    assert ax.images[0].get_array()[0].tolist() == [0, 1, 1, 1]


def test_an_infinite_candidate_is_the_worst_even_if_the_others_tie(ax):
    plots.candidates(from_table(sequentialfs, {"4": np.inf}), ax)
    assert ax.images[0].get_array()[0].tolist() == [0, 0, 0, 1]


def test_best_subsets():
    history = from_table(bestsubset, TABLE)
    ax = plots.criterion(history, new_axes())
    assert texts(ax.get_xticklabels()) == ["+ x1", "2 in, 1 out", "+ x4", "+ x1"]
    assert drawn(ax)["chosen, size 3"].tolist() == [[3, 1]]
    ax = plots.candidates(history, new_axes())
    assert_array_equal(ax.images[0].get_array(), [[1, 0, 0, 0], [0, 1, 1, 0], [0, 1, 1, 1], [1, 1, 1, 1]])
    assert texts(ax.get_yticklabels()) == ["1: 5", "2: 2", "3: 1", "4: 9"]


def test_a_group_is_drawn_once(hald):
    history = history_of(*hald, feature_groups=["ab", "ab", "c", "d"], nfeatures=1)
    assert texts(plots.criterion(history, new_axes()).get_xticklabels()) == ["+ ab"]
    assert texts(plots.candidates(history, new_axes()).get_xticklabels()) == ["ab", "c", "d"]
    assert texts(plots.frequency([history], new_axes()).get_yticklabels()) == ["ab", "c", "d"]


def test_frequency_of_masks(ax):
    assert plots.frequency(np.array([[0, 1, 1], [0, 0, 1]], dtype=bool), ax) is ax
    assert (texts(ax.get_yticklabels()), ax.lines[0].get_xdata().tolist()) == (
        ["x3", "x2", "x1"],
        [1, 0.5, 0],
    )
    crowded = plots.frequency(np.eye(25, 90, dtype=bool), new_axes())
    assert (len(crowded.get_yticks()), "5 more" in crowded.get_xlabel()) == (20, True)


def test_frequency_of_a_nested_search(ax, hald):
    result = nestedfs(criteria.least_squares(), *hald, outer_cv=13, cv=4, nfeatures=2)
    lines = drawn(plots.frequency(result, ax))
    for label, columns in (("chosen on all rows", result.tf), ("left out", ~result.tf)):
        assert_allclose(lines[label][::-1, 0], np.sort(result.In.mean(axis=0)[columns]))


@pytest.mark.parametrize("plot", [plots.criterion, plots.candidates])
def test_names_are_not_read_as_formulas(plot, ax, hald):
    frame = pytest.importorskip("pandas").DataFrame(hald[0], columns=[r"$\oops$", "a$b$", "c", "d"])
    plot(history_of(frame, hald[1]), ax).figure.draw_without_rendering()
    assert any(text.endswith(r"a\$b\$") for text in texts(ax.get_xticklabels()))


@pytest.mark.parametrize("rows", [12, 100_000])
def test_folds(ax, rows):
    labels = np.where(np.arange(rows) == 3, np.nan, np.arange(rows) % 2)
    c = cvpartition(labels, "KFold", 3, "GroupingVariables", np.arange(rows) // (rows // 6))
    assert plots.folds(c, ax=ax) is ax
    assert texts(ax.get_yticklabels()) == ["1", "2", "3", "class", "group"]
    tested = ax.images[0].get_array()[:3, :, 0] == 0
    assert_allclose(tested.mean(axis=1), c.TestSize / rows, atol=0.01)
    assert texts(ax.get_legend().texts)[-2:] == ["class 0", "class 1"]


def test_validation_curve_without_an_intercept(ax, hald):
    assert plots.validation_curve([10, 0, 1], *hald, 4, ax, intercept=False) is ax
    assert_allclose(
        ax.lines[0].get_ydata(), [selection.crossError(penalty, *hald, 4) for penalty in (0, 1, 10)]
    )


def test_validation_curve_fits_an_intercept_on_each_training_set(ax, hald):
    X, y = zscore(hald[0]), hald[1]
    A, folds, penalties = np.column_stack([np.ones(13), X]), np.arange(13) * 4 // 13, [0.01, 0.1, 1, 100]

    def error(penalty, test):
        b = np.linalg.solve(A[~test].T @ A[~test] + np.diag([0, *[penalty] * 4]), A[~test].T @ y[~test])
        return np.sum((y[test] - A[test] @ b) ** 2)

    losses = np.array([[error(penalty, folds == fold) for fold in range(4)] for penalty in penalties])
    expected = losses.sum(axis=1) / 13
    plots.validation_curve(penalties, X, y, 4, ax)
    assert_allclose(ax.lines[0].get_ydata(), expected)
    assert ax.lines[1].get_xdata()[0] == penalties[np.argmin(expected)]
    # The recipe in the Selection module's docstring.
    assert_allclose(
        selection.gridErrors(penalties, A * [1e6, 1, 1, 1, 1], y, 4),
        (losses / np.bincount(folds)).mean(axis=1),
        rtol=1e-7,
    )


def test_pandas_labels(ax, hald):
    pd = pytest.importorskip("pandas")
    y = pd.Series(hald[1])
    assert_refused(
        lambda: plots.validation_curve([1], pd.DataFrame(hald[0]), y.sort_values(), 4),
        ValueError,
        "validation_curve",
        "different orders",
    )
    classes = pd.Series(pd.Categorical(["low", "high"] * 3, ["low", "med", "high"]))
    assert_refused(
        lambda: plots.folds(cvpartition(6), classes, classes[::-1]), ValueError, "folds", "different orders"
    )
    plots.folds(cvpartition(6), classes, ax=ax)
    assert texts(ax.get_legend().texts)[-3:] == ["class low", "class med", "class high"]


def test_refusals(hald, monkeypatch):
    with pytest.raises(TypeError, match="^criterion: needs the history"):
        plots.criterion(np.ones(4, bool))
    with pytest.raises(ValueError, match="^criterion: the history is empty"):
        plots.criterion(history_of(*hald, options={"MaxIter": 0}))
    with pytest.raises(ValueError, match="^candidates: the search tried no candidate"):
        plots.candidates(history_of(*hald, keep_in=1, nfeatures=1))
    with pytest.raises(ValueError, match="^folds: the partition has 5 rows, but there are 2 class labels"):
        plots.folds(cvpartition(5), [1, 2])
    for wrong in (history_of(*hald), np.ones(4, bool), [[0, 1]], [], 3):
        assert_refused(lambda wrong=wrong: plots.frequency(wrong), TypeError, "frequency", "needs")
    others = [history_of(*hald), history_of(hald[0][:, :2], hald[1])]
    assert_refused(lambda: plots.frequency(others), ValueError, "frequency", "same columns")
    assert_refused(lambda: plots.folds(cvpartition(5), ax=1), TypeError, "folds", "matplotlib Axes")
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r"pip install \".\[plots\]\""):
        plots.folds(cvpartition(5))
