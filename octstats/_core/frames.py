"""pandas labels: used where they have one meaning, and refused where they have two."""

from typing import Any

import numpy as np

from .._arrays import Array
from .data import is_pandas
from .errors import BadValue, shown


def column_names(data: Any) -> Array | None:
    """The column labels of a DataFrame."""
    if not is_pandas(data) or data.ndim != 2:
        return None
    return np.fromiter(data.columns, object, data.shape[1])


def check_aligned(**arguments: Any) -> None:
    """Refuse pandas arguments that hold the same row labels in different orders. Others go by position."""
    indexed = [(name, value.index) for name, value in arguments.items() if is_pandas(value)]
    for place, (name, index) in enumerate(indexed):
        for first_name, first in indexed[:place]:
            if len(index) == len(first) and not index.equals(first) and _same_labels(index, first):
                raise BadValue(
                    f"{first_name} and {name} have the same row labels in different orders; align them, "
                    "as in y.loc[X.index], or pair the rows by position with .to_numpy()"
                )


def _same_labels(left: Any, right: Any) -> bool:
    return bool(left.nlevels == right.nlevels and left.isin(right).all() and right.isin(left).all())


def columns_like(sample: Any, names: Array | None, name: str) -> Any:
    """New rows, with their columns in the order of the training frame's `names`.

    A Series that is indexed by those names is one row. Labels that are unrelated go by position.
    """
    if names is None or not is_pandas(sample):
        return sample
    own, wanted = (sample.columns if sample.ndim == 2 else sample.index).tolist(), names.tolist()
    if sample.ndim == 1:
        return sample.loc[wanted].to_frame().T if len(own) > 1 and set(own) == set(wanted) else sample
    if own == wanted or set(own).isdisjoint(wanted):
        return sample
    if lacking := [label for label in wanted if label not in own]:
        raise BadValue(
            f"{name} lacks the column {shown(lacking[0])} of the training data; "
            "to go by position, use .to_numpy()"
        )
    if len(set(wanted)) < len(wanted) or any(own.count(label) > 1 for label in wanted):
        raise BadValue(f"{name} cannot be matched by label, since a column label repeats; use .to_numpy()")
    return sample.loc[:, wanted]


def by_label(values: Any, labels: Array | None, name: str) -> Any:
    """A Series with one value for each of these columns or classes, in their order. Others are unchanged."""
    if labels is None or not is_pandas(values) or values.ndim != 1:
        return values
    own, wanted = values.index.tolist(), labels.tolist()
    if own == wanted or set(own).isdisjoint(wanted):
        return values
    if len(set(own)) < len(own) or len(set(wanted)) < len(wanted):
        raise BadValue(f"{name} cannot be matched by label, since a label repeats; use .to_numpy()")
    places = {label: place for place, label in enumerate(own)}
    if lacking := [label for label in wanted if label not in places]:
        raise BadValue(
            f"{name} is a Series with no value for {shown(lacking[0])}; to go by position, use .to_numpy()"
        )
    return values.iloc[[places[label] for label in wanted]]
