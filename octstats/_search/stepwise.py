"""Stepwise search (Efroymson, 1960): add the best term that passes a test, or else remove the worst."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._arrays import Floats, Ints, Mask
from .moves import Moves, changed
from .scorer import first_lowest, tied_with

# Evidence this close, relatively, is told apart by the loss: p-values magnify rounding, and underflow.
_EVIDENCE_TIE = 1e-6


class Standing(NamedTuple):
    """The loss and the rank of a model, or of several."""

    loss: Any
    rank: Any


class Judge(Protocol):
    @property
    def tie(self) -> float:
        """Two losses this close, relatively, are equal."""

    def after(self, selected: Mask, now: Standing, moves: Moves) -> Standing:
        """Of the model after each move."""

    def doubts(self, smaller: Standing, larger: Standing) -> Floats:
        """Lower is stronger evidence for the larger model, as a p-value is; NaN where there is no test."""


@dataclass(frozen=True)
class TermPlan:
    groups: Moves
    """The columns of each term. Together they are all the columns, in order."""
    start: Mask
    free: Mask
    containments: Ints
    """A row for each part and whole. A term enters only after its parts, and leaves only before them."""
    enter_below: float
    remove_above: float
    most_steps: float


@dataclass(frozen=True)
class Round:
    """The terms that could enter, or those that could leave, and the one that does."""

    adding: bool
    terms: Ints
    doubts: Floats
    """NaN where there is no test."""
    before: Standing
    after: Standing
    """For each of the terms."""
    chosen: int | None
    """A place among them."""


def stepwise(judge: Judge, plan: TermPlan, now: Standing) -> Iterator[Round]:
    """`now` is of the starting model. The search never returns to a model, so it ends."""
    present = plan.start
    visited = {present.tobytes()}
    while len(visited) <= plan.most_steps:
        for adding in (True, False):
            found = _next_round(judge, plan, present, now, adding)
            if found is None:
                continue
            if found.chosen is not None and changed(present, found.terms[found.chosen]).tobytes() in visited:
                return
            yield found
            if found.chosen is not None:
                break
        else:
            return
        present = changed(present, found.terms[found.chosen])
        now = Standing(found.after.loss[found.chosen], found.after.rank[found.chosen])
        visited.add(present.tobytes())


def _next_round(judge: Judge, plan: TermPlan, present: Mask, now: Standing, adding: bool) -> Round | None:
    parts, wholes = plan.containments.T
    movable = plan.free & (present != adding)
    movable[wholes[~present[parts]] if adding else parts[present[wholes]]] = False
    if not movable.any():
        return None
    selected, moves = np.repeat(present, plan.groups.sizes), plan.groups.among(movable)
    after = judge.after(selected, now, moves)
    losses = after.loss
    # A term is idle if it adds no rank, or the fit is exact without it.
    idle = (after.rank == now.rank) | ((now.loss if adding else losses) == 0)
    doubts = np.where(idle, np.inf, judge.doubts(now, after) if adding else judge.doubts(after, now))
    order, limit = (doubts, plan.enter_below) if adding else (-doubts, -plan.remove_above)
    best, chosen = float(np.fmin.reduce(order)), None
    if best < limit:
        chosen = first_lowest(np.where(order <= tied_with(best, _EVIDENCE_TIE), losses, np.nan), judge.tie)
    return Round(adding, movable.nonzero()[0], np.where(idle, np.nan, doubts), now, after, chosen)
