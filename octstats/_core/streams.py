"""The library's own uniform and normal streams."""

import math
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import TypeAlias

import numpy as np

from .._arrays import Floats
from .._random.generators import Lecuyer, Twister, Uniforms
from .errors import BadType, shown
from .scalars import integer, is_default

Seed: TypeAlias = "int | np.random.Generator | None"


class Streams:
    """Each generator is made on first use, from its key or else from fresh entropy."""

    def __init__(
        self, uniform_key: Sequence[int] | None = None, normal_key: Sequence[int] | None = None
    ) -> None:
        self._uniform_key, self._normal_key = uniform_key, normal_key
        self.old: Lecuyer | None = None

    @cached_property
    def twister(self) -> Twister:
        return Twister(self._uniform_key)

    @cached_property
    def normal(self) -> Twister:
        return Twister(self._normal_key)

    @property
    def uniform(self) -> Uniforms:
        return self.old or self.twister

    def fingerprints(self) -> tuple[int, int]:
        """A number that follows the state of each stream. Nothing is drawn."""
        uniform = np.float64(self.old.seed) if self.old else self.twister.state
        return zlib.crc32(uniform.tobytes()), zlib.crc32(self.normal.state.tobytes())

    @property
    def touched(self) -> bool:
        return self.old is not None or "twister" in vars(self) or "normal" in vars(self)


_global = Streams()
_private: ContextVar[Streams] = ContextVar("octstats streams")


def current() -> Streams:
    return _private.get(_global)


@contextmanager
def private_streams(uniform_key: Sequence[int], normal_key: Sequence[int]) -> Iterator[Streams]:
    token = _private.set(Streams(uniform_key, normal_key))
    try:
        yield current()
    finally:
        _private.reset(token)


def seed_key(numbers: Sequence[float]) -> list[int]:
    """Seeds as 32-bit words: rounded, held within range, and 0 for NaN and Inf."""
    return [min(max(math.floor(x + 0.5), 0), 2**32 - 1) if math.isfinite(x) else 0 for x in numbers]


class _Current:
    """Follows the current uniform stream, even if a user's function reseeds it."""

    def random(self, size: int, /) -> Floats:
        return current().uniform.random(size)


def uniforms_for(rng: object) -> Uniforms:
    """The stream that the keyword `rng` asks for."""
    if is_default(rng):
        return _Current()
    if isinstance(rng, np.random.Generator):
        return rng
    if not isinstance(rng, int | float | np.number):
        raise BadType(f"rng must be an integer seed or a numpy Generator, not {shown(rng)}")
    return Twister(seed_key([integer(rng, "rng", 0)]))
