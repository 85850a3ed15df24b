"""Removing missing values."""

from typing import Any, Literal, overload

import numpy as np

from ..._arrays import Mask
from ..._core.data import as_array, is_pandas, take_columns, take_rows
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, BadValue, public, shown
from ..._core.labels import missing_in
from ..._core.scalars import count
from ..shared.options import Option, OptionTable, from_one, output_count, outputs, split_at_options

OPTIONS = OptionTable(Option("MinNumMissing", count, 1), Option("DataVariables"))


@overload
def rmmissing(A: Any, *arguments: Any, nargout: Literal[1] = 1, **keywords: Any) -> Any: ...
@overload
def rmmissing(A: Any, *arguments: Any, nargout: Literal[2], **keywords: Any) -> tuple[Any, Mask]: ...
@public
def rmmissing(A: Any, *arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Any:
    """Remove the rows that have a missing value: NaN, NaT, None, ``""`` or ``pd.NA``.

    Parameters
    ----------
    A : a vector, a matrix or a DataFrame
        A vector, even of shape (1, n), loses just its missing elements.
    *arguments, **keywords
        The dimension, if any (1 removes rows, 2 columns), then the options.

        MinNumMissing
            Remove only those with at least this many missing values (1).
        DataVariables
            The labels of the DataFrame's columns to look at; by default all.
    nargout : {1, 2}

    Returns
    -------
    R
        What is left, in the same kind of container.
    TF : ndarray of bool
        True for what was removed.

    Examples
    --------
    >>> from octstats import rmmissing
    >>> rmmissing([[1, 2], [float("nan"), 4], [5, 6]])
    array([[1., 2.],
           [5., 6.]])
    """
    wanted = output_count(nargout, 2)
    dims, pairs = split_at_options(arguments)
    options = OPTIONS.parse(pairs, keywords, dialect)
    data = A if is_pandas(A) or hasattr(A, "categories") else as_array(A, "A")
    if data.ndim not in (1, 2):
        raise BadValue(f"A must be a vector or a matrix, not {shown(data)}")
    if np.size(dims) > 1:
        raise BadType("takes A, one dimension and then options, each with its name before it")
    is_row = not is_pandas(data) and data.ndim == 2 and len(data) == 1
    across = bool(from_one(dims[0], "dim", data.ndim)[0]) if np.size(dims) else is_row
    missing = _missing(data, options["DataVariables"])
    lines, least = (
        missing[:, None] if data.ndim == 1 else missing.T if across else missing,
        options["MinNumMissing"],
    )
    removed = np.asarray(lines.any(axis=1) if least == 1 else lines.sum(axis=1) >= least)
    return outputs(wanted, (take_columns if across else take_rows)(data, np.flatnonzero(~removed)), removed)


def _missing(data: Any, variables: Any) -> Mask:
    if not is_pandas(data) or data.ndim == 1:
        if variables is not None:
            raise BadValue("DataVariables is for a DataFrame")
        return missing_in(np.asarray(data))
    if variables is not None:
        labels = [variables] if np.isscalar(variables) else list(variables)
        if lacking := [label for label in labels if label not in data.columns]:
            raise BadValue(f"DataVariables names the column {shown(lacking[0])}, which A lacks")
        missing = np.zeros(data.shape, dtype=bool)
        looked_at = data.columns.isin(labels)
        missing[:, looked_at] = _missing(data.loc[:, looked_at], None)
        return missing
    found: Mask = data.isna().to_numpy(bool, copy=True)
    for column in np.flatnonzero([dtype.kind in "OU" for dtype in data.dtypes]):
        found[:, column] |= data.iloc[:, column].isin([""]).to_numpy(bool)
    return found
