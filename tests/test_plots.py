import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import criteria, cvpartition, plots, selection, sequentialfs, zscore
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


def test_candidates(ax, hald):
    history = history_of(*hald, direction="backward")
    assert plots.candidates(history, ax=ax) is ax
    assert_array_equal(ax.images[0].get_array().filled(np.nan), history.Scores[1:])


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
        return np.mean((y[test] - A[test] @ b) ** 2)

    expected = [np.mean([error(penalty, folds == fold) for fold in range(4)]) for penalty in penalties]
    plots.validation_curve(penalties, X, y, 4, ax)
    assert_allclose(ax.lines[0].get_ydata(), expected)
    assert ax.lines[1].get_xdata()[0] == penalties[np.argmin(expected)]
    # The recipe in the Selection module's docstring.
    assert_allclose(selection.gridErrors(penalties, A * [1e6, 1, 1, 1, 1], y, 4), expected, rtol=1e-7)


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
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match=r"pip install \".\[plots\]\""):
        plots.folds(cvpartition(5))
