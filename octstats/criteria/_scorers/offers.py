"""Which fast scorer serves which learner of a template."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._models.discriminant import Gaussian
from ..._models.knn import NearestNeighbours
from ..._models.learner import ModelLearner
from ..._models.naive_bayes import NaiveBayes
from ..._search.moves import Moves
from .base import FoldScorer, Problem
from .diagonal import DiagonalScorer
from .discriminant import DiscriminantScorer
from .neighbours import KnnScorer
from .on_basis import OnBasis

Offer = Callable[[Any, Problem, Floats | None], FoldScorer | None]
"""Takes a learner, a problem and the priors (None for each training set's own), and may decline.

It is asked only where all errors cost the same, the columns are numeric and the priors positive. X may hold
NaN if the learner takes that, and a set may lack a class. Its scorer is never asked about no column at all.
"""


def offer_discriminant(learner: Gaussian, problem: Problem, prior: Floats | None) -> FoldScorer | None:
    if learner.kind.diagonal:
        return DiagonalScorer(problem, learner.kind.pooled, prior, learner.strict)
    scorer = DiscriminantScorer(problem, learner, prior)
    # Shrinking towards the diagonal gives a copy of a column a part of its own.
    return scorer if learner.gamma else OnBasis(scorer, problem, learner.strict)


def offer_naive_bayes(learner: NaiveBayes, problem: Problem, prior: Floats | None) -> FoldScorer | None:
    if learner.distributions not in ("normal", ("normal",) * problem.X.shape[1]):
        return None
    return DiagonalScorer(problem, pooled=False, prior=prior, strict=True)


def offer_knn(learner: NearestNeighbours, problem: Problem, prior: Floats | None) -> FoldScorer | None:
    learner.check_rows(int(problem.validation.train_sizes.min()))
    is_plain_vote = (learner.weighting, learner.ties, learner.includes_ties) == ("equal", "smallest", False)
    if prior is not None or not is_plain_vote or learner.distance not in (None, "euclidean", "seuclidean"):
        return None
    return KnnScorer(problem, learner.k, learner.standardize or learner.distance == "seuclidean")


OFFERS: dict[type[ModelLearner], Offer] = {
    Gaussian: offer_discriminant,
    NaiveBayes: offer_naive_bayes,
    NearestNeighbours: offer_knn,
}


def scorer_for(learner: ModelLearner, problem: Problem, prior: Floats | None) -> FoldScorer | None:
    offer = OFFERS.get(type(learner))
    scorer = offer and offer(learner, problem, prior)
    return scorer and _SomeColumns(scorer, len(problem.validation))


class _SomeColumns(FoldScorer):
    """Leaves the empty selection to the plain call, in which no learner takes part."""

    def __init__(self, scorer: FoldScorer, sets: int) -> None:
        self._scorer, self._sets = scorer, sets

    def losses(self, selected: Mask) -> Floats | None:
        return self._scorer.losses(selected) if selected.any() else None

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        return self.move_losses(selected, Moves.singles(candidates))

    def move_losses(self, selected: Mask, moves: Moves) -> Floats:
        keeps_some = ~selected[moves.firsts] | (moves.sizes < np.count_nonzero(selected))
        if keeps_some.all():
            return self._scorer.move_losses(selected, moves)
        losses = np.full((self._sets, len(moves)), np.nan)
        if keeps_some.any():
            losses[:, keeps_some] = self._scorer.move_losses(selected, moves.among(keeps_some))
        return losses
