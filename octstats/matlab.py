"""Every name of `octstats`, with MATLAB's random numbers, folds and conventions."""

from typing import TypeVar

import octstats as _octave

from ._core.binding import bound_to
from ._core.dialect import MATLAB

F = TypeVar("F")


def bound(original: F) -> F:
    return bound_to(MATLAB, __name__, original)


__all__ = list(_octave.__all__)
globals().update({name: bound(getattr(_octave, name)) for name in __all__})
