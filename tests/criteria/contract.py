"""The contract: a fast scorer gives what the same criterion gives when it is called fold by fold."""

import zlib
from copy import copy

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from octstats import crossval, cvpartition, sequentialfs
from octstats._core.calls import Runners, serially
from octstats._core.partition import Partition
from octstats._core.sets import Validation
from octstats._search.moves import Moves, changed
from octstats.criteria._scoring import BuiltInScorer
from octstats.octave.shared.repetitions import read_splits


def ranks(y):
    return y.argsort().argsort() / len(y)


def noisy_ranks(y):
    return ranks(ranks(y) + 0.45 * np.sin(np.arange(len(y)) * 2.4))


RESPONSES = {
    "real": lambda y: y,
    "two columns": lambda y: np.column_stack([y, y[::-1]]),
    "classes": lambda y: np.array(["b", "c", "a"])[(3 * ranks(y)).astype(int)],
    "binary": lambda y: noisy_ranks(y) > 0.5,
    "counts": lambda y: (6 * noisy_ranks(y)).astype(int),
    "positive": lambda y: 1 + noisy_ranks(y),
}
VALIDATIONS = {
    "kfold": lambda n: cvpartition(n, "KFold", 5, rng=1),
    "holdout": lambda n: cvpartition(n, "HoldOut", 0.3, rng=2),
    "leaveout": lambda n: cvpartition(n, "LeaveOut"),
    "grouped": lambda n: cvpartition(n, "KFold", 3, "GroupingVariables", np.arange(n) ** 2 % 7, rng=3),
    "missing": lambda n: cvpartition(np.where(np.arange(n) % 9 == 1, np.nan, 1), "KFold", 4, rng=4),
    "overlapping": lambda n: [
        (np.arange(n - 3) % (n - 6), np.arange(n - 6, n)),
        (np.arange(3, n), [1, 0, 2]),
    ],
    "resubstitution": lambda n: "resubstitution",
    "none": lambda n: "none",
}
OPTIONS = [
    {},
    {"keep_in": [2], "keep_out": [5], "options": {"TolFun": 0.01}},
    {"null_model": True, "mcreps": 2},
    {"nfeatures": 5},
    {"keep_in": [1, 3], "nfeatures": 3},
    {"null_model": True, "options": {"TolFun": 0}},
]


def finite_sum(losses):
    return abs(np.sum(losses, where=np.isfinite(losses)))


def watched(criterion, **overrides):
    """A copy of the criterion, and a list that grows by one with each of its plain calls."""
    calls, kind = [], type(criterion)

    def loss(*parts):
        calls.append(None)
        return kind.loss(*parts)

    twin = copy(criterion)
    object.__setattr__(twin, "__class__", type(kind.__name__, (kind,), {"loss": loss, **overrides}))
    return twin, calls


def assert_same_search(criterion, X, y, **options):
    _, fast = sequentialfs(criterion, X, y, **options, rng=0, nargout=2)
    plain, calls = watched(criterion, scorer=lambda *_: None)
    _, slow = sequentialfs(plain, X, y, **options, rng=0, nargout=2)
    # However scorers come to be turned off, every score of the reference must have been a plain call.
    assert len(calls) >= max(np.isfinite(slow.Scores).sum(), 1)
    assert_array_equal(fast.In, slow.In, err_msg=str(options))
    assert_allclose(fast.Crit, slow.Crit, rtol=1e-9, err_msg=str(options))
    assert_allclose(fast.Scores, slow.Scores, rtol=1e-9, err_msg=str(options))


def check_family(criterion, response, family, seed=None, validations=None, leaveout=True):
    """Searches both ways on one family of hard data, under all validations or a few drawn from them."""
    random = np.random.default_rng(
        zlib.crc32(f"{criterion}{family.__name__}".encode()) if seed is None else seed
    )
    X, y = family(random)
    y = RESPONSES[response](y)
    names = (
        ["none"] * 3 if criterion.in_sample_only else [n for n in VALIDATIONS if leaveout or n != "leaveout"]
    )
    for name in names if validations is None else random.choice(names, validations):
        for direction in ("forward", "backward"):
            options = OPTIONS[random.integers(len(OPTIONS))]
            assert_same_search(criterion, X, y, cv=VALIDATIONS[name](len(X)), direction=direction, **options)


def check_any_moves(criterion, response, family, validation="kfold", jumps=4):
    """One scorer, asked for single columns and blocks, in both directions, from unrelated selections."""
    random = np.random.default_rng(1)
    X, y = family(random)
    y = RESPONSES[response](y)
    rows, width = X.shape
    cv = VALIDATIONS[validation](rows)
    splits = Partition.resubstitution(rows) if criterion.in_sample_only else read_splits(cv, "CV", [X])[0]
    sets = Validation([splits], criterion.in_sample_only)
    scorer = BuiltInScorer(criterion, [X, y], sets, Runners(serially, serially))
    for _ in range(jumps):
        selected = random.random(width) < random.random()
        blocks = [[column] for column in random.permutation(width)[:4]]
        blocks += [np.sort(random.permutation(np.flatnonzero(side))[:3]) for side in (selected, ~selected)]
        moves = Moves.of([np.array(block) for block in blocks if len(block)])
        rated = scorer.rate_moves(selected, moves)
        for place, columns in enumerate(moves):
            chosen = X[:, changed(selected, columns)]
            expected = [
                criterion(*(part[side] for side in sets.sides(number) for part in (chosen, y)))
                for number in range(len(sets))
            ]
            assert_allclose(rated.criteria[place], np.sum(expected) / sets.divisor, rtol=1e-9)
            assert_allclose(rated.losses_of(place), expected, rtol=1e-9, atol=1e-9 * finite_sum(expected))


def check_crossval(criterion, response, family):
    X, y = family(np.random.default_rng(0))
    y = RESPONSES[response](y)
    for name in ("kfold", "leaveout", "holdout"):
        cv = VALIDATIONS[name](len(X))
        expected = crossval(lambda *parts: criterion(*parts), X, y, partition=cv)
        assert_allclose(
            crossval(criterion, X, y, partition=cv),
            expected,
            rtol=1e-9,
            atol=1e-13 * finite_sum(expected) / np.size(expected),
        )


def check_larger_shape(criterion, response, rows, columns, direction, size, folds, awkward):
    random = np.random.default_rng(rows + columns)
    X = random.normal(size=(rows, columns))
    if awkward:
        X = X.round(1)
        X[:, 3], X[:, 4] = X[:, 0], 7
    y = X[:, :3] @ [3, 2, 1] + (1e-3 if awkward else 1) * random.normal(size=rows)
    assert_same_search(criterion, X, RESPONSES[response](y), cv=folds, direction=direction, nfeatures=size)


def plain_calls_on_ordinary_data(criterion, response, direction):
    random = np.random.default_rng(5)
    X = random.normal(size=(200, 12))
    y = RESPONSES[response](X[:, :4].sum(axis=1) + random.normal(size=200))
    counted, calls = watched(criterion)
    cv = "none" if criterion.in_sample_only else 4
    sequentialfs(counted, X, y, cv=cv, direction=direction, nfeatures=6, rng=0)
    return len(calls)
