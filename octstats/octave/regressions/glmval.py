"""Predict from a generalised linear model."""

from collections.abc import Mapping
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats
from ..._core.data import check_not_swapped, check_same_rows, column_like, float_matrix, float_vector
from ..._core.errors import BadType, BadValue, public, shown
from ..._core.scalars import fraction, is_default
from ..._models.links import read_link
from ..shared.options import Option, OptionTable, output_count, outputs
from ..statset import switch
from .glmfit import per_row

OPTIONS = OptionTable(
    Option("Confidence", fraction, 0.95),
    Option("Constant", switch, True),
    Option("Offset", float_vector, np.zeros(1)),
    Option("Simultaneous", switch, False),
    Option("Size", float_vector, np.ones(1)),
)


@overload
def glmval(
    b: ArrayLike, X: ArrayLike, link: Any, *arguments: Any, nargout: Literal[1] = 1, **keywords: Any
) -> Floats: ...
@overload
def glmval(
    b: ArrayLike, X: ArrayLike, link: Any, *arguments: Any, nargout: Literal[2, 3], **keywords: Any
) -> tuple[Floats, ...]: ...
@public
def glmval(b: ArrayLike, X: ArrayLike, link: Any, *arguments: Any, nargout: int = 1, **keywords: Any) -> Any:
    """The mean response of a model that `glmfit` fitted.

    Parameters
    ----------
    b : shape (p + 1,)
    X : shape (m, p)
    link : str, float or struct
        As for `glmfit`.
    *arguments
        The ``stats`` of `glmfit`, if bounds are wanted. Then name/value pairs: Confidence (0.95);
        Simultaneous (False), for bounds that hold at all rows at once; Size (1), the binomial trials;
        Constant and Offset, as in the fit.
    nargout : 1 to 3
    **keywords
        ``stats``, or any of the options.

    Returns
    -------
    yhat, dlo, dhi : shape (m,)
        The confidence interval of the mean runs from ``yhat - dlo`` to ``yhat + dhi``.

    Examples
    --------
    >>> from octstats import glmval
    >>> glmval([0, 1], [0, 2], "logit").round(4)
    array([0.5   , 0.8808])
    """
    wanted = output_count(nargout, 3)
    stats = keywords.pop("stats", None)
    if arguments and not isinstance(arguments[0], str):
        stats, arguments = arguments[0], arguments[1:]
    options = OPTIONS.parse(arguments, keywords)
    inverse = read_link(link, "link").inverse
    check_not_swapped(X, b, "glmval(b, X, link)")
    coefficients, design = float_vector(b, "b"), float_matrix(X, "X")
    constant = int(options["Constant"])
    if np.ndim(X) == 1 and len(design) == len(coefficients) - constant:
        design = design.T
    if design.shape[1] + constant != len(coefficients):
        raise BadValue(
            f"b has {len(coefficients)} coefficients, but X has {design.shape[1]} columns and Constant is "
            f"{'on' if constant else 'off'}"
        )
    offset, size = (per_row(options[name], len(design)) for name in ("Offset", "Size"))
    check_same_rows(X=design, Offset=offset, Size=size)
    eta = design @ coefficients[constant:] + (offset + coefficients[:constant].sum())
    with np.errstate(all="ignore"):
        results = [size * inverse(eta)]
        if wanted > 1:
            reach = _reach(stats, np.pad(design, ((0, 0), (constant, 0)), constant_values=1), options)
            ends = size * inverse(eta - reach), size * inverse(eta + reach)
            results += [results[0] - np.minimum(*ends), np.maximum(*ends) - results[0]]
    return outputs(wanted, *(column_like(result, b) for result in results))


def _reach(stats: Any, design: Floats, options: Mapping[str, Any]) -> Floats:
    """Half the width of the interval, on the scale of the linear predictor."""
    from scipy import special

    if (
        is_default(stats)
        or not isinstance(stats, Mapping)
        or not {"se", "coeffcorr", "dfe", "estdisp"} <= set(stats)
    ):
        raise BadType(f"bounds need the stats of glmfit as the fourth argument, not {shown(stats)}")
    errors, terms = float_vector(stats["se"], "stats.se"), design.shape[1]
    if len(errors) != terms:
        raise BadValue(f"stats is of a model with {len(errors)} coefficients, but b has {terms}")
    scaled = design * errors
    variances = np.einsum(
        "ij,ij->i", scaled @ np.nan_to_num(float_matrix(stats["coeffcorr"], "stats.coeffcorr")), scaled
    )
    level, dimensions = options["Confidence"], terms if options["Simultaneous"] else 1
    squared = (
        dimensions * special.fdtri(dimensions, stats["dfe"], level)
        if stats["estdisp"]
        else special.chdtri(dimensions, 1 - level)
    )
    return np.asarray(np.sqrt(squared * np.maximum(variances, 0)))
