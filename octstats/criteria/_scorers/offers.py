"""Which fast scorer serves which learner of a template."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._models.discriminant import Gaussian
from ..._models.knn import NearestNeighbours
from ..._models.learner import ModelLearner
from ..._models.naive_bayes import NaiveBayes
from ..._models.svm.ecoc import EcocLearner
from ..._models.svm.machine import SvmLearner
from ..._models.trees.tree import ClassTreeLearner, ResponseTreeLearner
from ..._search.moves import Moves
from .._terms_model import TermsLearner
from .base import FoldScorer, Problem
from .gaussian.diagonal import DiagonalScorer
from .gaussian.discriminant import DiscriminantScorer
from .knn.scorer import KnnScorer
from .linear.scorer import LinearScorer
from .on_basis import OnBasis
from .svm import offer_ecoc, offer_svm
from .trees import offer_tree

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
    # One neighbour cannot tie, and wins whatever its weight. Random ties draw from the stream all the same.
    is_alone = learner.k == 1 and isinstance(learner.weighting, str) and learner.ties != "random"
    is_plain_vote = is_alone or (learner.weighting, learner.ties) == ("equal", "smallest")
    if (
        learner.includes_ties
        or not is_plain_vote
        or learner.distance not in (None, "euclidean", "seuclidean")
    ):
        return None
    if learner.distance == "seuclidean":
        return KnnScorer(problem, learner.k, True, prior)
    # Priors weight the deviations that standardise.
    return (
        None
        if learner.standardize and prior is not None
        else KnnScorer(problem, learner.k, learner.standardize, prior)
    )


def offer_terms(learner: TermsLearner, problem: Problem, prior: Floats | None) -> FoldScorer | None:
    if not learner.is_least_squares:
        return None
    return LinearScorer(replace(problem, y=problem.y.reshape(-1, 1)), 0, learner.glm.intercept)


OFFERS: dict[type[ModelLearner], Offer] = {
    Gaussian: offer_discriminant,
    NaiveBayes: offer_naive_bayes,
    NearestNeighbours: offer_knn,
    SvmLearner: offer_svm,
    EcocLearner: offer_ecoc,
    ClassTreeLearner: offer_tree,
    ResponseTreeLearner: offer_tree,
    TermsLearner: offer_terms,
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
