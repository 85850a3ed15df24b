"""Standard errors, tests and intervals of estimates that are normal, or nearly."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._arrays import Floats
from .least_squares import minimum_norm

# With less residual freedom than this many rows, or this share of them, the fit's error is itself overfitted.
_LEAST_FREEDOM, _LEAST_FREE_SHARE = 3, 0.1


def has_little_freedom(rows: int, coefficients: int) -> bool:
    return rows - coefficients < max(_LEAST_FREEDOM, _LEAST_FREE_SHARE * rows)


def critical_value(level: float, freedom: float | None, dimensions: int = 1) -> float:
    """The standard errors that a two-sided interval reaches; Scheffe's, if for several dimensions at once.

    `freedom` is that of the estimated dispersion, or None where the dispersion is known.
    """
    from scipy import special

    if dimensions == 1:
        tail = (1 - level) / 2
        return -float(special.ndtri(tail) if freedom is None else special.stdtrit(freedom, tail))
    if freedom is None:
        return float(np.sqrt(special.chdtri(dimensions, 1 - level)))
    return float(np.sqrt(dimensions * special.fdtri(dimensions, freedom, level)))


def nested_test(gain: Any, dimensions: Any, dispersion: Any, freedom: Any) -> tuple[Any, Any]:
    """F and its p-value for a fall in deviance; chi-squared where `freedom` is None. Arrays broadcast."""
    from scipy import special

    with np.errstate(all="ignore"):
        scaled = np.where(np.greater(dimensions, 0), np.maximum(gain, 0) / dispersion, np.nan)[()]
        if freedom is None:
            return scaled, special.chdtrc(dimensions, scaled)
        return scaled / dimensions, special.fdtrc(dimensions, freedom, scaled / dimensions)


def information_criteria(log_likelihood: Any, coefficients: Any, rows: int) -> dict[str, Any]:
    """Each is -2 log L and a charge for the coefficients. Arrays broadcast."""
    misfit, room = -2 * log_likelihood, rows - coefficients - 1
    corrected = misfit + 2 * coefficients * rows / np.maximum(room, 1)
    return {
        "AIC": misfit + 2 * coefficients,
        "AICc": np.where(room > 0, corrected, np.inf)[()],
        "BIC": misfit + np.log(rows) * coefficients,
        "CAIC": misfit + (np.log(rows) + 1) * coefficients,
    }


def explained_shares(error: Any, total: float, coefficients: Any, rows: int) -> dict[str, Any]:
    """R squared, as it is and adjusted. Arrays broadcast."""
    with np.errstate(all="ignore"):
        left, freedom = np.divide(error, total), np.where(rows > coefficients, rows - coefficients, np.nan)
        return {"Ordinary": 1 - left, "Adjusted": (1 - left * (rows - 1) / freedom)[()]}


def _lengths(rows: Floats) -> Floats:
    """A spread has the inverse units of its column, which may be too large or too small to square."""
    return np.asarray(np.hypot.reduce(rows, axis=1, initial=0))


@dataclass(frozen=True, eq=False)
class Estimates:
    """Their covariance is dispersion * spread @ spread.T."""

    values: Floats
    spread: Floats
    dispersion: float
    freedom: int | None
    """Of the dispersion; None where that is known."""

    @cached_property
    def errors(self) -> Floats:
        return math.sqrt(self.dispersion) * _lengths(self.spread)

    @property
    def covariance(self) -> Floats:
        scaled = math.sqrt(self.dispersion) * self.spread
        with np.errstate(over="ignore", invalid="ignore"):
            return scaled @ scaled.T

    @property
    def correlation(self) -> Floats:
        with np.errstate(all="ignore"):
            unit: Floats = self.spread / _lengths(self.spread)[:, None]
        return unit @ unit.T

    @cached_property
    def t(self) -> Floats:
        with np.errstate(all="ignore"):
            return self.values / self.errors

    @property
    def p(self) -> Floats:
        from scipy import special

        tail = -np.abs(self.t)
        return np.asarray(
            2 * (special.ndtr(tail) if self.freedom is None else special.stdtr(self.freedom, tail))
        )

    def intervals(self, level: float) -> Floats:
        reach = critical_value(level, self.freedom) * self.errors
        return np.column_stack([self.values - reach, self.values + reach])

    def wald_test(self, H: Floats, target: Floats | float = 0) -> tuple[float, float, int]:
        """The p-value, F and rank of the hypothesis H @ values = target.

        With C = H @ spread and d = H b - target, the shortest z with C z = d has |z|^2 = d' (C C')^+ d.
        """
        contrasts = H @ self.spread
        lengths = _lengths(contrasts)[:, None]
        lengths[lengths == 0] = 1
        shortest, basis = minimum_norm(contrasts / lengths, (H @ self.values - target)[:, None] / lengths)
        rank = basis.shape[1]
        statistic, p = nested_test(np.vdot(shortest, shortest), rank, self.dispersion, self.freedom)
        return float(p), float(statistic / max(rank, 1) if self.freedom is None else statistic), rank


def outlier_intervals(residuals: Floats, leverage: Floats, freedom: int, level: float) -> Floats:
    """Around each least-squares residual, with the error variance of the fit to the other rows."""
    left = np.maximum(residuals @ residuals * np.maximum(1 - leverage, 0) - residuals**2, 0)
    with np.errstate(all="ignore"):
        reach = critical_value(level, freedom) * np.sqrt(left / (freedom - 1))
    return np.column_stack([residuals - reach, residuals + reach])
