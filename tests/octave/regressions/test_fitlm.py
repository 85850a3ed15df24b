import pickle
import pickletools
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import octstats as oc
from octstats import OctstatsWarning, anova, coefCI, coefTest, fitglm, fitlm, matlab, predict
from octstats.criteria import estimator
from tests.recorded import data, with_ones
from tests.refusals import assert_refused
from tests.scripts import script_data


@pytest.fixture
def sm():
    return pytest.importorskip("statsmodels.api")


@pytest.fixture
def T():
    return script_data("T")


def same_fit(left, right, rtol=1e-9):
    for name in left.Coefficients:
        assert_allclose(left.Coefficients[name], right.Coefficients[name], rtol=rtol, err_msg=name)


def test_hald(hald):
    model = fitlm(*hald)
    assert_allclose(
        [model.ModelCriterion[name] for name in ("AIC", "AICc", "BIC")], [63.837, 72.408, 66.661], atol=5e-4
    )
    lines = repr(model).split("\n")
    assert lines[:4] == [
        "Linear regression model:",
        "    y ~ 1 + x1 + x2 + x3 + x4",
        "",
        "Estimated Coefficients:",
    ]
    assert lines[4].split() == ["Estimate", "SE", "tStat", "pValue"]
    assert lines[5].split()[:3] == ["(Intercept)", "62.4054", "70.071"]
    assert lines[-4:] == [
        "Number of observations: 13, Error degrees of freedom: 8",
        "Root Mean Squared Error: 2.45",
        "R-squared: 0.982,  Adjusted R-Squared: 0.974",
        "F-statistic vs. constant model: 111, p-value = 4.76e-07",
    ]


# Certified by NIST's Statistical Reference Datasets, for the data of Longley (1967).
LONGLEY = [
    (-3482258.63459582, 890420.383607373),
    (15.0618722713733, 84.9149257747669),
    (-0.358191792925910e-01, 0.334910077722432e-01),
    (-2.02022980381683, 0.488399681651699),
    (-1.03322686717359, 0.214274163161675),
    (-0.511041056535807e-01, 0.226073200069370),
    (1829.15146461355, 455.478499142212),
]


def exact_fit(X, y):
    """Estimates and standard errors, by Gauss-Jordan elimination on fractions."""
    A = np.array(
        [[Fraction(repr(value)) for value in row] for row in np.column_stack([with_ones(X), y]).tolist()]
    )
    width = A.shape[1] - 1
    table = np.hstack([A[:, :-1].T @ A, np.eye(width, dtype=int).astype(object)])
    for column in range(width):
        row = table[column] / table[column, column]
        table -= np.outer(table[:, column], row)
        table[column] = row
    errors = A[:, -1] - A[:, :-1] @ table[:, width]
    variances = errors @ errors / (len(A) - width) * table[:, width + 1 :].diagonal()
    return np.column_stack([table[:, width].astype(float), np.sqrt(variances.astype(float))])


def test_longley(sm):
    longley = sm.datasets.longley.load()
    X, y = np.asarray(longley.exog), np.asarray(longley.endog)
    assert_allclose(exact_fit(X, y), LONGLEY, rtol=1e-14)
    model = fitlm(X, y)
    assert_allclose(
        np.column_stack([model.Coefficients.Estimate, model.Coefficients.SE]), LONGLEY, rtol=1e-11
    )
    assert_allclose([model.RMSE, model.Rsquared.Ordinary], [304.854073561965, 0.995479004577296], rtol=1e-12)


def test_close_columns_do_not_lose_digits_twice(random):
    X = (random.integers(-999, 999, (50, 1)) + random.integers(-2, 3, (50, 4))).astype(float)
    assert_allclose(fitlm(X, X @ [1, -2, 3, -4]).Coefficients.Estimate[1:], [1, -2, 3, -4], rtol=1e-12)


def test_a_polynomial_far_from_orthogonal(random):
    x, y = np.arange(100.0, 130), random.integers(0, 1000, 30).astype(float)
    table = fitlm(x, y, "y ~ x1^6").Coefficients
    expected = exact_fit(x[:, None] ** np.arange(1, 7), y)
    assert_allclose(np.column_stack([table.Estimate, table.SE]), expected, rtol=1e-6)


