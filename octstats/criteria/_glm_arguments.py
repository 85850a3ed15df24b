"""Reading a distribution, a link and a response, for the criterion and for the functions that fit GLMs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arrays import Floats
from .._core.data import as_floats, as_vector
from .._core.errors import BadValue
from .._core.pickling import stored
from .._core.scalars import function, one_of, real
from .._models.glm.families import FAMILIES
from .._models.glm.likelihood import Likelihood
from .._models.glm.links import LINKS, LinkSpec

read_distribution = one_of(*FAMILIES)
_LINK_FIELDS = ("Link", "Derivative", "Inverse")
_NAMED_POWERS: dict[float, str] = {-1: "reciprocal", 0: "log", 1: "identity"}


@stored
@dataclass(frozen=True)
class LinkFunction:
    """A user's function, which is handed a vector of its own and must give a value for each element."""

    function: Callable[[Floats], Any]
    field: str

    def __call__(self, values: Floats) -> Floats:
        name, size = f"the result of the link's {self.field} function", values.size
        result = as_floats(self.function(values.flatten()), name)
        if self.field == "Derivative" and result.size == 1:
            return np.full(values.shape, result.item())
        if result.size != size or size not in (*result.shape, 1):
            raise BadValue(f"{name} must have a value for each of {size} rows, not the shape {result.shape}")
        return result.reshape(values.shape).copy()


def read_link(value: Any, name: str) -> LinkSpec:
    """A name, a power, or the three functions Link, Derivative and Inverse."""
    if isinstance(value, str):
        return one_of(*LINKS)(value, name)
    if isinstance(value, Mapping):
        value = [value[field] for field in _LINK_FIELDS if field in value]
    if isinstance(value, list | tuple):
        if len(value) != len(_LINK_FIELDS):
            raise BadValue(f"{name}, as functions, must have all of Link, Derivative and Inverse")
        link, derivative, inverse = (
            LinkFunction(function(f, name), own) for f, own in zip(value, _LINK_FIELDS)
        )
        return link, derivative, inverse
    power = real(value, name)
    return _NAMED_POWERS.get(power, power)


def likelihood_of(distribution: str, link: LinkSpec | None) -> Likelihood:
    return Likelihood(distribution, FAMILIES[distribution].canonical_link if link is None else link)


def read_response(distribution: str, value: Any, name: str) -> tuple[Floats, Floats]:
    """Each row's response, as a proportion if binomial, and its number of trials. NaN is let through."""
    y = as_floats(value, name)
    if distribution == "binomial" and y.ndim == 2 and y.shape[1] == 2:
        successes, trials = y.T
        valid, needs = ~((successes < 0) | (successes > trials)), "successes from 0 to the number of trials"
        shown_values, y = successes, successes / np.where(trials == 0, 1, trials)
    else:
        shown_values = y = as_vector(y, name)
        trials = np.ones(len(y))
        if distribution == "normal":
            return y, trials
        if distribution == "binomial":
            valid, needs = ~((y < 0) | (y > 1)), "values from 0 to 1, or two columns of successes and trials"
        elif distribution == "poisson":
            valid, needs = ~(y < 0), "values of at least 0"
        else:
            valid, needs = ~(y <= 0), "positive values"
    if not valid.all():
        row = valid.argmin()
        raise BadValue(f"a {distribution} {name} needs {needs}, but row {row + 1} has {shown_values[row]:g}")
    return y, trials
