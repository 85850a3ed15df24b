import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import octstats as oc
from octstats import OctstatsWarning, stepwisefit, stepwiseglm, stepwiselm
from octstats._models.glm.regression import Glm
from octstats._search.moves import Moves
from octstats._search.stepwise import Standing, TermPlan, stepwise
from tests.refusals import assert_refused
from tests.stepwise_loop import chi_squared_test, f_test, stepwise_loop


def test_hald(hald, capsys):
    assert stepwiselm(*hald).Formula == "y ~ 1 + x1 + x4"
    first, second = capsys.readouterr().out.splitlines()
    assert first == "1. Adding x4, FStat = 22.7985, pValue = 0.0005762318"
    assert second.startswith("2. Adding x1, ")
    steps = stepwiselm(*hald, "Criterion", "bic").Steps
    assert capsys.readouterr().out.splitlines()[3:] == ["4. Removing x4, BIC = 64.0072"]
    assert steps.History.Action.tolist() == ["Start", "Add", "Add", "Add", "Remove"]
    assert steps.History.TermName.tolist() == ["1", "x4", "x1", "x2", "x4"]
    assert (steps.Start, steps.Criterion, steps.PEnter, steps.PRemove) == ("y ~ 1", "bic", 0, 0.01)


def test_verbose(hald, capsys):
    stepwiselm(*hald, verbose=0)
    stepwiselm(*hald, "y ~ x1 + x2", upper="linear", verbose=2)
    lines = capsys.readouterr().out.splitlines()
    assert [line.split(" is ")[0] for line in lines] == [
        *(f"   pValue for {move}" for move in ("adding x3", "adding x4", "removing x1", "removing x2")),
        "No terms to add to or remove from initial model.",
    ]
    assert float(lines[1].split()[-1]) == pytest.approx(0.2054, abs=5e-5)


def problem(seed):
    """A factor, a variable that two others make needless, and interactions."""
    g = np.random.default_rng(seed)
    X, level = g.normal(size=(150, 5)), g.integers(0, 3, 150)
    X[:, 2] = X[:, 0] + X[:, 1] + g.normal(size=150) / 2
    signal = X[:, 0] + X[:, 1] + X[:, 0] * X[:, 3] / 2 + X[:, 3] / 2 + (level == 1) * (1 + X[:, 1]) / 2
    blocks = [*X.T[:, :, None], 1.0 * (level[:, None] == [1, 2])]
    return np.column_stack([X, level]), blocks, signal, g


def assert_same_steps(model, expected, column=None):
    history = model.Steps.History
    assert history.TermName[1:].tolist() == [":".join(f"x{v + 1}" for v in term) for term, _ in expected]
    doubts = [doubt for _, doubt in expected]
    if column is None:
        assert_allclose(history.pValue[1:], doubts, rtol=1e-6)
    else:
        assert_allclose(np.abs(np.diff(history[column])), np.abs(doubts), rtol=1e-6)


