"""The class labels of the criteria that count errors."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .._core.errors import BadValue, shown
from .._core.labels import MISSING, Labels, encode_together
from .._core.priors import check_discrete, in_classes, refuse_continuous

# Beyond this many classes, numbers that mostly occur once cannot be learnt as classes, even if whole.
_FEW_CLASSES = 20


def read_labels(
    values: Mapping[str, Any], rows: Mask | None, listed: Array | None = None
) -> tuple[Array, list[Ints]]:
    """The classes, and the codes of each vector. If given, only these rows will be used."""
    parts, needed = encode_together(values), True if rows is None else rows
    for name, labels in zip(values, parts):
        labels.check_complete(name, needed)
    names, whole = (
        " and ".join(values),
        Labels(np.concatenate([part.codes for part in parts]), parts[0].levels),
    )
    check_discrete(whole, names)
    if not whole.is_text and len(whole.levels) > max(_FEW_CLASSES, len(whole.codes) / 2):
        refuse_continuous(whole, names)
    codes = [part.codes if listed is None else in_classes(part, listed, "y and ClassNames") for part in parts]
    for name, labels, own in zip(values, parts, codes):
        if (others := (own == MISSING) & needed).any():
            label = shown(labels.levels[labels.codes[others.argmax()]])
            raise BadValue(f"{name} has the class {label}, which ClassNames lacks; leave those rows out")
    # A missing label in a row that no set uses may count as any class.
    return whole.levels if listed is None else listed, [np.maximum(own, 0) for own in codes]


def error_count(predicted: Array, y: Array, weights: Floats | None) -> float:
    wrong = predicted != y
    return int(np.count_nonzero(wrong)) if weights is None else float((weights @ wrong).sum())
