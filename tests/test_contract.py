"""Each fast scorer gives what the same criterion gives when it is called fold by fold."""

import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from octstats import criteria, crossval, cvpartition, sequentialfs
from tests import hard_data
from tests.hard_data import FAMILIES

pytestmark = pytest.mark.filterwarnings("ignore:.*MCReps is set to 1:octstats.OctstatsWarning")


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
CRITERIA = [
    (criteria.least_squares(), "real"),
    (criteria.least_squares(intercept=False), "two columns"),
    (criteria.ridge(0.5), "two columns"),
    (criteria.ridge(1e-6, intercept=False), "real"),
    (criteria.aic(), "real"),
    (criteria.bic(), "real"),
    (criteria.discriminant(), "classes"),
    (criteria.discriminant("quadratic", [1, 2, 3]), "classes"),
    (criteria.discriminant("diaglinear", "uniform"), "classes"),
    (criteria.discriminant("diagquadratic"), "classes"),
    (criteria.discriminant("mahalanobis"), "classes"),
    (criteria.knn(), "classes"),
    (criteria.knn(4, standardize=True), "classes"),
    (criteria.deviance("binomial"), "binary"),
    (criteria.deviance("binomial", "probit"), "binary"),
    (criteria.deviance("poisson"), "counts"),
    (criteria.deviance("gamma"), "positive"),
]
VALIDATIONS = {
    "kfold": lambda n: cvpartition(n, "KFold", 5, rng=1),
    "holdout": lambda n: cvpartition(n, "HoldOut", 0.3, rng=2),
    "leaveout": lambda n: cvpartition(n, "LeaveOut"),
    "grouped": lambda n: cvpartition(n, "KFold", 3, "GroupingVariables", np.arange(n) ** 2 % 7, rng=3),
    "missing": lambda n: cvpartition(np.where(np.arange(n) % 9 == 1, np.nan, 1), "KFold", 4, rng=4),
    "overlapping": lambda n: [
        (np.arange(n - 3) % (n - 5), np.arange(n - 6, n)),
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


def fold_by_fold(criterion):
    """The same criterion without its scorer, but with the built-in rule for ties."""
    plain = type("plain", (type(criterion),), {"has_scorer": False})
    return plain(**vars(criterion))


def assert_same_search(criterion, X, y, **options):
    _, fast = sequentialfs(criterion, X, y, **options, rng=0, nargout=2)
    _, slow = sequentialfs(fold_by_fold(criterion), X, y, **options, rng=0, nargout=2)
    assert_array_equal(fast.In, slow.In, err_msg=str(options))
    assert_allclose(fast.Crit, slow.Crit, rtol=1e-9, err_msg=str(options))
    assert_allclose(fast.Scores, slow.Scores, rtol=1e-9, err_msg=str(options))


def check_family(criterion, response, family, seed):
    random = np.random.default_rng(seed)
    X, y = family(random)
    y = RESPONSES[response](y)
    names = ["none"] * 3 if criterion.in_sample_only else list(VALIDATIONS)
    if isinstance(criterion, criteria.deviance):
        names = random.choice([name for name in names if name != "leaveout"], 2)
    elif isinstance(criterion, criteria.discriminant | criteria.knn):
        names = random.choice(names, 3)
    for name in names:
        for direction in ("forward", "backward"):
            options = OPTIONS[random.integers(len(OPTIONS))]
            assert_same_search(criterion, X, y, cv=VALIDATIONS[name](len(X)), direction=direction, **options)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
def test_search(criterion, response, family):
    check_family(criterion, response, family, zlib.crc32(f"{criterion}{family.__name__}".encode()))


@pytest.mark.parametrize(
    ("criterion", "response", "family", "seed"),
    [
        (criteria.least_squares(), "real", hard_data.lopsided_sum, 3),
        (criteria.discriminant("mahalanobis"), "classes", hard_data.wide, 0),
        (criteria.deviance("gamma"), "positive", hard_data.wide, 13),
    ],
)
def test_seeds_on_which_a_loss_is_made_of_rounding(criterion, response, family, seed):
    check_family(criterion, response, family, seed)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("criterion", "response"), [pair for pair in CRITERIA[:9] if not pair[0].in_sample_only], ids=str
)
def test_crossval(criterion, response, family):
    X, y = family(np.random.default_rng(0))
    y = RESPONSES[response](y)
    for name in ("kfold", "leaveout", "holdout"):
        cv = VALIDATIONS[name](len(X))
        expected = crossval(lambda *parts: criterion(*parts), X, y, partition=cv)
        assert_allclose(
            crossval(criterion, X, y, partition=cv), expected, rtol=1e-9, atol=1e-13 * np.mean(expected)
        )


@pytest.mark.parametrize(
    ("criterion", "response", "rows", "columns", "direction", "size", "folds"),
    [
        (criteria.least_squares(), "real", 40, 400, "forward", 6, 4),
        (criteria.ridge(2), "two columns", 40, 400, "forward", 6, 4),
        (criteria.ridge(1e-4), "real", 40, 400, "forward", 6, 4),
        (criteria.deviance("normal"), "real", 50, 8, "backward", 2, 4),
        (criteria.knn(3), "classes", 8000, 5, "forward", 2, 3),
        (criteria.ridge(2), "real", 20, 40, "backward", 30, 4),
        (criteria.least_squares(), "real", 150, 30, "backward", 3, 3),
        (criteria.least_squares(), "real", 30, 400, "forward", 2, 30),
        (criteria.least_squares(), "real", 30_000, 6, "forward", 3, 3),
        (criteria.discriminant("quadratic"), "classes", 40_000, 6, "forward", 2, 3),
        (criteria.knn(3), "classes", 600, 8, "forward", 4, 4),
        (criteria.knn(2, standardize=True), "classes", 600, 8, "forward", 4, 4),
        (criteria.knn(45), "classes", 300, 6, "backward", 4, 3),
        (criteria.deviance("binomial"), "binary", 400, 10, "forward", 4, 3),
        (criteria.deviance("poisson"), "counts", 400, 10, "backward", 4, 3),
    ],
    ids=str,
)
@pytest.mark.parametrize("awkward", [False, True])
def test_larger_shapes(criterion, response, rows, columns, direction, size, folds, awkward):
    random = np.random.default_rng(rows + columns)
    X = random.normal(size=(rows, columns))
    if awkward:
        X = X.round(1)
        X[:, 3], X[:, 4] = X[:, 0], 7
    y = X[:, :3] @ [3, 2, 1] + (1e-3 if awkward else 1) * random.normal(size=rows)
    assert_same_search(criterion, X, RESPONSES[response](y), cv=folds, direction=direction, nfeatures=size)


@pytest.mark.parametrize(("criterion", "response"), CRITERIA, ids=str)
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_ordinary_data_needs_next_to_no_plain_call(criterion, response, direction, monkeypatch):
    random = np.random.default_rng(5)
    X = random.normal(size=(200, 12))
    y = RESPONSES[response](X[:, :4].sum(axis=1) + random.normal(size=200))
    calls, loss = [], type(criterion).loss
    monkeypatch.setattr(type(criterion), "loss", lambda *parts: calls.append(1) or loss(*parts))
    sequentialfs(
        criterion, X, y, cv="none" if criterion.in_sample_only else 4, direction=direction, nfeatures=6, rng=0
    )
    assert len(calls) <= (0 if response in ("real", "two columns") else 12)