@pytest.mark.parametrize("weighted", [False, True])
def test_linear_model_against_statsmodels(sm, weighted):
    X, y, new = script_data("X"), script_data("y"), script_data("Xt")
    w = script_data("w") if weighted else np.ones(len(y))
    model, fit = fitlm(X, y, weights=w), sm.WLS(y, with_ones(X), w).fit()
    influence = sm.OLS(fit.model.wendog, fit.model.wexog).fit().get_influence()
    H, C = np.eye(7)[[1, 2]] - np.eye(7)[[3, 4]], [3, 0.5]
    test, bounds = fit.f_test((H, C)), fit.get_prediction(with_ones(new), weights=1)
    for ours, theirs in [
        (model.CoefficientCovariance, fit.cov_params()),
        ([model.SSE, model.SSR, model.SST, model.MSE], [fit.ssr, fit.ess, fit.centered_tss, fit.scale]),
        ([model.LogLikelihood, model.Deviance, model.ModelCriterion.CAIC], [fit.llf, fit.ssr, fit.bic + 7]),
        (model.Fitted, fit.fittedvalues),
        (model.Residuals.Pearson, fit.resid_pearson),
        (model.Residuals.Standardized, influence.resid_studentized_internal),
        (model.Residuals.Studentized, influence.resid_studentized_external),
        (model.Diagnostics.Leverage, influence.hat_matrix_diag),
        (model.Diagnostics.CooksDistance, influence.cooks_distance[0]),
        (coefCI(model, 0.2), fit.conf_int(0.2)),
        (coefTest(model, nargout=3), (fit.f_pvalue, fit.fvalue, 6)),
        (coefTest(model, H, C, nargout=3), (test.pvalue, test.fvalue, 2)),
        (coefTest(model, [*H, H.sum(axis=0)], [*C, 3.5], nargout=3), (test.pvalue, test.fvalue, 2)),
        (coefTest(model, np.eye(7)[2]), fit.pvalues[2]),
        (predict(model, new, "Alpha", 0.1, nargout=2)[1], bounds.conf_int(alpha=0.1)),
        (predict(model, new, prediction="observation", nargout=2)[1], bounds.conf_int(obs=True)),
        (
            np.diff(predict(model, new, simultaneous=True, nargout=2)[1])[:, 0],
            2 * bounds.se_mean * np.sqrt(7 * stats.f.ppf(0.95, 7, 88)),
        ),
    ]:
        assert_allclose(ours, theirs, rtol=1e-9)


