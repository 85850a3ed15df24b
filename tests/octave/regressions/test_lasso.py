import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from octstats import OctstatsWarning, cvpartition, lasso, lassoPlot, matlab, repartition, rng
from octstats._models import active_set
from tests.drawn import new_axes, texts
from tests.refusals import assert_refused
from tests.scripts import replay, script_data, scripts

X, Y, W = map(script_data, ("X", "y", "w"))


@pytest.mark.parametrize("script", scripts("lasso"))
def test_script(script):
    replay(script)


def assert_optimal(X, y, weights=None, alpha=1, standardize=True, **options):
    """The subgradient conditions, which are necessary and sufficient."""
    B, info = lasso(X, y, weights=weights, alpha=alpha, standardize=standardize, nargout=2, **options)
    w = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    varies = np.ptp(X[w > 0], axis=0) > 0
    A, b, target = (X - w @ X)[:, varies], B[varies], y - w @ y
    deviations = np.sqrt(w @ A**2)[:, None]
    scales = deviations if standardize else 1
    gradient = (A.T * w) @ (target[:, None] - A @ b) - (1 - alpha) * info.Lambda * b * scales**2
    limit = alpha * info.Lambda * scales
    excess = np.where(b != 0, np.abs(gradient - limit * np.sign(b)), np.abs(gradient) - limit)
    assert (excess <= 1e-7 * deviations * np.sqrt(w @ target**2)).all()
    assert not B[~varies].any()
    assert_allclose(info.Intercept, w @ y - w @ X @ B, rtol=1e-8, atol=1e-8)
    return B, info


