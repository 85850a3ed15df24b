"""The linear scorers, held to their plain calls."""

import pytest

from octstats import criteria
from tests import hard_data
from tests.criteria import contract
from tests.hard_data import FAMILIES

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(MCReps is set to 1|no residual freedom):octstats.OctstatsWarning"
)


CRITERIA = [
    (criteria.least_squares(), "real"),
    (criteria.least_squares(intercept=False), "two columns"),
    (criteria.ridge(0.5), "two columns"),
    (criteria.ridge(1e-6, intercept=False), "real"),
    (criteria.bic(), "real"),
]
TUNED = criteria.tuned_ridge([0, 0.3, 10], 3)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
def test_search(criterion, response, family):
    contract.check_family(criterion, response, family)


@pytest.mark.parametrize("family", FAMILIES)
def test_tuned_search(family):
    contract.check_family(TUNED, "real", family, validations=1, leaveout=False)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
def test_any_moves(criterion, response, family):
    contract.check_any_moves(criterion, response, family)


@pytest.mark.parametrize(
    ("criterion", "response", "family", "seed"),
    [
        (criteria.least_squares(), "real", hard_data.lopsided_sum, 3),
    ],
)
def test_seeds_on_which_a_loss_is_made_of_rounding(criterion, response, family, seed):
    contract.check_family(criterion, response, family, seed)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("criterion", "response"), [pair for pair in CRITERIA if not pair[0].in_sample_only], ids=str
)
def test_crossval(criterion, response, family):
    contract.check_crossval(criterion, response, family)


@pytest.mark.parametrize(
    ("criterion", "response", "rows", "columns", "direction", "size", "folds"),
    [
        (criteria.least_squares(), "real", 40, 400, "forward", 6, 4),
        (criteria.ridge(2), "two columns", 40, 400, "forward", 6, 4),
        (criteria.ridge(1e-4), "real", 40, 400, "forward", 6, 4),
        (criteria.deviance("normal"), "real", 50, 8, "backward", 2, 4),
        (criteria.ridge(2), "real", 20, 40, "backward", 30, 4),
        (criteria.least_squares(), "real", 150, 30, "backward", 3, 3),
        (criteria.least_squares(), "real", 30, 400, "forward", 2, 30),
        (criteria.least_squares(), "real", 30_000, 6, "forward", 3, 3),
    ],
    ids=str,
)
@pytest.mark.parametrize("awkward", [False, True])
def test_larger_shapes(criterion, response, rows, columns, direction, size, folds, awkward):
    contract.check_larger_shape(criterion, response, rows, columns, direction, size, folds, awkward)


@pytest.mark.parametrize(("criterion", "response"), [*CRITERIA, (TUNED, "two columns")], ids=str)
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_ordinary_data_needs_next_to_no_plain_call(criterion, response, direction):
    assert contract.plain_calls_on_ordinary_data(criterion, response, direction) <= 0
