"""The one fit of linear and generalised linear models, and what can be said of it on its own rows."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._core.errors import BadValue
from ..._core.pickling import stored
from ..basis import centred, column_lengths, rounding_noise, squared_lengths
from ..inference import Estimates
from .likelihood import Likelihood
from .solver import MOST_STEPS, Sample, Status, fit_finite, fit_glm
from .span import Span, inverse_factor

# What is left of a column carries the rounding of the others too, so it must be this far above its own.
_CLEAR_OF_NOISE = 10


@stored
class Responses(NamedTuple):
    """What each row has besides its predictors."""

    y: Floats
    """A proportion, if binomial."""
    trials: Floats
    weights: Floats
    offset: Floats

    @classmethod
    def of(cls, y: Floats, weights: Floats | None = None) -> "Responses":
        """From a vector, or from the columns y, trials and offset, of which the last two may be lacking."""
        columns, ones = np.ascontiguousarray(y.T if y.ndim == 2 else y[None]), np.ones(len(y))
        parts = [*columns, *[ones, 0 * ones][len(columns) - 1 :]]
        return cls(parts[0], parts[1], ones if weights is None else weights, parts[2])

    @property
    def precisions(self) -> Floats:
        return self.trials * self.weights

    def squares_about_mean(self, values: Floats) -> float:
        """Weighted, and about the mean of y."""
        weights = self.precisions
        return float(weights @ np.square(values - weights @ self.y / weights.sum()))

    def among(self, rows: Mask | Ints) -> "Responses":
        return Responses(*(part[rows] for part in self))


@stored
@dataclass(frozen=True, eq=False)
class GlmFit:
    likelihood: Likelihood
    span: Span
    coordinates: Floats
    status: Status

    @property
    def coefficients(self) -> Floats:
        """The intercept first; 0 for a column that adds no rank."""
        return self.span.in_original_units(self.coordinates)

    def linear_predictor(self, X: Floats, offset: Floats | float = 0) -> Floats:
        return self.span.combined(X, self.coordinates) + offset

    def predict(self, X: Floats, offset: Floats | float = 0) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self.likelihood.link.inverse(self.linear_predictor(X, offset)))

    def deviance(self, X: Floats, rows: Responses) -> float:
        with np.errstate(all="ignore"):
            eta = self.linear_predictor(X, rows.offset)
            return float(self.likelihood.deviance_at(rows.y, eta, rows.precisions))


@stored
@dataclass(frozen=True)
class Glm:
    """A learner. Its `y` is as `Responses.of` takes it."""

    likelihood: Likelihood
    intercept: bool = True
    shortest: bool = True
    """With more columns than rows: share the fit among them all, or leave out the last."""
    finite: bool = False
    """Whether to fit as `fit_finite` does."""
    tolerance: float = 0
    most_steps: float = MOST_STEPS

    def fit(self, X: Floats, y: Floats, weights: Floats | None = None) -> GlmFit:
        return self.fit_rows(X, Responses.of(y, weights))

    def fit_rows(self, X: Floats, rows: Responses, start: Floats | None = None) -> GlmFit:
        """`start` is a linear predictor, less the offset."""
        if not (counted := rows.precisions > 0).all():
            if not counted.any():
                raise BadValue("the training rows have no trials, or every row has a weight of 0")
            return self.fit_rows(X[counted], rows.among(counted), None if start is None else start[counted])
        if self.likelihood.is_linear:
            return self._least_squares(X, rows.y - rows.offset, rows.precisions)
        span, Q = Span.of(X, self.intercept, self.shortest)
        sample = Sample(self.likelihood, Q, rows.y, rows.precisions, rows.offset)
        if self.finite:
            fit = fit_finite(sample)
        else:
            fit = fit_glm(sample, self.tolerance, self.most_steps, None if start is None else start @ Q)
        return GlmFit(self.likelihood, span, fit.coordinates, fit.status)

    def _least_squares(self, X: Floats, y: Floats, weights: Floats) -> GlmFit:
        """The span is orthonormal under the weights, so the coordinates are inner products, refined once."""
        span, A = Span.under_weights(
            X, self.intercept, self.shortest, None if (weights == 1).all() else weights
        )
        level = weights @ y * span.constant**2 if self.intercept else 0
        y = (y - level) * np.sqrt(weights)
        coordinates = y @ A @ span.transform
        coordinates += (y - A @ (span.transform @ coordinates)) @ A @ span.transform
        if self.intercept:
            coordinates = np.concatenate([[level / span.constant], coordinates])
        return GlmFit(self.likelihood, span, coordinates, "converged")


@dataclass(frozen=True, eq=False)
class Analysis:
    """A fit on the rows that it was fitted to. Each statistic is worked out when first asked for."""

    fit: GlmFit
    X: Floats
    rows: Responses
    estimates_dispersion: bool

    @cached_property
    def eta(self) -> Floats:
        return self.fit.linear_predictor(self.X, self.rows.offset)

    @cached_property
    def mean(self) -> Floats:
        if self.fit.likelihood.is_linear:
            return self.eta
        with np.errstate(all="ignore"):
            return self.fit.likelihood.mean(self.eta)

    @cached_property
    def observations(self) -> int:
        return int(np.count_nonzero(self.rows.precisions))

    @property
    def rank(self) -> int:
        return len(self.fit.coordinates)

    @property
    def freedom(self) -> int:
        return max(self.observations - self.rank, 0)

    @cached_property
    def deviance(self) -> float:
        with np.errstate(all="ignore"):
            return float(self.fit.likelihood.deviance_at(self.rows.y, self.eta, self.rows.precisions))

    @cached_property
    def log_likelihood(self) -> float:
        y, trials, weights, _ = self.rows.among(self.rows.precisions > 0)
        return float(self.fit.likelihood.family.log_likelihood(self.deviance, y, trials, weights))

    @cached_property
    def constant(self) -> "Analysis":
        """Of the model that has only the intercept, and the offset."""
        none = self.X[:, :0]
        return replace(self, fit=Glm(self.fit.likelihood).fit_rows(none, self.rows), X=none)

    @cached_property
    def squared_error(self) -> float:
        return float(self.rows.precisions @ np.square(self.rows.y - self.mean))

    @cached_property
    def fitted_dispersion(self) -> float:
        """Pearson's statistic over its degrees of freedom."""
        statistic = (
            self.squared_error if self.fit.likelihood.is_linear else float(self.pearson @ self.pearson)
        )
        return statistic / self.freedom if self.freedom else math.nan

    @property
    def dispersion(self) -> float:
        return self.fitted_dispersion if self.estimates_dispersion else 1.0

    @property
    def dispersion_freedom(self) -> int | None:
        return self.freedom if self.estimates_dispersion else None

    @cached_property
    def estimates(self) -> Estimates:
        spread = self.fit.span.in_original_units(self._spread)
        return Estimates(self.fit.coefficients, spread, self.dispersion, self.dispersion_freedom)

    @property
    def errors(self) -> Floats:
        """Of the estimates; NaN for a column that adds no rank."""
        return np.where(self.fit.span.left_out, np.nan, self.estimates.errors)

    @cached_property
    def _information(self) -> Floats:
        with np.errstate(all="ignore"):
            return self.fit.likelihood.derivatives(self.rows.y, self.eta, self.rows.precisions, True)[1]

    @cached_property
    def _spread(self) -> Floats:
        """A factor of the unscaled covariance of the coordinates."""
        if self.fit.likelihood.is_linear:
            return np.eye(self.rank)
        weighted = self.fit.span.columns(self.X)
        weighted *= np.sqrt(self._information)[:, None]
        return inverse_factor(weighted)

    def unscaled_variances(self, X: Floats) -> Floats:
        """Of the linear predictor at these rows, over the dispersion."""
        return squared_lengths(self.fit.span.columns(X) @ self._spread)

    def added_alone(self, candidates: Floats) -> Estimates:
        """What each column would get on joining this unweighted least-squares fit, which has an intercept.

        With r the column less its own fit and e the residuals, the estimate is r'e / r'r (Frisch and Waugh,
        1933), and the squared error falls by (r'e)^2 / r'r. The result has no covariances.
        """
        Q, (rest, centre) = self.fit.span.columns(self.X), centred(candidates)
        noise = rounding_noise(column_lengths(rest), centre.rough, len(rest))
        for _ in range(2):
            rest -= Q @ (Q.T @ rest)
        lengths = column_lengths(rest)
        adds_rank, freedom = lengths > _CLEAR_OF_NOISE * noise, max(self.freedom - 1, 0)
        with np.errstate(all="ignore"):
            reach = self.raw @ rest / np.where(adds_rank, lengths, np.nan)
            errors = np.sqrt(np.maximum(self.deviance - reach**2, 0) / (freedom or np.nan)) / lengths
            return Estimates(np.where(adds_rank, reach / lengths, 0), errors[:, None], 1, freedom)

    @cached_property
    def leverage(self) -> Floats:
        return np.minimum(self._information * self.unscaled_variances(self.X), 1)

    @property
    def cooks_distances(self) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self.standardised**2 * self.leverage / (1 - self.leverage) / self.rank)

    @property
    def raw(self) -> Floats:
        """The residuals; of the counts, if binomial."""
        return (self.rows.y - self.mean) * self.rows.trials

    @cached_property
    def pearson(self) -> Floats:
        variance = self.fit.likelihood.family.variance(self.mean)
        return np.asarray((self.rows.y - self.mean) * np.sqrt(self.rows.precisions / variance))

    @property
    def standardised(self) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self.pearson / np.sqrt(self.dispersion * (1 - self.leverage)))

    @property
    def studentised(self) -> Floats:
        """Least-squares residuals over their standard errors in the fit to the other rows."""
        own = self.standardised
        with np.errstate(all="ignore"):
            return np.asarray(own * np.sqrt((self.freedom - 1) / np.maximum(self.freedom - own**2, 0)))

    @property
    def deviance_residuals(self) -> Floats:
        with np.errstate(all="ignore"):
            units = self.fit.likelihood.unit_deviances(self.rows.y, self.eta)
            return np.asarray(np.sign(self.rows.y - self.mean) * np.sqrt(self.rows.precisions * units))

    @property
    def anscombe(self) -> Floats:
        family = self.fit.likelihood.family
        gaps = family.anscombe(self.rows.y) - family.anscombe(self.mean)
        return np.asarray(gaps * np.sqrt(self.rows.precisions) / family.variance(self.mean) ** (1 / 6))
