"""The library's own random streams: a set for each dialect, and private ones for a parallel task."""

import math
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import TypeAlias

import numpy as np

from .._random import matlab, octave
from .._random.generators import Lecuyer, Twister, Uniforms
from .._random.rules import Rules

Seed: TypeAlias = "int | np.random.Generator | Uniforms | None"
Keys: TypeAlias = Sequence[Sequence[int]]
"""One for the uniform stream and one for the normal stream, so that either may be seeded alone."""


class Streams:
    """One dialect's generators. Each is made on first use, since most tasks draw nothing."""

    def __init__(self, rules: Rules, task_keys: Keys | None = None) -> None:
        self._rules, self._task_keys = rules, task_keys
        self.old: Lecuyer | None = None
        self.warned: set[str] = set()
        """The draws that have been said to depart from the original's since the last seeding."""

    def _generator(self, number: int) -> Twister:
        return Twister(
            self._rules.first_key if self._task_keys is None else [*self._task_keys[number], number]
        )

    @cached_property
    def twister(self) -> Twister:
        return self._generator(0)

    @cached_property
    def normal(self) -> Twister:
        return self.twister if self._rules.one_stream else self._generator(1)

    @property
    def twisters(self) -> list[Twister]:
        return [self.twister] if self._rules.one_stream else [self.twister, self.normal]

    @property
    def uniform(self) -> Uniforms:
        return self.old or self.twister

    @property
    def touched(self) -> bool:
        return self.old is not None or "twister" in vars(self) or "normal" in vars(self)

    def fingerprints(self) -> Keys:
        """Numbers that follow the state of each stream. Nothing is drawn."""
        if self._task_keys is not None and not self.touched:
            return self._task_keys
        uniform = np.float64(self.old.seed) if self.old else self.twister.state
        return [[zlib.crc32(state.tobytes())] for state in (uniform, self.normal.state)]


_global = {rules: Streams(rules) for rules in (octave.RULES, matlab.RULES)}
_private: ContextVar[Mapping[Rules, Streams]] = ContextVar("octstats streams")


def current(rules: Rules) -> Streams:
    return _private.get(_global)[rules]


@contextmanager
def private_streams(keys: Mapping[Rules, Keys], *task: int) -> Iterator[None]:
    token = _private.set(
        {rules: Streams(rules, [[*key, *task] for key in pair]) for rules, pair in keys.items()}
    )
    try:
        yield
    finally:
        _private.reset(token)


def _refresh_unseeded() -> None:
    """Forked processes would otherwise all go on with their parent's numbers."""
    for streams in _global.values():
        for twister in streams.twisters:
            if not twister.is_seeded:
                twister.seed(None)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_refresh_unseeded)


def seed_key(numbers: Sequence[float]) -> list[int]:
    """Seeds as 32-bit words: rounded, held within range, and 0 for NaN and Inf."""
    return [min(max(math.floor(x + 0.5), 0), 2**32 - 1) if math.isfinite(x) else 0 for x in numbers]
