import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import selection as s
from tests import hard_data
from tests.refusals import assert_refused

X = np.column_stack([np.ones(6), np.arange(6)])
Y = np.array([1.1, 2.9, 5.2, 6.8, 9.1, 11.0])
LS = [0.01, 1, 100]
ONE_HOT = np.eye(2)[[0, 0, 0, 0, 1, 1]]


def rounded(values):
    return np.round(values, 6).tolist()


def test_the_manuals_examples():
    assert s.foldIds(X, 3.0).tolist() == [0, 0, 1, 1, 2, 2]
    assert s.inFold(X, 3, 1).tolist() == [0, 0, 1, 1, 0, 0]
    assert s.stratified(X, ONE_HOT, 2).tolist() == [0, 1, 0, 1, 0, 1]
    assert rounded(s.crossError(0.1, X, Y, 3)) == 0.042582
    assert rounded(s.gridErrors(LS, X, Y, 3)) == [0.038085, 0.226962, 31.660899]
    assert s.bestPenalty(LS, X, Y, 3) == 0.01
    assert rounded(s.tunedRidge(LS, X, Y, 3)) == [1.035516, 1.99177]
    z, t = [[1, 5, 2], [2, 5, 1], [3, 5, 2], [4, 5, 1]], [2, 4, 6, 8]
    assert rounded(s.spreadScore(z)) == [1.666667, 0, 0.333333]
    assert rounded(s.alignScore(z, t)) == [1.936492, 0, 0.866025]
    assert s.keepBest([0.2, 0.9, 0.5], 2).tolist() == [0, 1, 1]
    assert s.keptColumns(z, [1, 0, 1]).ravel().tolist() == [1, 0, 2, 2, 0, 1, 3, 0, 2, 4, 0, 1]


@pytest.mark.parametrize(("n", "k"), [(98, 2), (7, 3), (3, 5)])
def test_folds_follow_their_definition(n, k):
    x, folds = np.zeros((n, 1)), np.floor(np.arange(n) * k / n)
    assert_array_equal(s.foldIds(x, k), folds)
    for f in range(k):
        assert s.inFold(x, k, f).dtype == bool
        assert_array_equal(s.inFold(x, k, f), folds == f)
        assert_array_equal(s.outFold(x, k, f), folds != f)
        assert s.foldSize(x, k, f) == (folds == f).sum()


def test_building_blocks_of_stratified(random):
    labels = random.choice(list("abc"), 20)
    one_hot = labels[:, None] == np.unique(labels)
    assert_array_equal(s.sameClass(one_hot), one_hot @ one_hot.T)
    assert_array_equal(s.earlier(one_hot), np.subtract.outer(s.rowIds(one_hot), np.arange(20)) > 0)
    assert_array_equal(s.withinClass(one_hot, labels), (s.sameClass(labels) & s.earlier(one_hot)).sum(axis=1))


def test_building_blocks_of_the_errors():
    residuals = [
        Y - X @ np.linalg.solve(X.T * w @ X + np.eye(2), X.T * w @ Y)
        for w in np.arange(6) // 2 != [[0], [1], [2]]
    ]
    errors = [np.mean(residuals[f][2 * f : 2 * f + 2] ** 2) for f in range(3)]
    assert_allclose(s.foldResidual(1, X, Y[:, None], 3, 1), residuals[1][:, None])
    assert_allclose([s.foldError(1, X, Y, 3, f) for f in range(3)], errors)
    assert s.cvLoop(2, 1, X, Y, 3, 10) == pytest.approx(10 + errors[0] + errors[1])
    assert s.gridAt(LS, [2, 0, 1], 1) == 100
    assert rounded(s.gridLoop(2, LS, [2, 0, 1], X, Y, 3, [1, 1, 1])) == [1, 1.226962, 32.660899]
    assert s.gridBest(LS, X, Y, 3).tolist() == [True, False, False]


