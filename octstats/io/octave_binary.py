"""Octave's binary format, which `save -binary` writes."""

import math
import struct
from typing import Any, Literal

import numpy as np

from .._arrays import Array
from . import values
from .octave_file import Dtype, OctaveReader
from .values import Reading, Shape, Unreadable

MAGIC = (b"Octave-1-L", b"Octave-1-B")
_STORED_AS = ("u1", "u2", "u4", "i1", "i2", "i4", "f4", "f8", "u8", "i8")
_TYPE_BY_NAME = 255


class BinaryReader(OctaveReader):
    def __init__(self, data: bytes, reading: Reading) -> None:
        super().__init__(data, len(MAGIC[0]), reading)
        self._order: Literal["<", ">"] = "<" if data.startswith(MAGIC[0]) else ">"
        self._byte()

    def _byte(self) -> int:
        return self.take(1)[0]

    def _integer(self) -> int:
        return self._integers(1)[0]

    def _integers(self, count: int) -> tuple[int, ...]:
        return struct.unpack(f"{self._order}{count}i", self.take(4 * count))

    def _word(self) -> str:
        return str(self.take(self._integer()), errors="replace")

    def _raw(self, count: int, stored: Dtype | str) -> Array:
        dtype = np.dtype(stored).newbyteorder(self._order)
        return np.frombuffer(self.take(count * dtype.itemsize), dtype)

    def at_end(self) -> bool:
        return self.position == len(self.data)

    def header(self) -> tuple[str, str]:
        name, _documentation, _is_global = self._word(), self._word(), self._byte()
        if self._byte() != _TYPE_BY_NAME:
            raise Unreadable(f"it is damaged: {name[:40]!r} has no type")
        return name, self._word()

    def shape(self) -> Shape:
        return values.checked_shape(self._integers(min(-self._integer(), 99)))

    struct_shape = shape

    def diagonal_shape(self) -> Shape:
        return values.checked_shape(self._integers(2))

    def field_count(self) -> int:
        count = self._integer()
        if count < 0:
            raise self.cut_short()
        return count

    def class_name(self) -> str:
        return self._word()

    def elements(self, count: int, dtype: Dtype) -> Array:
        if dtype.kind in "iub":
            return self._raw(count, "u1" if dtype.kind == "b" else dtype).astype(dtype)
        stored = self._byte()
        if stored >= len(_STORED_AS):
            raise Unreadable(f"it is damaged: the numbers of {self.reading.variable} are of no known kind")
        with np.errstate(all="ignore"):
            return (
                self._raw(count * (2 if dtype.kind == "c" else 1), _STORED_AS[stored])
                .astype(dtype.char.lower())
                .view(dtype)
            )

    def matrix(self, dtype: Dtype) -> Array:
        shape = self.shape()
        return self.elements(math.prod(shape), dtype).reshape(shape, order="F")

    def characters(self) -> Array:
        shape = self.shape()
        return np.frombuffer(self.take(math.prod(shape)), np.uint8).reshape(shape, order="F")

    def sparse(self, dtype: Dtype) -> Any:
        shape, count = self.shape(), self._integer()
        starts, rows = (self.elements(length, np.dtype(np.int32)) for length in (shape[1] + 1, count))
        return values.sparse(self.elements(count, dtype), rows, starts, shape)

    def range_ends(self) -> list[float]:
        return list(self.elements(3, np.dtype(float)).tolist())

    def permutation(self) -> tuple[Array, bool]:
        size, by_column = self._integer(), self._byte()
        return self._raw(size, "i8"), bool(by_column)

    def skip_handle(self, depth: int) -> None:
        name = self._word()
        if name.startswith("@<anonymous>"):
            self._word()
            captured = name.partition(" ")[2]
            for _ in range(int(captured) if captured.isdecimal() and len(captured) < 10 else 0):
                self.entry(depth)
        elif "@<scopedfunction>" in name:
            self.cell_items(depth)
