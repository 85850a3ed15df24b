"""Class labels and groups of any type, as small integer codes."""

import numbers
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from .._arrays import Array, Ints, Mask
from .data import as_array, as_vector, has_masked, is_categorical, is_pandas, row_count
from .errors import BadType, BadValue, shown

MISSING = -1
_SAMPLE = 200
"""Up to this many rows, a shortcut costs more than it saves."""
_COUNTERS_PER_ROW = 4
"""Whole numbers whose range is within this many times their count are counted, and not sorted."""
Order = Literal["ascending", "appearance", "octave"]


@dataclass(frozen=True)
class Labels:
    codes: Ints
    """Each row's place in `levels`, or MISSING."""
    levels: Array
    is_categorical: bool = False
    """Whether the levels are in the order of a pandas categorical, which outranks any other."""

    @property
    def is_text(self) -> bool:
        return len(self.levels) > 0 and isinstance(self.levels[0], str | bytes)

    def codes_in(self, levels: Array) -> Ints:
        """Each row's place in other levels; MISSING where they lack its label."""
        places = {level: place for place, level in enumerate(levels.tolist())}
        return np.array([*(places.get(own, MISSING) for own in self.levels.tolist()), MISSING])[self.codes]

    def among(self, rows: Mask) -> "Labels":
        """These rows. A categorical keeps its levels, and other labels only those that are left."""
        part = replace(self, codes=self.codes[rows])
        return part if self.is_categorical else part.without_unused()

    def without_unused(self) -> "Labels":
        return self._renumbered(np.flatnonzero(self._used()))

    def _used(self) -> Mask:
        used = np.zeros(len(self.levels) + 1, dtype=bool)
        used[self.codes] = True
        return used[:-1]

    def _renumbered(self, kept: Ints) -> "Labels":
        places = np.full(len(self.levels) + 1, MISSING)
        places[kept] = np.arange(len(kept))
        return replace(self, codes=places[self.codes], levels=self.levels[kept])

    def spread(self, known: Mask) -> "Labels":
        """The reverse of `among`: the other rows are missing."""
        codes = np.full(len(known), MISSING)
        codes[known] = self.codes
        return replace(self, codes=codes)

    def by_appearance(self) -> "Labels":
        first_row = np.full(len(self.levels) + 1, len(self.codes))
        np.minimum.at(first_row, self.codes, np.arange(len(self.codes)))
        return self._renumbered(np.argsort(first_row[:-1], kind="stable"))

    def check_complete(self, name: str, needed: Mask | bool = True) -> None:
        missing = (self.codes == MISSING) & needed
        if missing.any():
            raise BadValue(
                f"{name} has a missing label (NaN) in row {missing.argmax() + 1} (counting from 1); "
                f"drop or fill the {row_count(missing.sum())} without one"
            )

    def check_comparable(self, other: "Labels", names: str) -> None:
        if len(self.levels) and len(other.levels) and self.is_text != other.is_text:
            raise BadType(
                f"{names} must both be text or both be numbers, "
                f"not {shown(self.levels[0])} and {shown(other.levels[0])}"
            )


def encode(value: Any, name: str, order: Order = "ascending", *, keep_unused: bool = False) -> Labels:
    """Encode a vector of labels. Order "octave" is ascending for numbers, by appearance for text.

    A categorical has its own order in place of those two, and `keep_unused` keeps its levels with no row.
    """
    if is_pandas(value) and value.ndim == 2 and value.shape[1] == 1:
        value = value.iloc[:, 0]
    if is_categorical(value):
        categorical = getattr(value, "array", value)
        categories = encode(categorical.categories, name, "appearance")
        labels = Labels(np.append(categories.codes, MISSING)[categorical.codes], categories.levels, True)
        labels = labels if keep_unused else labels.without_unused()
    elif has_masked(value):
        known = ~as_vector(value.mask, name)
        labels = encode(value.compressed(), name).spread(known)
    else:
        labels = _encode_array(as_vector(as_array(value, name), name), name)
    is_plain_text = labels.is_text and not labels.is_categorical
    return (
        labels.by_appearance() if order == "appearance" or (order == "octave" and is_plain_text) else labels
    )


def encode_together(
    values: Mapping[str, Any], order: Order = "ascending", *, keep_unused: bool = False
) -> list[Labels]:
    """Encode one or two named vectors with the same levels. Those of a categorical come first."""
    if len(values) == 1:
        return [encode(value, name, order, keep_unused=keep_unused) for name, value in values.items()]
    parts = [encode(value, name, order, keep_unused=True) for name, value in values.items()]
    parts[0].check_comparable(parts[1], " and ".join(values))
    ranked = sorted(parts, key=lambda part: not part.is_categorical)
    found = [part.levels for part in ranked if len(part.levels)] or [parts[0].levels]
    has_own_order = ranked[0].is_categorical
    joint = encode(np.concatenate(found), "the labels", "appearance" if has_own_order else order)
    places = dict(zip(map(id, ranked), np.split(joint.codes, [len(ranked[0].levels)])))
    parts = [
        Labels(np.append(places[id(part)], MISSING)[part.codes], joint.levels, has_own_order)
        for part in parts
    ]
    if keep_unused or not has_own_order:
        return parts
    used = np.flatnonzero(parts[0]._used() | parts[1]._used())
    return [part._renumbered(used) for part in parts]


