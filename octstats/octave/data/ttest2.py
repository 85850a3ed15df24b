"""The two-sample t test."""

from typing import Any, Literal, overload

import numpy as np

from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public
from ..._core.frames import column_names, columns_like
from ..._core.scalars import count, fraction, one_of
from ..._core.struct import Struct
from ..._models.association import mean_difference, t_probability
from ..shared.gaps import matrix_with_gaps
from ..shared.options import Option, OptionTable, from_one, output_count, outputs

TAIL = Option("Tail", one_of("both", "left", "right"), "both")
_IN_ORDER = ("Alpha", "Tail", "Vartype", "Dim")
OPTIONS = OptionTable(
    Option("Alpha", fraction, 0.05),
    TAIL,
    Option("Vartype", one_of("equal", "unequal"), "equal"),
    Option("Dim", count),
)


@overload
def ttest2(x: Any, y: Any, *pairs: Any, nargout: Literal[1] = 1, **keywords: Any) -> Any: ...
@overload
def ttest2(x: Any, y: Any, *pairs: Any, nargout: Literal[2, 3, 4], **keywords: Any) -> tuple[Any, ...]: ...
@public
def ttest2(x: Any, y: Any, *pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Any:
    """Test whether two independent samples have the same mean, column by column.

    Parameters
    ----------
    x, y : vectors, or shapes (m, p) and (n, p)
        NaN is a missing value. The columns of two DataFrames are matched by label.
    *pairs, **keywords
        As in older scripts, the values may come in this order without names: ``[], [], 'unequal'``.

        Alpha
            The level of the test, and 1 less that of the interval (0.05).
        Tail
            'both' (the default); 'right' for a larger mean of x; 'left' for a smaller one.
        Vartype
            'equal' (the default), or 'unequal' for Welch's test.
        Dim
            1 to test the columns (the default), 2 to test the rows.
    nargout : 1 to 4

    Returns
    -------
    h : bool, or shape (p,)
        Whether p is at most Alpha. False where p is NaN, as for a constant column.
    p : float, or shape (p,)
    ci : shape (2,) or (2, p)
        The interval for the mean of x less that of y; (p, 2) with Dim 2.
    stats : Struct
        ``tstat``, ``df`` and ``sd``, which is pooled, or one for each sample and shaped like ``ci``.

    Examples
    --------
    >>> from octstats import ttest2
    >>> h, p = ttest2([1, 2, 3, 4], [4, 5, 6, 9], nargout=2)
    >>> h, round(p, 4)
    (True, 0.0319)
    """
    if pairs and not isinstance(pairs[0], str) and len(pairs) <= len(_IN_ORDER):
        pairs = tuple(part for pair in zip(_IN_ORDER, pairs) for part in pair)
    wanted, options = output_count(nargout, 4), OPTIONS.parse(pairs, keywords, dialect)
    by_rows = options["Dim"] is not None and bool(from_one(options["Dim"], "Dim", 2)[0])
    y = y if by_rows else columns_like(y, column_names(x), "y")
    first, second = matrix_with_gaps(x, "x"), matrix_with_gaps(y, "y")
    if not (first.size and second.size):
        raise BadValue(f"{'y' if first.size else 'x'} is empty")
    if options["Dim"] is None and 1 in first.shape and 1 in second.shape:
        first, second = first.reshape(-1, 1), second.reshape(-1, 1)
    elif by_rows:
        first, second = (part if np.ndim(raw) == 1 else part.T for part, raw in ((first, x), (second, y)))
    if first.shape[1] != second.shape[1]:
        raise BadValue(
            f"x has {first.shape[1]} {'rows' if by_rows else 'columns'} but y has {second.shape[1]}"
        )

    def shaped(values: Any) -> Any:
        if len(p) > 1:
            return values.T if by_rows else values
        return values.item() if values.ndim == 1 else values.ravel()

    with np.errstate(divide="ignore", invalid="ignore"):
        found = mean_difference(first, second, options["Vartype"] == "equal")
        t, tail = found.estimate / found.se, options["Tail"]
    p = t_probability(t, found.df, tail)
    results = [shaped(p <= options["Alpha"]), shaped(p)]
    if wanted > 2:
        from scipy.special import stdtrit

        # The quantile is slow, and the degrees of freedom often repeat.
        distinct, places = np.unique(found.df, return_inverse=True)
        reach = -stdtrit(distinct, options["Alpha"] / (2 if tail == "both" else 1))[places] * found.se
        ci = found.estimate + np.array([-reach, reach])
        if tail != "both":
            ci[int(tail == "right")] = np.inf if tail == "right" else -np.inf
        results += [shaped(ci), Struct(tstat=shaped(t), df=shaped(found.df), sd=shaped(found.sd))]
    return outputs(wanted, *results)
