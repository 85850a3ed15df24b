import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats as distributions

from octstats import (
    OctstatsWarning,
    classify,
    criteria,
    glmfit,
    glmval,
    grp2idx,
    mldivide,
    regress,
    ridge,
    zscore,
)
from tests.recorded import data, with_ones


def test_columns_come_back_as_columns(hald):
    X, y = hald[0], hald[1][:, None]
    b, _, stats = glmfit(X, y, nargout=3)
    results = [
        regress(y, X, nargout=3)[2],
        glmval(b, X, "identity"),
        stats.resid,
        classify(X, X, y > 95),
        grp2idx(y),
        X @ mldivide(X, y),
        X @ ridge(y, X, 1),
    ]
    assert {result.shape for result in results} == {(13, 1)}


def test_rows_with_nan_keep_their_place():
    y, X = data("small_y_missing"), data("small_X")
    for residuals in (regress(y, with_ones(X), nargout=3)[2], glmfit(X, y, nargout=3)[2].resid):
        assert_allclose(residuals, y - with_ones(X) @ regress(y, with_ones(X)), atol=1e-12)


def test_short_rank_gives_the_minimum_norm(hald):
    X, y = np.column_stack([hald[0], hald[0][:, 0] - 2 * hald[0][:, 1]]), hald[1]
    expected = np.linalg.pinv(X, 1e-10) @ y
    assert_allclose(mldivide(X, y), expected)
    with pytest.warns(OctstatsWarning, match="^regress: X has rank 4 but 5 columns"):
        assert_allclose(regress(y, X), expected)
    with pytest.warns(OctstatsWarning, match="^glmfit: the model has rank 5 but 6"):
        assert_allclose(glmfit(X, y), [*glmfit(X[:, :4], y), 0])


def test_mldivide_edges():
    assert mldivide(2, [4, 6]).tolist() == [2, 3]
    assert_allclose(mldivide(np.diag([1e-12, 1e12]), [1, 1]), [1e12, 1e-12])
    assert np.isnan(mldivide([[1, np.nan], [2, 3]], [1, 2])).all()
    assert_allclose(mldivide(np.eye(2), [[1, np.inf], [2, 3]]), [[1, np.nan], [2, np.nan]])
    assert mldivide(np.zeros((3, 2)), [1, 2, 3]).tolist() == [0, 0]


def test_ridge_on_wide_data_with_a_constant(random):
    X, y = np.column_stack([random.normal(size=(6, 9)), np.ones(6)]), random.normal(size=6)
    Z = zscore(X)
    assert_allclose(
        ridge(y, X, [1e-3, 2]).T,
        [np.linalg.solve(Z.T @ Z + k * np.eye(10), Z.T @ y) for k in (1e-3, 2)],
        atol=1e-12,
    )


GLMS = [
    ("normal", "identity", "medium_y", "Gaussian", "Identity"),
    ("normal", "log", "glm_positive", "Gaussian", "Log"),
    ("binomial", "logit", "glm_binary", "Binomial", "Logit"),
    ("binomial", "probit", "glm_successes_trials", "Binomial", "Probit"),
    ("binomial", "comploglog", "glm_binary", "Binomial", "CLogLog"),
    ("poisson", "log", "glm_counts", "Poisson", "Log"),
    ("poisson", 0.5, "glm_counts", "Poisson", "Sqrt"),
    ("gamma", "reciprocal", "glm_positive", "Gamma", "InversePower"),
    ("gamma", 1, "glm_positive", "Gamma", "Identity"),
    ("inverse gaussian", None, "glm_positive", "InverseGaussian", "InverseSquared"),
]


@pytest.mark.filterwarnings("ignore:.*does not respect the domain", "ignore::RuntimeWarning:statsmodels")
@pytest.mark.parametrize(("distribution", "link", "response", "family", "their_link"), GLMS)
@pytest.mark.parametrize("extras", [False, True])
def test_glmfit_against_statsmodels(distribution, link, response, family, their_link, extras):
    sm = pytest.importorskip("statsmodels.api")
    X, y = data("glm_X"), data(response)
    weights, offset = (data("medium_w"), data("glm_offset") / 10) if extras else (None, None)
    b, deviance, stats = glmfit(
        X,
        y,
        distribution,
        link=link,
        weights=weights,
        offset=offset,
        estdisp=extras or None,
        options={"TolX": 1e-12},
        nargout=3,
    )
    trials = y[:, 1] if y.ndim == 2 else 1
    their_weights = trials * (np.ones(68) if weights is None else weights)
    family = getattr(sm.families, family)(getattr(sm.families.links, their_link)())
    model = sm.GLM(
        y[:, 0] / trials if y.ndim == 2 else y, with_ones(X), family, offset=offset, var_weights=their_weights
    )
    fit = model.fit(
        tol=1e-13, tol_criterion="params", scale="X2" if stats.estdisp else None, use_t=stats.estdisp
    )
    expected = {
        "beta": fit.params,
        "dfe": fit.df_resid,
        "sfit": np.sqrt(fit.pearson_chi2 / fit.df_resid),
        "s": np.sqrt(fit.scale),
        "estdisp": extras or distribution not in ("binomial", "poisson"),
        "coeffcorr": fit.cov_params() / np.outer(fit.bse, fit.bse),
        "covb": fit.cov_params(),
        "se": fit.bse,
        "t": fit.tvalues,
        "p": fit.pvalues,
        "resid": fit.resid_response * trials,
        "residp": fit.resid_pearson,
        "residd": fit.resid_deviance,
        "resida": fit.resid_anscombe_unscaled,
    }
    assert list(stats) == list(expected)
    for name, value in expected.items():
        assert_allclose(stats[name], value, rtol=1e-7, atol=1e-10, err_msg=name)
    assert deviance == pytest.approx(fit.deviance, rel=1e-9)
    if not extras:
        assert criteria.deviance(distribution, link)(X, y) == pytest.approx(fit.deviance, rel=1e-9)
    yhat, below, above = glmval(b, X, link or -2, stats, confidence=0.9, offset=offset, size=3, nargout=3)
    linear = fit.get_prediction(with_ones(X), offset=offset, which="linear").conf_int(alpha=0.1)
    # A square root is never negative, though statsmodels squares a negative bound of one.
    ends = np.sort(family.link.inverse(np.maximum(linear, 0) if link == 0.5 else linear), axis=1)
    assert_allclose(np.column_stack([yhat - below, yhat + above]), 3 * ends, rtol=1e-6)


