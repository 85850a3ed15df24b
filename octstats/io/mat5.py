"""MAT files of versions 4 to 7.

scipy reads the numeric arrays. It trusts the sizes and types that a file claims, drops what tells a logical
from a uint8, and misreads Octave's accented char matrices and logical sparse ones. So each variable is first
walked: that checks it, hands scipy only what it reads safely, and yields a function that puts scipy's arrays
in their places.
"""

import io
import math
import struct
import warnings
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays import Array
from .._core.data import is_sparse
from . import values
from .values import Reading, Shape, Unreadable

Finish = Callable[[Any], Any]
Bytes = bytes | memoryview

_HEADER_LENGTH = 128
_MATRIX, _COMPRESSED = 14, 15
_STORED = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_CHARACTER_BYTES = {1: 1, 2: 1, 4: 2, 16: 1, 17: 2, 18: 4}
_CHARACTERS = {stored: f"u{width}" for stored, width in _CHARACTER_BYTES.items()}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _HANDLE, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_NUMERIC = dict(enumerate(("f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"), 6))
_COMPLEX, _LOGICAL = 0x800, 0x200
_LABEL_HEAD = {order: struct.Struct(order + "II12s4x12sI8sII") for order in "<>"}
# The tag, the flags, the sizes up to the number of columns, and the empty name of one row of characters.
_CHAR_ROW = {
    order: (
        _MATRIX,
        *(struct.pack(f"{order}{len(words)}I", *words) for words in ((6, 8, _CHAR), (5, 8, 1), (1, 0))),
    )
    for order in "<>"
}


def is_mat5(data: bytes) -> bool:
    return data[124:128] in (b"\x00\x01IM", b"\x01\x00MI")


def _damaged(what: str) -> Unreadable:
    return Unreadable(f"it is truncated or damaged: {what}")


def _encoding(width: int, order: str) -> str:
    return "utf-8" if width == 1 else f"utf-{8 * width}-{'le' if order == '<' else 'be'}"


class _Elements:
    """A run of tagged elements, each checked to lie within the data."""

    def __init__(self, data: Bytes, order: str) -> None:
        self._data, self._order, self.position = memoryview(data), order, 0

    def __bool__(self) -> bool:
        return self.position < len(self._data)

    def next(self) -> tuple[int, memoryview]:
        at = self.position
        if at + 8 > len(self._data):
            raise _damaged("it holds less than it claims")
        kind, size = struct.unpack_from(self._order + "II", self._data, at)
        start, end = at + 8, at + 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        if kind >> 16:
            kind, size, start, end = kind & 0xFFFF, kind >> 16, at + 4, at + 8
        if start + size > end or start + size > len(self._data):
            raise _damaged("it holds less than it claims")
        self.position = end
        return kind, self._data[start : start + size]

    def enter_array(self) -> int:
        """Step over the tag of an array, and return where it claims to end.

        Octave claims too much for a char matrix of 3 or 4 characters, and so for whatever holds one.
        """
        kind, size = struct.unpack_from(self._order + "II", self._data, self.position)
        if kind != _MATRIX:
            raise _damaged("expected an array")
        self.position += 8
        return int(self.position + size)

    def skip_to(self, end: int) -> None:
        if not self.position - 8 < end <= len(self._data):
            raise _damaged("it holds less than it claims")
        self.position = max(end, self.position)

    def next_is_compressed(self) -> bool:
        return bool(struct.unpack_from(self._order + "I", self._data, self.position)[0] == _COMPRESSED)

    def next_name(self) -> str:
        start = self.position
        self.enter_array()
        name = self.head()[2]
        self.position = start
        return name

    def numbers(self, kinds: dict[int, str] = _STORED) -> tuple[int, Array]:
        kind, body = self.next()
        if kind not in kinds:
            raise _damaged(f"{kind} is no type of number")
        return kind, np.frombuffer(body, self._order + kinds[kind])

    def integers(self) -> tuple[int, ...]:
        body = self.next()[1][:256]
        return struct.unpack(f"{self._order}{len(body) // 4}i", body)

    def word(self) -> str:
        return str(self.next()[1], errors="replace")

    def labels(self, most: int) -> list[str]:
        """The run of one-row strings that comes next. Labels come in thousands, so this is quick."""
        data, at, unpack = self._data, self.position, _LABEL_HEAD[self._order].unpack_from
        char_row, length = _CHAR_ROW[self._order], len(data)
        labels: list[memoryview] = []
        width = 0
        while len(labels) < most and at + 56 <= length:
            tag, claimed, flags, sizes, columns, name, stored, size = unpack(data, at)
            if stored >> 16:
                stored, size, start, end = stored & 0xFFFF, stored >> 16, at + 52, at + 56
            else:
                start, end = at + 56, at + 56 + size + -size % 8
            if (tag, flags, sizes, name) != char_row or not (claimed and start + size <= end <= length):
                break
            width = width or _CHARACTER_BYTES.get(stored, 0)
            if _CHARACTER_BYTES.get(stored) != width or size != width * columns:
                break
            labels.append(data[start : start + size])
            at = end
        self.position = at
        return values.strings(labels, _encoding(width, self._order)) if labels else []

    def head(self) -> tuple[int, Shape, str]:
        """The flags, the size and the name of an array."""
        flags = self.integers()[0]
        return (
            flags,
            (1, 1) if flags & 0xFF == _OPAQUE else values.checked_shape(self.integers()),
            self.word(),
        )


