"""Columns that move together. A strategy sees each such unit as one column."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._arrays import Ints, Mask
from .moves import Moves
from .scorer import Ratings, Scorer
from .steps import Step


@dataclass(frozen=True, eq=False)
class Units:
    of_column: Ints
    """The unit of each column. Units are numbered in the order of their first columns."""

    @cached_property
    def blocks(self) -> Moves:
        """The columns of each unit."""
        bounds = np.append(0, np.cumsum(np.bincount(self.of_column)))
        return Moves(np.argsort(self.of_column, kind="stable"), bounds)

    @cached_property
    def are_columns(self) -> bool:
        return not len(self.of_column) or bool(self.of_column[-1] == len(self.of_column) - 1)

    def columns(self, units: Ints) -> Ints:
        if self.are_columns or not len(units):
            return units
        wanted = np.zeros(len(self.blocks), dtype=bool)
        wanted[units] = True
        return wanted[self.of_column].nonzero()[0]

    def moves(self, of_units: Moves) -> Moves:
        blocks, sizes = self.blocks, self.blocks.sizes[of_units.columns]
        ends = np.append(0, np.cumsum(sizes))
        places = np.arange(ends[-1]) + np.repeat(blocks.bounds[of_units.columns] - ends[:-1], sizes)
        return Moves(blocks.columns[places], ends[of_units.bounds])

    def step(self, of_units: Step) -> Step:
        if self.are_columns:
            return of_units
        return replace(
            of_units,
            selected=of_units.selected[self.of_column],
            moved=self.columns(of_units.moved),
            scores=of_units.scores[self.of_column] if len(of_units.scores) else of_units.scores,
            unrated=self.columns(of_units.unrated),
        )

    def scorer(self, of_columns: Scorer) -> Scorer:
        return of_columns if self.are_columns else _UnitScorer(of_columns, self)


@dataclass(frozen=True)
class _UnitScorer:
    of_columns: Scorer
    units: Units

    @property
    def tie(self) -> float:
        return self.of_columns.tie

    def rate(self, selected: Mask) -> Ratings:
        return self.of_columns.rate(selected[self.units.of_column])

    def rate_moves(self, selected: Mask, moves: Moves) -> Ratings:
        return self.of_columns.rate_moves(selected[self.units.of_column], self.units.moves(moves))
