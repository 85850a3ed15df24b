"""MAT files of versions 4 to 7, read by scipy.

scipy trusts the sizes and types that a file claims, and drops what tells a logical from a uint8. So each
variable is first walked: that checks it, keeps only what scipy can read safely, and yields a function that
turns scipy's result into ours.
"""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._core.data import is_sparse
from . import values
from .values import Reading, Shape, Unreadable

Finish = Callable[[Any], Any]
Bytes = bytes | memoryview

_HEADER_LENGTH = 128
_MATRIX, _COMPRESSED = 14, 15
_STORED = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_UTF = {16: "u1", 17: "u2", 18: "u4"}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _HANDLE, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_NUMERIC = dict(enumerate(("f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"), 6))
_COMPLEX, _LOGICAL = 0x800, 0x200


def is_mat5(data: bytes) -> bool:
    return data[124:128] in (b"\x00\x01IM", b"\x01\x00MI")


def _damaged(what: str) -> Unreadable:
    return Unreadable(f"it is truncated or damaged: {what}")


@dataclass(frozen=True)
class _Element:
    kind: int
    body: memoryview
    whole: memoryview


class _Elements:
    def __init__(self, data: Bytes, order: str) -> None:
        self._rest, self._order = memoryview(data), order

    def __bool__(self) -> bool:
        return len(self._rest) > 0

    def next(self) -> _Element:
        rest = self._rest
        if len(rest) < 8:
            raise _damaged("it holds less than it claims")
        kind, size = struct.unpack_from(self._order + "II", rest)
        start, end = 8, 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        if kind >> 16:
            kind, size, start, end = kind & 0xFFFF, kind >> 16, 4, 8
        if start + size > min(end, len(rest)):
            raise _damaged("it holds less than it claims")
        self._rest = rest[end:]
        return _Element(kind, rest[start : start + size], rest[:end])

    def numbers(self, count: int | None = None, kinds: dict[int, str] = _STORED) -> tuple[Array, _Element]:
        element = self.next()
        if element.kind not in kinds:
            raise _damaged(f"{element.kind} is no type of number")
        array = np.frombuffer(element.body, self._order + kinds[element.kind])
        if count is not None and len(array) != count:
            raise _damaged(f"an array of {count} elements holds {len(array)}")
        return array, element

    def word(self) -> str:
        return bytes(self.next().body).decode(errors="replace")


