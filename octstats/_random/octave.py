"""How Octave deals rows to folds. Each rule gives every row its test set, or ALWAYS_TRAINS."""

import heapq
import math

import numpy as np

from .._arrays import Floats, Ints
from .folds import ALWAYS_TRAINS, code_type, rows_by_code
from .generators import Uniforms, permutation, permutations, shuffled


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


def grouped_holdout(stream: Uniforms, groups: Ints, tested: int) -> Ints:
    sizes = np.bincount(groups)
    order = permutation(stream, len(sizes))
    needed = int(np.searchsorted(np.cumsum(sizes[order]), tested)) + 1
    folds = np.full(len(sizes), ALWAYS_TRAINS, dtype=np.int8)
    folds[order[: min(needed, len(sizes) - 1)]] = 0
    return folds[groups]


def grouped_kfold(stream: Uniforms, groups: Ints, k: int, *, again: bool) -> Ints:
    sizes = np.bincount(groups)
    if again:
        return _lightest_bins(sizes, permutation(stream, len(sizes)), k)[groups]
    bins = np.arange(k) if k == len(sizes) else _lightest_bins(sizes, np.argsort(-sizes, kind="stable"), k)
    return permutation(stream, k)[bins].astype(code_type(k))[groups]


def _lightest_bins(sizes: Ints, order: Ints, k: int) -> Ints:
    # A bin is the number load * k + index, so the heap yields the first lightest.
    heap = list(range(k))
    dealt = [heapq.heapreplace(heap, heap[0] + weight) for weight in (sizes[order] * k).tolist()]
    bins = np.empty(len(sizes), dtype=code_type(k))
    bins[order] = np.array(dealt) % k
    return bins


def stratified_grouped_kfold(stream: Uniforms, classes: Ints, groups: Ints, k: int, *, again: bool) -> Ints:
    """Each group goes where it adds least to the sum of squared class shares."""
    sizes, class_sizes = np.bincount(groups), np.bincount(classes)
    cells, counts = np.unique(groups.astype(np.int64) * len(class_sizes) + classes, return_counts=True)
    bounds = np.searchsorted(cells // len(class_sizes), np.arange(len(sizes) + 1)).tolist()
    cell_classes = cells % len(class_sizes)
    shares = counts / class_sizes[cell_classes]
    held = np.zeros((len(class_sizes), k))
    loads = np.zeros(k)
    bins = np.empty(len(sizes), dtype=np.intp)
    order = permutation(stream, len(sizes)) if again else np.argsort(-sizes, kind="stable")
    # An empty fold costs 0 and so is filled first. The load only settles ties.
    tie_breakers = (sizes * (1e-9 / class_sizes.max() ** 2 / len(groups))).tolist()
    for group in order.tolist():
        own = slice(bounds[group], bounds[group + 1])
        best = bins[group] = (shares[own] @ held[cell_classes[own]] + loads).argmin()
        held[cell_classes[own], best] += shares[own]
        loads[best] += tie_breakers[group]
    return permutation(stream, k)[bins][groups]
