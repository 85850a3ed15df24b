"""Keeps a scorer fast when columns add no rank: copies, whole one-hot blocks, columns that are mostly zero.

A model that depends only on the span of its columns and an intercept leaves out each column that the earlier
ones explain on its training rows. In terms of the columns that are kept, a move is a smaller one or none.
That is worked out once for a pool's rows, and again for each set in which something is still dependent.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._search.moves import changed
from .base import Problem
from .dependence import Dependence
from .pools import Pool, PoolScorer


class FullRankScorer(PoolScorer):
    """It answers NaN for a set on whose training rows the columns are dependent."""

    spare_rows = 1
    """With fewer training rows than columns plus these, the model is no longer that of the kept columns."""

    needs_independent_start = False
    """Whether it answers NaN even for a removal that would end the dependence."""

    @abstractmethod
    def plain_fit(self, X: Floats, rows: Ints) -> Callable[[Floats, Ints], float]:
        """The plain call's fit to X, which holds these rows, as a function for its loss on others."""


class OnBasis(PoolScorer):
    def __init__(self, scorer: FullRankScorer, problem: Problem, refuses: bool = False) -> None:
        """If the model `refuses` dependent columns, their loss is infinite."""
        super().__init__(problem)
        self._scorer, self._refuses = scorer, refuses
        self._expects_dependence = False
        self._answers: dict[Pool, list[tuple[Mask, Ints, Floats]]] = defaultdict(list)
        """The selection, moves and losses of each call from the last two selections."""

    def pool_losses(self, pool: Pool, selected: Mask, blocks: Ints) -> Floats:
        size = np.count_nonzero(selected) + blocks.shape[1] * (-1 if selected[blocks[0, 0]] else 1)
        losses, ranks = np.full((len(pool.sizes), len(blocks)), np.nan), np.full(len(blocks), -1)
        is_narrow = self.problem.validation.train_sizes[pool.numbers] >= size + self._scorer.spare_rows
        if not is_narrow.any():
            return losses
        if not self._expects_dependence:
            losses, ranks[:] = self._scorer.pool_losses(pool, selected, blocks), size
        if self._expects_dependence or np.isnan(losses).any():
            reduction = partial(
                _Reduction, self._scorer, self._refuses, selected, self._given_before(pool, selected)
            )
            whole = reduction(pool)
            self._expects_dependence = whole.drops_more
            ranks = whole.fill_in(losses, blocks, ranks)
            for index in np.flatnonzero(np.isnan(losses).any(axis=1) & is_narrow & pool.holds_out).tolist():
                reduction(pool.only(index), whole).fill_in(losses[index : index + 1], blocks, ranks)
        losses[~is_narrow] = np.nan
        answers = self._answers[pool]
        if answers and (answers[-1][0] != selected).any():
            answers[:] = [answer for answer in answers if (answer[0] == answers[-1][0]).all()]
        answers.append((selected.copy(), blocks, losses))
        return losses

    def _given_before(self, pool: Pool, selected: Mask) -> Floats | None:
        """The losses that this selection got as a move. A move that changes nothing must tie with them."""
        for earlier, blocks, losses in self._answers[pool]:
            leads_here = (moved := earlier != selected)[blocks].all(axis=1)
            if np.count_nonzero(moved) == blocks.shape[1] and leads_here.any():
                return losses[:, leads_here.argmax()]
        return None


