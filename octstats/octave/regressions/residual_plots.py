"""Pictures of a regression's residuals."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._arrays import Floats
from ..._core.dialect import Dialect
from ..._core.errors import BadValue
from ..._core.scalars import one_of
from ..shared.drawing import BLUE, VERMILION, axes
from ..shared.options import Option, OptionTable
from .result_table import ResultTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_KINDS = ("histogram", "caseorder", "fitted", "lagged", "probability", "symmetry")
_QUARTILES = (0.25, 0.75)


def residual_plot(
    table: ResultTable,
    fitted: Floats,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any],
    dialect: Dialect,
    ax: "Axes | None",
) -> "Axes":
    kind = "histogram"
    if len(arguments) % 2:
        kind, arguments = dialect.word(arguments[0], "the kind of plot", *_KINDS), arguments[1:]
    option = Option("ResidualType", one_of(*map(str.lower, table)), "raw")
    column = OptionTable(option).parse(arguments, keywords, dialect)[option.name].title()
    residuals, label = table[column].ravel(), f"{column} residuals"
    if not len(known := np.sort(residuals[np.isfinite(residuals)])):
        raise BadValue(f"no row has a finite {column} residual, as when no degree of freedom is left")
    ax = axes(ax, "plotResiduals")
    if kind == "histogram":
        ax.hist(known, bins="sturges", density=True, color=BLUE, edgecolor="white")
        ax.set(xlabel=label, ylabel="Density")
        return ax
    # Each has a line that the points should follow, given by two points on it.
    line, x, y = ((0.0, 0.0), (1.0, 0.0)), fitted, residuals
    if kind == "fitted":
        ax.set(xlabel="Fitted values", ylabel=label)
    elif kind == "caseorder":
        x = np.arange(1.0, len(y) + 1)
        ax.set(xlabel="Row number", ylabel=label)
    elif kind == "lagged":
        x, y = residuals[:-1], residuals[1:]
        ax.set(xlabel=f"{label} of the row before", ylabel=label)
    elif kind == "probability":
        quantile = NormalDist().inv_cdf
        x, y = np.array([quantile((rank + 0.5) / len(known)) for rank in range(len(known))]), known
        low, high = ((quantile(share), float(np.quantile(known, share))) for share in _QUARTILES)
        line = low, high
        ax.set(xlabel="Normal quantiles", ylabel=label)
    else:
        gaps, half = known - np.median(known), len(known) // 2
        line, x, y = ((0.0, 0.0), (1.0, 1.0)), -gaps[:half], gaps[::-1][:half]
        ax.set(xlabel="Distance below the median", ylabel="Distance above the median")
    ax.plot(x, y, "x", color=BLUE)
    # The line's two points must not widen the view.
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    ax.axline(*line, color=VERMILION, linestyle=":")
    return ax
