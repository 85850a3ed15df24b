"""A text table as a DataFrame, and a spreadsheet as a text table. Both need pandas."""

import io
import re
import warnings
import zipfile
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from .text_fields import TRUTHS, why_no_number
from .text_layout import BLANKS
from .text_table import TextTable
from .values import Reading, Unreadable

_LARGEST_EXACT_INTEGER = 2**53
_BLOCK = 2**16


def is_xlsx(data: bytes) -> bool:
    return data.startswith(b"PK\3\4")


def sheet_as_csv(data: bytes, sheet: str | int, trims: bool, reading: Reading) -> bytes:
    """A sheet by its name, or by its number from 1. Trimming drops the empty columns on its left."""
    import pandas as pd

    reading.unpack(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    with warnings.catch_warnings(action="ignore"), pd.ExcelFile(io.BytesIO(data), "openpyxl") as file:
        sheets = file.sheet_names
        name = dict(enumerate(sheets, 1)).get(sheet) if isinstance(sheet, int) else sheet
        if name not in sheets:
            raise Unreadable(f"it has no sheet {sheet!r}; 'Sheet' may be {', '.join(map(repr, sheets))}")
        reading.unpack(8 * (file.book[name].max_row or 0) * (file.book[name].max_column or 0))
        cells = file.parse(name, header=None, dtype=object, na_filter=False).fillna("")
    if cells.empty:
        raise Unreadable(f"the sheet {name!r} is empty; 'Sheet' may be {', '.join(map(repr, sheets))}")
    cells = cells.loc[:, (cells != "").any().cummax() | (not trims)]
    return str(cells.to_csv(header=False, index=False)).encode()


def data_frame(table: TextTable) -> Any:
    import pandas as pd

    frame = _parsed_by_pandas(table)
    if frame is None:
        # Under a header, an empty row is a spreadsheet's spacing.
        rows = [fields for _, fields in table.body(keeps_empty_rows=not table.names)]
        frame = pd.DataFrame(rows, columns=range(table.width), dtype=object)
    columns = [_column(fields, table) for _, fields in frame.items()]
    if table.dangles and pd.isna(columns[-1]).all():
        columns.pop()
    return pd.DataFrame(dict(zip(_names(table, len(columns)), columns)), copy=False)


def _parsed_by_pandas(table: TextTable) -> Any:
    """The rows at the speed of C, or None if they need the care of `TextTable.body`."""
    import pandas as pd

    ends_with_cr = re.search(rb"\r[^\n]", table.data[:_BLOCK])  # which pandas misreads beside blanks
    if ends_with_cr or table.ends_rows or table.spelling.decimal == table.delimiter or table.options.gaps:
        return None
    # pandas shares a file among threads, but not a stream. It skips rows and not lines, so no quote
    # may be left open.
    path = table.path
    if any(line.count('"') % 2 for line in islice(table.lines(0), table.skipped)):
        path = None
    read = partial(
        pd.read_csv,
        skiprows=table.skipped if path else 0,
        compression=None,
        sep=r"\s+" if table.delimiter == BLANKS else table.delimiter,
        decimal=table.spelling.decimal,
        header=None,
        na_values=list(table.spelling.gaps),
        keep_default_na=False,
        skipinitialspace=b'"' in table.data,
        engine="c",
    )
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.DtypeWarning):
            try:
                frame = read(path or table.stream(table.skipped))
            except pd.errors.DtypeWarning:  # it read a part of some column as numbers
                frame = read(path or table.stream(table.skipped), low_memory=False)
    except ValueError:
        return None
    first, last = frame.iloc[:, 0], frame.iloc[:, -1]
    has_comment = first.dtype.kind == "O" and any(str(word).lstrip()[:1] in "#%" for word in first.unique())
    if has_comment or frame.shape[1] != table.width:
        return None
    # pandas pads a short row without a word, and keeps empty rows.
    if last.hasnans and (
        frame[last.isna()].isna().all(axis=1).any() or not _has_every_delimiter(frame, table)
    ):
        return None
    return frame


