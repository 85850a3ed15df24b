"""What the text of one field means, and where a comment starts."""

import math
import re
from collections.abc import Iterable

# A spreadsheet's error value in any language, such as #N/A, #NV, #DIV/0! or #¿NOMBRE?.
_ERROR = r"#(?:NV|YOK|\w/\w|[^\sa-z,;#]+[!?]|##+(?=[,;\t]))(?![^\s,;\"])"
# As Microsoft's C library prints NaN and Inf.
_NONFINITE = r"1\.#(?:QNAN|SNAN|IND|(INF))0*(?:e\+0+)?"
_FIELD_FOLLOWS = r"[,;\t]\"?[-+.\d]"
_PERCENTAGE = rf"\d[^\S\t]?%(?=\s*[,;]|[-+.\d\s%\"]*$|.*{_FIELD_FOLLOWS})"
_DATA_OR_COMMENT = re.compile(
    rf"({_ERROR}|{_NONFINITE}|{_PERCENTAGE}|#[^\W\d][^,;\t]*{_FIELD_FOLLOWS}|\"[^\"]*\")|[#%].*"
)
_COMMENT_LINE = re.compile(rf"\s*[#%]+(?: (?!.*{_FIELD_FOLLOWS})|$)")
_NOT_FINITE = re.compile(rf"{_ERROR}|###+|[-+]?{_NONFINITE}")
_FORTRAN_AND_TYPESET = str.maketrans("dD\u2212", "ee-")

GAPS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "?")
TRUTHS = {"true": 1.0, "wahr": 1.0, "vrai": 1.0, "false": 0.0, "falsch": 0.0, "faux": 0.0}
WITH_SEPARATORS = re.compile(
    r"[-+]?(?=[.,]?\d)(?:\d{1,3}(?:[.,' \xa0\u202f]\d{3})+|\d*)(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
)


def without_comment(line: str) -> str:
    """Among numbers a comment may start anywhere, but the marks in 12 %, #N/A and 1.#INF start none."""
    return _DATA_OR_COMMENT.sub(r"\1", line) if "#" in line or "%" in line else line


def unless_comment(line: str) -> str:
    """Labels may hold # and %, so among them a comment is a whole line, with a blank after its mark."""
    return "" if _COMMENT_LINE.match(line) else line


class Spelling:
    """How one file writes its numbers and its gaps."""

    def __init__(self, decimal: str, thousands: str | None, gaps: Iterable[str]) -> None:
        self.decimal, self._thousands, self.gaps = decimal, thousands, {*GAPS, *gaps}

    def with_points(self, text: str) -> str:
        """Beside decimal commas a point is no part of a number."""
        return text if self.decimal == "." else text.replace(".", "!").replace(",", ".")

    def number(self, field: str) -> float | None:
        """NaN for a gap, and None unless all of the field is a number."""
        field = field.strip()
        if field in self.gaps:
            return math.nan
        digits = field
        if self._thousands and WITH_SEPARATORS.fullmatch(field):
            digits = re.sub(rf"{re.escape(self._thousands)}(?=\d{{3}}(?!\d))", "", field)
        digits = self.with_points(digits).replace("_", "!")  # Python alone reads 1_0 as 10
        try:
            return float(digits)
        except ValueError:
            if found := _NOT_FINITE.fullmatch(field):
                return math.nan if not found[1] else -math.inf if field[0] == "-" else math.inf
        try:
            return float(digits.translate(_FORTRAN_AND_TYPESET))
        except ValueError:
            return TRUTHS.get(field.lower())

    def kind(self, field: str) -> str:
        """'gap', 'number' (with whatever separators) or 'text'."""
        if field.strip() in self.gaps:
            return "gap"
        return (
            "number" if self.number(field) is not None or WITH_SEPARATORS.fullmatch(field.strip()) else "text"
        )


def why_no_number(field: str) -> str:
    if WITH_SEPARATORS.fullmatch(field.strip()):
        return (
            f"{field[:40]!r} may have a decimal comma or a thousands separator; "
            "give 'DecimalSeparator' or 'ThousandsSeparator'"
        )
    if all(map(WITH_SEPARATORS.fullmatch, re.split(r"[\s;|,]+", field.strip()))):
        return f"{field[:40]!r} is several numbers, separated unlike the others; give 'Delimiter'"
    return f"{field[:40]!r} is not a number; if it marks a gap, give 'TreatAsMissing'"
