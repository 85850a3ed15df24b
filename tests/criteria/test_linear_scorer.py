"""The linear scorer on its own: random walks on each of its paths, the work it saves, and its memory."""

import gc
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import criteria, cvpartition, load, sequentialfs
from octstats._core.calls import serially
from octstats._core.partition import ExplicitSplits, Partition
from octstats._core.sets import Validation
from octstats._search.moves import Moves, changed
from octstats.criteria import _scoring
from octstats.criteria._scorers import shelf
from octstats.criteria._scorers.base import Problem
from octstats.criteria._scorers.linear import data, sweeper
from tests import hard_data
from tests.criteria.contract import assert_same_search, watched

LEAST_SQUARES = criteria.least_squares()


def sparse(random, rows=60, columns=20):
    shares = random.choice([2 / rows, 3 / rows, 0.1, 1], columns)
    X = random.normal(size=(rows, columns)).round(1) * (random.random((rows, columns)) < shares)
    return X, X[:, :4].sum(axis=1) + random.normal(size=rows)


def tangled(random):
    """Sums of other columns, exact or nearly so, with parts of any size, and sometimes an outlier."""
    X = random.normal(size=(random.choice([40, 400]), 14))
    for column in random.permutation(14)[:5]:
        others = random.permutation(14)[: random.integers(1, 4)]
        parts = 10.0 ** -random.choice([0, 0, 0, 0, 3, 6, 9, 13], len(others))
        X[:, column] = X[:, others] @ parts + random.choice([0, 0, 0, 1e-2, 1e-4, 1e-6, 1e-10]) * X[:, column]
    y = X[:, :4].sum(axis=1) + 10.0 ** -random.integers(8) * random.normal(size=len(X))
    X[3, 5] += random.choice([0, 0, 1e6])
    return X * 10.0 ** random.integers(-3, 4, 14), y


def any_splits(random, rows):
    order = random.permutation(rows)
    kinds = [
        [Partition(order % 4, 4)],
        [Partition(order % 3 - 2, 1), Partition(-(order % 4 > 0).astype(int), 1)],
        [Partition.resubstitution(rows)],
        [ExplicitSplits(rows, [(random.choice(order[5:], rows), order[:5])])],
        [Partition(order, rows)],
    ]
    return Validation(kinds[random.integers(len(kinds) - (rows > 50))])


def checked_doubts(criterion, problem, scorer, selected, blocks):
    """Checks each loss that the scorer vouches for. Returns the share that it does not."""
    X, Y, validation = problem.X, problem.y, problem.validation
    with np.errstate(all="ignore"):
        found = np.c_[scorer.move_losses(selected, Moves.of(blocks)), scorer.losses(selected)]
    for losses, columns in zip(found.T, [*(changed(selected, block) for block in blocks), selected]):
        expected = np.array(
            [
                criterion.loss(*(part[rows] for rows in sides for part in (X[:, columns], Y)))
                for sides in map(validation.sides, range(len(validation)))
            ]
        )
        assert not (np.abs(losses - expected) > 1e-9 * expected.sum()).any()
    return np.isnan(found).mean()


def walk(criterion, X, Y, validation, random, steps):
    problem, width = Problem(X, Y, validation, serially), X.shape[1]
    scorer, selected, doubts = (
        criterion.scorer(problem),
        random.random(width) < random.choice([0, 0.5, 1]),
        [],
    )
    for _ in range(steps):
        blocks = list(random.permutation(width)[:4, None])
        if random.random() < 0.5:
            sides = (np.flatnonzero(side) for side in (selected, ~selected) if side.any())
            blocks += [random.permutation(side)[: random.integers(2, 5)] for side in sides]
        doubts.append(checked_doubts(criterion, problem, scorer, selected, blocks))
        jumps = random.random() < 0.15
        selected = random.random(width) < 0.6 if jumps else changed(selected, blocks[-1])
    return np.mean(doubts)


@pytest.fixture(params=["usual", "lazy products", "from the rows", "both"])
def any_path(request, monkeypatch):
    if request.param in ("lazy products", "both"):
        for name in ("_FEW_CELLS", "BLOCK_CELLS", "_WIDE"):
            monkeypatch.setattr(data, name, 0)
    if request.param in ("from the rows", "both"):
        monkeypatch.setattr(sweeper, "_CALL_TIME", 1e12)
    return request.param


