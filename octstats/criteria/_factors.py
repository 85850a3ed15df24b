"""A DataFrame's text and categorical columns, as dummies that a built-in criterion can fit."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._arrays import Floats, Ints
from .._core.data import is_table
from .._core.design import Design
from .._core.errors import BadValue
from .._core.variables import Variables

# Beyond this many levels, a factor with under two rows a level is a name, or numbers that were read as text.
_FEW_LEVELS = 20


def has_factors(data: Any) -> bool:
    return is_table(data) and any(dtype.kind in "OSU" for dtype in data.dtypes)


def dummies(variables: Variables, coded: Floats, name: str, baseline: bool) -> tuple[Floats, Ints]:
    """The columns to fit, and the variable that each comes from.

    With a `baseline` the first level has no dummy, which changes nothing for a model that depends only on
    the span of its columns and a constant. For any other the choice would matter, so every level has one.
    """
    levels, coded = dict(variables.levels), coded.copy(order="F")
    for place, own in variables.levels.items():
        if len(own) > max(_FEW_LEVELS, len(coded) / 2):
            raise BadValue(
                f"column {variables.names[place]!r} of {name} has {len(own)} levels in {len(coded)} rows, "
                "too many for a factor; keep it out if it names the rows, or convert it with "
                "pandas.to_numeric"
            )
        if len(own) < 2 or not (baseline or own.dtype == bool):
            levels[place] = np.arange(max(len(own), 1) + 1)
            coded[:, place] += 1
    design = Design(replace(variables, levels=levels), tuple((place,) for place in range(coded.shape[1])))
    return design.matrix(coded), np.repeat(np.arange(coded.shape[1]), design.sizes)
