"""Pictures of a search."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Floats, Ints
from .._core.errors import BadType, BadValue, public, shown
from ..octave.history import History
from ..octave.shared.drawing import (
    BLUE,
    GREEN,
    GREY,
    MOST_LABELS,
    PALE,
    VERMILION,
    axes,
    label_ticks,
    legend_above,
    literal,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS = 16
_SIGNS = {1: "+", -1: "\N{MINUS SIGN}"}


def units_of(history: History) -> tuple[Ints, list[str]]:
    """The first column and the name of each group. Columns that move alone are their own groups."""
    firsts: dict[Any, int] = {}
    is_grouped = history.Groups.tolist() != history.Names.tolist()
    for column, label in enumerate(history.Groups.tolist()):
        firsts.setdefault(label if is_grouped else column, column)
    columns = np.array(list(firsts.values()))
    return columns, [literal(label) for label in history.Groups[columns].tolist()]


def _checked(history: object) -> History:
    if not isinstance(history, History):
        raise BadType(f"needs the history of sequentialfs(..., nargout=2), not {shown(history)}")
    if not len(history.Crit):
        raise BadValue("the history is empty, since the search evaluated nothing")
    return history


def _changes(history: History) -> list[str]:
    """What each step added and removed, and then a rejected one: a name, or else how many."""
    columns, names = units_of(history)
    is_exhaustive = history.Direction == "exhaustive"
    moves = np.diff(history.In.astype(int), axis=0, prepend=0) if is_exhaustive else history.Moved
    labels = []
    for row in moves[:, columns]:
        units = np.flatnonzero(row)
        if len(units) == 1:
            labels.append(f"{_SIGNS[row[units[0]]]} {names[units[0]]}")
        else:
            labels.append(f"{np.sum(row > 0)} in, {np.sum(row < 0)} out" if len(units) else "start")
    return labels


@public
def criterion(history: History, ax: "Axes | None" = None) -> "Axes":
    """The criterion after each step, with bars of one standard error and a ring round the chosen step.

    Below is what each step added or removed, and above, the size of the model. For `bestsubset`, a step is
    the change from the best subset of one size less. Beyond 30 steps, every few are named.
    """
    labels = _changes(_checked(history))
    ax = axes(ax)
    values, errors = history.Crit, history.SE
    steps = np.arange(1, len(labels) + 1)
    taken, size = steps[: len(values)], 6 if len(values) < 50 else 2
    has_errors = np.isfinite(errors).any()
    ax.plot(taken, values, "o-", color=BLUE, markersize=size, label="criterion" + " ± SE" * bool(has_errors))
    if history.Rejected is not None:
        rejected = [values[-1], history.Scores[-1, history.Rejected - 1]]
        ax.plot(steps[-2:], rejected, "x:", color=VERMILION, markevery=[1], markersize=9, label="rejected")
    if has_errors:
        # One broken line, which a legend avoids as it would not avoid error bars.
        bars = values[:, None] + errors[:, None] * [-1, 1, np.nan]
        ax.plot(np.repeat(taken, 3), bars.ravel(), color=BLUE, alpha=0.4, linewidth=size / 3)
    against = (history.Moved[: len(values)] == (-1 if history.Direction == "forward" else 1)).any(axis=1)
    if against.any():
        ax.plot(taken[against], values[against], "s", color=VERMILION, markersize=size + 1, label="step back")
    if history.StopRule == "1se" and np.isfinite(values + errors).any():
        least = np.nanargmin(values)
        ax.axhline(values[least] + errors[least], color=GREY, linestyle="--", label="lowest + 1 SE")
    if (chosen := history.Chosen) is not None:
        ring: dict[str, Any] = {"markersize": 14, "fillstyle": "none", "markeredgewidth": 2}
        ax.plot(
            chosen,
            values[chosen - 1],
            "o",
            color=GREEN,
            label=f"chosen, size {history.Size[chosen - 1]}",
            **ring,
        )
    ax.legend()
    label_ticks(ax.xaxis, steps, labels)
    top = ax.secondary_xaxis("top")
    label_ticks(top.xaxis, taken, [str(count) for count in history.Size], most=MOST_LABELS // 2)
    top.set_xlabel("Size of the model")
    if history.Direction == "exhaustive":
        ax.set_xlabel("Change from the best subset of one size less")
    else:
        ax.set_xlabel(f"Steps of the {'floating ' * bool(against.any())}{history.Direction} search")
    ax.set_ylabel("Criterion")
    ax.grid(axis="y", color=PALE)
    return ax


@public
def candidates(history: History, ax: "Axes | None" = None) -> "Axes":
    """A heat map of every candidate at every step, with the one taken marked.

    Each step is scaled on its own, from its best candidate to its worst, since later steps differ by far
    less than the first. For `bestsubset`, it shows the columns in the best subset of each size.
    """
    columns, names = units_of(_checked(history))
    if history.Direction != "exhaustive" and not history.Moved.any():
        raise BadValue("the search tried no candidate")
    ax = axes(ax)
    (_subsets if history.Direction == "exhaustive" else _steps)(ax, history, columns)
    label_ticks(ax.xaxis, range(len(names)), names)
    legend_above(ax)
    return ax


def _steps(ax: "Axes", history: History, columns: Ints) -> None:
    tried, labels = np.flatnonzero(history.Moved.any(axis=1)), _changes(history)
    scaled = _from_best_to_worst(history.Scores[tried][:, columns])
    image = ax.imshow(scaled, cmap="viridis_r", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    bar = ax.figure.colorbar(image, ax=ax)
    bar.set_ticks([0, 1], labels=["best", "worst"])
    bar.set_label("Criterion, within each step", labelpad=-20)
    moves = history.Moved[tried][:, columns]
    rows, units = moves.nonzero()
    is_rejected = tried[rows] == len(history.Crit)
    style: dict[str, Any] = {"markerfacecolor": "white", "markeredgecolor": "black", "clip_on": False}
    for name, marker, which in (
        ("added", "o", (moves[rows, units] > 0) & ~is_rejected),
        ("removed", "v", (moves[rows, units] < 0) & ~is_rejected),
        ("rejected", "X", is_rejected),
    ):
        if which.any():
            ax.plot(
                units[which], rows[which], marker, markersize=8 if len(tried) < 25 else 3, label=name, **style
            )
    label_ticks(ax.yaxis, range(len(tried)), [f"{row + 1}: {labels[row]}" for row in tried], most=_MOST_ROWS)
    ax.set(xlabel="Candidate (blank: not tried)", ylabel="Step")


def _from_best_to_worst(scores: Floats) -> Floats:
    """Each row from 0 to 1. Inf is as bad as the worst other value, and NaN stays."""
    finite = np.ma.masked_invalid(scores)
    best = finite.min(axis=1, keepdims=True).filled(0)
    spans = finite.max(axis=1, keepdims=True).filled(0) - best
    return np.asarray(np.clip((scores - best) / np.where(spans > 0, spans, 1), 0, 1))


def _subsets(ax: "Axes", history: History, columns: Ints) -> None:
    from matplotlib.colors import ListedColormap

    members = history.In[:, columns]
    ax.imshow(
        members, cmap=ListedColormap(["white", BLUE]), vmin=0, vmax=1, aspect="auto", interpolation="nearest"
    )
    for axis, count in ((ax.xaxis, len(columns)), (ax.yaxis, len(members))):
        axis.set_ticks(np.arange(1, count) - 0.5, minor=True)
    ax.tick_params(which="minor", length=0)
    ax.grid(which="minor", color=PALE, linewidth=min(1, MOST_LABELS / len(columns)))
    chosen = (history.Chosen or len(members)) - 1
    ax.axhspan(
        chosen - 0.5, chosen + 0.5, fill=False, edgecolor=VERMILION, linewidth=2, zorder=3, label="chosen"
    )
    labels = [f"{size}: {value:.5g}" for size, value in zip(history.Size, history.Crit)]
    label_ticks(ax.yaxis, range(len(labels)), labels, most=_MOST_ROWS)
    ax.set(xlabel="Columns in the best subset", ylabel="Size: criterion")
