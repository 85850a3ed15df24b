"""Sets that train on nearly the same rows, so that a scorer can do their common work once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._arrays import Floats, Ints
from ..._core.sets import Validation

NO_SET = -1
_SCRATCH_BYTES = 2**24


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


def pools_of(validation: Validation) -> list[Pool]:
    """One for each partition, and one for each set that is part of none."""
    # Until it has seen a larger block freed, glibc hands each batch's scratch arrays back to the system, and
    # touching them anew takes a third of a scorer's time (mallopt(3), M_TRIM_THRESHOLD). This is untouched.
    np.empty(_SCRATCH_BYTES, dtype=np.uint8)
    pools: list[Pool] = []
    first = 0
    for splits in validation.repetitions:
        sizes, tests = splits.test_sizes, [splits.test_rows(index) for index in range(len(splits))]
        if len(splits) > 1 and (used := splits.pool) is not None:
            tested, owners = np.concatenate(tests), np.full(splits.rows, NO_SET, dtype=np.int32)
            owners[tested] = np.repeat(np.arange(len(sizes)), sizes)
            pools.append(Pool(first, used.nonzero()[0], owners[used], tested, sizes))
        else:
            for index, tested in enumerate(tests):
                rows = splits.train_rows(index)
                nobody = np.broadcast_to(NO_SET, rows.shape)
                pools.append(Pool(first + index, rows, nobody, tested, sizes[index : index + 1]))
        first += len(splits)
    return pools
