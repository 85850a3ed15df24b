"""Multiple linear regression."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats, Mask
from ..._core.data import as_floats, as_vector, check_aligned, check_not_swapped, column_like
from ..._core.errors import public, warn
from ..._core.scalars import fraction, optional
from ..._core.variables import table_or_matrix
from ..._models.basis import squared_lengths
from ..._models.inference import Estimates, nested_test, outlier_intervals
from ..._models.least_squares import minimum_norm
from ..shared.options import output_count, outputs
from ..shared.rows import check_squarable, complete_rows, with_gaps

# The columns span a constant if they leave less than this share of its square unexplained.
_NO_CONSTANT = 1e-8


def response_first(y: Any, X: Any, name: str) -> tuple[Mask, list[Floats]]:
    """The complete rows, and y and X on them."""
    check_aligned(y=y, X=X)
    response, predictors = as_floats(y, "y"), table_or_matrix(X, "X")
    check_not_swapped(predictors, response, f"{name}(y, X)")
    return complete_rows(y=as_vector(response, "y"), X=predictors)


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
        R squared, F, its p value, and the error variance. The first three assume a constant column, and
        there is a warning if X has none.

    Examples
    --------
    >>> import numpy as np
    >>> from octstats import load, regress
    >>> d = load("hald")
    >>> regress(d.heat, np.column_stack([np.ones(13), d.ingredients[:, :2]])).round(3)
    array([52.577,  1.468,  0.662])
    """
    wanted = output_count(nargout, 5)
    level = 1 - optional(alpha, "alpha", fraction, 0.05)
    complete, (response, predictors) = response_first(y, X, "regress")
    coefficients, spread = minimum_norm(predictors, response[:, None])
    b, rank = coefficients[:, 0], spread.shape[1]
    if rank < len(b):
        warn(f"regress: X has rank {rank} but {len(b)} columns, so b is the solution of minimum norm")
    if wanted == 1:
        return column_like(b, y)

    check_squarable(response)
    residuals = response - predictors @ b
    freedom, squares = len(response) - rank, residuals @ residuals
    variance = squares / freedom if freedom else np.nan
    intervals = Estimates(b, spread, variance, freedom).intervals(level)
    results = [column_like(b, y), intervals, column_like(with_gaps(residuals, complete), y)]
    if wanted > 3:
        white = predictors @ spread
        results.append(
            with_gaps(outlier_intervals(residuals, squared_lengths(white), freedom, level), complete)
        )
    if wanted > 4:
        if np.square(1 - white @ white.sum(axis=0)).mean() > _NO_CONSTANT:
            warn(
                "regress: R squared, F and its p value assume an intercept, but X has no constant column; "
                "add a column of ones"
            )
        total = np.square(response - response.mean()).sum()
        p_value = nested_test(total - squares, rank - 1, variance, freedom)[1]
        with np.errstate(all="ignore"):
            ratio = (total - squares) / (rank - 1) / variance
            results.append(np.array([1 - squares / total, ratio, p_value, variance]))
    return outputs(wanted, *results)