@pytest.mark.filterwarnings("ignore:.*does not respect the domain", "ignore::RuntimeWarning:statsmodels")
@pytest.mark.parametrize(
    ("distribution", "link", "response", "family", "their_link"),
    [
        ("normal", "log", "glm_positive", "Gaussian", "Log"),
        ("binomial", "probit", "glm_successes_trials", "Binomial", "Probit"),
        ("poisson", "log", "glm_counts", "Poisson", "Log"),
        ("gamma", "log", "glm_positive", "Gamma", "Log"),
        ("inverse gaussian", "log", "glm_positive", "InverseGaussian", "Log"),
    ],
)
def test_generalised_model_against_statsmodels(sm, distribution, link, response, family, their_link):
    X, y, offset = data("glm_X"), data(response), data("glm_offset") / 10
    w = None if y.ndim == 2 else data("medium_w")
    model = fitglm(X, y, distribution=distribution, link=link, offset=offset, weights=w)
    family = getattr(sm.families, family)(getattr(sm.families.links, their_link)())
    estimated = distribution not in ("binomial", "poisson")
    theirs = sm.GLM(
        y if y.ndim == 1 else y @ [[1, -1], [0, 1]], with_ones(X), family, offset=offset, var_weights=w
    )
    fit = theirs.fit(tol=1e-13, tol_criterion="params", use_t=estimated)
    leverage = fit.get_hat_matrix_diag(observed=False)
    bounds = family.link.inverse(fit.get_prediction(with_ones(X), offset=offset, which="linear").conf_int())
    for ours, expected in [
        (list(model.Coefficients.values()), [fit.params, fit.bse, fit.tvalues, fit.pvalues]),
        ([model.Deviance, model.Dispersion, model.DFE], [fit.deviance, fit.scale, fit.df_resid]),
        (model.LogLikelihood, theirs.loglike(fit.params, fit.deviance / 68 if estimated else 1)),
        (model.Fitted.Response, fit.mu * (y[:, 1] if y.ndim == 2 else 1)),
        (model.Residuals.Deviance, fit.resid_deviance),
        (model.Diagnostics.Leverage, leverage),
        (
            model.Diagnostics.CooksDistance,
            fit.resid_pearson**2 * leverage / (1 - leverage) ** 2 / 4 / fit.scale,
        ),
        (coefCI(model), fit.conf_int()),
        (coefTest(model), fit.wald_test(np.eye(4)[1:], scalar=True).pvalue),
        (predict(model, X, offset=offset, binomial_size=2, nargout=2)[1], 2 * bounds),
    ]:
        assert_allclose(ours, expected, rtol=1e-7)
    null = sm.GLM(theirs.data.orig_endog, np.ones(68), family, offset=offset, var_weights=w).fit()
    statistic = (null.deviance - fit.deviance) / (3 * fit.scale if estimated else 1)
    assert f"{'F' if estimated else 'Chi^2'}-statistic vs. constant model: {statistic:.3g}," in repr(model)


def test_forms_of_a_binomial_response(T):
    pd = pytest.importorskip("pandas")
    X, y = data("glm_X"), data("glm_successes_trials")
    expected = fitglm(X, y, "Distribution", "binomial")
    same_fit(fitglm(X, y[:, 0], "Distribution", "binomial", "BinomialSize", y[:, 1]), expected)
    table = pd.DataFrame(X).assign(n=y[:, 1], k=y[:, 0])
    by_name = fitglm(table, "Distribution", "binomial", "BinomialSize", "n")
    same_fit(by_name, expected)
    assert_allclose(predict(by_name, table), expected.Fitted.Response)
    assert_allclose(predict(by_name, table.drop(columns="n")), expected.Fitted.Probability)
    high = T.Yield > 4
    words = pd.Categorical(np.where(high, "high", "low"), ["low", "high"])
    same_fit(*(fitglm(T.assign(Yield=own), distribution="binomial") for own in (words, high)))


def test_dispersion_flag():
    X, y = data("glm_X"), data("glm_counts")
    fixed, free = (fitglm(X, y, distribution="poisson", dispersion_flag=flag) for flag in (False, True))
    dispersion = np.sum((y - fixed.Fitted.Response) ** 2 / fixed.Fitted.Response) / 64
    assert_allclose(free.Coefficients.SE, fixed.Coefficients.SE * np.sqrt(dispersion))
    assert_allclose(free.Coefficients.pValue, 2 * stats.t.sf(np.abs(free.Coefficients.tStat), 64))


def test_forms_of_the_call(T):
    expected = fitlm(T, "Yield ~ Rain + Sun + Soil")
    few, first = T.drop(columns="Wind"), T[["Yield", "Rain", "Sun", "Soil"]]
    codes = np.column_stack([T.Rain, T.Sun, oc.grp2idx(T.Soil.to_numpy())])
    for model in [
        fitlm(few),
        fitlm(few, "linear"),
        fitlm(first, "Yield"),
        fitlm(first, "Yield", "linear", "Intercept", True),
        fitlm(first, "ResponseVar", "Yield"),
        fitlm(first, response_var=1),
        fitlm(first, T.Yield),
        fitlm(first, [[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0]], "ResponseVar", 1),
        fitlm(few.drop(columns="Yield"), T.Yield.to_numpy()),
        fitlm(T, "PredictorVars", ["Soil", "Rain", "Sun"]),
        fitlm(T, predictor_vars=T.columns != "Wind"),
        fitlm(few.assign(Weights=1.0), "Yield", "Weights", "Weights"),
        fitlm(T.assign(Wind=np.nan, When=np.datetime64("2020-01-01")), expected.Formula),
        fitlm(codes, T.Yield, "CategoricalVars", 3),
        fitlm(codes, T.Yield, "z ~ a + b + c", categorical_vars="c", var_names=["a", "b", "c", "z"]),
        fitlm(codes, T.Yield, np.eye(4, 3, -1), categorical_vars=[False, False, True]),
        fitglm(few),
        matlab.fitlm(few, "lin", "Inter", True),
    ]:
        same_fit(model, expected)


