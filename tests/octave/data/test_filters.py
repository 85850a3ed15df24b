"""ttest2, corr, ecdf, pca, dummyvar and rmmissing."""

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import octstats
from octstats import corr, dummyvar, ecdf, pca, rmmissing, ttest2, zscore
from tests.drawn import new_axes
from tests.refusals import assert_refused

TAILS = [("both", "two-sided"), ("left", "less"), ("right", "greater")]


@pytest.mark.parametrize(("tail", "alternative"), TAILS)
@pytest.mark.parametrize("vartype", ["equal", "unequal"])
def test_ttest2(tail, alternative, vartype, random):
    x, y = random.normal([0, 2, -2], 1, (9, 3)), random.normal(0, 2, (14, 3))
    x[0, 1] = y[3, 2] = nan
    options = "Tail", tail, "Vartype", vartype, "Alpha", 0.1
    h, p, ci, found = ttest2(x, y, *options, nargout=4)
    peer = stats.ttest_ind(x, y, equal_var=vartype == "equal", alternative=alternative, nan_policy="omit")
    assert_allclose([p, found.tstat, found.df], [peer.pvalue, peer.statistic, peer.df])
    assert_allclose(ci, peer.confidence_interval(0.9))
    assert_array_equal(h, peer.pvalue <= 0.1)
    variances = [np.nanvar(part, axis=0, ddof=1) for part in (x, y)]
    pooled = np.average(variances, 0, [(~np.isnan(part)).sum(axis=0) - 1 for part in (x, y)])
    assert_allclose(found.sd**2, pooled if vartype == "equal" else variances)
    assert_allclose(ttest2(x.T, y.T, *options, "Dim", 2, nargout=3)[2], ci.T)
    assert_allclose(ttest2(x[None, :, 0], y[:, 0], *options, nargout=3)[2], ci[:, 0])


@pytest.mark.parametrize("vartype", ["equal", "unequal"])
def test_ttest2_of_constant_and_empty_columns(vartype):
    h, p = ttest2(
        np.tile([0.1, 0.1, nan], (7, 1)), np.tile([0.1, 0.3, 1], (3, 1)), vartype=vartype, nargout=2
    )
    assert_array_equal([h, p], [[False, True, False], [nan, 0, nan]])


@pytest.mark.parametrize(("tail", "alternative"), TAILS)
@pytest.mark.parametrize("rows", ["all", "complete", "pairwise"])
@pytest.mark.parametrize(
    ("kind", "peer"),
    [("Pearson", stats.pearsonr), ("Spearman", stats.spearmanr), ("Kendall", stats.kendalltau)],
)
def test_corr(kind, peer, rows, tail, alternative, random):
    X = random.normal(size=(30, 4)).round(1)
    X[:4, 0] = X[3:6, 2] = nan
    # Far from the rows that this column shares with the first.
    X[0, 1] = 1e9
    rho, p = corr(X[:, :2], X[:, 1:], "Type", kind, "Rows", rows, "Tail", tail, nargout=2)
    square = corr(X, "Type", kind, "Rows", rows, "Tail", tail, nargout=2)
    for i, j in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3)]:
        used = ~np.isnan(X[:, {"all": [], "complete": [0, 1, 2], "pairwise": [i, j]}[rows]]).any(axis=1)
        a, b = X[used, i], X[used, j]
        expected = [nan, nan] if np.isnan(a + b).any() else peer(a, b, alternative=alternative)[:2]
        assert_allclose([rho[i, j - 1], p[i, j - 1]], expected, rtol=1e-6)
        assert_allclose([part[j, i] for part in square], expected, rtol=1e-6)
    assert_allclose(corr(X, type=kind, rows=rows), square[0])


