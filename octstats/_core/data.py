"""Users' data: the containers we accept, cutting them by position, and reading them as numbers."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import Array, Floats, Ints
from .errors import BadType, BadValue, shown

_MOST_DENSE_CELLS = 2**30


def is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def is_sparse(value: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(value))


def has_masked(value: object) -> bool:
    return isinstance(value, np.ndarray) and type(value) is not np.ndarray and bool(np.ma.is_masked(value))


def is_column(value: Any) -> bool:
    """Whether a vector was given as (n, 1), so that results that go with it must be too."""
    shape = np.shape(value)
    return len(shape) == 2 and shape[1] == 1


def column_like(result: Array, given: Any) -> Array:
    return result[:, None] if result.ndim == 1 and is_column(given) else result


def as_array(value: Any, name: str) -> Array:
    """A plain ndarray of the same values, without a copy where possible."""
    if type(value) is np.ndarray:
        return value
    if is_sparse(value):
        if math.prod(value.shape) > _MOST_DENSE_CELLS:
            raise BadValue(
                f"{name} is sparse, and at {value.shape} past the limit of 2^30 elements for a dense copy"
            )
        return np.asarray(value.toarray())
    if callable(value):
        raise BadType(f"{name} is a function, not data; if it is c.test or c.training, call it: c.test(i)")
    if has_masked(value):
        raise BadValue(f"{name} has masked entries; drop those rows, or use .filled(np.nan)")
    try:
        array = np.asarray(value)
    except ValueError:
        raise BadValue(f"{name} has rows of different lengths") from None
    if array.dtype.kind == "U" and isinstance(value, list | tuple):
        # numpy would turn a NaN or a number among strings into text.
        objects = np.array(value, dtype=object)
        if not all(issubclass(kind, str) for kind in set(map(type, objects.flat))):
            return objects
    return array


def as_vector(array: Array, name: str) -> Array:
    if array.ndim > 2 or (array.ndim == 2 and 1 not in array.shape):
        raise BadValue(f"{name} must be a vector, not an array of shape {array.shape}")
    return array.reshape(-1)


def as_floats(value: Any, name: str) -> Floats:
    """Real numbers as float64; None and pandas' NA become NaN."""
    array = as_array(value, name)
    if array.dtype.kind == "O":
        missing = getattr(sys.modules.get("pandas"), "NA", None)
        items = [np.nan if item is None or item is missing else item for item in array.flat]
        for item in items:
            if isinstance(item, str | bytes | complex) or not hasattr(item, "__float__"):
                raise BadType(f"{name} must hold real numbers, not {shown(item)}")
        return np.array(items, dtype=float).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise BadType(f"{name} must hold real numbers, not {shown(array.flat[0] if array.size else value)}")
    return array.astype(float, copy=False)


def float_vector(value: Any, name: str) -> Floats:
    return as_vector(as_floats(value, name), name)


def float_matrix(value: Any, name: str) -> Floats:
    """A matrix of float64; a vector is one column."""
    array = as_floats(value, name)
    if array.ndim > 2:
        raise BadValue(f"{name} must be a matrix, not an array of shape {array.shape}")
    return array if array.ndim == 2 else array.reshape(-1, 1)


def all_finite(array: Floats) -> bool:
    if array.size > 100_000:
        # A sum needs no mask as large as the data, and is finite only if every term is.
        with np.errstate(all="ignore"):
            if np.isfinite(np.ones(len(array)) @ array if array.ndim == 2 else array.sum()).all():
                return True
    return bool(np.isfinite(array).all())


def finite(array: Floats, name: str) -> Floats:
    if not all_finite(array):
        place = np.argwhere(~np.isfinite(array))[0]
        what = "NaN" if np.isnan(array[tuple(place)]) else "Inf (infinity)"
        where = ", ".join(f"{axis} {index + 1}" for axis, index in zip(("row", "column"), place))
        raise BadValue(f"{name} has {what} in {where} (counting from 1)")
    return array


def check_same_rows(**arrays: Any) -> None:
    (first_name, first), *others = arrays.items()
    for name, other in others:
        if other.shape[0] != first.shape[0]:
            is_row = other.shape == (1, first.shape[0])
            raise BadValue(
                f"{first_name} has {first.shape[0]} rows but {name} has {other.shape[0]}"
                + (f"; {name} is a row vector, so pass it with .ravel()" if is_row else "")
            )


def check_not_swapped(matrix: Any, vector: Any, call: str) -> None:
    """Refuse a vector in the matrix's place together with a matrix in the vector's."""
    if len(shape := getattr(vector, "shape", ())) == 2 and min(shape) > 1 and 1 in (*np.shape(matrix), 1)[:2]:
        raise BadValue(f"a matrix of shape {shape} and a vector seem to be swapped; the order is {call}")


def data_arguments(values: Sequence[Any]) -> list[Any]:
    """Data to be cut by rows: arrays, pandas objects or sparse matrices with equally many rows."""
    if not values:
        raise BadType("needs at least one data argument after the function")
    data = {}
    for number, value in enumerate(values, 1):
        name = f"data argument {number}"
        data[name] = value if is_pandas(value) or is_sparse(value) else as_array(value, name)
        if data[name].ndim == 0:
            raise BadType(
                f"{name} must have rows, but is a single {type(value).__name__}; "
                "an option needs its name before it"
            )
    check_same_rows(**data)
    arguments = list(data.values())
    if arguments[0].shape[0] < 2:
        raise BadValue(f"the data must have at least 2 rows, not {arguments[0].shape[0]}")
    return arguments


def take_rows(data: Any, rows: Ints) -> Any:
    """A copy of these rows, in the same kind of container."""
    if isinstance(data, np.ndarray):
        # take is quicker than indexing, but first copies the whole of any other layout.
        return data.take(rows, 0) if data.flags.c_contiguous else data[rows]
    if is_pandas(data):
        part = data.take(rows)
        # pandas may answer a request for every row with a view.
        return part.copy() if len(rows) == len(data) else part
    return data.tocsr()[rows].asformat(data.format)


def take_columns(data: Any, columns: Ints) -> Any:
    if isinstance(data, np.ndarray):
        return data[:, columns]
    if is_pandas(data):
        return data.take(columns, axis=1)
    return data.tocsc()[:, columns].asformat(data.format)
