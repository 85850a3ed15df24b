"""A distribution and a link: how likely each row is, as a function of its linear predictor eta."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._arrays import EPS, Floats, Mask
from ..._core.pickling import stored
from .families import FAMILIES, Family
from .links import LINKS, Link, LinkSpec, link_of

# Small enough to leave the rest of a separated fit as it is, and large enough to leave it ten digits.
SOFTENING = 1e-6
# A row that is fitted more closely than this has no say in a softened fit.
_LEAST_GAP = SOFTENING / 1000


@stored
@dataclass(frozen=True)
class Likelihood:
    """Call its methods with numpy's floating-point warnings off. Rows run along the last axis of eta."""

    distribution: str
    link_spec: LinkSpec

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.distribution, self.link_spec)

    @cached_property
    def family(self) -> Family:
        return FAMILIES[self.distribution]

    @cached_property
    def link(self) -> Link:
        return link_of(self.link_spec)

    @property
    def is_canonical(self) -> bool:
        return self.link_spec == self.family.canonical_link

    @property
    def is_linear(self) -> bool:
        return self.distribution == "normal" and self.is_canonical

    def mean(self, eta: Floats) -> Floats:
        """Held within the family's bounds."""
        mu: Floats = self.link.inverse(eta)
        return mu.clip(*self.family.bounds, out=mu)

    def allows(self, eta: Floats) -> bool:
        """Whether each predictor stands for a mean that the distribution can have."""
        name = self.distribution
        if self.link.log_tails if name == "binomial" else self.link is LINKS["log"]:
            return True
        mu = self.link.inverse(eta)
        lowest, highest = -math.inf if name == "normal" else 0, 1 if name == "binomial" else math.inf
        return bool(eta.min() > self.link.lowest and lowest <= mu.min() and mu.max() <= highest)

    def deviance_at(self, y: Floats, eta: Floats, weights: Floats) -> Floats:
        units = self.unit_deviances(y, eta)
        return np.asarray((units if weights.all() else np.where(weights > 0, units, 0)) @ weights)

    def unit_deviances(self, y: Floats, eta: Floats) -> Floats:
        """However large; Inf for a response that the mean rules out."""
        units: Floats
        if self.distribution == "binomial":
            log_mean, log_rest = self._log_tails(eta)
            units = 2 * (_divergence(y, log_mean) + _divergence(1 - y, log_rest))
        elif self.distribution == "normal":
            units = (y - self.link.inverse(eta)) ** 2
        else:
            mu = np.maximum(self.link.inverse(eta), 0)
            if self.distribution == "poisson":
                units = 2 * (_divergence(y, self._log_mean(eta, mu)) - (y - mu))
            elif self.distribution == "gamma":
                excess: Any = np.log(y) - self._log_mean(eta, mu)
                units = 2 * (np.expm1(excess) - excess)
            else:
                units = (y / mu - 1) ** 2 / y
            # Inf - Inf, from a mean of 0 or Inf.
            units[np.isnan(units) & ~np.isnan(mu)] = math.inf
        return np.asarray(np.maximum(units, 0))

    def _log_mean(self, eta: Floats, mu: Floats) -> Floats:
        return eta if self.link is LINKS["log"] else np.log(mu)

    def _log_tails(self, eta: Floats) -> tuple[Floats, Floats]:
        if self.link.log_tails:
            return self.link.log_tails(eta)
        mu = self.link.inverse(eta).clip(0, 1)
        return np.minimum(self._log_mean(eta, mu), 0), np.log1p(-mu)

    def derivatives(
        self, y: Floats, eta: Floats, weights: Floats, expected: bool = False
    ) -> tuple[Floats, Floats]:
        """Each row's score and information: the first and minus the second derivative of -deviance / 2.

        With mean m(eta) and variance V, the score is (y - m) m' / V. The `expected` information is m'^2 / V,
        and the observed one is that less score (m'' / m' - m' V' / V). They agree for a canonical link.
        The observed one can be negative; where m'' is not known, the expected one stands in.
        """
        link = self.link
        if self.distribution == "binomial" and link.hazards and link.bend:
            (up, down), bend = link.hazards(eta), link.bend(eta, eta)
            successes, failures = y * up, (1 - y) * down
            information = up * down if expected else successes * (up - bend) + failures * (down + bend)
            return (successes - failures) * weights, np.maximum(information, EPS) * weights
        mu = self.mean(eta)
        slope = link.slope(eta, mu)
        if self.is_canonical and not self.family.has_dispersion:
            return (y - mu) * weights, slope * weights
        ratio = slope / self.family.variance(mu) * weights
        scores, information = (y - mu) * ratio, slope * ratio
        if link.bend and not (expected or self.is_canonical):
            information -= scores * (link.bend(eta, mu) - slope * self.family.variance_growth(mu))
        return scores, information

    def softened(self, y: Floats) -> Floats:
        """Binomial or Poisson responses moved just off 0 and 1, so that their best fit is finite."""
        inside = np.where(y == 0, SOFTENING, y)
        return np.where(y == 1, 1 - SOFTENING, inside) if self.distribution == "binomial" else inside

    def runs_off(self, y: Floats, eta: Floats, change: Floats) -> Mask:
        """Whether a fit is separated, given Newton's `change` towards y from the softened optimum.

        The means plus their linearised changes solve the score equations. If they all stay inside the range,
        a finite optimum exists. Under separation some row's gap to its 0 or 1 closes fully, at every step.
        """
        mu = self.mean(eta)
        gaps = np.where(self.softened(y) != y, y - mu, 0)
        closing = self.link.slope(eta, mu) * change / gaps
        return np.asarray(((np.abs(gaps) > _LEAST_GAP) & (closing > 1 / 2)).any(axis=-1))


def _divergence(y: Floats, log_mean: Floats) -> Floats:
    """y log(y / mean), which is 0 at y = 0 whatever the mean."""
    terms = np.log(y + (y == 0)) - log_mean
    terms *= y
    return np.where(y > 0, terms, 0) if np.isnan(terms.sum()) and not np.isnan(log_mean).any() else terms
