"""The fast scorer of trees: those of many candidates and sets grow side by side, level by level."""

import numpy as np

from ..._arrays import Array, Floats, Ints
from ..._models.learner import cheapest
from ..._models.trees.tree import ClassTreeLearner, ResponseTreeLearner, Rows, uneven_weights
from .base import FoldScorer, Problem
from .refits import Fold, Refits

TreeLearner = ClassTreeLearner | ResponseTreeLearner


def offer_tree(learner: TreeLearner, problem: Problem, prior: Floats | None) -> FoldScorer:
    return TreeScorer(problem, prior, learner)


class TreeScorer(Refits):
    _numbers_per_pass = 2**18

    def __init__(self, problem: Problem, prior: Floats | None, learner: TreeLearner) -> None:
        super().__init__(problem, prior, isinstance(learner, ClassTreeLearner))
        self._learner = learner

    def _pass_losses(self, folds: list[Fold], choices: Ints) -> Floats:
        """The trees go set by set, and within each candidate by candidate."""
        count, width = choices.shape

        def side_by_side(tables: list[Array]) -> Array:
            return np.hstack([table.T[choices.T].reshape(width, -1) for table in tables])

        def repeated(vectors: list[Array]) -> Array:
            return np.concatenate([np.tile(vector, count) for vector in vectors])

        data = [fold.data for fold in folds]
        sizes = np.repeat([len(part.y) for part in data], count)
        order = side_by_side([part.X.argsort(axis=0) for part in data]) + (sizes.cumsum() - sizes).repeat(
            sizes
        )
        rows = Rows(
            side_by_side([part.X for part in data]),
            order,
            sizes,
            repeated([part.y for part in data]),
            None if uneven_weights(data[0]) is None else repeated([part.W for part in data]),
        )
        if isinstance(self._learner, ClassTreeLearner):
            nodes = self._learner.pruned(
                self._learner.grown(rows, max(2, *(len(part.classes) for part in data)))
            )
        else:
            nodes = self._learner.grown(rows)
        trees = np.arange(len(sizes)).repeat(np.repeat([len(fold.y) for fold in folds], count))
        values = nodes.values[nodes.reached(side_by_side([fold.X for fold in folds]).T, trees)]
        y = repeated([fold.y for fold in folds])
        losses = (
            cheapest(values, None).argmax(axis=1) != y if len(self._classes) else np.square(values[:, 0] - y)
        )
        return np.bincount(trees, losses, len(sizes)).reshape(len(folds), count).astype(float)
