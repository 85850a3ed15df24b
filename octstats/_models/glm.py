"""Generalised linear models, by iteratively reweighted least squares."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .._core.arrays import Floats
from .basis import Centre, basis_of, centred, column_lengths
from .families import Family
from .least_squares import minimum_norm, solve
from .links import Link

Status = Literal["converged", "separated", "unconverged"]

# A change in the predictor below this share of its size is rounding.
FINEST_TOLERANCE = 1e-11


@dataclass(frozen=True)
class Model:
    """Call its methods with numpy's floating-point warnings off."""

    family: Family
    link: Link

    def mean(self, eta: Floats) -> Floats:
        mu: Floats = self.link.inverse(eta)
        return mu.clip(*self.family.bounds, out=mu)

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
class Design:
    """Orthonormal columns that span the intercept and the predictors, whatever their units."""

    centre: Centre | None
    transform: Floats
    constant: float

    @classmethod
    def of(cls, X: Floats, intercept: bool) -> tuple["Design", Floats]:
        A, centre = centred(X) if intercept else (np.asfortranarray(X), None)
        if A.shape[1] + intercept > len(A):
            lengths = column_lengths(A)
            lengths[lengths == 0] = 1
            transform = minimum_norm(A / lengths, A[:, :0])[1] / lengths[:, None]
        else:
            basis = basis_of(A, centre.rough if centre else 0)
            transform = np.zeros((A.shape[1], len(basis.kept)))
            transform[basis.kept] = basis.whitener
        design = cls(centre, transform, 1 / math.sqrt(len(A)))
        return design, design._columns(A)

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
class Fit:
    coordinates: Floats
    eta: Floats
    mu: Floats
    deviance: float
    status: Status = "unconverged"


def fit_glm(
    model: Model,
    Q: Floats,
    y: Floats,
    weights: Floats,
    offset: Floats | float = 0,
    tolerance: float = 0,
    most_steps: float = 100,
    start: Floats | None = None,
) -> Fit:
    """Fit on orthonormal columns Q. A step that raises the deviance is halved."""

    def at(coordinates: Floats) -> Fit:
        eta = Q @ coordinates + offset
        mu = model.mean(eta)
        return Fit(coordinates, eta, mu, float(np.fmin(model.deviance(y, mu, weights), np.inf)))

    def step_from(eta: Floats, mu: Floats, origin: Floats | float) -> tuple[Floats, float]:
        information, residuals = model.working(eta, mu, y, weights)
        roots = np.sqrt(information / information.max())
        target = (residuals + origin) * roots
        if not np.isfinite(target).all():
            return np.full(Q.shape[1], np.nan), 0
        return solve(Q * roots[:, None], target[:, None]).coefficients[:, 0], float(np.abs(target).mean())

    with np.errstate(all="ignore"):
        if start is None:
            level = np.array([y @ weights / weights.sum()]).clip(*model.family.bounds)
            fit = at(Q.T @ (np.full(len(y), np.nan_to_num(model.link.of_mean(level))[0]) - offset))
            guess = _first_guess(model.family, y, weights)
            eta = model.link.of_mean(guess)
            fit = min(fit, at(step_from(eta, guess, eta - offset)[0]), key=lambda tried: tried.deviance)
        else:
            fit = at(start)
        status: Status = "unconverged"
        steps = 0
        while status == "unconverged" and steps < most_steps:
            steps += 1
            step, misfit = step_from(fit.eta, fit.mu, 0)
            for halvings in range(30):  # noqa: B007
                tried = at(fit.coordinates + step)
                change = float(np.abs(tried.eta - fit.eta).max())
                size = float(np.abs(fit.eta).max())
                settled = change <= max(tolerance * size, FINEST_TOLERANCE * (size + min(misfit, 1)))
                if settled or tried.deviance <= fit.deviance * (1 + 1e-10):
                    break
                step = step / 2
            else:
                break
            if settled and halvings:
                break
            if settled:
                status = "converged"
            elif change > 1e-4 * size and abs(fit.deviance - tried.deviance) <= 1e-12 * (
                fit.deviance + weights.mean()
            ):
                # The predictor keeps moving though the fit no longer improves.
                status = "separated" if not model.family.has_dispersion else status
            fit = tried
    return Fit(fit.coordinates, fit.eta, fit.mu, fit.deviance, status)


def _first_guess(family: Family, y: Floats, weights: Floats) -> Floats:
    if family.name == "binomial":
        return (weights * y + 0.5) / (weights + 1)
    return y + 0.25 if family.name == "poisson" else y
