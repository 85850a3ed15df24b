"""Ridge regression for many penalties from one factorisation, and its cross-validated error."""

import numpy as np

from .._arrays import Floats, Ints
from .._core.data import float_vector
from .._core.errors import BadValue
from .._core.scalars import real
from .basis import centred, column_lengths, triangular_factor
from .least_squares import ridge_coefficients, row_space

# Eigenvalues of a Gram matrix are good to eps times the largest, so they may span only this much.
_SPECTRUM_LIMIT = 1e5


def checked_penalties(value: object, name: str) -> Floats:
    penalties = float_vector(value, name)
    if not len(penalties):
        raise BadValue(f"{name} must hold at least one penalty")
    if not (valid := (penalties >= 0) & (penalties < np.inf)).all():
        raise BadValue(f"{name} must be finite and at least 0, not {penalties[valid.argmin()]}")
    return penalties


def checked_penalty(value: object, name: str) -> float:
    return float(checked_penalties(real(value, name), name)[0])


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


def grid_errors(penalties: Floats, X: Floats, Y: Floats, k: int, intercept: bool = False) -> Floats:
    """For each penalty, the mean over k block folds of the fold's mean squared error."""
    rows = len(X)
    if k > rows:
        raise BadValue(f"k = {k} folds is more than the {rows} rows, so some would be empty")
    if intercept:
        X, Y = centred(X)[0], centred(Y)[0]
    if X.shape[1] > rows and penalties.all():
        X = row_space(X)[0]
    width = X.shape[1]
    joined = np.hstack([X, Y])
    whole = joined.T @ joined if width <= rows else None
    errors = np.zeros(len(penalties))
    for fold in range(k):
        block = block_of(rows, k, fold)
        held = joined[block]
        trained = max(rows - len(held), 1)
        means = held.sum(axis=0) / -trained if intercept else np.zeros(held.shape[1])
        path = None
        if whole is not None:
            gram = whole - held.T @ held - trained * np.outer(means, means)
            # A response that lies almost wholly in this fold cancels in the subtraction.
            if (gram.diagonal()[width:] * _SPECTRUM_LIMIT >= whole.diagonal()[width:]).all():
                magnitude = float(whole.diagonal()[:width].max(initial=0))
                path = _path_by_gram(gram[:width, :width], gram[:width, width:], penalties, magnitude)
        if path is None:
            train = np.delete(joined, block, axis=0) - means
            path = _path_of_rows(train[:, :width], train[:, width:], penalties)
        held = held - means
        residuals = np.tensordot(held[:, :width], path, 1) - held[:, None, width:]
        errors += np.einsum("ijk,ijk->j", residuals, residuals) / len(held)
    return errors / k


def _path_of_rows(A: Floats, B: Floats, penalties: Floats) -> Floats:
    if not A.size:
        return np.zeros((A.shape[1], len(penalties), B.shape[1]))
    if len(penalties) == 1 or A.shape[1] > 2 * len(A):
        return np.stack([ridge_coefficients(A, B, penalty) for penalty in penalties.tolist()], axis=1)
    return _path_by_svd(A, B, penalties)


def best_penalty(penalties: Floats, errors: Floats) -> float:
    """The mean of the penalties with the lowest error."""
    return float(penalties[errors == errors.min()].mean())
