"""Branch and bound through any scorer whose criterion is a misfit plus a charge for the columns.

No subset has less misfit than a set that holds it (Furnival and Wilson, 1974). A node is such a set, with
some units fixed. Its child i drops the i-th costliest of the others and fixes those before it (Gatu and
Kontoghiorghes, 2006), and is pruned if its misfit already loses at every size that it can reach.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from .._arrays import Floats, Ints, Mask
from .exhaustive import Batch, most_added
from .greedy import greedy
from .moves import Moves, changed
from .plan import Plan
from .scorer import Scorer

# Bounds come from the largest models, and say too little about subsets of this many units or fewer.
MOST_UNPRUNED = 2


def pruned_subsets(
    scorer: Scorer, plan: Plan, widths: Ints, charge: Callable[[Ints], Floats], slack: float
) -> Iterator[Batch]:
    """`widths` counts the columns of each unit. The misfit may rise by `slack` when one is added."""
    kept = int(plan.keep_in.sum())
    most = kept + most_added(plan)
    sizes = np.arange(len(widths) + 1)
    # Nothing beats -Inf, so the sizes that are not wanted keep no node alive.
    best = np.where((sizes > kept) & (sizes <= most), np.inf, -np.inf)
    leaders: list[tuple[float, Mask]] = []

    def offer(criterion: float, subset: Mask) -> None:
        if not criterion > best[size := subset.sum()] + slack and kept < size <= most:
            best[size] = min(best[size], criterion)
            leaders.append((criterion, subset))

    greedy(scorer, replace(plan, floating=True, size=most), lambda step: offer(step.criterion, step.selected))
    whole = ~plan.keep_out
    offer(float(scorer.rate(whole).criteria[0]), whole)
    waiting = [(-np.inf, whole, plan.free.nonzero()[0])]
    while waiting:
        misfit, selected, loose = waiting.pop()
        fixed = changed(selected, loose)
        # The fewest columns that a subset of each size below this node can have.
        columns = widths[fixed].sum() + np.append(0, np.sort(widths[loose]).cumsum())[:-1]
        limits = best[fixed.sum() : selected.sum()]
        if not ((limits > -np.inf) & ~(misfit + charge(columns) > limits + slack)).any():
            continue
        criteria = scorer.rate_moves(selected, Moves.singles(loose)).criteria
        with np.errstate(invalid="ignore"):
            misfits = criteria - charge(widths[selected].sum() - widths[loose])
        order = np.argsort(-misfits)
        for rank, place in enumerate(order.tolist()):
            child = changed(selected, loose[place])
            offer(float(criteria[place]), child)
            waiting.append((misfits[place], child, np.sort(loose[order[rank + 1 :]])))
    survivors = {
        subset.tobytes(): subset for value, subset in leaders if not value > best[subset.sum()] + slack
    }
    yield plan.keep_in, Moves.of([(subset & plan.free).nonzero()[0] for subset in survivors.values()])
