"""Link functions of generalised linear models."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .._arrays import Floats
from .._core.errors import BadValue
from .._core.scalars import function, one_of, real


@dataclass(frozen=True)
class Link:
    of_mean: Callable[[Floats], Any]
    inverse: Callable[[Floats], Any]
    slope: Callable[[Floats, Floats], Any]
    """d mean / d predictor, from the predictor and the mean."""
    lowest: float = -math.inf
    """The predictor must stay above this."""


def _special(name: str, values: Floats) -> Any:
    from scipy import special

    return getattr(special, name)(values)


def _logistic(eta: Floats) -> Floats:
    mean = np.negative(eta)
    np.exp(mean, out=mean)
    mean += 1
    return np.reciprocal(mean, out=mean)


LINKS = {
    "identity": Link(lambda mu: mu, np.copy, lambda eta, mu: np.ones_like(mu)),
    "log": Link(np.log, np.exp, lambda eta, mu: mu),
    "logit": Link(lambda mu: np.log(mu / (1 - mu)), _logistic, lambda eta, mu: mu * (1 - mu)),
    "probit": Link(
        partial(_special, "ndtri"),
        partial(_special, "ndtr"),
        # Beyond 8.1 the mean is held at its bound, so the slope is too.
        lambda eta, mu: np.exp(-0.5 * np.minimum(eta * eta, 8.1**2)) / math.sqrt(2 * math.pi),
    ),
    "loglog": Link(
        lambda mu: np.log(-np.log(mu)), lambda eta: np.exp(-np.exp(eta)), lambda eta, mu: mu * np.log(mu)
    ),
    "comploglog": Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: -np.expm1(-np.exp(eta)),
        lambda eta, mu: (mu - 1) * np.log1p(-mu),
    ),
    "reciprocal": Link(np.reciprocal, np.reciprocal, lambda eta, mu: -mu * mu),
}


def read_link(value: Any, name: str) -> Link:
    """A name, a power, or the three functions Link, Derivative and Inverse."""
    if isinstance(value, str):
        return LINKS[one_of(*LINKS)(value, name)]
    if isinstance(value, Mapping):
        value = [value[field] for field in ("Link", "Derivative", "Inverse") if field in value]
    if isinstance(value, list | tuple):
        if len(value) != 3:
            raise BadValue(f"{name}, as functions, must have all of Link, Derivative and Inverse")
        of_mean, derivative, inverse = (function(part, name) for part in value)
        return Link(
            of_mean, lambda eta: np.array(inverse(eta), dtype=float), lambda eta, mu: 1 / derivative(mu)
        )
    power = real(value, name)
    if power in (-1, 0, 1):
        return LINKS[("log", "identity", "reciprocal")[int(power)]]
    return Link(
        lambda mu: mu**power,
        lambda eta: np.maximum(eta, 0) ** (1 / power),
        lambda eta, mu: mu ** (1 - power) / power,
        lowest=0,
    )