@pytest.mark.parametrize(
    ("criterion", "column", "doubt", "enter", "remove"),
    [
        ("sse", None, f_test, 0.05, 0.1),
        ("aic", "AIC", lambda small, large: large.aic - small.aic, 0, 0.01),
        ("bic", "BIC", lambda small, large: large.bic - small.bic, 0, 0.01),
        ("rsquared", "Rsquared", lambda small, large: small.rsquared - large.rsquared, -0.1, -0.05),
        ("adjrsquared", "AdjRsquared", lambda small, large: small.rsquared_adj - large.rsquared_adj, 0, 0.05),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_stepwiselm_against_a_loop(criterion, column, doubt, enter, remove, seed):
    sm = pytest.importorskip("statsmodels.api")
    X, blocks, signal, g = problem(seed)
    y, w = signal + g.normal(size=150), g.uniform(0.5, 2, 150) if seed % 2 else np.ones(150)
    start, terms = ("linear", [(v,) for v in range(6)]) if seed > 1 else ("constant", [])
    model = stepwiselm(X, y, start, criterion=criterion, weights=w, categorical_vars=6, verbose=0)
    expected = stepwise_loop(blocks, lambda A: sm.WLS(y, A, w).fit(), terms, enter, remove, doubt=doubt)
    assert_same_steps(model, list(expected), column)
    assert model.Coefficients == oc.fitlm(X, y, model.Formula, weights=w, categorical_vars=6).Coefficients


def _deviance_f_test(small, large):
    from scipy import stats

    dimensions = small.df_resid - large.df_resid
    F = (small.deviance - large.deviance) / dimensions / (large.deviance / large.df_resid)
    return stats.f.sf(F, dimensions, large.df_resid)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.filterwarnings("ignore:stepwiseglm. without an intercept")
@pytest.mark.parametrize("case", ["binomial", "poisson", "poisson, aic", "poisson, no intercept", "gamma"])
def test_stepwiseglm_against_a_loop(case):
    sm = pytest.importorskip("statsmodels.api")
    X, blocks, signal, g = problem(1)
    distribution, w, offset = case.partition(",")[0], g.integers(1, 3, 150), g.normal(size=150) / 3
    y, family = {
        "binomial": (signal + g.logistic(size=150) > 0, sm.families.Binomial()),
        "poisson": (g.poisson(np.exp(signal / 3 + offset)), sm.families.Poisson()),
        "gamma": (g.gamma(4, np.exp(signal / 3 + offset)), sm.families.Gamma(sm.families.links.Log())),
    }[distribution]
    options = {"distribution": distribution, "weights": w, "offset": offset, "categorical_vars": 6}
    options |= {"link": "log" if case == "gamma" else None, "intercept": "no" not in case.split()}
    by_aic = "aic" in case
    model = stepwiseglm(X, y, criterion="aic" if by_aic else None, verbose=0, **options)

    def fit(A):
        A = A if options["intercept"] else A * (np.arange(A.shape[1]) > 0)
        return sm.GLM(1.0 * y, A, family, offset=offset, var_weights=w).fit(tol=1e-12)

    if by_aic:
        expected = stepwise_loop(blocks, fit, (), 0, 0.01, doubt=lambda small, large: large.aic - small.aic)
    else:
        expected = stepwise_loop(blocks, fit, doubt=_deviance_f_test if case == "gamma" else chi_squared_test)
    assert_same_steps(model, list(expected), "AIC" if by_aic else None)


@pytest.mark.parametrize("distribution", ["normal", "poisson"])
def test_the_search_does_not_refit(distribution, monkeypatch):
    X, _, signal, g = problem(0)
    fits, y = [], g.poisson(np.exp(1 + signal / 3))
    for kind in (Glm, type(oc.criteria.least_squares().learner)):
        monkeypatch.setattr(kind, "fit", lambda *arguments, own=kind.fit: fits.append(0) or own(*arguments))
    model = stepwiseglm(X, y, "linear", distribution=distribution, categorical_vars=6, verbose=0)
    assert len(model.Steps.History.Action) > 3
    assert len(fits) <= 2


def test_a_product_waits_for_its_parts_and_holds_them(random):
    X = random.normal(size=(200, 2))
    X = np.vstack([X, X * [1, -1], X * [-1, 1], -X])
    y = X[:, 0] * X[:, 1] + np.tile(random.normal(size=200), 4)
    assert stepwiselm(X, y, verbose=0).Formula == "y ~ 1"
    assert stepwiselm(X, y, "interactions", verbose=0).Formula == "y ~ 1 + x1 + x2 + x1:x2"
    assert stepwiselm(X, y, upper="y ~ x1:x2", verbose=0).Formula == "y ~ 1 + x1:x2"
    assert stepwiselm(X, y, lower="linear", verbose=0).Formula == "y ~ 1 + x1 + x2 + x1:x2"
    assert (
        stepwiselm(X, X[:, 0] ** 2 + y, "purequadratic", upper="purequadratic", verbose=0).Formula
        == "y ~ 1 + x1 + x1^2"
    )


def test_copies_constants_and_exact_fits(hald):
    X, y = np.column_stack([hald[0], hald[0][:, 3], np.full(13, 0.1)]), hald[1]
    assert stepwiselm(X, y, verbose=0).Formula == "y ~ 1 + x1 + x4"
    history = stepwiselm(X, y, "linear", upper="linear", verbose=0).Steps.History
    assert history.delDF[1:3].tolist() == [0, 0]
    for start in ("constant", "y ~ x1 + x2 + x3"):
        for criterion in ("sse", "aic"):
            model = stepwiselm(X, X[:, 0] + 9 * X[:, 1], start, criterion=criterion, verbose=0)
            assert model.Formula == "y ~ 1 + x1 + x2"
    assert stepwiselm(X, np.full(13, 0.3), verbose=0).Formula == "y ~ 1"


def test_a_factor_is_tested_by_the_rank_that_it_adds(random):
    level = np.arange(60) % 4
    X, y = np.column_stack([level == 3, level]), level + random.normal(size=60)
    with pytest.warns(OctstatsWarning, match="rank 4 but 5"):
        model = stepwiselm(X, y, lower="y ~ x1", upper="linear", categorical_vars=2, nsteps=1, verbose=0)
    assert model.Steps.History.delDF[1] == 2


def test_an_empty_cell_costs_no_degree_of_freedom(random):
    a, b = np.arange(80) % 3, np.arange(80) % 4 // 2
    X = np.column_stack([a, b * (a < 2)])
    y = X.prod(axis=1) + random.normal(size=80) / 4
    with pytest.warns(OctstatsWarning, match="rank 5 but 6"):
        model = stepwiselm(X, y, "linear", categorical_vars=[1, 2], verbose=0)
    assert model.Steps.History.delDF[1:].tolist() == [1]


def test_p_values_that_underflow_still_rank_the_terms(random):
    y = random.normal(size=5000)
    X = y[:, None] + random.normal(size=(5000, 3)) * [0.3, 0.1, 0.2]
    history = stepwiselm(X, y, nsteps=1, verbose=0).Steps.History
    assert (history.TermName[1], history.pValue[1]) == ("x2", 0)


@pytest.mark.parametrize("seed", range(3))
def test_units_and_order_change_nothing(seed):
    X, _, signal, g = problem(seed)
    y, order = signal + g.normal(size=150), g.permutation(6)
    other = stepwiselm((X * np.geomspace(1e-6, 1e6, 6) + 1)[:, order], y * 1e-9, verbose=0)
    assert_allclose(other.Fitted * 1e9, stepwiselm(X, y, verbose=0).Fitted, rtol=1e-6)


def test_aic_driven_to_the_last_degree_of_freedom_warns(random):
    with pytest.warns(OctstatsWarning, match="^stepwiselm: aic chose .* almost no residual freedom"):
        stepwiselm(
            random.normal(size=(20, 60)), random.normal(size=20), upper="linear", criterion="aic", verbose=0
        )


def test_a_search_that_would_go_round_ends():
    class Fickle:
        tie = 0

        def after(self, selected, now, moves):
            return Standing(np.ones(1), np.array([1 - now.rank]))

        def doubts(self, smaller, larger):
            return np.array([0.5])

    plan = TermPlan(
        Moves.singles(np.arange(1)), np.array([False]), np.array([True]), np.empty((0, 2), int), 1, 0, 9
    )
    assert [found.adding for found in stepwise(Fickle(), plan, Standing(1, 0))] == [True]


def test_stepwisefit_on_hald(hald, capsys):
    b, se, pval, inmodel, stats, following, history = stepwisefit(*hald, nargout=7)
    assert_allclose(b, [1.4400, 0.4161, -0.4100, -0.6140], atol=5e-5)
    assert (inmodel.tolist(), following) == ([True, False, False, True], 0)
    assert capsys.readouterr().out.splitlines()[:4] == [
        "Initial columns included: none",
        "Step 1, added column 4, p=0.000576232",
        "Step 2, added column 1, p=1.10528e-06",
        "Final columns included: 1 4",
    ]
    assert_array_equal(history["in"], [[0, 0, 0, 1], [1, 0, 0, 1]])
    assert_allclose(history.B.T, [[0, 0, 0, np.polyfit(hald[0][:, 3], hald[1], 1)[0]], b * inmodel])
    assert_allclose(stats.yr, hald[1] - stats.intercept - hald[0] @ (b * inmodel))
    scaled = stepwisefit(*hald, scale="on", display="off", nargout=3)
    deviations = hald[0].std(axis=0, ddof=1)
    assert_allclose(scaled, [b * deviations, se * deviations, pval])


def test_stepwisefit_options(hald):
    def chosen(*pairs, X=hald[0]):
        results = stepwisefit(X, hald[1], "Display", "off", *pairs, nargout=6)
        return (np.flatnonzero(results[3]) + 1).tolist(), results[5]

    assert chosen("MaxIter", 1) == ([4], 1)
    assert chosen("MaxIter", 0) == ([], 4)
    assert chosen("Keep", 4) == ([1, 2], 0)
    assert chosen("PEnter", 0.06) == ([1, 2], 0)
    assert chosen("PEnter", 0.25) == ([1, 2, 4], 0)
    assert chosen("PRemove", 1e-4) == ([], 0)
    assert chosen("InModel", [1, 2, 3], "Keep", [3]) == ([1, 2, 3], 0)
    b, se, pval = stepwisefit(
        np.column_stack([hald[0], hald[0][:, 0] + 5]), hald[1], display="off", nargout=3
    )
    assert_array_equal([b[4], se[4], pval[4]], [0, np.nan, np.nan])


@pytest.mark.parametrize(
    ("options", "piece"),
    [
        ({"penter": 0.2, "premove": 0.1}, "PEnter (0.2) must be at most PRemove (0.1)"),
        ({"penter": 0.1, "premove": 0.2, "criterion": "rsquared"}, "must be at least PRemove"),
        ({"penter": 5}, "from 0 to 1"),
        ({"lower": "quadratic", "upper": "interactions"}, "Lower has the term 'x1^2', which Upper lacks"),
        ({"upper": "y ~ x1 +"}, "at character 9"),
        ({"verbose": 3}, "0, 1 or 2"),
        ({"nsteps": 1.5}, "whole number"),
    ],
)
def test_refusals(options, piece, hald):
    assert_refused(lambda: stepwiselm(*hald, **options), ValueError, "stepwiselm", piece)
