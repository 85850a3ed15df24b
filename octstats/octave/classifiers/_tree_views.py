"""A tree as text and as a picture."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._core.errors import BadValue
from ..shared.drawing import BLUE, PALE, axes, no_formula

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DRAWN_LEAVES = 100
_INCHES_PER_LEAF, _INCHES_PER_LEVEL = 0.8, 0.55
_LETTERS, _LINES = 24, 3


class Node(NamedTuple):
    answer: str
    children: list[int]
    """From 0; none for a leaf."""
    conditions: list[str]
    """For each child."""


def tree_lines(nodes: list[Node], classifies: bool) -> Iterator[str]:
    yield f"Decision tree for {'classification' if classifies else 'regression'}"
    for number, node in enumerate(nodes, 1):
        ways = [
            f"if {test} then node {child + 1} else" for test, child in zip(node.conditions, node.children)
        ]
        start = "".join(ways) if ways else "class =" if classifies else "fit ="
        yield f"{number:>{len(str(len(nodes)))}}  {start} {node.answer}"


def draw_tree(nodes: list[Node], given: "Axes | None") -> "Axes":
    """Leaves are a unit apart, and a branch lies midway between its children."""
    leaves, depths, lefts = np.ones(len(nodes)), np.zeros(len(nodes)), np.zeros(len(nodes))
    branches = [(place, node.children) for place, node in enumerate(nodes) if node.children]
    for place, children in reversed(branches):
        leaves[place] = leaves[children].sum()
    if leaves[0] > MOST_DRAWN_LEAVES:
        raise BadValue(
            f"a tree of {leaves[0]:.0f} leaves is past the limit of {MOST_DRAWN_LEAVES} for a picture; "
            "use 'Mode', 'text', or fit it with MaxNumSplits"
        )
    for place, children in branches:
        depths[children], lefts[children] = (
            depths[place] + 1,
            (lefts[place], lefts[place] + leaves[children[0]]),
        )
    for place, children in reversed(branches):
        lefts[place] = lefts[children].mean()
    ax = axes(given, "view")
    if given is None:
        needed = (_INCHES_PER_LEAF * leaves[0], _INCHES_PER_LEVEL * (depths.max() + 1))
        figure: Any = ax.figure
        figure.set_size_inches(np.maximum(figure.get_size_inches(), needed))
    for place, node in enumerate(nodes):
        for child in node.children:
            ax.plot(lefts[[place, child]], depths[[place, child]], color=BLUE, linewidth=1)
        text = no_formula(
            textwrap.fill(node.conditions[0] if node.children else node.answer, _LETTERS, max_lines=_LINES)
        )
        box = {"boxstyle": "round", "facecolor": "white" if node.children else PALE, "edgecolor": BLUE}
        ax.text(lefts[place], depths[place], text, ha="center", va="center", fontsize="small", bbox=box)
    ax.set(
        xlim=(-0.6, leaves[0] - 0.4), ylim=(depths.max() + 0.4, -0.4), title="Rows that pass a test go left"
    )
    ax.set_axis_off()
    return ax
