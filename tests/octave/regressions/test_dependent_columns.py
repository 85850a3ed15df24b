"""Comparing models of which many columns add no rank, as a factor with rare levels makes them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import octstats as oc
from octstats._models.glm.likelihood import Likelihood
from octstats._models.glm.regression import Glm, Responses
from octstats._search.moves import Moves, changed
from octstats.criteria._submodels import Submodels


def tangled(g, rows):
    """Small whole numbers, so that each column that depends on others does so exactly."""
    plain, level = g.integers(-9, 10, (rows, 6)), g.integers(0, 9, rows)
    dummies = level[:, None] == np.arange(9)
    extras = [plain[:, :2].sum(axis=1), plain[:, 3], 0 * level, 0 * level + 7]
    return np.column_stack([dummies, dummies * plain[:, :1], plain, *extras]).astype(float)


def by_svd(X, y, weights, intercept):
    roots = np.sqrt(weights)
    A = np.column_stack([np.ones(len(y)) * intercept, X]) * roots[:, None]
    b, _, rank, _ = np.linalg.lstsq(A, y * roots, 1e-10)
    return np.square(y * roots - A @ b).sum(), rank


@pytest.mark.parametrize("seed", range(24))
def test_each_move_has_the_error_and_rank_of_its_own_fit(seed):
    g = np.random.default_rng(seed)
    rows, intercept = (14, 40, 90)[seed % 3], bool(seed % 2)
    X, y, weights = tangled(g, rows), g.normal(size=rows), g.integers(1, 4, rows) ** (seed // 2 % 2) * 1.0
    blocks = [np.arange(9), np.arange(9, 14), np.arange(14, 18), *np.arange(18, 28)[:, None]]
    units = 2.0 ** g.integers(-60, 60, X.shape[1])
    glm = Glm(Likelihood("normal", "identity"), intercept, shortest=False)
    models = Submodels(glm, X * units, Responses.of(y, weights), True)
    for _ in range(4):
        selected = np.repeat(g.random(len(blocks)) < 0.6, list(map(len, blocks)))
        now = models.standing(selected)
        assert_allclose(now, by_svd(X[:, selected], y, weights, intercept), 1e-8, 1e-12)
        expected = [by_svd(X[:, changed(selected, block)], y, weights, intercept) for block in blocks]
        assert_allclose(np.transpose(models.after(selected, now, Moves.of(blocks))), expected, 1e-8, 1e-12)


def test_the_difference_of_two_near_columns_adds_no_rank():
    g = np.random.default_rng(0)
    a, small, other, y = g.normal(size=(4, 50))
    b = a + 1e-6 * small
    models = Submodels(
        Glm(Likelihood("normal", "identity")), np.column_stack([a, b, b - a, other]), Responses.of(y), True
    )
    selected = np.array([True, True, False, False])
    assert models.after(selected, models.standing(selected), Moves.of([np.array([2, 3])])).rank == [4]


@pytest.mark.filterwarnings("ignore:.*add no rank")
@pytest.mark.parametrize("distribution", ["normal", "gamma"])
def test_each_step_on_cars_agrees_with_a_fit_of_its_own(distribution):
    pytest.importorskip("pandas")
    cars = oc.rmmissing(oc.readtable("carsmall.csv"))[["Mfg", "Origin", "Weight", "Model_Year", "MPG"]]
    history = oc.stepwiseglm(
        cars, "MPG ~ Mfg*Weight + Origin*Model_Year", distribution=distribution, verbose=0
    ).Steps.History
    assert len(history.Action) > 3
    terms = history.TermName[0]
    for action, name, rank, deviance in zip(history.Action, history.TermName, history.DF, history.Deviance):
        terms += {"Start": "", "Add": f" + {name}", "Remove": f" - {name}"}[action]
        own = oc.fitglm(cars, f"MPG ~ {terms}", distribution=distribution)
        assert (rank, deviance) == (own.NumEstimatedCoefficients, pytest.approx(own.Deviance))
