"""The kernels of support vector machines, and their fit by libsvm."""

import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..._arrays import Floats
from ..._core.errors import import_extra, warn
from ..._core.partition import slices
from ..._core.pickling import stored
from ..basis import squared_lengths
from ..learner import Unfittable
from .planes import Sample

# Past this (5,792 rows) no kernel matrix is built, and libsvm keeps that much of it in its cache.
MATRIX_BYTES = 2**28
# The kernel values that are held at once while scoring.
_BLOCK = 2**18
# Up to this squared length, |x|^2 + |z|^2 - 2 x'z has an absolute error below 1e-10.
_EXPANDABLE = 1e5
# exp() of less is nothing beside the diagonal's 1, and slow once it underflows libsvm's single precision.
_LEAST_EXPONENT = -80.0
# libsvm stops when no row's margin is off by more than this.
_TOLERANCE = 1e-3
_LEAST_ITERATION_LIMIT, _ITERATIONS_PER_ROW = 1_000_000, 100
# Stands for no bound: a multiplier so large has no digit left in single precision.
_HARD_BOUND = 1e10
_HARD_SLACK = 10 * _TOLERANCE
_ROWS_FOR_SCALE = 300


def median_distance(X: Floats) -> float:
    """Between unequal rows, among some that are evenly spaced; 1 if there are none."""
    from scipy.spatial.distance import pdist

    distances = pdist(X[:: -(-len(X) // _ROWS_FOR_SCALE)])
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


@stored
@dataclass(frozen=True)
class Kernel:
    """(1 + x'z)^order, or without an order exp(-|x - z|^2)."""

    order: int | None

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        if self.order is None:
            values = _negated_squared_distances(X, Z)
            if values.min() < _LEAST_EXPONENT:
                np.maximum(values, _LEAST_EXPONENT, out=values)
            return np.asarray(np.exp(values, out=values))
        base = X @ Z.T
        base += 1
        # Repeated products are many times faster than pow().
        values = base.copy()
        for _ in range(self.order - 1):
            values *= base
        return values

    def solve(self, sample: Sample) -> tuple[Floats, float, "Expansion"]:
        """Each row's multiplier, the bias (NaN if no hard margin is found), and the rest of f."""
        X, signs, bounds = sample
        self._check_range(X)
        hard = np.isinf(bounds[0])
        machine = self._fitted(X, signs, np.full(len(X), _HARD_BOUND) if hard else bounds)
        alpha, bias = np.zeros(len(X)), float(machine.intercept_[0])
        alpha[machine.support_] = np.abs(machine.dual_coef_[0])
        form = Expansion(self, X[machine.support_], machine.dual_coef_[0])
        if hard and (signs * (form(X) + bias)).min() < 1 - _HARD_SLACK:
            return alpha, np.nan, form
        if machine.fit_status_:
            warn(
                f"fitcsvm: the solver stopped after {machine.max_iter:,} iterations without converging; "
                "use 'Standardize', a larger 'KernelScale' or a smaller 'BoxConstraint'"
            )
        return alpha, bias, form

    def _check_range(self, X: Floats) -> None:
        if self.order and self.order * np.log1p(squared_lengths(X).max()) > np.log(np.finfo(np.float32).max):
            raise Unfittable("the polynomial kernel overflows; use 'Standardize' or a larger 'KernelScale'")

    def _fitted(self, X: Floats, signs: Floats, bounds: Floats) -> Any:
        sklearn = import_extra("sklearn", "sklearn", "fitcsvm")
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import SVC

        kernel: dict[str, Any]
        if len(X) ** 2 * X.itemsize <= MATRIX_BYTES:
            X, kernel = self.matrix(X, X), {"kernel": "precomputed"}
        elif self.order is None:
            X, kernel = X - X.mean(axis=0), {"kernel": "rbf"}
        else:
            kernel = {"kernel": "poly", "degree": self.order, "coef0": 1}
        machine = SVC(
            **kernel,
            gamma=1,
            tol=_TOLERANCE,
            cache_size=MATRIX_BYTES / 2**20,
            max_iter=max(_LEAST_ITERATION_LIMIT, _ITERATIONS_PER_ROW * len(X)),
            random_state=_spare_stream(),
        )
        unchecked = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
        with unchecked, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return machine.fit(X, signs.astype(int), sample_weight=bounds)


@stored
@dataclass(frozen=True, eq=False)
class Expansion:
    """The sum of each support vector's kernel times its coefficient."""

    kernel: Kernel
    vectors: Floats
    coefficients: Floats

    def __call__(self, X: Floats) -> Floats:
        sums = np.empty(len(X))
        # A far row may overflow a polynomial. It then counts as one that cannot be scored.
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in slices(len(X), _BLOCK // len(self.vectors)):
                sums[rows] = self.kernel.matrix(X[rows], self.vectors) @ self.coefficients
        return np.where(np.isinf(sums), np.nan, sums)


@cache
def _spare_stream() -> "np.random.RandomState":
    """SVC draws a seed that it never uses. It must not come from numpy's stream, and seeding is slow."""
    return np.random.RandomState(0)


def _negated_squared_distances(X: Floats, Z: Floats) -> Floats:
    """As one product, (x, |x|^2, 1)'(2 z, -1, -|z|^2), where that loses no digits."""
    centre = Z.mean(axis=0)
    left, right = X - centre, Z - centre
    of_left, of_right = squared_lengths(left), squared_lengths(right)
    if max(of_left.max(), of_right.max()) > _EXPANDABLE:
        from scipy.spatial.distance import cdist

        distances: Floats = cdist(X, Z, "sqeuclidean")
        return np.negative(distances, out=distances)
    left = np.column_stack([left, of_left, np.ones(len(X))])
    return np.asarray(left @ np.column_stack([2 * right, -np.ones(len(Z)), -of_right]).T)