def _has_every_delimiter(frame: Any, table: TextTable) -> bool:
    stream, mark = table.stream(table.skipped), table.delimiter
    blocks = (np.frombuffer(block, np.uint8) for block in iter(partial(stream.read, _BLOCK), b""))
    count = sum(int(np.count_nonzero(block == ord(mark))) for block in blocks)
    if b'"' in table.data:
        labels = (frame[place].tolist() for place in frame if frame[place].dtype.kind == "O")
        count -= sum("".join(map(str, column)).count(mark) for column in labels)
    return mark != BLANKS and bool(count == frame.size - len(frame))


def _column(fields: Any, table: TextTable) -> Any:
    """Numbers as doubles, TRUE and FALSE as bool, and anything else as text."""
    import pandas as pd

    if fields.dtype.kind in "iu":
        doubles = fields.to_numpy(float)
        return doubles if abs(doubles).max() < _LARGEST_EXACT_INTEGER else fields
    if fields.dtype.kind in "fb":
        return fields
    codes, distinct = pd.factorize(fields.astype(object).where(fields.notna(), ""))
    gaps = table.spelling.gaps
    words = [str(word).strip() for word in distinct]
    if words and all(word.lower() in TRUTHS for word in words):
        return np.array([TRUTHS[word.lower()] for word in words], bool)[codes]
    numbers = list(map(table.spelling.number, words))
    if None not in numbers:
        whole = all(re.fullmatch(r"[-+]?\d{1,18}", word) and word not in gaps for word in words)
        parsed = pd.Series(np.array(list(map(int, words)) if whole and words else numbers)[codes])
        return _column(parsed, table)
    kinds = np.array(list(map(table.spelling.kind, words)))[codes]
    _check_labels(words[numbers.index(None)], kinds, fields.name + 1, table)
    labels = [np.nan if word in gaps else word for word in words]
    return pd.Series(np.array(labels, dtype=object)[codes]).infer_objects()


def _check_labels(word: str, kinds: Any, column: int, table: TextTable) -> None:
    """A column of text that is mostly numbers was probably not meant as text."""
    options, texts, numbers = table.options, (kinds == "text").sum(), (kinds == "number").sum()
    if not texts and not (options.decimal or options.thousands):
        raise Unreadable(f"column {column}: {why_no_number(word)}")
    on_top = "text" not in kinds[(kinds == "number").argmax() :]
    if numbers >= texts > 0 and on_top and options.has_names is None:
        raise Unreadable(
            f"column {column} has {word[:40]!r} above its numbers, which may be a header; give "
            "'ReadVariableNames', 'NumHeaderLines' or, if that marks a gap, 'TreatAsMissing'"
        )
    if numbers >= texts:
        table.notes.append(f"column {column} is kept as text, since {why_no_number(word)}")


def _names(table: TextTable, count: int) -> list[str]:
    """Var1, Var2 and so on where the file has none, and x, x_1 for a name that repeats, as in MATLAB."""
    given = table.names
    if not given and table.comments and table.delimiter != BLANKS and table.options.has_names is None:
        # As numpy's savetxt writes a header.
        words = table.comments[-1].lstrip("#% ").split(table.delimiter)
        given = [word.strip() for word in words] if len(words) == count > 1 else []
    wanted = [name or f"Var{place}" for place, name in enumerate((given + [""] * count)[:count], 1)]
    return distinct_names(wanted)


def distinct_names(wanted: list[str]) -> list[str]:
    taken, repeats, names = set(wanted), dict.fromkeys(wanted, -1), []
    for name in wanted:
        repeats[name] += 1
        while repeats[name] and f"{name}_{repeats[name]}" in taken:
            repeats[name] += 1
        names.append(f"{name}_{repeats[name]}" if repeats[name] else name)
    return names
