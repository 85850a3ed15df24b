"""From what a file stores to the values that `load` returns, within the stated limits."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .._arrays import Array
from .._core.struct import Struct

MOST_NESTING = 64
MOST_UNPACKED_BYTES = 2**31
MOST_EXPANDED_BYTES = 2**28
BYTES_PER_NODE = 2**10
"""What a struct, a column or an object is taken to cost, apart from its contents."""
_MOST_DIMENSIONS = 32
_MOST_LABELS, _MOST_LABEL_SIZES, _MOST_LABEL_BYTES = 1000, 16, 256
MATLAB_PLAIN_CLASSES = (
    *("double", "single", "logical", "char", "cell", "struct", "canonical empty"),
    *(f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")),
)

Shape = tuple[int, ...]


class Unreadable(ValueError):
    """What is wrong with a file. `load` adds the file's name."""


class Reading:
    """The running totals of one file, and what had to be left out of it."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.variable = ""
        self.left_out: dict[str, dict[str, str]] = {}
        """For each variable, the kinds of value and the reason for each."""
        self.notes: list[str] = []
        """What else the user must be warned of."""
        self.source: tuple[str, bytes] | None = None
        """The file's path, and its bytes as they are stored."""
        self._unpacked = self._expanded = 0

    def wants(self, name: str) -> bool:
        return not self.names or name in self.names

    def leave_out(self, kind: str, reason: str = "which Python cannot represent") -> None:
        """Note a value that None stands in for."""
        self.left_out.setdefault(self.variable, {})[kind] = reason

    def unpack(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > MOST_UNPACKED_BYTES:
            raise Unreadable(f"it unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 30} GiB")

    def expand(self, size: float) -> None:
        """Account for memory that no bytes in the file stand for, such as the elements of a range."""
        if not size + self._expanded <= MOST_EXPANDED_BYTES:
            raise Unreadable(
                f"{self.variable} would expand past the limit of {MOST_EXPANDED_BYTES >> 20} MiB"
            )
        self._expanded += int(size)


def check_depth(depth: int) -> None:
    if depth > MOST_NESTING:
        raise Unreadable(f"cells and structs are nested deeper than the limit of {MOST_NESTING}")


def matlab_kind(name: str) -> str:
    return "function handle" if name == "function_handle" else f"MATLAB {name or 'value without a class'}"


def mat_byte_order(header: bytes) -> str:
    return "<" if header[126:128] == b"IM" else ">"


def checked_shape(sizes: Sequence[int]) -> Shape:
    if not 2 <= len(sizes) <= _MOST_DIMENSIONS or min(sizes) < 0 or math.prod(filter(None, sizes)) > 2**56:
        raise Unreadable(f"it is damaged: {list(sizes[:8])} is no size of an array")
    return tuple(sizes)


def flattened(array: Array) -> Array:
    return array.reshape(-1) if array.ndim == 2 and 1 in array.shape else array


def numbers(array: Array) -> Any:
    """A scalar plain, a vector 1-D."""
    if array.dtype.kind == "f":
        # Octave's NA is a NaN with a payload, which may be of the kind that raises warnings.
        array[np.isnan(array)] = np.nan
    return array.item() if array.size == 1 else flattened(array)


def text(units: Array, encoding: str, reading: Reading) -> Any:
    """A char array of code units: one row is a str, several are an array of str without their padding."""
    # Bytes that are not UTF-8 are kept, so that two different labels never become one.
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    count = math.prod(units.shape[:1] + units.shape[2:])
    if count <= 1:
        return units.tobytes().decode(encoding, errors)
    rows = np.moveaxis(units, 1, -1)
    if not units.size:
        reading.expand(count * 4)
        return np.full(rows.shape[:-1], "")
    padded = [row.tobytes().decode(encoding, errors) for row in rows.reshape(count, -1)]
    return np.array([row.rstrip(" \0") for row in padded]).reshape(rows.shape[:-1])


def items_of(source: Any, count: int, read: Callable[[], Any]) -> list[Any]:
    """The next items of `source.data`, from `source.position`. Labels repeat, so each is parsed only once."""
    items: list[Any] = []
    labels: dict[bytes, str] = {}
    sizes: set[int] = set()
    for _ in range(count):
        start = source.position
        for size in sizes:
            if (stored := bytes(source.data[start : start + size])) in labels:
                source.position += len(stored)
                items.append(labels[stored])
                break
        else:
            items.append(item := read())
            if len(labels) >= _MOST_LABELS or len(sizes) > _MOST_LABEL_SIZES:
                return items + [read() for _ in range(count - len(items))]
            if isinstance(item, str) and (size := source.position - start) <= _MOST_LABEL_BYTES:
                labels[bytes(source.data[start : start + size])] = item
                sizes.add(size)
    return items


def cell(items: Sequence[Any], shape: Shape) -> Array:
    """The items come column by column. Only strings make an array of str."""
    if set(map(type, items)) == {str}:
        lengths = list(map(len, items))
        # Padding to one very long string would take far more memory than the file.
        if len(items) * max(lengths) <= 2**16 + 64 * sum(lengths):
            return flattened(np.array(items).reshape(shape, order="F"))
    return flattened(np.fromiter(items, object, len(items)).reshape(shape, order="F"))


def struct_array(fields: Mapping[str, Sequence[Any]], shape: Shape, reading: Reading) -> Any:
    """Each field's values come column by column."""
    count = math.prod(shape)
    if any(len(values) != count for values in fields.values()):
        raise Unreadable("it is damaged: the fields of a struct array differ in size")
    if not fields:
        reading.expand(count * BYTES_PER_NODE)
    structs = [Struct({name: values[place] for name, values in fields.items()}) for place in range(count)]
    return structs[0] if count == 1 else cell(structs, shape)


def sparse(values: Array, rows: Array, starts: Array, shape: Shape) -> Any:
    """Compressed columns. The indices are checked here, since scipy trusts them."""
    from scipy.sparse import csc_array

    sound = (
        len(shape) == 2
        and len(starts) == shape[1] + 1
        and starts[0] == 0
        and (starts[1:] >= starts[:-1]).all()
    )
    if not sound or not starts[-1] == len(rows) == len(values) or not ((rows >= 0) & (rows < shape[0])).all():
        raise Unreadable("it is damaged: the indices of a sparse matrix do not fit its size")
    return csc_array((values, rows, starts), shape=shape)


def sparse_from_entries(values: Array, rows: Array, columns: Array, shape: Shape, reading: Reading) -> Any:
    """Entries come column by column, counting from 0."""
    reading.expand(shape[1] * 16)
    if (columns[1:] < columns[:-1]).any():
        raise Unreadable("it is damaged: the entries of a sparse matrix are out of order")
    return sparse(values, rows, np.searchsorted(columns, np.arange(shape[1] + 1)), shape)
