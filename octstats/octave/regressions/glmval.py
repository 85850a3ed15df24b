"""Predict from a generalised linear model."""

from collections.abc import Mapping
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats
from ..._core.data import (
    check_aligned,
    check_not_swapped,
    check_same_rows,
    column_like,
    float_matrix,
    float_vector,
)
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, BadValue, public, shown
from ..._core.scalars import fraction, is_default
from ..._models.glm.links import link_of
from ..._models.inference import critical_value
from ..shared.options import Option, OptionTable, output_count, outputs
from ..shared.rows import per_row
from ..statset import switch
from .glmfit import LINK

OPTIONS = OptionTable(
    Option("Confidence", fraction, 0.95),
    Option("Constant", switch, True),
    Option("Offset"),
    Option("Simultaneous", switch, False),
    Option("Size"),
    Option("BinomialSize"),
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
def glmval(
    b: ArrayLike,
    X: ArrayLike,
    link: Any,
    *arguments: Any,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """The mean response of a model that `glmfit` fitted.

    Parameters
    ----------
    b : shape (p + 1,)
    X : shape (m, p)
    link : str, float or struct
        As for `glmfit`.
    *arguments
        The ``stats`` of `glmfit`, if bounds are wanted. Then name/value pairs: Confidence (0.95);
        Simultaneous (False), for bounds that hold at all rows at once; Size or BinomialSize (1), the
        binomial trials; Constant and Offset, as in the fit.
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
    options = OPTIONS.parse(arguments, keywords, dialect)
    if options["Size"] is not None and options["BinomialSize"] is not None:
        raise BadValue("Size and BinomialSize are the same option; give one of them")
    size_name = "Size" if options["BinomialSize"] is None else "BinomialSize"
    check_aligned(X=X, Offset=options["Offset"], **{size_name: options[size_name]})
    link = dialect.completed(link, LINK.words) if isinstance(link, str) else link
    own = link_of(LINK.convert(link, "link"))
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
    offset = per_row(options["Offset"], "Offset", len(design), 0)
    size = per_row(options[size_name], size_name, len(design), 1)
    check_same_rows(X=design, Offset=offset, **{size_name: size})
    eta = design @ coefficients[constant:] + (offset + coefficients[:constant].sum())
    with np.errstate(all="ignore"):
        results = [size * own.inverse(eta)]
        if wanted > 1:
            reach = _reach(stats, np.pad(design, ((0, 0), (constant, 0)), constant_values=1), options)
            ends = size * own.interval(eta, reach).T
            results += [results[0] - ends.min(axis=0), ends.max(axis=0) - results[0]]
    return outputs(wanted, *(column_like(result, b) for result in results))


def _reach(stats: Any, design: Floats, options: Mapping[str, Any]) -> Any:
    """Half the width of the interval, on the scale of the linear predictor."""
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
    freedom, dimensions = stats["dfe"] if stats["estdisp"] else None, terms if options["Simultaneous"] else 1
    return critical_value(options["Confidence"], freedom, dimensions) * np.sqrt(np.maximum(variances, 0))
