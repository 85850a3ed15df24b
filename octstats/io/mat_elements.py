"""The tagged elements that MAT files of versions 5 to 7 are made of."""

import struct
import zlib

import numpy as np

from .._arrays import Array
from . import values
from .values import Reading, Shape, Unreadable

_MATRIX, _COMPRESSED = 14, 15
_STORED = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
CHARACTERS = {1: "u1", 2: "u1", 4: "u2", 16: "u1", 17: "u2", 18: "u4"}
CELL, STRUCT, OBJECT, CHAR, SPARSE, HANDLE, OPAQUE = 1, 2, 3, 4, 5, 16, 17


def damaged(what: str) -> Unreadable:
    return Unreadable(f"it is truncated or damaged: {what}")


class Elements:
    """A run of tagged elements, each checked to lie within the data."""

    def __init__(self, data: bytes | memoryview, order: str) -> None:
        self.data, self.order, self.position = memoryview(data), order, 0

    def __bool__(self) -> bool:
        return self.position < len(self.data)

    def next(self) -> tuple[int, memoryview]:
        at = self.position
        if at + 8 > len(self.data):
            raise damaged("it holds less than it claims")
        kind, size = struct.unpack_from(self.order + "II", self.data, at)
        start, end = at + 8, at + 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        if kind >> 16:
            kind, size, start, end = kind & 0xFFFF, kind >> 16, at + 4, at + 8
        if start + size > end or start + size > len(self.data):
            raise damaged("it holds less than it claims")
        self.position = end
        return kind, self.data[start : start + size]

    def enter_array(self) -> int:
        """Step over the tag of an array, and return where it claims to end.

        Octave claims too much for a char matrix of 3 or 4 characters, and so for whatever holds one.
        """
        kind, size = struct.unpack_from(self.order + "II", self.data, self.position)
        if kind != _MATRIX:
            raise damaged("expected an array")
        self.position += 8
        return int(self.position + size)

    def skip_to(self, end: int) -> None:
        if not self.position - 8 < end <= len(self.data):
            raise damaged("it holds less than it claims")
        self.position = max(end, self.position)

    def next_name(self) -> str:
        start = self.position
        self.enter_array()
        name = self.head()[2]
        self.position = start
        return name

    def numbers(self, kinds: dict[int, str] = _STORED) -> Array:
        kind, body = self.next()
        if kind not in kinds:
            raise damaged(f"{kind} is no type of number")
        return np.frombuffer(body, self.order + kinds[kind])

    def integers(self) -> tuple[int, ...]:
        body = self.next()[1][:256]
        return struct.unpack(f"{self.order}{len(body) // 4}i", body)

    def word(self) -> str:
        return str(self.next()[1], errors="replace")

    def head(self) -> tuple[int, Shape, str]:
        """The flags, the size and the name of an array."""
        flags = self.integers()[0]
        return (
            flags,
            (1, 1) if flags & 0xFF == OPAQUE else values.checked_shape(self.integers()),
            self.word(),
        )

    def next_variable(self, reading: Reading) -> "Elements":
        """These same elements, or those of the compressed one that comes next."""
        if struct.unpack_from(self.order + "I", self.data, self.position)[0] != _COMPRESSED:
            return self
        packed = self.next()[1]
        size = 8 + struct.unpack(self.order + "II", zlib.decompressobj().decompress(packed[:4096], 8))[1]
        reading.unpack(size)
        stream = zlib.decompressobj()
        data = stream.decompress(packed, size + 8)
        if not stream.eof:
            raise damaged("a compressed variable is not of the size that it claims")
        return Elements(data, self.order)
