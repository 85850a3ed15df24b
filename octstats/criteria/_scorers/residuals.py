"""What is left of each column once a selection is taken out of it, over all rows."""

from dataclasses import dataclass

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._models.basis import SMALLEST_LENGTH, centred, rounding_noise
from ..._models.least_squares import solve


@dataclass(frozen=True)
class Residuals:
    kept: Ints
    """The chosen columns that add rank."""
    whitener: Floats
    coefficients: Floats
    values: Floats
    """The residuals, and an orthonormal basis in the places of the kept columns."""
    squares: Floats
    """Their sums of squares, with the penalty."""
    magnitudes: Floats
    """The summed lengths of the terms that each residual is the difference of."""
    noise: Floats
    redundant: Mask
    """The predictors that the kept ones plainly explain."""
    involved: Mask
    """The kept columns that take part in explaining one."""


def residuals_of(X: Floats, Y: Floats, chosen: Ints, penalty: float, intercept: bool) -> Residuals | None:
    """For the columns of [X, Y]. None if some chosen ones nearly, but not plainly, depend on the others."""
    values = np.hstack([X, Y])
    is_predictor = np.arange(values.shape[1]) < X.shape[1]
    offsets = np.zeros(values.shape[1])
    if intercept:
        values, centre = centred(values)
        offsets = centre.rough * is_predictor
    lengths = np.sqrt(np.einsum("ij,ij->j", values, values))
    if values[:, lengths < SMALLEST_LENGTH].any():
        return None
    solution = solve(values[:, chosen], values, penalty, offsets[chosen])
    kept, whitener = chosen[solution.basis.kept], solution.basis.whitener
    coefficients = solution.coefficients[solution.basis.kept]
    A = values[:, kept]
    values[:, kept] = 0
    coefficients[:, kept] = -whitener
    values -= (coefficients.T @ A.T).T

    is_other = np.ones(len(lengths), dtype=bool)
    is_other[kept] = False
    parts = np.abs(coefficients) * lengths[kept, None]
    magnitudes = parts.sum(axis=0) + lengths * is_other
    own_noise = rounding_noise(lengths, offsets, len(X))
    noise = own_noise[kept] @ np.abs(coefficients) + own_noise * is_other
    squares = np.einsum("ij,ij->j", values, values)
    squares += penalty * (np.square(coefficients).sum(axis=0) + (is_other & is_predictor))

    # A column with a tiny part in a dependence is reproduced too noisily by the others to be left out freely.
    rounding = rounding_noise(magnitudes, 0, len(X)) / 8
    takes_part = parts > 1e-4 * magnitudes
    is_plain = (takes_part | (parts <= 100 * rounding)).all(axis=0)
    redundant = (np.sqrt(squares) <= rounding) & is_plain & is_other & is_predictor & (penalty == 0)
    if (is_other & ~redundant)[chosen].any() or not np.isfinite(squares).all():
        return None
    involved = takes_part[:, redundant].any(axis=1)
    return Residuals(
        kept, whitener, coefficients, values, squares, magnitudes, noise, redundant[is_predictor], involved
    )
