"""A built-in criterion as a search sees it: its fast scorer, backed by its plain call."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._arrays import Floats, Ints, Mask
from .._core.calls import Runners
from .._core.partition import slices, used_rows
from .._core.sets import SetCalls, Validation
from .._search.moves import Moves, changed
from .._search.scorer import Ratings, plain_calls
from ._criterion import Criterion
from ._scorers.base import FoldScorer, Problem
from ._scorers.shelf import Shelf

# Two criteria this close, relatively, are equal: rounding must not pick the column.
TIE = 1e-11
# Repetitions share a fast scorer up to this many cross products of columns over all their sets.
_BATCH_CELLS = 2**23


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
        # Memory must not grow with the repetitions, so they are rated in batches.
        repetitions = validation.repetitions
        cells = len(repetitions[0]) * X.shape[1] * min(X.shape)
        batches = slices(len(repetitions), _BATCH_CELLS // max(cells, 1))
        makers = [partial(_batch, self.criterion, self.problem, batch) for batch in batches]
        self._shelf = Shelf(makers, X, len(repetitions[0]) * batches[0].stop, copies_data=True)
        self._is_one_batch = len(batches) == 1
        self._validation, self._run = validation, runners.here if self._shelf.first[1] else runners.spread
        self._frequent = plain_calls(self.criterion.loss_of, [X, y], validation, reuse=True)
        self._occasional = plain_calls(self.criterion.loss_of, [X, y], validation, reuse=False)

    def rate(self, selected: Mask) -> Ratings:
        losses = self.losses_by_set(selected)
        return Ratings(losses.sum(keepdims=True) / self._validation.divisor, lambda place: losses)

    def losses_by_set(self, selected: Mask | None = None) -> Floats:
        """The loss of one selection, all columns by default, on each set."""
        selected = np.ones(self.problem.X.shape[1], dtype=bool) if selected is None else selected
        losses = np.full(len(self._validation), np.nan)
        # For one selection, plain calls cost less than a scorer that would be thrown away.
        for sets, fast in self._shelf.kept(selected):
            with np.errstate(all="ignore"):
                if fast and (found := fast.losses(selected)) is not None:
                    losses[sets.start : sets.stop] = found
        if doubtful := np.isnan(losses).nonzero()[0].tolist():
            losses[doubtful] = self._occasional.spread(self._run, doubtful, selected.nonzero()[0])
        return losses

    def rate_moves(self, selected: Mask, moves: Moves) -> Ratings:
        if self._is_one_batch:
            losses, totals = self._move_losses(selected, moves, *self._shelf.first)
            return Ratings(totals / self._validation.divisor, lambda place: losses[:, place].copy())
        totals = np.zeros(len(moves))
        for batch in self._shelf.each(selected):
            totals += self._move_losses(selected, moves, *batch)[1]
            del batch  # Or it would live on while the next is made.
        return Ratings(
            totals / self._validation.divisor,
            lambda place: self.losses_by_set(changed(selected, moves[place])),
        )

    def _move_losses(
        self, selected: Mask, moves: Moves, sets: range, fast: FoldScorer | None
    ) -> tuple[Floats, Floats]:
        """Shape (sets, moves), and their sums over the sets."""
        with np.errstate(all="ignore"):
            losses = fast.move_losses(selected, moves) if fast else np.full((len(sets), len(moves)), np.nan)
            totals: Floats = losses.sum(axis=0)
        if not (doubtful := np.isnan(totals).nonzero()[0].tolist()):
            return losses, totals
        # Cutting every column of a set pays only if most candidates need it.
        calls = self._frequent if 2 * len(doubtful) > len(moves) else self._occasional
        tasks = [(moves[place], losses[:, place]) for place in doubtful]
        losses[:, doubtful] = np.transpose(self._run(partial(_filled, calls, sets.start, selected), tasks))
        with np.errstate(all="ignore"):
            return losses, losses.sum(axis=0)


def _batch(criterion: Criterion, problem: Problem, repetitions: slice) -> tuple[range, FoldScorer | None]:
    """The numbers of the sets of some repetitions, and their fast scorer."""
    whole = problem.validation
    first, own = sum(map(len, whole.repetitions[: repetitions.start])), whole.repetitions[repetitions]
    if len(own) < len(whole.repetitions):
        problem = replace(problem, validation=replace(whole, repetitions=own))
    return range(first, first + len(problem.validation)), criterion.scorer(problem)


def _filled(calls: SetCalls, first_set: int, selected: Mask, task: tuple[Ints, Floats]) -> Floats:
    """A move's losses, with the plain call's in place of each NaN."""
    move, losses = task[0], task[1].copy()
    missing = np.isnan(losses).nonzero()[0]
    losses[missing] = calls.results((first_set + missing).tolist(), changed(selected, move).nonzero()[0])
    return losses
