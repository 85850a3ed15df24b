"""pandas labels: used where they have one meaning, and refused where they have two."""

import sys
from collections import Counter
from typing import Any

import numpy as np

from .._arrays import Array
from .data import is_pandas, is_table
from .errors import BadValue, shown


def column_names(data: Any) -> Array | None:
    """The column labels of a DataFrame."""
    if not is_table(data):
        return None
    return np.fromiter(data.columns, object, data.shape[1])


def columns_like(sample: Any, names: Array | None, name: str) -> Any:
    """New rows, with their columns in the order of the training frame's `names`.

    A Series that is indexed by those names is one row. Labels that are unrelated go by position.
    """
    if names is None or not is_pandas(sample):
        return sample
    own, wanted = (sample.columns if sample.ndim == 2 else sample.index).tolist(), names.tolist()
    # Where the only column is labelled by a number, a Series is that column and its labels are of rows.
    is_column = sample.ndim == 1 and len(wanted) == 1 and not isinstance(wanted[0], str)
    if is_column or set(own).isdisjoint(wanted):
        return sample
    frame = sample if sample.ndim == 2 else sample.to_frame().T
    if own == wanted:
        return frame
    return frame.take(_places(own, wanted, name, "lacks the column {} of the training data"), axis=1)


def stacked(train: Any, test: Any) -> Any:
    """Two tables as one, column by position, so that their factors get the same levels."""
    return sys.modules["pandas"].concat([train, test.set_axis(train.columns, axis=1)])


def by_label(values: Any, labels: Array | None, name: str) -> Any:
    """A Series with one value for each of these columns or classes, in their order. Others are unchanged."""
    if labels is None or not is_pandas(values) or values.ndim != 1:
        return values
    own, wanted = values.index.tolist(), labels.tolist()
    # The index that pandas supplies is no choice of labels, unless it names just these.
    is_unlabelled = own == list(range(len(wanted))) and set(own) != set(wanted)
    if own == wanted or is_unlabelled or set(own).isdisjoint(wanted):
        return values
    return values.take(_places(own, wanted, name, "is a Series with no value for {}"))


def _places(own: list[Any], wanted: list[Any], name: str, lacks: str) -> list[int]:
    counts = Counter(own)
    if lacking := [label for label in wanted if label not in counts]:
        raise BadValue(f"{name} {lacks.format(shown(lacking[0]))}; to go by position, use .to_numpy()")
    if len(set(wanted)) < len(wanted) or any(counts[label] > 1 for label in wanted):
        raise BadValue(f"{name} cannot be matched by label, since a label repeats; use .to_numpy()")
    places = {label: place for place, label in enumerate(own)}
    return [places[label] for label in wanted]
