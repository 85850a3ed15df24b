"""Link functions of generalised linear models. Call them with numpy's floating-point warnings off."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ..._arrays import Floats

Function: TypeAlias = Callable[[Floats], Any]
Pair: TypeAlias = tuple[Floats, Floats]
LinkSpec: TypeAlias = str | float | tuple[Function, Function, Function]
"""A name, a power, or the link, its derivative and its inverse."""

# Beyond these exp(exp(eta)) has long been 1 or infinite, and exp(eta) would underflow or drown a 1.
_DOUBLE_EXPONENTIAL_RANGE = (-700, 30)


@dataclass(frozen=True)
class Link:
    of_mean: Function
    inverse: Function
    slope: Callable[[Floats, Floats], Any]
    """d mean / d predictor, from the predictor and the mean."""
    bend: Callable[[Floats, Floats], Any] | None = None
    """The second derivative of the mean over the first, where it is known."""
    lowest: float = -math.inf
    """The predictor must stay above this."""
    log_tails: Callable[[Floats], Pair] | None = None
    """Where the mean is always a probability: log(mean) and log(1 - mean), right however far out."""
    hazards: Callable[[Floats], Pair] | None = None
    """Likewise slope / mean and slope / (1 - mean). The logit needs none: they are 1 - mean and mean."""

    def interval(self, eta: Floats, reach: Floats) -> Floats:
        """The means at eta - reach and eta + reach, as two columns with the lower first."""
        return np.sort(np.column_stack([self.inverse(eta - reach), self.inverse(eta + reach)]), axis=1)


def _special(name: str, values: Floats) -> Any:
    from scipy import special

    return getattr(special, name)(values)


def _logistic(eta: Floats) -> Floats:
    mean = np.negative(eta)
    np.exp(mean, out=mean)
    mean += 1
    return np.reciprocal(mean, out=mean)


def _logistic_tails(eta: Floats) -> Pair:
    shared = np.log1p(np.exp(-np.abs(eta)))
    return np.minimum(eta, 0) - shared, np.minimum(-eta, 0) - shared


def _normal_hazard(eta: Floats) -> Any:
    return math.sqrt(2 / math.pi) / _special("erfcx", eta / math.sqrt(2))


def _extreme_value_tails(eta: Floats) -> Pair:
    rate = np.exp(eta)
    log_mean = np.where(eta < 0, np.log(-np.expm1(-rate)), np.log1p(-np.exp(-rate)))
    return np.where(eta < _DOUBLE_EXPONENTIAL_RANGE[0], eta, log_mean), -rate


def _extreme_value_rate(eta: Floats) -> Any:
    return np.exp(eta.clip(*_DOUBLE_EXPONENTIAL_RANGE))


LINKS = {
    "identity": Link(lambda mu: mu, np.copy, lambda eta, mu: np.ones_like(mu), lambda eta, mu: 0),
    "log": Link(np.log, np.exp, lambda eta, mu: mu, lambda eta, mu: 1),
    "logit": Link(
        lambda mu: np.log(mu / (1 - mu)),
        _logistic,
        lambda eta, mu: mu * (1 - mu),
        lambda eta, mu: 1 - 2 * mu,
        log_tails=_logistic_tails,
    ),
    "probit": Link(
        partial(_special, "ndtri"),
        partial(_special, "ndtr"),
        lambda eta, mu: np.exp(-0.5 * eta * eta) / math.sqrt(2 * math.pi),
        lambda eta, mu: -eta,
        log_tails=lambda eta: (_special("log_ndtr", eta), _special("log_ndtr", -eta)),
        hazards=lambda eta: (_normal_hazard(-eta), _normal_hazard(eta)),
    ),
    "loglog": Link(
        lambda mu: np.log(-np.log(mu)),
        lambda eta: np.exp(-np.exp(eta)),
        lambda eta, mu: mu * np.log(mu),
        lambda eta, mu: 1 - _extreme_value_rate(eta),
        log_tails=lambda eta: _extreme_value_tails(eta)[::-1],
        hazards=lambda eta: (-(rate := _extreme_value_rate(eta)), -rate / np.expm1(rate)),
    ),
    "comploglog": Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: -np.expm1(-np.exp(eta)),
        lambda eta, mu: (mu - 1) * np.log1p(-mu),
        lambda eta, mu: 1 - _extreme_value_rate(eta),
        log_tails=_extreme_value_tails,
        hazards=lambda eta: ((rate := _extreme_value_rate(eta)) / np.expm1(rate), rate),
    ),
    "reciprocal": Link(np.reciprocal, np.reciprocal, lambda eta, mu: -mu * mu, lambda eta, mu: -2 * mu),
}


def link_of(spec: LinkSpec) -> Link:
    if isinstance(spec, str):
        return LINKS[spec]
    if isinstance(spec, tuple):
        of_mean, derivative, inverse = spec
        return Link(of_mean, inverse, lambda eta, mu: 1 / derivative(mu))
    return Link(
        lambda mu: mu**spec,
        lambda eta: np.maximum(eta, 0) ** (1 / spec),
        lambda eta, mu: mu ** (1 - spec) / spec,
        lambda eta, mu: (1 / spec - 1) / mu**spec,
        lowest=0,
    )
