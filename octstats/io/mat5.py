"""MAT files of versions 5 to 7.

scipy's reader trusts the sizes and types that a file claims, drops what tells a logical from a uint8, and
misreads Octave's accented char matrices and logical sparse ones, so it is not used.
"""

import math
import struct
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .._arrays import Array
from .._core.errors import install_hint
from . import values
from .mat_elements import CELL, CHAR, CHARACTERS, HANDLE, OBJECT, OPAQUE, SPARSE, STRUCT, Elements, damaged
from .matio_values import Converter
from .matlab_objects import CLASSES, Objects, check_empty, import_matio, left_out
from .values import Reading, Shape

_HEADER_LENGTH, _STORE_OFFSET_AT, _STORE_HEADER_LENGTH = 128, 116, 8
_NUMERIC = dict(enumerate(("f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"), 6))
_COMPLEX, _LOGICAL = 0x800, 0x200


def is_mat5(data: bytes) -> bool:
    return data[124:128] in (b"\x00\x01IM", b"\x01\x00MI")


def read_mat5(data: bytes, reading: Reading) -> dict[str, Any]:
    elements = Elements(data, values.mat_byte_order(data))
    elements.position = _HEADER_LENGTH
    reader, found = _Variables(data, reading), {}
    while elements:
        if elements.position == reader.store_offset:
            elements.next()
            continue
        parts = elements.next_variable(reading)
        reading.variable = name = parts.next_name()
        value = reader.value(parts, 0)
        if name and reading.wants(name):
            found[name] = value
    return found


