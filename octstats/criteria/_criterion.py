"""What the built-in criteria share: checking their data, and the offer of a fast scorer."""

import string
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .._core.data import check_aligned, check_same_rows, finite, float_matrix, is_table
from .._core.errors import BadType, BadValue, named
from .._core.frames import column_names, columns_like, stacked
from .._core.variables import read_variables
from .._models.fitting import LARGEST
from .._models.learner import Learner
from .._search.exhaustive import Batch
from .._search.plan import Plan
from .._search.scorer import Scorer
from .._search.units import Units
from ._factors import dummies, has_factors
from ._scorers.base import FoldScorer, Problem
from ._scorers.subsets.branching import LinearSubsets


class Criterion(ABC):
    """The base of the built-in criteria: a learner, a loss, and perhaps a fast scorer."""

    in_sample_only: ClassVar[bool] = False

    @property
    def takes_tables(self) -> bool:
        """Whether `read_predictors` deals with a DataFrame's factors itself, and needs no dummies."""
        return False

    @property
    def depends_on_span(self) -> bool:
        """Whether the fit depends only on the span of the columns and a constant."""
        return bool(self.as_ridge == (0, True))

    @property
    def as_ridge(self) -> tuple[float, bool] | None:
        """The penalty, and whether there is an intercept, if the loss is the squared error of such a fit."""
        return None

    @property
    def held_out(self) -> "Criterion":
        """The criterion that judges the same fit on other rows."""
        return self

    def __post_init__(self) -> None:
        vars(self).update(named(type(self).__name__)(self._checked_fields)())

    def _checked_fields(self) -> dict[str, Any]:
        return {}

    def __call__(self, *data: Any) -> float:
        return named(type(self).__name__)(self._checked_loss)(data)

    def _checked_loss(self, data: tuple[Any, ...]) -> float:
        if len(data) not in (2, 4):
            raise BadType(f"takes (Xtrain, ytrain, Xtest, ytest) or (X, y), not {len(data)} arguments")
        self.check_use(2, in_sample=len(data) == 2)
        suffixes = ("",) if len(data) == 2 else ("train", "test")
        for suffix, X, y in zip(suffixes, data[::2], data[1::2]):
            check_aligned(**{f"X{suffix}": X, f"y{suffix}": y})
        bound, responses = self.read_responses({f"y{suffix}": y for suffix, y in zip(suffixes, data[1::2])})
        parts = []
        for suffix, given, y in zip(
            suffixes, data[:1] if len(data) == 2 else self._alike(*data[::2]), responses
        ):
            X = self.read_predictors(given, f"X{suffix}")
            check_same_rows(**{f"X{suffix}": X, f"y{suffix}": y})
            parts += [X, y]
        if not parts[0].shape[0]:
            raise BadValue("there are no training rows")
        for stem, train, test in zip("Xy", parts, parts[2:]):
            if train.shape[1:] != test.shape[1:]:
                raise BadValue(f"{stem}train has shape {train.shape} but {stem}test has {test.shape}")
        return bound.loss_of(*parts)

    def _alike(self, train: Any, test: Any) -> tuple[Any, Any]:
        """The test columns in the training order, and the factors of both with the same dummies."""
        test = columns_like(test, column_names(train), "Xtest")
        if self.takes_tables or not (
            has_factors(train) and is_table(test) and train.shape[1] == test.shape[1]
        ):
            return train, test
        X, _ = self.expanded(stacked(train, test), "Xtrain, with Xtest below it,")
        return X[: len(train)], X[len(train) :]

    def check_use(self, data_arguments: int, in_sample: bool) -> None:
        name = f"criteria.{type(self).__name__}"
        if data_arguments != 2:
            raise BadType(f"{name} takes two data arguments, X and y, not {data_arguments}")
        if self.in_sample_only and not in_sample:
            raise BadValue(
                f"{name} judges a fit on its own rows; use it as c(X, y), or with 'CV', 'none' (cv='none')"
            )

    def read_predictors(
        self, value: Any, name: str, rows: Mask | None = None, columns: Mask | None = None
    ) -> Any:
        """X as `loss` takes it. If given, only these rows and columns will be used."""
        if has_factors(value):
            return self.expanded(value, name, rows, columns)[0]
        return finite_where_used(float_matrix(value, name), name, rows, columns, value)

    def expanded(
        self, value: Any, name: str, rows: Mask | None = None, columns: Mask | None = None
    ) -> tuple[Any, Ints]:
        """X with dummies for its factors, and for each column of that the column of X that it comes from."""
        if self.takes_tables or not is_table(value) or not (has_factors(value) or _some_are_out(columns)):
            return value, np.arange(value.shape[1])
        # The columns that are kept out may hold anything, such as names.
        variables, coded = read_variables(value, name, used=columns)
        if rows is not None and not rows.all():
            variables, coded = variables.among(coded, rows)
        return dummies(
            variables, finite_where_used(coded, name, rows, columns, value), name, self.depends_on_span
        )

    @abstractmethod
    def read_responses(self, values: Mapping[str, Any], rows: Mask | None = None) -> tuple[Self, list[Any]]:
        """Each y as `loss` takes it, and the criterion that goes with them."""

    @property
    def learner(self) -> Learner:
        raise NotImplementedError

    def loss_of_fit(self, fitted: Any, X: Any, y: Any, weights: Floats | None = None) -> float:
        """The loss of what `learner` fitted, summed over these rows."""
        raise NotImplementedError

    def loss(self, Xtrain: Any, ytrain: Any, Xtest: Any, ytest: Any) -> float:
        """The plain call, on data that has been read. It defines what a scorer must answer."""
        return self.loss_of_fit(self.learner.fit(Xtrain, ytrain), Xtest, ytest)

    def loss_of(self, *parts: Any) -> float:
        return self.loss(*(parts * 2 if len(parts) == 2 else parts))

    def scorer(self, problem: Problem) -> FoldScorer | None:
        """A faster way to the same losses, if there is one."""
        return None

    def shortlist(self, problem: Problem, plan: Plan, units: Units, scorer: Scorer) -> Iterable[Batch] | None:
        """Subsets among which the best of each size is sure to be, or None to have all of them rated."""
        form = self.as_ridge
        return form and LinearSubsets(problem, *form, plan, units.blocks)

    def for_search(self, X: Any, y: Any, columns: Mask) -> Self:
        """The criterion with what it takes from all the columns that may be selected."""
        return self

    def origin(self, y: Array) -> float:
        """Where a relative tolerance measures from, so that it does not depend on the units of y."""
        return 0

    def cautions(self, rows: int, columns: int) -> list[str]:
        """What to tell a user whose search ended on this many columns."""
        return []


def _some_are_out(columns: Mask | None) -> bool:
    return columns is not None and not columns.all()


def finite_where_used(
    values: Floats, name: str, rows: Mask | None, columns: Mask | None = None, source: Any = None
) -> Floats:
    axes = string.ascii_letters[: values.ndim]
    # One pass and no copy, whatever the layout.
    if np.einsum(f"{axes},{axes}->", values, values) < LARGEST**2:
        return values
    used = np.ones(values.shape, dtype=bool)
    if rows is not None:
        used[~rows] = False
    if columns is not None:
        used[:, ~columns] = False
    values = finite(np.where(used, values, 0), name, source)
    if np.abs(values).max() > LARGEST:
        raise BadValue(f"{name} has values past the limit of {LARGEST:g}, whose squares could overflow")
    return values
