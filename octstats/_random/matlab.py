"""How MATLAB draws numbers and deals rows to folds, as inferred from its published outputs."""

from functools import partial

import numpy as np

from .._arrays import Array, Floats, Ints
from . import ziggurat
from .folds import ALWAYS_TRAINS, code_type, rows_by_code
from .generators import MANTISSA_BITS, Key, Uniforms
from .rules import Rules

_DEFAULT_SEED = 5489
_LAYER_AREA = 0.004928673233974658
_KEY_BITS = 63
_FEW_ROWS = 500
"""Up to this many, packing keys for a faster sort costs more than it saves."""


def _key(words: list[int]) -> Key:
    return (words[0] or _DEFAULT_SEED) if len(words) == 1 else words


def _tries(pairs: Array, layers: ziggurat.Layers) -> ziggurat.Tries:
    """The top byte of the second word picks the layer. Its other 24 bits, below the top 29 of the first
    word, make a number m, and the point is m / 2^52 - 1 of the way across."""
    chosen = ((pairs >> 56) + 1) & (ziggurat.LAYERS - 1)
    mantissas = ((pairs & 0xFFFFFFF8) << 21 | pairs >> 32 & 0xFFFFFF) - 2**52
    values = mantissas * (layers.widths / 2.0**52).take(chosen)
    return ziggurat.Tries(
        values, chosen, abs(values) > layers.certain.take(chosen), lambda at: values[at] < 0
    )


def _integers(stream: Uniforms, values: int, size: int) -> Ints:
    return (stream.random(size) * values).astype(np.int64)


def _rounded_down(values: Floats | float) -> Ints:
    return np.asarray(values).astype(np.intp)


def _order(uniforms: Floats, classes: Ints | None = None) -> Ints:
    """The rows sorted by class, then by their uniform.

    numpy sorts values several times faster than it finds an order. So each row becomes one integer, of the
    bits (class, leading bits of the uniform, row), and those few whose leading bits agree are sorted again.
    """

    def directly(rows: Ints | slice) -> Ints:
        return np.lexsort([uniforms[rows]] if classes is None else [uniforms[rows], classes[rows]])

    if len(uniforms) <= _FEW_ROWS:
        return directly(slice(None))
    row_bits = len(uniforms).bit_length()
    below_class = _KEY_BITS - (0 if classes is None else int(classes.max()).bit_length())
    keys = _leading_bits(uniforms, below_class - row_bits) << row_bits
    keys |= np.arange(len(keys))
    if classes is not None:
        keys |= np.left_shift(classes, below_class, dtype=np.int64)
    keys.sort()
    tied = np.flatnonzero(keys[1:] ^ keys[:-1] < 1 << row_bits)
    keys &= (1 << row_bits) - 1
    places = np.union1d(tied, tied + 1)
    keys[places] = keys[places][directly(keys[places])]
    return keys


def _leading_bits(uniforms: Floats, bits: int) -> Ints:
    return np.multiply(uniforms, 2.0**bits, out=np.empty(len(uniforms), np.int64), casting="unsafe")


def _permutation(stream: Uniforms, n: int) -> Ints:
    return _order(stream.random(n))


def _shuffled(stream: Uniforms, codes: Ints, largest: int) -> Ints:
    """`codes[randperm(n)]`. Small codes ride through the sort in the bits that a uniform leaves free."""
    free = _KEY_BITS - MANTISSA_BITS
    if len(codes) <= _FEW_ROWS or largest.bit_length() > free:
        return codes.take(_permutation(stream, len(codes)))
    keys = _leading_bits(stream.random(len(codes)), _KEY_BITS)
    keys |= codes
    keys.sort()
    return keys.astype(np.int16) & np.int16((1 << free) - 1)


def _in_turn(rows: int, k: int) -> Ints:
    """1, 2, ..., rows, modulo k."""
    return np.tile(np.arange(k, dtype=code_type(k)), rows // k + 2)[1 : rows + 1]


def _kfold(stream: Uniforms, rows: int, k: int) -> Ints:
    return _shuffled(stream, _in_turn(rows, k), k - 1)


def _holdout(stream: Uniforms, rows: int, tested: int) -> Ints:
    is_tested = np.repeat(np.array([0, 1], dtype=np.int8), [rows - tested, tested])
    return _shuffled(stream, is_tested, 1) + np.int8(ALWAYS_TRAINS)


def _stratified_kfold(stream: Uniforms, classes: Ints, k: int) -> Ints:
    folds = np.empty(len(classes), dtype=code_type(k))
    folds[_order(stream.random(len(classes)), classes)] = _in_turn(len(classes), k)
    return folds


def _stratified_holdout(stream: Uniforms, classes: Ints, fraction: float, tested: int) -> Ints:
    sizes = np.bincount(classes)
    counts = _rounded_down(sizes * fraction)
    if (shortfall := tested - counts.sum()) > 0:
        counts[_permutation(stream, len(sizes))[:shortfall]] += 1
    # The holdout rule for all classes at once: each is a block of places, whose last ones are tested.
    sides = np.tile(np.array([ALWAYS_TRAINS, 0], dtype=np.int8), len(sizes))
    blocks = np.repeat(sides, np.column_stack([sizes - counts, counts]).ravel())
    order = _order(stream.random(len(classes)), np.repeat(np.arange(len(sizes)), sizes))
    folds = np.empty_like(blocks)
    folds[rows_by_code(classes, len(sizes))] = blocks.take(order)
    return folds


RULES = Rules(
    key=_key,
    first_key=_DEFAULT_SEED,
    one_stream=True,
    normals=partial(ziggurat.normals, area=_LAYER_AREA, read=_tries),
    integers=_integers,
    permutation=_permutation,
    whole_rows=_rounded_down,
    kfold=_kfold,
    holdout=_holdout,
    leaveout=_permutation,
    stratified_kfold=_stratified_kfold,
    stratified_holdout=_stratified_holdout,
    text_by_appearance=True,
    redraws_by_count=False,
)
