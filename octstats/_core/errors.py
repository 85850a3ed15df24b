"""Errors and warnings that start with the name of the public function the user called."""

import contextlib
import functools
import importlib
import os
import reprlib
import sys
import warnings
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_NOT_THE_CALLER = (os.path.dirname(os.path.dirname(__file__)) + os.sep, contextlib.__file__)


class OctstatsWarning(UserWarning):
    """The category of every warning that octstats gives."""


class BadValue(ValueError):
    """A ValueError still to be named by `public`."""


class BadType(TypeError):
    """A TypeError still to be named by `public`."""


def named(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Decorate an entry point so that our errors, and only ours, start with `name`."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def entry(*args: P.args, **kwargs: P.kwargs) -> R:
            try:
                return function(*args, **kwargs)
            except (BadValue, BadType) as error:
                kind = ValueError if isinstance(error, BadValue) else TypeError
                renamed = kind(f"{name}: {error}")
                for note in getattr(error, "__notes__", ()):
                    renamed.add_note(note)
                # Only the name is new, so the traceback still leads to where the error was raised.
                raise renamed.with_traceback(error.__traceback__) from error.__cause__
            except TypeError as error:
                arguments_did_not_bind = error.__traceback__ and error.__traceback__.tb_next is None
                if arguments_did_not_bind:
                    raise TypeError(f"{name}: {str(error).partition('() ')[2] or error}") from None
                raise

        return entry

    return decorate


def public(function: Callable[P, R]) -> Callable[P, R]:
    """`named`, with the function's own name."""
    return named(function.__name__)(function)


def warn(message: str) -> None:
    """Warn at the first line outside this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_NOT_THE_CALLER):
        frame = frame.f_back
        level += 1
    warnings.warn(message, OctstatsWarning, stacklevel=level)


def shown(value: object) -> str:
    """A value as a message quotes it, kept short."""
    shape = getattr(value, "shape", None)
    if shape == () and hasattr(value, "item"):
        return reprlib.repr(value.item())
    if isinstance(shape, tuple):
        return f"an array of shape {shape}"
    if isinstance(value, dict):
        return "a struct"
    return "a function" if callable(value) else reprlib.repr(value)


def install_hint(extra: str) -> str:
    return f'run `pip install ".[{extra}]"` in your clone of octstats'


def import_extra(module: str, extra: str, user: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"{user}: needs {module.partition('.')[0]}; {install_hint(extra)}") from error
