"""Grows trees level by level: each column is sorted once, and all nodes of a level are split together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._arrays import Array, Floats, Ints, Mask
from ..._core.partition import slices
from ..._core.pickling import stored
from .impurity import Impurity
from .nodes import LEFT, RIGHT, STAYS, Nodes
from .splits import TIE, Splits, first_best

# The splits that are rated at once, so that the working arrays stay in the processor's cache.
_BLOCK = 2**16


@stored
@dataclass(frozen=True)
class Limits:
    least_parent: int
    least_leaf: int
    most_splits: int | None


class _Choice(NamedTuple):
    """The best split of each open node."""

    columns: Ints
    cuts: Floats
    gains: Floats


def grow(
    columns: Floats,
    order: Ints,
    sizes: Ints,
    impurity: Impurity,
    limits: Limits,
    levels: tuple[int, ...] | None = None,
) -> Nodes:
    """One tree for each of `sizes`. Their rows lie side by side in `columns`, of shape (columns, rows).

    `order` sorts each tree's rows by each column. `levels` has each column's number of categories, or 0.
    """
    table, budget = _Table(columns, order, levels), _Budget(len(sizes), limits.most_splits)
    least_parent = max(limits.least_parent, 2 * limits.least_leaf)
    rows: Ints = np.arange(columns.shape[1])
    described: list[tuple[Array, ...]] = []
    chosen, routes, first = [], [], 0
    while True:
        node = np.arange(len(sizes)).repeat(sizes)
        level = impurity.describe(rows, node, sizes)
        described.append((sizes, level.weights, level.values, level.impurities))
        is_open = (sizes >= least_parent) & (level.impurities > 0)
        open_nodes = is_open.nonzero()[0]
        if not len(open_nodes):
            break
        if first or len(open_nodes) < len(sizes):
            table.keep(rows, node, is_open, is_root=not first)
        splits = Splits(impurity, level, rows, node, open_nodes, sizes.take(open_nodes), limits.least_leaf)
        choice, ranks, sorted_rows = table.best(splits, impurity.is_quadratic)
        split = (choice.gains > TIE).nonzero()[0]
        if limits.most_splits is not None:
            split = split[
                budget.spend(open_nodes[split], choice.gains[split], level.weights * level.impurities)
            ]
        if not len(split):
            break
        parents, first = open_nodes.take(split) + first, first + len(sizes)
        lefts = np.arange(first, first + len(split))
        chosen.append((parents, lefts, lefts + len(split), *(part.take(split) for part in choice)))
        if ranks:
            routes.append(_routes(ranks, choice, split))
        rows, sizes = table.children(splits, choice, split, sorted_rows)
    return _assembled(described, chosen, routes)


class _Table:
    """The columns, and their order within the open nodes. All left children come before the right ones."""

    def __init__(self, columns: Floats, order: Ints, levels: tuple[int, ...] | None) -> None:
        self._codes = {place: (columns[place], count) for place, count in enumerate(levels or ()) if count}
        # A categorical column is given new values on each level.
        self._columns, self._order = columns.copy() if levels else np.ascontiguousarray(columns), order
        self._offsets = np.arange(0, columns.size, columns.shape[1])[:, None]
        values = self._sorted(slice(None))
        self._gappy = np.asarray(np.isnan(values).any(axis=1))
        self._has_gaps = bool(self._gappy.any())
        self._has_ties = bool(levels) or bool((values[:, 1:] == values[:, :-1]).any())

    def _sorted(self, block: slice) -> Floats:
        return self._columns.take(self._order[block] + self._offsets[block])

    def keep(self, rows: Ints, node: Ints, is_open: Mask, is_root: bool) -> None:
        """Moves on to the open ones of these nodes, which are the roots or the last level's children."""
        sides = np.where(is_open, np.int8(LEFT), np.int8(STAYS))
        if not is_root:
            sides[len(sides) // 2 :] += RIGHT
        by_row = np.full(self._columns.shape[1], STAYS, dtype=np.int8)
        by_row[rows] = sides.take(node)
        ways, order = by_row.take(self._order).ravel(), self._order.ravel()
        halves = [order.compress(ways == side).reshape(len(self._order), -1) for side in (LEFT, RIGHT)]
        self._order = np.concatenate(halves, axis=1)

    def best(self, splits: Splits, is_quadratic: bool) -> tuple[_Choice, dict[int, Floats], Ints]:
        """Also the values given to categories, and each node's rows in the order of its best column."""
        ranks = {place: self._rank(place, splits) for place in self._codes}
        order = self._order
        blocks = [
            self._gains(block, splits, is_quadratic) for block in slices(len(order), _BLOCK // order.shape[1])
        ]
        gains = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        columns, floor = first_best(np.maximum.reduceat(gains, splits.starts, axis=1))
        along = (columns * order.shape[1]).take(splits.owner) + splits.places
        gains, rows = gains.take(along), order.take(along)
        tied = (gains >= floor.take(splits.owner)).nonzero()[0]
        places = tied.take(tied.searchsorted(splits.starts))
        below, above = (
            self._columns[columns, rows.take(places)],
            self._columns[columns, rows.take(places + 1)],
        )
        # Halfway between neighbouring floats may round down to the lower one.
        cuts = below / 2 + above / 2
        return _Choice(columns, np.where(cuts > below, cuts, above), gains.take(places)), ranks, rows

    def _gains(self, block: slice, splits: Splits, is_quadratic: bool) -> Floats:
        order = self._order[block]
        if not is_quadratic:
            gains = splits.of_any_columns(order, ~np.isnan(self._sorted(block)))
        else:
            gains = splits.of_whole_columns(order)
            if self._has_gaps and (gappy := self._gappy[block]).any():
                gains[gappy] = splits.of_any_columns(order[gappy], ~np.isnan(self._sorted(block)[gappy]))
        if self._has_ties:
            values = self._sorted(block).ravel()
            gains.ravel()[:-1] *= values[1:] != values[:-1]
        return gains

    def _rank(self, place: int, splits: Splits) -> Floats:
        rows, (all_codes, count) = self._order[place], self._codes[place]
        codes = all_codes[rows]
        ranks = splits.category_ranks(rows, codes, count)
        values = np.where(np.isnan(codes), np.nan, ranks[splits.owner, np.nan_to_num(codes).astype(np.intp)])
        self._columns[place, rows] = values
        self._order[place] = rows[np.lexsort((values, splits.owner))]
        return ranks

    def children(self, splits: Splits, choice: _Choice, split: Ints, rows: Ints) -> tuple[Ints, Ints]:
        """Their rows and sizes. A row goes neither way if its value is NaN, or its node's cut is."""
        cuts = np.full(len(choice.cuts), np.nan)
        cuts[split] = choice.cuts.take(split)
        values, cuts = self._columns[choice.columns.take(splits.owner), rows], cuts.take(splits.owner)
        goes = np.array([values < cuts, values >= cuts])
        sizes = np.add.reduceat(goes, splits.starts, axis=1, dtype=np.intp)
        return rows.take(goes.ravel().nonzero()[0], mode="wrap"), sizes.take(split, axis=1).ravel()


class _Budget:
    """The splits that each tree may still make."""

    def __init__(self, trees: int, most: int | None) -> None:
        self._left = np.full(trees, most or 0)
        self._tree: Ints = np.arange(trees)
        self._place: Ints = np.zeros(trees, dtype=np.intp)
        """Orders the nodes of a tree's level from left to right."""

    def spend(self, nodes: Ints, shares: Floats, risks: Floats) -> Mask:
        """Which of these nodes are split: in each tree, those that gain the most, and then the leftmost."""
        tree, place, gains = self._tree[nodes], self._place[nodes], shares * risks[nodes]
        order = np.lexsort((-gains, tree))
        falls = gains[order] < np.roll(gains[order], 1) * (1 - TIE)
        order = order[np.lexsort((place[order], falls.cumsum(), tree[order]))]
        allowed = np.empty(len(nodes), dtype=bool)
        allowed[order] = (
            np.arange(len(nodes)) - tree[order].searchsorted(tree[order]) < self._left[tree[order]]
        )
        self._left -= np.bincount(tree[allowed], minlength=len(self._left))
        ranks = place[allowed].argsort().argsort()
        self._tree, self._place = np.tile(tree[allowed], 2), np.concatenate([2 * ranks, 2 * ranks + 1])
        return allowed


def _routes(ranks: dict[int, Floats], choice: _Choice, split: Ints) -> Ints:
    routes = np.full((len(split), max(table.shape[1] for table in ranks.values())), -1, dtype=np.int8)
    for column, table in ranks.items():
        own = choice.columns[split] == column
        values = table[split[own]]
        routes[own, : table.shape[1]] = np.where(
            np.isnan(values), STAYS, values >= choice.cuts[split[own], None]
        )
    return routes


def _assembled(
    described: list[tuple[Array, ...]], chosen: list[tuple[Array, ...]], routes: list[Ints]
) -> Nodes:
    sizes, weights, values, impurities = map(np.concatenate, zip(*described))
    count = len(sizes)
    columns, cuts, gains = np.zeros(count, dtype=np.intp), np.zeros(count), np.zeros(count)
    ways, by_node = np.arange(count).repeat(3).reshape(-1, 3), None
    if chosen:
        parents, *parts = map(np.concatenate, zip(*chosen))
        ways[parents, LEFT], ways[parents, RIGHT], columns[parents], cuts[parents], gains[parents] = parts
        if routes:
            by_node = np.full((count, routes[0].shape[1]), -1, dtype=np.int8)
            by_node[parents] = np.concatenate(routes)
    return Nodes(sizes, weights, values, impurities, columns, cuts, gains, ways, by_node)
