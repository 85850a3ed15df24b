"""Pictures of a search."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.errors import BadType, BadValue, public, shown
from ..octave.history import History
from ..octave.shared.drawing import BLUE, MOST_LABELS, PALE, VERMILION, axes, label_ticks, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
        ["start" if j is None else f"{sign} {literal(history.Names[j])}" for j in columns],
    )


@public
def criterion(history: History, ax: "Axes | None" = None) -> "Axes":
    """The criterion after each step, with the column that the step added or removed."""
    history, columns, labels = _steps(history)
    ax = axes(ax)
    values = history["Crit"]
    steps = np.arange(1, len(columns) + 1)
    ax.plot(
        steps[: len(values)],
        values,
        "o-",
        color=BLUE,
        markersize=6 if len(values) < 50 else 2,
        label="step taken",
    )
    if history.Rejected is not None:
        rejected = history.Scores[-1, history.Rejected - 1]
        ax.plot(
            steps[-2:],
            [values[-1], rejected],
            "x:",
            color=VERMILION,
            markevery=[1],
            markersize=9,
            label="step rejected",
        )
        ax.legend()
    if len(labels) > MOST_LABELS:
        labels = [f"{step}: {label}" for step, label in zip(steps, labels)]
    label_ticks(ax.xaxis, steps, labels)
    verb = "added" if history.Direction == "forward" else "removed"
    ax.set(xlabel=f"Column {verb}", ylabel="Criterion", title=f"{history.Direction.capitalize()} selection")
    ax.grid(axis="y", color=PALE)
    return ax


@public
def candidates(history: History, ax: "Axes | None" = None) -> "Axes":
    """A heat map of every candidate's criterion at every step, with the best of each step marked."""
    history, columns, labels = _steps(history)
    tried = [row for row, column in enumerate(columns) if column is not None]
    if not tried:
        raise BadValue("the search tried no candidate")
    ax = axes(ax)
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
    names = [literal(name) for name in history.Names]
    label_ticks(ax.xaxis, range(len(names)), names)
    label_ticks(ax.yaxis, range(len(tried)), [f"{row + 1}: {labels[row]}" for row in tried], most=16)
    ax.set(xlabel="Candidate column (blank: not tried)", ylabel="Step")
    ax.set_title("Candidates", loc="left")
    return ax
