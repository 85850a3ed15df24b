"""Error-correcting output codes: many classes by way of learners that tell two apart.

References
----------
S. Escalera, O. Pujol and P. Radeva (2010), On the decoding process in ternary error-correcting output codes.
IEEE Trans. Pattern Anal. Mach. Intell. 32.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from ..._arrays import Floats, Ints
from ..._core.errors import BadValue
from ..._core.pickling import stored
from ..._random.generators import Uniforms
from ..costs import error_costs
from ..fitting import Classification, fit_classes
from ..learner import ClassFit, ClassLearner, Unfittable
from ..training import Training
from .machine import SvmLearner

# Learners grow with the square of the classes: these take 19,900.
MOST_CLASSES = 200
_SIDES = np.array([-1, 1])


def decoded(values: Floats, coding: Ints, posteriors: bool) -> Floats:
    """Minus each class's mean loss over its learners. The last axis of `values` holds their scores for +1."""

    def losses(margins: Floats) -> Floats:
        return np.square(1 - margins) / 2 if posteriors else np.maximum(1 - margins, 0) / 2

    f = 2 * values - 1 if posteriors else values
    totals = losses(f) @ (coding > 0).T + losses(-f) @ (coding < 0).T
    return np.asarray(0 - totals / np.abs(coding).sum(axis=1))


def two_sides(data: Training, code: Ints) -> Training:
    """The rows of the classes that a column of the coding matrix uses, labelled by their side."""
    used = code != 0
    rows = used[data.y].nonzero()[0]
    y, sides = data.y[rows], (code > 0).astype(np.intp)
    weights, prior = None if data.weights is None else data.weights[rows], None
    if data.given_prior is not None or data.cost is not None:
        masses = data.prior * used
        if data.cost is not None:
            rivals = np.outer(code[used], code[used]) < 0
            masses[used] *= error_costs(data.of_classes(used), rivals * data.prior[used])
        prior = np.bincount(sides, masses).astype(float)
        if np.count_nonzero(used) > 2:
            weights = data.W[rows] * (masses / data.prior)[y]
    return Training(data.X[rows], sides[y], weights, _SIDES, prior, None, data.levels, data.names)


@stored
@dataclass(eq=False)
class EcocFit(ClassFit):
    coding: Ints
    parts: list[Classification]

    def values(self, X: Floats) -> Floats:
        """Each learner's score for +1."""
        if self.parts[0].levels is None:
            return np.column_stack([part.fit.scores(X)[:, 1] for part in self.parts])
        return np.column_stack([part.decide(X)[1][:, 1] for part in self.parts])

    def scores(self, X: Floats) -> Floats:
        return decoded(self.values(X), self.coding, self.parts[0].learner.gives_posteriors)


@stored
@dataclass(frozen=True)
class EcocLearner(ClassLearner):
    binary: ClassLearner
    one_against_all: bool = False

    gives_posteriors = False

    @property
    def takes_nan(self) -> bool:
        return self.binary.takes_nan

    @property
    def categories(self) -> Literal["refused", "codes"]:
        """Dummies are made for each learner."""
        return "refused" if self.binary.categories == "refused" else "codes"

    def coding(self, classes: int) -> Ints:
        """A row for each class and a column for each learner: 1, -1, or 0 for a class that it leaves out."""
        if classes > MOST_CLASSES:
            raise BadValue(f"there are {classes} classes, past the limit of {MOST_CLASSES} for output codes")
        own = np.eye(classes, dtype=int)
        if self.one_against_all and classes > 2:
            return np.where(own, 1, -1)
        first, second = np.array(list(combinations(range(classes), 2))).T
        return np.asarray(own[:, first] - own[:, second])

    def train(self, data: Training, stream: Uniforms) -> EcocFit:
        coding, binary = self.coding(len(data.classes)), self.binary
        sets = [two_sides(data, code) for code in coding.T]
        if isinstance(binary, SvmLearner):
            fits = binary.train_each([part.with_dummies() for part in sets])
            parts = [
                Classification(binary, data.levels, fit, part.prior, None, None)
                for part, fit in zip(sets, fits)
            ]
            return EcocFit(coding, parts)
        parts = []
        for code, part in zip(coding.T, sets):
            try:
                parts.append(fit_classes(binary, part, stream))
            except Unfittable as error:
                first, others = data.class_name(int(code.argmax())), data.class_name(int(code.argmin()))
                rivals = others if np.count_nonzero(code) == 2 else "the rest"
                raise Unfittable(f"with {first} as class 1 and {rivals} as class -1, {error}") from None
        return EcocFit(coding, parts)
