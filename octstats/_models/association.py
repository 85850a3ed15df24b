"""Student's t tests of two means, and correlations with their p-values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, permutations
from typing import Any

import numpy as np

from .._arrays import Floats
from .._core.partition import slices
from .basis import column_squares

# Sums over the rows that two columns share are trusted if centring leaves this share of their squares.
_LEAST_SHARE = 1e-4
# One call of scipy's kendalltau takes as long as the signs in a square of this many differences.
_SIGNS_PER_SORT = 1_000_000
_BLOCK = 2**17
# Up to so many rows, every order of the ranks is counted.
_MOST_PERMUTED = 9


def t_probability(t: Floats, df: Floats | float, tail: str) -> Floats:
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(df, -np.abs(t)) if tail == "both" else stdtr(df, t if tail == "left" else -t))


def deviations_of(X: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column's count and mean, less NaN, and its deviations: 0 for NaN, and all 0 if it is constant."""
    shifted = X - X[0]
    means = np.ones(len(X)) @ shifted / len(X)
    shifted -= means
    counts, means = np.full(len(means), float(len(X))), means + X[0]
    if (has_gaps := np.isnan(means)).any():
        part = X[:, has_gaps]
        missing = np.isnan(part)
        origin, known = part[missing.argmin(axis=0), np.arange(part.shape[1])], len(X) - missing.sum(axis=0)
        part -= origin
        np.copyto(part, 0, where=missing)
        rest = part.sum(axis=0) / known
        part -= rest
        np.copyto(part, 0, where=missing)
        counts[has_gaps], means[has_gaps], shifted[:, has_gaps] = known, origin + rest, part
    return counts, means, shifted


@dataclass(frozen=True)
class MeanDifference:
    """For each column, the mean of x less that of y."""

    estimate: Floats
    se: Floats
    df: Floats
    sd: Floats
    """Pooled, or a row for each sample."""


def mean_difference(x: Floats, y: Floats, pooled: bool) -> MeanDifference:
    """Without pooling, the degrees of freedom are Welch and Satterthwaite's."""
    summaries = [(n, mean, column_squares(deviations)) for n, mean, deviations in map(deviations_of, (x, y))]
    counts, means, squares = np.array(summaries).swapaxes(0, 1)
    if pooled:
        df = np.maximum(counts.sum(axis=0) - 2, 0)
        variances = squares.sum(axis=0) / df
        shares = variances / counts
    else:
        variances = squares / (counts - 1)
        shares = variances / counts
        df = 1 / ((shares / shares.sum(axis=0)) ** 2 / (counts - 1)).sum(axis=0)
        # With no variance at all, t is infinite or NaN for any degrees of freedom.
        df[shares.sum(axis=0) == 0] = 1
    return MeanDifference(means[0] - means[1], np.sqrt(shares.sum(axis=0)), df, np.sqrt(variances))


def correlations(X: Floats, Y: Floats, kind: str, tail: str | None) -> Floats:
    """Of each column of X with each of Y; NaN for a column with NaN. With a tail, their p-values too."""
    if kind == "kendall":
        return _kendall(X, Y, tail)
    left = _centred_or_nan(X, kind)
    right = left if Y is X else _centred_or_nan(Y, kind)
    products = left.T @ right
    squares = [products.diagonal()] * 2 if Y is X else [column_squares(left), column_squares(right)]
    found = _with_probabilities(_cosines(products, *squares), len(X), tail)
    if kind == "spearman" and tail and len(X) <= _MOST_PERMUTED:
        _count_orders(found, squares, len(X), tail)
    return found


@cache
def _shares_from(rows: int) -> Floats:
    """For each s, the share of the orders of n ranks whose squared displacements add up to s or more."""
    orders = np.fromiter(chain.from_iterable(permutations(range(rows))), np.int8).reshape(-1, rows)
    moved = orders - orders[0]
    counts = np.bincount(np.square(moved).sum(axis=1))
    return np.asarray(counts[::-1].cumsum()[::-1] / len(moved))


def _count_orders(found: Floats, squares: Sequence[Floats], rows: int, tail: str) -> None:
    """Make Spearman's p-values exact where there are no ties: then rho = 1 - 2 s / (the largest s)."""
    shares = _shares_from(rows)
    largest = len(shares) - 1
    # That is also what the doubled ranks' squares add up to, unless some are tied.
    untied = np.outer(*(np.isclose(part, largest) for part in squares)) & (rows > 1)
    s = np.rint((1 - found[0][untied]) * largest / 2).astype(int)
    left, right = shares[s], shares[largest - s]
    found[1][untied] = {"left": left, "right": right}.get(tail, np.minimum(2 * np.minimum(left, right), 1))


def _cosines(products: Floats, left: Floats, right: Floats) -> Floats:
    """From the columns' products and their sums of squares."""
    rho = products / np.sqrt(left)[:, None] / np.sqrt(right)
    if left is right:
        np.fill_diagonal(rho, np.sign(rho.diagonal()))
    return np.asarray(rho)


