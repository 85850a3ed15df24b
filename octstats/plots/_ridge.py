"""The picture of a ridge path's error."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._core.errors import public
from .._core.penalties import checked_penalties
from .._core.scalars import flag, integer
from .._models.ridge_path import best_penalty, grid_errors
from ..octave.shared.drawing import BLUE, PALE, VERMILION, axes, penalty_scale
from ..selection import read_problem

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public
def validation_curve(
    ls: ArrayLike, x: ArrayLike, y: ArrayLike, k: int, ax: "Axes | None" = None, *, intercept: bool = True
) -> "Axes":
    """The error of each ridge penalty in ``ls`` on k contiguous folds, and the best penalty.

    Each fit has an intercept, which is not shrunk, and the error is the mean over all rows, as in a search by
    `octstats.criteria.ridge`. With ``intercept=False`` it draws `octstats.selection.gridErrors`.
    """
    penalties, centres = np.sort(checked_penalties(ls, "ls")), flag(intercept, "intercept")
    # A single fold trains on no rows, which have no mean.
    errors = grid_errors(
        penalties, *read_problem(x, y), integer(k, "k", 2 if centres else 1), centres, pooled=centres
    )
    best = best_penalty(penalties, errors)
    ax = axes(ax)
    ax.plot(penalties, errors, "o-", color=BLUE, markersize=4, label=f"{k}-fold error")
    ax.axvline(best, color=VERMILION, linestyle="--", label=f"best penalty, {best:.3g}")
    penalty_scale(ax, penalties)
    ax.set(xlabel="Penalty", ylabel="Mean squared error on test rows", title="Ridge validation curve")
    ax.grid(axis="y", color=PALE)
    ax.legend()
    return ax
