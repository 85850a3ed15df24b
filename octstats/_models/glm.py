"""Generalised linear models, by iteratively reweighted least squares."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from .._arrays import Floats
from .basis import Centre, basis_of, centred, column_lengths, inverses
from .families import Family
from .least_squares import minimum_norm, solve
from .links import LINKS, Link

Status = Literal["converged", "separated", "unconverged"]

# A change in the predictor below this share of its size is rounding.
FINEST_TOLERANCE = 1e-11
_PROBABILITY_LINKS = tuple(LINKS[name] for name in ("logit", "probit", "loglog", "comploglog"))


@dataclass(frozen=True)
class Model:
    """Call its methods with numpy's floating-point warnings off."""

    family: Family
    link: Link

    def mean(self, eta: Floats) -> Floats:
        mu: Floats = self.link.inverse(eta)
        return mu.clip(*self.family.bounds, out=mu)

    def allows(self, eta: Floats) -> bool:
        """Whether each predictor stands for a mean that the distribution can have."""
        name = self.family.name
        if self.link in (_PROBABILITY_LINKS if name == "binomial" else (LINKS["log"],)):
            return True
        mu = self.link.inverse(eta)
        lowest, highest = -math.inf if name == "normal" else 0, 1 if name == "binomial" else math.inf
        return bool(eta.min() > self.link.lowest and lowest <= mu.min() and mu.max() <= highest)

    def deviance(self, y: Floats, mu: Floats, weights: Floats) -> Floats:
        return np.asarray(np.maximum(self.family.unit_deviance(y, mu), 0) @ weights)

    def working(self, eta: Floats, mu: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The weights and the residuals of the next least-squares step."""
        slope = self.link.slope(eta, mu)
        information = slope / self.family.variance(mu)
        information *= slope
        information *= weights
        residuals = y - mu
        residuals /= slope
        return information, residuals


@dataclass(frozen=True)
class Span:
    """Orthonormal columns that span the intercept and the predictors, whatever their units."""

    centre: Centre | None
    transform: Floats
    constant: float

    @classmethod
    def of(cls, X: Floats, intercept: bool) -> tuple["Span", Floats]:
        A, centre = centred(X) if intercept else (np.asfortranarray(X), None)
        if A.shape[1] + intercept > len(A):
            lengths = column_lengths(A)
            lengths[lengths == 0] = 1
            transform = minimum_norm(A / lengths, A[:, :0])[1] / lengths[:, None]
        else:
            basis = basis_of(A, centre.rough if centre else 0)
            transform = np.zeros((A.shape[1], len(basis.kept)))
            transform[basis.kept] = basis.whitener
        span = cls(centre, transform, 1 / math.sqrt(len(A)))
        return span, span._columns(A)

    def columns(self, X: Floats) -> Floats:
        return self._columns(self.centre.removed_from(X) if self.centre else np.asfortranarray(X))

    def _columns(self, A: Floats) -> Floats:
        by_column = self.transform.T @ A.T
        return (np.vstack([np.full(len(A), self.constant), by_column]) if self.centre else by_column).T

    def in_original_units(self, coordinates: Floats) -> Floats:
        """Coefficients of the original columns, the intercept first. Works on a matrix of them too."""
        if not self.centre:
            return self.transform @ coordinates
        slopes = self.transform @ coordinates[1:]
        return np.concatenate([[self.constant * coordinates[0] - self.centre.mean @ slopes], slopes])


@dataclass(frozen=True)
class Sample:
    """What a model is fitted to. The columns of Q are orthonormal."""

    model: Model
    Q: Floats
    y: Floats
    weights: Floats
    offset: Floats | float = 0

    def scoring_step(self, eta: Floats, mu: Floats, origin: Floats | None = None) -> Floats:
        information, residuals = self.model.working(eta, mu, self.y, self.weights)
        if origin is not None:
            residuals += origin
        roots = np.sqrt(information, out=information)
        weighted = self.Q * roots[:, None]
        residuals *= roots
        gram, gradient = weighted.T @ weighted, residuals @ weighted
        inverse = inverses(gram)
        # Later steps correct this one, so the normal equations serve unless the weights are extreme.
        if not len(gram) or 0 < inverse.trace() * gram.trace() < 1e9:
            return inverse @ gradient
        if not np.isfinite(gram.sum() + gradient.sum()):
            return np.full(len(gram), np.nan)
        return solve(weighted, residuals[:, None]).coefficients[:, 0]


class Fit:
    status: Status = "unconverged"

    def __init__(self, sample: Sample, coordinates: Floats) -> None:
        self._sample, self.coordinates = sample, coordinates
        self.eta: Floats = sample.Q @ coordinates + sample.offset
        self.mu = sample.model.mean(self.eta)
        self.is_possible = sample.model.allows(self.eta)

    def is_as_good_as(self, other: "Fit") -> bool:
        if self.is_possible != other.is_possible:
            return self.is_possible
        return self.deviance <= other.deviance * (1 + 1e-10)

    @cached_property
    def deviance(self) -> float:
        with np.errstate(all="ignore"):
            value = float(self._sample.model.deviance(self._sample.y, self.mu, self._sample.weights))
        return math.inf if math.isnan(value) else value


def fit_glm(
    sample: Sample, tolerance: float = 0, most_steps: float = 100, start: Floats | None = None
) -> Fit:
    """Fisher scoring. A step that raises the deviance, or leaves the range of the mean, is halved."""
    with np.errstate(all="ignore"):
        fit = _first_fit(sample) if start is None else Fit(sample, start)
        # A predictor of all zeros needs a yardstick other than its own size.
        least_size = 0 if sample.model.family.has_dispersion and sample.model.link is not LINKS["log"] else 1
        steps, last_change = 0, 0.0
        while fit.status == "unconverged" and steps < most_steps:
            steps += 1
            step = sample.scoring_step(fit.eta, fit.mu)
            size = float(np.abs(fit.eta).max())
            negligible = max(tolerance * size, FINEST_TOLERANCE * (size + least_size))
            tried = Fit(sample, fit.coordinates + step)
            change = float(np.abs(tried.eta - fit.eta).max())
            if change <= negligible and tried.is_possible:
                tried.status = "converged"
            elif not (tried.is_possible and change < min(last_change, size) / 4):
                while not tried.is_as_good_as(fit):
                    step, change = step / 2, change / 2
                    if not negligible < change < math.inf:
                        return fit
                    tried = Fit(sample, fit.coordinates + step)
                if change > 1e-4 * size and _has_stalled(sample, fit, tried):
                    tried.status = "separated"
            fit, last_change = tried, change
    return fit


def _has_stalled(sample: Sample, fit: Fit, tried: Fit) -> bool:
    gain = abs(fit.deviance - tried.deviance)
    return not sample.model.family.has_dispersion and gain <= 1e-12 * (
        fit.deviance + sample.weights.sum() / len(sample.y)
    )


def _first_fit(sample: Sample) -> Fit:
    """One step from the responses themselves or, if that leaves the distribution's range, their mean."""
    model, y, weights = sample.model, sample.y, sample.weights
    if model.family.name == "binomial":
        guess: Floats = (weights * y + 0.5) / (weights + 1)
    else:
        guess = y + 0.25 if model.family.name == "poisson" else y
    eta = model.link.of_mean(guess)
    fit = Fit(sample, sample.scoring_step(eta, guess, eta - sample.offset))
    if model.family.bounds[0] < fit.mu.min() and fit.mu.max() < model.family.bounds[1]:
        return fit
    level = np.nan_to_num(model.link.of_mean(np.array([guess @ weights / weights.sum()])))
    constant = Fit(sample, (np.full(len(y), level[0]) - sample.offset) @ sample.Q)
    return fit if fit.is_as_good_as(constant) else constant


Design = Span
