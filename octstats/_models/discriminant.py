"""Gaussian discriminant analysis: Hastie, Tibshirani and Friedman, Elements of Statistical Learning, 4.3."""

import math
from dataclasses import dataclass

import numpy as np

from .._arrays import Array, Floats, Ints
from .._core.pickling import stored
from .._random.generators import Uniforms
from .covariance import VARIANCE_FLOOR as VARIANCE_FLOOR
from .covariance import Group, Scatter, flat_columns, floored_shapes, regular_shape
from .learner import ClassFit, ClassLearner, Unfittable, cheapest, posteriors
from .training import Training


@stored
@dataclass(frozen=True)
class Kind:
    pooled: bool
    diagonal: bool
    uses_density: bool = True


KINDS = {
    "linear": Kind(pooled=True, diagonal=False),
    "quadratic": Kind(pooled=False, diagonal=False),
    "diaglinear": Kind(pooled=True, diagonal=True),
    "diagquadratic": Kind(pooled=False, diagonal=True),
    "mahalanobis": Kind(pooled=False, diagonal=False, uses_density=False),
}


class Singular(Exception):
    def __init__(self, group: int | None, flat: Ints) -> None:
        self.group, self.flat = group, flat

    def cause(self, data: Training) -> str:
        whose = "the pooled covariance" if self.group is None else "the covariance of class {}"
        whose = whose if self.group is None else whose.format(data.class_name(self.group))
        if len(self.flat):
            where = "within the classes" if self.group is None else "in it"
            return f"{whose} is singular, since {data.column_name(self.flat[0])} has no variance {where}"
        return f"{whose} is singular, since a column depends on others or there are too few rows"


@stored
@dataclass(eq=False)
class Discriminant(ClassFit):
    kind: Kind
    origin: Floats
    classes: Ints
    """The classes that have training rows."""
    prior: Floats
    means: Floats
    """Less `origin`."""
    whiteners: tuple[Floats, ...]
    """One if pooled, else one per class; vectors for the diagonal kinds."""
    log_volumes: Floats

    def _whitened(self, columns: Floats, place: int) -> Floats:
        whitener = self.whiteners[place]
        return columns * whitener[:, None] if self.kind.diagonal else whitener.T @ columns

    def costs(self, X: Floats) -> Floats:
        """For each class and row, -2 log(prior * density), or the squared Mahalanobis distance."""
        # One layout, whatever the caller's, keeps the last bits the same.
        columns: Floats = np.subtract(X.T, self.origin[:, None], order="C")
        means, pooled = self.means.T, self.kind.pooled
        costs = np.empty((len(self.means), len(X)))
        with np.errstate(all="ignore"):
            if pooled:
                columns, means = self._whitened(columns, 0), self._whitened(means, 0)
            for place in range(len(costs)):
                gaps: Floats = columns - means[:, place, None]
                gaps = gaps if pooled else self._whitened(gaps, place)
                np.einsum("ij,ij->j", gaps, gaps, out=costs[place])
            if self.kind.uses_density:
                constant = X.shape[1] * math.log(2 * math.pi)
                costs += (self.log_volumes + constant - 2 * np.log(self.prior))[:, None]
        return costs

    def predict(self, X: Floats) -> Ints:
        return np.asarray(self.classes[self.costs(X).argmin(axis=0)])

    def scores(self, X: Floats) -> Floats:
        return posteriors(-0.5 * self.costs(X))

    def decide(self, X: Floats, cost: Floats | None) -> tuple[Ints, Floats]:
        costs = self.costs(X)
        scores = posteriors(-0.5 * costs)
        return costs.argmin(axis=0) if cost is None else cheapest(scores, cost).argmax(axis=1), scores

    def log_densities(self, X: Floats) -> Floats:
        """Of the mixture of all classes."""
        return np.asarray(np.logaddexp.reduce(-0.5 * self.costs(X), axis=0))

    def error_rate(self, X: Floats, codes: Ints) -> float:
        """With each class weighted by its prior."""
        return float(self.prior @ (np.bincount(codes, self.predict(X) != codes) / np.bincount(codes)))

    def polynomial(self, place: int) -> tuple[float, Floats, Floats]:
        """The constant, linear and quadratic coefficients of a class's log(prior * density), less a constant.

        With precision P and mean m that is log prior - (log det + m'Pm) / 2 + m'Px - x'Px / 2.
        """
        shape = 0 if self.kind.pooled else place
        whitener, mean = self.whiteners[shape], self.origin + self.means[place]
        precision = np.square(whitener) if self.kind.diagonal else whitener @ whitener.T
        linear = precision * mean if self.kind.diagonal else precision @ mean
        constant = math.log(self.prior[place]) - (self.log_volumes[shape] + linear @ mean) / 2
        return float(constant), linear, -precision / 2


@stored
@dataclass(frozen=True, eq=False)
class Gaussian(ClassLearner):
    """Fits unbiased covariances."""

    kind: Kind
    strict: bool
    """Whether a singular covariance is refused. Otherwise `floored_shapes` works round it."""
    gamma: float = 0
    """The share of the covariance that gives way to its diagonal."""
    prior: Floats | None = None
    """For `fit`; None is the classes' shares."""

    def _groups(self, scatter: Scatter) -> list[Group]:
        groups = [scatter.pooled] if self.kind.pooled else scatter.members
        return [group.shrunk(self.gamma) for group in groups] if self.gamma else groups

    def fit(self, X: Floats, y: Array, weights: Floats | None = None) -> Discriminant:
        return self._fit(Scatter(X, y, weights), self.prior)

    def _fit(self, scatter: Scatter, prior: Floats | None) -> Discriminant:
        groups, magnitudes, kind = self._groups(scatter), scatter.magnitudes, self.kind
        shapes = []
        for place, group in enumerate(groups):
            if (shape := regular_shape(group, magnitudes, kind.diagonal)) is None:
                if self.strict:
                    raise Singular(None if kind.pooled else place, flat_columns(group, magnitudes))
                shapes = floored_shapes(scatter, groups, kind.diagonal, self.gamma > 0)
                break
            shapes.append(shape)
        whiteners, volumes = zip(*shapes)
        shares = scatter.totals / len(scatter.rows) if prior is None else prior[scatter.classes]
        return Discriminant(
            kind, scatter.origin, scatter.classes, shares, scatter.means, whiteners, np.array(volumes)
        )

    def train(self, data: Training, stream: Uniforms) -> Discriminant:
        try:
            return self._fit(Scatter(data.X, data.y, data.weights), data.prior)
        except Singular as singular:
            name = "linear" if self.kind.pooled else "quadratic"
            raise Unfittable(
                f"{singular.cause(data)}; give 'DiscrimType', 'pseudo{name.title()}', "
                f"which is the model of criteria.discriminant({name!r})"
            ) from None

    def covariances(self, data: Training) -> list[Floats]:
        """As they are estimated, singular or not; vectors for the diagonal kinds."""
        groups = self._groups(Scatter(data.X, data.y, data.weights))
        subscripts = "ij,ij->j" if self.kind.diagonal else "ij,ik->jk"
        return [
            np.einsum(subscripts, group.rows, group.rows, optimize=True) / (group.divisor or 1)
            for group in groups
        ]
