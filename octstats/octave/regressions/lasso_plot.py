"""Pictures of a lasso path."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._arrays import Floats
from ..._core.data import float_matrix, float_vector
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, BadValue, public, shown
from ..._core.scalars import is_default, one_of
from ..._core.variables import numbered_names
from ..shared.drawing import BLUE, GREEN, GREY, PALE, VERMILION, axes, literal, penalty_scale
from ..shared.options import Option, OptionTable, output_count, outputs, split_at_options

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED = 10
_MOST_COUNTS = 8

OPTIONS = OptionTable(
    Option("PlotType", one_of("l1", "lambda", "cv"), "l1"),
    Option("XScale", one_of("linear", "log")),
    Option("PredictorNames"),
    Option("Parent"),
)


@public
def lassoPlot(B: Any, *arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Any:
    """Draw the coefficients that `lasso` gave, or its cross-validated error.

    The top axis counts the columns in the model. With CV, lines mark LambdaMinMSE and Lambda1SE.

    Parameters
    ----------
    B : shape (p, penalties)
    *arguments, **keywords
        The second output of `lasso`, then the options.

        PlotType
            'L1' (the default) draws the coefficients against the sum of their sizes, and 'Lambda' against
            the penalty. 'CV' draws the error, with bars of one SE.
        XScale
            'linear' (the default) or 'log' (the default for 'CV').
        PredictorNames
            For the legend, which names the first 10 columns to enter. The others are grey.
        Parent
            The Axes to draw on.
    nargout : {1, 2}

    Returns
    -------
    ax : matplotlib Axes
    figure : matplotlib Figure
    """
    wanted = output_count(nargout, 2)
    leading, pairs = split_at_options(arguments)
    options = OPTIONS.parse(pairs, keywords, dialect)
    path, kind = float_matrix(B, "B"), options["PlotType"]
    info = {} if not leading or is_default(leading[0]) else leading[0]
    if len(leading) > 1 or not isinstance(info, Mapping):
        raise BadType(f"after B comes the second output of lasso, not {shown(leading[-1])}")
    if kind == "cv" and "SE" not in info:
        raise BadValue("PlotType 'CV' needs the second output of lasso(X, y, 'CV', k, nargout=2)")
    if kind == "lambda" and "Lambda" not in info:
        raise BadValue("PlotType 'Lambda' needs the second output of lasso")
    if "Lambda" in info and np.size(info["Lambda"]) != path.shape[1]:
        raise BadValue(f"B has {path.shape[1]} columns, but there are {np.size(info['Lambda'])} penalties")
    names = info.get("PredictorNames", []) if options["PredictorNames"] is None else options["PredictorNames"]
    if len(names) not in (0, len(path)):
        raise BadValue(f"PredictorNames must name each of the {len(path)} rows of B, not {shown(names)}")
    x = np.abs(path).sum(axis=0) if kind == "l1" else float_vector(info["Lambda"], "Lambda")

    ax = axes(options["Parent"], "lassoPlot")
    if kind == "cv":
        ax.errorbar(x, info["MSE"], info["SE"], fmt="o", color=BLUE, ecolor=GREY, elinewidth=1, markersize=3)
        ax.set_ylabel("Mean squared error on test rows")
    else:
        _traces(ax, x, path, list(names) or numbered_names(len(path)))
    for name, colour, style in (("MinMSE", GREEN, "--"), ("1SE", VERMILION, ":")):
        if f"Index{name}" in info:
            ax.axvline(x[info[f"Index{name}"] - 1], color=colour, linestyle=style, label=f"Lambda{name}")
    if (options["XScale"] or ("log" if kind == "cv" else "linear")) == "log":
        penalty_scale(ax, x)
    # As in the original, the model grows from left to right.
    ax.xaxis.set_inverted(kind != "l1")
    ax.set_xlabel("Sum of the coefficients' sizes" if kind == "l1" else "Lambda")
    _count_columns(ax, x, path)
    if ax.get_legend_handles_labels()[0]:
        outside: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        ax.legend(**({} if kind == "cv" else outside))
    return outputs(wanted, ax, ax.figure)


def _traces(ax: "Axes", x: Floats, path: Floats, names: list[Any]) -> None:
    entered = np.flatnonzero(path.any(axis=1))
    entered = entered[np.argsort((path[entered, ::-1] != 0).argmax(axis=1), kind="stable")]
    for column in entered[:_MOST_NAMED]:
        # A legend leaves out any label that starts with an underscore.
        ax.plot(x, path[column], label=f" {literal(names[column])}", marker="o" if len(x) == 1 else "")
    ax.plot(x, path[entered[_MOST_NAMED:]].T, color=PALE, linewidth=1, zorder=1)
    ax.set_ylabel("Coefficient")


def _count_columns(ax: "Axes", x: Floats, path: Floats) -> None:
    along = ax.xaxis.get_transform().transform(x)
    marks = np.linspace(along.min(), along.max(), _MOST_COUNTS)
    places = np.abs(along - marks[:, None]).argmin(axis=1)
    places = np.unique(places[np.abs(along[places] - marks) <= np.ptp(along) / (4 * _MOST_COUNTS)])
    top = ax.secondary_xaxis("top")
    top.set_xticks(x[places], [str(count) for count in np.count_nonzero(path[:, places], axis=0)])
    top.tick_params(which="minor", top=False, labeltop=False)
    top.set_xlabel("Columns in the model")
