"""The classifier scorers, held to their plain calls."""

import numpy as np
import pytest

from octstats import (
    criteria,
    crossval,
    cvpartition,
    sequentialfs,
    templateDiscriminant,
    templateKNN,
    templateNaiveBayes,
)
from tests import hard_data
from tests.benchmarks.timing import classes_of, peak_bytes, regression_data
from tests.criteria import contract
from tests.criteria.factors import plain_calls, with_factors
from tests.hard_data import FAMILIES

pytestmark = pytest.mark.filterwarnings("ignore:.*MCReps is set to 1:octstats.OctstatsWarning")


CRITERIA = [
    (criteria.discriminant(), "classes"),
    (criteria.discriminant("quadratic", [1, 2, 3]), "classes"),
    (criteria.discriminant("diaglinear", "uniform"), "classes"),
    (criteria.discriminant("diagquadratic"), "classes"),
    (criteria.discriminant("mahalanobis"), "classes"),
    (criteria.knn(), "classes"),
    (criteria.knn(4, standardize=True), "classes"),
]
TEMPLATES = {
    "linear": templateDiscriminant(),
    "quadratic": templateDiscriminant(discrim_type="quadratic", prior="uniform"),
    "shrunk": templateDiscriminant(gamma=0.3),
    "naive Bayes": templateNaiveBayes(),
    "knn with priors": templateKNN(num_neighbors=4, prior="uniform", distance="seuclidean"),
    "one weighted neighbour": templateKNN(distance_weight="inverse", break_ties="nearest"),
}
DISCRIMINANTS = [criteria.discriminant(kind) for kind in ("linear", "quadratic", "diagquadratic")]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
def test_search(criterion, response, family):
    contract.check_family(criterion, response, family, validations=3)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("name", TEMPLATES)
def test_templates(name, family):
    contract.check_any_moves(criteria.estimator(TEMPLATES[name]), "classes", family, jumps=2)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_needs_next_to_no_plain_call(name):
    assert (
        contract.plain_calls_on_ordinary_data(criteria.estimator(TEMPLATES[name]), "classes", "forward") <= 12
    )


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_naive_bayes_skips_what_is_missing(direction):
    X, y = regression_data(150, 6)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    bayes, options = criteria.estimator(templateNaiveBayes()), {"direction": direction, "nfeatures": 4}
    contract.assert_same_search(bayes, X, classes_of(y, 3), cv=5, **options)
    assert plain_calls(bayes, X, classes_of(y, 3), **options) <= 12


def class_of_three(X, y):
    y[:3] = 3


def class_of_one(X, y):
    y[0] = 3


def dummy_in_one_class(X, y):
    X[:, 0] = 0.37 * ((y == 2) & (X[:, 0] > 0))


def level_that_a_class_lacks(X, y):
    X[:, 0] = X[:, 0] > 0
    X[:, 1] = np.where(y == 0, 1, X[:, 1] > 0) * (1 - X[:, 0])


def rare_columns(X, y):
    X[:, 3:] = 0
    X[5, 3], X[[5, 21], 4], X[[5, 21], 5], X[40, 6] = 2, [3, 1], [1, 7], 1


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize(
    "change", [class_of_three, class_of_one, dummy_in_one_class, level_that_a_class_lacks, rare_columns]
)
@pytest.mark.parametrize("criterion", DISCRIMINANTS, ids=str)
def test_flat_classes_and_rare_columns_stay_fast(criterion, change, direction):
    X, y = regression_data(120, 8)
    change(X, y := classes_of(y, 3))
    options = {"direction": direction, "nfeatures": 6 if direction == "forward" else 3}
    contract.assert_same_search(criterion, X, y, cv=5, **options)
    assert plain_calls(criterion, X, y, **options) <= 12


@pytest.mark.parametrize("digits", [3, 5, 6, 9, 12])
@pytest.mark.parametrize("criterion", DISCRIMINANTS[1:], ids=str)
def test_a_class_that_is_only_nearly_flat_gets_no_floor(criterion, digits):
    X, y = regression_data(90, 4)
    y, tiny = classes_of(y, 3), 10.0**-digits
    # Both classes lie along the same line, so their thickness decides between them.
    X[:, 1] *= np.array([tiny, tiny / 30, 1])[y]
    X[:, 3] = X[:, 2] + X[:, 3] * np.array([1, tiny, tiny / 30])[y]
    for direction in ("forward", "backward"):
        contract.assert_same_search(criterion, X, y, cv=5, direction=direction, nfeatures=2)


