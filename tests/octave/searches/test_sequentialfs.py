import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import OctstatsWarning, criteria, cvpartition, sequentialfs
from octstats.selection import alignScore, foldIds, keepBest
from tests.recorded import sse

LEAVE_OUT = cvpartition(13, "LeaveOut")
FORWARD = [91.8629, 9.32495, 6.56547]


def test_the_module_prints_both_hald_examples():
    printed = subprocess.run(
        [sys.executable, "-m", "octstats"], capture_output=True, text=True, check=True
    ).stdout
    for text in (
        "column 4, criterion value 91.8629",
        "column 1, criterion value 9.32495",
        "column 2, criterion value 6.56547",
        "8.4882   6.5655",
        "1. Adding x4, FStat = 22.7985, pValue = 0.0005762318",
    ):
        assert text in printed


def test_import_loads_numpy_alone():
    code = "import sys, octstats; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "numpy" in loaded
    assert not {"scipy", "pandas", "sklearn", "matplotlib", "joblib", "tqdm"} & set(loaded)


@pytest.mark.parametrize("fun", [sse, criteria.least_squares()])
def test_backward_keeps_both_needed_columns(fun):
    X = np.array([[1, 0], [0, 1], [1, 1], [2, 1], [1, 3], [3, 2]])
    assert sequentialfs(fun, X, X.sum(axis=1), "CV", 3, "Direction", "backward").all()


@pytest.mark.parametrize("fun", [sse, criteria.least_squares()])
def test_keeping_the_first_choice_repeats_the_free_run(fun, hald):
    _, history = sequentialfs(fun, *hald, "CV", LEAVE_OUT, "KeepIn", 4, nargout=2)
    assert_allclose(history.Crit, FORWARD, rtol=1e-5)


def test_selection_helpers_fit_in(hald):
    X, y = hald
    cv = cvpartition("CustomPartition", foldIds(X, 4))
    tf = sequentialfs(
        criteria.ridge(0.1), X, y, "CV", cv, "KeepOut", ~keepBest(alignScore(X, y), 2), "NFeatures", 2
    )
    assert tf.tolist() == [False, True, False, True]


def test_history_explains_the_search(hald):
    X, y = hald
    _, history = sequentialfs(sse, X, y, cv=LEAVE_OUT, nargout=2)
    assert (history.Added.tolist(), history.Removed.tolist(), history.Rejected) == ([4, 1, 2], [], 3)
    assert (history.StopReason, history["Direction"], history.Names.tolist()) == (
        "TolFun",
        "forward",
        ["x1", "x2", "x3", "x4"],
    )
    assert np.isnan(history.Scores).sum(axis=1).tolist() == [0, 1, 2, 3]
    assert history.Scores[-1, 2] == pytest.approx(8.4882, rel=1e-5)
    assert list(history)[:2] == ["In", "Crit"]
    assert pickle.loads(pickle.dumps(history)).Added.tolist() == history.copy().Added.tolist() == [4, 1, 2]


@pytest.mark.parametrize(
    ("options", "reason", "rows"),
    [
        ({"nfeatures": 2}, "NFeatures", 2),
        ({"options": {"MaxIter": 1}}, "MaxIter", 1),
        ({"keep_out": [2, 3]}, "exhausted", 2),
        ({"direction": "backward"}, "TolFun", 3),
    ],
)
def test_why_it_stopped(options, reason, rows, hald):
    _, history = sequentialfs(sse, *hald, cv=LEAVE_OUT, nargout=2, **options)
    assert (history.StopReason, history.Scores.shape) == (reason, (rows, 4))


def test_empty_history(hald):
    _, history = sequentialfs(sse, *hald, direction="backward", keep_out=[1, 2, 3, 4], nargout=2)
    assert (history.In.shape, history.Crit.shape, history.Scores.shape) == ((0, 0), (0,), (0, 4))


