"""Missing values and row weights, for functions that return plain arrays."""

from typing import Any

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.data import all_finite, check_same_rows, finite, finite_vector, float_matrix
from ..._core.errors import BadValue, warn
from .rows import complete_rows


def rows_kept(caller: str, **arrays: Floats) -> tuple[Mask, list[Floats]]:
    """`complete_rows`, with a warning that counts the others."""
    complete, parts = complete_rows(**arrays)
    warn_of_missing(caller, ~complete)
    return complete, parts


def warn_of_missing(caller: str, missing: Mask) -> None:
    if lost := np.count_nonzero(missing):
        warn(f"{caller}: {lost} of {len(missing)} rows have a missing value and are left out")


def row_weights(value: Any, name: str, **rows: Any) -> Floats:
    """A weight of at least 0 for each row of the one named array; 1 by default."""
    if value is None:
        return np.ones(len(*rows.values()))
    weights = finite_vector(value, name)
    check_same_rows(**rows, **{name: weights})
    if (weights < 0).any():
        raise BadValue(f"{name} must be at least 0, not {weights.min()}")
    return weights


def matrix_with_gaps(value: Any, name: str) -> Floats:
    """NaN is a missing value, but Inf is refused."""
    values = float_matrix(value, name)
    if not all_finite(values):
        finite(np.where(np.isnan(values), 0, values), name, value)
    return values
