"""A built-in criterion as the search sees it: its fast scorer, backed by its plain call."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .._core.arrays import Floats, Ints, Mask
from .._core.calls import Cutter, Runner
from .._core.partition import used_rows
from .._core.scoring import FunctionScorer, Validation, set_losses
from .._core.search import changed
from ._criterion import Criterion, Problem

TIE = 1e-11


class BuiltInScorer:
    tie = TIE

    def __init__(
        self,
        criterion: Criterion,
        data: Sequence[Any],
        validation: Validation,
        run: Runner,
        forward: bool = False,
        columns: Mask | None = None,
    ) -> None:
        rows = used_rows(validation.repetitions)
        X = criterion.read_predictors(data[0], "X", rows, columns)
        bound, (y,) = criterion.read_responses({"y": data[1]}, rows)
        self._validation, self._run, self._loss, self._width = validation, run, bound.loss_of, X.shape[1]
        self._plain = FunctionScorer(self._loss, [X, y], validation, run)
        self._occasional = Cutter([X, y], validation.sides, len(validation.test_sizes), reuse=False)
        self._fast = bound.scorer(Problem(X, y, validation, forward, run)) if bound.has_scorer else None

    def rate(self, selected: Mask) -> float:
        return float(self.losses_by_set(selected).sum()) / self._validation.divisor

    def losses_by_set(self, selected: Mask | None = None) -> Floats:
        """The loss of one selection, all columns by default, on each set."""
        selected = np.ones(self._width, dtype=bool) if selected is None else selected
        with np.errstate(all="ignore"):
            losses = self._fast.losses(selected) if self._fast else None
        if losses is None:
            losses = np.full(len(self._validation.test_sizes), np.nan)
        doubtful = np.isnan(losses).nonzero()[0].tolist()
        if doubtful:
            job = partial(set_losses, self._loss, self._occasional, self._validation, selected.nonzero()[0])
            losses[doubtful] = [loss for (loss,) in self._run(job, [[number] for number in doubtful])]
        return losses

    def rate_changes(self, selected: Mask, candidates: Ints) -> Floats:
        if self._fast is None:
            return self._plain.rate_changes(selected, candidates)
        with np.errstate(all="ignore"):
            losses = self._fast.changed_losses(selected, candidates)
        totals: Floats = losses.sum(axis=0)
        doubtful = np.isnan(totals).nonzero()[0].tolist()
        # Cutting every column of a set pays only if most candidates need it.
        cutter = self._plain.cutter if 2 * len(doubtful) > len(candidates) else self._occasional

        def total(place: int) -> float:
            own = losses[:, place]
            sets = np.isnan(own).nonzero()[0].tolist()
            own[sets] = set_losses(
                self._loss, cutter, self._validation, changed(selected, candidates[place]).nonzero()[0], sets
            )
            return float(own.sum())

        if doubtful:
            totals[doubtful] = self._run(total, doubtful)
        return totals / self._validation.divisor
