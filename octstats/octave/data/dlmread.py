"""dlmread and csvread, which count from 0 and fill gaps with 0."""

import os
from typing import Any

import numpy as np

from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, public, shown
from ..._core.scalars import integer, is_default, optional, real
from ...io.values import numbers
from ..shared.options import Option, OptionTable, output_count
from ._ranges import cell_range
from .readers import content_of, delimiter

OPTIONS = OptionTable(
    Option("emptyvalue", lambda value, name: np.nan if value != value else real(value, name))
)


@public
def dlmread(
    path: str | os.PathLike[str],
    *arguments: Any,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Read delimited numbers, with 0 for whatever is not one.

    ``dlmread(path, delimiter)``, ``dlmread(path, delimiter, row, column)`` or
    ``dlmread(path, delimiter, range)``. As in Octave, an empty field, the end of a short row and any text,
    a header or a comment too, become 0. That gives a warning; `readmatrix` skips a header and gives NaN.

    Parameters
    ----------
    path : str or path
    *arguments, **keywords
        delimiter : str
            As for `readmatrix`. By default, or if '', it is found from the file.
        row, column : int
            How many lines and columns to skip.
        range : list or str
            [first row, first column, last row, last column], counting from 0, or such as 'A2:C9'.
            It may also follow `row` and `column`, as in MATLAB.
        emptyvalue : float
            An option: the value to fill with, in place of 0 and the warning.

    Returns
    -------
    ndarray
        A vector is 1-D, and one number a float.

    Examples
    --------
    >>> from octstats import dlmread
    >>> dlmread("ionosphere.csv", ",", [3, 0, 4, 2]).tolist()
    [[1.0, 0.0, 0.99539], [1.0, 0.0, 1.0]]
    """
    output_count(nargout)
    return _read("dlmread", path, arguments, keywords, dialect)


@public
def csvread(
    path: str | os.PathLike[str],
    *arguments: Any,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """`dlmread` without its delimiter: ``csvread(path, row, column)`` or ``csvread(path, range)``.

    Parameters
    ----------
    path : str or path
        Besides commas, it may have any delimiter that `readmatrix` finds.
    *arguments, **keywords
        row, column, range and emptyvalue, as for `dlmread`.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> from octstats import csvread
    >>> csvread("ionosphere.csv", "C4:D4").tolist()
    [0.99539, -0.05889]
    """
    output_count(nargout)
    return _read("csvread", path, ("", *arguments), keywords, dialect)


def _read(
    caller: str, path: object, arguments: tuple[Any, ...], keywords: dict[str, Any], dialect: Dialect
) -> Any:
    from ...io.filled import filled_matrix

    has_pair = len(arguments) > 1 and isinstance(arguments[-2], str) and OPTIONS.get(arguments[-2], dialect)
    split = len(arguments) - 2 * bool(has_pair)
    filler = OPTIONS.parse(arguments[split:], keywords, dialect)["emptyvalue"]
    mark, *corners = arguments[:split] or ("",)
    mark, (rows, columns) = optional(mark, "the delimiter", delimiter, None), _region(corners)
    with content_of(caller, path) as (data, reading):
        return numbers(filled_matrix(data, mark, rows, columns, filler, reading))


def _region(corners: list[Any]) -> tuple[slice, slice]:
    if len(corners) > 3:
        raise BadType(f"expected a row, a column and a range at most, not also {shown(corners[3])}")
    if corners and not is_default(corners[-1]) and (isinstance(corners[-1], str) or np.size(corners[-1]) > 1):
        return cell_range(corners[-1], "the range", 0)
    if len(corners) == 3 and not is_default(corners[2]):
        return cell_range(corners[2], "the range", 0)
    row, column, *_ = [*corners, 0, 0]
    return slice(integer(row, "the row", 0), None), slice(integer(column, "the column", 0), None)
