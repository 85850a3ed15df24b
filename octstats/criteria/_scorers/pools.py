"""Sets that train on nearly the same rows, so that a scorer can do their common work once."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product

import numpy as np

from ..._arrays import Floats, Ints, Mask
from ..._core.partition import slices
from ..._core.sets import Validation
from ..._search.moves import Moves, changed
from .base import FoldScorer, Problem

NO_SET = -1
_SCRATCH_BYTES = 2**24
# Additions are rated in batches whose columns have about this many cells, but hold at least so many moves.
_BATCH_CELLS, _LEAST_BATCH = 2**21, 16


@dataclass(frozen=True, eq=False)
class Pool:
    """Set `first + i` trains on the `rows` whose owner is not i, and tests on its run of `tested`."""

    first: int
    rows: Ints
    owners: Ints
    """For each of `rows`, the set that holds it out, or NO_SET."""
    tested: Ints
    """The test rows, set after set."""
    sizes: Ints

    @classmethod
    def of_one(cls, number: int, rows: Ints, tested: Ints) -> "Pool":
        return cls(number, rows, np.broadcast_to(NO_SET, rows.shape), tested, np.array([len(tested)]))

    @property
    def numbers(self) -> slice:
        return slice(self.first, self.first + len(self.sizes))

    @property
    def holds_out(self) -> bool:
        """Whether the test rows are among `rows`. If not, there is one set, and it trains on them all."""
        return len(self.sizes) > 1

    @cached_property
    def testers(self) -> Ints:
        """For each of `tested`, its set."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def starts(self) -> Ints:
        """Where each set's run of `tested` begins."""
        return np.cumsum(self.sizes) - self.sizes

    def barriers(self, tests: slice | Ints) -> Floats:
        """For these of `tested` and each of `rows`: infinity if the row is held out with it, else 0."""
        sets, places = np.unique(self.testers[tests], return_inverse=True)
        return np.where(sets[:, None] == self.owners, np.float32(np.inf), np.float32(0)).take(places, axis=0)

    def train_rows(self, index: int) -> Ints:
        return self.rows.compress(self.owners != index)

    def only(self, index: int) -> "Pool":
        tested = self.tested[self.starts[index] :][: self.sizes[index]]
        return Pool.of_one(self.first + index, self.train_rows(index), tested)

    def batches(self, most_rows: int, least_size: int = 1) -> Iterator[tuple[Ints, Ints, Mask]]:
        """Some sets at a time; their places in `tested`, padded to (sets, rows); and which are no padding.

        A batch has about `most_rows` test rows, with each set counted as at least `least_size`.
        """
        waiting = np.argsort(-self.sizes, kind="stable")
        while len(waiting):
            ranks = np.arange(self.sizes[waiting[0]])
            count = max(most_rows // max(len(ranks), least_size), 1)
            sets, waiting = waiting[:count], waiting[count:]
            is_real = ranks < self.sizes[sets, None]
            yield sets, self.starts[sets, None] + ranks * is_real, is_real


def _pools_of(validation: Validation) -> list[Pool]:
    """One for each partition, and one for each set that is part of none."""
    pools: list[Pool] = []
    first = 0
    for splits in validation.repetitions:
        sizes, tests = splits.test_sizes, [splits.test_rows(index) for index in range(len(splits))]
        if len(splits) > 1 and (used := splits.pool) is not None:
            tested, owners = np.concatenate(tests), np.full(splits.rows, NO_SET, dtype=np.int32)
            owners[tested] = np.repeat(np.arange(len(sizes)), sizes)
            pools.append(Pool(first, used.nonzero()[0], owners[used], tested, sizes))
        else:
            pools += [Pool.of_one(first + i, splits.train_rows(i), tested) for i, tested in enumerate(tests)]
        first += len(splits)
    return pools


class PoolScorer(FoldScorer):
    """A scorer that rates the sets of one pool, and moves of one size and direction, at a time."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # Until it has seen a larger block freed, glibc hands each batch's scratch arrays back to the system,
        # and touching them anew takes a third of a scorer's time (mallopt(3)). This block is never touched.
        np.empty(_SCRATCH_BYTES, dtype=np.uint8)

    @cached_property
    def _pools(self) -> list[Pool]:
        return _pools_of(self.problem.validation)

    @abstractmethod
    def pool_losses(self, pool: Pool, selected: Mask, blocks: Ints) -> Floats:
        """Shape (sets, moves). Each row of `blocks` is a move; all add their columns, or all remove them."""

    def selection_losses(self, pool: Pool, selected: Mask) -> Floats:
        """Shape (sets,), for a selection that is not empty."""
        last = selected.nonzero()[0][-1:]
        return self.pool_losses(pool, changed(selected, last), last[None])[:, 0]

    def losses(self, selected: Mask) -> Floats | None:
        if not selected.any():
            return None
        return np.concatenate(
            self.problem.run(partial(self.selection_losses, selected=selected), self._pools)
        )

    def changed_losses(self, selected: Mask, candidates: Ints) -> Floats:
        return self.block_losses(selected, Moves.singles(candidates))

    def block_losses(self, selected: Mask, blocks: Moves) -> Floats:
        losses = np.empty((len(self.problem.validation), len(blocks)))
        # Removals take no columns but the selected ones, so nothing is saved by parting them.
        cells = 1 if selected[blocks.firsts[0]] else len(self.problem.X)
        batches = []
        for size in set(blocks.sizes.tolist()):
            alike = np.flatnonzero(blocks.sizes == size)
            for part in slices(len(alike), max(_BATCH_CELLS // (cells * size), _LEAST_BATCH)):
                batches.append(
                    (alike[part], blocks.columns[blocks.bounds[alike[part], None] + np.arange(size)])
                )

        def rate(task: tuple[Pool, tuple[Ints, Ints]]) -> None:
            pool, (places, columns) = task
            losses[pool.numbers, places] = self.pool_losses(pool, selected, columns)

        self.problem.run(rate, list(product(self._pools, batches)))
        return losses
