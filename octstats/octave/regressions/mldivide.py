"""Octave's backslash."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats
from ..._core.data import all_finite, check_aligned, check_same_rows, float_matrix
from ..._core.errors import public
from ..._models.least_squares import minimum_norm
from ..shared.options import output_count


@public
def mldivide(A: ArrayLike, b: ArrayLike, *, nargout: int = 1) -> Any:
    r"""``A \ b``: the least-squares solution of A x = b, and the shortest one if the rank is short.

    A 1-D ``A`` is a column. ``x`` is 1-D if ``b`` is. NaN or Inf in the data gives NaN.

    Examples
    --------
    >>> from octstats import mldivide
    >>> mldivide([[1, 1], [1, 2], [1, 3]], [3, 5, 7]).round(6)
    array([1., 2.])
    """
    output_count(nargout)
    check_aligned(A=A, b=b)
    matrix, right = float_matrix(A, "A"), float_matrix(b, "b")
    if np.ndim(A) == 0:
        with np.errstate(all="ignore"):
            solution: Floats = (right / matrix).reshape(np.shape(b))
        return solution if solution.ndim else float(solution)
    check_same_rows(A=matrix, b=right)
    if not all_finite(matrix):
        solution = np.full((matrix.shape[1], right.shape[1]), np.nan)
    else:
        solution = minimum_norm(
            matrix, right if all_finite(right) else np.where(np.isinf(right), np.nan, right)
        )[0]
    return solution if np.ndim(b) == 2 else solution[:, 0]
