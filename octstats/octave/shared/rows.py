"""Rows with NaN are left out of a regression, and come back as NaN in results that have a row each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.data import (
    all_finite,
    as_array,
    as_floats,
    check_aligned,
    check_same_rows,
    finite,
    float_vector,
    is_categorical,
)
from ..._core.errors import BadType, BadValue
from ..._models.basis import SMALLEST_LENGTH
from ..._models.fitting import with_rows
from ..._models.glm.regression import Responses
from ...criteria._glm_arguments import read_response

ROW_OPTIONS = ("Weights", "Offset", "BinomialSize")


def per_row(value: Any, name: str, rows: int, default: float) -> Floats:
    """An option with a value for each row, or one for all."""
    if value is None:
        return np.zeros(rows) + default
    values = float_vector(value, name)
    return np.full(rows, values[0]) if len(values) == 1 else values


def read_responses(distribution: str, X: Any, y: Any, options: dict[str, Any], name: str = "y") -> Responses:
    """The response, with the options Weights, Offset and BinomialSize as they were given. NaN is kept."""
    given = {option: options.get(option) for option in ROW_OPTIONS}
    check_aligned(X=X, y=y, **given)
    if distribution == "binomial":
        y = _successes(y, name)
    if given["BinomialSize"] is not None:
        if distribution != "binomial":
            raise BadValue(f"BinomialSize is for the binomial distribution, not the {distribution}")
        successes = float_vector(y, name)
        sizes = per_row(given["BinomialSize"], "BinomialSize", len(successes), 1)
        check_same_rows(y=successes, BinomialSize=sizes)
        y = np.column_stack([successes, sizes])
    response, trials = read_response(distribution, y, name)
    weights = per_row(given["Weights"], "Weights", len(response), 1)
    offset = per_row(given["Offset"], "Offset", len(response), 0)
    check_same_rows(X=X, y=response, Weights=weights, Offset=offset)
    if given["Weights"] is not None and (weights < 0).any():
        raise BadValue(f"Weights must be at least 0, not {np.nanmin(weights)}")
    return Responses(response, trials, weights, offset)


def _successes(y: Any, name: str) -> Any:
    """Of a categorical's two categories, the second is success. Text has no such order."""
    if is_categorical(y) and len(y.dtype.categories) == 2:
        codes = getattr(y, "cat", y).codes
        return np.where(codes < 0, np.nan, codes)
    values = as_array(y, name)
    if values.dtype.kind in "OUT" and (word := next((v for v in values.flat if isinstance(v, str)), None)):
        raise BadType(f"a binomial {name} cannot be text; say which is success, as in y == {str(word)!r}")
    return y


def rows_without_nan(arrays: Mapping[str, Floats], wanted: Mask, labels: Any = None) -> Mask:
    """Among those that are wanted, where Inf is refused. `labels` are of the columns of X."""
    complete = wanted.copy()
    for name, array in arrays.items():
        if not all_finite(array):
            missing = np.isnan(array)
            finite(np.where((missing.T | ~wanted).T, 0, array), name, labels if name == "X" else None)
            complete &= ~missing.reshape(len(array), -1).any(axis=1)
    return complete


def complete_rows(**given: Any) -> tuple[Mask, list[Floats]]:
    """The rows without NaN, and each array or table cut to them."""
    check_same_rows(**given)
    parts = [as_floats(value, name) for name, value in given.items()]
    complete = rows_without_nan(dict(zip(given, parts)), np.ones(len(parts[0]), dtype=bool), given["X"])
    if not complete.any():
        raise BadValue("there is no row without NaN")
    return complete, parts if complete.all() else [part[complete] for part in parts]


def check_squarable(y: Floats) -> None:
    """Refuse a response whose sums of squares would be 0 or Inf for its units alone."""
    largest = np.abs(y).max()
    if largest and not SMALLEST_LENGTH < largest < 1 / SMALLEST_LENGTH:
        raise BadValue(
            f"the response reaches {largest:.3g}, but to be squared it must reach between "
            f"{SMALLEST_LENGTH:g} and {1 / SMALLEST_LENGTH:g}; change its units"
        )


def with_gaps(values: Floats, complete: Mask) -> Floats:
    return with_rows(values.astype(float, copy=False), complete, np.nan)
