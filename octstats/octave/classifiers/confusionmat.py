"""The confusion matrix."""

from collections.abc import Mapping
from typing import Any, Literal, overload

import numpy as np

from ..._arrays import Array, Ints
from ..._core.data import check_aligned, check_same_rows
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public
from ..._core.labels import MISSING, Order, encode, encode_together
from ..shared.options import Option, OptionTable, output_count, outputs

OPTIONS = OptionTable(Option("Order"))
_MOST_CLASSES = 2**15


@overload
def confusionmat(
    group: Any, grouphat: Any, *pairs: Any, nargout: Literal[1] = 1, **keywords: Any
) -> Ints: ...
@overload
def confusionmat(
    group: Any, grouphat: Any, *pairs: Any, nargout: Literal[2], **keywords: Any
) -> tuple[Ints, Array]: ...
@public
def confusionmat(
    group: Any, grouphat: Any, *pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> Any:
    """Count rows by true class (down) and predicted class (across).

    Parameters
    ----------
    group, grouphat : shape (n,)
        The true and the predicted labels. A row where either is missing is not counted.
    *pairs, **keywords
        ``'Order', labels`` gives the classes and their order; rows of any other class are not counted. By
        default a categorical has all its levels in its own order, numbers are ascending, and text is in
        order of first appearance. So give it, or a categorical, whenever matrices are added up.
    nargout : {1, 2}

    Returns
    -------
    C : ndarray of int, shape (classes, classes)
    order : shape (classes,)

    Examples
    --------
    >>> from octstats import confusionmat
    >>> confusionmat([1, 1, 2], [1, 2, 2])
    array([[1, 1],
           [0, 1]])
    """
    wanted = output_count(nargout, 2)
    listed = OPTIONS.parse(pairs, keywords, dialect)["Order"]
    return outputs(wanted, *counted({"group": group, "grouphat": grouphat}, "octave", listed))


def counted(labels: Mapping[str, Any], order: Order, listed: Any = None) -> tuple[Ints, Array]:
    """The matrix and its classes, from the named true and predicted labels."""
    check_aligned(**labels)
    true, predicted = encode_together(labels, order, keep_unused=True)
    levels, rows, columns = true.levels, true.codes, predicted.codes
    check_same_rows(**dict(zip(labels, (rows, columns))))
    if listed is not None:
        given = encode(listed, "Order", "appearance")
        if len(given.levels) != len(given.codes):
            raise BadValue("Order must list each class once, and no missing label")
        true.check_comparable(given, "the labels and Order")
        levels, rows, columns = given.levels, true.codes_in(given.levels), predicted.codes_in(given.levels)
    if len(levels) > _MOST_CLASSES:
        raise BadValue(
            f"there are {len(levels)} classes, past the limit of {_MOST_CLASSES}; are these scores?"
        )
    cells = (rows * len(levels) + columns)[(rows != MISSING) & (columns != MISSING)]
    return np.bincount(cells, minlength=len(levels) ** 2).reshape(len(levels), len(levels)), levels
