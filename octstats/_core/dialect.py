"""All that differs between Octave and MATLAB. Other code asks the record, and never for its name."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .._arrays import Floats
from .._random import matlab, octave
from .._random.generators import Twister, Uniforms
from .._random.rules import Rules
from .errors import BadType, shown, warn
from .pickling import stored
from .scalars import integer, is_default, one_of
from .streams import Streams, current, seed_key


@stored
@dataclass(frozen=True, repr=False, eq=False)
class Dialect:
    name: str
    """The system's name, as messages and pickles write it."""
    rules: Rules
    abbreviates: bool
    """Whether an option's name, or a word that is its value, may be cut to a unique beginning."""
    pools_rows: bool
    """Whether crossval('mse') averages over all tested rows, and not over the sets."""
    row_per_repetition: bool
    """Whether crossval gives a function's scalars as a (repetitions, sets) matrix, and not one vector."""
    folds_keep_priors: bool
    """Whether crossval(model) fits each training set with the priors of the whole sample."""
    printed_sizes: str
    """How a partition prints a list of sizes."""
    unknown_draws: Mapping[str, str]
    """The draws for which the system's own rule is not known, each with a way to get equal numbers."""

    def __repr__(self) -> str:
        return self.name.upper()

    def __reduce__(self) -> tuple[Callable[[str], "Dialect"], tuple[str]]:
        return Dialect.named, (self.name,)

    @classmethod
    def named(cls, name: str) -> "Dialect":
        return next(dialect for dialect in DIALECTS if dialect.name == name)

    def completed(self, text: str, words: Iterable[str]) -> str:
        """The one of these lower-case words that `text` is short for, or else `text` as it is."""
        if not self.abbreviates or not text:
            return text
        matches = [word for word in words if word.startswith(text.lower())]
        return matches[0] if len(matches) == 1 else text

    def word(self, value: object, name: str, *words: str) -> str:
        """An argument that must be one of these lower-case words."""
        return one_of(*words)(self.completed(value, words) if isinstance(value, str) else value, name)

    @property
    def streams(self) -> Streams:
        return current(self.rules)

    def random(self, size: int, /) -> Floats:
        """Uniforms from the current stream, even if a user's function has reseeded it meanwhile."""
        return self.streams.uniform.random(size)

    def uniforms(self, rng: object = None) -> Uniforms:
        """This dialect's stream, or the private one that the keyword `rng` asks for.

        The result may itself be handed on as `rng`.
        """
        if is_default(rng) or isinstance(rng, Dialect):
            return self
        if isinstance(rng, np.random.Generator | Twister):
            return rng
        if not isinstance(rng, int | float | np.number):
            raise BadType(f"rng must be an integer seed or a numpy Generator, not {shown(rng)}")
        return Twister(self.rules.key(seed_key([integer(rng, "rng", 0)])))

    def warn_if_unknown(self, caller: str, draw: str) -> None:
        """Once after each seeding, which is when a user can expect the original's numbers again."""
        if draw in self.unknown_draws and draw not in self.streams.warned:
            warn(
                f"{caller}: from {draw} on, the draws are repeatable but not {self.name}'s; "
                f"{self.unknown_draws[draw]}"
            )
            self.streams.warned.add(draw)


GROUPED, PARTIAL_PERMUTATION = "a grouped partition", "randperm(n, k)"

OCTAVE = Dialect(
    "Octave",
    octave.RULES,
    abbreviates=False,
    pools_rows=False,
    row_per_repetition=True,
    folds_keep_priors=False,
    printed_sizes="[{}]",
    unknown_draws={"randn('seed', s)": "use randn('state', s) in both"},
)
MATLAB = Dialect(
    "MATLAB",
    matlab.RULES,
    abbreviates=True,
    pools_rows=True,
    row_per_repetition=False,
    folds_keep_priors=True,
    printed_sizes="{}",
    unknown_draws={
        GROUPED: "to have the same folds, pass them as a 'CustomPartition'",
        PARTIAL_PERMUTATION: "take the first k of randperm(n) in both",
        **{
            f"{name}({old!r}, s)": "use rng(s) in both"
            for name in ("rand", "randn")
            for old in ("seed", "state")
        },
    },
)
DIALECTS = (OCTAVE, MATLAB)
