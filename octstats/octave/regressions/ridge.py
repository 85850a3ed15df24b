"""Ridge regression on standardised columns."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats
from ..._core.data import column_like
from ..._core.errors import public
from ..._core.penalties import checked_penalties
from ..._core.scalars import flag, optional
from ..._models.basis import centred, column_lengths
from ..._models.ridge_path import ridge_path
from ..shared.options import output_count
from .regress import response_first


@public
def ridge(
    y: ArrayLike, X: ArrayLike, k: ArrayLike, scaled: bool | int | None = None, *, nargout: int = 1
) -> Floats:
    """Ridge coefficients of y on the standardised columns of X.

    Parameters
    ----------
    y : shape (n,)
    X : shape (n, p)
        Without a column of ones. Rows with NaN, here or in y, are left out.
    k : float or shape (m,)
        The penalties.
    scaled : bool
        True, the default, gives the p coefficients of the standardised columns. False gives the intercept
        and then the coefficients of the original ones.

    Returns
    -------
    ndarray
        A vector for one penalty, else a column per penalty.

    Examples
    --------
    >>> from octstats import load, ridge
    >>> d = load("hald")
    >>> ridge(d.heat, d.ingredients, [0, 0.1, 1], 0).shape
    (5, 3)
    """
    output_count(nargout)
    _, (response, predictors) = response_first(y, X, "ridge")
    penalties = checked_penalties(k, "k")
    (A, centre), (B, level) = centred(predictors), centred(response[:, None])
    deviations = column_lengths(A) / math.sqrt(max(len(A) - 1, 1))
    deviations[deviations == 0] = 1
    A /= deviations
    b = ridge_path(A, B, penalties)[:, :, 0]
    if not optional(scaled, "scaled", flag, True):
        b /= deviations[:, None]
        b = np.vstack([level.mean - centre.mean @ b, b])
    return column_like(b[:, 0], y) if len(penalties) == 1 else b
