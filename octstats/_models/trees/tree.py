"""A single classification or regression tree."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._arrays import Array, Floats, Ints
from ..._core.errors import BadValue
from ..._core.pickling import stored
from ..._random.generators import Uniforms
from ..costs import class_costs
from ..learner import ClassFit, ClassLearner, ResponseLearner
from ..training import Training
from .growth import Limits, grow
from .impurity import Deviance, Gini, Impurity, SquaredError
from .nodes import Nodes

# Time and memory grow with the number of classes, and so many are more likely a response.
MOST_CLASSES = 1000


@stored
@dataclass(eq=False)
class TreeFit(ClassFit):
    grown: Nodes

    @cached_property
    def nodes(self) -> Nodes:
        return self.grown.numbered()

    def scores(self, X: Floats) -> Floats:
        return self.grown.values.take(self.grown.reached(X), axis=0)

    def predict(self, X: Floats) -> Floats:
        """Of a regression."""
        return self.scores(X)[:, 0]

    def importances(self, width: int) -> Floats:
        """Each column's gains, over the number of splits."""
        nodes, branches = self.nodes, self.nodes.is_branch
        gains = nodes.gains * nodes.impurities * nodes.weights / nodes.weights[0]
        return np.bincount(nodes.columns[branches], gains[branches], width) / max(branches.sum(), 1)


def uneven_weights(data: Training) -> Floats | None:
    return None if data.weights is None and data.given_prior is None else data.W


class Rows(NamedTuple):
    """The training rows of some trees, side by side. See `grow`."""

    columns: Floats
    order: Ints
    sizes: Ints
    y: Array
    weights: Floats | None
    levels: tuple[int, ...] | None = None

    @classmethod
    def of(cls, data: Training, weights: Floats | None) -> "Rows":
        columns = np.ascontiguousarray(data.X.T)
        return cls(columns, columns.argsort(axis=1), np.array([len(data.y)]), data.y, weights, data.levels)

    def grown(self, kind: type[Impurity], classes: int, limits: Limits) -> Nodes:
        impurity = kind(self.y, self.weights, classes)
        return grow(self.columns, self.order, self.sizes, impurity, limits, self.levels)


@stored
@dataclass(frozen=True)
class ClassTreeLearner(ClassLearner):
    limits: Limits
    merges: bool
    by_deviance: bool

    takes_nan = True
    categories = "codes"

    def train(self, data: Training, stream: Uniforms) -> TreeFit:
        if data.cost is None:
            return TreeFit(self.pruned(self.grown(Rows.of(data, uneven_weights(data)), len(data.classes))))
        # Costs steer the splits as weights. The nodes' shares leave them out, since predictions apply them.
        costs = class_costs(data)
        nodes = self.grown(Rows.of(data, data.W * costs[data.y]), len(data.classes))
        totals = nodes.values * nodes.weights[:, None] / costs
        weights = totals.sum(axis=1)
        return TreeFit(
            self.pruned(replace(nodes, weights=weights, values=totals / weights[:, None]), data.cost)
        )

    def grown(self, rows: Rows, classes: int) -> Nodes:
        if classes > MOST_CLASSES:
            raise BadValue(
                f"there are {classes} classes, past the limit of {MOST_CLASSES}; for numbers use fitrtree"
            )
        return rows.grown(Deviance if self.by_deviance else Gini, classes, self.limits)

    def pruned(self, nodes: Nodes, cost: Floats | None = None) -> Nodes:
        if not self.merges:
            return nodes
        losses = 1 - nodes.values if cost is None else nodes.values @ cost
        return nodes.merged(nodes.weights * np.minimum.reduce(losses, 1))


@stored
@dataclass(frozen=True)
class ResponseTreeLearner(ResponseLearner):
    """Every split lowers the squared error, so there is never anything to merge."""

    limits: Limits

    takes_nan = True
    categories = "codes"

    def train(self, data: Training, stream: Uniforms) -> TreeFit:
        return TreeFit(self.grown(Rows.of(data, uneven_weights(data))))

    def grown(self, rows: Rows) -> Nodes:
        return rows.grown(SquaredError, 0, self.limits)
