"""Rows with NaN are left out of a regression, and come back as NaN in results that have a row each."""

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.data import all_finite, check_same_rows, finite
from ..._core.errors import BadValue


def complete_rows(**arrays: Floats) -> tuple[Mask, list[Floats]]:
    """The rows without NaN, and each array cut to them. Inf is refused."""
    check_same_rows(**arrays)
    parts = list(arrays.values())
    complete = np.ones(len(parts[0]), dtype=bool)
    for name, array in arrays.items():
        if not all_finite(array):
            missing = np.isnan(array)
            finite(np.where(missing, 0, array), name)
            complete &= ~missing.reshape(len(array), -1).any(axis=1)
    if not complete.any():
        raise BadValue("there is no row without NaN")
    return complete, parts if complete.all() else [part[complete] for part in parts]


def with_gaps(values: Floats, complete: Mask) -> Floats:
    spread = np.full((len(complete), *values.shape[1:]), np.nan)
    spread[complete] = values
    return spread
