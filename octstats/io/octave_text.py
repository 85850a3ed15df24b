"""Octave's text format, which a plain `save` writes."""

import math
import re
from codecs import BOM_UTF8
from typing import Any

import numpy as np

from .._arrays import Array
from . import values
from .octave_file import Dtype, OctaveReader
from .values import Reading, Shape, Unreadable

_COMMENTS = re.compile(rb"(?:\s++|[#%](?! *(?:name|type):)[^\n]*+\n)*+")
_HEADER = re.compile(_COMMENTS.pattern + rb"[#%] *name: *+([^\n]*+)\n[#%] *type: *+(?:global )?([^\n]*+)\n")
_KEYWORD = re.compile(rb"\s*+[#%] *+(\w++): *+([^\n]*+)\n")
_SIGNATURE = re.compile(rb"(?m)^[#%] *+(?:name:.*+\n[#%] *+type:|type:.*+\n[#%] *+(?:rows|ndims):)")
_LINE = re.compile(rb"([^\n]*+)\n")
_COMPLEX_MARKS = bytes.maketrans(b"(,)", b"   ")


def is_octave_text(data: bytes) -> bool:
    return _SIGNATURE.search(data[: 2**16].removeprefix(BOM_UTF8)) is not None


class TextReader(OctaveReader):
    def __init__(self, data: bytes, reading: Reading) -> None:
        data = data.removeprefix(BOM_UTF8)
        if data[: data.find(b"\n")].endswith(b"\r"):
            data = data.replace(b"\r\n", b"\n")
        super().__init__(data, 0, reading)
        self._mark = b"%" if data.lstrip().startswith(b"%") else b"#"

    def _match(self, pattern: re.Pattern[bytes], expected: str) -> re.Match[bytes]:
        found = pattern.match(self.data, self.position)
        if found is None:
            raise self._damaged(expected)
        self.position = found.end()
        return found

    def _damaged(self, expected: str) -> Unreadable:
        line = self.data.count(b"\n", 0, self.position) + 1
        return Unreadable(f"it is truncated or damaged: expected {expected} near line {line}")

    def _keyword(self, name: str) -> str | None:
        """The value of a `# name: value` line, if that comes next."""
        found = _KEYWORD.match(self.data, self.position)
        if found is None or found[1] != name.encode():
            return None
        self.position = found.end()
        return found[2].decode(errors="replace").strip()

    def _count(self, name: str) -> int | None:
        word = self._keyword(name)
        if word is not None and not re.fullmatch("[0-9]{1,18}", word):
            raise self._damaged(f"a count after '{name}:'")
        return None if word is None else int(word)

    def _required(self, name: str) -> int:
        count = self._count(name)
        if count is None:
            raise self._damaged(f"'# {name}:'")
        return count

    def _dimensions(self) -> Shape | None:
        count = self._count("ndims")
        if count is None:
            return None
        return values.checked_shape(
            self._parsed(self._match(_LINE, "sizes")[1], count, np.dtype(np.int64)).tolist()
        )

    def _parsed(self, block: bytes, count: int, dtype: Dtype) -> Array:
        if dtype.kind == "c":
            return self._parsed(
                block.translate(_COMPLEX_MARKS), 2 * count, np.dtype(dtype.char.lower())
            ).view(dtype)
        words = block.replace(b"NA", b"nan").split()
        if len(words) != count:
            raise self._damaged(f"{count} numbers for {self.reading.variable}, not {len(words)},")
        try:
            if dtype.kind == "f":
                with np.errstate(over="ignore"):
                    return np.fromiter(map(float, words), dtype, count)
            whole = list(map(int, words))
            low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
            # numpy 1.26 would wrap a number that does not fit.
            if whole and not low <= min(whole) <= max(whole) <= high:
                raise OverflowError
            return np.array(whole, dtype)
        except (ValueError, OverflowError):
            raise self._damaged(f"only {dtype} numbers for {self.reading.variable}") from None

    def _block(self) -> bytes:
        end = self.data.find(self._mark, self.position)
        block = bytes(self.take((len(self.data) if end < 0 else end) - self.position))
        if block and not block.endswith(b"\n"):
            raise self._damaged("the end of a line")
        return block

    def at_end(self) -> bool:
        self._match(_COMMENTS, "")
        return self.position == len(self.data)

    def header(self) -> tuple[str, str]:
        name, kind = self._match(_HEADER, "'# name:' and '# type:'").groups()
        return name.decode(errors="replace").strip(), kind.decode(errors="replace").strip()

    def shape(self) -> Shape:
        return self._dimensions() or self.diagonal_shape()

    def struct_shape(self) -> Shape:
        return self._dimensions() or (1, 1)

    def diagonal_shape(self) -> Shape:
        return values.checked_shape([self._required("rows"), self._required("columns")])

    def field_count(self) -> int:
        self._dimensions()
        return self._required("length")

    def class_name(self) -> str:
        return self._keyword("classname") or ""

    def elements(self, count: int, dtype: Dtype) -> Array:
        return self._parsed(self._block(), count, dtype)

    def matrix(self, dtype: Dtype) -> Array:
        by_column = self._dimensions()
        shape = by_column or self.diagonal_shape()
        return self.elements(math.prod(shape), dtype).reshape(shape, order="F" if by_column else "C")

    def _string(self, length: int) -> bytes:
        string = bytes(self.take(length))
        if bytes(self.take(1)) != b"\n":
            raise self._damaged(f"a string of {length} bytes")
        return string

    def characters(self) -> Array:
        if shape := self._dimensions():
            return np.frombuffer(self._string(math.prod(shape)), np.uint8).reshape(shape, order="F")
        rows = [self._string(self._required("length")) for _ in range(self._required("elements"))]
        if len(set(map(len, rows))) > 1:
            raise self._damaged("strings of one length")
        return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), len(rows[0]) if rows else 0)

    def sparse(self, dtype: Dtype) -> Any:
        count, shape = self._required("nnz"), self.diagonal_shape()
        width = 4 if dtype.kind == "c" else 3
        table = self._parsed(self._block().translate(_COMPLEX_MARKS), count * width, np.dtype(float)).reshape(
            count, width
        )
        places = table[:, :2] - 1
        if not ((places == np.floor(places)) & (places >= 0) & (places < shape)).all():
            raise self._damaged(f"rows and columns within the size of {self.reading.variable}")
        entries = table[:, 2:].copy().view(complex if width == 4 else float)[:, 0]
        rows, columns = places.astype(np.int64).T
        return values.sparse_from_entries(
            entries != 0 if dtype.kind == "b" else entries, rows.copy(), columns, shape, self.reading
        )

    def range_ends(self) -> list[float]:
        self._match(_LINE, "a range")
        return list(self.elements(3, np.dtype(float)).tolist())

    def permutation(self) -> tuple[Array, bool]:
        size, orientation = self._required("size"), self._keyword("orient")
        if orientation not in ("c", "r"):
            raise self._damaged("'# orient:'")
        return self.elements(size, np.dtype(np.int64)) - 1, orientation == "c"

    def skip_handle(self, depth: int) -> None:
        *_, subtype = map(self._keyword, ("octaveroot", "path", "subtype"))
        if self._match(_LINE, "a function")[1] == b"@<anonymous>":
            self._match(_LINE, "a function")
            for _ in range(self._count("length") or 0):
                self.entry(depth)
        elif subtype == "scopedfunction":
            self.cell_items(depth)

    def skip_unknown(self, kind: str) -> None:
        # A blank line ends a value; a name without one before it would be a part of this value.
        end = self.data.find(b"\n" + self._mark + b" name:", self.position - 1)
        rest = self.data[self.position - 1 : None if end < 0 else end + 1]
        if not rest.endswith(b"\n\n"):
            super().skip_unknown(kind)
        self.position += len(rest) - 1
