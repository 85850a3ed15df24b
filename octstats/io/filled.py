"""A text file as dlmread sees it: no header, and a filler for whatever is not a number."""

import math
from itertools import islice

import numpy as np

from .._arrays import Array
from .text_file import TextFile, TextOptions
from .values import Reading


def filled_matrix(
    data: bytes, delimiter: str | None, rows: slice, columns: slice, filler: float | None, reading: Reading
) -> Array:
    """The start of `rows` counts lines, and its length the rows that are not blank."""
    file = TextFile(data, TextOptions(delimiter, header_lines=rows.start))
    file.uncommented = str  # scripts count on a comment's row, as on a header's
    count = None if rows.stop is None else rows.stop - rows.start
    if (plain := file.plain_numbers(file.skipped)) is not None and plain.size:
        return np.ascontiguousarray(plain[:count, columns])
    # A delimiter that ends a line starts no field.
    found = [
        (line, (fields if fields[-1].strip() else fields[:-1])[columns])
        for line, fields in islice(file.rows(file.skipped), count)
    ]
    width = max((len(fields) for _, fields in found), default=0)
    reading.expand(8 * sum(width - len(fields) for _, fields in found))

    def number(field: str) -> float | None:
        value = file.spelling.number(field)
        is_gap = value is not None and math.isnan(value) and field.strip(" +-").lower() not in ("nan", "na")
        return None if is_gap else value

    matrix = np.empty((len(found), width))
    gaps, first = 0, ""
    for row, (line, fields) in zip(matrix, found):
        padded = fields + [""] * (width - len(fields))
        numbers = list(map(number, padded))
        if None in numbers:
            gaps += numbers.count(None)
            first = first or f"{padded[numbers.index(None)][:40]!r} in line {line}"
            numbers = [filler or 0 if value is None else value for value in numbers]
        row[:] = numbers
    if gaps and filler is None:
        reading.notes.append(
            f"0 stands for what is empty or no number, first {first} ({gaps} in all); "
            "readmatrix skips a header and gives NaN for a gap, and readtable reads labels"
        )
    return matrix
