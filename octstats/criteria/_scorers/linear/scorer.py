"""The one fast scorer of least squares, ridge and the information criteria.

The algebra is in elimination.py, and sweeper.py steers it.
"""

from abc import abstractmethod

import numpy as np

from ...._arrays import Floats, Ints, Mask
from ...._search.moves import Moves
from ..base import FoldScorer, Problem
from .data import LinearData
from .leave_one_out import LeaveOneOut, left_out_rows
from .sweeper import Sweeper

# While at most this share of so many columns has been asked about, the rest are left out of the work.
_FEW_ASKED, _MANY_COLUMNS = 1 / 8, 200


class AnyMoves(FoldScorer):
    """A scorer that rates all kinds of moves in one way."""

    @abstractmethod
    def rated(self, selected: Mask, moves: Moves | None) -> Floats:
        """Shape (sets, moves). No moves means the selection itself."""

    def losses(self, selected: Mask) -> Floats:
        return self.rated(selected, None)[:, 0]

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        return self.rated(selected, Moves.singles(candidates))

    def move_losses(self, selected: Mask, moves: Moves) -> Floats:
        return self.rated(selected, moves)


class LinearScorer(AnyMoves):
    def __init__(self, problem: Problem, penalty: float, intercept: bool) -> None:
        self._problem, self._penalty, self._intercept = problem, penalty, intercept
        self._asked = np.full(problem.X.shape[1], problem.X.shape[1] < _MANY_COLUMNS)
        self._of_asked: Sweeper | None = None
        self._of_all = self._sweeper(problem.X) if self._asked.all() else None

    def _sweeper(self, X: Floats) -> Sweeper:
        Y, repetitions = self._problem.y, self._problem.validation.repetitions
        if (rows := left_out_rows(repetitions)) is not None:
            return LeaveOneOut(X, Y, self._intercept, self._penalty, rows)
        return Sweeper(LinearData(X, Y, self._intercept, repetitions), self._penalty)

    def rated(self, selected: Mask, moves: Moves | None) -> Floats:
        if self._of_all:
            return self._of_all.rated(selected, moves)
        asked = self._asked | selected
        if moves is not None:
            asked[moves.columns] = True
        if not 0 < asked.mean() <= _FEW_ASKED:
            self._of_all, self._of_asked = self._sweeper(self._problem.X), None
            return self._of_all.rated(selected, moves)
        if self._of_asked is None or (asked != self._asked).any():
            self._asked, self._of_asked = asked, self._sweeper(self._problem.X[:, asked])
        if moves is not None:
            moves = Moves(asked.cumsum()[moves.columns] - 1, moves.bounds)
        return self._of_asked.rated(selected[asked], moves)
