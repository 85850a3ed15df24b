"""Naive Bayes: within a class, each column has a density of its own. A NaN is skipped."""

import math
from dataclasses import dataclass

import numpy as np

from .._arrays import Floats, Ints
from .._core.data import take_rows
from .._core.errors import BadValue
from .._core.partition import slices
from .._core.pickling import stored
from .._random.generators import Uniforms
from .covariance import FEW_NUMBERS, Scatter
from .learner import ClassLearner, Unfittable
from .neighbours import BLOCK
from .posteriors import EXPANSION_LIMIT, DensityFit, class_blocks
from .training import Training, moments

# The median absolute deviation of a standard normal.
_NORMAL_MAD = 0.6745


@stored
@dataclass(eq=False)
class Normals:
    """All the normal columns together; each array has a row for each class."""

    means: Floats
    deviations: Floats

    def logs(self, X: Floats) -> Floats:
        """Shape (classes, rows), less a constant."""
        if X.size > FEW_NUMBERS and (logs := self._multiplied_out(X)) is not None:
            return logs
        # One layout, whatever the caller's, keeps the last bits the same.
        columns = np.ascontiguousarray(X.T)
        gaps, volumes = np.isnan(columns), np.log(self.deviations)
        has_gaps = np.count_nonzero(gaps)
        logs = np.empty((len(self.means), len(X)))
        for part in class_blocks(len(logs), X):
            z = columns - self.means[part, :, None]
            z *= 1 / self.deviations[part, :, None]
            if has_gaps:
                z[:, gaps] = 0
            np.einsum("kij,kij->kj", z, z, out=logs[part])
        logs *= -0.5
        logs -= volumes @ ~gaps if has_gaps else volumes.sum(axis=1, keepdims=True)
        return logs

    def _multiplied_out(self, X: Floats) -> Floats | None:
        """-(x - m)^2 / 2v = (x m - x^2 / 2 - m^2 / 2) / v, which products of matrices add up."""
        origin, scales = self.means.mean(axis=0), 1 / self.deviations
        whitened = (self.means - origin) * scales
        if not (squares := np.square(whitened).sum(axis=1)).max() < EXPANSION_LIMIT:
            return None
        columns: Floats = np.subtract(X, origin, order="C").T
        logs: Floats = (whitened * scales) @ columns
        logs -= (0.5 * np.square(scales)) @ np.square(columns, out=columns)
        logs += (np.log(scales).sum(axis=1) - 0.5 * squares)[:, None]
        return logs if math.isfinite(logs.min()) else None


@stored
@dataclass(eq=False)
class Frequencies:
    levels: Floats
    shares: Floats
    """Shape (classes, levels)."""

    def logs(self, x: Floats) -> Floats:
        """A level that no training row has says nothing."""
        places = np.searchsorted(self.levels, x)
        places[np.append(self.levels, np.nan)[places] != x] = len(self.levels)
        return np.hstack([np.log(self.shares), np.zeros((len(self.shares), 1))])[:, places]


