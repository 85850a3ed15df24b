"""Pictures of a search, a partition and a ridge path. Each takes an Axes, or makes one, and returns it."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import selection
from ._arrays import Array, Ints
from ._core.data import float_vector
from ._core.errors import BadType, BadValue, import_extra, public, shown
from ._core.labels import MISSING, Labels, encode, encode_rows, level_text
from ._models.ridge_path import best_penalty
from ._random.folds import ALWAYS_TRAINS
from .octave.cvpartition import checked_partition, cvpartition
from .octave.history import History

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["candidates", "criterion", "folds", "validation_curve"]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_BLUE, _VERMILION, _PALE = "#0072B2", "#D55E00", "#DDDDDD"
_CLASS_COLOURS = ["#E69F00", "#56B4E9", "#009E73", "#F0E442", "#CC79A7", "#000000", _VERMILION]
_GREYS = ["#333333", "#999999", "#666666", "#C4C4C4", "#000000"]
_MOST_LABELS = 30
_MOST_PIXELS = 1000


def _axes(ax: "Axes | None") -> "Axes":
    if ax is not None:
        return ax
    pyplot = import_extra("matplotlib.pyplot", "plots", "plots")
    made: Axes = pyplot.subplots(figsize=(7.5, 4.2), layout="constrained")[1]
    return made


def _literal(name: object) -> str:
    """Short, and with no dollar sign that matplotlib would read as a formula."""
    text = level_text(name)
    return (text if len(text) <= 24 else text[:23] + "…").replace("$", r"\$")


def _steps(history: object) -> tuple[History, list[int | None], list[str]]:
    if not isinstance(history, History):
        raise BadType(f"needs the history of sequentialfs(..., nargout=2), not {shown(history)}")
    columns = history.step_columns
    if not columns:
        raise BadValue("the history is empty, since the search evaluated nothing")
    sign = "+" if history.Direction == "forward" else "\N{MINUS SIGN}"
    return (
        history,
        columns,
        ["start" if j is None else f"{sign} {_literal(history.Names[j])}" for j in columns],
    )


def _label(
    axis: Any, places: ArrayLike, labels: Sequence[str], most: int = _MOST_LABELS, **style: Any
) -> None:
    """Evenly thinned if there are too many, always keeping the last."""
    kept = slice(None, None, -math.ceil(len(labels) / most))
    axis.set_ticks(np.asarray(places)[kept][::-1], labels[kept][::-1], **style)


def _rotation(labels: Sequence[str]) -> dict[str, int]:
    return {"rotation": 90 if len(labels) * (max(map(len, labels)) + 1) > 70 else 0}


@public
def criterion(history: History, ax: "Axes | None" = None) -> "Axes":
    """The criterion after each step, with the column that the step added or removed."""
    history, columns, labels = _steps(history)
    ax = _axes(ax)
    values = history["Crit"]
    steps = np.arange(1, len(columns) + 1)
    ax.plot(
        steps[: len(values)],
        values,
        "o-",
        color=_BLUE,
        markersize=6 if len(values) < 50 else 2,
        label="step taken",
    )
    if history.Rejected is not None:
        rejected = history.Scores[-1, history.Rejected - 1]
        ax.plot(
            steps[-2:],
            [values[-1], rejected],
            "x:",
            color=_VERMILION,
            markevery=[1],
            markersize=9,
            label="step rejected",
        )
        ax.legend()
    if len(labels) > _MOST_LABELS:
        labels = [f"{step}: {label}" for step, label in zip(steps, labels)]
    _label(ax.xaxis, steps, labels, **_rotation(labels))
    verb = "added" if history.Direction == "forward" else "removed"
    ax.set(xlabel=f"Column {verb}", ylabel="Criterion", title=f"{history.Direction.capitalize()} selection")
    ax.grid(axis="y", color=_PALE)
    return ax


@public
def candidates(history: History, ax: "Axes | None" = None) -> "Axes":
    """A heat map of every candidate's criterion at every step, with the best of each step marked."""
    history, columns, labels = _steps(history)
    tried = [row for row, column in enumerate(columns) if column is not None]
    if not tried:
        raise BadValue("the search tried no candidate")
    ax = _axes(ax)
    scores = np.ma.masked_invalid(history.Scores[tried])
    best = np.array([column for column in columns if column is not None])
    spans_decades = scores.count() and 0 < 10 * scores.min() < scores.max()
    image = ax.imshow(
        scores,
        cmap="viridis_r",
        norm="log" if spans_decades else None,
        aspect="auto",
        interpolation="nearest",
    )
    ax.figure.colorbar(image, ax=ax, label="Criterion (lower is better)")
    taken = len(best) - (history.Rejected is not None)
    style: dict[str, Any] = {
        "linestyle": "",
        "markerfacecolor": "white",
        "markeredgecolor": "black",
        "clip_on": False,
    }
    size = 8 if len(best) < 25 else 3
    ax.plot(best[:taken], range(taken), marker="o", markersize=size, label="taken", **style)
    if history.Rejected is not None:
        ax.plot(best[taken:], [taken], marker="X", markersize=9, label="rejected", **style)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderaxespad=0)
    names = [_literal(name) for name in history.Names]
    _label(ax.xaxis, range(len(names)), names, **_rotation(names))
    _label(ax.yaxis, range(len(tried)), [f"{row + 1}: {labels[row]}" for row in tried], most=16)
    ax.set(xlabel="Candidate column (blank: not tried)", ylabel="Step")
    ax.set_title("Candidates", loc="left")
    return ax


