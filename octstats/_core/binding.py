"""Binding a public function, which is written once, to a dialect."""

import functools
import inspect
from abc import ABCMeta
from typing import Any, TypeVar, cast

from .dialect import Dialect

F = TypeVar("F")


class _StandIn(ABCMeta):
    """A bound class makes instances of the class it was bound from, so it must also own to them."""

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.__bases__[0])


def bound_to(dialect: Dialect, module: str, original: F) -> F:
    """`original` as a name of `module`, with another default dialect. What has none is left as it is."""
    function = original.__init__ if isinstance(original, type) else original  # type: ignore[misc]
    own = inspect.signature(function).parameters.get("dialect") if inspect.isfunction(function) else None
    if own is None or own.kind is not own.KEYWORD_ONLY:
        return original
    call = cast(Any, original)

    def entry(*arguments: Any, **keywords: Any) -> Any:
        keywords.setdefault("dialect", dialect)
        return call(*arguments, **keywords)

    if isinstance(original, type):
        members = {"__new__": lambda cls, *arguments, **keywords: entry(*arguments, **keywords)}
        result: Any = _StandIn(call.__name__, (original,), {**members, "__doc__": call.__doc__})
    else:
        result = functools.wraps(call)(entry)
    signature = inspect.signature(call)
    result.__module__ = module
    result.__signature__ = signature.replace(
        parameters=[
            parameter.replace(default=dialect) if name == "dialect" else parameter
            for name, parameter in signature.parameters.items()
        ]
    )
    return cast(F, result)
