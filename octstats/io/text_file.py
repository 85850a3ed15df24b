"""The fields of a text file's lines, which every function that reads text starts from."""

import codecs
import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from .._arrays import Array
from .text_fields import Spelling, without_comment
from .text_layout import BLANKS, delimiter_of
from .values import Unreadable

Row = tuple[int, list[str]]
"""A line's number, and its fields."""

SAMPLE_LINES = 100
_MARKED = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_LINE = re.compile(rb"[^\r\n]*\r?\n?")
_DECIMAL_COMMA = r'(?:^|[;\t"]) *[-+]?\d*,{}\d+(?:[eE][-+]?\d+)? *(?:$|[;\t"])'


@dataclass(frozen=True)
class TextOptions:
    """None is to be found from the file."""

    delimiter: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header_lines: int | None = None
    has_names: bool | None = None
    encoding: str | None = None
    gaps: Sequence[str] = ()


@contextmanager
def undecodable_as_unreadable() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 10, 0) : error.end + 10]
        raise Unreadable(
            f"{near!r} is not {error.encoding}; give 'Encoding', such as 'windows-1252'"
        ) from None


class TextFile:
    def __init__(
        self, data: bytes, options: TextOptions, uncommented: Callable[[str], str] = without_comment
    ) -> None:
        codec = next((_MARKED[bom] for bom in _MARKED if data.startswith(bom)), options.encoding)
        self.data = data.decode(codec).encode() if codec else data
        """As UTF-8, which pandas reads fastest."""
        self.options, self.uncommented = options, uncommented
        declared = re.match(rb'"?sep=([\t -~])"?[,;\t]*[\r\n]', self.data)
        self.skipped = max(options.header_lines or 0, bool(declared))
        sample = list(islice(filter(str.strip, map(uncommented, self.lines(self.skipped))), SAMPLE_LINES))
        if "\0" in "".join(sample):
            raise Unreadable(
                "it is no MAT file or Octave file, and has NUL bytes; for UTF-16, give 'Encoding'"
            )
        self.ends_rows = False
        delimiter = options.delimiter or (declared and declared[1].decode())
        if sample and not delimiter:
            # In Octave's own notation a semicolon ends a row.
            bare = [line.rstrip().removesuffix(";") + "\n" for line in sample]
            self.ends_rows = ";" in "".join(sample) and ";" not in "".join(bare)
            trial = Spelling(options.decimal or ".", None, options.gaps)
            delimiter = delimiter_of(bare if self.ends_rows else sample, trial)
        self.delimiter: str = delimiter or ","
        self.spelling = Spelling(options.decimal or self._decimal(), options.thousands, options.gaps)

    def _decimal(self) -> str:
        if self.options.thousands in (".", ","):
            return "," if self.options.thousands == "." else "."
        if self.delimiter not in ";\t" or b"," not in self.data:
            return "."
        # Beside tabs, 1,234 may as well be English.
        pattern = re.compile(_DECIMAL_COMMA.format("" if self.delimiter == ";" else r"(?!\d{3}\b)"))
        return "," if any(map(pattern.search, self.lines(self.skipped))) else "."

    def stream(self, skipped: int) -> io.BytesIO:
        """The bytes after that many lines."""
        stream = io.BytesIO(self.data)
        stream.seek(sum(len(line[0]) for line in islice(_LINE.finditer(self.data), skipped)))
        return stream

    def lines(self, skipped: int) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.stream(skipped), "utf-8")

    def rows(self, skipped: int) -> Iterator[Row]:
        """Every row but blank lines and comments."""
        lines: Iterator[str] = map(self.uncommented, self.lines(skipped))
        if self.ends_rows:
            lines = (line.rstrip().removesuffix(";") for line in lines)
        if self.delimiter == BLANKS:
            lines = (line.replace("\t", BLANKS).strip() for line in lines)
        blank = " \n" if self.delimiter == "\t" else " \t\n"
        reader = csv.reader(
            (line if line.strip(blank) else "\n" for line in lines),
            delimiter=self.delimiter,
            skipinitialspace=True,
        )
        return ((skipped + reader.line_num, fields) for fields in reader if fields)

    def region(self, rows: slice, columns: slice) -> bytes:
        """These lines and fields, counting from 0, as a file of their own."""
        text = io.StringIO()
        within = takewhile(lambda row: row[0] <= (rows.stop or row[0]), self.rows(rows.start))
        csv.writer(text, delimiter=self.delimiter).writerows(fields[columns] for _, fields in within)
        return b"\n" * min(rows.start, len(self.data)) + text.getvalue().encode()  # lines keep their numbers

    def plain_numbers(self, skipped: int) -> Array | None:
        """The matrix, at the speed of C, if every field is a plain number."""
        lines: Iterator[str] = self.lines(skipped)
        if self.spelling.decimal != ".":
            lines = map(self.spelling.with_points, lines)
        if self.options.gaps or self.spelling.decimal == self.delimiter:
            return None
        delimiter = None if self.delimiter == BLANKS else self.delimiter
        try:
            with warnings.catch_warnings(action="ignore"):  # of a file without rows
                return np.loadtxt(lines, delimiter=delimiter, comments=None, quotechar='"', ndmin=2)
        except ValueError:
            return None
