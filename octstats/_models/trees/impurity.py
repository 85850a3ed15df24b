"""What a tree makes purer: squared error, Gini's index or deviance.

Within a node, row j has the share u_j of the weight and a residual r_j, scaled to an impurity of 1. A child
with the share l and the sum c of u r then explains |c|^2 / l of the node's squared error. Gini's index is the
squared error of the classes' indicators. Since u r adds up to 0 in each node, one running sum serves all.

References
----------
L. Breiman, J. Friedman, R. Olshen and C. Stone (1984), Classification and Regression Trees.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, NamedTuple

import numpy as np

from ..._arrays import Array, Floats, Ints

TINY = float(np.finfo(float).tiny)


class Level(NamedTuple):
    """Some nodes, and their rows, which come node by node."""

    weights: Floats
    values: Floats
    """Shape (nodes, classes) of shares, or (nodes, 1) of means."""
    impurities: Floats
    shares: Floats
    """u, for each row."""
    residuals: Floats
    """u r, of shape (parts of r, rows)."""


@dataclass(frozen=True, eq=False)
class Impurity(ABC):
    y: Array
    weights: Floats | None
    classes: int

    is_quadratic: ClassVar[bool] = True

    @abstractmethod
    def describe(self, rows: Ints, node: Ints, sizes: Ints) -> Level:
        """`node` has the node of each of these rows."""

    def own_losses(self, level: Level, rows: Ints, node: Ints) -> Floats:
        """Each row's share of its node's impurity."""
        return np.asarray(np.square(level.residuals).sum(axis=0) / level.shares)

    def explained(self, level: Level, node: Ints, part: int, sums: Floats, shares: Floats) -> Floats:
        """The share of a node's impurity that a child explains, in one part of the residuals."""
        return sums * sums / shares

    def _shares(self, rows: Ints, node: Ints, sizes: Ints) -> tuple[Floats, Floats]:
        """The nodes' weights, and u."""
        if self.weights is None:
            return sizes.astype(float), (1 / sizes).take(node)
        weights = self.weights.take(rows)
        totals: Array = np.bincount(node, weights)
        return totals, weights / totals.take(node)


class SquaredError(Impurity):
    def describe(self, rows: Ints, node: Ints, sizes: Ints) -> Level:
        weights, shares = self._shares(rows, node, sizes)
        starts, gaps = sizes.cumsum() - sizes, self.y.take(rows)
        # Measured from one of its rows, a pure node is exactly 0, and a large offset costs no digits.
        firsts = gaps.take(starts)
        gaps -= firsts.take(node)
        shifts = np.add.reduceat(shares * gaps, starts)
        gaps -= shifts.take(node)
        residuals = shares * gaps
        impurities = np.add.reduceat(residuals * gaps, starts)
        residuals /= np.sqrt(impurities + TINY).take(node)
        return Level(weights, (firsts + shifts)[:, None], impurities, shares, residuals[None])


class Gini(Impurity):
    def describe(self, rows: Ints, node: Ints, sizes: Ints) -> Level:
        weights, shares = self._shares(rows, node, sizes)
        y, row_weights = self.y.take(rows), None if self.weights is None else self.weights.take(rows)
        totals = np.bincount(node * self.classes + y, row_weights, len(sizes) * self.classes)
        values = totals.reshape(-1, self.classes) / weights[:, None]
        impurities, corners, scales = self._measure(values)
        residuals = corners.take(y, axis=1) - (corners @ values.T).take(node, axis=1)
        residuals *= shares if scales is None else shares / scales.take(node)
        return Level(weights, values, impurities, shares, residuals)

    def _measure(self, values: Floats) -> tuple[Floats, Floats, Floats | None]:
        """The impurities, a column of coordinates for each class, and what to divide residuals by."""
        impurities = np.add.reduce(values - values * values, 1)
        return impurities, _simplex(self.classes), np.sqrt(impurities + TINY)


class Deviance(Gini):
    """A child that holds q_k of the node's weight in class k explains sum q_k log(q_k / (l p_k))."""

    is_quadratic = False

    def _measure(self, values: Floats) -> tuple[Floats, Floats, None]:
        return -(values * np.log2(values + TINY)).sum(axis=1), np.eye(self.classes), None

    def own_losses(self, level: Level, rows: Ints, node: Ints) -> Floats:
        surprises = -np.log2(level.values[node, self.y[rows]])
        return np.asarray(level.shares * surprises / (level.impurities[node] + TINY))

    def explained(self, level: Level, node: Ints, part: int, sums: Floats, shares: Floats) -> Floats:
        expected = shares * level.values[node, part] + TINY
        held = np.maximum(sums + expected, TINY)
        return np.asarray(held * np.log2(held / expected) / level.impurities[node])


@cache
def _simplex(classes: int) -> Floats:
    """Helmert's contrasts: the indicators, the same distance apart, in one dimension fewer."""
    contrasts = np.diag(np.arange(classes))[1:] - np.tri(classes - 1, classes)
    return np.asarray(contrasts / np.linalg.norm(contrasts, axis=1, keepdims=True))
