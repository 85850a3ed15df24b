"""The fast scorer of linear support vector machines, and of output codes made of them."""

import numpy as np

from ..._arrays import Floats, Ints
from ..._models.ecoc import EcocLearner, decoded, two_sides
from ..._models.planes import find_planes
from ..._models.svm import SvmLearner
from .base import FoldScorer, Problem
from .refits import Fold, Refits

# A row whose two best scores are this close is within the solver's tolerance of a boundary.
_NEAR_TIE = 2e-5


def offer_svm(learner: SvmLearner, problem: Problem, prior: Floats | None) -> FoldScorer | None:
    """With two classes, output codes are one machine. With more, the plain call says what is wrong."""
    return offer_ecoc(EcocLearner(learner), problem, prior) if problem.y.max() < 2 else None


def offer_ecoc(learner: EcocLearner, problem: Problem, prior: Floats | None) -> FoldScorer | None:
    """A kernel gains nothing here: its matrix is as quickly made as updated, and libsvm takes the rest."""
    machine = learner.binary
    if isinstance(machine, SvmLearner) and machine.kernel is None and machine.scale is not None:
        return LinearSvmScorer(problem, prior, learner, machine)
    return None


class LinearSvmScorer(Refits):
    _numbers_per_pass = 2**20

    def __init__(
        self, problem: Problem, prior: Floats | None, codes: EcocLearner, machine: SvmLearner
    ) -> None:
        super().__init__(problem, prior)
        self._codes, self._machine = codes, machine

    def _pass_losses(self, folds: list[Fold], choices: Ints) -> Floats:
        losses = np.full((len(folds), len(choices)), np.nan)
        codings = {
            place: self._codes.coding(len(fold.data.classes))
            for place, fold in enumerate(folds)
            if len(fold.data.classes) > 1
        }
        prepared = [
            self._machine.prepared(two_sides(folds[place].data, code))
            for place, coding in codings.items()
            for code in coding.T
        ]
        machines = zip(prepared, find_planes([sample for _, sample in prepared], choices))
        for place, coding in codings.items():
            _, X, y = folds[place]
            values = np.empty((len(choices), len(X), coding.shape[1]))
            for learner, ((scaling, _), planes) in zip(range(coding.shape[1]), machines):
                values[..., learner] = (planes.beta[:, None] @ scaling(X).T[choices])[:, 0] + planes.bias[
                    :, None
                ]
            scores = decoded(values, coding, posteriors=False)
            ranked = np.sort(scores)
            clear = (ranked[..., -1] - ranked[..., -2] > _NEAR_TIE).all(axis=1)
            losses[place, clear] = (scores[clear].argmax(axis=2) != y).sum(axis=1)
        return losses
