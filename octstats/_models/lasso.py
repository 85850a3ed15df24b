"""The lasso and the elastic net, on all rows or on training sets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._arrays import Floats, Ints
from .._core.errors import BadValue
from .active_set import Products, screened_walk, walk
from .basis import SMALLEST_LENGTH

# A training set's cross products come by subtraction if it keeps this share of every column's variance.
_LEAST_SHARE = 0.01
# A fall in the penalty by more than this factor is taken in stages, since a near start saves many steps.
_LONGEST_FALL = 2
_MOST_STAGES = 20


@dataclass(frozen=True)
class Path:
    coefficients: Floats
    """A row for each penalty."""
    intercepts: Floats

    def errors(self, X: Floats, y: Floats, weights: Floats) -> Floats:
        """The weighted mean squared error for each penalty."""
        residuals = self.coefficients @ X.T
        residuals += self.intercepts[:, None]
        residuals -= y
        return np.asarray(np.square(residuals, out=residuals) @ weights / weights.sum())


@dataclass(frozen=True)
class Moments:
    """The weighted means of [X, y], and their covariance over n or, for wide data, a factor of it.

    Without an intercept, the means are taken to be 0.
    """

    means: Floats
    variances: Floats
    covariance: Floats | None
    factor: Floats | None

    @classmethod
    def of(cls, table: Floats, weights: Floats, intercept: bool) -> "Moments":
        shares = weights / weights.sum()
        # A shift by one of its own values makes a constant column exactly 0.
        origin = table[weights.argmax()] * intercept
        factor = table - origin
        means = shares @ factor * intercept
        factor -= means
        factor *= np.sqrt(shares)[:, None]
        if len(table) < table.shape[1]:
            return cls(origin + means, np.einsum("ij,ij->j", factor, factor), None, factor)
        covariance = factor.T @ factor
        return cls(origin + means, covariance.diagonal(), covariance, None)


class ElasticNet:
    """Minimises RSS / 2n + penalty (alpha |b|_1 + (1 - alpha) |b|^2 / 2), with rows weighted."""

    def __init__(
        self, X: Floats, y: Floats, weights: Floats, alpha: float, standardize: bool, intercept: bool
    ) -> None:
        self.weights, self.alpha, self.standardize = weights / weights.sum(), alpha, standardize
        self.table, self.intercept = np.column_stack([X, y]), intercept
        self.origin = self.table[weights.argmax()] * intercept
        with np.errstate(all="ignore"):
            self.table -= self.origin
            self.whole = Moments.of(self.table, self.weights, intercept)
        deviations = np.sqrt(self.whole.variances)
        extreme = ~((deviations > SMALLEST_LENGTH) & (deviations < 1 / SMALLEST_LENGTH))
        if self.table[:, extreme][weights > 0].any():
            raise BadValue("a column's squares overflow or underflow; change its units")

    def largest_penalty(self) -> float:
        """The least that makes every coefficient 0."""
        return float(np.abs(self._gradient(self.whole)).max() / self.alpha)

    def path(self, penalties: Floats, most_active: float) -> tuple[Path, Floats]:
        """The fits for falling penalties, until one has too many columns, and their errors."""
        fits = self._path(self.whole, penalties, most_active)
        intercepts = fits.intercepts + self.origin[-1] - fits.coefficients @ self.origin[:-1]
        return Path(fits.coefficients, intercepts), self._errors(fits, slice(None))

    def held_out_errors(self, penalties: Floats, train: Ints, test: Ints) -> Floats:
        if not (self.weights[train].any() and self.weights[test].any()):
            raise BadValue(
                "a training or test set has no complete row with a weight above 0; use fewer folds"
            )
        moments = self._by_subtraction(train) or Moments.of(
            self.table[train], self.weights[train], self.intercept
        )
        return self._errors(self._path(moments, penalties, np.inf), test)

    def _errors(self, fits: Path, rows: Ints | slice) -> Floats:
        table = self.table[rows]
        return fits.errors(table[:, :-1], table[:, -1], self.weights[rows])

    def _by_subtraction(self, train: Ints) -> Moments | None:
        whole = self.whole
        lost = self.weights * (1 - np.bincount(train, minlength=len(self.table)))
        others, share = lost.nonzero()[0], 1 - lost.sum()
        if whole.covariance is None or len(others) > len(train) or share < _LEAST_SHARE:
            return None
        held = self.table[others] - whole.means
        shift = lost[others] @ held / -share * self.intercept
        covariance = (whole.covariance - (held.T * lost[others]) @ held) / share - np.outer(shift, shift)
        if (covariance.diagonal() * share < _LEAST_SHARE * whole.variances).any():
            return None
        return Moments(whole.means + shift, covariance.diagonal(), covariance, None)

    def _scales(self, moments: Moments) -> Floats:
        variances = moments.variances[:-1]
        return 1 / np.sqrt(np.where((variances > 0) & self.standardize, variances, 1))

    def _gradient(self, moments: Moments) -> Floats:
        if moments.factor is not None:
            return np.asarray(moments.factor[:, -1] @ moments.factor[:, :-1] * self._scales(moments))
        assert moments.covariance is not None
        return np.asarray(moments.covariance[-1, :-1] * self._scales(moments))

    def _path(self, moments: Moments, penalties: Floats, most_active: float) -> Path:
        scales, gradient = self._scales(moments), self._gradient(moments)
        stages, asked = _with_stages(penalties, float(np.abs(gradient).max()) / self.alpha)
        l1, l2 = stages * self.alpha, stages * (1 - self.alpha)
        runs: Iterator[Floats]
        if moments.factor is not None:
            runs = screened_walk(moments.factor[:, :-1] * scales, moments.factor[:, -1].copy(), l1, l2)
        else:
            assert moments.covariance is not None
            gram = moments.covariance[:-1, :-1] * np.outer(scales, scales)
            runs = walk(Products(gram, gradient, moments.variances[-1] ** 0.5), l1, l2, np.zeros(len(scales)))
        found: list[Floats] = []
        for run in runs:
            found += list(run)
            if np.count_nonzero(run[-1]) > most_active:
                break
        b = np.array(found)[asked[asked < len(found)]] * scales
        b = b[np.logical_and.accumulate(np.count_nonzero(b, axis=1) <= most_active)]
        return Path(b, moments.means[-1] - b @ moments.means[:-1])


def _with_stages(penalties: Floats, largest: float) -> tuple[Floats, Ints]:
    """Falling penalties with no long gap below `largest`, and the places of the given ones."""
    stages = largest / _LONGEST_FALL ** np.arange(1.0, _MOST_STAGES)
    following = np.append(penalties, -np.inf)[np.searchsorted(-penalties, -stages)]
    above = np.append(largest, penalties)[np.searchsorted(-penalties, -stages)]
    needed = (following >= 0) & (above > _LONGEST_FALL * following)
    falling, places = np.unique(-np.append(penalties, stages[needed]), return_inverse=True)
    return -falling, places[: len(penalties)]
