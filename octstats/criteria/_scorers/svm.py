"""The fast scorer of linear support vector machines, and of output codes made of them."""

from itertools import islice

import numpy as np

from ..._arrays import Floats, Ints
from ..._models.learner import cheapest
from ..._models.svm.ecoc import EcocLearner, decoded, two_sides
from ..._models.svm.machine import Scaling, SvmLearner
from ..._models.svm.planes import Planes, find_planes
from .base import FoldScorer, Problem
from .refits import Fold, Refits

# A row whose two best scores are this close is within the solver's tolerance of a boundary.
_NEAR_TIE = 2e-5


def offer_svm(learner: SvmLearner, problem: Problem, prior: Floats | None) -> FoldScorer | None:
    """With two classes, output codes are one machine. With more, the plain call says what is wrong."""
    return offer_ecoc(EcocLearner(learner), problem, prior) if problem.y.max() < 2 else None


def offer_ecoc(learner: EcocLearner, problem: Problem, prior: Floats | None) -> FoldScorer | None:
    """Kernels are left to the plain call: libsvm takes most of their time, and only workers share that."""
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
        machines = zip(
            (scaling for scaling, _ in prepared), find_planes([sample for _, sample in prepared], choices)
        )
        for place, coding in codings.items():
            losses[place] = _errors(folds[place], choices, coding, list(islice(machines, coding.shape[1])))
        return losses


def _errors(fold: Fold, choices: Ints, coding: Ints, machines: list[tuple[Scaling, Planes]]) -> Floats:
    values = np.stack(
        [
            (beta[:, None] @ scaling(fold.X).T[choices])[:, 0] + bias[:, None]
            for scaling, (beta, bias, _) in machines
        ],
        axis=2,
    )
    scores = decoded(values, coding, posteriors=False)
    best = cheapest(scores.reshape(-1, len(coding)), None).reshape(scores.shape)
    # A machine whose beta is 0 makes exact ties. Any other tie is decided by the solver's error.
    has_flat = np.any([~planes.beta.any(axis=1) for _, planes in machines], axis=0)
    rivals = np.count_nonzero(scores >= scores.max(axis=2, keepdims=True) - _NEAR_TIE, axis=2)
    clear = (rivals == np.where(has_flat[:, None], best.sum(axis=2), 1)) & (rivals > 0)
    return np.where(clear.all(axis=1), (best.argmax(axis=2) != fold.y).sum(axis=1), np.nan)
