"""Support vector machines for two classes: the linear one is solved here, and the others by libsvm."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..._arrays import Floats
from ..._core.errors import BadValue
from ..._core.pickling import stored
from ..._random.generators import Uniforms
from ..costs import class_costs
from ..learner import ClassFit, ClassLearner, Unfittable
from ..training import Training
from .kernels import Expansion, Kernel, median_distance
from .planes import Sample, basic_multipliers, find_planes

SIGNS = np.array([-1.0, 1.0])
_ON_BOUNDARY = 1e-8


@stored
@dataclass(frozen=True, eq=False)
class Scaling:
    """What is done to X before the kernel sees it."""

    moments: tuple[Floats, Floats] | None
    """The means and deviations, if the columns are standardised."""
    scale: float

    def standardised(self, X: Floats) -> Floats:
        return X if self.moments is None else (X - self.moments[0]) / self.moments[1]

    def __call__(self, X: Floats) -> Floats:
        return self.standardised(X) if self.scale == 1 else self.standardised(X) / self.scale


@stored
@dataclass(eq=False)
class SvmFit(ClassFit):
    """f(x) = form(scaling(x)) + bias is positive for the second class."""

    scaling: Scaling
    alpha: Floats
    """For every row, as the solver left it."""
    bias: float
    form: Expansion | Floats
    """A sum of kernels, or the linear machine's beta."""

    def scores(self, X: Floats) -> Floats:
        X = self.scaling(X)
        values = (self.form(X) if isinstance(self.form, Expansion) else X @ self.form) + self.bias
        # Rounded data often lies on the boundary. That is a tie, and not for the solver's error to decide.
        values[np.abs(values) < _ON_BOUNDARY * min(abs(self.bias), 1)] = 0
        return np.asarray(values[:, None] * SIGNS)

    def multipliers(self, sample: Sample) -> Floats:
        """`alpha` with exact zeros, given the rows that were fitted."""
        if isinstance(self.form, Expansion):
            return self.alpha
        return basic_multipliers(sample, self.alpha, sample.X @ self.form + self.bias)


@stored
@dataclass(frozen=True)
class SvmLearner(ClassLearner):
    kernel: Kernel | None = None
    """None is the linear one."""
    box: float = 1.0
    scale: float | None = 1.0
    """None is the median distance between rows."""
    standardize: bool = False

    categories = "dummies"
    gives_posteriors = False

    def prepared(self, data: Training) -> tuple[Scaling, Sample]:
        if len(data.classes) > 2:
            raise BadValue(
                f"a support vector machine separates two classes, but there are {len(data.classes)}; "
                "use fitcecoc or templateECOC, or name two in 'ClassNames'"
            )
        scaling = Scaling(data.standardised() if self.standardize else None, self.scale or 1)
        if self.scale is None:
            scaling = Scaling(scaling.moments, median_distance(scaling(data.X)))
        weights = data.W if data.cost is None else data.W * class_costs(data)[data.y]
        return scaling, Sample(
            scaling(data.X), SIGNS[data.y], weights * (self.box * len(weights) / weights.sum())
        )

    def train(self, data: Training, stream: Uniforms) -> SvmFit:
        return self.train_each([data])[0]

    def train_each(self, sets: Sequence[Training]) -> list[SvmFit]:
        """For sets with the same columns. Linear machines are solved together."""
        scalings, samples = zip(*map(self.prepared, sets))
        solutions: list[tuple[Floats, float, Expansion | Floats]]
        if self.kernel is None:
            planes = find_planes(samples, np.arange(sets[0].X.shape[1])[None])
            solutions = [(alpha[0], float(bias[0]), beta[0]) for beta, bias, alpha in planes]
        else:
            solutions = list(map(self.kernel.solve, samples))
        fits = [SvmFit(scaling, *found) for scaling, found in zip(scalings, solutions)]
        if not all(math.isfinite(fit.bias) for fit in fits):
            raise Unfittable(
                "no boundary with this kernel separates the classes, so there is no hard margin; "
                "give a finite 'BoxConstraint'"
                if math.isinf(self.box)
                else "the solver did not converge; look for a vast outlier in X, and use 'Standardize' and a "
                "moderate 'BoxConstraint'"
            )
        return fits
