"""A design turns coded rows into the columns of a model, with a group of columns for each term."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product

import numpy as np

from .._arrays import Floats, Ints
from .data import all_finite, finite
from .errors import BadValue, shown
from .formula import sum_text
from .labels import level_text
from .pickling import stored
from .terms import INTERCEPT, Term, ordered, power_name, term_name
from .variables import Variables

_MOST_CELLS = 2**28


@stored
@dataclass(frozen=True, eq=False)
class Design:
    """A factor has a dummy for each level but its first. The intercept has no column: fits add their own."""

    variables: Variables
    terms: tuple[Term, ...]
    """In order, and without the intercept."""
    intercept: bool = True

    @classmethod
    def of(
        cls, variables: Variables, terms: Iterable[Term] | None = None, intercept: bool = True
    ) -> "Design":
        """By default, each variable that is used. The intercept's term is passed over."""
        if terms is None:
            return cls(
                variables, tuple((place,) for place in variables.used.nonzero()[0].tolist()), intercept
            )
        return cls(variables, tuple(term for term in ordered(terms, variables.levels) if term), intercept)

    @cached_property
    def sizes(self) -> list[int]:
        """The number of columns of each term. It is 0 if a factor has one level."""
        if not self.variables.levels:
            return [1] * len(self.terms)
        dummies = {place: max(len(own) - 1, 0) for place, own in self.variables.levels.items()}
        return [math.prod(dummies.get(place, 1) for place in term) for term in self.terms]

    @cached_property
    def groups(self) -> list[Ints]:
        """The columns of each term."""
        return [np.arange(end - size, end) for size, end in zip(self.sizes, np.cumsum(self.sizes))]

    @property
    def term_names(self) -> list[str]:
        return [term_name(term, self.variables.names) for term in self.terms]

    @property
    def formula_side(self) -> str:
        return sum_text([INTERCEPT] * self.intercept + list(self.terms), self.variables.names)

    @property
    def column_names(self) -> list[str]:
        names, levels = self.variables.names, self.variables.levels
        if not levels:
            return self.term_names

        def own(place: int, power: int) -> list[str]:
            if place in levels:
                return [f"{names[place]}_{level_text(level)}" for level in levels[place][1:].tolist()]
            return [power_name(names[place], power)]

        # The first factor's levels change fastest.
        by_term = (product(*(own(*part) for part in reversed(Counter(term).items()))) for term in self.terms)
        return [":".join(reversed(parts)) for columns in by_term for parts in columns]

    def matrix(self, coded: Floats) -> Floats:
        """The columns, which may be `coded` itself. A missing value is NaN in each column made from it."""
        levels = self.variables.levels
        if not levels and all(len(term) == 1 for term in self.terms):
            return coded if len(self.terms) == coded.shape[1] else coded[:, [term[0] for term in self.terms]]
        self._check_size(*coded.shape)
        parts = list(np.ascontiguousarray(coded.T)[:, None])
        for place in levels.keys() & set().union(*self.terms):
            is_level = parts[place] == np.arange(1, len(levels[place]))[:, None]
            parts[place] = np.where(np.isnan(parts[place]), np.nan, is_level)
        by_column, end = np.empty((sum(self.sizes), len(coded))), 0
        with np.errstate(over="ignore", invalid="ignore"):
            for term, size in zip(self.terms, self.sizes):
                block = by_column[end : (end := end + size)]
                if size == 1 and len(term) == 2:
                    np.multiply(parts[term[0]], parts[term[1]], out=block)
                elif size:
                    block[:] = reduce(_products, (parts[place] for place in term))
        return by_column.T

    def finite_matrix(self, coded: Floats) -> Floats:
        """The columns of rows that are to be fitted. A product of finite values may overflow."""
        matrix = self.matrix(coded)
        if matrix is not coded and not all_finite(matrix):
            finite(matrix, "the matrix of the model's terms", np.array(self.column_names))
        return matrix

    def _check_size(self, rows: int, variables: int) -> None:
        width = sum(self.sizes)
        if width > variables and width * rows > _MOST_CELLS:
            widest = max(self.sizes)
            culprit = f"; {shown(self.term_names[self.sizes.index(widest)])} alone has {widest:,}"
            raise BadValue(
                f"the model has {width:,} columns, which on {rows:,} rows passes the limit of 2^28 elements"
                + (culprit if widest > 1 else "")
            )


def _products(left: Floats, right: Floats) -> Floats:
    """Of each row of one with each row of the other."""
    return (right[:, None] * left).reshape(len(right) * len(left), left.shape[1])
