"""Extreme units, and the calls that a ported script makes in its own way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import octstats as oc
from octstats import OctstatsWarning, fitglm, fitlm, stepwiselm
from octstats.criteria import estimator
from tests.recorded import with_ones
from tests.refusals import assert_refused


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_tests_do_not_depend_on_the_units_of_a_column(hald, unit):
    X, y = hald

    def figures(X, unit):
        m, stats = fitlm(X, y), oc.glmfit(X, y, "gamma", nargout=3)[2]
        bounds = oc.regress(y, with_ones(X), nargout=2)[1][1:] * unit
        return [m.Coefficients.tStat, m.coefTest(), stats.t, stats.coeffcorr, bounds]

    for own, usual in zip(figures(X * unit, unit), figures(X, 1)):
        assert_allclose(own, usual, rtol=1e-7)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
@pytest.mark.parametrize("name", ["fitlm", "fitglm", "stepwiselm", "stepwisefit", "glmfit", "regress"])
def test_a_response_that_cannot_be_squared_is_refused(hald, name, unit):
    data = [hald[0], hald[1] * unit][:: -1 if name == "regress" else 1]
    nargout = 2 if name in ("glmfit", "regress") else 1
    assert_refused(lambda: getattr(oc, name)(*data, nargout=nargout), ValueError, name, "change its units")


def test_polynomials_by_name(hald):
    X, y = hald[0][:, :2], hald[1]
    assert fitlm(X, y, "poly13").Formula == "y ~ 1 + x1 + x2 + x1:x2 + x2^2 + x1:x2^2 + x2^3"
    assert_allclose(fitlm(X, y, "poly30").Coefficients.Estimate, np.polyfit(X[:, 0], y, 3)[::-1])
    assert stepwiselm(X, y, upper="Poly21", verbose=0).Steps.Upper == "y ~ 1 + x1 + x2 + x1:x2 + x1^2"
    assert_refused(lambda: fitlm(X, y, "poly2"), ValueError, "fitlm", "each of the 2 predictors")
    assert_refused(lambda: fitlm(np.eye(30), np.ones(30), "poly" + "9" * 30), ValueError, "fitlm", "limit")
    assert_refused(lambda: estimator(fitlm(X, y, "poly11")), ValueError, "estimator", "tied to its own")


def test_a_formula_may_call_a_named_response_y(hald, pd):
    X, heat = hald[0], pd.Series(hald[1], name="heat")
    for name in ("y", "heat"):
        assert fitlm(X, heat, f"{name} ~ x1").Formula == f"{name} ~ 1 + x1"
    assert fitlm(pd.DataFrame(X), heat.rename(0)).ResponseName == "y"


def test_a_bare_categorical_is_a_factor_or_a_binomial_response(pd):
    year, y = pd.Categorical([70, 70, 76, 76, 82, 82]), [1, 3, 9, 11, 4, 6]
    m = fitlm(year, y)
    assert_allclose(m.Coefficients.Estimate, [2, 8, 3])
    assert_allclose(m.predict(year), [2, 2, 10, 10, 5, 5])
    sick = pd.Categorical(["yes", "no", "yes", "yes", None], ["no", "yes"])
    m = fitglm(np.arange(5), sick, "constant", distribution="binomial")
    assert_allclose(m.Coefficients.Estimate, np.log(3))
    assert_refused(lambda: oc.glmfit([1, 2], ["yes", "no"], "binomial"), TypeError, "glmfit", "y == 'yes'")


def test_a_named_column_is_not_taken_for_a_row(pd):
    table = pd.DataFrame({"a": [5, 1, 2], "b": [1, 2, 3], "c": [0, 4, 1], "y": [2, 4, 6]})
    assert_allclose(fitlm(table, "y ~ b").predict(table.b), [2, 4, 6])


def test_a_factor_without_an_intercept_keeps_its_reference_and_says_so():
    level, y = np.repeat([1, 2, 3], 2), [1, 3, 9, 11, 4, 6]
    with pytest.warns(OctstatsWarning, match="first level of 'x1' .* held at 0.* dummyvar"):
        assert_allclose(fitlm(level, y, "y ~ x1 - 1", categorical_vars=1).Fitted, [0, 0, 10, 10, 5, 5])
    assert_allclose(fitlm(oc.dummyvar(level), y, intercept=False).Coefficients.Estimate, [2, 10, 5])


def test_a_search_stays_within_an_upper_model_that_has_no_intercept(hald):
    assert stepwiselm(*hald, upper="y ~ x1 + x2 - 1", verbose=0).Formula == "y ~ x1 + x2 - 1"
    assert_refused(
        lambda: stepwiselm(*hald, "y ~ x1", upper="y ~ x1 - 1"), ValueError, "stepwiselm", "the intercept"
    )


def test_a_search_that_has_nothing_to_test_against_says_so(hald):
    with pytest.warns(OctstatsWarning, match="13 coefficients on 13 rows"):
        stepwiselm(*hald, "quadratic", verbose=0)


def test_a_criterion_drops_no_weights_and_no_factor(hald, pd):
    X, y = hald
    assert_refused(lambda: estimator(fitlm(X, y, weights=y)), ValueError, "estimator", "Weights")
    table = pd.DataFrame({"code": np.arange(13) % 3, "flag": y > 90})
    criterion = estimator(fitlm(table, y, categorical_vars="code"))
    with pytest.raises(ValueError, match="text, bool or categorical"):
        criterion(table, y, table, y)


def test_a_terms_matrix_may_be_one_row(hald, pd):
    table = pd.DataFrame(np.column_stack(hald), columns=list("abcdy"))
    assert stepwiselm(table, [0, 0, 0, 0, 0], nsteps=1, verbose=0).Formula == "y ~ 1 + d"


def test_a_column_that_adds_no_rank_leaves_without_a_p_value(hald, capsys):
    oc.stepwisefit(with_ones(hald[0]), hald[1], inmodel=1)
    assert "removed column 1, p=NaN" in capsys.readouterr().out


def test_a_wild_first_step_is_not_trusted():
    b = oc.glmfit([0, 0, 1, 1], [1, 3, 6, 10], "poisson", "B0", [-5, 0])
    assert_allclose(b, np.log([2, 4]))


def test_anova_takes_the_singular(hald):
    assert fitlm(*hald).anova("component") == fitlm(*hald).anova()


def test_columns_that_are_labelled_by_numbers(hald, pd):
    table = pd.DataFrame(np.column_stack(hald))
    for option in ("CategoricalVars", "PredictorVars", "ResponseVar"):
        assert_refused(lambda option=option: fitlm(table, option, [1]), ValueError, "fitlm", "or a label")
    assert fitlm(table, "PredictorVars", table.columns[[1]]).PredictorNames == ["1"]
    kept = oc.stepwisefit(table.iloc[:, :4], hald[1], keep=table.columns[[3]], display="off", nargout=4)[3]
    assert kept.tolist() == [True, True, False, False]
