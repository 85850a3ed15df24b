"""The arguments of cvpartition, read into a scheme to draw from or into a given partition."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._arrays import Array, Mask
from ..._core.data import as_array, as_vector, check_aligned, finite, float_vector
from ..._core.dialect import GROUPED, OCTAVE, Dialect
from ..._core.errors import BadValue, shown, warn
from ..._core.labels import MISSING, Labels, encode, encode_rows
from ..._core.partition import Partition
from ..._core.scalars import count, flag, integer, positive
from ..._core.scheme import Kind, Scheme
from ..._random.folds import ALWAYS_TRAINS
from .options import Option, OptionTable

DEFAULT_FOLDS = 10
_DEFAULT_HOLDOUT = 0.1
KINDS: dict[str, Kind] = {
    "KFold": "kfold",
    "HoldOut": "holdout",
    "LeaveOut": "leaveout",
    "Resubstitution": "resubstitution",
}


def fold_count(value: object, name: str) -> int:
    return integer(value, name, 2)


def holdout_amount(value: object, name: str) -> float:
    amount = positive(value, name)
    return amount if amount < 1 else integer(amount, f"{name}, as a count of rows,")


def present(value: Any, name: str) -> bool:
    """The value of an option that acts by being there."""
    if value is not False and (not np.isscalar(value) or value != 1):
        raise BadValue(f"{name} takes no value but 1 or True, not {shown(value)}")
    return bool(value)


OPTIONS = OptionTable(
    Option("KFold", fold_count, alone=True),
    Option("HoldOut", holdout_amount, alone=True),
    Option("LeaveOut", present, alone=True),
    Option("Resubstitution", present, alone=True),
    Option("Stratify", flag),
    Option("GroupingVariables"),
    Option("CustomPartition"),
)


def at_most_one(options: Mapping[str, Any], *names: str) -> str | None:
    chosen = [name for name in names if options.get(name) is not None and options[name] is not False]
    if len(chosen) > 1:
        raise BadValue(f"{' and '.join(chosen)} cannot be combined; give one")
    return chosen[0] if chosen else None


def chosen_kind(given: Mapping[str, Any]) -> str:
    """The one kind of partition asked for. `'HoldOut', []` counts only if nothing else is."""
    return at_most_one(given, *KINDS, "CustomPartition") or ("HoldOut" if "HoldOut" in given else "KFold")


def read_scheme(
    caller: str,
    subject: Any,
    kind: Kind,
    amount: float | None,
    stratify: bool | None = None,
    groups: Any = None,
    *,
    dialect: Dialect = OCTAVE,
) -> Scheme:
    """The scheme for `subject`, which is the number of rows or their labels."""
    check_aligned(**{"the labels": subject, "GroupingVariables": groups})
    classes = None
    if np.isscalar(subject) or getattr(subject, "shape", None) == () or subject is None:
        rows = count(subject, "the number of rows")
    else:
        classes = encode(subject, "the labels", keep_unused=True)
        rows = len(classes.codes)
    if stratify and (classes is None or kind in ("leaveout", "resubstitution")):
        raise BadValue("Stratify needs labels in place of the number of rows, and 'KFold' or 'HoldOut'")
    grouping = None if groups is None else encode_rows(groups, "GroupingVariables")
    if grouping and kind == "resubstitution":
        raise BadValue("GroupingVariables cannot be combined with Resubstitution")
    if grouping and len(grouping.codes) != rows:
        raise BadValue(f"GroupingVariables has {len(grouping.codes)} rows, but the partition has {rows}")

    known = None
    missing = [labels.codes == MISSING for labels in (classes, grouping) if labels]
    if any(mask.any() for mask in missing):
        known = ~np.any(missing, axis=0)
        classes, grouping = (
            classes and classes.among(known),
            grouping and grouping.among(known).without_unused().by_appearance(),
        )
    if stratify is False or kind in ("leaveout", "resubstitution"):
        classes = None
    size = rows if known is None else int(known.sum())
    if amount is None or amount is True:
        amount = min(DEFAULT_FOLDS, size) if kind == "kfold" else _DEFAULT_HOLDOUT
    if kind == "kfold" and grouping and 2 <= (found := len(grouping.levels)) < amount <= rows:
        warn(f"{caller}: there are only {found} groups, so there are {found} folds and not {amount}")
        amount = found
    scheme = Scheme(kind, rows, amount, known, classes, grouping, dialect)
    if grouping:
        dialect.warn_if_unknown(caller, GROUPED)
    elif kind == "kfold" and classes:
        _warn_of_small_class(caller, classes, amount)
    return scheme


def _warn_of_small_class(caller: str, classes: Labels, folds: float) -> None:
    sizes = np.bincount(classes.codes)
    smallest = np.where(sizes, sizes, folds).argmin()
    if 0 < sizes[smallest] < folds:
        warn(
            f"{caller}: some folds lack a class, since class {shown(classes.levels[smallest])} "
            f"has {sizes[smallest]} rows for {folds} folds"
        )


def read_custom(value: Any, name: str) -> Partition:
    sets = as_array(value, name)
    if sets.dtype == bool:
        partition = _from_masks(
            sets if sets.ndim == 2 and 1 not in sets.shape else as_vector(sets, name)[:, None], name
        )
    else:
        labels = _fold_numbers(sets, name)
        partition = Partition(labels.codes, len(labels.levels))
    for side, sizes in (("test", partition.test_sizes), ("training", partition.train_sizes)):
        if not len(sizes) or not sizes.all():
            raise BadValue(f"{name} leaves a {side} set empty")
    return partition


def _fold_numbers(sets: Array, name: str) -> Labels:
    if sets.ndim == 2 and 1 not in sets.shape:
        raise BadValue(f"a matrix for {name} must have dtype bool, not {sets.dtype}; use .astype(bool)")
    numbers = finite(float_vector(sets, name), name)
    if (fractions := numbers[numbers != np.floor(numbers)]).size:
        raise BadValue(f"{name} must name the folds by whole numbers, not {fractions[0]}")
    return encode(sets, name)


def _from_masks(masks: Mask, name: str) -> Partition:
    memberships = masks.sum(axis=1)
    if (memberships > 1).any():
        raise BadValue(f"{name} puts row {memberships.argmax() + 1} in more than one test set")
    return Partition(np.where(memberships, masks.argmax(axis=1), ALWAYS_TRAINS), masks.shape[1])
