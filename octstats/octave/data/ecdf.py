"""The empirical distribution function."""

from typing import Any, Literal, overload

import numpy as np

from ..._arrays import Floats
from ..._core.data import check_aligned, check_same_rows, float_vector
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, BadValue, public
from ..._core.scalars import fraction, one_of
from ..._models.curves import events, survival, survival_error
from ..shared.drawing import axes, is_axes
from ..shared.gaps import row_weights
from ..shared.models.options import switch_option
from ..shared.options import Option, OptionTable, output_count, outputs

OPTIONS = OptionTable(
    Option("Function", one_of("cdf", "survivor", "cumulative hazard"), "cdf"),
    Option("Censoring"),
    Option("Frequency"),
    Option("Alpha", fraction, 0.05),
    switch_option("Bounds"),
)


@overload
def ecdf(*arguments: Any, nargout: Literal[0, 1] = 1, **keywords: Any) -> Any: ...
@overload
def ecdf(*arguments: Any, nargout: Literal[2, 3, 4], **keywords: Any) -> tuple[Floats, ...]: ...
@public
def ecdf(*arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Any:
    """The share of the values up to each distinct one; with censoring, Kaplan and Meier's estimate.

    ``ecdf(y, nargout=0)`` and ``ecdf(ax, y)`` draw it, and return the Axes.

    Parameters
    ----------
    *arguments, **keywords
        A vector y, in which NaN is a missing value, then the options.

        Function
            'cdf' (the default), 'survivor' or 'cumulative hazard' (Nelson and Aalen's).
        Censoring
            True where the real value is only known to be larger.
        Frequency
            How often each value occurred.
        Alpha
            1 less the level of the bounds (0.05).
        Bounds
            'on' to draw the bounds too.
    nargout : 0 to 4

    Returns
    -------
    f, x
        The function and its places. The least value comes twice, for before and after the first step.
    flo, fup
        Pointwise bounds, by Greenwood's formula; NaN at the ends.

    Examples
    --------
    >>> from octstats import ecdf
    >>> ecdf([3, 1, 2, 2], nargout=2)
    (array([0.  , 0.25, 0.75, 1.  ]), array([1., 1., 2., 3.]))
    """
    ax = arguments[0] if arguments and is_axes(arguments[0]) else None
    if len(arguments) == (ax is not None):
        raise BadType("needs a vector of values")
    y, *pairs = arguments[ax is not None :]
    options = OPTIONS.parse(pairs, keywords, dialect)
    wanted = 0 if nargout == 0 else output_count(nargout, 4)
    draws = not wanted or (ax is not None and wanted == 1)
    times, happened, at_risk = events(*_sample(y, options["Frequency"], options["Censoring"]))
    if not len(times):
        raise BadValue("y has no value that is neither NaN, censored nor of frequency 0")
    kind = options["Function"]
    is_hazard = kind == "cumulative hazard"
    f = (
        np.append(0, np.cumsum(happened / at_risk))
        if is_hazard
        else np.append(1, survival(happened, at_risk))
    )
    results = [1 - f if kind == "cdf" else f, np.append(times[0], times)]
    if wanted > 2 or (draws and options["Bounds"]):
        from scipy.special import ndtri

        error = np.sqrt(np.cumsum(happened / at_risk**2)) if is_hazard else survival_error(happened, at_risk)
        reach = np.append(np.nan, -ndtri(options["Alpha"] / 2) * error)
        results += [np.clip(results[0] + side, 0, np.inf if is_hazard else 1) for side in (-reach, reach)]
    if not draws:
        return outputs(wanted, *results)
    ax = axes(ax, "ecdf")
    (line,) = ax.step(results[1], results[0], where="post")
    for bound in results[2:]:
        ax.step(results[1], bound, ":", where="post", color=line.get_color())
    ax.set(xlabel="x", ylabel={"cdf": "F(x)", "survivor": "S(x)"}.get(kind, "H(x)"))
    return ax


def _sample(y: Any, frequency: Any, censoring: Any) -> tuple[Floats, Floats | None, Floats | None]:
    check_aligned(y=y, Frequency=frequency, Censoring=censoring)
    values = float_vector(y, "y")
    counts = None if frequency is None else row_weights(frequency, "Frequency", y=values)
    censored = None if censoring is None else float_vector(censoring, "Censoring")
    if censored is not None:
        check_same_rows(y=values, Censoring=censored)
        if ((censored != 0) & (censored != 1)).any():
            raise BadValue("Censoring must be True or False for each value")
    known = ~np.isnan(values)
    if not known.any():
        raise BadValue("y has no value but NaN")
    return (
        values[known],
        None if counts is None else counts[known],
        None if censored is None else censored[known],
    )
