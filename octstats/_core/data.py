"""Users' data: the containers we accept, cutting them by position, and reading them as numbers."""

import math
import sys
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from .._arrays import Array, Floats, Ints
from .errors import BadType, BadValue, shown

_MOST_DENSE_CELLS = 2**30
_WORKING_COPIES = 6
"""As many arrays the size of the data as a fit or a search holds at once."""
_CELLS_WORTH_A_SUM = 100_000


def is_pandas(value: object) -> bool:
    pandas = None if type(value) is np.ndarray else sys.modules.get("pandas")
    return pandas is not None and isinstance(value, (pandas.DataFrame, pandas.Series))


def is_categorical(value: object) -> bool:
    """Whether it is a pandas Categorical, or a Series or an Index of one."""
    return type(getattr(value, "dtype", None)).__name__ == "CategoricalDtype"


def is_table(value: Any) -> bool:
    return is_pandas(value) and value.ndim == 2


def is_index(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Index)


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
        return _dense(value, name)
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


def _dense(sparse: Any, name: str) -> Array:
    cells = math.prod(sparse.shape)
    if cells > _MOST_DENSE_CELLS:
        raise BadValue(
            f"{name} is sparse, and at {sparse.shape} past the limit of 2^30 elements for a dense copy"
        )
    try:
        # Memory that is never written costs nothing, so this finds out now what a fit would find out later.
        np.empty((_WORKING_COPIES, cells))
        return np.asarray(sparse.toarray())
    except MemoryError:
        raise BadValue(
            f"{name} is sparse, and there is not enough memory to work on a dense copy of shape "
            f"{sparse.shape}, which takes {cells * np.dtype(float).itemsize / 1e9:.2g} GB; "
            "keep fewer rows or columns"
        ) from None


def as_vector(array: Array, name: str) -> Array:
    if array.ndim > 2 or (array.ndim == 2 and 1 not in array.shape):
        raise BadValue(f"{name} must be a vector, not an array of shape {array.shape}")
    return array.reshape(-1)


def as_floats(value: Any, name: str) -> Floats:
    """Real numbers as float64; None and pandas' NA become NaN."""
    if is_pandas(value) and (numbers := _numbers_of(value, name)) is not None:
        return numbers
    array = as_array(value, name)
    if array.dtype.kind == "O":
        missing = getattr(sys.modules.get("pandas"), "NA", None)
        items = [np.nan if item is None or item is missing else item for item in array.flat]
        for item in items:
            if not _is_real(item):
                raise BadType(f"{name} must hold real numbers, not {shown(item)}")
        return np.array(items, dtype=float).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise BadType(f"{name} must hold real numbers, not {shown(array.flat[0] if array.size else value)}")
    return array.astype(float, copy=False)


def _numbers_of(data: Any, name: str) -> Floats | None:
    """A pandas object's values, where its types allow a direct copy or its columns can be named."""
    types = [data.dtype] if data.ndim == 1 else data.dtypes.tolist()
    if all(dtype.kind in "biuf" for dtype in set(types)):
        is_plain = all(isinstance(dtype, np.dtype) for dtype in set(types))
        return np.asarray(data.to_numpy(float) if is_plain else data.to_numpy(float, na_value=np.nan))
    if data.ndim == 1 and data.name is None:
        return None
    columns = []
    for label, column in (data.to_frame() if data.ndim == 1 else data).items():
        try:
            columns.append(as_floats(column.rename(None), name))
        except BadType as error:
            affected = sum(not _is_real(item) for item in column.dropna())
            raise BadType(
                f"{error}: column {shown(label)} has such values in {row_count(affected)}; "
                "drop the column, or convert it with pandas.to_numeric or pandas.get_dummies"
            ) from None
    return np.array(columns).T.reshape(data.shape)


def _is_real(item: object) -> bool:
    return not isinstance(item, str | bytes | complex) and hasattr(item, "__float__")


def row_count(count: int) -> str:
    return f"{count} row{'' if count == 1 else 's'}"


def float_vector(value: Any, name: str) -> Floats:
    return as_vector(as_floats(value, name), name)