@stored
@dataclass(eq=False)
class Kernels:
    """For each class: its values, their shares, and the width of the normal kernel."""

    classes: list[tuple[Floats, Floats, float]]

    def logs(self, x: Floats) -> Floats:
        logs, known = np.zeros((len(self.classes), len(x))), ~np.isnan(x)
        distinct, places = np.unique(x[known], return_inverse=True)
        for log, (values, shares, width) in zip(logs, self.classes):
            own = np.empty(len(distinct))
            for part in slices(len(distinct), BLOCK // len(values)):
                squares = np.square((distinct[part, None] - values) / width)
                # Measured from the nearest value, a far row's density does not underflow.
                least = squares.min(axis=1)
                own[part] = np.log(np.exp(0.5 * (least[:, None] - squares)) @ shares) - 0.5 * least
            log[known] = own[places] - math.log(width)
        return logs


@stored
@dataclass(eq=False)
class Densities(DensityFit):
    log_prior: Floats
    normal_columns: Ints
    normals: Normals
    others: dict[int, Frequencies | Kernels]

    def _block_logs(self, X: Floats) -> Floats:
        logs = self.normals.logs(X[:, self.normal_columns] if self.others else X)
        for column, density in self.others.items():
            logs += density.logs(X[:, column])
        logs += self.log_prior[:, None]
        return logs


@stored
@dataclass(frozen=True)
class NaiveBayes(ClassLearner):
    distributions: str | tuple[str, ...] = "normal"
    """'normal', 'mvmn' or 'kernel': one for all numeric columns, or one for each column."""

    takes_nan = True
    categories = "codes"

    def names(self, data: Training) -> list[str]:
        """The distribution of each column."""
        given, levels = self.distributions, data.levels or (0,) * data.X.shape[1]
        if isinstance(given, str):
            return ["mvmn" if count else given for count in levels]
        if len(given) != len(levels):
            raise BadValue(f"DistributionNames has {len(given)} names for {len(levels)} predictors")
        for column, (name, count) in enumerate(zip(given, levels)):
            if count and name != "mvmn":
                raise BadValue(f"{data.column_name(column)} is categorical, so its distribution is 'mvmn'")
        return list(given)

    def train(self, data: Training, stream: Uniforms) -> Densities:
        names = self.names(data)
        normal = np.array([column for column, name in enumerate(names) if name == "normal"], dtype=np.intp)
        others = {
            column: (_frequencies if name == "mvmn" else _kernels)(data, column)
            for column, name in enumerate(names)
            if name != "normal"
        }
        return Densities(np.log(data.prior), normal, _normals(data, normal), others)


def _moments(X: Floats, y: Ints, weights: Floats | None, classes: int) -> tuple[Floats, Floats]:
    """Means and unbiased variances. A class of under two rows has the variance 0."""
    if 0 < X.size <= FEW_NUMBERS and len((scatter := Scatter(X, y, weights)).classes) == classes:
        return scatter.centres, scatter.variances()
    # Class by class, there is no copy of all the rows.
    means, variances = np.zeros((2, classes, X.shape[1]))
    for code in range(classes):
        if len(rows := np.flatnonzero(y == code)):
            shares = np.ones(len(rows)) if weights is None else weights[rows]
            own = np.ascontiguousarray(take_rows(X, rows))
            means[code], variances[code] = moments(own, shares / shares.sum(), out=own)
    return means, variances


def _normals(data: Training, columns: Ints) -> Normals:
    X = data.X if len(columns) == data.X.shape[1] else data.X[:, columns]
    means, variances = _moments(X, data.y, data.weights, len(data.classes))
    for place in np.isnan(means.sum(axis=0)).nonzero()[0].tolist():
        known = ~np.isnan(X[:, place])
        weights = None if data.weights is None else data.weights[known]
        own = _moments(X[known, place, None], data.y[known], weights, len(means))
        means[:, [place]], variances[:, [place]] = own
    if np.count_nonzero(variances) < variances.size:
        place, code = np.argwhere(variances.T == 0)[0]
        raise Unfittable(
            f"{data.column_name(columns[place])} has no variance in class {data.class_name(code)}, so no "
            "normal density fits it; leave it out, or give 'DistributionNames', 'kernel' or 'mvmn'"
        )
    return Normals(means, np.sqrt(variances))


def _frequencies(data: Training, column: int) -> Frequencies:
    """With Laplace's smoothing: (1 + n share) / (levels + n), for a class with n known values."""
    known, classes = ~np.isnan(data.X[:, column]), len(data.classes)
    levels, places = np.unique(data.X[known, column], return_inverse=True)
    y, size = data.y[known], len(levels)
    weights = np.bincount(y * size + places, data.W[known], classes * size).reshape(classes, size)
    counts, totals = np.bincount(y, minlength=classes)[:, None], weights.sum(axis=1, keepdims=True)
    return Frequencies(levels, (1 + counts * weights / np.where(counts, totals, 1)) / (size + counts))


def _kernels(data: Training, column: int) -> Kernels:
    """The width is sigma (4 / 3n)^(1/5), with sigma from the median absolute deviation.

    Bowman and Azzalini, Applied Smoothing Techniques for Data Analysis (1997), section 2.4.2.
    """
    classes, x = [], data.X[:, column]
    for code in range(len(data.classes)):
        rows = (data.y == code) & ~np.isnan(x)
        if not len(own := x[rows]):
            raise Unfittable(f"{data.column_name(column)} is all NaN in class {data.class_name(code)}")
        sigma = np.median(np.abs(own - np.median(own))) / _NORMAL_MAD or np.ptp(own)
        values, places = np.unique(own, return_inverse=True)
        shares = np.bincount(places, data.W[rows]) / data.W[rows].sum()
        classes.append((values, shares, float(sigma * (4 / (3 * len(own))) ** (1 / 5)) or 1.0))
    return Kernels(classes)
