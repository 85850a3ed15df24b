"""Generalised linear models, by Newton's method on orthonormal columns."""

import math
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..._arrays import Floats
from ..basis import inverses
from .likelihood import Likelihood
from .links import LINKS
from .span import inverse_factor

Status = Literal["converged", "separated", "unconverged"]

MOST_STEPS = 100
# A relative change in the predictor below this is rounding.
FINEST_TOLERANCE = 1e-11
# After a Newton step this small, the next would be about its square.
_LAST_NEWTON_STEP = 1e-6
# Later steps correct each one, so the normal equations serve up to this condition number.
_MOST_CONDITION = 1e9
# Two deviances this close, relatively, may differ by rounding alone.
_DEVIANCE_NOISE = 1e-10
# A fit is separated if the predictor still changes by the first share while the deviance gains the second.
_STILL_MOVING, _NO_GAIN = 1e-4, 1e-12
# A step this much smaller than the one before is converging, and is taken without a look at the deviance.
_SURE_CONTRACTION = 1 / 4
# In a logit or Poisson model a move of d in a predictor changes the row's curvature by at most exp(d). So a
# Newton step whose largest move has exp(d) < 1 + d + d^2 lowers the deviance.
_SURE_MOVE = 1.79


@dataclass(frozen=True)
class Sample:
    """What a model is fitted to. The columns of Q are orthonormal."""

    model: Likelihood
    Q: Floats
    y: Floats
    weights: Floats
    offset: Floats | float = 0

    def step(self, eta: Floats) -> tuple[Floats, float]:
        """The next change in the coordinates, and how small such a change ends the fit; NaN if none does."""
        scores, information = self.model.derivatives(self.y, eta, self.weights)
        last = FINEST_TOLERANCE if self.model.link.bend is None else _LAST_NEWTON_STEP
        if not information.min() > 0:
            hessian = (self.Q.T * information) @ self.Q
            if np.isfinite(hessian).all() and len(hessian):
                curvatures, axes = np.linalg.eigh(hessian)
                if curvatures[0] * _MOST_CONDITION > curvatures[-1] > 0:
                    return axes @ (scores @ self.Q @ axes / curvatures), last
            information = self.model.derivatives(self.y, eta, self.weights, expected=True)[1]
            last = FINEST_TOLERANCE
        step, is_whole = self.solved(information, scores)
        return step, last if is_whole else math.nan

    def solved(self, information: Floats, scores: Floats) -> tuple[Floats, bool]:
        """(Q' diag(information) Q)^-1 Q' scores, and whether extreme weights left every direction in it."""
        weighted = self.Q * np.sqrt(information)[:, None]
        gram, gradient = weighted.T @ weighted, scores @ self.Q
        inverse = inverses(gram)
        if not len(gram) or 0 < _trace(inverse) * _trace(gram) < _MOST_CONDITION:
            return inverse @ gradient, True
        if not np.isfinite(gram.sum() + gradient.sum()):
            return np.full(len(gram), np.nan), False
        spread = inverse_factor(weighted)
        return spread @ (gradient @ spread), spread.shape[1] == len(gram)


class Fit:
    status: Status = "unconverged"

    def __init__(self, sample: Sample, coordinates: Floats) -> None:
        self._sample, self.coordinates = sample, coordinates
        self.eta: Floats = sample.Q @ coordinates + sample.offset
        self.is_possible = sample.model.allows(self.eta)

    def is_as_good_as(self, other: "Fit") -> bool:
        if self.is_possible != other.is_possible:
            return self.is_possible
        return self.deviance <= other.deviance * (1 + _DEVIANCE_NOISE) and self.deviance < math.inf

    @cached_property
    def deviance(self) -> float:
        with np.errstate(all="ignore"):
            value = float(self._sample.model.deviance_at(self._sample.y, self.eta, self._sample.weights))
        return math.inf if math.isnan(value) else value


