"""In Octave `c.test` is a mask. Here it is a method, which says so if it is used as one."""

import functools
from collections.abc import Callable
from typing import Any, Concatenate, Generic, NoReturn, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class _Bound(functools.partial[Any]):
    def _advice(self) -> str:
        name = self.func.__name__
        return f"{name}: c.{name} is a method, not a mask; call it: c.{name}() or c.{name}(i)"

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(self._advice())

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(self._advice())

    __array__ = __invert__ = __iter__ = __getitem__ = __and__ = __or__ = _refuse


class called_only(Generic[P, R]):
    def __init__(self, method: Callable[Concatenate[Any, P], R]) -> None:
        self._method = method

    def __get__(self, instance: object, owner: type | None = None) -> Callable[P, R]:
        if instance is None:
            return self._method  # type: ignore[return-value]
        bound = _Bound(self._method, instance)
        bound.__doc__ = self._method.__doc__
        return bound