@pytest.mark.parametrize(
    ("family", "most_doubts"),
    [
        (sparse, 0.02),
        (hard_data.mostly_zero, 0.05),
        (hard_data.nested_factors, 0.05),
        (hard_data.near_exact_fit, 0.5),
        (hard_data.polynomial, 0.6),
        (tangled, 0.6),
    ],
)
def test_random_walks(family, most_doubts, any_path):
    random, doubts = np.random.default_rng(len(any_path)), []
    for criterion in (LEAST_SQUARES, LEAST_SQUARES, criteria.least_squares(False), criteria.ridge(0.01)):
        X, y = family(random)
        Y = np.c_[y, 2 * y + X[:, 0]][:, : random.integers(1, 3)]
        validation = any_splits(random, len(X))
        doubts.append(walk(criterion, X, Y, validation, random, 2 if len(validation) > 4 else 8))
    # On data this small a few plain calls cost less than a start from the rows, and are left to be made.
    assert np.mean(doubts) <= (most_doubts if any_path in ("from the rows", "both") else 0.8)


@pytest.mark.parametrize("rare", range(3))
@pytest.mark.parametrize("kind", ["one-hot", "multiples", "lopsided"])
def test_every_move_from_every_selection_of_dependent_columns(kind, rare, random):
    x, z, y = random.normal(size=(3, 24))
    X = {
        "one-hot": np.eye(3)[np.append(1 + np.arange(23) % 2, 0)],
        "multiples": np.c_[x, 2 * x, -3 * x],
        "lopsided": np.c_[x, z, x + 1e-9 * z],
    }[kind]
    problem = Problem(
        np.roll(X, rare, 1), y[:, None], Validation([Partition(np.arange(24) // 8, 3)]), serially
    )
    scorer, singles = LEAST_SQUARES.scorer(problem), np.arange(3)[:, None]
    for number in (7, 5, 4, 6, 2, 3, 1, 0):
        doubts = checked_doubts(LEAST_SQUARES, problem, scorer, number >> np.arange(3) & 1 > 0, list(singles))
        assert kind == "lopsided" or not doubts


def test_tied_penalties_are_averaged_in_a_search_too(random):
    # One training row has the column, so no inner fold can both learn it and test it.
    X, y = np.zeros((12, 1)), random.normal(size=12)
    X[[0, 11]] = 1
    split = [(np.arange(9), np.arange(9, 12))]
    history = sequentialfs(criteria.tuned_ridge([1, 3], 3, intercept=False), X, y, cv=split, nargout=2)[1]
    assert_allclose(history.Crit, np.mean(np.square([y[9], y[10], y[11] - y[0] / (1 + 2)])), rtol=1e-12)


@pytest.mark.parametrize("intercept", [False, True])
def test_tuned_ridge_under_any_splits(intercept, random):
    criterion = criteria.tuned_ridge(np.logspace(-9, 2, 5), 3, intercept)
    for _ in range(5):
        X, y = hard_data.plain(random)
        assert walk(criterion, X[:24], y[:24, None], any_splits(random, 24), random, 1) < 0.3


def test_tuned_ridge_refuses_more_folds_than_rows(hald):
    with pytest.raises(ValueError, match="k = 12 folds is more than the 11 rows"):
        sequentialfs(criteria.tuned_ridge([1, 2], 12), *hald, cv=cvpartition(13, "HoldOut", 2, rng=0))


def ionosphere(random):
    data = load("ionosphere")
    return data.X, data.Y == "g"


def carbig(random):
    data = load("carbig")
    blocks = [name[:, None] == np.unique(name) for name in (data.Origin, data.org, data.when, data.Cylinders)]
    known = ~np.isnan(data.MPG)
    return np.column_stack([data.Weight, data.Model_Year, data.Cylinders, *blocks])[known], data.MPG[known]


def mostly_zero(random):
    return sparse(random, 150, 30)


@pytest.mark.parametrize("data", [ionosphere, carbig, mostly_zero])
@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize(
    ("criterion", "cv"), [(LEAST_SQUARES, 4), (criteria.ridge(1), 4), (criteria.bic(), "none")], ids=str
)
def test_real_data_needs_next_to_no_plain_call(criterion, cv, direction, data, random):
    X, y = data(random)
    counted, calls = watched(criterion)
    sequentialfs(counted, X, y, cv=cv, direction=direction, nfeatures=10, rng=0)
    assert len(calls) <= 4
    if criterion is LEAST_SQUARES and data is not ionosphere:
        size = 6 if direction == "forward" else X.shape[1] - 6
        assert_same_search(criterion, X, y, cv=cv, direction=direction, nfeatures=size)


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("cv", [5, "leaveout"])
def test_whole_factors_with_a_rare_level_float_without_plain_calls(direction, cv, random):
    levels = random.integers(3, size=(6, 60))
    levels[:2, 0] = 3
    X = np.hstack([np.eye(4)[row] for row in levels])
    y = levels[:3].sum(axis=0) + random.normal(size=60)
    options = {"direction": direction, "nfeatures": 3, "floating": True, "feature_groups": np.arange(24) // 4}
    options["cv"] = cvpartition(60, "LeaveOut") if cv == "leaveout" else cv
    counted, calls = watched(LEAST_SQUARES)
    sequentialfs(counted, X, y, **options, rng=0)
    assert len(calls) < 8
    assert_same_search(LEAST_SQUARES, X, y, **options)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_few_columns_of_many(direction, random):
    X, y = random.normal(size=(30, 400)), random.normal(size=30)
    kept_out = np.arange(400) % 50 != 7
    assert_same_search(LEAST_SQUARES, X, y, cv=3, keep_in=58, keep_out=kept_out, direction=direction)


def peak_bytes(*arguments, **options):
    tracemalloc.start()
    sequentialfs(*arguments, **options, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("noise", [1, 1e-4])
@pytest.mark.parametrize(("direction", "size"), [("forward", 8), ("backward", 36)])
def test_tall_data_is_not_copied(noise, direction, size, random):
    X = random.normal(size=(60_000, 40))
    X[:, 0], X[:, 1], X[:, 2:5] = 1, X[:, 9], np.eye(3)[np.arange(len(X)) % 3]
    y = X[:, 1:4] @ [1, 2, 3] + noise * random.normal(size=len(X))
    assert peak_bytes(LEAST_SQUARES, X, y, cv=5, direction=direction, nfeatures=size) < X.nbytes / 4


@pytest.mark.parametrize("noise", [1, 1e-4])
def test_a_search_frees_its_memory_without_the_collector(noise, random):
    X = random.normal(size=(100, 2000))
    y = X[:, 0] + noise * random.normal(size=100)
    sequentialfs(LEAST_SQUARES, X, y, nfeatures=3)
    gc.disable()
    tracemalloc.start()
    sequentialfs(LEAST_SQUARES, X, y, nfeatures=3)
    left = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    gc.enable()
    assert left < X.nbytes / 10


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(_scoring, "_BATCH_CELLS", 700)
    monkeypatch.setattr(shelf, "_KEPT_CELLS", 3000)


@pytest.mark.usefixtures("small_batches")
def test_memory_does_not_grow_with_the_repetitions(random):
    X, y = random.normal(size=(20, 2000)), random.normal(size=20)
    _, few, many = (peak_bytes(LEAST_SQUARES, X, y, cv=4, nfeatures=2, mcreps=count) for count in (2, 3, 20))
    assert many < 1.2 * few


@pytest.mark.parametrize(
    "criterion", [LEAST_SQUARES, criteria.tuned_ridge([1, 9], 2), criteria.discriminant()], ids=str
)
@pytest.mark.parametrize("has_scorer", [False, True])
def test_batches_of_repetitions_change_nothing(criterion, has_scorer, random, request):
    X, y = hard_data.near_copies(random)
    criterion = criterion if has_scorer else watched(criterion, scorer=lambda *_: None)[0]

    def history():
        return sequentialfs(criterion, X, y > 0, cv=3, mcreps=9, nfeatures=2, rng=0, nargout=2)[1]

    whole = history()
    request.getfixturevalue("small_batches")
    batched = history()
    assert_array_equal(batched.In, whole.In)
    assert_allclose(batched.Scores, whole.Scores, rtol=1e-9)
    assert_allclose(batched.SetCrit, whole.SetCrit, rtol=1e-9)