@pytest.mark.parametrize("rows", ["all", "pairwise"])
@pytest.mark.parametrize("kind", ["Pearson", "Spearman", "Kendall"])
def test_corr_at_the_edges(kind, rows):
    X = np.column_stack([np.arange(7) / 3, np.full(7, 0.1), np.full(7, nan)])
    assert_allclose(corr(X, -X[:, 0], type=kind, rows=rows), [-1, nan, nan])
    assert_allclose(corr(X, type=kind, rows=rows).diagonal(), [1, nan, nan])
    assert corr([[1, 2, 3]], [[2, 4, 6]], type=kind, rows=rows) == pytest.approx(1)


@given(st.integers(0, 999))
def test_ecdf_counts(seed):
    random = np.random.default_rng(seed)
    y, counts = random.integers(8, size=12), np.append(1, random.integers(3, size=11))
    repeated = np.append(np.repeat(y, counts), nan)
    f, x = ecdf(repeated, nargout=2)
    assert (f[0], x[0], f[-1]) == (0, x[1], 1)
    assert_allclose(f[1:], (repeated[:-1] <= x[1:, None]).mean(axis=1))
    assert_allclose(ecdf(y, "Frequency", counts, nargout=4), ecdf(repeated, nargout=4))


def test_ecdf_with_censoring(random):
    y, censored = random.integers(20, size=40), random.random(40) < 0.3
    y[0], censored[0] = 30, True
    peer = stats.ecdf(stats.CensoredData.right_censored(y, censored))
    for name, curve in (("cdf", peer.cdf), ("survivor", peer.sf)):
        f, x, low, high = ecdf(y, "Censoring", censored, "Function", name, "Alpha", 0.1, nargout=4)
        assert_array_equal(x[1:], np.unique(y[~censored]))
        bounds = curve.confidence_interval(0.9)
        assert_allclose([f[1:], low[1:], high[1:]], [part.evaluate(x[1:]) for part in (curve, *bounds)])
    f, _, _, high = ecdf([1, 2, 3, 4], censoring=[0, 1, 0, 0], function="cumulative hazard", nargout=4)
    assert_allclose(f, [0, 1 / 4, 3 / 4, 7 / 4])
    assert_allclose((high - f)[1:], stats.norm.isf(0.025) * np.sqrt([1 / 16, 5 / 16, 21 / 16]))


def test_ecdf_draws():
    ax = new_axes()
    assert ecdf(ax, [2, 1], "Bounds", "on") is ax
    assert (ax.lines[0].get_xydata().tolist(), len(ax.lines)) == ([[1, 0], [1, 0.5], [2, 1]], 3)


@given(st.integers(0, 999), st.integers(2, 12), st.integers(1, 12), st.booleans(), st.booleans())
def test_pca_decomposes(seed, rows, width, centered, economy):
    X = np.random.default_rng(seed).normal(3, 1, (rows, width))
    coeff, score, latent, t2, explained, mu = pca(X, centered=centered, economy=economy, nargout=6)
    freedom = rows - centered
    assert coeff.shape == (width, min(width, freedom) if economy else width)
    assert_allclose(score @ coeff.T + mu, X, atol=1e-8)
    assert_allclose(coeff.T @ coeff, np.eye(len(latent)), atol=1e-8)
    assert_allclose(score.T @ score / freedom, np.diag(np.sort(latent)[::-1]), atol=1e-8)
    assert_allclose(t2, freedom * np.diag((X - mu) @ np.linalg.pinv(X - mu, 1e-10)))
    assert_allclose(explained, 100 * latent / latent.sum())
    assert (coeff.max(axis=0) >= -coeff.min(axis=0)).all()


def test_pca_keeps_small_components():
    X = np.vander(np.linspace(0, 1, 20), 9)
    with mpmath.workdps(40):
        singular = np.array(mpmath.svd_r(mpmath.matrix(X.tolist()), compute_uv=False).tolist(), float)
    assert_allclose(pca(X, centered=False, nargout=3)[2], singular.ravel() ** 2 / 20, rtol=1e-8)


