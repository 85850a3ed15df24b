"""The classes of a model, and the priors and costs that a user gives for them."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np

from .._arrays import Array, Floats, Ints
from .data import as_floats, float_vector, is_table
from .errors import BadValue, shown
from .frames import by_label
from .labels import MISSING, Labels, encode
from .scalars import one_of

prior_word = one_of("empirical", "uniform")
_MOST_FRACTIONAL_CLASSES = 10
_PRIOR_FIELDS = (("group", "prob"), ("ClassNames", "ClassProbs"))
_COST_FIELDS = (("ClassNames", "ClassificationCosts"),)


def read_class_names(value: Any, name: str) -> Array:
    """The labels as they are listed."""
    listed = encode([value] if isinstance(value, str) else value, name)
    listed.check_complete(name)
    if (counts := np.bincount(listed.codes)).max() > 1:
        raise BadValue(f"{name} lists {shown(listed.levels[counts.argmax()])} twice")
    return listed.levels[listed.codes]


def in_classes(labels: Labels, classes: Array, names: str) -> Ints:
    """Each row's place among `classes`, or MISSING."""
    labels.check_comparable(Labels(labels.codes[:0], classes), names)
    return labels.codes_in(classes)


def check_discrete(labels: Labels, name: str) -> None:
    """Refuse a measurement in the place of labels. Fractions pass as labels if they are few, and repeat."""
    levels = labels.levels
    is_crowded = len(levels) > min(_MOST_FRACTIONAL_CLASSES, max(len(labels.codes) / 2, 2))
    if is_crowded and levels.dtype.kind == "f" and (levels != np.floor(levels)).any():
        refuse_continuous(labels, name)


def refuse_continuous(labels: Labels, name: str) -> NoReturn:
    raise BadValue(
        f"{name} looks continuous, with {len(labels.levels)} different values in {len(labels.codes)} rows; "
        "use a regression, or give the labels as text if they are classes"
    )


def read_prior(prior: Any, levels: Array, name: str = "prior") -> Floats | None:
    """The probability of each class, or None for 'empirical'."""
    if isinstance(prior, str):
        empirical = prior_word(prior, f"{name}, as text,") == "empirical"
        return None if empirical else np.full(len(levels), 1 / len(levels))
    if isinstance(prior, Mapping):
        places, given = _from_struct(prior, _PRIOR_FIELDS, levels, name)
        weights = float_vector(given, name)[places]
    else:
        weights = float_vector(by_label(prior, levels, name), name)
    if len(weights) != len(levels):
        raise BadValue(f"{name} has {len(weights)} values for {len(levels)} classes")
    if not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
        raise BadValue(
            f"{name} must be numbers of at least 0 with a positive sum, not {shown(weights.tolist())}"
        )
    return np.asarray(weights / weights.sum())


def read_cost(cost: Any, levels: Array) -> Floats | None:
    """The cost of calling the row's class the column's, or None if every error costs 1."""
    if cost is None:
        return None
    places = None
    if isinstance(cost, Mapping):
        places, cost = _from_struct(cost, _COST_FIELDS, levels, "Cost")
    elif is_table(cost):
        rows, columns = (by_label(axis.to_series(), levels, "Cost") for axis in cost.axes)
        cost = cost.loc[rows, columns]
    matrix = as_floats(cost, "Cost")
    size = len(levels) if places is None else len(matrix)
    if matrix.shape != (size, size):
        raise BadValue(f"Cost must be {size} by {size}, one row for each class, not of shape {matrix.shape}")
    if not ((matrix >= 0) & (matrix < np.inf)).all():
        raise BadValue("Cost must hold finite numbers of at least 0")
    matrix = matrix.copy() if places is None else matrix[np.ix_(places, places)]
    return None if (matrix == 1 - np.eye(len(levels))).all() else matrix


def _from_struct(
    struct: Mapping[str, Any], spellings: tuple[tuple[str, str], ...], levels: Array, name: str
) -> tuple[Ints, Floats]:
    """Where the struct lists each class, and its values."""
    fields = next((pair for pair in spellings if all(field in struct for field in pair)), None)
    if fields is None:
        wanted = ", or ".join(" and ".join(pair) for pair in spellings)
        raise BadValue(f"{name}, as a struct, must have the fields {wanted}")
    group, values = (f"{name}.{field}" for field in fields)
    codes = encode(struct[fields[0]], group).codes_in(levels)
    given = np.atleast_1d(as_floats(struct[fields[1]], values).squeeze())
    if len(codes) != len(given):
        raise BadValue(f"{group} has {len(codes)} classes but {values} has {len(given)}")
    listed = np.bincount(codes[codes != MISSING], minlength=len(levels))
    if (listed != 1).any():
        raise BadValue(f"{group} must list the class {shown(levels[(listed != 1).argmax()])} once")
    return np.argsort(codes)[len(codes) - len(levels) :], given
