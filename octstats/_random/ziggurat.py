"""Normal numbers by Marsaglia and Tsang's ziggurat, reading the stream as Octave does."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays import Array, Floats, Ints
from .generators import Twister

_TAIL_START = 3.6541528853610088
_LAYER_AREA = 0.00492867323399
_BLOCK = 32768


@functools.cache
def _tables() -> tuple[Ints, Floats, Floats]:
    """By layer: the magnitude below which a try always succeeds, its scale, and the density."""
    edges = [_TAIL_START]
    for _ in range(254):
        edges.append(math.sqrt(-2 * math.log(_LAYER_AREA / edges[-1] + math.exp(-0.5 * edges[-1] ** 2))))
    inner = np.array([0.0, *reversed(edges)])
    density = np.exp(-0.5 * inner**2)
    widths = np.append(_LAYER_AREA / density[-1], inner[1:])
    return (np.roll(inner, 1) / widths * 2.0**53).astype(np.int64), widths / 2.0**53, density


def _uniform(pair: Any) -> Any:
    return (((pair & 0xFFFFFFFF) >> 5) * 2.0**26 + (pair >> 38 & 0x3FFFFFF)) / 2.0**53


def normals(stream: Twister, size: int) -> Floats:
    result = np.empty(size)
    filled = 0
    while filled < size:
        # Each try yields at most one number, so this never reads further than a loop would.
        drawn = _tries(stream, min(_BLOCK, size - filled))
        result[filled : filled + len(drawn)] = drawn
        filled += len(drawn)
    return result


def _tries(stream: Twister, size: int) -> Floats:
    certain_below, scales, density = _tables()
    pairs: Array = stream.word_pairs(size).view("<i8")
    magnitudes = pairs >> 1 & (2**53 - 1)
    layers = magnitudes & 255
    values: Floats = magnitudes * scales.take(layers)
    values.view(np.int64)[:] |= pairs << 63
    doubtful = (magnitudes >= certain_below.take(layers)).nonzero()[0]
    if not len(doubtful):
        return values

    # A doubtful try takes the pairs after it as uniforms, so those are no tries.
    read = 0

    def next_uniform() -> float:
        nonlocal read
        read += 1
        return float(_uniform(int(pairs[read - 1]) if read <= size else int(stream.word_pairs(1)[0])))

    layer = layers[doubtful]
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
            values[place] = _tail(next_uniform) * (-1 if magnitudes[place] & 256 else 1)
            passed = True
        elif read == size:
            passed = next_uniform() < needed[index]
        else:
            read += 1
        dropped += range(place + bool(passed), min(read, size))
    return np.delete(values, dropped)


def _tail(uniform: Callable[[], float]) -> float:
    while True:
        excess = -math.log(uniform()) / _TAIL_START
        if -2 * math.log(uniform()) > excess * excess:
            return _TAIL_START + excess
