"""Ridge regression for many penalties from one factorisation, and its cross-validated error.

With A = U diag(d) V', the coefficients for the penalty l are V diag(d / (d^2 + l)) U'B. V and d^2 are also
the eigenvectors and eigenvalues of A'A, which is the quicker way where it is accurate. See Hastie, Tibshirani
and Friedman, The Elements of Statistical Learning, section 3.4.1.
"""

from dataclasses import dataclass

import numpy as np

from .._arrays import Floats, Ints
from .._core.errors import BadValue
from .._core.pickling import stored
from .basis import centred, column_lengths, triangular_factor
from .least_squares import RidgeFit, RidgeLearner, ridge_coefficients, row_space, weighted

# Eigenvalues of a Gram matrix are good to eps times the largest, so they may span only this much.
_SPECTRUM_LIMIT = 1e5
# With so many columns for each row, a small solve for each penalty beats one SVD of all columns.
_WIDE = 2


def block_folds(rows: int, k: int) -> Ints:
    """Row i is in fold floor(i k / rows)."""
    return np.arange(rows) * k // max(rows, 1)


def block_of(rows: int, k: int, fold: int) -> slice:
    return slice(-(-fold * rows // k), -(-(fold + 1) * rows // k))


def _path_by_gram(gram: Floats, moments: Floats, penalties: Floats, magnitude: float) -> Floats | None:
    """`magnitude` is the largest sum that went into the Gram matrix."""
    if not np.isfinite(gram).all():
        return None
    values, vectors = np.linalg.eigh(gram)
    if len(values) and (values[0] + penalties.min()) * _SPECTRUM_LIMIT <= max(values[-1], magnitude):
        return None
    return _combined(vectors, 1 / (values[:, None] + penalties), vectors.T @ moments)


def _path_by_svd(A: Floats, B: Floats, penalties: Floats) -> Floats:
    from scipy.linalg import lapack

    width = A.shape[1]
    order = np.argsort(-column_lengths(A))
    factor = triangular_factor(np.hstack([A[:, order], B]))[:width]
    R = np.vstack([factor, np.zeros((width - len(factor), factor.shape[1]))])
    # Jacobi's SVD keeps the small singular values of badly scaled columns; the usual one does not.
    scaled, left, right, work, *_ = lapack.dgejsv(R[:, :width], joba=2, jobu=0, jobv=0)
    singular = (scaled * (work[0] / work[1]))[:, None]
    path = np.empty((width, len(penalties), B.shape[1]))
    path[order] = _combined(
        right, singular / (singular**2 + np.where(penalties > 0, penalties, 1)), left.T @ R[:, width:]
    )
    if not penalties.all():
        path[:, penalties == 0] = ridge_coefficients(A, B, 0)[:, None]
    return path


def _combined(vectors: Floats, shrinkage: Floats, coordinates: Floats) -> Floats:
    weights = shrinkage[:, :, None] * coordinates[:, None, :]
    return np.tensordot(vectors, weights, 1)


def ridge_path(A: Floats, B: Floats, penalties: Floats) -> Floats:
    """Coefficients of shape (columns, penalties, responses)."""
    if len(penalties) == 1:
        return _path_of_rows(A, B, penalties)
    if A.shape[1] > len(A):
        square, rotation = row_space(A)
        return np.tensordot(rotation, ridge_path(square, B, penalties), 1)
    path = _path_by_gram(A.T @ A, A.T @ B, penalties, 0)
    return _path_by_svd(A, B, penalties) if path is None else path


def grid_errors(
    penalties: Floats,
    X: Floats,
    Y: Floats,
    k: int,
    intercept: bool = False,
    weights: Floats | None = None,
    *,
    pooled: bool = False,
) -> Floats:
    """For each penalty, the mean squared error on k block folds: over all rows, or the folds' mean."""
    rows = len(X)
    if k > rows:
        raise BadValue(f"k = {k} folds is more than the {rows} rows, so some would be empty")
    blocks = [block_of(rows, k, fold) for fold in range(k)]
    errors = np.zeros((k, len(penalties)))
    if (penalised := penalties > 0).any():
        errors[:, penalised] = _penalised_errors(penalties[penalised], X, Y, blocks, intercept, weights)
    if not penalised.all():
        errors[:, ~penalised] = [[_unpenalised_error(X, Y, block, intercept, weights)] for block in blocks]
    sizes = np.bincount(block_folds(rows, k), weights)
    return np.asarray(
        errors.sum(axis=0) / sizes.sum() if pooled else (errors / sizes[:, None]).sum(axis=0) / k
    )


def _unpenalised_error(X: Floats, Y: Floats, block: slice, intercept: bool, weights: Floats | None) -> float:
    """Without a penalty the rank matters, and that is judged on the training rows as they were given."""
    trained, held = (None, None) if weights is None else (np.delete(weights, block), weights[block])
    fit = RidgeLearner(0, intercept).fit(np.delete(X, block, axis=0), np.delete(Y, block, axis=0), trained)
    return fit.squared_error(X[block], Y[block], held)


def _penalised_errors(
    penalties: Floats, X: Floats, Y: Floats, blocks: list[slice], intercept: bool, weights: Floats | None
) -> Floats:
    """Shape (blocks, penalties). A training set's Gram matrix is that of all rows less that of its block."""
    rows = len(X)
    if intercept:
        X, Y = centred(X, weights)[0], centred(Y, weights)[0]
    if X.shape[1] > rows:
        X = row_space(X)[0]
    width = X.shape[1]
    joined = weighted(np.hstack([X, Y]), weights)
    constant = weighted(np.ones((rows, 1)), weights)[:, 0]
    whole, total = joined.T @ joined, constant @ constant
    errors = np.zeros((len(blocks), len(penalties)))
    for fold, block in enumerate(blocks):
        held = joined[block]
        gram = whole - held.T @ held
        if intercept:
            # All rows sum to 0, so the training rows sum to minus the block.
            trained = total - constant[block] @ constant[block]
            means = constant[block] @ held / -trained
            gram -= trained * np.outer(means, means)
            held = held - np.outer(constant[block], means)
        path = None
        # A response that lies almost wholly in this fold cancels in the subtraction.
        if (gram.diagonal()[width:] * _SPECTRUM_LIMIT >= whole.diagonal()[width:]).all():
            magnitude = float(whole.diagonal()[:width].max(initial=0))
            path = _path_by_gram(gram[:width, :width], gram[:width, width:], penalties, magnitude)
        if path is None:
            train = np.delete(joined - np.outer(constant, means) if intercept else joined, block, axis=0)
            path = _path_of_rows(train[:, :width], train[:, width:], penalties)
        residuals = np.tensordot(held[:, :width], path, 1) - held[:, None, width:]
        errors[fold] = np.einsum("ijk,ijk->j", residuals, residuals)
    return errors


def _path_of_rows(A: Floats, B: Floats, penalties: Floats) -> Floats:
    if not A.size:
        return np.zeros((A.shape[1], len(penalties), B.shape[1]))
    if len(penalties) == 1 or A.shape[1] > _WIDE * len(A):
        return np.stack([ridge_coefficients(A, B, penalty) for penalty in penalties.tolist()], axis=1)
    return _path_by_svd(A, B, penalties)


def best_penalty(penalties: Floats, errors: Floats) -> float:
    """The mean of the penalties with the lowest error."""
    return float(penalties[errors == errors.min()].mean())


@stored
@dataclass(frozen=True)
class TunedRidgeLearner:
    """Ridge, with the penalty that does best on k blocks of the training rows."""

    penalties: tuple[float, ...]
    k: int
    intercept: bool

    def fit(self, X: Floats, y: Floats, weights: Floats | None = None) -> RidgeFit:
        if weights is not None:
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        penalties = np.array(self.penalties)
        penalty = best_penalty(penalties, grid_errors(penalties, X, y, self.k, self.intercept, weights))
        return RidgeLearner(penalty, self.intercept).fit(X, y, weights)
