"""The fast scorer of `tuned_ridge`.

The inner folds of all training sets are sets like any others. So for each penalty a sweeper rates the moves
on the inner folds and the outer sets, and each outer set takes its loss from the penalty that did best
inside it.
"""

from functools import partial

import numpy as np

from ...._arrays import Floats, Ints, Mask
from ...._core.partition import IN_NO_SET, ExplicitSplits, Partition, Splits
from ...._models.ridge_path import TunedRidgeLearner, block_folds
from ...._search.moves import Moves
from ..base import Problem
from ..shelf import Shelf
from .data import LinearData
from .scorer import AnyMoves
from .sweeper import Sweeper

# Rounding may order inner errors this close either way.
_NEAR_TIE = 1e-11
# That does not matter if the outer losses of their penalties are this close.
_SAME_LOSS = 2e-10
# The limit on the inner folds times the longer side of X.
_MOST_CELLS = 2**24
# Up to so many, all cross products are made at once, since every penalty uses them.
_SHARED_CELLS = 2**24


def tuned_scorer(problem: Problem, learner: TunedRidgeLearner) -> "_TunedScorer | None":
    """None if the inner folds are too many to hold, or if the plain call will refuse them."""
    sizes = problem.validation.train_sizes
    fits = learner.k <= sizes.min() and learner.k * len(sizes) * max(problem.X.shape) <= _MOST_CELLS
    return _TunedScorer(problem, learner) if fits else None


def _inner_folds(rows: int, train: Ints, k: int) -> Splits:
    blocks = block_folds(len(train), k)
    if (np.diff(train) <= 0).any():
        return ExplicitSplits(rows, [(train[blocks != fold], train[blocks == fold]) for fold in range(k)])
    folds = np.full(rows, IN_NO_SET)
    folds[train] = blocks
    return Partition(folds, k)


class _TunedScorer(AnyMoves):
    def __init__(self, problem: Problem, learner: TunedRidgeLearner) -> None:
        X, validation, k = problem.X, problem.validation, learner.k
        inner = [_inner_folds(len(X), splits.train_rows(index), k) for splits, index in validation.sets]
        self._inner_sizes = np.array([splits.test_sizes for splits in inner])[:, :, None]
        data = LinearData(X, problem.y, learner.intercept, [*inner, *validation.repetitions])
        if data.cells <= _SHARED_CELLS:
            data.make_full()
        makers = [partial(Sweeper, data, penalty) for penalty in learner.penalties]
        self._shelf = Shelf(makers, X, (k + 1) * len(validation), copies_data=False)

    def rated(self, selected: Mask, moves: Moves | None) -> Floats:
        sets, k, _ = self._inner_sizes.shape
        by_penalty = []
        for sweeper in self._shelf.each(selected):
            found = sweeper.rated(selected, moves)
            by_fold = found[:-sets].reshape(sets, k, -1) / self._inner_sizes
            by_penalty.append((by_fold.sum(axis=1), found[-sets:].copy()))
        errors, losses = np.array(by_penalty).swapaxes(0, 1)
        # If an inner error is NaN none is best, and the comparison below fails.
        is_best = errors <= errors.min(axis=0) * (1 + _NEAR_TIE)
        lowest, highest = np.where(is_best, losses, np.inf).min(0), np.where(is_best, losses, np.nan)
        chosen = np.take_along_axis(losses, errors.argmin(axis=0)[None], axis=0)[0]
        return np.where(np.fmax.reduce(highest) <= lowest * (1 + _SAME_LOSS), chosen, np.nan)
