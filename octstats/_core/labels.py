"""Class labels and groups of any type, as small integer codes."""

import numbers
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .._arrays import Array, Ints, Mask
from .data import as_array, as_vector, has_masked, is_pandas
from .errors import BadType, BadValue, shown

MISSING = -1
Order = Literal["ascending", "appearance", "octave"]


@dataclass(frozen=True)
class Labels:
    codes: Ints
    """Each row's place in `levels`, or MISSING."""
    levels: Array

    @property
    def is_text(self) -> bool:
        return len(self.levels) > 0 and isinstance(self.levels[0], str | bytes)

    def codes_in(self, levels: Array) -> Ints:
        """Each row's place in other levels; MISSING where they lack its label."""
        places = {level: place for place, level in enumerate(levels.tolist())}
        return np.array([*(places.get(own, MISSING) for own in self.levels.tolist()), MISSING])[self.codes]

    def among(self, rows: Mask) -> "Labels":
        return _without_unused(self.codes[rows], self.levels)

    def spread(self, known: Mask) -> "Labels":
        """The reverse of `among`: the other rows are missing."""
        codes = np.full(len(known), MISSING)
        codes[known] = self.codes
        return Labels(codes, self.levels)

    def by_appearance(self) -> "Labels":
        first_row = np.full(len(self.levels) + 1, len(self.codes))
        np.minimum.at(first_row, self.codes, np.arange(len(self.codes)))
        return _renumbered(self.codes, self.levels, np.argsort(first_row[:-1]))

    def check_complete(self, name: str, needed: Mask | bool = True) -> None:
        missing = (self.codes == MISSING) & needed
        if missing.any():
            raise BadValue(
                f"{name} has a missing label (NaN) in row {missing.argmax() + 1} (counting from 1)"
            )

    def check_comparable(self, other: "Labels", names: str) -> None:
        if len(self.levels) and len(other.levels) and self.is_text != other.is_text:
            raise BadType(
                f"{names} must both be text or both be numbers, "
                f"not {shown(self.levels[0])} and {shown(other.levels[0])}"
            )


def encode(value: Any, name: str, order: Order = "ascending") -> Labels:
    """Encode a vector of labels. Order "octave" is ascending for numbers, by appearance for text."""
    if is_pandas(value) and value.ndim == 1 and value.dtype == "category":
        categories = encode(value.cat.categories, name)
        labels = _without_unused(np.append(categories.codes, MISSING)[value.cat.codes], categories.levels)
    elif has_masked(value):
        known = ~as_vector(value.mask, name)
        labels = encode(value.compressed(), name).spread(known)
    else:
        labels = _encode_array(as_vector(as_array(value, name), name), name)
    by_appearance = order == "appearance" or (order == "octave" and labels.is_text)
    return labels.by_appearance() if by_appearance else labels


def encode_together(values: Mapping[str, Any], order: Order = "ascending") -> list[Labels]:
    """Encode one or two named vectors with the same levels."""
    parts = [encode(value, name, order) for name, value in values.items()]
    if len(parts) == 1:
        return parts
    parts[0].check_comparable(parts[1], " and ".join(values))
    found = [part.levels for part in parts if len(part.levels)] or [parts[0].levels]
    joint = encode(np.concatenate(found), "the labels", order)
    places = np.split(joint.codes, [len(parts[0].levels)])
    return [Labels(np.append(own, MISSING)[part.codes], joint.levels) for part, own in zip(parts, places)]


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
    if kind == "U" and len(array) > 500 and (labels := _encode_by_hash(array, name)):
        return labels
    if kind in "OUST":
        return _encode_objects(array, name)
    if kind not in "biufmM":
        raise BadType(f"{name} must hold real numbers, bools or text, not {array.dtype} values")
    if kind in "fmM" and np.isnan(array).any():
        known = ~np.isnan(array)
        return _encode_array(array[known], name).spread(known)
    if kind in "biuf" and len(array) > 200:
        low, high = float(array.min()), float(array.max())
        if high - low < 4 * len(array) and max(-low, high) < 2**53:
            whole = array.astype(np.intp)
            if kind != "f" or (whole == array).all():
                whole -= int(low)
                return _without_unused(whole, np.arange(int(low), int(high) + 1).astype(array.dtype))
    levels, codes = np.unique(array, return_inverse=True)
    return Labels(codes, levels)


def _encode_by_hash(array: Array, name: str) -> Labels | None:
    """Text, without a Python string for each row. None if two labels collide."""
    letters = np.ascontiguousarray(array).view(np.uint32).reshape(len(array), -1)
    keys = np.einsum(
        "ij,j->i", letters, np.cumprod(np.full(letters.shape[1], 2654435761, np.uint32), dtype=np.uint32)
    )
    # With few classes, a small table of the top bits tells them apart without a sort.
    for buckets in (keys >> 24, keys):
        hashed = _encode_array(buckets, name)
        examples = np.empty(len(hashed.levels), dtype=np.intp)
        examples[hashed.codes] = np.arange(len(array))
        if (letters[examples].take(hashed.codes, 0) == letters).all():
            distinct = _encode_objects(array[examples], name)
            return Labels(distinct.codes[hashed.codes], distinct.levels)
    return None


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


def _is_missing(item: object) -> bool:
    if item is None or item is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return not item if isinstance(item, str | bytes) else bool(item != item)


def _renumbered(codes: Ints, levels: Array, kept: Ints) -> Labels:
    places = np.full(len(levels) + 1, MISSING)
    places[kept] = np.arange(len(kept))
    return Labels(places[codes], levels[kept])


def _without_unused(codes: Ints, levels: Array) -> Labels:
    used = np.zeros(len(levels) + 1, dtype=bool)
    used[codes] = True
    return _renumbered(codes, levels, np.flatnonzero(used[:-1]))
