"""Columns that a user names by a mask, by numbers or by labels."""

import numbers
from typing import Any

import numpy as np

from ..._arrays import Array, Mask
from ..._core.data import as_array, as_vector, is_index
from ..._core.errors import BadValue, shown
from ..._core.frames import by_label
from .options import from_one


def column_mask(value: Any, name: str, first: int, width: int, names: Array | None) -> Mask:
    """`first` is the number of the first column, and `names` are the labels of a table's columns."""
    mask = np.zeros(width, dtype=bool)
    if value is None:
        return mask
    if is_index(value) and value.dtype != bool and names is not None:
        return _labelled(value.tolist(), name, names)
    given = as_vector(as_array(list(value) if isinstance(value, set | frozenset) else value, name), name)
    if given.dtype == object:
        given = as_array(given.tolist(), name)
    if given.dtype == bool:
        given = np.array(by_label(value, names, name), dtype=bool).ravel()
        if len(given) != width:
            raise BadValue(
                f"{name}, as a mask, must have one element for each of the {width} columns, not {len(given)}"
            )
        return given
    if given.dtype.kind in "UO" and any(isinstance(label, str) for label in given.tolist()):
        return _labelled(given.tolist(), name, names)
    if is_index(value):
        raise BadValue(f"{name} is a pandas Index, which means labels, but the data has none; give a mask")
    if names is not None:
        _check_unambiguous(given.tolist(), name, first, names.tolist())
    if len(given) == width > 1 and (given == 1).all():
        raise BadValue(
            f"{name} is all ones: write {first} for the first column, or use .astype(bool) for a mask"
        )
    if not first and given.dtype.kind in "iuf":
        if given.min(initial=0) < 0 or given.max(initial=0) >= width:
            raise BadValue(
                f"{name} counts from 0, so it must be from 0 to {width - 1}, not {shown(given.tolist())}"
            )
        if len(given) > len(np.unique(given)):
            raise BadValue(f"{name} repeats a column; use .astype(bool) if it is a 0/1 mask")
        given = given + 1
    mask[from_one(given, name, width, ", or use .astype(bool) if it is a 0/1 mask")] = True
    return mask


def _labelled(labels: list[Any], name: str, names: Array | None) -> Mask:
    own, wanted = [] if names is None else names.tolist(), set(labels)
    if lacking := [label for label in labels if label not in own]:
        raise BadValue(
            f"{name} names the column {shown(lacking[0])}, but the data has no column of that name"
        )
    return np.array([label in wanted for label in own], dtype=bool)


def _check_unambiguous(given: list[Any], name: str, first: int, labels: list[Any]) -> None:
    """Numbers may be places or labels, unless each is the label of the column at its own place."""
    places = {label: place for place, label in enumerate(labels, first) if isinstance(label, numbers.Real)}
    for number in given:
        if places.get(number, None if len(places) == len(labels) else number) != number:
            raise BadValue(
                f"{name} has the number {shown(number)}, which could be a place or a label, since the data's "
                "columns are labelled by numbers; give a bool mask, such as X.columns.isin([...])"
            )
