"""The types of Octave's own files. The text and the binary reader supply how each is spelled."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from .._arrays import EPS, Array
from .._core.struct import Struct
from . import values
from .values import Reading, Shape, Unreadable

Dtype = np.dtype[Any]

_ELEMENTS = {"": "f8", "complex": "c16", "float": "f4", "float complex": "c8", "bool": "?"} | {
    name: name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")
}
_NUMERIC_TYPES: dict[str, tuple[str, Dtype]] = {
    pattern.format(element).replace("  ", " ").strip(): (form, np.dtype(dtype))
    for element, dtype in _ELEMENTS.items()
    for form, pattern in (
        ("scalar", "{} scalar"),
        ("matrix", "{} matrix"),
        ("diagonal", "{} diagonal matrix"),
        ("sparse", "sparse {} matrix"),
    )
} | {"bool": ("scalar", np.dtype(bool)), "null_matrix": ("matrix", np.dtype(float))}
_STRING_TYPES = ("string", "sq_string", "null_string", "null_sq_string")


class UnknownType(Unreadable):
    """The end of this value cannot be found, so nothing after it can be read."""


class OctaveReader(ABC):
    def __init__(self, data: bytes, position: int, reading: Reading) -> None:
        self.data, self.position, self.reading = data, position, reading
        self._view = memoryview(data)

    def variables(self) -> dict[str, Any]:
        found = {}
        while not self.at_end():
            self.reading.variable, kind = self.header()
            try:
                found[self.reading.variable] = self.value(kind, 0)
            except UnknownType:
                if not self.reading.names or not set(self.reading.names) <= set(found):
                    raise
                break
        return found

    def entry(self, depth: int) -> tuple[str, Any]:
        name, kind = self.header()
        return name, self.value(kind, depth + 1)

    def value(self, kind: str, depth: int) -> Any:
        values.check_depth(depth)
        if kind in _NUMERIC_TYPES:
            return self._numeric(*_NUMERIC_TYPES[kind])
        if kind in _STRING_TYPES:
            return values.text(self.characters(), "utf-8", self.reading)
        match kind:
            case "cell":
                return values.cell(*self.cell_items(depth))
            case "scalar struct":
                return Struct(self.entry(depth) for _ in range(self.field_count()))
            case "struct":
                shape = self.struct_shape()
                fields = dict(self._field_of_array(depth) for _ in range(self.field_count()))
                return values.struct_array(fields, shape, self.reading)
            case "range" | "double_range":
                return values.numbers(self._range(*self.range_ends())[None])
            case "permutation matrix":
                return values.numbers(self._permutation(*self.permutation()))
            case "lazy_index":
                return self.entry(depth)[1]
            case "function handle":
                self.skip_handle(depth)
            case "class":
                kind = f"{self.class_name()} object"
                for _ in range(self.field_count()):
                    self.entry(depth)
            case _:
                self.skip_unknown(kind)
        self.reading.leave_out(kind)
        return None

    def cell_items(self, depth: int) -> tuple[list[Any], Shape]:
        shape = self.shape()
        return values.items_of(self, math.prod(shape), lambda: self.entry(depth)[1]), shape

    def _field_of_array(self, depth: int) -> tuple[str, list[Any]]:
        name, kind = self.header()
        if kind != "cell":
            raise Unreadable(f"it is damaged: the field {name} of a struct array is no cell")
        return name, self.cell_items(depth)[0]

    def _numeric(self, form: str, dtype: Dtype) -> Any:
        if form == "sparse":
            return self.sparse(dtype)
        if form != "diagonal":
            return values.numbers(self.elements(1, dtype) if form == "scalar" else self.matrix(dtype))
        shape = self.diagonal_shape()
        entries = self.elements(min(shape), dtype)
        matrix = self._zeros(shape, dtype)
        matrix[np.diag_indices(len(entries))] = entries
        return values.numbers(matrix)

    def _zeros(self, shape: Shape, dtype: Dtype) -> Array:
        self.reading.expand(math.prod(shape) * dtype.itemsize)
        return np.zeros(shape, dtype)

    def _permutation(self, order: Array, by_column: bool) -> Array:
        places = np.arange(len(order))
        if not np.array_equal(np.sort(order), places):
            raise Unreadable("it is damaged: a permutation matrix is no permutation")
        matrix = self._zeros((len(order), len(order)), np.dtype(float))
        matrix[order.astype(np.intp), places] = 1
        return matrix if by_column else matrix.T

    def _range(self, base: float, limit: float, step: float) -> Array:
        if any(map(math.isnan, (base, limit, step))):
            return np.array([np.nan])
        steps = (limit - base) / step if step else -1
        if steps < 0:
            return np.empty(0)
        self.reading.expand(8 * steps)
        count = math.floor(steps) + 1
        # One more element belongs to the range if only rounding puts it past the limit.
        beyond = base + count * step
        count += abs(beyond - limit) < 3 * EPS * max(abs(beyond), abs(limit))
        elements = np.arange(count, dtype=float)
        elements[1:] *= step
        elements += base
        elements[-1] = min(elements[-1], limit) if step > 0 else max(elements[-1], limit)
        return elements

    def skip_unknown(self, kind: str) -> None:
        raise UnknownType(
            f"{self.reading.variable} has the unknown type {kind[:40]!r}, "
            "so the file is damaged or cannot be "
            "read past it; name the variables before it to load those"
        )

    @abstractmethod
    def at_end(self) -> bool: ...
    @abstractmethod
    def header(self) -> tuple[str, str]:
        """The name and the type of the next value."""

    @abstractmethod
    def shape(self) -> Shape: ...
    @abstractmethod
    def struct_shape(self) -> Shape: ...
    @abstractmethod
    def diagonal_shape(self) -> Shape: ...
    @abstractmethod
    def field_count(self) -> int: ...
    @abstractmethod
    def class_name(self) -> str: ...
    @abstractmethod
    def elements(self, count: int, dtype: Dtype) -> Array: ...
    @abstractmethod
    def matrix(self, dtype: Dtype) -> Array: ...
    @abstractmethod
    def characters(self) -> Array: ...
    @abstractmethod
    def sparse(self, dtype: Dtype) -> Any: ...
    @abstractmethod
    def range_ends(self) -> list[float]: ...
    @abstractmethod
    def permutation(self) -> tuple[Array, bool]:
        """The order, from 0, and whether it is of columns."""

    @abstractmethod
    def skip_handle(self, depth: int) -> None: ...

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self.data) - self.position:
            raise self.cut_short()
        self.position += size
        return self._view[self.position - size : self.position]

    def cut_short(self) -> Unreadable:
        return Unreadable(
            f"it is truncated or damaged: it holds less than {self.reading.variable or 'a variable'} claims"
        )
