"""Fits and deviances where the mean is far out, the data is wild, or the optimum is infinite."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special

from octstats import OctstatsWarning, criteria, fitglm, glmfit, glmval, mldivide, regress, ridge, stepwisefit
from octstats._models.glm import solver
from tests.recorded import data, with_ones
from tests.refusals import assert_refused


def test_a_gamma_fit_to_wild_data_finds_the_minimum():
    g = np.random.default_rng(3)
    X = np.column_stack([g.lognormal(20, 2, 200), g.integers(2015, 2024, 200)])
    y = g.lognormal(15, 2.5, 200)
    found = [
        criteria.deviance("gamma", "log")(X, y),
        glmfit(X, y, "gamma", link="log", nargout=2)[1],
        fitglm(X, y, distribution="gamma", link="log").Deviance,
    ]
    assert_allclose(found, 1124.34, atol=0.005)


@pytest.mark.parametrize(("distribution", "power"), [("gamma", 2), ("inverse gaussian", 3), ("poisson", 1)])
@pytest.mark.parametrize("seed", range(8))
def test_wild_data_solves_the_score_equations(distribution, power, seed):
    g = np.random.default_rng(seed)
    X, y = g.lognormal(0, 2, (200, 2)), g.lognormal(5, 2.5, 200)
    mu = np.exp(with_ones(X) @ glmfit(X, y, distribution, link="log"))
    terms = with_ones(X) * ((y - mu) * mu ** (1 - power))[:, None]
    assert (np.abs(terms.sum(axis=0)) < 1e-7 * np.abs(terms).sum(axis=0)).all()


def test_an_unconverged_fit_is_no_loss(monkeypatch):
    monkeypatch.setattr(solver.fit_glm, "__defaults__", (0, 1, None))
    with pytest.warns(OctstatsWarning, match="^deviance: a fit did not converge"):
        assert np.isnan(criteria.deviance("gamma", "log")(data("glm_X"), data("glm_positive")))


def exact_deviance(distribution, link, y, eta):
    mp = pytest.importorskip("mpmath").mp.clone()
    mp.dps, y, eta = 60, mp.mpf(y), mp.mpf(eta)
    if distribution == "binomial":
        success, failure = {
            "logit": lambda: (1 / (1 + mp.exp(-eta)), 1 / (1 + mp.exp(eta))),
            "probit": lambda: (mp.ncdf(eta), mp.ncdf(-eta)),
            "comploglog": lambda: (-mp.expm1(-mp.exp(eta)), mp.exp(-mp.exp(eta))),
            "loglog": lambda: (mp.exp(-mp.exp(eta)), -mp.expm1(-mp.exp(eta))),
        }[link]()
        own, other = (success, failure) if y else (failure, success)
        return float(-2 * (mp.log(own) if own < other else mp.log1p(-other)))
    mu = mp.exp(eta)
    units = {
        "poisson": lambda: 2 * (y * mp.log(y / mu) - y + mu),
        "gamma": lambda: 2 * ((y - mu) / mu - mp.log(y / mu)),
        "inverse gaussian": lambda: (y - mu) ** 2 / (y * mu**2),
        "normal": lambda: (y - mu) ** 2,
    }
    return float(units[distribution]())


@pytest.mark.parametrize(
    ("distribution", "link", "response", "answers"),
    [
        *(("binomial", link, "glm_binary", (0, 1)) for link in ("logit", "probit", "loglog", "comploglog")),
        ("poisson", "log", "glm_counts", (3,)),
        *((name, "log", "glm_positive", (3,)) for name in ("gamma", "inverse gaussian", "normal")),
    ],
)
def test_the_deviance_of_a_far_row_is_not_capped(distribution, link, response, answers):
    X, y = data("glm_X")[:, :1], data(response)
    b = glmfit(X, y, distribution, link=link, options={"TolX": 0})
    for eta in (-35_000, -300, -40, 5, 40, 300, 600 if "loglog" in link else 35_000):
        for answer in answers:
            loss = criteria.deviance(distribution, link)(X, y, [[(eta - b[0]) / b[1]]], [answer])
            assert loss == pytest.approx(
                exact_deviance(distribution, link, answer, eta), rel=1e-7, abs=1e-300
            )


@pytest.mark.parametrize(("distribution", "link"), [("poisson", 1), ("gamma", -1), ("inverse gaussian", 1)])
def test_a_row_that_the_model_rules_out_costs_infinitely(distribution, link):
    x, y, far = [1, 2, 3, 4], [2, 3, 5, 6], [[100 if link == -1 else -100]]
    assert criteria.deviance(distribution, link)(x, y, far, [1]) == np.inf


def test_a_far_training_row_pulls_a_probit_fit_with_its_true_force(random):
    x = np.append(random.normal(size=3000), -12)
    y = np.append(x[:-1] + random.normal(size=3000) / 2 > 0, True)
    b = glmfit(x, y, "binomial", link="probit")
    best = optimize.minimize(lambda c: -special.log_ndtr((2 * y - 1) * (c[0] + c[1] * x)).sum(), [0, 1])
    assert b[0] + b[1] * x[-1] < -12
    assert_allclose(b, best.x, atol=1e-5)


@pytest.mark.parametrize("link", ["logit", "probit", "loglog", "comploglog"])
def test_a_separated_group_is_predicted_a_millionth_from_its_class(link):
    x, y = [0, 0, 0, 0, 1, 1], [0, 1, 1, 1, 0, 0]
    losses = [criteria.deviance("binomial", link)(x, y, [[own]], [1]) for own in (0, 1)]
    assert_allclose(losses, -2 * np.log([(3 - 2e-6) / 4, 1e-6]), rtol=1e-9)


def test_a_separated_poisson_group():
    loss = criteria.deviance("poisson")([0, 0, 1, 1], [2, 4, 0, 0], [[1]], [1])
    assert loss == pytest.approx(2 * (np.log(1e6) - 1 + 1e-6), rel=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_a_separated_loss_depends_only_on_the_span(seed):
    g = np.random.default_rng(seed)
    X = g.lognormal(size=(300, 12)) * (g.random((300, 12)) < np.geomspace(1, 0.015, 12))
    y = (X[:, 0] + g.normal(size=300) > 1.5) | (X[:, -2:] > 0).any(axis=1)
    X[:2, -2:], y[:2], X[-1, -1], y[-1] = np.eye(2), True, 2, False
    mixed, criterion = X @ np.linalg.qr(g.normal(size=(12, 12)))[0] + 3, criteria.deviance("binomial")
    assert criterion.learner.fit(X[:240], 1.0 * y[:240]).status == "separated"
    losses = [criterion(own[:240], y[:240], own[240:], y[240:]) for own in (X, mixed)]
    assert losses[0] == pytest.approx(losses[1], rel=1e-8)


@pytest.mark.parametrize("link", ["logit", "comploglog"])
def test_a_far_row_on_its_own_side_is_no_separation(link):
    x, y = [-1, -1, -1, 1, 1, 1, 10_000 if link == "logit" else 50], [0, 0, 1, 0, 1, 1, 1]
    loss = criteria.deviance("binomial", link)(x, y, [[1]], [1])
    assert loss == pytest.approx(-2 * np.log(2 / 3), rel=1e-9)


def test_weights_of_the_criterion_repeat_rows(random):
    X, y, counts = data("glm_X"), data("glm_counts"), random.integers(0, 4, 68)
    criterion = criteria.deviance("poisson")
    loss = criterion.loss_of_fit(criterion.learner.fit(X, y, 1.0 * counts), X, y, 1.0 * counts)
    assert loss == pytest.approx(criterion(X.repeat(counts, axis=0), y.repeat(counts)), rel=1e-10)


def test_a_links_functions_may_give_columns_and_are_named_for_other_shapes():
    X, y = data("glm_X"), data("glm_counts")
    columns = [lambda values, f=f: f(values)[:, None] for f in (np.log, np.reciprocal, np.exp)]
    b = glmfit(X, y, "poisson", link=columns)
    assert_allclose(glmval(b, X, columns), np.exp(with_ones(X) @ glmfit(X, y, "poisson")), rtol=1e-5)
    assert_allclose(glmfit(X, y, link=[np.copy, lambda mu: 1, np.copy]), regress(y, with_ones(X)))
    for place, field in enumerate(("Link", "Derivative", "Inverse")):
        link = [*columns[:place], lambda values: np.outer(values, values), *columns[place + 1 :]]
        piece = f"the link's {field} function must have a value for each of 68 rows"
        assert_refused(lambda own=link: glmfit(X, y, "poisson", link=own), ValueError, "glmfit", piece)
    assert_refused(lambda: glmval(b, X, link), ValueError, "glmval", piece)


def test_binomial_size_of_glmval():
    assert_allclose(glmval([0, 1], [0, np.log(3)], "logit", "BinomialSize", 10), [5, 7.5])
    assert_refused(
        lambda: glmval([0, 1], [0], "logit", size=1, binomial_size=2), ValueError, "glmval", "one of"
    )


def test_r_squared_needs_a_constant_in_the_span(hald):
    X, y = hald
    with pytest.warns(OctstatsWarning, match="^regress: R squared.*no constant column"):
        regress(y, X, nargout=5)
    regress(y, X, nargout=4)
    halves = np.column_stack([X, np.arange(13) < 6, np.arange(13) >= 6])
    assert_allclose(regress(y, halves, nargout=5)[4], regress(y, with_ones(halves[:, :5]), nargout=5)[4])


ON_PANDAS = {
    "regress": lambda X, y: regress(y, X),
    "ridge": lambda X, y: ridge(y, X, 1),
    "glmfit": lambda X, y: glmfit(X, y),
    "glmfit, weights": lambda X, y: glmfit(X, X.a, weights=y),
    "stepwisefit": lambda X, y: stepwisefit(X, y),
    "fitglm": lambda X, y: fitglm(X, y),
    "fitglm, offset": lambda X, y: fitglm(X, offset=y),
    "glmval": lambda X, y: glmval(np.ones(5), X, "log", offset=y),
    "mldivide": mldivide,
}


@pytest.mark.parametrize("case", ON_PANDAS)
def test_pandas_arguments(case, hald):
    pd = pytest.importorskip("pandas")
    X, y = pd.DataFrame(hald[0], columns=list("abcd")), pd.Series(hald[1])
    call, name = ON_PANDAS[case], case.partition(",")[0]
    assert_refused(lambda: call(X, y.sort_values()), ValueError, name, "same row labels in different orders")
    assert_refused(lambda: call(X.assign(c=pd.Timestamp(0)), y), TypeError, name, "'c'")
    if name not in ("glmval", "mldivide"):
        assert_refused(lambda: call(X.assign(c=np.inf), y), ValueError, name, "affected: 'c'")


@pytest.mark.parametrize(("seed", "far"), [(4, 16), (11, 20)])
def test_a_coefficient_that_only_far_rows_feel_does_not_keep_a_fit_from_converging(seed, far):
    g = np.random.default_rng(seed)
    x = np.append(g.normal(size=200), [-far, -far - 1])
    y, rare = x + g.logistic(size=202) / 2 > 0, np.append(np.zeros(200), [1, -1])
    separating, criterion = y & (np.arange(202) < 9), criteria.deviance("binomial")
    loss = criterion(np.column_stack([x + rare, x - rare, separating]), y)
    assert loss == pytest.approx(criterion(np.column_stack([x, separating]), y), rel=1e-9)


def test_an_optimum_on_the_edge_of_the_range():
    x, y = [0, 0, 0, 1, 1], [2, 4, 9, 0, 0]
    loss = criteria.deviance("poisson", "identity")(x, y)
    assert loss == pytest.approx(2 * np.log(np.divide(y[:3], 5)) @ y[:3] + 4e-6, rel=1e-9)
