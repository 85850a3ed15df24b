"""The columns of a table or a matrix as variables: numbers, or factors with their levels.

Rows are held *coded*: a float matrix with a column for each variable, in which a factor's value is the
place of its level, and NaN is missing.
"""

import sys
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .data import as_array, as_floats, float_matrix, is_categorical, is_pandas, is_table
from .errors import BadValue, shown
from .formula import parse_formula
from .frames import column_names, columns_like
from .labels import MISSING, Labels, encode
from .pickling import stored


@stored
@dataclass(frozen=True, eq=False)
class Variables:
    names: tuple[str, ...]
    levels: dict[int, Array]
    """Of each factor, by its place. The first is the reference."""
    used: Mask
    """The others may hold anything, and are coded as 0."""
    labels: Array | None
    """The column labels, if the variables came in a table."""

    def coded(self, rows: Any, name: str) -> Floats:
        """New rows. A table is read by column name, and needs only the variables that are used."""
        used, width = self.used.nonzero()[0], len(self.names)
        labels = np.array(self.names, object) if self.labels is None else self.labels
        if is_pandas(rows) and rows.ndim == 1:
            # A column is named after its variable, and a row is indexed by them all.
            is_column = len(used) == 1 and isinstance(rows.name, str) and rows.name == labels[used[0]]
            rows = rows.to_frame() if is_column else columns_like(rows, labels, name)
        if is_table(rows) and (self.labels is not None or not set(labels).isdisjoint(rows.columns)):
            if lacking := [label for label in labels[used] if label not in rows.columns]:
                raise BadValue(
                    f"{name} lacks the predictor {shown(lacking[0])}; to go by position, use .to_numpy()"
                )
            part = columns_like(rows, labels[used], name)
        else:
            rows = rows if is_table(rows) else as_array(rows, name)
            if rows.ndim < 2:
                rows = rows.reshape((-1, 1) if width == 1 else (1, -1))
            if rows.ndim > 2 or rows.shape[1] not in (width, len(used)):
                hint = "; a vector is one row, so give a column as x[:, None]" * (len(rows) == len(used) == 1)
                raise BadValue(
                    f"{name} must have {width} columns, as in the fit, but has shape {rows.shape}{hint}"
                )
            part = rows if rows.shape[1] == len(used) else columns_at(rows, used)
        return self._coded(part, name)

    def _coded(self, part: Any, name: str, known: dict[int, Labels] | None = None) -> Floats:
        """`part` has the columns that are used. `known` holds those that are already encoded."""
        if not self.levels and self.used.all() and all(kind in "biuf" for kind in _kinds(part)):
            return float_matrix(part, name)
        coded = np.zeros((len(part), len(self.names)), order="F")
        for own, place in enumerate(self.used.nonzero()[0].tolist()):
            title = f"column {self.names[place]!r} of {name}"
            if place not in self.levels:
                coded[:, place] = as_floats(columns_at(part, own), title)
                continue
            labels = known[place] if known else encode(columns_at(part, own), title)
            codes = labels.codes_in(self.levels[place])
            if (unseen := (codes == MISSING) & (labels.codes != MISSING)).any():
                raise BadValue(
                    f"{title} has the level {shown(labels.levels[labels.codes[unseen.argmax()]])}, which "
                    f"the fit did not see; its levels are {shown(self.levels[place].tolist())}"
                )
            coded[:, place] = np.where(codes == MISSING, np.nan, codes)
        return coded

    def among(self, coded: Floats, rows: Mask) -> tuple["Variables", Floats]:
        """With only the levels that these rows have. The rows are all kept, and other levels are missing."""
        levels, recoded = dict(self.levels), coded
        for place, own in self.levels.items():
            codes: Ints = np.nan_to_num(coded[:, place], nan=MISSING).astype(np.intp)
            levels[place] = Labels(codes, own).among(rows).levels
            if len(levels[place]) < len(own):
                recoded = coded.copy() if recoded is coded else recoded
                codes = Labels(codes, own).codes_in(levels[place])
                recoded[:, place] = np.where(codes == MISSING, np.nan, codes)
        return replace(self, levels=levels), recoded


