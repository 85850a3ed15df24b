"""readtable and readmatrix."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, BadValue, import_extra, public, shown
from ..._core.scalars import count, flag, integer, one_of
from ...io.values import Reading, numbers
from ..shared.options import Option, OptionTable, output_count
from ._opening import NoSuchFile, existing, path_text, reading_of
from ._ranges import cell_range

if TYPE_CHECKING:
    from ...io.text_table import TextTable

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_DELIMITERS = {
    "comma": ",",
    "space": " ",
    "tab": "\t",
    "\\t": "\t",
    "semi": ";",
    "semicolon": ";",
    "bar": "|",
}


def delimiter(value: Any, name: str) -> str | None:
    mark = _DELIMITERS.get(value.lower(), value) if isinstance(value, str) else None
    if mark is None or len(mark) > 1 or mark in ('"', "\n", "\r"):
        raise BadValue(
            f"{name} must be one character, or one of {', '.join(_DELIMITERS)}, not {shown(value)}"
        )
    return mark or None


def _encoding(value: Any, name: str) -> str:
    try:
        "".encode(value)
    except (LookupError, TypeError, ValueError):
        raise BadValue(f"{name} must be such as 'UTF-8' or 'windows-1252', not {shown(value)}") from None
    return str(value)


def _words(value: Any, name: str) -> list[str]:
    words = np.ravel(np.array(value, dtype=object)).tolist()
    if not all(isinstance(word, str) for word in words):
        raise BadType(f"{name} must be text, or a list of texts, not {shown(value)}")
    return [word.strip() for word in words]


def _lines(value: Any, name: str) -> int:
    return integer(value, name, 0)


_SHARED = (
    Option("Delimiter", delimiter),
    Option("DecimalSeparator", one_of(".", ",")),
    Option("ThousandsSeparator", one_of(",", ".", " ", "'", "\xa0", "\u202f")),
    Option("NumHeaderLines", _lines),
    Option("HeaderLines", _lines),
    Option("TreatAsMissing", _words, ()),
    Option("TreatAsEmpty", _words, ()),
    Option("Range", cell_range),
    Option("Encoding", _encoding),
    Option("Sheet", lambda value, name: value if isinstance(value, str) else count(value, name)),
    Option("FileType", one_of("text", "delimitedtext", "spreadsheet")),
)
MATRIX_OPTIONS = OptionTable(*_SHARED)
TABLE_OPTIONS = OptionTable(
    *_SHARED,
    Option("ReadVariableNames", flag),
    Option("ReadRowNames", flag, False),
    Option("VariableNamingRule", one_of("preserve", "modify"), "preserve"),
    Option("PreserveVariableNames", flag, True),
    Option("TextType", one_of("char", "string")),
)


@public
def readtable(
    path: str | os.PathLike[str], *pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> Any:
    """Read delimited text or an .xlsx file as a DataFrame. Needs pandas.

    The delimiter, a title, the header and decimal commas are found from the file. What could be read in two
    ways is refused, with the option that settles it.

    Parameters
    ----------
    path : str or path
        'carbig.csv' and 'carsmall.csv' are bundled, but a file of that name wins.
    *pairs, **keywords
        The options of `readmatrix` (Delimiter, DecimalSeparator, ThousandsSeparator, NumHeaderLines,
        HeaderLines, TreatAsMissing, TreatAsEmpty, Range, Encoding, Sheet, FileType), and:

        ReadVariableNames : bool
            Whether the first row has the names. Without names the columns are Var1, Var2 and so on.
        ReadRowNames : bool, default False
            Whether the first column is the index.
        VariableNamingRule : {'preserve', 'modify'}
            'modify', which is MATLAB's default, makes 'sepal length (cm)' into ``sepalLength_cm_``.
        PreserveVariableNames : bool
            False is the older name for 'modify'.
        TextType : {'char', 'string'}
            Both give str.

    Returns
    -------
    DataFrame
        Numbers are floats, TRUE and FALSE bool, and the rest, dates too, text. Gaps are NaN.

    Examples
    --------
    >>> from octstats import readtable
    >>> readtable("carbig.csv").shape  # doctest: +SKIP
    (406, 13)
    """
    from ...io.data_frame import data_frame, distinct_names
    from ...io.text_fields import unless_comment

    output_count(nargout)
    options = TABLE_OPTIONS.parse(pairs, keywords, dialect)
    import_extra("pandas", "pandas", "readtable")
    with _table("readtable", path, options, unless_comment) as table:
        frame = data_frame(table)
    if options["VariableNamingRule"] == "modify" or not options["PreserveVariableNames"]:
        frame.columns = distinct_names(list(map(_identifier, frame.columns)))
    return frame.set_index(frame.columns[0]).rename_axis(None) if options["ReadRowNames"] else frame


def _identifier(name: str) -> str:
    joined = re.sub(r"\s+([a-z]?)", lambda found: found[1].upper(), name)
    return re.sub(r"[^A-Za-z0-9_]", "_", joined if re.match("[A-Za-z]", joined) else "x" + joined)


@public
def readmatrix(
    path: str | os.PathLike[str], *pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> Any:
    """Read the numbers of delimited text or, with pandas, of an .xlsx file.

    A title and a header are skipped. A gap is NaN, and TRUE and FALSE are 1 and 0. Any other text is refused.

    Parameters
    ----------
    path : str or path
    *pairs, **keywords
        The options:

        Delimiter : str
            One character, or 'comma', 'semi', 'tab', 'bar' or 'space' (any run of blanks).
        DecimalSeparator, ThousandsSeparator : str
            The first is '.' or ','.
        NumHeaderLines, HeaderLines : int
            The lines to skip at the top.
        TreatAsMissing, TreatAsEmpty : str or list of str
            Further fields that mark a gap.
        Range : str or list
            The cells to read, any header included: 'B2:D9', 'B2' (from there on), 'B:D', '2:9', or
            [first row, first column, last row, last column], counting from 1.
        Encoding : str, default 'UTF-8'
            A byte-order mark overrules it.
        Sheet : str or int, default 1
            Counts from 1.
        FileType : {'text', 'delimitedtext', 'spreadsheet'}
            Has no effect, since the content decides.

    Returns
    -------
    ndarray
        A vector is 1-D, and one number a float.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from octstats import readmatrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "people.csv")
    ...     _ = path.write_text("age;weight\\n7;26,5\\n1;\\n")
    ...     readmatrix(path).tolist()
    [[7.0, 26.5], [1.0, nan]]
    """
    from ...io.text_fields import without_comment

    output_count(nargout)
    with _table("readmatrix", path, MATRIX_OPTIONS.parse(pairs, keywords, dialect), without_comment) as table:
        return numbers(table.matrix())


@contextmanager
def content_of(caller: str, path: object) -> Iterator[tuple[bytes, Reading]]:
    from ...io.datasets import FOLDER
    from ...io.files import damage_as_unreadable, gunzipped
    from ...io.text_file import undecodable_as_unreadable

    given = path_text(path)
    file = existing(given) or {sample.name: sample for sample in FOLDER.glob("*.csv")}.get(given)
    if file is None:
        raise NoSuchFile(f"{caller}: there is no file {given!r}")
    stored = file.read_bytes()
    if stored.startswith(_OLD_EXCEL):
        raise BadValue(f"{file} is an .xls file; save it as .xlsx, or use pandas.read_excel")
    with reading_of(caller, file) as reading, damage_as_unreadable(), undecodable_as_unreadable():
        reading.source = str(file.absolute()), stored
        yield gunzipped(stored, reading), reading


@contextmanager
def _table(
    caller: str, path: object, options: dict[str, Any], uncommented: Callable[[str], str]
) -> Iterator["TextTable"]:
    from ...io.data_frame import is_xlsx, sheet_as_csv
    from ...io.text_file import TextFile, TextOptions
    from ...io.text_table import TextTable

    mark, decimal, thousands = (
        options[name] for name in ("Delimiter", "DecimalSeparator", "ThousandsSeparator")
    )
    if decimal and decimal == thousands:
        raise BadValue(f"DecimalSeparator and ThousandsSeparator must differ, but both are {decimal!r}")
    skipped = options["HeaderLines"] if options["NumHeaderLines"] is None else options["NumHeaderLines"]
    encoding, cells = options["Encoding"], options["Range"]
    with content_of(caller, path) as (data, reading):
        if is_xlsx(data):
            for module in ("pandas", "openpyxl"):
                import_extra(module, "pandas", caller)
            data = sheet_as_csv(data, options["Sheet"] or 1, not cells, reading)
            mark, encoding, uncommented = ",", None, str
        if cells:
            whole = TextFile(
                data, TextOptions(mark, decimal, thousands, cells[0].start, encoding=encoding), uncommented
            )
            data, mark, encoding = whole.region(*cells), whole.delimiter, None
        has_names, gaps = (
            options.get("ReadVariableNames"),
            [*options["TreatAsMissing"], *options["TreatAsEmpty"]],
        )
        text_options = TextOptions(mark, decimal, thousands, skipped, has_names, encoding, gaps)
        yield TextTable(data, text_options, reading, uncommented)