def test_pca_options(hald):
    X = hald[0]
    full = pca(X, nargout=4)
    coeff, score, latent, t2 = pca(np.vstack([X, [nan, 1, 1, 1]]), "NumComponents", 2, nargout=4)
    assert_allclose(np.vstack([coeff, score]), np.vstack([*full[:2], [nan] * 4])[:, :2])
    assert_allclose([*latent, *t2], [*full[2], *full[3], nan])
    coeff, score, latent = pca(X, "VariableWeights", "variance", nargout=3)
    assert_allclose(latent, np.linalg.eigvalsh(np.corrcoef(X.T))[::-1])
    assert_allclose(np.abs(score), np.abs(pca(zscore(X), nargout=2)[1]))
    assert_allclose(score @ coeff.T + X.mean(axis=0), X)
    assert_allclose(pca(X, "VariableWeights", 1 / X.var(axis=0, ddof=1)), coeff)
    assert_allclose(pca(np.column_stack([X, X[:, 0]]), nargout=4)[3], full[3])


def test_dummyvar():
    assert_array_equal(dummyvar([[1, 2], [3, nan]]), [[1, 0, 0, 0, 1], [0, 0, 1, nan, nan]])
    assert_array_equal(dummyvar(["b", "a", "", "b"]), [[1, 0], [0, 1], [nan, nan], [1, 0]])
    assert_array_equal(dummyvar([False, False]), [[1, 0], [1, 0]])
    assert_array_equal(dummyvar([[2, 1]]), [[0, 1], [1, 0]])


def test_rmmissing():
    A = np.array([[1, nan, nan], [4, 5, nan], [7, 8, 9]])
    assert [part.tolist() for part in rmmissing(A, nargout=2)] == [[[7, 8, 9]], [True, True, False]]
    assert_array_equal(rmmissing(A, 2), A[:, :1])
    assert_array_equal(rmmissing(A, 2, "MinNumMissing", 2), A[:, :2])
    assert_array_equal(rmmissing(A[1:2]), [[4, 5]])
    assert rmmissing(["a", "", None, 1]).tolist() == ["a", 1]


def test_frames(random):
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame(
        {
            "n": pd.array([None, 2, 1, 1], "Int64"),
            "text": ["y", "", "x", "x"],
            "level": pd.Categorical(["hi", "lo", None, "hi"], ["lo", "mid", "hi"]),
        }
    )
    assert rmmissing(table).equals(table[3:])
    assert rmmissing(table, "DataVariables", ["n", "level"]).index.tolist() == [1, 3]
    assert rmmissing(table.text).index.tolist() == [0, 2, 3]
    assert rmmissing(table[:2], 2).columns.tolist() == ["level"]
    assert_refused(lambda: rmmissing(table, data_variables="m"), ValueError, "rmmissing", "column 'm'")
    assert_array_equal(dummyvar(table)[[0, 3]], [[nan, nan, 1, 0, 0, 0, 1], [1, 0, 0, 1, 0, 0, 1]])
    x, y = (pd.DataFrame(random.normal(size=(6, 2)), columns=["a", "b"]) for _ in range(2))
    assert_allclose(ttest2(x, y[["b", "a"]], nargout=2)[1], stats.ttest_ind(x, y).pvalue)
    assert_allclose(pca(x, variable_weights=pd.Series({"b": 9, "a": 1})), pca(x, variable_weights=[1, 9]))
    assert_refused(lambda: corr(x, y[::-1]), ValueError, "corr", "different orders")
    assert_refused(lambda: ecdf(x.a, censoring=x.b[::-1] > 0), ValueError, "ecdf", "different orders")


