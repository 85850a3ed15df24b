"""Grown trees as arrays with an entry for each node."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ..._arrays import Array, Floats, Ints, Mask
from ..._core.pickling import stored
from .splits import TIE

LEFT, RIGHT, STAYS = range(3)


@stored
@dataclass(eq=False)
class Nodes:
    """Of one tree or several, whose roots come first."""

    sizes: Ints
    weights: Floats
    values: Floats
    """Shape (nodes, classes) of shares, or (nodes, 1) of means."""
    impurities: Floats
    columns: Ints
    cuts: Floats
    gains: Floats
    """As shares of the node's impurity."""
    ways: Ints
    """Shape (nodes, 3): where a row goes, by LEFT, RIGHT and STAYS. From a leaf, all lead to itself."""
    routes: Ints | None
    """Shape (nodes, categories): the way of each category, or -1 throughout unless the column has them."""

    @property
    def is_branch(self) -> Mask:
        return np.asarray(self.ways[:, LEFT] != self.ways[:, STAYS])

    def reached(self, X: Floats, roots: Ints | None = None) -> Ints:
        """Where each row ends: at a leaf, or at a node whose column it lacks or that lacks its category."""
        node: Ints = np.zeros(len(X), dtype=np.intp) if roots is None else roots
        flat, starts, has_gaps = X.ravel(), np.arange(0, X.size, X.shape[1]), np.isnan(X).any()
        while True:
            x = flat.take(starts + self.columns.take(node))
            way: Array = x >= self.cuts.take(node)
            if has_gaps or self.routes is not None:
                way = np.where(np.isnan(x), STAYS, way)
            if self.routes is not None:
                routed = (self.routes[node, 0] >= 0) & (way != STAYS)
                way[routed] = self.routes[node[routed], x[routed].astype(np.intp)]
            node, before = self.ways.take(3 * node + way), node
            if not np.count_nonzero(node != before):
                return node

    def merged(self, risks: Floats) -> "Nodes":
        """From the bottom up, two leaves that together risk no less than their parent are dropped."""
        left, right, own = self.ways.T
        kept = risks.take(left) + risks.take(right) < risks * (1 - TIE)
        while np.count_nonzero(needed := (kept.take(left) | kept.take(right)) > kept):
            kept |= needed
        return replace(self, ways=np.where(kept[:, None], self.ways, own[:, None]))

    def numbered(self) -> "Nodes":
        """The first tree's nodes, level by level and from left to right."""
        branches = self.is_branch
        levels: list[Ints] = [np.zeros(1, dtype=np.intp)]
        while len(levels[-1]):
            levels.append(self.ways[levels[-1][branches[levels[-1]]], :STAYS].ravel())
        order, numbers = np.concatenate(levels), np.zeros(len(self.sizes), dtype=np.intp)
        numbers[order] = np.arange(len(order))
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        parts = {name: array[order] for name, array in arrays.items() if array is not None}
        return replace(self, **{**parts, "ways": numbers[parts["ways"]]})