def fit_glm(
    sample: Sample, tolerance: float = 0, most_steps: float = MOST_STEPS, start: Floats | None = None
) -> Fit:
    """Maximum likelihood. A step that raises the deviance, or leaves the range of the mean, is halved."""
    model = sample.model
    # On a log or logit scale a row's change is judged by its own size, but 1 is not large. Others have units.
    has_units = model.link is not LINKS["log"] and model.link.log_tails is None
    least_size = sys.float_info.min if has_units and model.family.has_dispersion else 1
    has_sure_moves = model.is_canonical and not model.family.has_dispersion
    negligible = max(tolerance, FINEST_TOLERANCE)
    with np.errstate(all="ignore"):
        fit = _first_fit(sample) if start is None else Fit(sample, start)
        steps, last_change = 0, 0.0
        while fit.status == "unconverged" and steps < most_steps:
            steps += 1
            step, last = sample.step(fit.eta)
            tried = Fit(sample, fit.coordinates + step)
            sizes = (np.abs(fit.eta).max() if has_units else np.abs(fit.eta)) + least_size
            moves = np.abs(tried.eta - fit.eta)
            change = float((moves / sizes).max())
            is_sure = change < min(last_change, 1) * _SURE_CONTRACTION or (
                steps == 1 and has_sure_moves and moves.max() < _SURE_MOVE
            )
            if tried.is_possible and not math.isnan(last) and change <= max(last, tolerance):
                tried.status = "converged"
            elif not (tried.is_possible and is_sure):
                while not tried.is_as_good_as(fit):
                    step, change = step / 2, change / 2
                    if not negligible < change < math.inf:
                        return fit
                    tried = Fit(sample, fit.coordinates + step)
                if change <= _STILL_MOVING:
                    if (
                        change >= last_change > 0
                        and not math.isnan(last)
                        and _gains_nothing(sample, fit, tried)
                    ):
                        # The steps are rounding, along a direction that hardly any row's deviance feels.
                        tried.status = "converged"
                elif not model.family.has_dispersion and _gains_nothing(sample, fit, tried):
                    tried.status = "separated"
            fit, last_change = tried, change
    return fit


def fit_finite(sample: Sample) -> Fit:
    """As `fit_glm`, but a separated fit is the best one to the softened responses.

    The likelihood of separated rows has no maximum, so what `fit_glm` then predicts for new rows depends on
    where it happened to stop. This fit is unique, and depends on the columns only through their span.
    """
    model, y = sample.model, sample.y
    if model.family.has_dispersion or np.array_equal(softened := model.softened(y), y):
        return fit_glm(sample)
    # With other links, softening can hold back a row that is far out although there is a finite optimum.
    if not model.is_canonical and (exact := fit_glm(sample)).status == "converged":
        return exact
    soft = fit_glm(replace(sample, y=softened))
    if soft.status == "unconverged":
        return soft
    soft.status = "separated"
    if model.is_canonical:
        with np.errstate(all="ignore"):
            step = sample.step(soft.eta)[0]
            runs_off = model.runs_off(y, soft.eta, sample.Q @ step)
        if not runs_off and (exact := fit_glm(sample, start=soft.coordinates + step)).status == "converged":
            return exact
    return soft


def _trace(matrix: Floats) -> float:
    """Several times quicker than numpy's on a small matrix."""
    return float(sum(matrix.diagonal().tolist()))


def _gains_nothing(sample: Sample, fit: Fit, tried: Fit) -> bool:
    typical = fit.deviance + (0 if sample.model.family.has_dispersion else sample.weights.mean())
    return bool(abs(fit.deviance - tried.deviance) <= _NO_GAIN * typical)


def _first_fit(sample: Sample) -> Fit:
    """One scoring step from the responses themselves or, if that is better, their mean."""
    model, y, weights = sample.model, sample.y, sample.weights
    if model.distribution == "binomial":
        guess: Floats = (weights * y + 1 / 2) / (weights + 1)
    else:
        guess = y + 1 / 4 if model.distribution == "poisson" else y
    eta = model.link.of_mean(guess)
    scores, information = model.derivatives(y, eta, weights, expected=True)
    fit = Fit(sample, sample.solved(information, scores + information * (eta - sample.offset))[0])
    if model.distribution == "binomial" and model.link.log_tails:
        # The guesses are all near the middle, so this fit cannot be wild.
        return fit
    level = np.nan_to_num(model.link.of_mean(np.array([guess @ weights / weights.sum()])))
    constant = Fit(sample, (np.full(len(y), level[0]) - sample.offset) @ sample.Q)
    return fit if fit.is_as_good_as(constant) else constant
