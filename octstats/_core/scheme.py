"""What kind of partition is wanted: checked once, and drawn any number of times."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from .._arrays import Ints, Mask
from .._random import octave as drawing
from .._random.generators import Uniforms
from .errors import BadValue
from .labels import Labels
from .partition import IN_NO_SET, Partition

Kind = Literal["kfold", "holdout", "leaveout", "resubstitution"]


@dataclass(frozen=True, eq=False)
class Scheme:
    kind: Kind
    rows: int
    amount: float = 0
    """The number of folds, or the fraction or count of rows held out."""
    known: Mask | None = None
    """The rows that take part, if not all do. `classes` and `groups` cover only these."""
    classes: Labels | None = None
    groups: Labels | None = None

    def __post_init__(self) -> None:
        n = self.size
        if n < (1 if self.kind == "resubstitution" else 2):
            raise BadValue(f"needs at least 2 rows that are not missing, not {n}")
        if self.groups is not None and len(self.groups.levels) < 2:
            raise BadValue("GroupingVariables has one group only, which leaves no rows to train on")
        if self.kind == "kfold" and not 2 <= self.amount <= n:
            raise BadValue(
                f"the number of folds must be from 2 to the number of rows, {n}, not {self.amount}"
            )
        if self.kind == "holdout" and not 0 < self._tested < n:
            side = "test" if self._tested <= 0 else "training"
            raise BadValue(f"holding out {self.amount} of {n} rows leaves the {side} set empty")

    @cached_property
    def size(self) -> int:
        return self.rows if self.known is None else int(self.known.sum())

    @cached_property
    def _tested(self) -> int:
        return int(drawing.rounded(self.amount * self.size) if self.amount < 1 else self.amount)

    def draw(self, stream: Uniforms, *, again: bool = False) -> Partition:
        """Draw a partition; `again` follows the rules of repartition."""
        if self.kind == "kfold":
            return self.partition(self._kfold(stream, again), int(self.amount))
        if self.kind == "holdout":
            return self.partition(self._holdout(stream, again), 1)
        if self.kind == "resubstitution":
            return self.partition(np.zeros(self.size, dtype=np.int8), 1)
        if self.groups is not None:
            return self.partition(self.groups.codes, len(self.groups.levels))
        return self.partition(np.arange(self.size), self.size)

    def partition(self, folds: Ints, sets: int) -> Partition:
        if self.known is not None:
            everywhere = np.full(self.rows, IN_NO_SET)
            everywhere[self.known] = folds
            folds = everywhere
        return Partition(folds, sets, resubstitutes=self.kind == "resubstitution")

    def _kfold(self, stream: Uniforms, again: bool) -> Ints:
        k = int(self.amount)
        if self.groups is not None and self.classes is not None:
            return drawing.stratified_grouped_kfold(
                stream, self.classes.codes, self.groups.codes, k, again=again
            )
        if self.groups is not None:
            return drawing.grouped_kfold(stream, self.groups.codes, k, again=again)
        if self.classes is not None:
            return drawing.stratified_kfold(stream, self.classes.codes, k)
        return drawing.kfold(stream, self.size, k)

    def _holdout(self, stream: Uniforms, again: bool) -> Ints:
        if self.groups is not None:
            return drawing.grouped_holdout(stream, self.groups.codes, self._tested)
        if self.classes is not None:
            fraction = self._tested / self.size if again or self.amount >= 1 else self.amount
            return drawing.stratified_holdout(stream, self.classes.codes, fraction, self._tested)
        return drawing.holdout(stream, self.size, self._tested)
