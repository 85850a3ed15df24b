"""Searches written the slow and obvious way."""

from itertools import combinations

import numpy as np


def cross_validated(fun, X, y, cv):
    """The criterion of a tuple of columns."""

    def value(columns):
        chosen = X[:, sorted(columns)]
        if isinstance(cv, str):
            return fun(chosen, y) if cv == "none" else fun(chosen, y, chosen, y) / len(y)
        splits = list(cv.split() if hasattr(cv, "split") else cv)
        total = sum(fun(chosen[train], y[train], chosen[test], y[test]) for train, test in splits)
        return total / sum(len(test) for _, test in splits)

    return value


def best_of_each_size(value, blocks, most=None, kept=()):
    """The lowest criterion, and its columns, for each number of blocks."""
    best = []
    for size in range(1, (most or len(blocks)) + 1):
        subsets = [[*kept, *np.concatenate(subset)] for subset in combinations(blocks, size)]
        values = np.array([value(subset) for subset in subsets])
        first = np.argmax(values <= values.min() + 1e-11 * abs(values.min()))
        best.append((values[first], sorted(subsets[first])))
    return best


def floating(value, width, size, forward):
    """Pudil, Novovičová and Kittler's algorithm: the selection after each step."""
    everything = set(range(width))
    columns = (lambda taken: taken) if forward else (lambda taken: everything - taken)
    taken, best, path = set(), {}, []
    while len(columns(taken)) != size:
        newest = min(sorted(everything - taken), key=lambda j: value(columns(taken | {j})))
        taken = taken | {newest}
        while True:
            best[len(taken)] = min(best.get(len(taken), np.inf), value(columns(taken)))
            path.append(sorted(columns(taken)))
            if len(taken) <= 2:
                break
            fewer = min((taken - {j} for j in sorted(taken - {newest})), key=lambda own: value(columns(own)))
            if value(columns(fewer)) >= best[len(fewer)]:
                break
            taken = fewer
    return path


def tangled(random, rows=60, width=9):
    """Columns so mixed that a greedy search goes wrong."""
    X = random.normal(size=(rows, 4)) @ random.normal(size=(4, width)) + 0.4 * random.normal(
        size=(rows, width)
    )
    return X, X @ (random.normal(size=width) * (random.random(width) < 0.6)) + random.normal(size=rows)


def columns_of(history):
    return [np.flatnonzero(row).tolist() for row in history.In]
