"""Scorers that fit every candidate afresh, but many candidates and sets in one pass."""

from abc import abstractmethod
from functools import partial
from itertools import product
from typing import ClassVar, NamedTuple

import numpy as np

from ..._arrays import Array, Floats, Ints, Mask
from ..._core.partition import slices
from ..._models.training import Training
from .base import FoldScorer, Problem


class Fold(NamedTuple):
    """One set, with the columns that some candidates use."""

    data: Training
    X: Floats
    y: Array
    """Of the test rows. A class that the training rows lack is -1."""


class Refits(FoldScorer):
    _numbers_per_pass: ClassVar[int]

    def __init__(self, problem: Problem, prior: Floats | None, classifies: bool = True) -> None:
        self._problem, self._prior = problem, prior
        self._classes = np.arange((problem.y.max() + 1 if prior is None else len(prior)) if classifies else 0)

    @abstractmethod
    def _pass_losses(self, folds: list[Fold], choices: Ints) -> Floats:
        """Shape (folds, choices). Each row of `choices` holds a candidate's columns, in ascending order."""

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        sets, chosen = self._problem.validation, selected.nonzero()[0]
        losses = np.empty((len(sets), len(candidates)))
        width = len(chosen) + (-1 if selected[candidates[0]] else 1)
        fits = max(self._numbers_per_pass // (int(sets.train_sizes.max()) * (width + 1)), 1)
        parts = list(product(slices(len(sets), fits // len(candidates)), slices(len(candidates), fits)))
        for part, found in zip(parts, self._problem.run(partial(self._part, chosen, candidates), parts)):
            losses[part] = found
        return losses

    def _part(self, chosen: Ints, candidates: Ints, part: tuple[slice, slice]) -> Floats:
        moved = candidates[part[1], None]
        before = np.tile(chosen, (len(moved), 1))
        choices = before[before != moved] if moved[0] in chosen else np.sort(np.hstack([before, moved]))
        used, places = np.unique(choices, return_inverse=True)
        X = self._problem.X.take(used, axis=1)
        folds = [self._fold(X, number) for number in range(part[0].start, part[0].stop)]
        return self._pass_losses(folds, places.reshape(len(moved), -1))

    def _fold(self, X: Floats, number: int) -> Fold:
        y, sides = self._problem.y, self._problem.validation.sides(number)
        train, test = sides[0], sides[-1]
        data = Training(X[train], y[train], None, self._classes, self._prior)
        if not len(self._classes) or (present := data.totals > 0).all():
            return Fold(data, X[test], y[test])
        return Fold(data.of_classes(present), X[test], np.where(present, present.cumsum() - 1, -1)[y[test]])
