"""The deviance scorers, held to their plain calls."""

import numpy as np
import pytest

from octstats import criteria, cvpartition, sequentialfs
from octstats._core.calls import serially
from octstats._core.partition import Partition
from octstats._core.sets import Validation
from octstats._search.moves import Moves, changed
from octstats.criteria._scorers.base import Problem
from octstats.criteria._scorers.glm.scorer import DevianceScorer
from tests import hard_data
from tests.benchmarks.timing import classes_of, peak_bytes, regression_data
from tests.criteria import contract
from tests.criteria.factors import plain_calls, with_factors
from tests.hard_data import FAMILIES

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*MCReps is set to 1:octstats.OctstatsWarning"),
    # A far-out test row's Poisson mean overflows.
    pytest.mark.filterwarnings("ignore:.*criterion of Inf:octstats.OctstatsWarning"),
]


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


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("distribution", ["binomial", "poisson"])
def test_rare_columns_that_separate_their_rows_stay_fast(distribution, direction):
    X, y = regression_data(150, 8)
    y = classes_of(y, 2)
    zeros, ones = np.flatnonzero(y == 0), np.flatnonzero(y == 1)
    X[:, 2:7] = 0
    X[zeros[:3], 2], X[[*zeros[3:6], ones[0]], 3], X[ones[1], 4] = [1, 4, 30], [2, 2, 3, 1], 5
    # These two separate only together.
    X[[zeros[6], ones[2]], 5], X[[zeros[6], ones[2]], 6] = [1, 2], [3, 1]
    criterion, options = criteria.deviance(distribution), {"direction": direction, "nfeatures": 3}
    contract.assert_same_search(criterion, X, y, cv=5, **options)
    assert plain_calls(criterion, X, y, **options) <= 12


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_whole_factors_and_turning_back_stay_fast(direction):
    X, y, groups = with_factors()
    criterion, y = criteria.deviance("binomial"), classes_of(y, 2)
    options = {"feature_groups": groups, "direction": direction, "floating": True}
    contract.assert_same_search(criterion, X, y, cv=5, **options)
    assert plain_calls(criterion, X, y, **options) <= 12


@pytest.mark.parametrize("partition", [Partition.resubstitution(80), Partition(np.arange(80), 80)])
def test_weights_and_an_offset(partition):
    random, criterion = np.random.default_rng(0), criteria.deviance("poisson")
    X, offset = random.normal(size=(80, 5)), random.normal(size=80)
    y = np.column_stack([random.poisson(np.exp(X[:, 0] / 2 + offset)), random.integers(0, 4, 80), offset])
    sets, selected = Validation([partition]), np.arange(5) < 2
    moves = Moves.of([np.array(block) for block in ([0], [0, 1], [2], [3, 4])])
    with np.errstate(all="ignore"):
        found = DevianceScorer(Problem(X, y, sets, serially), criterion.likelihood).move_losses(
            selected, moves
        )
    for move, losses in zip(moves, found.T):
        Z = X[:, changed(selected, move)]
        expected = [criterion.loss(Z[a], y[a], Z[b], y[b]) for a, b in map(sets.sides, range(len(sets)))]
        np.testing.assert_allclose(losses, expected, rtol=1e-9, atol=1e-10)


@pytest.mark.filterwarnings("ignore::octstats.OctstatsWarning")
def test_a_mean_of_zero_for_a_count_of_zero_beside_a_fit_that_fails():
    X, y = hard_data.exact_fit(np.random.default_rng(34))
    counts, cv = contract.RESPONSES["counts"](y), contract.VALIDATIONS["holdout"](len(X))
    criterion = criteria.deviance("poisson", "identity")
    contract.assert_same_search(criterion, X, counts, cv=cv, direction="backward", nfeatures=6)


def test_leave_one_out_holds_nothing_for_each_pair_of_rows():
    X, y = regression_data(rows := 2000, 2)
    cv, criterion = cvpartition(rows, "LeaveOut"), criteria.deviance("binomial")
    assert peak_bytes(lambda: sequentialfs(criterion, X, y > 0, cv=cv, nfeatures=1)) < rows**2 * 16


@pytest.mark.filterwarnings("ignore::octstats.OctstatsWarning")
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("family", [hard_data.copies, hard_data.polynomial])
@pytest.mark.parametrize("link", ["logit", "comploglog"])
def test_complete_separation(link, family, seed):
    """Going backward, the removal of a copy must tie with the selection to within the search's 1e-11."""
    X, y = family(np.random.default_rng(seed))
    cv = contract.VALIDATIONS["holdout"](len(X))
    criterion = criteria.deviance("binomial", link)
    contract.assert_same_search(criterion, X, contract.ranks(y) > 0.55, cv=cv, direction="backward")


@pytest.mark.filterwarnings("ignore::octstats.OctstatsWarning")
@pytest.mark.parametrize("far", [-5, -20, -45])
def test_a_test_row_far_beyond_a_separated_fit(far):
    X, y = regression_data(48, 5)
    y = classes_of(y, 3)
    X[:, 4] = 0
    X[np.flatnonzero(y == 0)[0], 4], X[47, 4] = 1, far
    cv = cvpartition("CustomPartition", np.arange(48) >= 36)
    for direction in ("forward", "backward"):
        contract.assert_same_search(
            criteria.deviance("poisson"), X, y, cv=cv, direction=direction, nfeatures=3
        )


def test_a_removal_that_ends_a_dependence_does_not_vouch_for_the_selection():
    X, y = regression_data(60, 5)
    # But for the first row, the third column is a copy of the first. The last is a sum of two.
    X[1:, 2] = X[1:, 0]
    X[:, 4] = X[:, 0] + X[:, 3]
    cv, criterion = contract.VALIDATIONS["kfold"](len(X)), criteria.deviance("poisson")
    contract.assert_same_search(criterion, X, classes_of(y, 5), cv=cv, direction="backward", nfeatures=3)