def _with_probabilities(rho: Floats, rows: Any, tail: str | None) -> Floats:
    rho.clip(-1, 1, out=rho)
    if tail is None:
        return rho[None]
    df = np.where(rows > 2, rows - 2, np.nan)
    return np.array([rho, t_probability(rho * np.sqrt(df / ((1 - rho) * (1 + rho))), df, tail)])


def _centred_or_nan(X: Floats, kind: str) -> Floats:
    counts, _, deviations = deviations_of(_ranks(X) if kind == "spearman" else X)
    deviations[0, counts < len(X)] = np.nan
    return deviations


def _ranks(X: Floats) -> Floats:
    """Twice each column's midranks, from 0. scipy's rankdata sorts stably, which is several times slower."""
    columns = np.ascontiguousarray(X.T)
    order = (columns.argsort(axis=1) + len(X) * np.arange(len(columns))[:, None]).ravel()
    ordered = columns.ravel()[order]
    is_new = np.append(True, ordered[1:] != ordered[:-1])
    is_new[:: len(X)] = True
    edges = np.append(is_new.nonzero()[0], len(ordered))
    ranks = np.empty(len(ordered))
    ranks[order] = np.repeat(edges[:-1] + edges[1:], np.diff(edges))
    return np.where(np.isnan(columns), np.nan, ranks.reshape(columns.shape)).T


def _kendall_by_signs(X: Floats, Y: Floats) -> Floats:
    """Tau-b is the cosine between the signs of the differences of all pairs of rows.

    Shifting the rows round by 1 to n / 2 gives every pair once, but for n / 2 itself, which gives its twice.
    Ranks are whole, so single precision is exact, and clipping their differences gives the signs.
    """
    rows, width = X.shape
    ranks = _ranks(X if Y is X else np.hstack([X, Y]))
    columns = np.ascontiguousarray((ranks - ranks[0]).T, np.float32)
    shifted = np.lib.stride_tricks.sliding_window_view(np.tile(columns, 2), rows, axis=1)[:, 1:]
    once, right = (rows - 1) // 2, slice(None if Y is X else width, None)
    blocks = [(shifted[:, :once][:, part], 1.0) for part in slices(once, max(_BLOCK // columns.size, 1))]
    products, squares = np.zeros((width, Y.shape[1])), np.zeros(len(columns))
    for block, weight in [*blocks, (shifted[:, once : rows // 2], 0.5)]:
        signs = (block - columns[:, None]).reshape(len(columns), -1)
        signs.clip(-1, 1, out=signs)
        products += weight * (signs[:width] @ signs[right].T)
        squares += weight * column_squares(signs.T)
    left = squares[:width]
    return _with_probabilities(_cosines(products, left, left if Y is X else squares[right]), rows, None)


def _kendall(X: Floats, Y: Floats, tail: str | None) -> Floats:
    widths = X.shape[1], Y.shape[1]
    if tail is None and len(X) ** 2 * sum(widths) < _SIGNS_PER_SORT * widths[0] * widths[1]:
        return _kendall_by_signs(X, Y)
    from scipy.stats import kendalltau

    alternative = {"left": "less", "right": "greater"}.get(tail or "", "two-sided")
    found = np.full((2, X.shape[1], Y.shape[1]), np.nan)
    for i, j in np.ndindex(found.shape[1:]) if len(X) > 1 else ():
        mirrored = Y is X and j < i
        found[:, i, j] = (
            found[:, j, i] if mirrored else kendalltau(X[:, i], Y[:, j], alternative=alternative)[:2]
        )
    return found[: 2 if tail else 1]


def pairwise_correlations(X: Floats, Y: Floats, kind: str, tail: str | None) -> Floats:
    """`correlations`, each on the rows where both of its columns are known."""
    known_x, known_y = ~np.isnan(X), ~np.isnan(Y)
    if kind == "pearson":
        A, in_a = deviations_of(X)[2], 1.0 * known_x
        B, in_b = (A, in_a) if Y is X else (deviations_of(Y)[2], 1.0 * known_y)
        rows, sum_a, raw_a = in_a.T @ in_b, A.T @ in_b, (A * A).T @ in_b
        sum_b, raw_b = (sum_a.T, raw_a.T) if Y is X else (in_a.T @ B, in_a.T @ (B * B))
        spread_a, spread_b = raw_a - sum_a**2 / rows, raw_b - sum_b**2 / rows
        found = _with_probabilities(
            (A.T @ B - sum_a * sum_b / rows) / np.sqrt(spread_a * spread_b), rows, tail
        )
        unsure = (spread_a < _LEAST_SHARE * raw_a) | (spread_b < _LEAST_SHARE * raw_b)
    else:
        found, unsure = correlations(X, Y, kind, tail), ~np.outer(known_x.all(axis=0), known_y.all(axis=0))
    for i, j in np.argwhere(unsure):
        if (both := known_x[:, i] & known_y[:, j]).any():
            found[:, i, j] = correlations(X[both, i, None], Y[both, j, None], kind, tail)[:, 0, 0]
    return found
