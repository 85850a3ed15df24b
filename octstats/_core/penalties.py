"""Reads the penalties of ridge regression from a user's argument."""

import numpy as np

from .._arrays import Floats
from .data import float_vector
from .errors import BadValue
from .scalars import real


def checked_penalties(value: object, name: str) -> Floats:
    penalties = float_vector(value, name)
    if not len(penalties):
        raise BadValue(f"{name} must hold at least one penalty")
    if not (valid := (penalties >= 0) & (penalties < np.inf)).all():
        raise BadValue(f"{name} must be finite and at least 0, not {penalties[valid.argmin()]}")
    return penalties


def checked_penalty(value: object, name: str) -> float:
    return float(checked_penalties(real(value, name), name)[0])
