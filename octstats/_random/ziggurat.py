"""Normal numbers by the ziggurat, many tries at a time, reading the stream as one try after another would.

Marsaglia and Tsang, "The Ziggurat Method for Generating Random Variables", J. Stat. Software 5(8), 2000.

The area under f(x) = exp(-x^2 / 2) is covered by layers of equal area A. With 0 = x_0 < ... < x_255 = R,
layer i > 0 is the rectangle of width x_i between the heights f(x_i) and f(x_(i-1)), so that

    f(x_(i-1)) = f(x_i) + A / x_i.

Layer 0 is the strip below f(R) together with the tail, taken as a rectangle of width A / f(R).
A try picks a layer and a point z across it. If |z| is within the next narrower layer it is under the
curve for certain, as 98.5% are. Otherwise it is doubtful: in layer 0 it gives way to a draw from the
tail, and elsewhere it is kept if a uniform height in its layer lies below f(z).
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array, Floats, Ints, Mask
from .generators import MANTISSA_BITS, Twister

LAYERS = 256
_TAIL_START = 3.6541528853610088
_TRIES_IN_CACHE = 32768


class Layers(NamedTuple):
    widths: Floats
    certain: Floats
    """The size up to which a point is under the curve at every height of the layer."""
    density: Floats


class Tries(NamedTuple):
    values: Floats
    layers: Ints
    doubtful: Mask
    tail_is_negative: Callable[[int], Any]
    """For the try at this place."""


@functools.cache
def layers_of(area: float) -> Layers:
    """Each system has its own rounding of the area, which shows in the last digits."""
    edges = [_TAIL_START]
    for _ in range(LAYERS - 2):
        edges.append(math.sqrt(-2 * math.log(area / edges[-1] + math.exp(-0.5 * edges[-1] ** 2))))
    inner = np.array([0.0, *reversed(edges)])
    density = np.exp(-0.5 * inner**2)
    return Layers(np.append(area / density[-1], inner[1:]), np.roll(inner, 1), density)


def normals(stream: Twister, size: int, area: float, read: Callable[[Array, Layers], Tries]) -> Floats:
    """`read` makes a try of each pair of words."""
    layers = layers_of(area)
    result = np.empty(size)
    filled = 0
    while filled < size:
        # Each try yields at most one number, so this never reads further than a loop would.
        pairs = stream.word_pairs(min(_TRIES_IN_CACHE, size - filled)).view("<i8")
        drawn = _kept(read(pairs, layers), pairs, stream, layers.density)
        result[filled : filled + len(drawn)] = drawn
        filled += len(drawn)
    return result


def _uniform(pair: Any) -> Any:
    """The twister's own uniform: the top 27 bits of the first word, then the top 26 of the second."""
    return (((pair & 0xFFFFFFFF) >> 5) * 2.0**26 + (pair >> 38 & 0x3FFFFFF)) / 2.0**MANTISSA_BITS


def _kept(tries: Tries, pairs: Array, stream: Twister, density: Floats) -> Floats:
    values, size = tries.values, len(pairs)
    doubtful = tries.doubtful.nonzero()[0]
    if not len(doubtful):
        return values

    # A doubtful try takes the pairs after it as uniforms, so those are no tries.
    read = 0

    def next_uniform() -> float:
        nonlocal read
        read += 1
        return float(_uniform(int(pairs[read - 1]) if read <= size else int(stream.word_pairs(1)[0])))

    layer = tries.layers[doubtful]
    needed = (np.exp(-0.5 * values[doubtful] ** 2) - density[layer]) / (density[layer - 1] - density[layer])
    passes = _uniform(pairs.take(doubtful + 1, mode="clip")) < needed
    dropped: list[int] = []
    for index, (place, is_wedge, passed) in enumerate(
        zip(doubtful.tolist(), layer.tolist(), passes.tolist())
    ):
        if place < read:
            continue
        read = place + 1
        if not is_wedge:
            values[place] = _tail(next_uniform) * (-1 if tries.tail_is_negative(place) else 1)
            passed = True
        elif read == size:
            passed = next_uniform() < needed[index]
        else:
            read += 1
        dropped += range(place + bool(passed), min(read, size))
    return np.delete(values, dropped)


def _tail(uniform: Callable[[], float]) -> float:
    """R + x, where x is exponential with rate R, and is kept with probability exp(-x^2 / 2)."""
    while True:
        excess = -math.log(uniform()) / _TAIL_START
        if -2 * math.log(uniform()) > excess * excess:
            return _TAIL_START + excess
