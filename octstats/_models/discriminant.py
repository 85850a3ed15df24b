"""Gaussian discriminant analysis: Hastie, Tibshirani and Friedman, Elements of Statistical Learning, 4.3."""

import math
from dataclasses import dataclass

import numpy as np

from .._arrays import Array, Floats, Ints
from .._core.pickling import stored
from .._random.generators import Uniforms
from .covariance import Group, Scatter, easy_shapes, flat_columns, floored_shapes, regular_shape
from .learner import ClassLearner, Unfittable
from .posteriors import EXPANSION_LIMIT, DensityFit, class_blocks, highest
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
        whose = "the pooled covariance"
        if self.group is not None:
            whose = f"the covariance of class {data.class_name(self.group)}"
        if len(self.flat):
            where = "within the classes" if self.group is None else "in it"
            return f"{whose} is singular, since {data.column_name(self.flat[0])} has no variance {where}"
        return f"{whose} is singular, since a column depends on others or there are too few rows"


@stored
@dataclass(eq=False)
class Discriminant(DensityFit):
    kind: Kind
    origin: Floats
    classes: Ints
    """The classes that have training rows."""
    prior: Floats
    means: Floats
    """Less `origin`."""
    whiteners: Floats
    """One if pooled, else one per class; vectors for the diagonal kinds."""
    log_volumes: Floats

    def _whitened(self, columns: Floats, classes: int | slice) -> Floats:
        whiteners = self.whiteners[classes]
        return columns * whiteners[..., None] if self.kind.diagonal else whiteners.swapaxes(-1, -2) @ columns

    def _block_logs(self, X: Floats, whole: bool = False) -> Floats:
        """Less half the squared Mahalanobis distance and, if the kind uses densities, the other terms."""
        # One layout, whatever the caller's, keeps the last bits the same.
        columns: Floats = np.subtract(X.T, self.origin[:, None], order="C")
        means, pooled = self.means.T, self.kind.pooled
        constants = np.log(self.prior) - 0.5 * self.log_volumes if self.kind.uses_density else 0 * self.prior
        if pooled:
            means = self._whitened(means, 0)
            squares = np.add.reduce(means * means)
            if not whole and max(squares.tolist()) < EXPANSION_LIMIT:
                # Of -|x - m|^2 / 2, the term -|x|^2 / 2 is the same for all classes; x'm - |m|^2 / 2 is left.
                whitener = self.whiteners[0]
                logs: Floats = (means.T * whitener if self.kind.diagonal else (whitener @ means).T) @ columns
                logs += (constants - 0.5 * squares)[:, None]
                return logs
            columns = self._whitened(columns, 0)
        logs = np.empty((len(self.means), len(X)))
        for part in class_blocks(len(logs), X):
            gaps: Floats = columns - means.T[part, :, None]
            gaps = gaps if pooled else self._whitened(gaps, part)
            np.einsum("kij,kij->kj", gaps, gaps, out=logs[part])
        logs *= -0.5
        logs += constants[:, None]
        return logs

    def predict(self, X: Floats) -> Ints:
        return np.asarray(self.classes[highest(self.logs(X))])

    def log_densities(self, X: Floats) -> Floats:
        """Of the mixture of all classes."""
        with np.errstate(all="ignore"):
            logs = self._block_logs(X, whole=True)
        return np.asarray(np.logaddexp.reduce(logs, axis=0) - 0.5 * X.shape[1] * math.log(2 * math.pi))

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

    def _shapes(self, scatter: Scatter) -> tuple[Floats, Floats]:
        groups, magnitudes, kind = self._groups(scatter), scatter.magnitudes, self.kind
        if not kind.diagonal and (easy := easy_shapes(groups, magnitudes)):
            return easy
        shapes = []
        for place, group in enumerate(groups):
            if (shape := regular_shape(group, magnitudes, kind.diagonal)) is None:
                if self.strict:
                    raise Singular(None if kind.pooled else place, flat_columns(group, magnitudes))
                shapes = floored_shapes(scatter, groups, kind.diagonal, self.gamma > 0)
                break
            shapes.append(shape)
        whiteners, volumes = zip(*shapes)
        return np.array(whiteners), np.array(volumes)

    def _fit(self, scatter: Scatter, prior: Floats | None) -> Discriminant:
        shares = scatter.totals / len(scatter.rows) if prior is None else prior[scatter.classes]
        return Discriminant(
            self.kind, scatter.origin, scatter.classes, shares, scatter.means, *self._shapes(scatter)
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
