"""A move adds some columns to a selection, or removes them: one column, a factor's dummies, a term."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._arrays import Ints, Mask


def changed(selected: Mask, columns: Ints | int) -> Mask:
    """The selection after a move."""
    result = selected.copy()
    result[columns] ^= True
    return result


@dataclass(frozen=True, eq=False)
class Moves:
    """Many moves in two arrays, since a step may have 20,000. Move i is `columns[bounds[i]:bounds[i + 1]]`.

    A move's columns are either all selected, and it removes them, or none is, and it adds them.
    """

    columns: Ints
    bounds: Ints

    @classmethod
    def singles(cls, columns: Ints) -> "Moves":
        return cls(columns, np.arange(len(columns) + 1))

    @classmethod
    def of(cls, blocks: Sequence[Ints]) -> "Moves":
        return cls(np.concatenate([np.empty(0, np.intp), *blocks]), np.cumsum([0, *map(len, blocks)]))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, place: int) -> Ints:
        return self.columns[self.bounds[place] : self.bounds[place + 1]]

    def __iter__(self) -> Iterator[Ints]:
        return map(self.__getitem__, range(len(self)))

    @property
    def are_singles(self) -> bool:
        return len(self.columns) == len(self)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def firsts(self) -> Ints:
        """The first column of each move."""
        return self.columns if self.are_singles else self.columns[self.bounds[:-1]]

    def among(self, kept: Mask) -> "Moves":
        if self.are_singles:
            return Moves.singles(self.columns[kept])
        return Moves(self.columns[np.repeat(kept, self.sizes)], np.append(0, np.cumsum(self.sizes[kept])))