def test_factors(T):
    pd = pytest.importorskip("pandas")
    names = ["(Intercept)", "Rain", "Soil_clay", "Soil_loam", "Rain:Soil_clay", "Rain:Soil_loam", "Rain^2"]
    assert fitlm(T[["Rain", "Soil", "Yield"]], "quadratic").CoefficientNames == names
    ordered = T.assign(Soil=pd.Categorical(T.Soil, ["peat", "loam", "sand", "clay"]), Wet=T.Rain > 0)
    assert fitlm(ordered, "Yield ~ Soil + Wet").CoefficientNames[1:] == ["Soil_sand", "Soil_clay", "Wet_1"]
    # A level that only excluded rows have is no level, even the first.
    without = fitlm(T, exclude=T.Soil == "sand")
    same_fit(without, fitlm(T[T.Soil != "sand"]))
    assert_array_equal(np.isnan(without.Fitted), T.Soil == "sand")
    with pytest.warns(OctstatsWarning, match="^fitlm: the term 'Soil' has no coefficient"):
        fitlm(T[T.Soil == "sand"])


def test_row_labels_are_not_read_as_row_numbers(T):
    assert_refused(lambda: fitlm(T, exclude=T.index[T.Rain > 1]), ValueError, "fitlm", "give a mask")


def test_only_gaps_in_the_models_variables_leave_rows_out(hald):
    X, y = hald[0].copy(), hald[1]
    X[2, 0] = X[5, 1] = np.nan
    model = fitlm(X, y, "y ~ x1 + x4", "Exclude", 1)
    assert np.flatnonzero(np.isnan(model.Residuals.Raw)).tolist() == [0, 2]
    assert repr(model).endswith("Rows left out: 2")
    rows = np.delete(np.arange(13), [0, 2])
    b = np.linalg.lstsq(with_ones(X[rows][:, [0, 3]]), y[rows], rcond=None)[0]
    assert_allclose(predict(model, X), with_ones(X[:, [0, 3]]) @ b)
    assert_allclose(model.Fitted, with_ones(X[:, [0, 3]]) @ b)


@pytest.mark.parametrize("options", [{}, {"distribution": "gamma"}])
def test_a_column_that_adds_no_rank(hald, options):
    X, y = hald
    with pytest.warns(OctstatsWarning, match="^fitglm: the model has rank 5 but 6 coefficients.*: 'x3'$"):
        model = fitglm(np.insert(X, 2, X[:, 0] - X[:, 1] + 7, axis=1), y, **options)
    expected = fitglm(X, y, **options)
    for name, column in model.Coefficients.items():
        assert_allclose(
            column, np.insert(expected.Coefficients[name], 3, 0 if name == "Estimate" else np.nan)
        )
    assert np.isnan(coefCI(model)[3]).all()
    assert_allclose(coefTest(model, nargout=3), coefTest(expected, nargout=3))
    assert_allclose([*model.ModelCriterion.values()], [*expected.ModelCriterion.values()])
    assert anova(model).DF.tolist() == [0, 0, 0, 1, 1, 8]


def test_more_columns_than_rows(hald):
    with pytest.warns(OctstatsWarning, match="rank 13 but 15"):
        model = fitlm(*hald, "quadratic")
    assert_allclose(model.Fitted, hald[1])
    assert model.Coefficients.Estimate[-2:].tolist() == [0, 0]
    assert np.isnan([model.RMSE, model.Rsquared.Adjusted, *model.Coefficients.pValue, *anova(model).F]).all()
    assert "Error degrees of freedom: 0" in repr(model)


