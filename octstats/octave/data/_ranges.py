"""A rectangle of cells, as a spreadsheet names it or by its corners."""

import re
from typing import Any

import numpy as np

from ..._core.errors import BadValue, shown
from ..._core.scalars import integer

_LETTERS = 26
_CELLS = re.compile(r"(?=\w)([A-Z]*)(\d*)(?:(?::|\.\.)([A-Z]*)(\d*))?")


def cell_range(given: Any, name: str, first: int = 1) -> tuple[slice, slice]:
    """The rows and columns of 'A2:C9', 'A2', 'B:D', '2:9', or four corners that count from `first`."""
    if isinstance(given, str) and (cells := _CELLS.fullmatch(given.upper())):
        left, top, right, bottom = cells.groups("")
        first, corners = (
            1,
            [int(top or 1), _column(left) or 1, int(bottom or 0) or np.inf, _column(right) or np.inf],
        )
    else:
        corners = np.ravel(given).tolist()
    if len(corners) != 4:
        raise BadValue(f"{name} must be four numbers, or such as 'A2:C9', not {shown(given)}")
    starts = [integer(corner, f"the start of {name}", first) for corner in corners[:2]]
    rows, columns = (
        slice(start - first, None if end == np.inf else integer(end, f"the end of {name}", start) + 1 - first)
        for start, end in zip(starts, corners[2:])
    )
    return rows, columns


def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * _LETTERS**place for place, letter in enumerate(letters[::-1]))
