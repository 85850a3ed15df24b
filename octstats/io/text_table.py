"""A text file as a table: its header, its rows, and its matrix of numbers.

What could be read in two ways is refused, with the option that settles it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, takewhile

import numpy as np

from .._arrays import Array
from .text_fields import why_no_number, without_comment
from .text_file import SAMPLE_LINES, Row, TextFile, TextOptions
from .text_layout import BLANKS, heading, width_of
from .values import Reading, Unreadable

# 1,5 2,5 or 2,05 or -0,5: nobody writes separate numbers so.
_NO_SEPARATING_COMMA = re.compile(
    r"(?=[-+.,\d\s]*$)(?=.*\d,\d).*\d[ \t]+[-+.\d]|\s*(?:[-+]?\d+,0\d+(?:\.\d*)?|-0,\d+)\s*$"
)
_TITLE_FIELDS, _ROWS_BELOW = 100, 5
_FIRST_NAME = re.compile(r"0|(19|20)\d\d")
_PAIR = re.compile(r"-?\d+,\d+")
_FIGURES = re.compile(r"[\W_]*+\d[\W\d_]*")


def _first(rows: Iterator[Row]) -> list[Row]:
    """Enough rows to get past any title, and a few more."""
    sample, filled = [], 0
    for row in rows:
        sample.append(row)
        filled += len(row[1]) - row[1].count("")
        if filled > _TITLE_FIELDS or len(sample) == SAMPLE_LINES:
            break
    return [*sample, *islice(rows, max(len(sample), _ROWS_BELOW))]


def _could_be_names(rows: Sequence[Row]) -> bool:
    """Whether only the first row counts up from 0, as pandas names columns, or through years."""
    first, *below = [fields if fields[0].isdecimal() else fields[1:] for _, fields in rows[:2]] or [[]]

    def counts_up(row: list[str]) -> bool:
        return all(map(str.isdecimal, row)) and bool((np.diff(list(map(float, row))) == 1).all())

    is_long = bool(below) and len(rows[0][1]) > 2
    return is_long and bool(_FIRST_NAME.fullmatch(first[0])) and counts_up(first) and not counts_up(below[0])


class TextTable(TextFile):
    """Rows of one width, perhaps below a title and the names of the columns."""

    def __init__(
        self,
        data: bytes,
        options: TextOptions,
        reading: Reading,
        uncommented: Callable[[str], str] = without_comment,
    ) -> None:
        super().__init__(data, options, uncommented)
        self.notes = reading.notes
        self.path = reading.source[0] if reading.source and reading.source[1] is self.data else None
        """The file, if `data` is just what it holds."""
        sample = _first(self.rows(self.skipped))
        if not sample:
            raise Unreadable("it holds no numbers or labels")
        # 12 % and 2021-01-03 are no numbers, but no names either.
        kinds = [
            ["number" if _FIGURES.fullmatch(field) else self.spelling.kind(field) for field in fields]
            for _, fields in sample
        ]
        self.width = width_of(kinds)
        self._fill_header(sample, kinds)
        count, header = self._heading(sample, kinds)
        self.names = [] if header is None else [name.strip() for name in sample[header][1]]
        self.width = max([self.width, *(place + 1 for place, name in enumerate(self.names) if name)])
        self.sample = sample[count:]
        self.skipped = sample[count - 1][0] if count else self.skipped
        # Comments before the first row would otherwise keep the quick readers out.
        self.comments = list(
            takewhile(lambda line: not uncommented(line).strip(" \n"), self.lines(self.skipped))
        )
        self.skipped += len(self.comments)
        self.dangles = self.width > 1 and not any(
            "".join(fields[self.width - 1 :]).strip() for _, fields in [(0, self.names), *self.sample]
        )
        """Whether the last column may be only the result of a delimiter that ends each line."""
        if self.delimiter == "," and not (self.names or options.delimiter or options.decimal):
            self._refuse_decimal_commas()
        if self.width == 1 and re.search(r"\n *\n *\S", self.lines(self.skipped).read()):
            self.notes.append("a blank line is skipped, though in a single column it may stand for a gap")

    def _fill_header(self, sample: Sequence[Row], kinds: list[list[str]]) -> None:
        """Give a header that is one field short its empty name."""
        if len(sample) < 2 or kinds[0] != ["text"] * (self.width - 1) or set(kinds[1]) <= {"text", "gap"}:
            return
        if all(row[self.width - 1 :] == ["gap"] for row in kinds[1:]):  # a delimiter ends each row
            place = self.width
        elif (
            self.width > 2
            and len(kinds[1]) == self.width
            and (kinds[1][0] == "text" or self.stream(sample[1][0] - 1).read(1) == b'"')
        ):
            place = 0  # as R's write.table puts row names
        else:
            return
        sample[0][1].insert(place, "")
        kinds[0].insert(place, "gap")

    def _heading(self, sample: Sequence[Row], kinds: list[list[str]]) -> tuple[int, int | None]:
        """How many rows are no data, and which of them has the names."""
        count, headers = heading(kinds, self.width)
        has_names = self.options.has_names
        if self.options.header_lines is not None:
            first = next((place for place, row in enumerate(kinds) if set(row) != {"gap"}), 0)
            has_names = first in headers if has_names is None else has_names
            return (first + 1, first) if has_names else (0, None)
        for (line, fields), row in zip(sample[:count], kinds):
            if row.count("number") > max(row.count("text"), 1):  # no title, but another table
                raise self._ragged(line, fields, sample[count:])
        if has_names is not None:
            place = headers[0] if headers else min(count, len(sample) - 1)
            return (place + 1, place) if has_names else (place, None)
        if len(headers) > 1:
            lines = " or line ".join(str(sample[place][0]) for place in headers[:2])
            raise Unreadable(f"line {lines} may name the columns; give 'NumHeaderLines', the lines to skip")
        if headers:
            # A label that comes again in its column is no name.
            names, rest = sample[count - 1][1], [fields for _, fields in sample[count:]]
            recurs = any(name == field != "" for fields in rest for name, field in zip(names, fields))
            only_text = all("number" not in row for row in kinds[count:])
            return (count - 1, None) if only_text and recurs else (count, count - 1)
        if count and self.delimiter != BLANKS and "text" in kinds[count - 1]:
            line, title = sample[count - 1]
            if self._are_pairs(sample[count:]) or kinds[count - 1].count("text") > 1:
                raise Unreadable(
                    f"line {line} has {len(title)} names but the rows have {self.width} fields; give "
                    "'NumHeaderLines' to skip it, or 'DecimalSeparator' if the commas are decimal commas"
                )
        if _could_be_names(sample[count:]):
            self.notes.append(
                f"line {sample[count][0]} is read as data; if its numbers name the columns, give "
                "'ReadVariableNames' to readtable, or 'NumHeaderLines' to readmatrix"
            )
        return count, None

    def _are_pairs(self, rows: Sequence[Row]) -> bool:
        return all(_PAIR.fullmatch(self.delimiter.join(fields)) for _, fields in rows)

    def _refuse_decimal_commas(self) -> None:
        lines = enumerate(map(self.uncommented, self.lines(self.skipped)), self.skipped + 1)
        for number, line in islice(lines, None if self._are_pairs(self.sample) else SAMPLE_LINES):
            if _NO_SEPARATING_COMMA.match(line):
                raise Unreadable(
                    f"line {number}: {line.strip()[:40]!r} may have a decimal comma; "
                    "give 'DecimalSeparator' or 'Delimiter'"
                )

    def body(self, keeps_empty_rows: bool = True) -> Iterator[Row]:
        """The rows of data, each with `width` fields. Rows of bare delimiters below the last are no data."""
        empty: list[Row] = []
        short = []
        for line, fields in self.rows(self.skipped):
            if len(fields) != self.width:
                if self.delimiter == BLANKS or any(map(str.strip, fields[self.width :])):
                    raise self._ragged(line, fields, self.sample)
                if len(fields) < self.width - self.dangles and any(map(str.strip, fields)):
                    if not self.names:
                        raise self._ragged(line, fields, self.sample)
                    short.append(line)
                fields = (fields + [""] * self.width)[: self.width]
            if self.width > 1 and not any(map(str.strip, fields)):
                empty.append((line, fields))
                continue
            if keeps_empty_rows:
                yield from empty
                empty = []
            yield line, fields
        if short:
            self.notes.append(f"line {short[0]} is short of fields; such lines ({len(short)}) end in gaps")
        if empty:
            self.notes.append(
                f"line {empty[0][0]} holds only delimiters; such lines ({len(empty)}) are left out"
            )

    def _ragged(self, line: int, fields: Sequence[str], rows: Sequence[Row]) -> Unreadable:
        other = next((number for number, row in rows if len(row) == self.width), self.skipped)
        return Unreadable(
            f"line {line} has {len(fields)} fields but line {other} has {self.width}; give "
            "'NumHeaderLines' if one is a title, 'DecimalSeparator' for a decimal comma, or 'Delimiter'"
        )

    def matrix(self) -> Array:
        if not self.sample:
            raise Unreadable("it holds no numbers; readtable reads labels")
        matrix = None if self.dangles else self.plain_numbers(self.skipped)
        if matrix is None or matrix.shape[1] != self.width:
            matrix = np.fromiter(chain.from_iterable(map(self._numbers, self.body())), float).reshape(
                -1, self.width
            )
        return matrix[:, :-1].copy() if self.dangles and np.isnan(matrix[:, -1]).all() else matrix

    def _numbers(self, row: Row) -> list[float | None]:
        line, fields = row
        numbers = list(map(self.spelling.number, fields))
        if None in numbers:
            column = numbers.index(None)
            cause = why_no_number(fields[column])
            kinds = [self.spelling.kind(other[column]) for _, other in self.sample if column < len(other)]
            if "number" not in kinds:
                cause = f"{fields[column][:40]!r} is a label, not a number; readtable reads labels"
            elif line == self.sample[0][0] and self.spelling.kind(fields[column]) == "text":
                cause += ", and if the line is a header, 'NumHeaderLines'"
            raise Unreadable(f"line {line}: {cause}")
        return numbers
