"""A shortlist of the best subsets for least squares and ridge, from cross products.

The search is a tree: each node has some units *included* and others *open*. At a node, the included columns
are taken out of the open ones and of y on the data itself, as the plain call would. If what is left is well
conditioned, a kernel settles the whole subtree from its cross products, to within a known slack. Otherwise
the node branches on the unit at fault. So a copy, or a one-hot block, costs a few more passes over the data,
and no subset is ever judged by a number that rounding has spoiled.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..._arrays import EPS, Floats, Ints, Mask
from ..._models.basis import SMALLEST_LENGTH, centred, rounding_noise
from ..._models.least_squares import EXACT_FIT, solve
from ..._search.exhaustive import MOST_FITS, Batch, check_size, most_added, subset_count
from ..._search.moves import Moves, changed
from ..._search.plan import Plan
from .base import Problem
from .subsets_bounded import by_bounds
from .subsets_enumerated import by_enumeration
from .subsets_shortlist import Shortlist

# An open column may magnify rounding errors this much. The slack is then about 1e-7 of y's squares.
_MOST_INFLATION = 1e7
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
_MOST_BOUNDED = 2**50
# A pass over the data takes as long as this many plain fits.
_PASS_COST = 4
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
        self._plan, self._blocks = plan, blocks
        validation = problem.validation
        self._sets, self._responses = len(validation), problem.y.shape[1]
        self._most = int(plan.keep_in.sum()) + most_added(plan)
        self._highest_rank = np.inf if penalty else validation.train_sizes.min() - intercept - 1
        # Only the error on the training rows themselves never rises when a column is added.
        sides = validation.sides(0)
        resubstitutes = self._sets == 1 and np.array_equal(sides[0], sides[-1])
        self._is_monotone = resubstitutes and not penalty and self._responses == 1
        self._shortlist = Shortlist(blocks.sizes, self._most)
        check_size(plan, _MOST_BOUNDED if self._is_monotone else _MOST_ENUMERATED // self._sets)
        self._check_branching()

    def _check_branching(self) -> None:
        """Each column that adds no rank may double the number of passes over the data."""
        plan, most = self._plan, most_added(self._plan)
        doubling = int(plan.free.sum())
        if subset_count(doubling, most - 1) * self._sets <= MOST_FITS // _PASS_COST:
            return
        if self._has_room(plan.keep_in, plan.free):
            products = self._products(plan.keep_in, plan.free)
            spectra = np.linalg.eigvalsh(self._scaled(products)[0])
            doubling = int((spectra * _MOST_INFLATION < 1).sum(axis=1).max())
        if subset_count(doubling, most - 1) * self._sets > MOST_FITS // _PASS_COST:
            check_size(plan, MOST_FITS // self._sets, ", with so many columns that add no rank")

    def __iter__(self) -> Iterator[Batch]:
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
                is_open = changed(is_open, at_fault)
                waiting += [(included, is_open), (changed(included, at_fault), is_open)]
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
            floor = _MOST_INFLATION * (_RANK_MARGIN * noise + SMALLEST_LENGTH) ** 2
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
        """Put the subtree's best on the shortlist, or else name the unit to branch on."""
        units, widths = is_open.nonzero()[0], self._blocks.sizes[is_open]
        unit_of, y = np.repeat(units, widths), slice(-self._responses, None)
        products = self._products(included, is_open)
        gram, moments = self._scaled(products)
        inverse = np.linalg.inv(gram + _JITTER * np.eye(len(unit_of)))
        train_squares, test_squares = products.train.diagonal(0, 1, 2), products.test.diagonal(0, 1, 2)
        # The variance inflation of a column in any subset is at most that in the whole. A test set that
        # reaches further than its training set magnifies errors again.
        precisions = inverse.diagonal(0, 1, 2)
        inflation = np.abs(precisions) * (1 + (test_squares / products.sizes)[:, : y.start])
        if not inflation.max() < _MOST_INFLATION:
            return unit_of[[np.nan_to_num(inflation, nan=np.inf).max(axis=0).argmax()]]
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
        if self._is_monotone and len(unit_of) == len(units):
            by_bounds(products.train[0], slack, included, units, self._shortlist)
        elif self._is_monotone and len(units) > _MOST_UNITS_ENUMERATED:
            if least - slack <= self._shortlist.highest_bound(included, is_open):
                return units[[widths.argmax()]]
        else:
            by_enumeration(products.train, products.test, slack, included, units, self._shortlist)
        return units[:0]