@pytest.mark.parametrize(
    ("call", "piece"),
    [
        ("ttest2(X, X[:, :2])", "4 columns but y has 2"), ("ttest2([], y)", "x is empty"),
        ("ttest2(y, y + np.inf)", "Inf"), ("ttest2(X, X, 'Dim', 3)", "from 1 to 2"),
        ("corr(X, y[1:])", "Y has 12"), ("corr(X[:0])", "empty"), ("corr(X, 'Type', 'rank')", "'kendall'"),
        ("ecdf(X)", "vector"), ("ecdf([np.nan])", "but NaN"), ("ecdf([1], 'Censoring', [1])", "censored"),
        ("ecdf(y, 'Censoring', y)", "True or False"), ("ecdf(y, 'Frequency', -y)", "at least 0"),
        ("pca(X[:1])", "2 complete rows"), ("pca(X, 'NumComponents', 5)", "only 4"),
        ("pca(X * np.nan, 'Rows', 'all')", "has NaN"),
        ("pca(0 * X, 'VariableWeights', 'variance')", "constant"),
        ("pca(X, 'VariableWeights', [1, 2])", "4 columns"), ("dummyvar([0, 1])", "counting from 1"),
        ("dummyvar([1.5])", "1.5"), ("dummyvar([1, 1e9])", "limit"), ("rmmissing(X, 0)", "counts from 1"),
        ("rmmissing(X, 'DataVariables', 1)", "DataFrame"), ("rmmissing(X[None])", "vector or a matrix"),
    ],
)  # fmt: skip
def test_refusals(call, piece, hald):
    names = {**vars(octstats), "np": np, "X": hald[0], "y": hald[1]}
    assert_refused(lambda: eval(call, names), ValueError, call.partition("(")[0], piece)


def test_ttest2_takes_its_options_in_order(random):
    x, y = random.normal(size=9), random.normal(0, 3, 5)
    assert_allclose(ttest2(x, y, [], [], "unequal", nargout=2)[1], stats.ttest_ind(x, y, equal_var=False)[1])
    assert_allclose(ttest2(x, y, 0.1, "left", nargout=2)[1], stats.ttest_ind(x, y, alternative="less")[1])


@pytest.mark.parametrize(("tail", "alternative"), TAILS)
@pytest.mark.parametrize("rows", [2, 3, 6])
def test_spearman_on_few_rows_is_exact(tail, alternative, rows, random):
    X, y = random.normal(size=(rows, 3)), random.normal(size=rows)
    for x, p in zip(X.T, corr(X, y, type="spearman", tail=tail, nargout=2)[1]):
        exact = stats.permutation_test(
            [stats.rankdata(x)],
            stats.rankdata(y).dot,
            vectorized=False,
            permutation_type="pairings",
            alternative=alternative,
        )
        assert_allclose(p, exact.pvalue)


@pytest.mark.parametrize("rows", [2, 3, 300, 301])
def test_kendall_counts_each_pair_of_rows_once(rows, random):
    X = random.normal(size=(rows, 5)).round(1) + 1e9
    expected = np.array([[stats.kendalltau(a, b)[0] for b in X.T] for a in X.T])
    assert_allclose(corr(X, type="kendall"), expected, atol=1e-14)
    assert_allclose(corr(X[:, :2], X[:, 2:], type="kendall"), expected[:2, 2:], atol=1e-14)


def test_a_list_of_arrays_holds_the_variables_of_dummyvar():
    sex, dose = np.array(["m", "f", "m"]), np.array([2, 1, 1])
    assert dummyvar([sex, dose]).tolist() == [[1, 0, 0, 1], [0, 1, 1, 0], [1, 0, 1, 0]]
    assert_refused(lambda: dummyvar([sex, dose[1:]]), ValueError, "dummyvar", "variable 2 has 2")


def test_rmmissing_keeps_a_categorical():
    kept = rmmissing(pytest.importorskip("pandas").Categorical(["a", None], ["b", "a"]))
    assert (list(kept), list(kept.categories)) == (["a"], ["b", "a"])


def test_pca_takes_off_for_false():
    assert_allclose(pca([[3, 4], [6, 8]], "Centered", "off", nargout=3)[2], [62.5, 0], atol=1e-12)
