"""Principal components."""

import numpy as np

from .._arrays import EPS, Floats

# Eigenvalues of A'A are good to eps times the largest, so they may span only this much.
_SPECTRUM_LIMIT = 1e6


def principal_axes(A: Floats, rank: int) -> tuple[Floats, Floats]:
    """The `rank` largest squared singular values of A, and their right singular vectors as columns."""
    is_wide = A.shape[1] > len(A)
    squares, vectors = np.linalg.eigh(A @ A.T if is_wide else A.T @ A)
    squares, vectors = squares[::-1][:rank], vectors[:, ::-1][:, :rank]
    if squares[-1] * _SPECTRUM_LIMIT > squares[0]:
        return squares, (A.T @ (vectors / np.sqrt(squares)) if is_wide else vectors.copy())
    _, singular, right = np.linalg.svd(A if is_wide else np.linalg.qr(A, "r"), full_matrices=False)
    return singular[:rank] ** 2, right[:rank].T


def completed(axes: Floats) -> Floats:
    """Orthonormal columns, and enough others to make a square matrix."""
    return np.hstack([axes, np.linalg.qr(axes, "complete")[0][:, axes.shape[1] :]])


def hotelling(scores: Floats, variances: Floats) -> Floats:
    """Each row's squared distance from the centre, over the components that are more than rounding."""
    real = variances > (EPS * max(scores.shape)) ** 2 * variances[0]
    return np.asarray(np.square(scores) @ np.divide(1, variances, out=np.zeros(len(real)), where=real))
