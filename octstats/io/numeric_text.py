"""A table of numbers as plain text. What could be read in two ways is refused, with its line."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import values
from .values import Unreadable

_NUMBER = re.compile(
    r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE
)
_COMMENT = re.compile(r"[#%].*")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?|NULL!|####+(?=[,;\t]))")
_PERCENTAGE = re.compile(r"(?m)^[^#%\n]*[0-9]\xa0?%(?=[\t,;]|$| +[-+.0-9])")
_QUOTED = re.compile(r'"([^"\n]*)"')
_COMMA_IN_NUMBER = re.compile(r"[0-9],[0-9]")
_COMMA_AMONG_BLANKS = re.compile(r"(?m)^(?=.*[0-9][ \t]+[-+.0-9]).*[0-9],[0-9].*")
_PADDED_DECIMALS = re.compile(r"(?m)^[ \t]*[+-]?[0-9]+,0[0-9]+(?:\.[0-9]*)?[ \t]*$|^[ \t]*-0,[0-9]+[ \t]*$")
_GROUPED_DIGITS = re.compile(r"(?<![0-9.])[0-9]{1,3}[ \xa0\u202f][0-9]{3}(?![0-9])")
_DECIMAL_COMMA = "has a decimal comma or a thousands separator; write numbers such as 1234.5"


def read_numeric_text(data: bytes) -> Any:
    if b"\0" in data:
        raise Unreadable(
            "it is no MAT file, Octave file or UTF-8 text; if it is UTF-16 text, save it as UTF-8"
        )
    text = data.decode("utf-8-sig", "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _plain_numbers(text)
    delimiter = next((mark for mark in (";", ",", "\t") if mark in text), None)
    lines = text.split("\n")
    if delimiter == ";" and all(";" not in line.rstrip().rstrip(";") for line in lines):
        # Only Octave's marks for the end of a row.
        lines = [line.rstrip().rstrip(";") for line in lines]
        delimiter = "," if "," in text else None
    if delimiter == "," and all(line.count(",") <= 1 for line in lines):
        _refuse(_PADDED_DECIMALS, text, _DECIMAL_COMMA)
    if delimiter == "," and (" " in text or "\t" in text):
        _refuse(_COMMA_AMONG_BLANKS, text, _DECIMAL_COMMA)
    if delimiter == "\t":
        if " " in text or not text.isascii():
            _refuse(_GROUPED_DIGITS, text, _DECIMAL_COMMA)
        delimiter = None if _tabs_only_align(lines) else delimiter
    blank = " \t" + (delimiter or "")
    rows = [line for line in lines if line.strip(blank)]
    if not rows:
        raise Unreadable("it holds no numbers")
    if delimiter and all(row.rstrip(" ").endswith(delimiter) for row in rows):
        lines = [line.rstrip(" ").removesuffix(delimiter) for line in lines]
        rows = [line for line in lines if line.strip(blank)]
    try:
        return values.numbers(np.loadtxt(rows, delimiter=delimiter, comments=None, ndmin=2))
    except ValueError as error:
        raise _diagnosis(lines, delimiter, blank) or error from None


def _plain_numbers(text: str) -> str:
    """Without comments or quotes, and with NA and Fortran's exponents as numpy spells them."""
    if "#" in text:
        _refuse(_SPREADSHEET_ERROR, text, "is a spreadsheet's error value; write NaN for a missing number")
    if "%" in text:
        _refuse(_PERCENTAGE, text, "has a percentage, whose % would start a comment; write plain numbers")
    if "#" in text or "%" in text:
        text = _COMMENT.sub("", text)
    if '"' in text:
        _refuse(re.compile(r'"[ +-]*[0-9.]+,[0-9][^"\n]*"'), text, _DECIMAL_COMMA)
        text = _QUOTED.sub(r"\1", text)
    if "NA" in text:
        text = re.sub(r"\bNA\b", "NaN", text)
    if "D" in text or "d" in text:
        text = re.sub(r"(?<=[0-9.])[dD](?=[+-]?[0-9])", "e", text)
    return text.replace("\u2212", "-")


def _refuse(pattern: re.Pattern[str], text: str, cause: str) -> None:
    if found := pattern.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise Unreadable(f"line {line}: {found[0].strip()[-40:]!r} {cause}")


def _tabs_only_align(lines: Sequence[str]) -> bool:
    """False for a spreadsheet's export with empty cells: equally many tabs, but gaps in different places."""
    rows = [line for line in lines if line.strip()]
    if len({row.count("\t") for row in rows}) > 1:
        return True
    if not any("\t\t" in row or row[0] == "\t" or row[-1] == "\t" for row in rows):
        return True
    return len({tuple(not field.strip() for field in row.split("\t")) for row in rows}) == 1


def _diagnosis(lines: Sequence[str], delimiter: str | None, blank: str) -> Unreadable | None:
    first: tuple[int, int] | None = None
    for number, line in enumerate(lines, 1):
        if not line.strip(blank):
            continue
        fields = [field.strip() for field in line.split(delimiter)]
        for field in fields:
            if not _NUMBER.fullmatch(field):
                return Unreadable(f"line {number}: {_cause(field, line, first is None)}")
        first = first or (number, len(fields))
        if len(fields) != first[1]:
            hint = "; if the commas are decimal commas, write points" if delimiter == "," else ""
            return Unreadable(
                f"line {number} has {len(fields)} numbers but line {first[0]} has {first[1]}{hint}"
            )
    return None


def _cause(field: str, line: str, is_first: bool) -> str:
    words = re.split(r"[\s,;]+", line.strip())
    if (
        is_first
        and re.search(r"[^\W\d_]", field)
        and 2 * sum(map(bool, map(_NUMBER.fullmatch, words))) <= len(words)
    ):
        return f"{line.strip()[:40]!r} is a header or other text, not numbers; delete it or start it with #"
    if not field:
        return "a field is empty; write NaN for a missing number"
    if _COMMA_IN_NUMBER.search(field) or _GROUPED_DIGITS.fullmatch(field.lstrip("+-").partition(".")[0]):
        return f"{field[:40]!r} {_DECIMAL_COMMA}"
    if all(map(_NUMBER.fullmatch, field.split())):
        return f"{field[:40]!r} is several numbers, but other lines separate theirs differently"
    return f"{field[:40]!r} is not a number"