def encode_rows(value: Any, name: str) -> Labels:
    """Encode a vector, or a matrix whose rows are the labels, in order of first appearance."""
    if np.ndim(value) != 2 or 1 in np.shape(value):
        return encode(value, name, "appearance")
    table = value.iloc if is_pandas(value) else value if has_masked(value) else as_array(value, name)
    columns = [encode(table[:, j], name) for j in range(np.shape(value)[1])]
    known = np.all([column.codes != MISSING for column in columns], axis=0)
    combined: Ints = np.zeros(known.sum(), dtype=np.intp)
    for column in columns:
        combined = _encode_array(combined * len(column.levels) + column.codes[known], name).codes
    rows = np.flatnonzero(known)[np.unique(combined, return_index=True)[1]]
    parts = zip(*(column.levels[column.codes[rows]].tolist() for column in columns))
    levels = np.array([", ".join(map(level_text, part)) for part in parts])
    return Labels(combined, levels).spread(known).by_appearance()


def level_text(level: object) -> str:
    """A label as Octave writes it: 2.0 as 2, and True as 1."""
    if isinstance(level, bool) or (isinstance(level, float) and level.is_integer() and abs(level) < 1e15):
        return str(int(level))
    return level.decode() if isinstance(level, bytes) else str(level)


def _encode_array(array: Array, name: str) -> Labels:
    kind = array.dtype.kind
    if kind == "U" and len(array) > _SAMPLE and (labels := _encode_few_texts(array, name)):
        return labels
    if kind in "OUST":
        return _encode_objects(array, name)
    if kind not in "biufmM":
        raise BadType(f"{name} must hold real numbers, bools or text, not {array.dtype} values")
    if kind in "fmM" and np.isnan(array).any():
        known = ~np.isnan(array)
        return _encode_array(array[known], name).spread(known)
    if kind in "biuf" and len(array) > _SAMPLE:
        low, high = float(array.min()), float(array.max())
        if high - low < _COUNTERS_PER_ROW * len(array) and max(-low, high) < 2**53:
            whole = array.astype(np.intp)
            if kind != "f" or (whole == array).all():
                whole -= int(low)
                return Labels(whole, np.arange(int(low), int(high) + 1).astype(array.dtype)).without_unused()
    levels, codes = np.unique(array, return_inverse=True)
    return Labels(codes, levels)


def _encode_few_texts(array: Array, name: str) -> Labels | None:
    """Without a Python string for each row, unless a sample shows that few labels repeat."""
    texts = np.unique(array[:: len(array) // _SAMPLE])
    if len(texts) > _SAMPLE // 2:
        return None
    places = np.searchsorted(texts[:-1], array)
    if (missed := texts.take(places) != array).any():
        rare, rare_places = np.unique(array[missed], return_inverse=True)
        places[missed], texts = len(texts) + rare_places, np.append(texts, rare)
    distinct = _encode_objects(texts, name)
    return replace(distinct, codes=distinct.codes.take(places))


def _encode_objects(array: Array, name: str) -> Labels:
    items = array.tolist()
    try:
        places = dict.fromkeys(items, MISSING)
    except TypeError:
        raise BadType(f"{name} must hold numbers or text, not nested arrays or lists") from None
    present = [item for item in places if not _is_missing(item)]
    try:
        present.sort()
    except TypeError:
        kinds = " and ".join(sorted({type(item).__name__ for item in present}))
        raise BadType(f"{name} must hold labels of one kind, not {kinds}") from None
    places.update(zip(present, range(len(present))))
    codes = np.fromiter(map(places.__getitem__, items), np.intp, len(items))
    if array.dtype.kind != "O":
        return Labels(codes, np.array(present, dtype=array.dtype))
    if present and isinstance(present[0], numbers.Number | np.bool_):
        return Labels(codes, np.array(present))
    return Labels(codes, np.fromiter(present, object, len(present)))


def missing_in(array: Array) -> Mask:
    """Where an array of any type and shape holds NaN, NaT, None, pandas' NA or empty text."""
    if array.dtype.kind == "O":
        return np.fromiter(map(_is_missing, array.flat), bool, array.size).reshape(array.shape)
    return np.asarray(array == array.dtype.type() if array.dtype.kind in "US" else array != array)


def _is_missing(item: object) -> bool:
    if item is None or item is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return not item if isinstance(item, str | bytes) else bool(item != item)
