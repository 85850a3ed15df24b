"""How Octave draws numbers and deals rows to folds."""

import math
from functools import partial

import numpy as np

from .._arrays import Array, Floats, Ints
from . import ziggurat
from .folds import ALWAYS_TRAINS, code_type, rows_by_code
from .generators import MANTISSA_BITS, Uniforms, integers, permutation, permutations, shuffled
from .rules import Rules

_LAYER_AREA = 0.00492867323399


def _tries(pairs: Array, layers: ziggurat.Layers) -> ziggurat.Tries:
    """Bit 0 is the sign. The next 53 are the way across the layer, and their low byte also picks it."""
    whole = 2**MANTISSA_BITS
    magnitudes = pairs >> 1 & (whole - 1)
    chosen = magnitudes & (ziggurat.LAYERS - 1)
    values: Floats = magnitudes * (layers.widths / whole).take(chosen)
    values.view(np.int64)[:] |= pairs << 63
    doubtful = magnitudes >= (layers.certain / layers.widths * whole).astype(np.int64).take(chosen)
    return ziggurat.Tries(values, chosen, doubtful, lambda at: magnitudes[at] & ziggurat.LAYERS)


def rounded(values: Floats | float) -> Ints:
    """Round values of at least 0, halves upwards."""
    whole = np.floor(values)
    return np.asarray(whole + (values - whole >= 0.5), dtype=np.intp)


def ramp(rows: int, k: int) -> Ints:
    """Unshuffled blocks. k / rows is rounded first, which makes some blocks uneven."""
    scaled = np.arange(rows, dtype=float)
    scaled *= k / rows
    return scaled.astype(code_type(k))


def kfold(stream: Uniforms, rows: int, k: int) -> Ints:
    return shuffled(stream, ramp(rows, k))


def holdout(stream: Uniforms, rows: int, tested: int) -> Ints:
    folds = np.full(rows, ALWAYS_TRAINS, dtype=np.int8)
    folds[permutation(stream, rows, tested)] = 0
    return folds


def stratified_holdout(stream: Uniforms, classes: Ints, fraction: float, tested: int) -> Ints:
    sizes = np.bincount(classes)
    taken = np.zeros(len(classes), dtype=bool)
    taken[rows_by_code(classes, len(sizes))[permutations(stream, sizes, rounded(fraction * sizes))]] = True
    shortfall = tested - int(taken.sum())
    if shortfall:
        rows = np.flatnonzero(taken != (shortfall > 0))
        taken[rows[permutation(stream, len(rows), abs(shortfall))]] = shortfall > 0
    return taken.astype(np.int8) + np.int8(ALWAYS_TRAINS)


def stratified_kfold(stream: Uniforms, classes: Ints, k: int) -> Ints:
    sizes = np.bincount(classes)
    large = sizes >= k
    folds = np.full(len(classes), ALWAYS_TRAINS, dtype=code_type(k))
    if large.any():
        rows = rows_by_code(classes, len(sizes))[np.repeat(large, sizes)]
        lists = _class_lists(sizes[large].tolist(), k, evenly=len(classes) % k == 0)
        folds[rows] = lists[permutations(stream, sizes[large], sizes[large])]
    if not large.all():
        _fill_smallest(stream, folds, k)
    return folds


def _class_lists(sizes: list[int], k: int, *, evenly: bool) -> Ints:
    """Each class's unshuffled folds. After an uneven class, the next uneven one leans the other way."""
    known: dict[tuple[int, bool], tuple[Ints, bool]] = {}
    lists = []
    leaning = False
    for size in sizes:
        if (size, leaning) not in known:
            known[size, leaning] = _class_list(size, k, leaning, evenly)
        folds, leaning = known[size, leaning]
        lists.append(folds)
    return np.concatenate(lists)


def _class_list(size: int, k: int, leaning: bool, evenly: bool) -> tuple[Ints, bool]:
    if leaning and size % k:
        if evenly:
            return (np.ceil(np.arange(size) * (k / size)).astype(np.intp) - 1) % k, False
        return ramp(size, k)[::-1], False
    folds = ramp(size, k)
    return folds, leaning or size % k != 0 or (evenly and bool(np.ptp(np.bincount(folds))))


def _fill_smallest(stream: Uniforms, folds: Ints, k: int) -> None:
    """Give each row without a fold to the first smallest fold, or to a random one if all are level."""
    waiting = np.flatnonzero(folds == ALWAYS_TRAINS)
    sizes = np.bincount(folds[folds != ALWAYS_TRAINS], minlength=k)
    levelling = np.nonzero(sizes <= np.arange(sizes.min(), sizes.max())[:, None])[1][: len(waiting)]
    # Once level, each round of k rows starts at a random fold and takes the others in order.
    rounds = math.ceil((len(waiting) - len(levelling)) / k)
    first = np.minimum((stream.random(rounds) * k).astype(np.intp), k - 1)[:, None]
    others = np.arange(k - 1)
    folds[waiting] = np.append(levelling, np.hstack([first, others + (others >= first)]))[: len(waiting)]


RULES = Rules(
    key=list,
    first_key=None,
    one_stream=False,
    normals=partial(ziggurat.normals, area=_LAYER_AREA, read=_tries),
    integers=integers,
    permutation=permutation,
    whole_rows=rounded,
    kfold=kfold,
    holdout=holdout,
    leaveout=lambda stream, rows: np.arange(rows),
    stratified_kfold=stratified_kfold,
    stratified_holdout=stratified_holdout,
    text_by_appearance=False,
    redraws_by_count=True,
)
