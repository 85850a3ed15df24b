"""The best subset of each size, among all subsets or a shortlist that is sure to hold them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from .._arrays import Mask
from .._core.errors import BadValue
from .moves import Moves, changed
from .plan import Plan, smallest_within
from .scorer import Scorer, tied_with
from .steps import Observer, Outcome, Step, StopReason, starting_step

Batch = tuple[Mask, Moves]
"""Subsets to rate: a selection, and the moves that add to it."""

# At 0.1 ms each this is half an hour, and with a scikit-learn model several hours.
MOST_FITS = 2**24
_BATCH = 512


def most_added(plan: Plan) -> int:
    """How many of the free units a subset may hold."""
    wanted = plan.max_steps if plan.size is None else plan.size - plan.keep_in.sum()
    return int(min(wanted, plan.free.sum()))


def subset_count(units: int, most: int) -> int:
    """Of at most this size, the empty one included."""
    return 2**units if most >= units else sum(math.comb(units, size) for size in range(most + 1))


def check_size(plan: Plan, limit: int, why: str = "") -> None:
    count = subset_count(int(plan.free.sum()), most_added(plan))
    if count > (limit := limit // plan.runs):
        each = f", in each of {plan.runs} searches" * (plan.runs > 1)
        raise BadValue(
            f"there are {_counted(count)} subsets, past the limit of {_counted(limit)} for this criterion "
            f"and validation{each}{why}; ask for fewer columns, keep some out, or use a floating search"
        )


def _counted(count: int) -> str:
    return f"{count:,}" if count < 10**18 else f"about 10^{math.log10(count):.0f}"


def every_subset(plan: Plan, sets: int) -> Iterator[Batch]:
    check_size(plan, MOST_FITS // sets)

    def batches() -> Iterator[Batch]:
        for size in range(1, most_added(plan) + 1):
            subsets = combinations(plan.free.nonzero()[0].tolist(), size)
            while some := list(islice(subsets, _BATCH)):
                yield plan.keep_in, Moves(np.ravel(some), np.arange(len(some) + 1) * size)

    return batches()


def exhaustive(scorer: Scorer, plan: Plan, batches: Iterable[Batch], observe: Observer) -> Outcome:
    leaders: dict[int, list[Step]] = {}
    start = plan.keep_in
    steps = [starting_step(scorer, start)] if start.any() or plan.null_model else []
    unrated, rateable = np.zeros_like(start), start.copy()
    for selected, moves in batches:
        rated = scorer.rate_moves(selected, moves)
        is_nan = np.isnan(rated.criteria)
        unrated[moves.among(is_nan).columns] = rateable[moves.among(~is_nan).columns] = True
        for added in np.unique(moves.sizes).tolist():
            own = leaders.setdefault(int(selected.sum()) + added, [])
            places = np.flatnonzero(moves.sizes == added)
            criteria = np.append(rated.criteria[places], [step.criterion for step in own])
            # If all are NaN, the limit is too, and the first stays.
            limit = tied_with(float(np.fmin.reduce(criteria)), scorer.tie)
            leading = (criteria <= limit) | math.isnan(limit)
            own[:] = [step for step, leads in zip(own, leading[len(places) :]) if leads]
            for place in places[leading[: len(places)]].tolist():
                subset, criterion = changed(selected, moves[place]), float(rated.criteria[place])
                if not any(
                    _precedence(step.selected) >= _precedence(subset) and not step.criterion > criterion
                    for step in own
                ):
                    own.append(Step(subset, criterion, rated.losses_of(place)))
    # Where some units are in no subset that has a criterion, they are the cause.
    unrated = unrated & ~rateable if (unrated > rateable).any() else unrated
    for size in sorted(leaders):
        best = max(leaders[size], key=lambda step: _precedence(step.selected))
        steps.append(replace(best, unrated=unrated.nonzero()[0]))
    for step in steps:
        observe(step)
    reason: StopReason = "MaxIter" if most_added(plan) < plan.free.sum() else "exhausted"
    if not steps:
        return Outcome(start.copy(), steps, None, reason)
    if plan.size is not None:
        return Outcome(steps[-1].selected, steps, None, "NFeatures", len(steps) - 1)
    best_value = float(np.fmin.reduce([step.criterion for step in steps]))
    allowance = plan.tolerance.gain(best_value) if math.isfinite(best_value) else 0
    chosen = smallest_within(steps, best_value + allowance, scorer.tie)
    return Outcome(steps[chosen].selected, steps, None, reason, chosen)


def _precedence(subset: Mask) -> bytes:
    """Of tied subsets, the one with the earliest column wins."""
    return subset.tobytes()