@public
def folds(c: cvpartition, classes: Any = None, groups: Any = None, ax: "Axes | None" = None) -> "Axes":
    """The training and test rows of each set, with a band for the classes and one for the groups.

    These are the partition's own unless given. Above 1000 rows, the rows are sorted by class, test set and
    group, and evenly sampled, since single rows could not be seen. At most 30 sets are drawn.
    """
    partition, scheme = checked_partition(c)._partition, c._scheme
    bands: dict[str, Labels] = {}
    for name, given, own in (
        ("class", classes, scheme and scheme.classes),
        ("group", groups, scheme and scheme.groups),
    ):
        if given is not None:
            bands[name] = encode(given, "classes") if name == "class" else encode_rows(given, "groups")
            if len(bands[name].codes) != partition.rows:
                raise BadValue(
                    f"the partition has {partition.rows} rows, but there are "
                    f"{len(bands[name].codes)} {name} labels"
                )
        elif own and scheme:
            bands[name] = own if scheme.known is None else own.spread(scheme.known)
    ax = _axes(ax)
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Patch

    rows: Ints = np.arange(partition.rows)
    if is_sorted := partition.rows > _MOST_PIXELS:
        keys = {"group": rows, "set": partition.folds, "class": 0 * rows} | {
            name: band.codes for name, band in bands.items()
        }
        rows = np.lexsort(list(keys.values()))[np.linspace(0, len(rows) - 1, _MOST_PIXELS).astype(int)]
    sets = np.unique(
        np.linspace(0, partition.sets - 1, min(partition.sets, _MOST_LABELS)).round().astype(int)
    )
    own_set = partition.folds[rows]
    roles = np.where(own_set == sets[:, None], 0, np.where(own_set >= ALWAYS_TRAINS, 1, 2))
    key = {
        "test and training" if partition.resubstitutes else "test": _BLUE,
        "training": _PALE,
        "in no set": "white",
    }
    stripes = list(np.array([to_rgb(colour) for colour in key.values()])[roles])
    entries = [entry for role, entry in enumerate(key.items()) if (roles == role).any()]
    for name, band in bands.items():
        alternates = name == "group" and len(band.levels) > len(_GREYS)
        colours = _CLASS_COLOURS if name == "class" else _GREYS[:2] if alternates else _GREYS
        palette = np.array([to_rgb(colour) for colour in [*colours, "white"]])
        stripes.append(_stripe(band.codes[rows], palette, alternates))
        if name == "class" and len(band.levels) <= len(colours):
            entries += [
                (f"class {_literal(level)}", colour) for level, colour in zip(band.levels.tolist(), colours)
            ]
    ax.imshow(
        np.array(stripes),
        aspect="auto",
        interpolation="nearest",
        extent=(0.5, partition.rows + 0.5, len(stripes) - 0.5, -0.5),
    )
    ax.hlines(np.arange(1, len(stripes)) - 0.5, 0.5, partition.rows + 0.5, colors="white", linewidths=2)
    ax.set_yticks(range(len(stripes)), [*map(str, sets + 1), *bands], fontsize=10 if len(stripes) < 20 else 7)
    ax.locator_params(axis="x", integer=True)
    order = ", ".join(name for name in ("class", "set", "group") if name == "set" or name in bands)
    ax.set(xlabel=f"Rows, sorted by {order}" if is_sorted else "Row", ylabel="Set", title=c._title)
    handles = [Patch(facecolor=colour, edgecolor="grey", label=label) for label, colour in entries]
    ax.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def _stripe(codes: Ints, colours: Array, alternates: bool) -> Array:
    """The last colour is for a missing label. With `alternates`, it changes at each boundary."""
    numbers = np.cumsum(np.diff(codes, prepend=codes[0]) != 0) if alternates else codes
    return np.asarray(colours[np.where(codes == MISSING, -1, numbers % (len(colours) - 1))])


@public
def validation_curve(ls: ArrayLike, x: ArrayLike, y: ArrayLike, k: int, ax: "Axes | None" = None) -> "Axes":
    """The error of each ridge penalty, from `octstats.selection.gridErrors`, and the best one."""
    penalties = np.sort(float_vector(ls, "ls"))
    errors = selection.gridErrors(penalties, x, y, k)
    best = best_penalty(penalties, errors)
    ax = _axes(ax)
    ax.plot(penalties, errors, "o-", color=_BLUE, markersize=4, label=f"{k}-fold error")
    ax.axvline(best, color=_VERMILION, linestyle="--", label=f"best penalty, {best:.3g}")
    if penalties[0] > 0:
        ax.set_xscale("log")
    elif penalties[-1] > 0:
        ax.set_xscale("symlog", linthresh=penalties[penalties > 0][0])
    ax.set(xlabel="Penalty", ylabel="Mean squared error on test rows", title="Ridge validation curve")
    ax.grid(axis="y", color=_PALE)
    ax.legend()
    return ax
