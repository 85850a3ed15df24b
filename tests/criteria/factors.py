"""Data with whole one-hot blocks, and a count of the plain calls that a search needs."""

import numpy as np

from octstats import sequentialfs
from tests.criteria.contract import watched


def with_factors():
    """X, y and each column's group. One factor is nested in another, and one level has a single row."""
    random = np.random.default_rng(0)
    X, makes, colours = (
        random.normal(size=(200, 3)),
        random.integers(4, size=200),
        random.integers(2, size=200),
    )
    colours[0] = 2
    blocks = [np.eye(4)[makes], X[:, :1], np.eye(2)[makes // 2], np.eye(3)[colours], X[:, 1:2]]
    groups = np.repeat(np.arange(5), [block.shape[1] for block in blocks])
    return np.hstack(blocks), X.sum(axis=1) + makes / 2 + colours, groups


def plain_calls(criterion, X, y, **options):
    counted, calls = watched(criterion)
    sequentialfs(counted, X, y, cv=5, rng=0, **options)
    return len(calls)