def float_matrix(value: Any, name: str) -> Floats:
    """A matrix of float64; a vector is one column."""
    array = as_floats(value, name)
    if array.ndim > 2:
        raise BadValue(f"{name} must be a matrix, not an array of shape {array.shape}")
    return array if array.ndim == 2 else array.reshape(-1, 1)


def all_finite(array: Floats) -> bool:
    if array.size > _CELLS_WORTH_A_SUM:
        # A sum needs no mask as large as the data, and is finite only if every term is.
        with np.errstate(all="ignore"):
            if np.isfinite(np.ones(len(array)) @ array if array.ndim == 2 else array.sum()).all():
                return True
    return bool(np.isfinite(array).all())


def finite(array: Floats, name: str, source: Any = None) -> Floats:
    """Refuse NaN and Inf. `source` is the argument that `array` was read from, or its column labels."""
    if all_finite(array):
        return array
    bad = ~np.isfinite(array)
    place = np.argwhere(bad)[0]
    is_nan = np.isnan(array[tuple(place)])
    where = [f"{axis} {index + 1}" for axis, index in zip(("row", "column"), place)]
    message = f"{name} has {'NaN' if is_nan else 'Inf (infinity)'} in {', '.join(where)} (counting from 1)"
    if not array.ndim:
        raise BadValue(message)
    bad = bad.reshape(len(bad), -1)
    labels = _labels_of(source)
    if len(labels) == bad.shape[1]:
        affected = [labels[column] for column in np.flatnonzero(bad.any(axis=0))]
        message += f"; the column{'s' * (len(affected) > 1)} affected: {shown(affected)[1:-1]}"
    raise BadValue(
        f"{message}; drop or fill the {row_count(bad.any(axis=1).sum())} with NaN or Inf"
        + ", as with .dropna() or .fillna()" * bool(labels and is_nan)
    )


def _labels_of(source: Any) -> list[Any]:
    if is_pandas(source):
        return list(source.columns if source.ndim == 2 else [] if source.name is None else [source.name])
    is_labels = isinstance(source, np.ndarray) and source.ndim == 1 and source.dtype.kind in "OU"
    return source.tolist() if is_labels else []


def finite_matrix(value: Any, name: str) -> Floats:
    return finite(float_matrix(value, name), name, value)


def finite_vector(value: Any, name: str) -> Floats:
    return finite(float_vector(value, name), name, value)


def check_same_rows(**arrays: Any) -> None:
    (first_name, first), *others = arrays.items()
    for name, other in others:
        if other.shape[0] != first.shape[0]:
            is_row = other.shape == (1, first.shape[0])
            raise BadValue(
                f"{first_name} has {first.shape[0]} rows but {name} has {other.shape[0]}"
                + (f"; {name} is a row vector, so pass it with .ravel()" if is_row else "")
            )


def check_aligned(**arguments: Any) -> None:
    """Refuse pandas arguments that hold the same row labels in different orders. Others go by position."""
    indexed = [(name, value.index) for name, value in arguments.items() if is_pandas(value)]
    for (first_name, first), (name, index) in combinations(indexed, 2):
        if len(index) == len(first) and not index.equals(first) and _same_labels(index, first):
            aligned = "as in y.loc[X.index]" if index.is_unique else "by sorting them together"
            raise BadValue(
                f"{first_name} and {name} have the same row labels in different orders; align them, "
                f"{aligned}, or drop the labels and pair the rows by position with .to_numpy()"
            )


def _same_labels(left: Any, right: Any) -> bool:
    return bool(left.nlevels == right.nlevels and left.isin(right).all() and right.isin(left).all())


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
        is_kept = is_pandas(value) or is_sparse(value) or (number > 1 and is_categorical(value))
        data[name] = value if is_kept else as_array(value, name)
        if data[name].ndim == 0:
            raise BadType(
                f"{name} must have rows, but is a single {type(value).__name__}; "
                "an option needs its name before it"
            )
    check_same_rows(**data)
    check_aligned(**data)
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
    return data.tocsr()[rows].asformat(data.format) if is_sparse(data) else data.take(rows)


def take_columns(data: Any, columns: Ints) -> Any:
    if isinstance(data, np.ndarray):
        return data[:, columns]
    if is_pandas(data):
        return data.take(columns, axis=1)
    return data.tocsc()[:, columns].asformat(data.format)
