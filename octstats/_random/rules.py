"""The record of how one system seeds its streams, and what it makes of their numbers."""

from collections.abc import Callable
from dataclasses import dataclass

from .._arrays import Floats, Ints
from .generators import Key, Twister, Uniforms


@dataclass(frozen=True, eq=False)
class Rules:
    key: Callable[[list[int]], Key]
    """From the 32-bit words of a user's seed to what the twister starts from."""
    first_key: Key
    """What a stream starts from if it is never seeded."""
    one_stream: bool
    """Whether normal numbers come from the uniform stream."""
    normals: Callable[[Twister, int], Floats]
    integers: Callable[[Uniforms, int, int], Ints]
    """(stream, values, size): integers in [0, values)."""
    permutation: Callable[[Uniforms, int], Ints]
    whole_rows: Callable[[float], Ints]
    """How a fraction of the rows is made a count."""
    kfold: Callable[[Uniforms, int, int], Ints]
    """(stream, rows, k). This rule and those below give each row its test set, or ALWAYS_TRAINS."""
    holdout: Callable[[Uniforms, int, int], Ints]
    """(stream, rows, tested)."""
    leaveout: Callable[[Uniforms, int], Ints]
    stratified_kfold: Callable[[Uniforms, Ints, int], Ints]
    """(stream, classes, k)."""
    stratified_holdout: Callable[[Uniforms, Ints, float, int], Ints]
    """(stream, classes, fraction, tested)."""
    text_by_appearance: bool
    """Whether classes that are text are dealt in order of first appearance, and not sorted."""
    redraws_by_count: bool
    """Whether a stratified holdout is drawn again with the fraction tested / rows, not the one given."""
