"""Classes pickle by names that outlive any move of their source files."""

from collections.abc import Callable
from typing import TypeVar

C = TypeVar("C", bound=type)

STORED: dict[str, type] = {}


def exported_by(module: str) -> Callable[[C], C]:
    """For a class in the `__all__` of this public module."""

    def rename(kind: C) -> C:
        kind.__module__ = module
        return kind

    return rename


def exported(kind: C) -> C:
    """For a class in `octstats.__all__`."""
    kind.__module__ = "octstats"
    return kind


def stored(kind: C) -> C:
    """For any other class that ends up in a user's pickle. Its name and fields are then a stored format."""
    if STORED.setdefault(kind.__name__, kind) is not kind:
        raise TypeError(f"two stored classes are called {kind.__name__}")
    kind.__module__ = "octstats.stored"
    return kind
