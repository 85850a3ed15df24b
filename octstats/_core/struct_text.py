"""A struct as text, laid out as Octave's `format short` does. Large arrays show only their size."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arrays import Array

_LARGEST_SHOWN = 2000


def struct_lines(fields: Mapping[str, Any]) -> list[str]:
    lines = ["  scalar structure containing the fields:", ""]
    for name in fields:
        text = _value_text(fields[name])
        if isinstance(text, str):
            lines.append(f"    {name} = {text}")
        else:
            lines += [f"    {name} =", "", *(f"    {line}" if line else "" for line in text), ""]
    return lines


def number_text(value: float) -> str:
    """%g, with Octave's spelling of NaN and Inf."""
    return f"{value:g}".replace("nan", "NaN").replace("inf", "Inf")


def _value_text(value: Any) -> str | list[str]:
    """One line, or a block of lines."""
    if isinstance(value, Mapping):
        return repr(value).splitlines() if hasattr(value, "_repr_html_") else struct_lines(value)
    if hasattr(value, "equals"):  # pandas
        return f"<{'x'.join(map(str, value.shape))} {type(value).__name__}>"
    if value is None:
        return "[](0x0)"
    if not isinstance(value, np.ndarray | int | float | np.number | np.bool_):
        return value if isinstance(value, str) else repr(value)
    array = np.atleast_2d(value)
    size = "x".join(map(str, array.shape))
    if not array.size:
        return f"[]({size})" if np.ndim(value) > 1 else "[](0x0)"
    if array.ndim > 2 or array.size > _LARGEST_SHOWN or array.dtype.kind not in "biuf":
        if not np.ndim(value):
            return str(value)
        return f"<{size} {({'U': 'text', 'O': 'cell'}).get(array.dtype.kind, array.dtype)} array>"
    style, width = _number_style(array)
    rows = [
        [format(x, style) if x and math.isfinite(x) else number_text(x + 0) for x in row]
        for row in array.tolist()
    ]
    if array.size == 1:
        return rows[0][0]
    return ["".join(cell.rjust(width + 2) for cell in row) for row in rows]


def _number_style(array: Array) -> tuple[str, int]:
    """The format of each number, and the width of a column."""
    if array.dtype.kind == "b":
        return "d", 1
    sizes = np.abs(array[np.isfinite(array)], dtype=float)
    most, least = (
        math.floor(math.log10(x)) + 1 if x else 0 for x in (sizes.max(initial=0), sizes.min(initial=1e308))
    )
    if (sizes == np.floor(sizes)).all():
        width = max(max(most, 1) + 1, 4 if sizes.size < array.size else 0)
        return (
            (".0f", width)
            if most <= (15 if array.size == 1 or array.dtype.kind != "f" else 6)
            else (".4e", 11)
        )
    decimals = max(max(5 - digits, 1) if digits else 4 for digits in (most, least))
    width = 1 + max(most, 1) + 1 + decimals
    return (f".{decimals}f", width) if width <= 9 and most < 5 else (".4e", 11)
