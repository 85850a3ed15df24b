"""Rows with NaN are left out of a regression, and come back as NaN in results that have a row each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.data import all_finite, as_floats, check_same_rows, finite, float_vector, is_pandas
from ..._core.errors import BadValue
from ..._core.frames import check_aligned
from ..._models.regression import Responses
from ...criteria._glm_arguments import read_response

ROW_OPTIONS = ("Weights", "Offset", "BinomialSize")


def per_row(value: Any, name: str, rows: int, default: float) -> Floats:
    """An option with a value for each row, or one for all."""
    if value is None:
        return np.full(rows, float(default))
    values = float_vector(value, name)
    return np.full(rows, values[0]) if len(values) == 1 else values


def read_responses(distribution: str, X: Any, y: Any, options: dict[str, Any], name: str = "y") -> Responses:
    """The response, with the options Weights, Offset and BinomialSize as they were given. NaN is kept."""
    given = {option: options.get(option) for option in ROW_OPTIONS}
    check_aligned(X=X, y=y, **given)
    if distribution == "binomial" and is_pandas(y) and y.ndim == 1:
        y = _successes(y)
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
    if (weights < 0).any():
        raise BadValue(f"Weights must be at least 0, not {np.nanmin(weights)}")
    return Responses(response, trials, weights, offset)


def _successes(y: Any) -> Any:
    """Of a categorical's two categories, the second is success."""
    return y.cat.codes.where(y.notna()) if y.dtype == "category" and len(y.cat.categories) == 2 else y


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


def with_gaps(values: Floats, complete: Mask) -> Floats:
    spread = np.full((len(complete), *values.shape[1:]), np.nan)
    spread[complete] = values
    return spread
