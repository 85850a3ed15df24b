"""Families of data on which fast least squares is known to go wrong."""

import numpy as np


def _usual(random, n=48, p=7):
    X = random.normal(size=(n, p))
    return X, X[:, 1] - 0.7 * X[:, 3] + 0.3 * X[:, 4] + 0.5 * random.normal(size=n)


def plain(random):
    return _usual(random)


def correlated(random):
    X, y = _usual(random)
    return X[:, :1] + 0.01 * X, y


def longley_like(random):
    X, y = _usual(random)
    years = np.arange(len(X)) + 1947.0
    return years[:, None] * 10.0 ** np.arange(7) / 1e3 + X * 10.0 ** np.arange(
        7
    ) / 1e4, 6e4 + 50 * years + 300 * y


def polynomial(random):
    x = random.uniform(1, 3, 48)
    return x[:, None] ** np.arange(1, 9), np.sin(3 * x) + 0.05 * random.normal(size=48)


def offsets(random):
    X, y = _usual(random)
    return X + 1e8, y + 1e8


def scales(random):
    X, y = _usual(random)
    return X * np.logspace(-8, 8, 7), y


def copies(random):
    X, y = _usual(random)
    X[:, 5], X[:, 0] = X[:, 1], -3 * X[:, 3]
    return X, y


def near_copies(random):
    X, y = _usual(random)
    X[:, 5], X[:, 0], X[:, 6] = X[:, 1] + 1e-9 * X[:, 5], X[:, 3] + 1e-6 * X[:, 0], X[:, 4] + 1e-3 * X[:, 6]
    return X, y


def lopsided_sum(random):
    X, y = _usual(random)
    X[:, 2] = X[:, 1] + 1e-8 * X[:, 3]
    return X, y


def constants(random):
    X, y = _usual(random)
    X[:, 0], X[:, 2], X[:, 6] = 0.1, 0, 1
    return X, y


def one_hot(random):
    X, y = _usual(random)
    block = np.eye(3)[np.arange(len(X)) % 3]
    return np.hstack([block, X[:, 1:5]]), y + block @ [1, -1, 2]


def rare_level(random):
    X, y = _usual(random)
    levels = np.append(0, 1 + np.arange(len(X) - 1) % 2)
    return np.hstack([np.eye(3)[levels], X[:, 1:5]]), y + levels


def rare_dummy(random):
    X, y = _usual(random)
    X[:, 2] = np.arange(len(X)) == 5
    return X, y + 4 * X[:, 2]


def mostly_zero(random):
    """Like arrhythmia: columns that are 0 on a training set, or depend on each other only there."""
    X, y = _usual(random)
    rare = np.zeros((len(X), 5))
    for column, rows in enumerate(([5], [5, 20], [20, 33], [5, 20, 33], [7, 40])):
        rare[rows, column] = random.uniform(1, 50, len(rows)).round()
    X = np.column_stack([rare, X[:, [1, 3]], np.zeros(len(X))])
    return X[:, random.permutation(8)], y + rare[:, 1] / 10


def saturated(random):
    """Like ionosphere: a flag that is nearly always 1, a column of 0, and columns that are often -1 or 1."""
    X, y = _usual(random)
    X[:, 0], X[:, 2] = np.arange(len(X)) % 23 > 0, 0
    return X.clip(-1, 1) * X[:, :1], y


def nested_factors(random):
    """Like carbig: makes within countries, as whole one-hot blocks, and one make with a single car."""
    X, y = _usual(random)
    makes = np.append(2, random.choice([0, 1, 3], len(X) - 1))
    return np.hstack([np.eye(2)[makes // 2], 3000 + 800 * X[:, 1:2], np.eye(4)[makes], X[:, 3:4]]), y + makes


def outlier(random):
    X, y = _usual(random)
    X[3, 1] = 1e9
    return X, y


def response_outlier(random):
    X, y = _usual(random)
    y[3] = 1e9
    return X, y


def exact_fit(random):
    X, _ = _usual(random)
    return X, 2 + X[:, 1] - 3 * X[:, 4]


def near_exact_fit(random):
    X, y = exact_fit(random)
    return X, y + 1e-4 * random.normal(size=len(y))


def rounded(random):
    X, y = _usual(random)
    return (X / 3).round(1), y


def whole_numbers(random):
    X, y = _usual(random)
    return X.round(), y


def wide(random):
    return _usual(random, 12, 15)


FAMILIES = [value for name, value in list(globals().items()) if callable(value) and not name.startswith("_")]
