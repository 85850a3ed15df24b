"""A shortlist of the best subsets for least squares and ridge, from cross products.

The search is a tree: each node has some units *included* and others *open*. At a node, the included columns
are taken out of the open ones and of y on the data itself, as the plain call would. If what is left is well
conditioned, a kernel settles the whole subtree from its cross products, to within a known slack. Otherwise
the node branches on the units at fault. So a copy, or a one-hot block, multiplies the passes over the data by
three or more, and no subset is ever judged by a number that rounding has spoiled.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...._arrays import EPS, Floats, Ints, Mask
from ...._models.basis import SMALLEST_LENGTH, centred, rounding_noise
from ...._models.least_squares import EXACT_FIT, solve
from ...._search.exhaustive import MOST_FITS, Batch, check_size, most_added, subset_count
from ...._search.moves import Moves, changed
from ...._search.plan import Plan
from ...._search.pruned import MOST_UNPRUNED
from ..base import Problem
from .bounded import by_bounds
from .enumerated import by_enumeration
from .rank import MOST_INFLATION, branches, units_at_fault
from .shortlist import Shortlist

# Added to a correlation matrix, so that a singular one shows which of its columns are at fault.
_JITTER = 1e-12
# The slack is this many times a first-order estimate of the rounding error.
_SAFETY = 16
# A slack above this share of the least training error would put too many subsets on the shortlist.
_MOST_SLACK = 1e-3
# Keeps a column this many times its noise clear of where the plain call finds that it adds no rank.
_RANK_MARGIN = 10
_MOST_CELLS = 2**23
# Subsets times sets: about ten minutes.
_MOST_ENUMERATED = 2**34
# Bounds reach further, but with more units than this they prune too little to be relied on.
_MOST_BOUNDED, _MOST_UNITS_BOUNDED = 2**50, 64
# Rough times in nanoseconds: of a pass over one set, of a kernel, of one multiplication, and of all passes.
_PASS_TIME, _KERNEL_TIME, _FLOP_TIME, _MOST_TIME = 3e5, 3e6, 0.5, 1e12
# Bounds need single columns. With more open units than this, branching on a group beats enumeration.
_MOST_UNITS_ENUMERATED = 16


@dataclass(frozen=True)
class _Products:
    """For each set, of the open columns and then the responses."""

    train: Floats
    test: Floats
    sizes: Floats
    """The scale of each column's rounding errors, as a sum of squares."""
    is_exact: bool
    """Whether the included columns leave nothing of y."""


