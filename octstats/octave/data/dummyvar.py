"""Indicator columns."""

from typing import Any

import numpy as np

from ..._arrays import Floats, Ints
from ..._core.data import as_array, check_aligned, check_same_rows, is_table
from ..._core.errors import BadValue, public
from ..._core.labels import MISSING, encode
from ..shared.options import output_count

_MOST_CELLS = 2**30


@public
def dummyvar(group: Any, *, nargout: int = 1) -> Floats:
    """A column of 0 and 1 for each level of each grouping variable.

    The columns of one variable add up to 1, so leave one out of a model that has an intercept.

    Parameters
    ----------
    group : a vector; or a matrix, a DataFrame or a list of arrays, with a column for each variable
        Numbers are levels from 1 up to the largest. Text goes in order of first appearance, bools as False
        and True, and a categorical in its own order, unused levels included.
    nargout : 1

    Returns
    -------
    shape (n, levels)
        A missing value gives NaN in all its variable's columns. The limit is 2^30 elements.

    Examples
    --------
    >>> from octstats import dummyvar
    >>> dummyvar([1, 3, 1])
    array([[1., 0., 0.],
           [0., 0., 1.],
           [1., 0., 0.]])
    """
    output_count(nargout)
    if is_table(group):
        columns = [column for _, column in group.items()]
    elif isinstance(group, list | tuple) and all(getattr(part, "ndim", 0) for part in group):
        columns = list(group)
        check_aligned(**{f"variable {place}": column for place, column in enumerate(columns, 1)})
    elif np.ndim(table := group if hasattr(group, "dtype") else as_array(group, "group")) == 2:
        columns = [table] if 1 in table.shape else list(table.T)
    else:
        columns = [table]
    variables = [_levels(column) for column in columns]
    if not variables:
        raise BadValue("group has no columns")
    check_same_rows(**{f"variable {place}": codes for place, (codes, _) in enumerate(variables, 1)})
    rows, width = len(variables[0][0]), sum(levels for _, levels in variables)
    if rows * width > _MOST_CELLS:
        raise BadValue(f"{rows} rows by {width} levels is past the limit of 2^30 elements; see grp2idx")
    dummies, start = np.zeros((rows, width)), 0
    for codes, levels in variables:
        known = np.flatnonzero(codes != MISSING)
        dummies.reshape(-1)[known * width + start + codes[known]] = 1
        dummies[codes == MISSING, start : start + levels] = np.nan
        start += levels
    return dummies


def _levels(column: Any) -> tuple[Ints, int]:
    labels = encode(column, "group", "octave", keep_unused=True)
    numbers = labels.levels
    if labels.is_categorical or not len(numbers) or numbers.dtype.kind not in "biuf":
        return labels.codes, len(numbers)
    numbers = numbers + 1 if numbers.dtype == bool else numbers
    if (wrong := numbers[(numbers < 1) | (numbers > _MOST_CELLS) | (numbers != np.floor(numbers))]).size:
        raise BadValue(
            f"numbers must be levels, counting from 1, not {wrong[0]:g}; write dummyvar(grp2idx(group))"
        )
    places = np.append(numbers.astype(np.intp) - 1, MISSING)
    return places[labels.codes], 2 if labels.levels.dtype == bool else int(numbers[-1])