class _Walker:
    def __init__(self, order: str, reading: Reading) -> None:
        self._order, self._reading = order, reading
        self._pieces: list[Bytes] = []
        self._arrays = 0

    def finished(self, finish: Finish) -> Any:
        if not self._arrays:
            return finish(())
        header = b"MATLAB".ljust(124) + struct.pack(self._order + "HH", 0x100, 0x4D49)
        cell = _by_scipy(b"".join([header, self._head(_CELL, (self._arrays, 1)), *self._pieces]))["v"]
        return finish(cell[:, 0])

    def _pack(self, *words: int) -> bytes:
        return struct.pack(f"{self._order}{len(words)}I", *words)

    def _head(self, flags: int, shape: Shape) -> bytes:
        # Of the size of an array scipy asks only whether it is 0.
        sizes = self._pack(5, 4 * len(shape), *shape, *[0] * (len(shape) % 2))
        return self._pack(_MATRIX, 2**32 - 1, 6, 8, flags, 0) + sizes + self._pack(0x10001) + b"v\0\0\0"

    def walk(self, parts: _Elements, depth: int) -> Finish:
        values.check_depth(depth)
        end = parts.enter_array()
        if end == parts.position:
            return _ready(np.empty((0, 0)))
        flags, shape, _ = parts.head()
        kind = flags & 0xFF
        if kind == _CHAR:
            return _ready(self._text(parts, shape))
        if kind == _CELL:
            items = self._items(parts, math.prod(shape), depth)
            return lambda arrays: values.cell(items(arrays), shape)
        if kind == _STRUCT:
            return self._struct(parts, shape, depth)
        if kind == _SPARSE or kind in _NUMERIC:
            return self._numeric(flags, shape, parts, end)
        if kind not in (_OBJECT, _HANDLE, _OPAQUE):
            raise _damaged(f"{kind} is no class of array")
        if kind == _OPAQUE:
            parts.next()
        self._reading.leave_out("function handle" if kind == _HANDLE else f"MATLAB {parts.word()}")
        parts.skip_to(end)
        return _ready(None)

    def _items(self, parts: _Elements, count: int, depth: int) -> Finish:
        items: list[str | Finish] = []
        while len(items) < count:
            values.check_depth(depth + 1)
            items += parts.labels(count - len(items)) or [self.walk(parts, depth + 1)]
        return lambda arrays: [item if isinstance(item, str) else item(arrays) for item in items]

    def _text(self, parts: _Elements, shape: Shape) -> Any:
        units = parts.numbers(_CHARACTERS)[1]
        if not len(units) and shape == (1, 1):
            return " "  # as some writers store a blank
        if len(units) != math.prod(shape) and units.itemsize == 1:
            units = np.frombuffer(units.tobytes().decode().encode("utf-32-le"), "<u4").astype(
                self._order + "u4"
            )
        return values.text(
            units.reshape(shape, order="F"), _encoding(units.itemsize, self._order), self._reading
        )

    def _struct(self, parts: _Elements, shape: Shape, depth: int) -> Finish:
        width, packed = max(parts.integers()[0], 1), bytes(parts.next()[1])
        names = [packed[at : at + width].partition(b"\0")[0].decode() for at in range(0, len(packed), width)]
        items = self._items(parts, len(names) * math.prod(shape), depth)

        def finish(arrays: Any) -> Any:
            done = items(arrays)
            return values.struct_array(
                {name: done[place :: len(names)] for place, name in enumerate(names)}, shape, self._reading
            )

        return finish

    def _numeric(self, flags: int, shape: Shape, parts: _Elements, end: int) -> Finish:
        kind = flags & 0xFF
        dtype = np.dtype(bool if flags & _LOGICAL else _NUMERIC.get(kind, float))
        dtype = np.result_type(dtype, np.complex64) if flags & _COMPLEX else dtype
        sides = [parts.numbers()]
        # Octave marks a logical sparse matrix as uint8, but it has the parts of a sparse one.
        if kind == _SPARSE or (flags & _LOGICAL and parts.position < end):
            return _ready(_sparse(sides[0][1], parts, shape, dtype))
        self._pieces.append(self._head(flags & (0xFF | _COMPLEX), shape))
        for stored, side in [*sides, parts.numbers()] if flags & _COMPLEX else sides:
            if len(side) != math.prod(shape):
                raise _damaged(f"an array of size {shape} holds {len(side)} numbers")
            if side.dtype.kind == "f" and dtype.kind in "iu":
                raise _damaged("an array of integers holds fractions")
            self._pieces += [self._pack(stored, side.nbytes), side.data, bytes(-side.nbytes % 8)]
        place = self._arrays
        self._arrays += 1
        return lambda arrays: values.numbers(
            arrays[place].astype(dtype, copy=not arrays[place].flags.writeable)
        )


