"""Dealing whole groups to folds. Both dialects use these rules, which follow Octave's where it is sound."""

import heapq

import numpy as np

from .._arrays import Ints
from .folds import ALWAYS_TRAINS, code_type
from .generators import Uniforms, permutation

_TIE_WEIGHT = 1e-9
"""A fold's whole load, as a part of the least cost that one row of a class can add."""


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
    tie_breakers = (sizes * (_TIE_WEIGHT / class_sizes.max() ** 2 / len(groups))).tolist()
    for group in order.tolist():
        own = slice(bounds[group], bounds[group + 1])
        best = bins[group] = (shares[own] @ held[cell_classes[own]] + loads).argmin()
        held[cell_classes[own], best] += shares[own]
        loads[best] += tie_breakers[group]
    return permutation(stream, k)[bins][groups]
