"""The delimiter and the header of a text table, as its first lines show them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from .text_fields import Spelling

BLANKS = " "
_LINES, _FIELDS = 6, 20  # enough to tell the delimiter
_NUMBER_WEIGHT = 4
Kinds = Sequence[str]
"""The `Spelling.kind` of each field of a row."""


def usual(counts: Iterable[int]) -> int:
    """The commonest count. Of equally common ones the last, since titles come first."""
    return Counter(reversed(list(counts))).most_common(1)[0][0]


def delimiter_of(lines: Sequence[str], spelling: Spelling) -> str:
    """The mark that sets the most digits apart as numbers, or else the one that the lines agree on."""
    lines = re.sub(r'"[^"]*"', '"', "".join(lines)).splitlines()
    body = lines[len(lines) // 2 :][:_LINES]  # between any title and any notes

    def merit(mark: str) -> tuple[int, int]:
        fields = [field for line in body for field in line.split(mark)[:_FIELDS]]
        counts = [line.count(mark) for line in lines if mark in line]
        return sum(len(f.strip()) for f in fields if spelling.kind(f) == "number"), counts.count(
            usual(counts)
        )

    # With decimal commas, a comma separates only quoted fields.
    possible = "\t;|," if spelling.decimal == "." or '"' in body[-1] else "\t;|"
    marks = [mark for mark in possible if 2 * sum(mark in line for line in body) >= len(body)]
    words = [line.split()[:_FIELDS] for line in body]
    kinds = {spelling.kind(word.replace('"', "0")) for row in words for word in row}
    if not marks:
        one_column = usual(map(len, words)) == 1 or "number" not in kinds
        return "\t" if one_column else BLANKS
    mark = max(marks, key=merit)
    if mark == "\t" and "text" not in kinds:
        rows = [line for line in lines if "\t" in line and line.strip()]
        uneven = len({row.count("\t") for row in rows}) > 1 or re.search(r"\d +[-+.\d]", "\n".join(body))
        if uneven and len({len(row.split()) for row in rows}) == 1:
            return BLANKS  # the tabs only align
    return mark


def width_of(rows: Sequence[Kinds]) -> int:
    """That of the rows which hold the most fields, numbers above all. Titles and notes hold few."""
    held: Counter[int] = Counter()
    for row in reversed(rows):
        held[len(row)] += len(row) + _NUMBER_WEIGHT * row.count("number")
    return held.most_common(1)[0][0]


def heading(rows: Sequence[Kinds], width: int) -> tuple[int, list[int]]:
    """How many rows come before the data, and those of them that could name the columns."""
    fitting = [place for place, row in enumerate(rows) if len(row) >= width and set(row[width:]) <= {"gap"}]
    first = next((place for place in fitting if "number" in rows[place]), len(rows))
    numeric = {column for row in rows[first:] for column, kind in enumerate(row[:width]) if kind == "number"}
    # A spreadsheet pads a title with empty fields.
    worded = [place for place in fitting if place < first and (width == 1 or "text" in rows[place][1:])]
    if worded and not numeric:
        return worded[0] + 1, worded[:1]
    texts = {p: rows[p].count("text") for p in worded if any(rows[p][column] == "text" for column in numeric)}
    if headers := [place for place in texts if texts[place] == max(texts.values())]:
        return headers[-1] + 1, headers
    titles = [
        place
        for place, row in enumerate(rows[:first])
        if row[0] == "text" and (0 in numeric or (place not in fitting and "number" not in row))
    ]
    if not titles:
        return 0, []
    # The rows of bare delimiters below a title go with it.
    return next((p for p in range(titles[-1] + 1, len(rows)) if set(rows[p]) != {"gap"}), len(rows)), []