class LinearSubsets:
    def __init__(self, problem: Problem, penalty: float, intercept: bool, plan: Plan, blocks: Moves) -> None:
        """`blocks` holds the columns of each unit."""
        self._problem, self._penalty, self._intercept = problem, penalty, intercept
        validation = problem.validation
        self._sets, self._responses = len(validation), problem.y.shape[1]
        self._most = int(plan.keep_in.sum()) + most_added(plan)
        # A constant column changes no fit, so it stays out of the tree and only fills up subsets.
        lowest, highest = problem.X.min(axis=0), problem.X.max(axis=0)
        is_constant = (lowest == highest) & (intercept | (lowest == 0))
        is_idle = plan.free & (blocks.sizes == 1) & is_constant[blocks.firsts]
        self._idle, self._blocks = is_idle.nonzero()[0], blocks
        plan = self._plan = replace(plan, keep_out=plan.keep_out | is_idle)
        self._highest_rank = np.inf if penalty else validation.train_sizes.min() - intercept - 1
        # Only the error on the training rows themselves never rises when a column is added.
        sides = validation.sides(0)
        resubstitutes = self._sets == 1 and np.array_equal(sides[0], sides[-1])
        self._is_monotone = resubstitutes and not penalty and self._responses == 1
        self._shortlist = Shortlist(blocks.sizes, self._most)
        is_bounded = self._is_monotone and plan.free.sum() <= _MOST_UNITS_BOUNDED
        check_size(plan, _MOST_BOUNDED if is_bounded else _MOST_ENUMERATED // self._sets)
        self._check_branching()

    def _check_branching(self) -> None:
        """Refuse a tree that takes too many passes over the data, unless plain calls could do it all."""
        plan, most = self._plan, most_added(self._plan)
        units, widths = int(plan.free.sum()), self._blocks.sizes[plan.free]
        rows, width = len(self._problem.X), int(widths.sum())
        node_time = _KERNEL_TIME + self._sets * (_PASS_TIME + _FLOP_TIME * (rows + width) * width**2)
        # A node with room for only one more unit makes no pass.
        most_passes, depth = _MOST_TIME / node_time / plan.runs, max(most - 2, 0)
        if most <= 2 or subset_count(units, depth) <= most_passes:
            return
        passes, causes = math.inf, [f"{width} columns are too many for the rows and sets"]
        if self._has_room(plan.keep_in, plan.free):
            grams, _ = self._scaled(self._products(plan.keep_in, plan.free))
            passes, lacking = branches(grams, np.repeat(np.arange(units), widths), depth)
            causes = [f"{lacking} columns add no rank (as copies and whole one-hot blocks do)"] * (
                lacking > 0
            )
            groups = int((widths > 1).sum())
            if self._is_monotone and (branched := min(groups, units - _MOST_UNITS_ENUMERATED)) > 0:
                passes *= subset_count(branched, depth)
                causes.append(f"{groups} factors or groups have several columns")
        if passes > most_passes:
            check_size(plan, MOST_FITS // self._sets, f", where {' and '.join(causes)}")

    def __iter__(self) -> Iterator[Batch]:
        """Each batch of the tree, with none of the idle units, with the first, with the first two..."""
        keep_in, room = self._plan.keep_in, self._most - int(self._plan.keep_in.sum())
        if fillers := [self._idle[:count] for count in range(1, min(len(self._idle), room) + 1)]:
            yield keep_in, Moves.of(fillers)
        for included, moves in self._batches():
            yield included, moves
            for filled in (changed(included, filler) for filler in fillers):
                if (fits := filled.sum() + moves.sizes <= self._most).any():
                    yield filled, moves.among(fits)

    def _batches(self) -> Iterator[Batch]:
        waiting = [(self._plan.keep_in, self._plan.free)]
        while waiting:
            included, is_open = waiting.pop()
            room, units = self._most - int(included.sum()), is_open.nonzero()[0]
            if not room or not len(units):
                continue
            if room == 1 or len(units) == 1:
                yield included, Moves.singles(units)
                continue
            with np.errstate(all="ignore"):
                at_fault = self._settle(included, is_open) if self._has_room(included, is_open) else units[:1]
            if len(at_fault):
                yield included, Moves.singles(at_fault)
                waiting.append((included, changed(is_open, at_fault)))
                for count, unit in enumerate(at_fault.tolist(), 1):
                    waiting.append((changed(included, unit), changed(is_open, at_fault[:count])))
        if len(survivors := self._shortlist.survivors() & self._plan.free):
            yield self._plan.keep_in, Moves.of([subset.nonzero()[0] for subset in survivors])

    def _has_room(self, included: Mask, is_open: Mask) -> bool:
        sizes = self._blocks.sizes
        fits = self._sets * sizes[is_open].sum() ** 2 <= _MOST_CELLS
        return bool(fits and sizes[included | is_open].sum() <= self._highest_rank)

    def _products(self, included: Mask, is_open: Mask) -> _Products:
        X, Y, validation = self._problem.X, self._problem.y, self._problem.validation
        chosen, others = np.sort(self._blocks.among(included).columns), self._blocks.among(is_open).columns
        joined = np.hstack([X[:, np.append(chosen, others)], Y])
        known, y = len(chosen), slice(-self._responses, None)
        penalties = np.diag(np.append(np.full(len(others), self._penalty), np.zeros(self._responses)))
        by_set, is_exact = [], True
        for number in range(self._sets):
            sides = validation.sides(number)
            train, test, offsets = joined[sides[0]], joined[sides[-1]], np.zeros(joined.shape[1])
            if self._intercept:
                train, centre = centred(train)
                test, offsets[: y.start] = centre.removed_from(test), centre.rough[: y.start]
            lengths = np.sqrt(np.einsum("ij,ij->j", train, train))
            noise = rounding_noise(lengths, offsets, len(train))
            slopes = solve(train[:, :known], train[:, known:], self._penalty, offsets[:known]).coefficients
            train, test = (side[:, known:] - side[:, :known] @ slopes for side in (train, test))
            gram, test_gram = train.T @ train + self._penalty * slopes.T @ slopes + penalties, test.T @ test
            # A residual is off by eps times the terms that it is the difference of.
            terms, noise = (of[known:] + of[:known] @ np.abs(slopes) for of in (lengths, noise))
            squares = gram.diagonal()
            floor = MOST_INFLATION * (_RANK_MARGIN * noise + SMALLEST_LENGTH) ** 2
            floor[y] = SMALLEST_LENGTH**2
            by_set.append((gram, test_gram, squares + np.sqrt(squares) * terms + floor))
            left = squares[y].sum() / len(train) + test_gram.diagonal()[y].sum() / len(test)
            is_exact &= left * len(train) <= np.square(lengths[y] * EXACT_FIT / _RANK_MARGIN).sum()
        trains, tests, sizes = map(np.array, zip(*by_set))
        return _Products(trains, tests, sizes, bool(is_exact) and not self._penalty)

    def _scaled(self, products: _Products) -> tuple[Floats, Floats]:
        """The open columns' products with each other and with y, each column divided by its size."""
        width = products.train.shape[1] - self._responses
        scales = products.sizes[:, :width] ** -0.5
        rows = np.nan_to_num(products.train[:, :width] * scales[:, :, None])
        return rows[:, :, :width] * scales[:, None], rows[:, :, width:]

    def _settle(self, included: Mask, is_open: Mask) -> Ints:
        """Put the subtree's best on the shortlist, or else name the units to branch on."""
        units, widths = is_open.nonzero()[0], self._blocks.sizes[is_open]
        unit_of, y = np.repeat(units, widths), slice(-self._responses, None)
        products = self._products(included, is_open)
        gram, moments = self._scaled(products)
        inverse = np.linalg.inv(gram + _JITTER * np.eye(len(unit_of)))
        train_squares, test_squares = products.train.diagonal(0, 1, 2), products.test.diagonal(0, 1, 2)
        # The variance inflation of a column in any subset is at most that in the whole. A test set that
        # reaches further than its training set magnifies errors again.
        precisions = inverse.diagonal(0, 1, 2)
        reach = 1 + (test_squares / products.sizes)[:, : y.start]
        inflation = np.abs(precisions) * reach
        if not inflation.max() < MOST_INFLATION:
            return units_at_fault(inverse, reach, unit_of)
        if products.is_exact:
            self._shortlist.add_first_of_each_size(included, units)
            return units[:0]
        slack = (
            _SAFETY * EPS * float(inflation.sum(axis=1) @ (products.sizes + test_squares)[:, y].sum(axis=1))
        )
        slopes = np.linalg.solve(gram, moments)
        least = float(train_squares[:, y].sum() - np.vdot(slopes, moments))
        if not slack < _MOST_SLACK * least:
            return unit_of[[(np.square(slopes).sum(axis=2) / precisions).sum(axis=0).argmax()]]
        if self._is_monotone and self._most - included.sum() > MOST_UNPRUNED:
            if len(unit_of) == len(units):
                if by_bounds(products.train[0], slack, included, units, self._shortlist):
                    return units[:0]
            elif len(units) > _MOST_UNITS_ENUMERATED:
                is_hopeless = least - slack > self._shortlist.highest_bound(included, is_open)
                return units[:0] if is_hopeless else units[[widths.argmax()]]
        by_enumeration(products.train, products.test, slack, included, units, self._shortlist)
        return units[:0]
