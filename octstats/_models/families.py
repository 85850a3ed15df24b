"""Response distributions of generalised linear models."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import EPS, Floats
from .._core.data import as_floats, as_vector
from .._core.errors import BadValue
from .._core.scalars import one_of


@dataclass(frozen=True)
class Family:
    name: str
    canonical_link: str | float
    bounds: tuple[float, float]
    """The mean is held within these."""
    variance: Callable[[Floats], Any]
    unit_deviance: Callable[[Floats, Floats], Any]
    anscombe: Callable[[Floats], Any]
    """The integral of variance^(-1/3)."""

    @property
    def has_dispersion(self) -> bool:
        return self.name not in ("binomial", "poisson")


def _y_log_ratio(y: Floats, mu: Floats) -> Any:
    return y * np.log(np.where(y > 0, y / mu, 1))


def _binomial_anscombe(mu: Floats) -> Any:
    from scipy import special

    return special.betainc(2 / 3, 2 / 3, mu) * special.beta(2 / 3, 2 / 3)


_POSITIVE = (1e-70, 1e70)
FAMILIES = {
    family.name: family
    for family in (
        Family(
            "normal", "identity", (-1e150, 1e150), np.ones_like, lambda y, mu: (y - mu) ** 2, lambda mu: mu
        ),
        Family(
            "binomial",
            "logit",
            (EPS, 1 - EPS),
            lambda mu: mu * (1 - mu),
            lambda y, mu: 2 * (_y_log_ratio(y, mu) + _y_log_ratio(1 - y, 1 - mu)),
            _binomial_anscombe,
        ),
        Family(
            "poisson",
            "log",
            _POSITIVE,
            lambda mu: mu,
            lambda y, mu: 2 * (_y_log_ratio(y, mu) - (y - mu)),
            lambda mu: 1.5 * mu ** (2 / 3),
        ),
        Family(
            "gamma",
            "reciprocal",
            _POSITIVE,
            np.square,
            lambda y, mu: 2 * ((y - mu) / mu - np.log(y / mu)),
            lambda mu: 3 * np.cbrt(mu),
        ),
        Family(
            "inverse gaussian",
            -2,
            _POSITIVE,
            lambda mu: mu**3,
            lambda y, mu: ((y - mu) / mu) ** 2 / y,
            np.log,
        ),
    )
}


def read_family(value: object, name: str) -> Family:
    return FAMILIES[one_of(*FAMILIES)(value, name)]


def read_response(family: Family, value: Any, name: str) -> tuple[Floats, Floats]:
    """Each row's response, as a proportion if binomial, and its number of trials. NaN is let through."""
    y = as_floats(value, name)
    if family.name == "binomial" and y.ndim == 2 and y.shape[1] == 2:
        successes, trials = y.T
        valid, needs = ~((successes < 0) | (successes > trials)), "successes from 0 to the number of trials"
        shown_values, y = successes, successes / np.where(trials == 0, 1, trials)
    else:
        shown_values = y = as_vector(y, name)
        trials = np.ones(len(y))
        if family.name == "binomial":
            valid, needs = ~((y < 0) | (y > 1)), "values from 0 to 1, or two columns of successes and trials"
        elif family.name == "poisson":
            valid, needs = ~(y < 0), "values of at least 0"
        else:
            valid, needs = ~(y <= 0) | (family.name == "normal"), "positive values"
    if not valid.all():
        row = valid.argmin()
        raise BadValue(f"a {family.name} {name} needs {needs}, but row {row + 1} has {shown_values[row]:g}")
    return y, trials