def test_edges():
    assert s.foldError(1, X, Y, 9, 2) == 0
    assert s.crossError(1, X, Y, 1) == pytest.approx(np.mean(Y**2))
    assert s.bestPenalty([1, 2, 6], X, 0 * Y, 3) == 3
    assert s.keepAbove([1, 2, 3], 2).tolist() == [False, True, True]
    assert s.alignScore(np.full((7, 1), 0.1), np.arange(7.0)) == s.spreadScore(np.full((7, 1), 0.1)) == 0


def test_weights(random):
    w = random.uniform(0, 2, 6) * (np.arange(6) != 2)
    assert_allclose(s.heldRidge(0.3, X, Y, w), np.linalg.solve(X.T * w @ X + 0.3 * np.eye(2), X.T * w @ Y))


def test_midranks(random):
    for _ in range(200):
        scores, k = random.integers(4, size=6), random.integers(7)
        midranks = ((scores < scores[:, None]).sum(axis=1) + (scores <= scores[:, None]).sum(axis=1) - 1) / 2
        assert_array_equal(s.keepBest(scores, k), midranks >= 6 - k)


@pytest.mark.parametrize(
    "family", [f for f in hard_data.FAMILIES if f not in (hard_data.offsets, hard_data.exact_fit)]
)
def test_grid_against_high_precision(family, random):
    x, y = family(random)
    penalties, folds = [1e-3, 1, 1e3], np.arange(len(x)) * 3 // len(x)
    expected = np.zeros(3)
    with mpmath.workdps(80):
        for f in range(3):
            A, b, T, t = (
                mpmath.matrix(part[mask].tolist()) for mask in (folds != f, folds == f) for part in (x, y)
            )
            gram = A.T * A
            fits = (mpmath.lu_solve(gram + mpmath.eye(A.cols) * penalty, A.T * b) for penalty in penalties)
            expected += [float(mpmath.norm(t - T * fit) ** 2) / len(t) / 3 for fit in fits]
    assert_allclose(s.gridErrors(penalties, x, y, 3), expected, rtol=1e-9)
    assert_allclose([s.cvLoop(3, penalty, x, y, 3, 0) / 3 for penalty in penalties], expected, rtol=1e-9)


@pytest.mark.parametrize(
    "call",
    [
        "stratified(x, v, 2)", "withinClass(x, v)", "heldRidge(1, x, v, Y)", "heldRidge(1, x, Y, v)",
        "foldResidual(1, x, v, 3, 0)", "foldError(1, x, v, 3, 0)", "cvLoop(1, 1, x, v, 3, 0)",
        "crossError(1, x, v, 3)", "gridErrors(LS, x, v, 3)", "gridBest(LS, x, v, 3)",
        "bestPenalty(LS, x, v, 3)", "tunedRidge(LS, x, v, 3)", "gridAt(x[1], v, 1)", "alignScore(x, v)",
        "gridLoop(1, LS, [0, 1, 2], x, v, 3, LS)", "gridLoop(1, x[1], v, X, Y, 3, Y)",
    ],
)  # fmt: skip
def test_rows_in_another_order_are_refused(call):
    pd = pytest.importorskip("pandas")
    names = {**vars(s), "X": X, "Y": Y, "LS": LS, "x": pd.DataFrame(X), "v": pd.Series(Y)[::-1]}
    assert_refused(lambda: eval(call, names), ValueError, call.partition("(")[0], "different orders")
    assert_array_equal(
        eval(call, names | {"v": pd.Series(Y, index=list("uvwxyz"))}), eval(call, names | {"v": Y})
    )


def test_pandas_labels():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(X, columns=["a", "b"])
    assert_array_equal(s.keptColumns(frame, pd.Series({"b": True, "a": False})), X * [0, 1])
    classes = pd.Categorical(list("hllhlh"), list("lmh"))
    assert s.withinClass(X, classes).tolist() == [0, 0, 1, 1, 2, 2]
    frame.loc[1:2, "b"] = np.nan
    assert_refused(lambda: s.alignScore(frame, Y), ValueError, "alignScore", "'b'; drop or fill the 2 rows")
