"""Checks that turn one argument into a plain Python value. Each takes the value and its name."""

import math
import numbers
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from .errors import BadType, BadValue, shown

T = TypeVar("T")


def is_default(value: object) -> bool:
    """None, and Octave's [], ask for the default."""
    if isinstance(value, np.ndarray):
        return value.size == 0
    return value is None or (isinstance(value, list | tuple) and not value)


def optional(value: object, name: str, convert: Callable[[Any, str], T], default: T) -> T:
    return default if is_default(value) else convert(value, name)


def _unwrapped(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray | np.generic) and value.size == 1 else value


def real(value: object, name: str) -> float:
    number = _unwrapped(value)
    if isinstance(number, bool) or not isinstance(number, int | float | numbers.Real):
        raise BadType(f"{name} must be a number, not {shown(value)}")
    if number != number:
        raise BadValue(f"{name} must be a number, not NaN")
    return number if isinstance(number, int) else float(number)


def at_least_zero(value: object, name: str) -> float:
    number = real(value, name)
    if number < 0:
        raise BadValue(f"{name} must be at least 0, not {number}")
    return number


def positive(value: object, name: str) -> float:
    number = real(value, name)
    if number <= 0:
        raise BadValue(f"{name} must be positive, not {number}")
    return number


def fraction(value: object, name: str) -> float:
    number = real(value, name)
    if not 0 < number < 1:
        raise BadValue(f"{name} must lie between 0 and 1, not {number}")
    return number


def integer(value: object, name: str, lowest: float = -math.inf) -> int:
    number = real(value, name)
    if math.isinf(number) or number != int(number):
        raise BadValue(f"{name} must be a whole number, not {number}")
    if number < lowest:
        raise BadValue(f"{name} must be at least {lowest}, not {int(number)}")
    return int(number)


def count(value: object, name: str) -> int:
    return integer(value, name, 1)


def flag(value: object, name: str) -> bool:
    truth = _unwrapped(value)
    if not isinstance(truth, int | float) or truth not in (0, 1):
        raise BadValue(f"{name} must be True or False, not {shown(value)}")
    return bool(truth)


class one_of:
    """A check for one of these lower-case words, in any case."""

    def __init__(self, *words: str) -> None:
        self.words = words

    def __call__(self, value: object, name: str) -> str:
        if not isinstance(value, str) or value.lower() not in self.words:
            raise BadValue(f"{name} must be one of {', '.join(map(repr, self.words))}, not {shown(value)}")
        return value.lower()


def function(value: object, name: str) -> Callable[..., Any]:
    if not callable(value):
        raise BadType(f"{name} must be a function, not {shown(value)}")
    return value
