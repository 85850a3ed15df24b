"""Group numbers from labels."""

from typing import Any, Literal, overload

import numpy as np

from ..._arrays import Array
from ..._core.data import column_like
from ..._core.errors import public
from ..._core.labels import MISSING, encode, level_text
from ..shared.options import output_count, outputs


@overload
def grp2idx(s: Any, *, nargout: Literal[1] = 1) -> Array: ...
@overload
def grp2idx(s: Any, *, nargout: Literal[2, 3]) -> tuple[Array, ...]: ...
@public
def grp2idx(s: Any, *, nargout: int = 1) -> Any:
    """Number the groups from 1: numbers in ascending order, text in order of first appearance.

    A pandas categorical keeps its own order, and its levels that no row has.

    Returns
    -------
    g : shape (n,)
        Integers; floats with NaN if a label is missing.
    gn : ndarray of str
        The name of each group.
    gl : ndarray
        The label of each group, in the labels' own type.

    Examples
    --------
    >>> from octstats import grp2idx
    >>> grp2idx(["b", "a", "b"], nargout=2)
    (array([1, 2, 1]), array(['b', 'a'], dtype='<U1'))
    """
    wanted = output_count(nargout, 3)
    labels = encode(s, "s", "octave", keep_unused=True)
    missing = labels.codes == MISSING
    numbers = column_like(
        np.where(missing, np.nan, labels.codes + 1) if missing.any() else labels.codes + 1, s
    )
    if wanted == 1:
        return numbers
    return outputs(
        wanted,
        numbers,
        np.array([level_text(level) for level in labels.levels.tolist()], dtype=str),
        labels.levels,
    )
