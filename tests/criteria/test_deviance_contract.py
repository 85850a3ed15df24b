"""The deviance scorers, held to their plain calls."""

import pytest

from octstats import criteria
from tests import hard_data
from tests.criteria import contract
from tests.hard_data import FAMILIES

pytestmark = pytest.mark.filterwarnings("ignore:.*MCReps is set to 1:octstats.OctstatsWarning")


CRITERIA = [
    (criteria.deviance("binomial"), "binary"),
    (criteria.deviance("binomial", "probit"), "binary"),
    (criteria.deviance("poisson"), "counts"),
    (criteria.deviance("gamma"), "positive"),
]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
def test_search(criterion, response, family):
    contract.check_family(criterion, response, family, validations=2, leaveout=False)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
def test_any_moves(criterion, response, family):
    contract.check_any_moves(criterion, response, family)


@pytest.mark.parametrize(
    ("criterion", "response", "family", "seed"),
    [
        (criteria.deviance("gamma"), "positive", hard_data.wide, 13),
    ],
)
def test_seeds_on_which_a_loss_is_made_of_rounding(criterion, response, family, seed):
    contract.check_family(criterion, response, family, seed, validations=2, leaveout=False)


@pytest.mark.parametrize(
    ("criterion", "response", "rows", "columns", "direction", "size", "folds"),
    [
        (criteria.deviance("binomial"), "binary", 400, 10, "forward", 4, 3),
        (criteria.deviance("poisson"), "counts", 400, 10, "backward", 4, 3),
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