class _Reduction:
    """A selection, and moves from it, in terms of the columns that add rank on a pool's training rows."""

    def __init__(
        self,
        scorer: FullRankScorer,
        refuses: bool,
        selected: Mask,
        given: Floats | None,
        pool: Pool,
        whole: "_Reduction | None" = None,
    ) -> None:
        """`given` is the selection's losses, if known. `whole` is for the pool of which this is one set."""
        self._scorer, self._refuses, self._selected, self._given = scorer, refuses, selected, given
        self._X, self._pool, self._whole = scorer.problem.X, pool, whole
        self._dependence = Dependence(self._X, pool.rows, selected)
        self._basis = self._dependence.kept
        self.drops_more = bool((self._basis != (selected if whole is None else whole._basis)).any())
        self._is_independent: Mask = np.zeros(len(pool.sizes), dtype=bool)
        """The sets on which the basis is known to be, since the scorer has rated a move from it."""

    def fill_in(self, losses: Floats, blocks: Ints, tried_ranks: Ints) -> Ints:
        """Rates the moves that have a NaN, unless just the same columns were tried. Returns the ranks."""
        ranks, waiting = tried_ranks.copy(), np.flatnonzero(np.isnan(losses).any(axis=0))
        if not len(waiting):
            return ranks
        if not self.drops_more:
            self._note(blocks, losses)
        rate = self._singles if blocks.shape[1] == 1 else self._blocks
        ranks[waiting], found = rate(blocks[waiting], tried_ranks[waiting])
        losses[:, waiting] = np.where(np.isnan(losses[:, waiting]), found, losses[:, waiting])
        return ranks

    def _singles(self, blocks: Ints, tried_ranks: Ints) -> tuple[Ints, Floats]:
        pool, sign = self._pool, -1 if self._selected[blocks[0, 0]] else 1
        apart = pool.tested[:0] if pool.holds_out else pool.tested
        keeps_span, replaced, gaps = self._dependence.effects(blocks[:, 0], sign > 0, apart)
        ranks = np.count_nonzero(self._basis) + ~keeps_span * sign
        is_refused = (ranks < np.count_nonzero(self._selected) + sign) & self._refuses
        losses = np.tile(np.where(is_refused, np.inf, np.nan), (len(pool.sizes), 1))
        if (is_real := ~keeps_span & ~is_refused & ((ranks != tried_ranks) | self.drops_more)).any():
            losses[:, is_real] = self._rated(blocks[is_real])
        if (is_void := keeps_span & ~is_refused).any():
            losses[:, is_void] = self._unchanged[:, None]
        # One column for another of the same span is the same model, but for test rows that lie outside it.
        for place in np.flatnonzero(is_void & gaps.any(axis=0) & np.isfinite(losses[0])).tolist():
            test = self._X[pool.tested]
            test[:, replaced[place]] += gaps[:, place]
            losses[0, place] = self._plain_fit(test[:, self._basis], pool.tested)
        return ranks, losses

    def _blocks(self, blocks: Ints, tried_ranks: Ints) -> tuple[Ints, Floats]:
        ranks, losses = tried_ranks.copy(), np.full((len(self._pool.sizes), len(blocks)), np.nan)
        alike, voids = defaultdict(list), []
        for place, block in enumerate(blocks):
            kept = Dependence(self._X, self._pool.rows, after := changed(self._selected, block)).kept
            ranks[place], moved = np.count_nonzero(kept), np.flatnonzero(kept != self._basis)
            if self._refuses and (kept != after).any():
                losses[:, place] = np.inf
            elif not len(moved):
                voids.append(place)
            elif ranks[place] == tried_ranks[place] and not self.drops_more:
                continue
            elif kept[moved].all() == kept[moved].any():
                alike[len(moved), kept[moved[0]]].append((place, moved))
            else:
                losses[:, place] = self._scorer.selection_losses(self._pool, kept)
        for moves in alike.values():
            places, columns = map(np.array, zip(*moves))
            losses[:, places] = self._rated(columns)
        if voids:
            losses[:, voids] = self._unchanged[:, None]
        return ranks, losses

    def _rated(self, blocks: Ints) -> Floats:
        losses = self._scorer.pool_losses(self._pool, self._basis, blocks)
        self._note(blocks, losses)
        return losses

    def _note(self, blocks: Ints, losses: Floats) -> None:
        if self._scorer.needs_independent_start or not self._basis[blocks[0, 0]]:
            self._is_independent |= np.isfinite(losses).any(axis=1)

    @cached_property
    def _plain_fit(self) -> Callable[[Floats, Ints], float]:
        return self._scorer.plain_fit(self._X[:, self._basis][self._pool.rows], self._pool.rows)

    @cached_property
    def _unchanged(self) -> Floats:
        """The losses of the basis; NaN for a set on which it may not be independent."""
        pool, whole, given = self._pool, self._whole, None if self._refuses else self._given
        own = slice(None) if whole is None else slice(index := pool.first - whole._pool.first, index + 1)
        if given is not None and (self._is_independent.any() or not pool.holds_out):
            # A pool's other sets get a reduction of their own.
            return np.where(self._is_independent | (not pool.holds_out), given[own], np.nan)
        if whole is not None and not self.drops_more:
            return whole._unchanged[own]
        if self._basis.any():
            losses = self._scorer.selection_losses(pool, self._basis)
            return losses if given is None else np.where(np.isnan(losses), np.nan, given)
        none, sets = self._X[:, :0], map(pool.only, range(len(pool.sizes)))
        return np.array(
            [self._scorer.plain_fit(none[s.rows], s.rows)(none[s.tested], s.tested) for s in sets]
        )
