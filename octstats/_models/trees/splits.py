"""The gain of every split of every node on one level, as a share of the node's impurity."""

from functools import cached_property

import numpy as np

from ..._arrays import EPS, Floats, Ints, Mask
from .impurity import Impurity, Level

# Gains this close are equal, and one this small is none.
TIE = 1e-11
# With three classes or more, every subset of up to this many categories is tried.
MOST_CATEGORIES = 10
# Up to here, a running sum for each class is quicker than sorting by class.
_FEW_CLASSES = 4


class Splits:
    """For the nodes `open_nodes` of a level, with the rows `rows`, of which each is in the node `node`.

    An `order` has, for each column, the rows of those nodes: node by node, and then by value with NaN last.
    A split follows a place in it.
    """

    def __init__(
        self,
        impurity: Impurity,
        level: Level,
        rows: Ints,
        node: Ints,
        open_nodes: Ints,
        sizes: Ints,
        least: int,
    ) -> None:
        self._impurity, self._level, self._rows, self._node, self._least = impurity, level, rows, node, least
        self._open, self._sizes = open_nodes, sizes
        self.starts = sizes.cumsum() - sizes
        self.owner = np.arange(len(sizes)).repeat(sizes)
        """For each place, its node among the open ones."""
        self.places = np.arange(len(self.owner))
        self._before, self._size = self.places - (self.starts - 1).take(self.owner), sizes.take(self.owner)

    def _by_row(self, values: Floats) -> Floats:
        spread = np.empty(len(self._impurity.y))
        spread[self._rows] = values
        return spread

    @cached_property
    def _residuals(self) -> list[Floats]:
        return [self._by_row(part) for part in self._level.residuals]

    @cached_property
    def _shares(self) -> Floats:
        return self._by_row(self._level.shares)

    def _left_shares(self, order: Ints) -> Floats:
        even: Floats = self._before / self._size
        if self._impurity.weights is None:
            return even
        return np.asarray((self._shares.take(order) - 1 / self._size).cumsum(axis=1) + even)

    def _allowed(self, present: Ints) -> Mask:
        return np.asarray(np.minimum(self._before, present - self._before) >= self._least)

    def of_whole_columns(self, order: Ints) -> Floats:
        """For a quadratic impurity and no NaN: the sums are c and -c, and explain |c|^2 / (l (1 - l))."""
        if self._impurity.weights is None and self._impurity.classes > _FEW_CLASSES:
            return self._by_counts(order)
        gains = None
        for residuals in self._residuals:
            sums = residuals.take(order)
            np.square(sums.cumsum(axis=1, out=sums), out=sums)
            gains = sums if gains is None else np.add(gains, sums, out=gains)
        assert gains is not None
        left = self._left_shares(order)
        gains *= self._allowed(self._size) / np.maximum(left - left * left, EPS)
        return gains

    def _by_counts(self, order: Ints) -> Floats:
        """Gini's gain without weights, in a time that does not grow with the classes.

        n rows with the class counts m_k have an impurity of 1 - sum m_k^2 / n^2. When the i-th of a class's m
        rows moves left, that sum rises by 2 i - 1 on the left, and by 2 i - 1 - 2 m on the right.
        """
        y = self._impurity.y.astype(np.min_scalar_type(self._impurity.classes))
        by_class = y.take(order).argsort(axis=1, kind="stable")
        # So sorted, every column has the same runs: one for each class and node.
        rows = order[0].take(by_class[0])
        cells = y.take(rows).astype(np.intp) * len(self._sizes) + self.owner.take(by_class[0])
        before, falls = cells.searchsorted(cells), np.empty(len(y), dtype=np.intp)
        falls[rows] = 2 * (before - cells.searchsorted(cells, "right"))
        left, right = np.empty(order.shape, dtype=np.intp), falls.take(order)
        by_class += np.arange(0, order.size, order.shape[1])[:, None]
        left.ravel()[by_class] = 2 * (self.places - before) + 1
        right += left
        squares = np.add.reduceat(left[0], self.starts)
        left[:, self.starts[1:]] -= squares[:-1]
        right[:, self.starts] += squares
        gains = left.cumsum(axis=1, out=left) / self._before
        gains += right.cumsum(axis=1, out=right) / np.maximum(self._size - self._before, 1)
        gains -= (squares / self._sizes).take(self.owner)
        risks = self._level.impurities[self._open] * self._sizes
        gains *= self._allowed(self._size) / risks.take(self.owner)
        return np.asarray(gains)

    def of_any_columns(self, order: Ints, known: Mask) -> Floats:
        """The node's impurity times the share of the rows that are `known`, less the children's."""
        present = np.add.reduceat(known, self.starts, axis=1, dtype=np.intp)
        lasts = np.maximum(self.starts + present - 1, 0)

        def totals(sums: Floats) -> Floats:
            return np.take_along_axis(sums, lasts, axis=1).take(self.owner, axis=1)

        own = self._by_row(
            self._level.shares - self._impurity.own_losses(self._level, self._rows, self._node)
        )
        gains = totals(own.take(order).cumsum(axis=1))
        left, node = np.broadcast_to(self._left_shares(order), order.shape), self._open.take(self.owner)
        right = totals(left) - left
        for part, residuals in enumerate(self._residuals):
            sums = residuals.take(order).cumsum(axis=1)
            gains += self._explained(node, part, (sums, left), (totals(sums) - sums, right))
        return np.where(self._allowed(present.take(self.owner, axis=1)), gains, 0)

    def _explained(self, node: Ints, part: int, *children: tuple[Floats, Floats]) -> Floats:
        left, right = (
            self._impurity.explained(self._level, node, part, sums, np.maximum(shares, EPS))
            for sums, shares in children
        )
        return left + right

    def category_ranks(self, rows: Ints, codes: Floats, count: int) -> Floats:
        """Values for each node's categories (NaN if absent) such that a cut among them is the best split.

        With a response or two classes, their means do that (Breiman et al., theorem 4.5). With more classes
        and many categories, their first principal component comes close (Coppersmith, Hong and Hosking 1999).
        """
        known = ~np.isnan(codes)
        rows, cells = rows[known], self.owner[known] * count + codes[known].astype(np.intp)

        def table(values: Floats | None) -> Floats:
            totals = np.bincount(cells, None if values is None else values[rows], len(self._sizes) * count)
            return totals.reshape(-1, count).astype(float)

        sizes, shares, sums = table(None), table(self._shares), np.stack(list(map(table, self._residuals)), 2)
        means = sums / np.maximum(shares, EPS)[..., None]
        if self._impurity.classes <= 2:
            ranks: Floats = means[..., -1]
        elif count <= MOST_CATEGORIES:
            ranks = self._best_subsets(sizes, shares, sums)
        else:
            directions = np.linalg.eigh(sums.swapaxes(1, 2) @ means)[1][..., -1:]
            ranks = (means @ directions)[..., 0]
        return np.where(sizes > 0, ranks, np.nan)

    def _best_subsets(self, sizes: Floats, shares: Floats, sums: Floats) -> Floats:
        """1 for each category that goes right. The first always goes left."""
        right = (np.arange(0, 2 ** sizes.shape[1], 2) >> np.arange(sizes.shape[1])[:, None]) & 1
        sides, node = (1 - right, right), self._open[:, None]
        gains = sum(
            self._explained(node, part, *((sums[..., part] @ side, shares @ side) for side in sides))
            for part in range(sums.shape[2])
        )
        scores = np.where(np.minimum(*(sizes @ side for side in sides)) >= self._least, gains, -1)
        return np.asarray(right.T[first_best(scores.T)[0]], dtype=float)


def first_best(gains: Floats) -> tuple[Ints, Floats]:
    """For each column, the first row that ties for the greatest gain, and the least gain that ties."""
    floor = np.maximum.reduce(gains) - TIE
    return (gains >= floor).argmax(axis=0), floor
