"""Multiple linear regression."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats
from ..._core.data import as_floats, as_vector, check_not_swapped, column_like, float_matrix
from ..._core.errors import public, warn
from ..._core.scalars import fraction, optional
from ..._models.least_squares import minimum_norm
from ..shared.options import output_count, outputs
from ..shared.rows import complete_rows, with_gaps


def response_first(y: Any, X: Any, name: str) -> tuple[Floats, Floats]:
    response, predictors = as_floats(y, "y"), float_matrix(X, "X")
    check_not_swapped(predictors, response, f"{name}(y, X)")
    return as_vector(response, "y"), predictors


@overload
def regress(y: ArrayLike, X: ArrayLike, alpha: float | None = None, *, nargout: Literal[1] = 1) -> Floats: ...
@overload
def regress(
    y: ArrayLike, X: ArrayLike, alpha: float | None = None, *, nargout: Literal[2, 3, 4, 5]
) -> tuple[Floats, ...]: ...
@public
def regress(y: ArrayLike, X: ArrayLike, alpha: float | None = None, *, nargout: int = 1) -> Any:
    """Least squares of y on the columns of X. Add a column of ones for an intercept.

    Parameters
    ----------
    y : shape (n,)
    X : shape (n, p)
        Rows with NaN, here or in y, are left out. If the rank is short, it warns and gives the shortest b.
    alpha : float
        Intervals have the level 1 - alpha (0.05).
    nargout : 1 to 5

    Returns
    -------
    b : shape (p,)
    bint : shape (p, 2)
    r : shape (n,)
        The residuals; NaN for a row that was left out.
    rint : shape (n, 2)
        An interval without 0 points to an outlier.
    stats : shape (4,)
        R squared, F, its p value, and the error variance.

    Examples
    --------
    >>> import numpy as np
    >>> from octstats import load, regress
    >>> d = load("hald")
    >>> regress(d.heat, np.column_stack([np.ones(13), d.ingredients[:, :2]])).round(3)
    array([52.577,  1.468,  0.662])
    """
    wanted = output_count(nargout, 5)
    level = 1 - optional(alpha, "alpha", fraction, 0.05) / 2
    response, predictors = response_first(y, X, "regress")
    complete, (response, predictors) = complete_rows(y=response, X=predictors)
    coefficients, spread = minimum_norm(predictors, response[:, None])
    b, rank = coefficients[:, 0], spread.shape[1]
    if rank < len(b):
        warn(f"regress: X has rank {rank} but {len(b)} columns, so b is the solution of minimum norm")
    if wanted == 1:
        return column_like(b, y)

    from scipy import special

    residuals = response - predictors @ b
    freedom = np.float64(len(response) - rank)
    squares = residuals @ residuals
    with np.errstate(all="ignore"):
        variance = squares / freedom
        reach = special.stdtrit(freedom, level) * np.sqrt(variance * np.square(spread).sum(axis=1))
        results = [
            column_like(b, y),
            np.column_stack([b - reach, b + reach]),
            column_like(with_gaps(residuals, complete), y),
        ]
        if wanted > 3:
            white = predictors @ spread
            room = np.maximum(1 - np.einsum("ij,ij->i", white, white), 0)
            reach = special.stdtrit(freedom, level) * np.sqrt(
                np.maximum(squares * room - residuals**2, 0) / (freedom - 1)
            )
            total = np.square(response - response.mean()).sum()
            ratio = (total - squares) / np.float64(rank - 1) / variance
            p_value = special.fdtrc(rank - 1, freedom, np.maximum(ratio, 0))
            results += [
                with_gaps(np.column_stack([residuals - reach, residuals + reach]), complete),
                np.array([1 - squares / total, ratio, p_value, variance]),
            ]
    return outputs(wanted, *results)
