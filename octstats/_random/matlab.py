"""How MATLAB draws numbers and deals rows to folds, as inferred from its published outputs."""

from functools import partial

import numpy as np

from .._arrays import Array, Floats, Ints
from . import ziggurat
from .folds import ALWAYS_TRAINS, code_type, rows_by_code
from .generators import Key, Uniforms
from .rules import Rules

_DEFAULT_SEED = 5489
_LAYER_AREA = 0.004928673233974658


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


def _permutation(stream: Uniforms, n: int) -> Ints:
    return np.argsort(stream.random(n), kind="stable")


def _in_turn(rows: int, k: int) -> Ints:
    """1, 2, ..., rows, modulo k."""
    return np.tile(np.arange(k, dtype=code_type(k)), rows // k + 2)[1 : rows + 1]


def _kfold(stream: Uniforms, rows: int, k: int) -> Ints:
    return _in_turn(rows, k).take(_permutation(stream, rows))


def _holdout(stream: Uniforms, rows: int, tested: int) -> Ints:
    return (_permutation(stream, rows) >= rows - tested).astype(np.int8) + np.int8(ALWAYS_TRAINS)


def _stratified_kfold(stream: Uniforms, classes: Ints, k: int) -> Ints:
    order = _permutation(stream, len(classes))
    folds = np.empty(len(classes), dtype=code_type(k))
    folds[order[rows_by_code(classes[order], classes.max() + 1)]] = _in_turn(len(classes), k)
    return folds


def _stratified_holdout(stream: Uniforms, classes: Ints, fraction: float, tested: int) -> Ints:
    sizes = np.bincount(classes)
    counts = _rounded_down(sizes * fraction)
    if (shortfall := tested - counts.sum()) > 0:
        counts[_permutation(stream, len(sizes))[:shortfall]] += 1
    folds = np.empty(len(classes), dtype=np.int8)
    folds[rows_by_code(classes, len(sizes))] = np.concatenate(
        [_holdout(stream, size, count) for size, count in zip(sizes.tolist(), counts.tolist())]
    )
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
