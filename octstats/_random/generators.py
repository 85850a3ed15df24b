"""The uniform generators, and the permutations and integers that Octave draws from them."""

import functools
import math
import struct
from collections.abc import Sequence
from typing import Protocol, TypeAlias

import numpy as np

from .._arrays import Array, Floats, Ints

MANTISSA_BITS = 53
_SINGLE_MANTISSA_BITS = 24
_FEW_SWAPS = 200
"""Up to this many, a Python loop is quicker than a call of LAPACK."""
_PLACES_PER_SWAP = 500
"""A swap in Python costs as much as laying out this many places for LAPACK."""

Key: TypeAlias = int | Sequence[int] | None
"""One word, an array of words (another way of seeding, even if it holds one), or None for fresh entropy."""


class Uniforms(Protocol):
    """A source of uniforms; a numpy Generator is one."""

    def random(self, size: int, /) -> Floats: ...


class Twister:
    """MT19937. Matsumoto and Nishimura, ACM Trans. Modeling and Computer Simulation 8(1), 1998."""

    STATE_LENGTH = 625

    def __init__(self, key: Key = None) -> None:
        self._generator = np.random.RandomState(key)
        self.is_seeded = False
        """Whether the user has chosen the numbers since the generator was made."""

    def seed(self, key: Key) -> None:
        """Start from a key, or go back to a value of `state`."""
        self.is_seeded = key is not None
        if isinstance(key, Sequence) and len(key) == self.STATE_LENGTH and 0 < key[-1] < self.STATE_LENGTH:
            words = np.array(key[:-1], dtype=np.uint32)
            self._generator.set_state(("MT19937", words, self.STATE_LENGTH - key[-1], 0, 0.0))
        else:
            self._generator.seed(key)

    @property
    def state(self) -> Ints:
        """The 624 words, then one more than the number of them not yet used."""
        state = self._generator.get_state(legacy=False)["state"]
        return np.append(state["key"].astype(np.int64), self.STATE_LENGTH - state["pos"])

    def random(self, size: int, /) -> Floats:
        return self._generator.random_sample(size)

    def word_pairs(self, size: int) -> Array:
        """64-bit numbers, each made of two 32-bit words, low word first."""
        return (
            self._generator.randint(0, 2**32, 2 * size, dtype=np.uint32).astype("<u4", copy=False).view("<u8")
        )


# L'Ecuyer, "Efficient and Portable Combined Random Number Generators", Comm. ACM 31(6), 1988.
# Two sequences s <- a s mod m are subtracted. After j steps s is (a^j mod m) s mod m, so a table of the
# powers of a gives a block of steps at once.
_MULTIPLIERS = (40014, 40692)
_MODULI = (2147483563, 2147483399)
_TO_UNIT_INTERVAL = np.float32(4.656613057e-10)
_BLOCK = 8192


@functools.cache
def _powers(multiplier: int, modulus: int) -> Ints:
    powers = np.array([multiplier], dtype=np.int64)
    while len(powers) < _BLOCK:
        powers = np.append(powers, powers * powers[-1] % modulus)
    return powers


class Lecuyer:
    """The old generator of rand('seed', s): L'Ecuyer's 1988 pair, in single precision."""

    def __init__(self, seed: float) -> None:
        words = map(abs, struct.unpack("<ii", struct.pack("<d", seed)))
        self._states = [max(1, w % modulus if w > modulus else w) for w, modulus in zip(words, _MODULI)]

    @property
    def seed(self) -> float:
        return float(struct.unpack("<d", struct.pack("<ii", *self._states))[0])

    def random(self, size: int, /) -> Floats:
        uniforms = np.empty(size)
        for start in range(0, size, _BLOCK):
            first, second = (self._advance(which, min(_BLOCK, size - start)) for which in (0, 1))
            difference = (first - second).astype(np.int32)
            difference += (difference < 1) * np.int32(_MODULI[0] - 1)
            uniforms[start : start + _BLOCK] = difference.astype(np.float32) * _TO_UNIT_INTERVAL
        return uniforms

    def _advance(self, which: int, steps: int) -> Ints:
        modulus = _MODULI[which]
        states = _powers(_MULTIPLIERS[which], modulus)[:steps] * self._states[which]
        states -= states // modulus * modulus  # numpy vectorises // but not %
        self._states[which] = int(states[-1])
        return states