def numbered_names(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]


def variable_names(data: Any) -> list[str]:
    """A table's column labels as text, or x1, x2, ... for a matrix."""
    if not is_table(data):
        return numbered_names(data.shape[1])
    return [str(label) for label in data.columns.tolist()]


def check_distinct(names: Sequence[str]) -> None:
    if len(set(names)) < len(names):
        raise BadValue(f"two variables are called {shown(Counter(names).most_common(1)[0][0])}; rename one")


def table_or_matrix(data: Any, name: str) -> Any:
    """A DataFrame or a 2-D array. A vector is one column."""
    if is_pandas(data):
        return data if data.ndim == 2 else data.to_frame("x1" if data.name is None else data.name)
    if is_categorical(data):
        return sys.modules["pandas"].DataFrame({"x1": data})
    array = as_array(data, name)
    if array.ndim > 2:
        raise BadValue(f"{name} must be a matrix, not an array of shape {array.shape}")
    return array if array.ndim == 2 else array.reshape(-1, 1)


def read_variables(
    data: Any,
    name: str,
    names: Sequence[str] | None = None,
    categorical: Collection[int] = (),
    used: Mask | None = None,
) -> tuple[Variables, Floats]:
    """The variables, and the coded rows, which may be `data` itself.

    The factors are the columns at the places `categorical`, and a table's text, bool and categorical ones.
    Levels go in a categorical's own order, as they appear for text, and otherwise ascending.
    """
    data = table_or_matrix(data, name)
    used = np.ones(data.shape[1], dtype=bool) if used is None else used
    names = tuple(variable_names(data) if names is None else names)
    kinds, places, labels = _kinds(data), used.nonzero()[0], column_names(data)
    plain = "iuf" if labels is not None else "biuf"
    if not categorical and all(kind in plain for kind in kinds):
        coded = float_matrix(data, name)
        if len(places) < len(used):
            coded = np.where(used, coded, 0)
        return Variables(names, {}, used, labels), coded
    factors = {}
    for place in places.tolist():
        might_be = labels is not None and kinds[place] in "bOSU"
        if place in categorical or (might_be and _is_factor(columns_at(data, place))):
            factors[place] = encode(columns_at(data, place), f"column {names[place]!r} of {name}", "octave")
    levels = {place: own.levels for place, own in factors.items()}
    variables = Variables(names, levels, used, labels)
    return variables, variables._coded(data if used.all() else columns_at(data, places), name, factors)


def split_table(table: Any, response: str) -> tuple[Any, Any]:
    """The predictors and the response of (tbl, 'Response'), or of (tbl, 'Y ~ a + b') with no products."""
    names = variable_names(table)
    check_distinct(names)
    if response in names:
        place = names.index(response)
        return table.drop(columns=table.columns[place]), table.iloc[:, place]
    if "~" not in response:
        raise BadValue(f"the table has no column {shown(response)} among {shown(names)}")
    formula = parse_formula(response, names)
    if formula.response is None or any(len(term) > 1 for term in formula.terms):
        raise BadValue(f"the formula must be a response and a sum, as in 'Y ~ a + b', not {shown(response)}")
    return table.iloc[:, [term[0] for term in formula.terms if term]], table.iloc[:, formula.response]


def _kinds(data: Any) -> list[str]:
    return (
        [dtype.kind for dtype in data.dtypes.tolist()]
        if is_table(data)
        else [data.dtype.kind] * data.shape[1]
    )


def columns_at(data: Any, places: Any) -> Any:
    if not is_table(data):
        return data[:, places]
    # Both are several times quicker than iloc.
    if isinstance(places, int) and data.columns.is_unique and data.columns.nlevels == 1:
        return data[data.columns[places]]
    return data.iloc[:, places] if isinstance(places, int) else data.take(places, axis=1)


def _is_factor(column: Any) -> bool:
    return column.dtype != object or any(isinstance(item, str | bytes | bool | np.bool_) for item in column)