@pytest.mark.parametrize("thickness", [2e-5, 4e-5])
def test_a_variance_near_the_floor_beside_a_flat_class(thickness):
    X, y = regression_data(600, 2)
    y = np.arange(len(X)) % 3
    X[:, 0] = (X[:, 0] > 0) & (y > 0)
    X[:, 1] *= np.array([1, thickness / 4, thickness])[y]
    contract.assert_same_search(DISCRIMINANTS[1], X, y, cv=5, nfeatures=2)


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("criterion", [*DISCRIMINANTS, criteria.knn(3)], ids=str)
def test_whole_factors_and_turning_back_stay_fast(criterion, direction):
    X, y, groups = with_factors()
    options = {"feature_groups": groups, "direction": direction, "floating": True}
    contract.assert_same_search(criterion, X, classes_of(y, 3), cv=5, **options)
    # A row that lies outside two flat classes is a near tie between them.
    assert plain_calls(criterion, X, classes_of(y, 3), **options) <= (
        30 if criterion is DISCRIMINANTS[1] else 12
    )


@pytest.mark.parametrize("decimals", [15, 1, 0])
@pytest.mark.parametrize("criterion", [criteria.knn(3), criteria.knn(2, standardize=True)], ids=str)
def test_neighbours_under_leave_one_out(criterion, decimals):
    X, y = regression_data(rows := 1200, 2)
    X, y = X.round(decimals), classes_of(y, 3)
    for columns in ([0], [0, 1]):
        Z = X[:, columns]
        found = crossval(criterion, Z, y, partition=cvpartition(rows, "LeaveOut")).ravel()
        for row in range(0, rows, 9):
            assert found[row] == criterion(np.delete(Z, row, 0), np.delete(y, row), Z[[row]], y[[row]])


@pytest.mark.parametrize("scale", [1e-60, 1e-21, 1e18, 1e19, 1e38, 1e40])
@pytest.mark.parametrize("standardize", [False, True])
def test_neighbours_beyond_single_precision(standardize, scale):
    def family(random):
        X, y = hard_data.plain(random)
        return X * scale * [10, 1, 1, 1, 1, 10, 1], y

    contract.check_any_moves(criteria.knn(5, standardize), "classes", family)


@pytest.mark.parametrize("criterion", [*DISCRIMINANTS, criteria.knn(3), criteria.knn(3, True)], ids=str)
def test_leave_one_out_holds_nothing_for_each_pair_of_rows(criterion):
    X, y = regression_data(rows := 4000, 6)
    cv, y = cvpartition(rows, "LeaveOut"), classes_of(y, 3)
    peak = peak_bytes(lambda: sequentialfs(criterion, X, y, cv=cv, direction="backward", nfeatures=5))
    assert peak < rows**2 * 2


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
def test_any_moves(criterion, response, family):
    contract.check_any_moves(criterion, response, family)


@pytest.mark.parametrize(
    ("criterion", "response", "family", "seed"),
    [
        (criteria.discriminant("mahalanobis"), "classes", hard_data.wide, 0),
    ],
)
def test_seeds_on_which_a_loss_is_made_of_rounding(criterion, response, family, seed):
    contract.check_family(criterion, response, family, seed, validations=3)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("criterion", "response"), CRITERIA[1::2], ids=str)
def test_crossval(criterion, response, family):
    contract.check_crossval(criterion, response, family)


@pytest.mark.parametrize(
    ("criterion", "response", "rows", "columns", "direction", "size", "folds"),
    [
        (criteria.knn(3), "classes", 8000, 5, "forward", 2, 3),
        (criteria.discriminant("quadratic"), "classes", 40_000, 6, "forward", 2, 3),
        (criteria.knn(3), "classes", 600, 8, "forward", 4, 4),
        (criteria.knn(2, standardize=True), "classes", 600, 8, "forward", 4, 4),
        (criteria.knn(45), "classes", 300, 6, "backward", 4, 3),
    ],
    ids=str,
)
@pytest.mark.parametrize("awkward", [False, True])
def test_larger_shapes(criterion, response, rows, columns, direction, size, folds, awkward):
    contract.check_larger_shape(criterion, response, rows, columns, direction, size, folds, awkward)


@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_ordinary_data_needs_next_to_no_plain_call(criterion, response, direction):
    assert contract.plain_calls_on_ordinary_data(criterion, response, direction) <= 12
