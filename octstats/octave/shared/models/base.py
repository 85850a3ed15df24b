"""The base of every fitted model."""

import copy
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from ...._core.errors import BadType, public, shown
from ...._core.struct_text import number_text
from ..options import output_count
from ..tables import html_table

_MOST_LISTED = 10


class Described:
    """A read-only object that prints as a title and a few properties."""

    @property
    def _title(self) -> str:
        return type(self).__name__

    def _described(self) -> dict[str, Any]:
        return {}

    def __repr__(self) -> str:
        lines = (f"{name:>25}: {_text(value)}" for name, value in self._described().items())
        return "\n".join([self._title, *lines])

    def _repr_html_(self) -> str:
        rows = [(name, _text(value)) for name, value in self._described().items()]
        return html_table(self._title, ("Property", "Value"), rows)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(
            f"{type(self).__name__}: {name} is read-only; give it as an option, and fit again"
        )


def _text(value: Any) -> str:
    if isinstance(value, str):
        return repr(str(value))
    if isinstance(value, Described):
        return value._title
    if np.ndim(value):
        items = np.asarray(value, dtype=object).tolist()
        return f"[{' '.join(map(_text, items[:_MOST_LISTED]))}{' ...' * (len(items) > _MOST_LISTED)}]"
    return number_text(value) if isinstance(value, float) else shown(value)


class Model(Described, ABC):
    """A fitted model."""

    @abstractmethod
    def predict(self, X: Any, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any: ...

    @public
    def compact(self, *, nargout: int = 1) -> Self:
        """A copy. See `octstats.compact`."""
        output_count(nargout)
        return copy.copy(self)

    @public
    def loss(self, X: Any, Y: Any = None, *pairs: Any, nargout: int = 1, **keywords: Any) -> float:
        raise BadType(f"a {type(self).__name__} has no loss; compare predict(model, X) with the response")

    @public
    def crossval(self, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        raise BadType(
            f"a {type(self).__name__} cannot be cross-validated as a model; "
            "write crossval('mse', X, y, 'Predfun', fun), with a function that fits and predicts"
        )