def _ready(value: Any) -> Finish:
    return lambda _: value


def _sparse(rows: Array, parts: _Elements, shape: Shape, dtype: np.dtype[Any]) -> Any:
    starts = parts.numbers()[1]
    if "f" in (rows.dtype.kind, starts.dtype.kind):
        raise _damaged("the indices of a sparse matrix are not whole numbers")
    count = int(starts[-1])
    if dtype.kind == "b":
        # MATLAB writes these as bytes under the tag of doubles.
        parts.next()
        entries = np.ones(len(rows[:count]), dtype=bool)
    else:
        entries = parts.numbers()[1][:count].astype(dtype)
        if dtype.kind == "c":
            entries.imag = parts.numbers()[1][:count]
    return values.sparse(entries, rows[:count].astype(np.int64), starts.astype(np.int64), shape)


def _unpacked(packed: memoryview, order: str, reading: Reading) -> _Elements:
    size = 8 + struct.unpack(order + "II", zlib.decompressobj().decompress(packed[:4096], 8))[1]
    reading.unpack(size)
    stream = zlib.decompressobj()
    data = stream.decompress(packed, size + 8)
    if not stream.eof:
        raise _damaged("a compressed variable is not of the size that it claims")
    return _Elements(data, order)


def _by_scipy(data: bytes, **options: Any) -> dict[str, Any]:
    from scipy.io import loadmat

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return dict(loadmat(io.BytesIO(data), **options))


def read_mat5(data: bytes, reading: Reading) -> dict[str, Any]:
    order = "<" if data[126:128] == b"IM" else ">"
    elements = _Elements(memoryview(data)[_HEADER_LENGTH:], order)
    found = {}
    while elements:
        parts = _unpacked(elements.next()[1], order, reading) if elements.next_is_compressed() else elements
        reading.variable = name = parts.next_name()
        walker = _Walker(order, reading)
        finish = walker.walk(parts, 0)
        # The variable without a name holds the insides of MATLAB's objects.
        if name and reading.wants(name):
            found[name] = walker.finished(finish)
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