@pytest.mark.parametrize(("terms", "names"), [("constant", ["(Intercept)"]), ("y ~ -1", [])])
@pytest.mark.parametrize("distribution", ["normal", "poisson"])
def test_models_with_no_predictor(hald, terms, names, distribution):
    model = fitglm(*hald, terms, distribution=distribution)
    level = hald[1].mean() if names else float(distribution == "poisson")
    assert model.CoefficientNames == names
    assert_allclose(predict(model, hald[0], nargout=2)[0], np.full(13, level))
    assert np.isnan(coefTest(model))
    assert anova(model).RowNames == ["Error"]
    assert "constant model" not in repr(model)


@pytest.mark.parametrize("sstype", [1, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_anova_against_statsmodels(sm, T, sstype, weighted):
    w = script_data("w") if weighted else np.ones(len(T))
    table = anova(fitlm(T, "Yield ~ Rain*Soil + Rain*Sun", weights=w), "components", sstype)

    def error(*terms):
        return sm.WLS.from_formula(f"Yield ~ {' + '.join(['1', *terms])}", T, weights=w).fit()

    names = ["Rain", "Sun", "Soil", "Rain:Sun", "Rain:Soil"]
    assert table.RowNames == [*names, "Error"]
    full = error(*names)
    for place, name in enumerate(names):
        others = names[:place] if sstype == 1 else [other for other in names if name not in other]
        smaller, larger = error(*others), error(*others, name)
        gain, freedom = smaller.ssr - larger.ssr, smaller.df_resid - larger.df_resid
        F = gain / freedom / full.scale
        expected = [gain, freedom, gain / freedom, F, stats.f.sf(F, freedom, full.df_resid)]
        assert_allclose([column[place] for column in table.values()], expected, rtol=1e-8)
    if sstype == 2 and not weighted:
        assert_allclose(table.SumSq, sm.stats.anova_lm(full, typ=2).sum_sq[[*names, "Residual"]])


def test_anova_of_powers_and_its_summary(random):
    x = np.repeat([1.0, 2, 3, 4, 5], 3)
    y = np.sin(x) + random.normal(size=15) / 4
    e0, e1, e2, pure = (np.sum((y - np.polyval(np.polyfit(x, y, k), x)) ** 2) for k in (0, 1, 2, 4))
    model = fitlm(x, y, "quadratic")
    assert_allclose(anova(model).SumSq, [e0 - e1, e1 - e2, e2])
    assert_allclose(anova(model, "components", 2).pValue[:2], model.Coefficients.pValue[1:])
    summary = anova(model, "summary")
    assert summary.RowNames == [
        "Total",
        "Model",
        ". Linear",
        ". Nonlinear",
        "Residual",
        ". Lack of fit",
        ". Pure error",
    ]
    assert_allclose(summary.SumSq, [e0, e0 - e2, e0 - e1, e1 - e2, e2, e2 - pure, pure])
    assert summary.DF.tolist() == [14, 2, 1, 1, 12, 2, 10]
    assert summary.pValue[5] == pytest.approx(stats.f.sf((e2 - pure) / 2 / (pure / 10), 2, 10))


def test_analysis_of_deviance(sm):
    X, y, offset = data("glm_X"), data("glm_counts"), data("glm_offset")
    table = anova(fitglm(X, y, distribution="poisson", offset=offset))
    *smaller, full = (
        sm.GLM(y, with_ones(X[:, np.arange(3) != out]), sm.families.Poisson(), offset=offset).fit().deviance
        for out in range(4)
    )
    assert_allclose(table.pValue[:3], stats.chi2.sf(np.subtract(smaller, full), 1), rtol=1e-6)


def test_names_stay_text(T):
    names = {"Rain": "rain fall", "Sun": "<b>$sun$</b>", "Wind": "a+b", "Yield": "<script>"}
    table = T.rename(columns=names).replace({"Soil": {"clay": "<i>&"}})
    model = fitlm(table, "<script> ~ rain fall * <b>$sun$</b> + `a+b` + Soil")
    assert model.CoefficientNames[1:5] == ["rain fall", "<b>$sun$</b>", "a+b", "Soil_<i>&"]
    same_fit(fitlm(table, model.Formula), fitlm(T, "Yield ~ Rain*Sun + Wind + Soil"))
    for html in (model._repr_html_(), anova(model)._repr_html_()):
        assert "&lt;b&gt;$sun$&lt;/b&gt;" in html
        assert not any(tag in html for tag in ("<b>", "<i>", "<script>"))
        assert html.count("mathjax_ignore") == html.count("<p ") + html.count("<table ")
    assert model.Coefficients.to_pandas().loc["a+b", "SE"] == model.Coefficients.SE[3]


def test_a_column_of_responses_gives_columns(hald):
    model = fitlm(hald[0], hald[1][:, None])
    results = [model.Fitted, model.Residuals.Raw, model.Diagnostics.Leverage, predict(model, hald[0])]
    assert {own.shape for own in [*results, oc.kfoldPredict(oc.crossval(model))]} == {(13, 1)}


def test_a_model_shares_no_array_with_its_caller(hald):
    X, y, w = hald[0].copy(), hald[1].copy(), np.arange(1.0, 14)
    model, expected = fitlm(X, y, weights=w), fitlm(*hald, weights=w.copy())
    X[:], y[:], w[:] = 1, 2, 3
    for table in (model.Coefficients, model.Residuals, model.Diagnostics):
        for column in table.values():
            column[:] = 0
    model.Fitted[:] = 0
    same_fit(model, expected)
    assert model.Residuals == expected.Residuals


@pytest.mark.parametrize("distribution", ["normal", "poisson"])
@pytest.mark.parametrize("seed", range(3))
def test_order_of_columns_and_repeated_rows(distribution, seed):
    g = np.random.default_rng(seed)
    X, y, order, counts = g.normal(size=(60, 4)), g.poisson(4, 60), g.permutation(4), g.integers(0, 4, 60)
    model = fitglm(X, y, "quadratic", distribution=distribution, weights=counts)
    other = fitglm(X[:, order], y, "quadratic", distribution=distribution, weights=counts)
    for ours, theirs in zip(predict(model, X, nargout=2), predict(other, X[:, order], nargout=2)):
        assert_allclose(ours, theirs, rtol=1e-9)
    repeated = fitglm(X.repeat(counts, axis=0), y.repeat(counts), "quadratic", distribution=distribution)
    assert_allclose(model.Coefficients.Estimate, repeated.Coefficients.Estimate, rtol=1e-9)
    assert model.Deviance == pytest.approx(repeated.Deviance)
    if distribution == "poisson":
        same_fit(model, repeated)
        assert model.LogLikelihood == pytest.approx(repeated.LogLikelihood)


def test_pickles(T):
    link = [np.log, np.reciprocal, np.exp]
    model = oc.stepwiseglm(T.assign(Yield=T.Yield + 10), distribution="gamma", link=link, verbose=0)
    folds = oc.crossval(fitlm(T, "interactions"), kfold=3)
    before = (repr(model), model.Steps, model.Coefficients, oc.kfoldLoss(folds), folds.Trained[1].SSE)
    content = pickle.dumps((model, folds, model.Coefficients, estimator(model)))
    model, folds, table, _ = pickle.loads(content)
    assert (repr(model), model.Steps, table, oc.kfoldLoss(folds), folds.Trained[1].SSE) == before
    assert table.RowNames == model.CoefficientNames
    modules = {text for _, text, _ in pickletools.genops(content) if str(text).startswith("octstats")}
    assert modules <= {
        "octstats", "octstats.stored", "octstats.octave.cvpartition", "octstats.criteria._estimator",
        *(f"octstats._core.{name}" for name in ("struct", "partition", "scheme")),
    }  # fmt: skip


def test_leave_one_out_is_press(hald):
    X, y = with_ones(hald[0]), hald[1]
    hat = X @ np.linalg.pinv(X)
    press = np.mean(((y - hat @ y) / (1 - hat.diagonal())) ** 2)
    assert oc.kfoldLoss(oc.crossval(fitlm(*hald), "Leaveout", "on")) == pytest.approx(press)


def test_folds_keep_each_rows_offset_and_weight():
    X, y, offset, w = data("glm_X"), data("glm_counts").copy(), data("glm_offset"), data("medium_w")
    y, partition = np.where(np.arange(68) == 3, np.nan, y), oc.cvpartition(68, "KFold", 3)
    folds = oc.crossval(
        fitglm(X, y, distribution="poisson", offset=offset, weights=w), "CVPartition", partition
    )
    expected = np.empty(68)
    for number in (1, 2, 3):
        train, test = partition.training(number), partition.test(number)
        b = oc.glmfit(X[train], y[train], "poisson", offset=offset[train], weights=w[train])
        expected[test] = np.exp(with_ones(X[test]) @ b + offset[test])
        assert_allclose(folds.Trained[number - 1].Coefficients.Estimate, b)
    assert_allclose(oc.kfoldPredict(folds), np.delete(expected, 3))


@pytest.mark.parametrize("fit", [fitlm, lambda X, y: oc.stepwiselm(X, y, penter=0.3, verbose=0)])
def test_a_fold_is_blind_to_its_test_rows(fit, random):
    X, y, partition = random.normal(size=(60, 5)), random.normal(size=60), oc.cvpartition(60, "HoldOut", 0.4)
    train = partition.training()
    planted = np.where(train[:, None], X, X + np.outer(y, [9, 0, 0, 0, 9]))
    for own in (X, planted):
        fold = oc.crossval(fit(own, np.where(train, y, 3 * y)), "CVPartition", partition).Trained[0]
        assert fold.Formula == fit(X[train], y[train]).Formula
        same_fit(fold, fit(X[train], y[train]))


@pytest.mark.parametrize(
    "fit",
    [
        fitlm,
        lambda X, y: fitlm(X, y, intercept=False),
        lambda X, y: fitlm(X, y, "quadratic"),
        lambda X, y: fitglm(X, y, distribution="poisson"),
        lambda X, y: oc.stepwiselm(X, y, verbose=0),
    ],
)
def test_as_a_criterion(fit):
    X, y = script_data("X")[:, :4], script_data("counts")

    def by_hand(Xtrain, ytrain, Xtest, ytest):
        return np.sum((predict(fit(Xtrain, ytrain), Xtest) - ytest) ** 2)

    ours, theirs = (
        oc.sequentialfs(fun, X, y, cv=3, nfeatures=2, rng=1, nargout=2)[1]
        for fun in (estimator(fit(X, y)), by_hand)
    )
    assert_allclose(ours.Scores, theirs.Scores, rtol=1e-9)


def test_as_a_criterion_on_a_table_with_a_factor(T):
    X, train = T[["Soil", "Rain"]], np.arange(len(T)) % 3 > 0
    loss = estimator(fitlm(T, "interactions"))(X[train], T.Yield[train], X[~train], T.Yield[~train])
    errors = predict(fitlm(T[train], "Yield ~ Soil*Rain"), T[~train]) - T.Yield[~train]
    assert loss == pytest.approx(errors @ errors)


def test_plot_residuals(hald):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    model, ax = fitlm(*hald), pyplot.figure().subplots()
    raw = hald[1] - model.Fitted
    gaps = np.sort(raw) - np.median(raw)
    for kind, x, y in [
        ("fitted", model.Fitted, raw),
        ("caseorder", np.arange(1, 14), raw),
        ("lagged", raw[:-1], raw[1:]),
        ("probability", stats.norm.ppf(np.arange(0.5, 13) / 13), np.sort(raw)),
        ("symmetry", -gaps[:6], gaps[:6:-1]),
    ]:
        ax.clear()
        assert_allclose(oc.plotResiduals(model, kind, ax=ax).lines[0].get_data(), [x, y], atol=1e-12)
    ax.clear()
    bars = model.plotResiduals("ResidualType", "studentized", ax=ax).patches
    assert bars[0].get_x() == pytest.approx(model.Residuals.Studentized.min())
    assert sum(bar.get_height() * bar.get_width() for bar in bars) == pytest.approx(1)
    pyplot.close(ax.figure)


@pytest.mark.parametrize(
    ("name", "call", "kind", "piece"),
    [
        ("fitlm", lambda X, y: fitlm(X), TypeError, "needs the response y"),
        ("fitlm", lambda X, y: fitlm(y, X), ValueError, "swapped"),
        ("fitlm", lambda X, y: fitlm(X, y[1:]), ValueError, "13 rows but y has 12"),
        ("fitlm", lambda X, y: fitlm(X, y, "cubic"), ValueError, "'quadratic', not 'cubic'"),
        ("fitlm", lambda X, y: fitlm(X, y, "Weight", y), ValueError, "write 'Weights'"),
        ("fitlm", lambda X, y: fitlm(X, y, "Weights"), ValueError, "needs a value"),
        ("fitlm", lambda X, y: fitlm(X, y, "y ~ x5"), ValueError, "at character 5"),
        ("fitlm", lambda X, y: fitlm(X, y, "x1 ~ x2"), ValueError, "the response is given as each of"),
        ("fitlm", lambda X, y: fitlm(X, y, "~ y"), ValueError, "the response 'y' as a predictor"),
        ("fitlm", lambda X, y: fitlm(X, y, [[1, 0]]), ValueError, "whole powers from 0 in 5 columns"),
        ("fitlm", lambda X, y: fitlm(X, y, [[1e9, 0, 0, 0]]), ValueError, "passes the limit"),
        ("fitlm", lambda X, y: fitlm(np.tile(X, 60), y, "quadratic"), ValueError, "limit of 20,000 terms"),
        ("fitlm", lambda X, y: fitlm(X * 1e200, y, "y ~ x1^2"), ValueError, "affected: 'x1^2'"),
        ("fitlm", lambda X, y: fitlm(X, y, "y ~ x1 - 1", intercept=True), ValueError, "Intercept is true"),
        ("fitlm", lambda X, y: fitlm(X, y, "y ~ x1", predictor_vars=2), ValueError, "PredictorVars leaves"),
        ("fitlm", lambda X, y: fitlm(X, y, var_names=list("abcd")), ValueError, "must have 5 names"),
        ("fitlm", lambda X, y: fitlm(X, y, var_names=list("abcda")), ValueError, "two variables are called"),
        ("fitlm", lambda X, y: fitlm(X, y, exclude=0), ValueError, "counts from 1"),
        ("fitlm", lambda X, y: fitlm(X, y, exclude=[True]), ValueError, "1 values for 13 rows"),
        ("fitlm", lambda X, y: fitlm(X, y, exclude=y > 0), ValueError, "no row is left"),
        ("fitlm", lambda X, y: fitlm(X, y, "RobustOpts", "on"), ValueError, "statsmodels' RLM"),
        ("fitglm", lambda X, y: fitglm(X, y, binomial_size=200), ValueError, "for the binomial"),
        ("fitglm", lambda X, y: fitglm(X, y, distribution="binomial"), ValueError, "values from 0 to 1"),
        ("predict", lambda X, y: predict(fitlm(X, y), X[:, :2]), ValueError, "must have 4 columns"),
        ("predict", lambda X, y: predict(fitglm(X, y), X, offset=[1, 2]), ValueError, "Offset has 2"),
        (
            "predict",
            lambda X, y: fitglm(X, y, link=0).predict(X, prediction="observation"),
            ValueError,
            "identity",
        ),
        ("coefTest", lambda X, y: coefTest(fitlm(X, y), [1, 0]), ValueError, "each of 5 coefficients"),
        ("coefCI", lambda X, y: coefCI(X), TypeError, "a model of fitlm"),
        ("anova", lambda X, y: anova(fitlm(X, y), "components", 3), ValueError, "for type 3"),
        ("estimator", lambda X, y: estimator(fitlm(X, y, "y ~ x1*x2"))(X, y), ValueError, "its own columns"),
        ("estimator", lambda X, y: estimator(fitglm(X, y, offset=1))(X, y), ValueError, "Offset"),
    ],
)
def test_refusals(name, call, kind, piece, hald):
    assert_refused(lambda: call(*hald), kind, name, piece)
