"""What all pictures share: their Axes, colours and tick labels."""

import math
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats
from ..._core.errors import BadType, import_extra, shown
from ..._core.labels import level_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN = "#0072B2", "#D55E00", "#009E73"
GREY, PALE = "#999999", "#DDDDDD"
COLOURS = ["#E69F00", "#56B4E9", GREEN, "#F0E442", "#CC79A7", "#000000", VERMILION]
MOST_LABELS = 30
_MOST_LETTERS = 24
_LETTERS_ACROSS = 70


def is_axes(value: object) -> bool:
    module = sys.modules.get("matplotlib.axes")
    return module is not None and isinstance(value, module.Axes)


def axes(ax: "Axes | None", caller: str = "plots") -> "Axes":
    """The given Axes, or those of a new figure."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", "plots", caller)
        made: Axes = pyplot.subplots(figsize=(7.5, 4.2), layout="constrained")[1]
        return made
    if not is_axes(ax):
        raise BadType(f"ax must be a matplotlib Axes, not {shown(ax)}")
    return ax


def no_formula(text: str) -> str:
    return text.replace("$", r"\$")


def literal(name: object) -> str:
    """A user's label, short, and with no dollar sign that matplotlib would read as a formula."""
    text = level_text(name)
    return no_formula(text if len(text) <= _MOST_LETTERS else text[: _MOST_LETTERS - 1] + "…")


def label_ticks(axis: Any, places: ArrayLike, labels: Sequence[str], most: int = MOST_LABELS) -> None:
    """Evenly thinned if there are too many, always keeping the last; upright if they would collide."""
    kept = slice(None, None, -math.ceil(len(labels) / most))
    texts = labels[kept][::-1]
    collide = axis.axis_name == "x" and len(texts) * (max(map(len, texts)) + 1) > _LETTERS_ACROSS
    axis.set_ticks(np.asarray(places)[kept][::-1], texts, rotation=90 if collide else 0)


def legend_above(ax: "Axes") -> None:
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, borderaxespad=0)


def penalty_scale(ax: "Axes", penalties: Floats) -> None:
    """A logarithmic x axis that can also show 0."""
    if penalties.min() > 0:
        ax.set_xscale("log")
    elif penalties.max() > 0:
        ax.set_xscale("symlog", linthresh=penalties[penalties > 0].min())
