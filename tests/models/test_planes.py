"""The linear SVM's solver, held to the conditions that define a solution."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from octstats._models.svm import hinge, support
from octstats._models.svm.planes import Sample, basic_multipliers, find_planes
from tests import hard_data


def sample_of(X, y, bounds=1.0, share=0.5):
    return Sample(X, np.where(y > np.quantile(y, share), 1.0, -1.0), np.broadcast_to(bounds, len(y)).copy())


def solved(sample):
    (planes,) = find_planes([sample], np.arange(sample.X.shape[1])[None])
    return [part[0] for part in planes]


def assert_optimal(sample, beta, bias, alpha, tolerance=1e-6):
    """Feasible multipliers that give beta, with a dual objective that meets the primal one."""
    X, signs, bounds = sample
    loss = bounds @ np.maximum(1 - signs * (X @ beta + bias), 0)
    assert ((alpha >= 0) & (alpha <= bounds * (1 + 1e-9))).all()
    assert abs(alpha @ signs) <= tolerance * alpha.sum()
    centred = X - np.median(X, axis=0)
    assert (abs((alpha * signs) @ centred - beta) <= tolerance * (alpha @ abs(centred) + alpha.sum())).all()
    assert_allclose(beta @ beta / 2 + loss, alpha.sum() - beta @ beta / 2, rtol=tolerance)


@pytest.mark.parametrize("family", hard_data.FAMILIES)
@pytest.mark.parametrize("share", [0.5, 0.2])
def test_hard_data_is_solved(family, share):
    random = np.random.default_rng(3)
    X, y = family(random)
    for bounds in (0.01, 1, np.exp(random.normal(size=len(y)))):
        sample = sample_of(X, y, bounds, share)
        assert_optimal(sample, *solved(sample))


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize("shape", [(4000, 3), (300, 40), (20, 300)])
def test_any_shape_and_unit(shape, scale):
    random = np.random.default_rng(0)
    X = random.normal(size=shape)
    sample = sample_of(scale * X, X[:, 0] + random.normal(size=len(X)), share=0.4)
    assert_optimal(sample, *solved(sample))


def test_wide_data_with_a_copied_row_and_a_huge_column():
    X = np.random.default_rng(0).normal(size=(15, 60))
    X[1], X[:, 3] = X[0], 1e6 * X[:, 3]
    sample = sample_of(X, X[:, 5])
    assert_optimal(sample, *solved(sample), tolerance=1e-5)


@pytest.mark.parametrize("shape", [(60, 45), (30, 40), (20, 300)])
@pytest.mark.parametrize("bound", [0.01, 1, np.inf])
def test_guesses_solve_ordinary_wide_data(shape, bound):
    random = np.random.default_rng(0)
    X = 5 + random.normal(size=shape)
    X[1] = X[0]
    sample = sample_of(X, X[:, 0], bound * random.uniform(0.5, 2, len(X)), 0.3)
    plane = support.guess_plane(*sample)
    assert plane is not None
    assert_optimal(sample._replace(bounds=np.minimum(sample.bounds, 100)), *plane)


@pytest.mark.parametrize("guesses", [1, 2, 3, 40])
def test_wide_choices_are_solved_whether_or_not_the_guesses_settle(guesses, monkeypatch):
    monkeypatch.setattr(support, "_MOST_GUESSES", guesses)
    random = np.random.default_rng(0)
    choices = np.array([np.arange(30), np.arange(10, 40)])
    for rows, bound in product([8, 25, 44], [1e-3, 0.03, 1]):
        X = random.normal(size=(rows, 40))
        sample = sample_of(X, X[:, 0] + random.normal(size=rows), bound, 0.3)
        for columns, *plane in zip(choices, *find_planes([sample], choices)[0]):
            assert_optimal(sample._replace(X=X[:, columns]), *plane)


def test_a_free_bias_is_the_middle_of_its_range_on_wide_data():
    for seed, bound in product(range(20), [1e-3, 0.01]):
        X = np.random.default_rng(seed).normal(size=(10, 30))
        sample = sample_of(X, X[:, 0], bound)
        beta, bias, alpha = solved(sample)
        assert_allclose(alpha, bound)
        assert_allclose(bias, -((X @ beta).min() + (X @ beta).max()) / 2, atol=1e-9)


def test_useless_wide_data_gives_a_beta_of_exactly_0():
    for seed, rows in product(range(5), [5, 20, 28]):
        X = np.random.default_rng(seed).normal(size=(rows, 30))
        # The second class is one row, in the middle of the first.
        beta, bias, _ = solved(sample_of(np.vstack([X, X.mean(axis=0)]), np.append(np.zeros(rows), 1)))
        assert (np.count_nonzero(beta), bias) == (0, -1)


def test_a_wrong_answer_from_either_solver_is_not_passed_on(monkeypatch):
    X = np.random.default_rng(0).normal(size=(10, 100))
    settled, minimise = support._settled, hinge.minimise_hinge
    # The first row is the origin, so its multiplier changes nothing but the balance of the classes.
    monkeypatch.setattr(support, "_settled", lambda *given: settled(*given) * np.append(2, np.ones(10)))
    sample = sample_of(X, X[:, 0])
    assert_optimal(sample, *solved(sample))
    monkeypatch.setattr(
        "octstats._models.svm.planes.minimise_hinge",
        lambda *given: (1.01 * minimise(*given)[0], minimise(*given)[1]),
    )
    assert np.isnan(solved(sample)[1])


def test_a_batch_of_unequal_samples_gives_each_its_own_plane():
    random = np.random.default_rng(1)
    samples = []
    for rows in (700, 9, 650, 40, 700):
        X = random.normal(size=(rows, 6))
        samples.append(
            sample_of(X, X[:, 0] + X[:, 1] + random.normal(size=rows), random.uniform(0.5, 2, rows), 0.3)
        )
    choices = np.array([[0, 1], [0, 2], [2, 3], [1, 5], [4, 5]])
    for sample, planes in zip(samples, find_planes(samples, choices), strict=True):
        for columns, *plane in zip(choices, *planes):
            assert_optimal(sample._replace(X=sample.X[:, columns]), *plane)


def test_a_poor_draft_is_noticed(monkeypatch):
    monkeypatch.setattr(hinge, "_DRAFT_GAP", 2.9)
    X = np.random.default_rng(0).normal(size=(4000, 3))
    sample = sample_of(X[:, :2], X.sum(axis=1))
    assert_optimal(sample, *solved(sample))


@pytest.mark.parametrize("bound", [1e-3, 1, 100])
def test_outliers_in_a_batch(bound):
    random = np.random.default_rng(0)
    samples = []
    for copies in [1, 2, 8] * 10:
        X, y = (np.concatenate(parts) for parts in zip(*(hard_data.outlier(random) for _ in range(copies))))
        samples.append(sample_of(X, y, bound * np.exp(2 * random.normal(size=len(y))), 0.3))
    choices = np.array([[0, 1, 2], [1, 3, 4], [1, 5, 6]])
    for sample, planes in zip(samples, find_planes(samples, choices), strict=True):
        for columns, *plane in zip(choices, *planes):
            assert_optimal(sample._replace(X=sample.X[:, columns]), *plane, tolerance=1e-5)


@pytest.mark.parametrize("bound", [1e-3, 1, 100])
@pytest.mark.parametrize("share", [0.5, 0.1])
def test_a_vast_outlier_does_not_stop_the_solver_early(bound, share):
    for seed in range(25):
        X, y = hard_data.plain(np.random.default_rng(seed))
        X[3, 1] = 1e12
        sample = sample_of(X[:, :4], y, bound, share)
        assert_optimal(sample, *solved(sample), tolerance=1e-5)


def test_a_free_bias_is_the_middle_of_its_range():
    # All multipliers are at the bound, so beta is 0.01 * 12, and every bias from -1 to 1 - 10 beta is best.
    beta, bias, _ = solved(sample_of(np.array([[0.0], [1], [3], [10]]), np.arange(4), 0.01))
    assert_allclose([beta[0], bias], [0.12, -0.6], atol=1e-8)


def test_a_hard_margin_is_found_exactly_where_one_exists():
    random, outcomes = np.random.default_rng(2), set()
    for _ in range(40):
        X = random.normal(size=(20, 3))
        _, signs, _ = sample = sample_of(
            X * 10.0 ** random.integers(-3, 4, 3), X[:, 0] + 0.3 * random.normal(size=20), np.inf
        )
        rows = signs[:, None] * np.column_stack([X, np.ones(20)])
        separable = linprog(np.zeros(4), -rows, -np.ones(20), bounds=(None, None)).success
        beta, bias, alpha = solved(sample)
        assert np.isfinite(bias) == separable
        outcomes.add(separable)
        if separable:
            assert_allclose((signs * (sample.X @ beta + bias)).min(), 1, rtol=1e-6)
            assert_allclose(alpha.sum(), beta @ beta, rtol=1e-5)
    assert outcomes == {True, False}


@pytest.mark.parametrize("family", [hard_data.plain, hard_data.whole_numbers, hard_data.constants])
@pytest.mark.parametrize("width", [1, 2, 7])
def test_basic_multipliers_are_few_and_give_the_same_plane(family, width):
    X, y = family(np.random.default_rng(4))
    sample = sample_of(np.tile(X[:, :width], (2, 1)), np.tile(y, 2), share=0.3)
    beta, bias, alpha = solved(sample)
    basic = basic_multipliers(sample, alpha, sample.X @ beta + bias)
    assert_optimal(sample, beta, bias, basic)
    assert np.count_nonzero((basic > 0) & (basic < 1 - 1e-6)) <= width + 1
