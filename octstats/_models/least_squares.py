"""Least squares and ridge regression."""

from dataclasses import dataclass

import numpy as np

from .._arrays import EPS, Floats
from .._core.pickling import stored
from .basis import Basis, Centre, centred, column_lengths, gram_whitener, qr_basis, rounding_noise

# Residuals below this share of the response are rounding, and must not decide between columns.
EXACT_FIT = 1e-13


@dataclass(frozen=True)
class Solution:
    coefficients: Floats
    """One column per response; 0 for a column that adds no rank."""
    basis: Basis

    @property
    def spread(self) -> Floats:
        """A factor of the inverse Gram matrix, with a row for every column."""
        factor = np.zeros((len(self.coefficients), len(self.basis.kept)))
        factor[self.basis.kept] = self.basis.whitener
        return factor


def solve(A: Floats, B: Floats, penalty: float = 0, offsets: Floats | float = 0) -> Solution:
    """Minimise |B - A b|^2 + penalty |b|^2, leaving out each column that adds no rank."""
    width = A.shape[1]
    whitener = gram_whitener(A, offsets, penalty) if penalty or width <= len(A) else None
    if whitener is not None:
        coefficients = whitener @ (whitener.T @ (A.T @ B))
        gradient = A.T @ (B - A @ coefficients) - penalty * coefficients
        return Solution(coefficients + whitener @ (whitener.T @ gradient), Basis(np.arange(width), whitener))
    basis, coordinates = qr_basis(A, B, offsets, penalty, len(A))
    coefficients = np.zeros((width, B.shape[1]))
    coefficients[basis.kept] = basis.whitener @ coordinates
    return Solution(coefficients, basis)


def minimum_norm(A: Floats, B: Floats) -> tuple[Floats, Floats]:
    """The shortest least-squares solution, and a factor of its unscaled covariance."""
    if A.shape[1] > len(A):
        left, singular, right = np.linalg.svd(A, full_matrices=False)
        rank = int((singular > EPS * A.shape[1] * singular.max(initial=0)).sum())
        spread = right[:rank].T / singular[:rank]
        return spread @ (left[:, :rank].T @ B), spread
    solution = solve(A, B)
    kept = solution.basis.kept
    if len(kept) == A.shape[1]:
        return solution.coefficients, solution.basis.whitener
    # Rank was judged on scaled columns; share each coefficient among the columns that repeat it.
    sharing = np.linalg.pinv(solve(A[:, kept], A).coefficients, 0)
    return sharing @ solution.coefficients[kept], sharing @ solution.basis.whitener


def row_space(A: Floats) -> tuple[Floats, Floats]:
    """A wide matrix as `square @ rotation.T`. Ridge is the same problem on the square one."""
    # Householder QR keeps small columns accurate only if they come last.
    order = np.argsort(-column_lengths(A))
    sorted_rotation, triangle = np.linalg.qr(A.T[order])
    rotation = np.empty_like(sorted_rotation)
    rotation[order] = sorted_rotation
    return triangle.T, rotation


def ridge_coefficients(
    A: Floats, B: Floats, penalty: float, offsets: Floats | float = 0, lost_rank: int = 0
) -> Floats:
    """The fit for any shape. With no penalty and too few rows it is the shortest on scaled columns."""
    rows, width = A.shape
    if width <= rows - (0 if penalty else lost_rank):
        return solve(A, B, penalty, offsets).coefficients
    if penalty:
        return _wide_ridge(A, B, penalty)
    lengths = column_lengths(A)
    noise = rounding_noise(lengths, offsets, rows)
    varies = lengths > noise
    coefficients = np.zeros((width, B.shape[1]))
    if varies.all():
        cutoff = max(float((noise / lengths).max()), EPS * width)
        return np.asarray(np.linalg.lstsq(A / lengths, B, cutoff)[0] / lengths[:, None])
    coefficients[varies] = ridge_coefficients(
        A[:, varies], B, 0, np.broadcast_to(offsets, width)[varies], lost_rank
    )
    return coefficients


def _wide_ridge(A: Floats, B: Floats, penalty: float) -> Floats:
    whitener = gram_whitener(A.T, 0, penalty)
    if whitener is None:
        square, rotation = row_space(A)
        return rotation @ solve(square, B, penalty).coefficients
    duals = whitener @ (whitener.T @ B)
    coefficients = A.T @ duals
    return coefficients + A.T @ (whitener @ (whitener.T @ (B - A @ coefficients - penalty * duals)))


@stored
@dataclass(frozen=True)
class RidgeFit:
    coefficients: Floats
    """One column per response."""
    centres: tuple[Centre, Centre] | None
    """Of the predictors and of the responses, if there is an intercept."""
    variance: float
    """Of the training responses, summed over them."""

    def _centred_prediction(self, X: Floats) -> Floats:
        return (self.centres[0].removed_from(X) if self.centres else np.asfortranarray(X)) @ self.coefficients

    def predict(self, X: Floats) -> Floats:
        return self._centred_prediction(X) + (self.centres[1].mean if self.centres else 0)

    def squared_error(self, X: Floats, Y: Floats, weights: Floats | None = None) -> float:
        """Summed over the rows; exactly 0 where it is nothing but rounding."""
        if self.centres:
            Y = self.centres[1].removed_from(Y)
        residuals, Y = weighted(Y - self._centred_prediction(X), weights), weighted(Y, weights)
        error = float(np.vdot(residuals, residuals))
        typical = self.variance * _total(Y, weights) + float(np.vdot(Y.T, Y.T))
        return 0.0 if error <= EXACT_FIT**2 * typical < np.inf else error


@stored
@dataclass(frozen=True)
class RidgeLearner:
    """Least squares if the penalty is 0. The responses are a matrix, and a weight of 2 is a row twice."""

    penalty: float
    intercept: bool

    def fit(self, X: Floats, y: Floats, weights: Floats | None = None) -> RidgeFit:
        if weights is not None and not weights.all():
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        total = _total(y, weights)
        centres: tuple[Centre, Centre] | None = None
        offsets: Floats | float = 0
        if self.intercept:
            (X, x_centre), (y, y_centre) = centred(X, weights), centred(y, weights)
            centres, offsets = (x_centre, y_centre), x_centre.rough * (total / len(y)) ** 0.5
        A, B = np.asfortranarray(weighted(X, weights)), np.asfortranarray(weighted(y, weights))
        coefficients = ridge_coefficients(A, B, self.penalty, offsets, lost_rank=self.intercept)
        return RidgeFit(coefficients, centres, float(np.vdot(B.T, B.T)) / (total or 1))


def weighted(rows: Floats, weights: Floats | None) -> Floats:
    """The rows whose plain sums of products are the weighted ones."""
    return rows if weights is None else rows * np.sqrt(weights)[:, None]


def _total(rows: Floats, weights: Floats | None) -> float:
    return len(rows) if weights is None else float(weights.sum())


def held_out_squared_error(
    Xtrain: Floats, Ytrain: Floats, Xtest: Floats, Ytest: Floats, penalty: float, intercept: bool
) -> float:
    return RidgeLearner(penalty, intercept).fit(Xtrain, Ytrain).squared_error(Xtest, Ytest)
