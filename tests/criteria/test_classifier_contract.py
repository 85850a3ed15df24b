"""The classifier scorers, held to their plain calls."""

import pytest

from octstats import criteria
from tests import hard_data
from tests.criteria import contract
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


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
def test_search(criterion, response, family):
    contract.check_family(criterion, response, family, validations=3)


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
@pytest.mark.parametrize(("criterion", "response"), CRITERIA[:3], ids=str)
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
