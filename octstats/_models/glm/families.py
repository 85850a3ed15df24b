"""Response distributions of generalised linear models (McCullagh and Nelder, 1989, chapter 2)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._arrays import EPS, Floats

# The third power of a mean between these, and its square over that, neither overflow nor underflow.
_POSITIVE = (1e-70, 1e70)
_SQUARABLE = (-1e150, 1e150)


@dataclass(frozen=True)
class Family:
    name: str
    canonical_link: str | float
    bounds: tuple[float, float]
    """The steps of a fit hold the mean within these. Deviances do not."""
    variance: Callable[[Floats], Any]
    variance_growth: Callable[[Floats], Any]
    """The derivative of the variance's logarithm."""
    anscombe: Callable[[Floats], Any]
    """The integral of variance^(-1/3)."""

    @property
    def has_dispersion(self) -> bool:
        return self.name not in ("binomial", "poisson")

    def log_likelihood(self, deviance: Any, y: Floats, trials: Floats, weights: Floats) -> Any:
        """Of a fit to these rows with this deviance, or of each of an array of them. Weights are positive.

        It is the saturated model's less deviance / (2 dispersion). A dispersion that is not 1 is taken as
        deviance / rows: its maximum-likelihood value, or for the gamma very nearly that.
        """
        from scipy.special import gammaln, xlogy

        def poisson(count: Floats) -> Any:
            return xlogy(count, count) - count - gammaln(count + 1)

        if self.name == "poisson":
            return weights @ poisson(y) - deviance / 2
        if self.name == "binomial":
            saturated = poisson(y * trials) + poisson((1 - y) * trials) - poisson(trials)
            return weights @ saturated - deviance / 2
        rows = len(y)
        with np.errstate(all="ignore"):
            dispersion = np.divide(deviance, rows)
            if self.name == "gamma":
                distinct, counts = np.unique(weights, return_counts=True)
                shapes = distinct / np.expand_dims(dispersion, -1)
                return (poisson(shapes) + np.log(shapes)) @ counts - np.log(y).sum() - rows / 2
            log_spreads = np.log(self.variance(y) / weights).sum()
            return -(rows * (np.log(2 * math.pi * dispersion) + 1) + log_spreads) / 2


def _binomial_anscombe(mu: Floats) -> Any:
    from scipy import special

    return special.betainc(2 / 3, 2 / 3, mu) * special.beta(2 / 3, 2 / 3)


FAMILIES = {
    family.name: family
    for family in (
        Family("normal", "identity", _SQUARABLE, np.ones_like, lambda mu: 0, lambda mu: mu),
        Family(
            "binomial",
            "logit",
            (EPS, 1 - EPS),
            lambda mu: mu * (1 - mu),
            lambda mu: 1 / mu - 1 / (1 - mu),
            _binomial_anscombe,
        ),
        Family("poisson", "log", _POSITIVE, lambda mu: mu, np.reciprocal, lambda mu: 1.5 * mu ** (2 / 3)),
        Family("gamma", "reciprocal", _POSITIVE, np.square, lambda mu: 2 / mu, lambda mu: 3 * np.cbrt(mu)),
        Family("inverse gaussian", -2, _POSITIVE, lambda mu: mu**3, lambda mu: 3 / mu, np.log),
    )
}
