"""What a fast scorer is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..._arrays import Array, Floats, Ints, Mask
from ..._core.calls import Runner
from ..._core.sets import Validation
from ..._search.moves import Moves, changed


@dataclass(frozen=True)
class Problem:
    X: Floats
    y: Array
    validation: Validation
    run: Runner


class FoldScorer(ABC):
    """Rates many selections on all sets at once. It answers NaN where it cannot vouch for a loss.

    Any call may follow any other: a search may turn back, or jump to an unrelated selection.
    """

    @abstractmethod
    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        """Shape (sets, candidates). The candidates are single columns, all to be added or all removed."""

    def block_losses(self, selected: Mask, blocks: Moves) -> Floats:
        """The same for moves of several columns. By default each is its last column, after the others."""
        return np.hstack([self.changed_losses(changed(selected, block[:-1]), block[-1:]) for block in blocks])

    def losses(self, selected: Mask) -> Floats | None:
        """Shape (sets,), or None to leave them all to the plain call."""
        if not selected.any():
            return None
        last = selected.nonzero()[0][-1:]
        return self.changed_losses(changed(selected, last), last)[:, 0]

    def move_losses(self, selected: Mask, moves: Moves) -> Floats:
        """Shape (sets, moves), for moves of any size and either direction."""
        removes = selected[moves.firsts]
        if moves.are_singles and removes.all() == removes.any():
            return self.changed_losses(selected, moves.columns)
        kinds = 2 * removes + (moves.sizes > 1)
        batches = (moves.among(kinds == kind) for kind in np.unique(kinds))
        parts = [
            self.changed_losses(selected, alike.columns)
            if alike.are_singles
            else self.block_losses(selected, alike)
            for alike in batches
        ]
        return np.hstack(parts)[:, np.argsort(np.argsort(kinds, kind="stable"))]
