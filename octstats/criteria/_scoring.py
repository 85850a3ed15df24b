"""A built-in criterion as a search sees it: its fast scorer, backed by its plain call."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import Floats, Mask
from .._core.calls import Runners
from .._core.partition import used_rows
from .._core.sets import Validation
from .._search.moves import Moves, changed
from .._search.scorer import FunctionScorer, Ratings, plain_calls
from ._criterion import Criterion
from ._scorers.base import Problem

# Two criteria this close, relatively, are equal: rounding must not pick the column.
TIE = 1e-11


class BuiltInScorer:
    tie = TIE

    def __init__(
        self,
        criterion: Criterion,
        data: Sequence[Any],
        validation: Validation,
        runners: Runners,
        columns: Mask | None = None,
    ) -> None:
        """If `columns` is given, only those will ever be selected."""
        rows = used_rows(validation.repetitions)
        X = criterion.read_predictors(data[0], "X", rows, columns)
        self.criterion, (y,) = criterion.read_responses({"y": data[1]}, rows)
        self.problem = Problem(X, y, validation, runners.here)
        self.fast = self.criterion.scorer(self.problem)
        self._validation, self._run = validation, runners.here if self.fast else runners.spread
        self._plain = FunctionScorer(self.criterion.loss_of, [X, y], validation, self._run)
        self._occasional = plain_calls(self.criterion.loss_of, [X, y], validation, reuse=False)

    def rate(self, selected: Mask) -> Ratings:
        losses = self.losses_by_set(selected)
        return Ratings(losses.sum(keepdims=True) / self._validation.divisor, lambda place: losses)

    def losses_by_set(self, selected: Mask | None = None) -> Floats:
        """The loss of one selection, all columns by default, on each set."""
        selected = np.ones(self.problem.X.shape[1], dtype=bool) if selected is None else selected
        with np.errstate(all="ignore"):
            losses = self.fast.losses(selected) if self.fast else None
        if losses is None:
            losses = np.full(len(self._validation), np.nan)
        if doubtful := np.isnan(losses).nonzero()[0].tolist():
            losses[doubtful] = self._occasional.spread(self._run, doubtful, selected.nonzero()[0])
        return losses

    def rate_moves(self, selected: Mask, moves: Moves) -> Ratings:
        if self.fast is None:
            return self._plain.rate_moves(selected, moves)
        with np.errstate(all="ignore"):
            losses = self.fast.move_losses(selected, moves)
        totals: Floats = losses.sum(axis=0)
        doubtful = np.isnan(totals).nonzero()[0].tolist()
        # Cutting every column of a set pays only if most candidates need it.
        calls = self._plain.calls if 2 * len(doubtful) > len(moves) else self._occasional

        def total(place: int) -> float:
            own = losses[:, place]
            sets = np.isnan(own).nonzero()[0].tolist()
            own[sets] = calls.results(sets, changed(selected, moves[place]).nonzero()[0])
            return float(own.sum())

        if doubtful:
            totals[doubtful] = self._run(total, doubtful)
        return Ratings(totals / self._validation.divisor, lambda place: losses[:, place].copy())