class _Arrays:
    """Reads an array in mat-io's form, which the store of objects must have."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    def value(self, parts: Elements, depth: int) -> Any:
        values.check_depth(depth)
        end = parts.enter_array()
        if end == parts.position:
            return np.empty((0, 0))
        flags, shape, _ = parts.head()
        kind = flags & 0xFF
        if kind == CHAR:
            return self.text(_text(parts, shape, self.reading))
        if kind == CELL:
            return self.cell(
                values.items_of(parts, math.prod(shape), lambda: self.value(parts, depth + 1)), shape
            )
        if kind == STRUCT:
            names = _field_names(parts)
            items = [self.value(parts, depth + 1) for _ in range(len(names) * math.prod(shape))]
            return self.struct({name: items[place :: len(names)] for place, name in enumerate(names)}, shape)
        if kind == SPARSE or kind in _NUMERIC:
            array = _numeric(flags, shape, parts, end)
            return self.numbers(array) if isinstance(array, np.ndarray) else array
        if kind not in (OBJECT, HANDLE, OPAQUE):
            raise damaged(f"{kind} is no class of array")
        is_stored = kind == OPAQUE and parts.word() == "MCOS"
        value = self.other("function_handle" if kind == HANDLE else parts.word(), is_stored, parts, depth)
        parts.skip_to(end)
        return value

    def numbers(self, array: Array) -> Any:
        return array

    def text(self, rows: Any) -> Any:
        return np.array(rows, ndmin=1)

    def cell(self, items: Sequence[Any], shape: Shape) -> Any:
        if not items:
            check_empty(shape, self.reading)
        return np.fromiter(items, object, len(items)).reshape(shape, order="F")

    def struct(self, fields: Mapping[str, Sequence[Any]], shape: Shape) -> Any:
        from matio.utils.matclass import EmptyMatStruct

        if not fields:
            check_empty(shape, self.reading)
            return EmptyMatStruct(np.empty(shape, object))
        array = np.empty(shape, [(name, object) for name in fields])
        for name, items in fields.items():
            array[name] = self.cell(items, shape)
        return array

    def other(self, kind: str, is_stored: bool, parts: Elements, depth: int) -> Any:
        """An object or a function handle. One that is stored is followed by a reference to the store."""
        return self.value(parts, depth + 1) if kind == "FileWrapper__" else left_out(kind)


class _Variables(_Arrays):
    """Reads an array in the form that `load` returns."""

    def __init__(self, data: bytes, reading: Reading) -> None:
        super().__init__(reading)
        self._data, self._order = data, values.mat_byte_order(data)
        self.store_offset = struct.unpack_from(self._order + "Q", data, _STORE_OFFSET_AT)[0]

    def numbers(self, array: Array) -> Any:
        return values.numbers(array)

    def text(self, rows: Any) -> Any:
        return rows

    def cell(self, items: Sequence[Any], shape: Shape) -> Any:
        return values.cell(items, shape)

    def struct(self, fields: Mapping[str, Sequence[Any]], shape: Shape) -> Any:
        return values.struct_array(fields, shape, self.reading)

    def other(self, kind: str, is_stored: bool, parts: Elements, depth: int) -> Any:
        if not (is_stored and kind in CLASSES and self.reading.wants(self.reading.variable)):
            self.reading.leave_out(values.matlab_kind(kind))
        elif self._decoders is None:
            self.reading.leave_out(values.matlab_kind(kind), f"which needs mat-io ({install_hint('mat73')})")
        else:
            objects, converter = self._decoders
            return converter.value(objects.decoded(_Arrays(self.reading).value(parts, depth), kind), depth)
        return None

    @cached_property
    def _decoders(self) -> tuple[Objects, Converter] | None:
        try:
            import_matio()
        except ImportError:
            return None
        return Objects(self._read_store, self._order), Converter(self.reading)

    def _read_store(self) -> Any:
        """It is a variable without a name, whose bytes are a small MAT file."""
        if not _HEADER_LENGTH <= self.store_offset < len(self._data):
            return None
        arrays, elements = (
            _Arrays(self.reading),
            Elements(memoryview(self._data)[self.store_offset :], self._order),
        )
        content = arrays.value(elements.next_variable(self.reading), 0)
        if getattr(content, "dtype", None) != np.uint8:
            raise damaged("its objects are not where it claims")
        return arrays.value(Elements(content.ravel()[_STORE_HEADER_LENGTH:].data, self._order), 0)


def _text(parts: Elements, shape: Shape, reading: Reading) -> Any:
    units = parts.numbers(CHARACTERS)
    if not len(units) and shape == (1, 1):
        return " "  # as some writers store a blank
    if len(units) != math.prod(shape) and units.itemsize == 1:
        units = np.frombuffer(units.tobytes().decode().encode("utf-32-le"), "<u4").astype(parts.order + "u4")
    ending = "" if units.itemsize == 1 else "-le" if parts.order == "<" else "-be"
    return values.text(units.reshape(shape, order="F"), f"utf-{8 * units.itemsize}{ending}", reading)


def _field_names(parts: Elements) -> list[str]:
    width, packed = max(parts.integers()[0], 1), bytes(parts.next()[1])
    return [packed[at : at + width].partition(b"\0")[0].decode() for at in range(0, len(packed), width)]


def _numeric(flags: int, shape: Shape, parts: Elements, end: int) -> Any:
    kind = flags & 0xFF
    dtype = np.dtype(bool if flags & _LOGICAL else _NUMERIC.get(kind, float))
    dtype = np.result_type(dtype, np.complex64) if flags & _COMPLEX else dtype
    first = parts.numbers()
    # Octave marks a logical sparse matrix as uint8, but it has the parts of a sparse one.
    if kind == SPARSE or (flags & _LOGICAL and parts.position < end):
        return _sparse(first, parts, shape, dtype)
    sides = [first, parts.numbers()] if flags & _COMPLEX else [first]
    for side in sides:
        if len(side) != math.prod(shape):
            raise damaged(f"an array of size {shape} holds {len(side)} numbers")
        if side.dtype.kind == "f" and dtype.kind in "iu":
            raise damaged("an array of integers holds fractions")
    array = first.astype(dtype)
    if flags & _COMPLEX:
        array.imag = sides[1]
    return array.reshape(shape, order="F")


def _sparse(rows: Array, parts: Elements, shape: Shape, dtype: np.dtype[Any]) -> Any:
    starts = parts.numbers()
    if "f" in (rows.dtype.kind, starts.dtype.kind):
        raise damaged("the indices of a sparse matrix are not whole numbers")
    count = int(starts[-1])
    if dtype.kind == "b":
        # MATLAB writes these as bytes under the tag of doubles.
        parts.next()
        entries = np.ones(len(rows[:count]), dtype=bool)
    else:
        entries = parts.numbers()[:count].astype(dtype)
        if dtype.kind == "c":
            entries.imag = parts.numbers()[:count]
    return values.sparse(entries, rows[:count].astype(np.int64), starts.astype(np.int64), shape)