def awkward(seed, rows, width, kind):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, width))
    if kind == "copies":
        X = X[:, random.integers(width // 2 + 1, size=width)] * random.choice([-1, 1, 3], width)
    elif kind == "low rank":
        X = X[:, :3] @ random.normal(size=(min(width, 3), width))
    elif kind == "smooth":
        X = X.cumsum(axis=1).cumsum(axis=1)
    elif kind == "dummies":
        X = np.eye(width)[random.integers(width, size=rows)]
    elif kind == "units":
        X = (X + 1e4) * 10.0 ** random.integers(-4, 5, width)
    elif kind == "ties":
        return np.sign(X), 1.0 * random.integers(3, size=rows)
    return X, X[:, 0] / (X[:, 0].std() or 1) + random.normal(size=rows)


KINDS = ["plain", "copies", "low rank", "smooth", "dummies", "units", "ties"]


@given(
    st.integers(0, 999),
    st.integers(2, 40),
    st.integers(1, 60),
    st.sampled_from(KINDS),
    st.sampled_from([1, 0.999, 0.5, 0.02]),
    st.booleans(),
    st.booleans(),
)
def test_every_fit_is_optimal(seed, rows, width, kind, alpha, standardize, weighted):
    weights = np.append([1, 2], np.random.default_rng(seed).integers(4, size=rows - 2)) if weighted else None
    assert_optimal(*awkward(seed, rows, width, kind), weights, alpha, standardize, num_lambda=20)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("rows", "width", "alpha"), [(300, 130, 1), (120, 500, 1), (30, 400, 0.1)])
def test_large_active_sets(kind, rows, width, alpha):
    assert_optimal(*awkward(1, rows, width, kind), alpha=alpha, num_lambda=30)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("alpha", [1, 0.3])
def test_lone_penalties_and_the_safe_steps(kind, alpha, monkeypatch):
    data = awkward(2, 25, 70, kind)
    assert_optimal(*data, alpha=alpha, Lambda=[0, 1e-5, 0.1, 0.1, 1e6])
    monkeypatch.setattr(active_set, "_GUESSES", 1)
    assert_optimal(*data, alpha=alpha, num_lambda=10)


def test_many_copies_with_next_to_no_ridge():
    assert_optimal(*awkward(540619, 26, 35, "copies"), alpha=0.9999, num_lambda=15, lambda_ratio=1e-7)


@pytest.mark.parametrize("alpha", [1, 0.4])
@pytest.mark.parametrize("shape", [(60, 8), (30, 50)])
def test_against_scikit_learn(shape, alpha):
    linear = pytest.importorskip("sklearn.linear_model")
    A, y = awkward(3, *shape, "plain")
    B, info = lasso(
        A, y, alpha=alpha, standardize=False, num_lambda=8, cv=(c := cvpartition(len(y), kfold=4)), nargout=2
    )
    peer = linear.ElasticNetCV(l1_ratio=alpha, alphas=info.Lambda, cv=c, tol=1e-13, max_iter=10**6).fit(A, y)
    assert_allclose(info.MSE, peer.mse_path_.mean(axis=1)[::-1], rtol=1e-6)
    assert_allclose(B[:, info.IndexMinMSE - 1], peer.coef_, atol=1e-6)


def errors_of_refits(A, y, weights, penalties, c):
    for train, test in c.split():
        B, info = lasso(A[train], y[train], weights=weights[train], Lambda=penalties, nargout=2)
        yield np.average((y[test, None] - A[test] @ B - info.Intercept) ** 2, 0, weights[test])


@pytest.mark.parametrize("outlier", [0, 1e9])
@pytest.mark.parametrize("kind", [("KFold", 4), ("HoldOut", 0.7)])
def test_each_training_set_is_fitted_on_its_own(outlier, kind):
    A = np.column_stack([X, np.arange(95) == 5])
    A[9, 0] += outlier
    c = cvpartition(95, *kind, rng=1)
    rng(2)
    _, info = lasso(A, Y, weights=W, num_lambda=9, cv=c, mcreps=2, nargout=2)
    rng(2)
    errors = np.array([row for d in (c, repartition(c)) for row in errors_of_refits(A, Y, W, info.Lambda, d)])
    assert_allclose(info.MSE, errors.mean(axis=0), rtol=1e-6)
    assert_allclose(info.SE, errors.std(axis=0, ddof=1) / np.sqrt(c.NumTestSets), rtol=1e-6)


def test_the_default_penalties():
    B, info = lasso(X, Y, nargout=2)
    assert (B.shape, info.DF[-2] > 0, B[:, -1].tolist()) == ((6, 100), True, [0] * 6)
    assert info.Lambda[0] / info.Lambda[-1] == pytest.approx(1e-4)
    wide = lasso(X[:5], Y[:5], nargout=2)[1].Lambda
    assert wide[0] / wide[-1] == pytest.approx(1e-2)
    least_squares = np.linalg.lstsq(X - X.mean(axis=0), Y, rcond=None)[0]
    assert_allclose(lasso(X, Y, "LambdaRatio", 0)[:, 0], least_squares)


@pytest.mark.parametrize("y", [Y, Y[:, None]])
def test_the_fit_of_one_penalty_is_shaped_like_y(y):
    b, info = lasso(X, y, "Lambda", 0.1, nargout=2)
    assert np.mean((y - X @ b - info.Intercept) ** 2) == pytest.approx(info.MSE)
    assert (type(info.MSE), info.DF) == (float, 5)


def test_dfmax():
    B, info = lasso(X, Y, nargout=2)
    short, fields = lasso(X, Y, "DFmax", 3, "CV", 3, nargout=2)
    assert_allclose(short, B[:, np.flatnonzero(info.DF > 3)[-1] + 1 :])
    assert len(fields.SE) == len(fields.Lambda) == short.shape[1]


def test_copies_share_and_a_constant_response_is_its_intercept():
    B = lasso(np.column_stack([X, X[:, 0]]), Y, Lambda=0.1)
    assert_allclose(B[[0, 6]], lasso(X, Y, Lambda=0.1)[0] / 2, rtol=1e-3)
    B, info = lasso(X, np.full(95, 0.1), cv=3, nargout=2)
    assert (B.any(), set(info.Intercept), info.MSE.any()) == (False, {0.1}, False)


def test_rows_with_nan():
    gaps = script_data("y_gaps")
    known, c = ~np.isnan(gaps), cvpartition(95, "KFold", 3)
    with pytest.warns(OctstatsWarning, match=f"^lasso: {(~known).sum()} of 95 rows"):
        drawn, given = (lasso(X, gaps, cv=cv, rng=1, nargout=2)[1] for cv in (3, c))
    assert_allclose(drawn.MSE, lasso(X[known], gaps[known], cv=3, rng=1, nargout=2)[1].MSE)
    same = cvpartition("CustomPartition", c.test("all")[known])
    assert_allclose(given.MSE, lasso(X[known], gaps[known], cv=same, nargout=2)[1].MSE)


def test_one_test_set_has_no_standard_error():
    _, info = lasso(X, Y, cv=cvpartition(95, "HoldOut", 0.3), nargout=2)
    assert np.isnan(info.SE).all()
    assert info.Index1SE == info.IndexMinMSE


def test_matlabs_folds_and_short_names():
    expected = lasso(X, Y, num_lambda=5, cv=matlab.cvpartition(95, "KFold", 4, rng=3), nargout=2)[1]
    assert matlab.lasso(X, Y, "NumL", 5, "CV", 4, rng=3, nargout=2)[1] == expected


def test_a_frame():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(X, columns=["_a", r"$\oops$", *"cdef"])
    B, info = lasso(frame, pd.Series(Y), nargout=2)
    assert_allclose(B, lasso(X, Y))
    ax = lassoPlot(B, info, parent=new_axes())
    ax.figure.draw_without_rendering()
    assert {" _a", r" \$\oops\$"} <= set(texts(ax.get_legend().texts))
    assert_refused(
        lambda: lasso(frame, Y, weights=pd.Series(W)[::-1]), ValueError, "lasso", "different orders"
    )


@pytest.mark.parametrize(
    ("options", "piece"),
    [
        ({"alpha": 1.5}, "at most 1"), ({"alpha": 0}, "positive"), ({"Lambda": [1, -1]}, "at least 0"),
        ({"lambda_ratio": 1}, "below 1"), ({"num_lambda": 1e9}, "limit"), ({"weights": W[1:]}, "has 94"),
        ({"weights": -W}, "at least 0"), ({"weights": 0 * W}, "weight 0"), ({"cv": 96}, "number of folds"),
        ({"cv": "none"}, "resubstitution"), ({"cv": cvpartition(9)}, "9 rows"),
        ({"dfmax": 1, "Lambda": 0}, "DFmax"), ({"predictor_names": ["a"]}, "6 columns"),
        ({"cv": 95, "weights": np.arange(95)}, "fewer folds"),
    ],
)  # fmt: skip
def test_refusals(options, piece):
    assert_refused(lambda: lasso(X, Y, nargout=2, **options), ValueError, "lasso", piece)


@pytest.mark.parametrize(("A", "piece"), [(X * 1e-200, "units"), (X * 1e200, "units"), (X + np.inf, "Inf")])
def test_refused_data(A, piece):
    assert_refused(lambda: lasso(A, Y), ValueError, "lasso", piece)


def test_pictures():
    B, info = lasso(X, Y, cv=4, nargout=2)
    ax = lassoPlot(B, info, "PlotType", "Lambda", "XScale", "log", "Parent", new_axes())
    assert (ax.get_xscale(), ax.xaxis_inverted(), ax.lines[0].get_label()) == ("log", True, " x1")
    assert_array_equal(ax.lines[0].get_xydata().T, [info.Lambda, B[0]])
    assert [line.get_xdata()[0] for line in ax.lines[-2:]] == [info.LambdaMinMSE, info.Lambda1SE]
    assert_allclose(lassoPlot(B, parent=new_axes()).lines[0].get_xdata(), np.abs(B).sum(axis=0))
    bars = lassoPlot(B, info, plot_type="CV", parent=new_axes()).collections[0].get_segments()
    assert_allclose(np.array(bars)[:, :, 1].T, [info.MSE - info.SE, info.MSE + info.SE])
    assert len(lassoPlot(*lasso(X, Y, Lambda=0.5, cv=3, nargout=2), parent=new_axes()).lines) == 4
    assert_refused(lambda: lassoPlot(B, "PlotType", "CV"), ValueError, "lassoPlot", "'CV', k")
    assert_refused(lambda: lassoPlot(B.T, info), ValueError, "lassoPlot", "100 penalties")
    assert_refused(lambda: lassoPlot(B, B), TypeError, "lassoPlot", "second output")


@pytest.mark.parametrize("shape", [(40, 5), (12, 30)])
def test_without_an_intercept(shape, random):
    linear_model = pytest.importorskip("sklearn.linear_model")
    A, y, folds = random.normal(1, 2, shape), random.normal(3, 1, shape[0]), np.arange(shape[0]) % 4
    A[:, 0] = 1
    splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(4)]
    peer = linear_model.LassoCV(alphas=[0.5, 0.1], fit_intercept=False, cv=splits, tol=1e-13, max_iter=10**6)
    peer.fit(A, y)
    options = "Intercept", False, "Lambda", [0.1, 0.5], "CV", splits, "Options", {"UseParallel": True}
    B, info = lasso(A, y, *options, nargout=2)
    assert_allclose(B[:, info.IndexMinMSE - 1], peer.coef_, atol=1e-7)
    assert_allclose(info.MSE, peer.mse_path_.mean(axis=1)[::-1], rtol=1e-6)
    assert not info.Intercept.any()
    with pytest.warns(OctstatsWarning, match="not standardized"):
        assert_array_equal(lasso(A, y, *options, "Standardize", "on"), B)
