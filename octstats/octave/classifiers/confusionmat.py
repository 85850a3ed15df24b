"""The confusion matrix."""

from typing import Any, Literal, overload

import numpy as np

from ..._arrays import Array, Ints
from ..._core.data import check_same_rows
from ..._core.errors import BadValue, public, shown
from ..._core.labels import MISSING, encode, encode_together
from ..shared.options import Option, OptionTable, output_count, outputs

OPTIONS = OptionTable(Option("Order"))


@overload
def confusionmat(
    group: Any, grouphat: Any, *pairs: Any, nargout: Literal[1] = 1, **keywords: Any
) -> Ints: ...
@overload
def confusionmat(
    group: Any, grouphat: Any, *pairs: Any, nargout: Literal[2], **keywords: Any
) -> tuple[Ints, Array]: ...
@public
def confusionmat(group: Any, grouphat: Any, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
    """Count rows by true class (down) and predicted class (across).

    Parameters
    ----------
    group, grouphat : shape (n,)
        The true and the predicted labels. A row where either is missing is not counted.
    *pairs, **keywords
        ``'Order', labels`` gives the classes and their order; it must hold every label. By default numbers
        are ascending and text is in order of first appearance, so give it whenever matrices are added up.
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
    order = OPTIONS.parse(pairs, keywords)["Order"]
    true, predicted = encode_together({"group": group, "grouphat": grouphat}, "octave")
    check_same_rows(group=true.codes, grouphat=predicted.codes)
    levels, rows, columns = true.levels, true.codes, predicted.codes
    counted = (rows != MISSING) & (columns != MISSING)
    if order is not None:
        given = encode(order, "Order", "appearance")
        if len(given.levels) != len(given.codes):
            raise BadValue("Order must list each class once, and no missing label")
        if lacking := set(levels.tolist()) - set(given.levels.tolist()):
            raise BadValue(f"Order lacks the class {shown(min(lacking))}")
        levels, rows, columns = given.levels, true.codes_in(given.levels), predicted.codes_in(given.levels)
    counts = np.bincount((rows * len(levels) + columns)[counted], minlength=len(levels) ** 2)
    return outputs(wanted, counts.reshape(len(levels), len(levels)), levels)