def test_loglog_mirrors_comploglog_and_own_links_work():
    X, y = data("glm_X"), data("glm_binary")
    assert_allclose(
        glmfit(X, y, "binomial", link="loglog"), glmfit(X, 1 - y, "binomial", link="comploglog"), rtol=1e-5
    )
    own = {"Link": np.log, "Derivative": np.reciprocal, "Inverse": np.exp}
    assert_allclose(glmfit(X, y, "poisson", link=own, b0=np.zeros(4)), glmfit(X, y, "poisson"), rtol=1e-8)


def test_simultaneous_bounds_are_scheffes(hald):
    b, _, stats = glmfit(*hald, nargout=3)
    single, joint = (
        glmval(b, hald[0], "identity", stats, "Simultaneous", flag, nargout=2)[1] for flag in (False, True)
    )
    assert_allclose(
        joint / single, np.sqrt(5 * distributions.f.ppf(0.95, 5, 8)) / distributions.t.ppf(0.975, 8)
    )


def test_a_weight_of_zero_drops_the_row(hald):
    X, y = hald
    assert_allclose(
        glmfit(X, y, weights=np.arange(13) > 1, nargout=3)[2].se, glmfit(X[2:], y[2:], nargout=3)[2].se
    )


@pytest.mark.parametrize(
    ("x", "y", "distribution", "link"),
    [
        ([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1], "binomial", "logit"),
        ([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1], "binomial", "probit"),
        ([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1], "binomial", "comploglog"),
        ([1, 2, 3, 3, 5, 6], [0, 0, 0, 1, 1, 1], "binomial", "logit"),
        ([1, 2, 3], [1, 1, 1], "binomial", "logit"),
        ([0, 0, 1, 1], [0, 0, 3, 4], "poisson", "log"),
    ],
)
def test_separation_warns_and_stays_finite(x, y, distribution, link):
    with pytest.warns(OctstatsWarning, match="^glmfit: .*separat"):
        b, deviance, stats = glmfit(x, y, distribution, link=link, nargout=3)
    assert np.isfinite([*b, deviance, *stats.se, *stats.p, *stats.residp]).all()


@pytest.mark.parametrize(
    ("distribution", "link", "sign"),
    [
        ("inverse gaussian", -2, 1),
        ("gamma", -1, 1),
        ("poisson", 1, 1),
        ("poisson", 0.5, 1),
        ("binomial", "log", -1),
    ],
)
@pytest.mark.filterwarnings("ignore:glmfit.*did not converge:octstats.OctstatsWarning")
def test_the_mean_stays_within_the_distribution(distribution, link, sign, random):
    X = random.normal(size=(40, 3))
    y = np.exp(X[:, 1] + random.normal(size=40))
    y = {"poisson": y.round(), "binomial": y > 1}.get(distribution, y)
    b, deviance = glmfit(X, y, distribution, link=link, nargout=2)
    assert (sign * with_ones(X) @ b).min() > -1e-12
    assert deviance < glmfit(X[:, :0], y, distribution, link=link, nargout=2)[1]


def test_no_convergence_warns():
    with pytest.warns(OctstatsWarning, match="^glmfit: the fit did not converge"):
        assert np.isfinite(
            glmfit(data("glm_X"), data("glm_binary"), "binomial", options={"MaxIter": 1})
        ).all()


@pytest.mark.parametrize("distribution", ["normal", "binomial"])
def test_a_fit_of_all_zeros_converges(distribution):
    y = np.array([0, 1, 0, 1]) - (0.5 if distribution == "normal" else 0)
    assert_allclose(glmfit([0.1, 0.1, 0.7, 0.7], y, distribution), 0, atol=1e-12)