def _swap_targets(stream: Uniforms, ends: Array | int, size: int, dtype: type) -> Ints:
    """For each place i, the place in [i, end) that it swaps with."""
    places: Ints = np.arange(size, dtype=dtype)
    reach = stream.random(size)
    reach *= ends - places
    targets: Ints = reach.astype(dtype)
    targets += places
    # The old generator can round up to 1.
    return np.minimum(targets, ends - 1, out=targets)


def _swapped(values: Array, targets: Ints) -> Array:
    """Swap place i with targets[i], in turn. The values are whole numbers from 0.

    These are the swaps of a Fisher-Yates shuffle, and also what LAPACK does with a list of pivots.
    """
    from scipy.linalg import lapack

    single = values.dtype.itemsize <= 2 or len(values) < 2**_SINGLE_MANTISSA_BITS
    swap, dtype = (lapack.slaswp, np.float32) if single else (lapack.dlaswp, np.float64)
    return np.asarray(
        swap(values.astype(dtype)[:, None], targets, overwrite_a=True)[:, 0], dtype=values.dtype
    )


def permutation(stream: Uniforms, n: int, m: int | None = None) -> Ints:
    """The first m of a random order of 0..n-1: Octave's randperm, less 1."""
    m = n if m is None else m
    if m > _FEW_SWAPS and n < _PLACES_PER_SWAP * m:
        return _swapped(np.arange(n), _swap_targets(stream, n, m, np.int32))[:m]
    # Few swaps: track only the places they touch, however large n is.
    moved: dict[int, int] = {}
    drawn = []
    for place, target in enumerate(_swap_targets(stream, n, m, np.int64).tolist()):
        drawn.append(moved.get(target, target))
        moved[target] = moved.get(place, place)
    return np.array(drawn, dtype=np.intp)


def shuffled(stream: Uniforms, values: Ints) -> Ints:
    """`values[permutation(len(values))]`, for values between 0 and their count."""
    if len(values) <= _FEW_SWAPS:
        return values[permutation(stream, len(values))]
    return _swapped(values, _swap_targets(stream, len(values), len(values), np.int32))


def permutations(stream: Uniforms, sizes: Ints, counts: Ints) -> Ints:
    """`permutation(size, count)` for consecutive blocks, as places in all the blocks together."""
    starts = np.cumsum(sizes) - sizes
    total = int(sizes.sum())
    if total <= _FEW_SWAPS:
        blocks = zip(starts.tolist(), sizes.tolist(), counts.tolist())
        return np.concatenate(
            [np.empty(0, np.intp), *(at + permutation(stream, n, m) for at, n, m in blocks)]
        )
    drawn = np.arange(counts.sum())
    shift = np.repeat(starts - (np.cumsum(counts) - counts), counts)
    ends = np.repeat(starts + sizes, counts) - shift
    targets = np.arange(total, dtype=np.int32)
    targets[drawn + shift] = _swap_targets(stream, ends, len(drawn), np.int64) + shift
    return np.asarray(_swapped(np.arange(total), targets)[drawn + shift])


def integers(stream: Uniforms, values: int, size: int) -> Ints:
    """Unbiased integers in [0, values), using up as many uniforms as Octave's randi does.

    The 2^53 possible uniforms are cut into equal buckets, one for each value, and the rest are dropped.
    A batch is the expected number of draws, and a margin of some standard deviations.
    """
    margin, possible = 10, 2**MANTISSA_BITS
    bucket = possible // values
    accepted = bucket * values / possible
    batch = math.ceil(size / accepted + margin * math.sqrt(size / accepted - size))
    drawn: Ints = np.empty(0, dtype=np.int64)
    while len(drawn) < size:
        uniforms = stream.random(batch)
        uniforms *= float(possible)
        scaled = uniforms.astype(np.int64)
        if scaled.max() >= bucket * values:
            scaled = scaled[scaled < bucket * values]
        drawn = np.concatenate([drawn, scaled]) if len(drawn) else scaled
    drawn //= bucket
    return drawn[:size]
