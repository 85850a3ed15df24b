"""Octave's scalar struct."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .data import is_sparse
from .struct_text import struct_lines


class Struct(dict[str, Any]):
    """A dict whose fields are also attributes: ``s.Field`` and ``s["Field"]`` are the same.

    A field called ``values`` or ``items`` wins over the dict method of that name. Two structs are
    equal when their fields are, arrays element by element and NaN equal to NaN.
    """

    def __getattribute__(self, name: str) -> Any:
        if not name.startswith("__") and dict.__contains__(self, name):
            return self[name]
        try:
            return super().__getattribute__(name)
        except AttributeError:
            raise AttributeError(f"no field {name!r}; the fields are {', '.join(self)}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> Iterable[str]:
        return [*self, *super().__dir__()]

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self), dict(dict.items(self)), vars(self))

    def _restore(self, attributes: dict[str, Any]) -> None:
        """The last step of unpickling, and so the place for a subclass to migrate an older format."""
        vars(self).update(attributes)

    def copy(self) -> Self:
        return _rebuilt(*self.__reduce__()[1])  # type: ignore[no-any-return]

    def __eq__(self, other: object) -> bool:
        return _equal(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return "\n".join(struct_lines(self)).rstrip()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def _rebuilt(kind: type[Struct], fields: dict[str, Any], attributes: dict[str, Any]) -> Any:
    struct = dict.__new__(kind)
    dict.update(struct, fields)
    kind._restore(struct, attributes)
    return struct


def _equal(left: Any, right: Any) -> bool:
    if isinstance(left, dict) or isinstance(right, dict):
        both = isinstance(left, dict) and isinstance(right, dict)
        return both and set(left) == set(right) and all(_equal(left[name], right[name]) for name in left)
    if hasattr(left, "equals") or hasattr(right, "equals"):  # pandas
        return type(left) is type(right) and bool(left.equals(right))
    if is_sparse(left) or is_sparse(right):
        return is_sparse(left) and is_sparse(right) and left.shape == right.shape and not (left != right).nnz
    if not isinstance(left, np.ndarray) and not isinstance(right, np.ndarray):
        return bool(left == right or (left != left and right != right))
    left, right = np.asarray(left), np.asarray(right)
    if left.shape != right.shape:
        return False
    if left.dtype.kind in "biufc" and right.dtype.kind in "biufc":
        return np.array_equal(left, right, equal_nan=True)
    return all(map(_equal, left.flat, right.flat))
