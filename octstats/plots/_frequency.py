"""The picture of how steady a selection is."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Mask
from .._core.data import as_array
from .._core.errors import BadType, BadValue, public, shown
from .._core.variables import numbered_names
from ..octave.history import History
from ..octave.searches.nested import NestedResult
from ..octave.shared.drawing import BLUE, GREY, PALE, axes, legend_above
from ._search import units_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 20


@public
def frequency(result: Any, ax: "Axes | None" = None) -> "Axes":
    """How often each column, or group of columns, is chosen; commonest first, and at most 20 of them.

    ``result`` is what `nestedfs` returns, in which case those chosen on all rows stand out. Or it is a
    list of histories or of bool masks, from searches on other folds or samples.
    """
    masks, history = _selections(result)
    width = masks.shape[1]
    columns, names = units_of(history) if history else (np.arange(width), numbered_names(width))
    shares = masks.mean(axis=0)[columns]
    is_nested = isinstance(result, NestedResult)
    final = result.tf[columns] if is_nested else np.ones(len(columns), dtype=bool)
    ranked = np.lexsort((~final, -shares))
    if len(ranked) > _MOST_BARS:
        ranked = ranked[(shares > 0)[ranked]][:_MOST_BARS]
    ax = axes(ax)
    places = np.arange(len(ranked))
    for label, colour, which in (
        ("chosen on all rows", BLUE, final[ranked]),
        ("left out", GREY, ~final[ranked]),
    ):
        if which.any():
            ax.hlines(places[which], 0, shares[ranked[which]], color=colour, linewidth=2)
            ax.plot(
                shares[ranked[which]], places[which], "o", color=colour, clip_on=False, label=label, zorder=3
            )
    ax.set_yticks(places, [names[unit] for unit in ranked])
    hidden = np.count_nonzero(np.delete(shares, ranked))
    note = f" ({hidden} more were chosen at times)" * bool(hidden)
    ax.set(
        xlim=(0, 1), ylim=(max(len(ranked), 1) - 0.5, -0.5), xlabel=f"Share of {len(masks)} searches{note}"
    )
    ax.grid(axis="x", color=PALE)
    if is_nested and len(ranked):
        legend_above(ax)
    return ax


def _selections(result: Any) -> tuple[Mask, History | None]:
    """A row for each search, and a history that names the columns."""
    if isinstance(result, NestedResult):
        return result.In, result.History
    if isinstance(result, dict) or not isinstance(result, Iterable):
        raise BadType(f"needs the result of nestedfs, or a list of histories or masks, not {shown(result)}")
    items = list(result)
    histories = [item for item in items if isinstance(item, History)]
    if any(history.Names.tolist() != histories[0].Names.tolist() for history in histories):
        raise BadValue("the searches must all have the same columns")
    if not all(history.Chosen for history in histories):
        raise BadValue("a history is empty, since its search evaluated nothing")
    rows = [item.In[(item.Chosen or 0) - 1] if isinstance(item, History) else item for item in items]
    masks = as_array(rows, "the list of masks")
    if masks.dtype != bool or masks.ndim != 2 or not masks.size:
        raise BadType(f"needs a history or a bool mask for each search, not {shown(masks)} of {masks.dtype}")
    return masks, histories[0] if histories else None
