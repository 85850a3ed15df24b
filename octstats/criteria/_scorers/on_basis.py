"""Keeps a scorer fast when the selection holds copies, constants or whole one-hot blocks."""

import numpy as np

from ..._arrays import Floats, Ints, Mask
from .base import FoldScorer, Problem
from .residuals import residuals_of


class OnBasis(FoldScorer):
    """For a model that depends only on the span of its columns and an intercept."""

    def __init__(self, scorer: FoldScorer, problem: Problem) -> None:
        self._scorer, self._problem = scorer, problem
        self._may_be_redundant = False

    def losses(self, selected: Mask) -> Floats | None:
        return self._scorer.losses(selected)

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        if not self._may_be_redundant:
            losses = self._scorer.changed_losses(selected, candidates)
            self._may_be_redundant = bool(np.isnan(losses).all())
            if not self._may_be_redundant:
                return losses
        X, chosen = self._problem.X, selected.nonzero()[0]
        losses = np.full((len(self._problem.validation.test_sizes), len(candidates)), np.nan)
        found = (
            residuals_of(X[:, chosen], X[:, :0], np.arange(len(chosen)), 0, True)
            if len(chosen) < len(X)
            else None
        )
        if found is None:
            return losses
        basis = np.zeros_like(selected)
        basis[chosen[found.kept]] = True
        changes_span = ~selected[candidates] | np.isin(candidates, chosen[found.kept[~found.involved]])
        if changes_span.any():
            losses[:, changes_span] = self._scorer.changed_losses(basis, candidates[changes_span])
        if not changes_span.all() and (same := self._scorer.losses(basis)) is not None:
            losses[:, ~changes_span] = same[:, None]
        return losses
