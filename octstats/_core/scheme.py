"""What kind of partition is wanted: checked once, and drawn any number of times."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from .._arrays import Ints, Mask
from .._random import groups as grouped
from .._random.folds import with_each_class_training
from .._random.generators import Uniforms
from .dialect import OCTAVE, Dialect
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
    dialect: Dialect = OCTAVE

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
        return int(self.dialect.rules.whole_rows(self.amount * self.size) if self.amount < 1 else self.amount)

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
        return self.partition(self.dialect.rules.leaveout(stream, self.size), self.size)

    def partition(self, folds: Ints, sets: int) -> Partition:
        if self.known is not None:
            everywhere = np.full(self.rows, IN_NO_SET)
            everywhere[self.known] = folds
            folds = everywhere
        return Partition(folds, sets, resubstitutes=self.kind == "resubstitution")

    def _strata(self, classes: Labels) -> Ints:
        """The classes that have rows, numbered in the order in which they are dealt."""
        if classes.is_categorical:
            return classes.without_unused().codes
        by_appearance = classes.is_text and self.dialect.rules.text_by_appearance
        return (classes.by_appearance() if by_appearance else classes).codes

    def _kfold(self, stream: Uniforms, again: bool) -> Ints:
        k, rules = int(self.amount), self.dialect.rules
        if self.groups is not None and self.classes is not None:
            return grouped.stratified_grouped_kfold(
                stream, self._strata(self.classes), self.groups.codes, k, again=again
            )
        if self.groups is not None:
            return grouped.grouped_kfold(stream, self.groups.codes, k, again=again)
        if self.classes is not None:
            return rules.stratified_kfold(stream, self._strata(self.classes), k)
        return rules.kfold(stream, self.size, k)

    def _holdout(self, stream: Uniforms, again: bool) -> Ints:
        rules = self.dialect.rules
        if self.groups is not None:
            return grouped.grouped_holdout(stream, self.groups.codes, self._tested)
        if self.classes is None:
            return rules.holdout(stream, self.size, self._tested)
        by_count = self.amount >= 1 or (again and rules.redraws_by_count)
        fraction, strata = self._tested / self.size if by_count else self.amount, self._strata(self.classes)
        return with_each_class_training(
            rules.stratified_holdout(stream, strata, fraction, self._tested), strata
        )