@pytest.mark.parametrize("rows", [13, 5000])
def test_a_function_that_overwrites_its_arguments_harms_nothing(rows, random):
    """5000 rows by leave-one-out are past what is kept between calls."""
    X, y = random.normal(size=(rows, 2)), random.normal(size=rows)

    def total(Xtrain, ytrain, Xtest, ytest):
        value = Xtrain.sum() + ytrain.sum() + Xtest.sum() + ytest.sum()
        for part in (Xtrain, ytrain, Xtest, ytest):
            part[:] = 99
        return value

    expected = X.sum(axis=0) + y.sum()
    _, history = sequentialfs(total, X, y, cv=cvpartition(rows, "LeaveOut"), nfeatures=1, nargout=2)
    assert_allclose(history.Scores[0], expected)


def test_data_arrives_as_it_was_given(random):
    seen = set()
    cube, column = random.integers(9, size=(7, 2, 3), dtype=np.int8), np.ones((7, 1), np.float32)
    sequentialfs(
        lambda *parts: seen.add(tuple((part.shape[1:], part.dtype.str[1:]) for part in parts)) or True,
        cube,
        column,
        list("abcdefg"),
        cv=3,
        nfeatures=1,
        null_model=True,
    )
    assert seen == {(((width, 3), "i1"), ((1,), "f4"), ((), "U1")) * 2 for width in (0, 1)}


def test_one_column_stays_a_matrix(hald):
    assert sequentialfs(lambda X, y: np.array([[X.ndim]]), hald[0][:, 0], hald[1], cv="none", nargout=2)[
        1
    ].Crit == [2]


@pytest.mark.parametrize("kind", [KeyError, TypeError, StopIteration])
def test_exceptions_pass_through_with_a_note(kind, hald):
    error, calls = kind("mine"), iter(range(99))

    def failing(*parts):
        if next(calls) == 10:
            raise error
        return 1

    with pytest.raises(kind) as caught:
        sequentialfs(failing, *hald, cv=3, mcreps=2)
    assert caught.value is error
    assert error.__notes__ == ["in fun, with columns [2] on fold 2 of repetition 2"]


def test_all_nan_warns_once(hald):
    with pytest.warns(OctstatsWarning, match="^sequentialfs: every candidate of step 1 .* NaN") as caught:
        assert sequentialfs(lambda *parts: np.nan, *hald).all()
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    "cv",
    [
        "none",
        "resubstitution",
        LEAVE_OUT,
        cvpartition(13, "Resubstitution"),
        cvpartition("CustomPartition", np.arange(13) % 2),
    ],
)
def test_repetitions_that_cannot_be_drawn(cv, hald):
    with pytest.warns(OctstatsWarning, match="^sequentialfs: MCReps is set to 1"):
        sequentialfs(lambda *parts: 1, *hald, cv=cv, mcreps=2)


def test_splits_from_a_generator_serve_every_candidate(hald):
    X, y = hald
    splits = [(np.arange(8), np.arange(8, 11)), (np.array([10, 0, 0, 2, 4, 6, 7]), np.arange(13) > 10)]
    _, history = sequentialfs(sse, X, y, cv=iter(splits), nfeatures=1, nargout=2)
    expected = [sum(sse(X[a, j], y[a], X[b, j], y[b]) for a, b in splits) / 5 for j in range(4)]
    assert_allclose(history.Scores[0], expected)


def test_a_refused_call_draws_nothing(hald):
    with pytest.raises(ValueError, match="NFeatures"):
        sequentialfs(sse, *hald, nfeatures=9)
    assert_array_equal(cvpartition(13).test("all"), cvpartition(13, rng=0).test("all"))


def test_a_history_holds_its_fields_openly(hald):
    _, history = sequentialfs(sse, *hald, cv=LEAVE_OUT, nargout=2)
    _, shorter = sequentialfs(sse, *hald, cv=LEAVE_OUT, nfeatures=3, nargout=2)
    assert_array_equal(history.Crit, shorter.Crit)
    assert history != shorter
    assert history == history.copy()
    assert {"Added", "Scores", "StopReason", "SE"} <= set(history)
    assert not vars(history)


def test_an_error_keeps_the_traceback_of_its_cause(hald):
    with pytest.raises(ValueError, match="^sequentialfs: NFeatures") as caught:
        sequentialfs(sse, *hald, nfeatures=9)
    assert caught.traceback[-1].name == "read_plan"
