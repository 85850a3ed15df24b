"""What the built-in criteria share: checking their data, and the offer of a fast scorer."""

import string
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from .._arrays import Floats, Mask
from .._core.data import check_same_rows, finite, float_matrix, is_pandas
from .._core.errors import BadType, BadValue, named
from .._models.learner import Learner
from ._scorers.base import FoldScorer, Problem

_LARGEST = 1e100


class Criterion(ABC):
    """The base of the built-in criteria: a learner, a loss, and perhaps a fast scorer."""

    in_sample_only: ClassVar[bool] = False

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
        bound, responses = self.read_responses({f"y{suffix}": y for suffix, y in zip(suffixes, data[1::2])})
        parts = []
        for suffix, given, y in zip(suffixes, data[::2], responses):
            X = self.read_predictors(given, f"X{suffix}")
            check_same_rows(**{f"X{suffix}": X, f"y{suffix}": y})
            parts += [X, y]
        if not parts[0].shape[0]:
            raise BadValue("there are no training rows")
        for stem, train, test in zip("Xy", parts, parts[2:]):
            if train.shape[1:] != test.shape[1:]:
                raise BadValue(f"{stem}train has shape {train.shape} but {stem}test has {test.shape}")
        return bound.loss_of(*parts)

    def check_use(self, data_arguments: int, in_sample: bool) -> None:
        name = f"criteria.{type(self).__name__}"
        if data_arguments != 2:
            raise BadType(f"{name} takes two data arguments, X and y, not {data_arguments}")
        if self.in_sample_only and not in_sample:
            raise BadValue(f"{name} judges a fit on its own rows; use it as c(X, y), or with 'CV', 'none'")

    def read_predictors(
        self, value: Any, name: str, rows: Mask | None = None, columns: Mask | None = None
    ) -> Any:
        """X as `loss` takes it. If given, only these rows and columns will be used."""
        if is_pandas(value) and columns is not None and not columns.all():
            # The columns that are kept out may hold anything, such as names.
            usable = np.zeros(value.shape)
            usable[:, columns] = float_matrix(value.iloc[:, columns], name)
            value = usable
        return finite_where_used(float_matrix(value, name), name, rows, columns)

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


def finite_where_used(values: Floats, name: str, rows: Mask | None, columns: Mask | None = None) -> Floats:
    axes = string.ascii_letters[: values.ndim]
    # One pass and no copy, whatever the layout.
    if np.einsum(f"{axes},{axes}->", values, values) < _LARGEST**2:
        return values
    used = np.ones(values.shape, dtype=bool)
    if rows is not None:
        used[~rows] = False
    if columns is not None:
        used[:, ~columns] = False
    values = finite(np.where(used, values, 0), name)
    if np.abs(values).max() > _LARGEST:
        raise BadValue(f"{name} has values past the limit of {_LARGEST:g}, whose squares could overflow")
    return values