class _Walker:
    def __init__(self, order: str, reading: Reading) -> None:
        self._order, self._reading = order, reading
        self.pieces: list[Bytes] = []

    def _pack(self, *words: int) -> bytes:
        return struct.pack(f"{self._order}{len(words)}I", *words)

    def _begin(self, flags: int, shape: Shape) -> None:
        # scipy only asks whether a nested size is 0, and reads one variable named "v".
        sizes = self._pack(5, 4 * len(shape), *shape, *[0] * (len(shape) % 2))
        self.pieces.append(
            self._pack(_MATRIX, 2**32 - 1, 6, 8, flags, 0) + sizes + self._pack(0x10001) + b"v\0\0\0"
        )

    def _ready(self, value: Any) -> Finish:
        self._begin(_CELL, (0, 0))
        return lambda _: value

    def _keep(self, element: _Element) -> None:
        self.pieces += [element.whole, bytes(-len(element.whole) % 8)]

    def head(self, body: Bytes) -> tuple[int, Shape, str, _Elements]:
        parts = _Elements(body, self._order)
        flags = int(parts.numbers(2, {6: "u4"})[0][0])
        if flags & 0xFF == _OPAQUE:
            return flags, (1, 1), parts.word(), parts
        shape = values.checked_shape(parts.numbers(kinds={5: "i4", 6: "u4"})[0].tolist())
        return flags, shape, parts.word(), parts

    def matrix(self, element: _Element, depth: int) -> Finish:
        values.check_depth(depth)
        if element.kind != _MATRIX:
            raise _damaged("expected an array")
        if not element.body:
            return self._ready(np.empty((0, 0)))
        flags, shape, _, parts = self.head(element.body)
        kind = flags & 0xFF
        if kind == _CHAR:
            return self._ready(self._text(parts, shape))
        if kind == _CELL:
            self._begin(kind, shape)
            items = self._items(parts, math.prod(shape), depth)
            return lambda cell: values.cell(
                [finish(item) for finish, item in zip(items, cell.ravel("F"))], shape
            )
        if kind == _STRUCT:
            return self._struct(parts, shape, depth)
        if kind == _SPARSE or kind in _NUMERIC:
            return self._numeric(flags, shape, parts)
        if kind not in (_OBJECT, _HANDLE, _OPAQUE):
            raise _damaged(f"{kind} is no class of array")
        if kind == _OPAQUE:
            parts.next()
        self._reading.leave_out("function handle" if kind == _HANDLE else f"MATLAB {parts.word()}")
        return self._ready(None)

    def _items(self, parts: _Elements, count: int, depth: int) -> list[Finish]:
        return [self.matrix(parts.next(), depth + 1) for _ in range(count)]

    def _text(self, parts: _Elements, shape: Shape) -> Any:
        """Decoded here, since scipy garbles Octave's char matrices and refuses surrogate pairs."""
        units, _ = parts.numbers(kinds={1: "u1", 2: "u1", 4: "u2", **_UTF})
        if len(units) != math.prod(shape) and units.itemsize == 1:
            units = np.frombuffer(units.tobytes().decode().encode("utf-32-le"), "<u4")
        encoding = {1: "utf-8", 2: "utf-16-le", 4: "utf-32-le"}[units.itemsize]
        return values.text(
            units.astype(units.dtype.newbyteorder("<")).reshape(shape, order="F"), encoding, self._reading
        )

    def _struct(self, parts: _Elements, shape: Shape, depth: int) -> Finish:
        width, packed = int(parts.numbers(1, {5: "i4", 6: "u4"})[0][0]), bytes(parts.next().body)
        names = [
            packed[at : at + width].partition(b"\0")[0].decode()
            for at in range(0, len(packed), max(width, 1))
        ]
        # The fields follow one another as the items of a cell do.
        self._begin(_CELL, (len(names) * math.prod(shape), 1))
        items = self._items(parts, len(names) * math.prod(shape), depth)

        def finish(cell: Array) -> Any:
            done = [finish(item) for finish, item in zip(items, cell[:, 0])]
            return values.struct_array(
                {name: done[place :: len(names)] for place, name in enumerate(names)}, shape, self._reading
            )

        return finish

    def _numeric(self, flags: int, shape: Shape, parts: _Elements) -> Finish:
        kind, sides = flags & 0xFF, 2 if flags & _COMPLEX else 1
        dtype = np.dtype(bool if flags & _LOGICAL else _NUMERIC.get(kind, float))
        dtype = np.result_type(dtype, np.complex64) if flags & _COMPLEX else dtype
        first, element = parts.numbers()
        # Octave marks a logical sparse matrix as uint8, but it has the parts of a sparse one.
        if kind == _SPARSE or (flags & _LOGICAL and parts):
            return self._ready(self._sparse(first, parts, shape, dtype))
        if len(first) != math.prod(shape):
            raise _damaged(f"an array of size {shape} holds {len(first)} numbers")
        self._begin(flags & (0xFF | _COMPLEX), shape)
        self._keep(element)
        if sides == 2:
            self._keep(parts.numbers(len(first))[1])
        return lambda array: values.numbers(array.astype(dtype, copy=not array.flags.writeable))

    def _sparse(self, rows: Array, parts: _Elements, shape: Shape, dtype: np.dtype[Any]) -> Any:
        starts = parts.numbers(shape[1] + 1)[0].astype(np.int64)
        count = int(starts[-1])
        if dtype.kind == "b":
            entries = np.ones(len(rows[:count]), dtype=bool)
        else:
            entries = parts.numbers()[0][:count].astype(dtype)
            if dtype.kind == "c":
                entries.imag = parts.numbers()[0][:count]
        return values.sparse(entries, rows[:count].astype(np.int64), starts, shape)


def _unpacked(element: _Element, order: str, reading: Reading) -> _Element:
    if element.kind != _COMPRESSED:
        return element
    tag = zlib.decompressobj().decompress(element.body[:4096], 8)
    size = 8 + struct.unpack(order + "II", tag)[1]
    reading.unpack(size)
    stream = zlib.decompressobj()
    data = stream.decompress(element.body, size + 8)
    if not stream.eof:
        raise _damaged("a compressed variable is not of the size that it claims")
    return _Elements(data, order).next()


def _by_scipy(data: bytes, **options: Any) -> dict[str, Any]:
    from scipy.io import loadmat

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return dict(loadmat(io.BytesIO(data), **options))


def read_mat5(data: bytes, reading: Reading) -> dict[str, Any]:
    order = "<" if data[126:128] == b"IM" else ">"
    elements = _Elements(memoryview(data)[_HEADER_LENGTH:], order)
    header = b"MATLAB".ljust(124) + data[124:_HEADER_LENGTH]
    found = {}
    while elements:
        element = _unpacked(elements.next(), order, reading)
        walker = _Walker(order, reading)
        reading.variable = name = walker.head(element.body)[2]
        # The variable without a name holds the insides of MATLAB's objects.
        if name and reading.wants(name):
            finish = walker.matrix(element, 0)
            found[name] = finish(_by_scipy(b"".join([header, *walker.pieces]))["v"])
    return found


def read_mat4(data: bytes, reading: Reading) -> dict[str, Any]:
    found = {}
    for name, value in _by_scipy(data, chars_as_strings=False).items():
        reading.variable = name
        if is_sparse(value):
            entries = value.tocoo()
            order = np.argsort(entries.col, kind="stable")
            found[name] = values.sparse_from_entries(
                entries.data[order], entries.row[order], entries.col[order], value.shape, reading
            )
        elif value.dtype.kind == "U":
            found[name] = values.text(value.view(np.uint32).astype(np.uint8), "utf-8", reading)
        else:
            found[name] = values.numbers(value.astype(complex if value.dtype.kind == "c" else float))
    return found
