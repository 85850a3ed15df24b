"""What a drawing rule gives: for each row a small integer, its test set or ALWAYS_TRAINS."""

import zlib
from typing import Any

import numpy as np

from .._arrays import Ints

ALWAYS_TRAINS = -1


def code_type(largest: int) -> np.dtype[Any]:
    """The smallest signed integer type for codes up to this one."""
    return np.min_scalar_type(-largest - 3)


def rows_by_code(codes: Ints, count: int) -> Ints:
    """The rows ordered by code, and in their own order within a code."""
    if count < 2**15 - 3:
        return np.argsort(codes.astype(code_type(count), copy=False), kind="stable")
    # numpy's stable sort is a radix sort only up to 16 bits.
    return np.sort(codes.astype(np.int64) * len(codes) + np.arange(len(codes))) % len(codes)


def with_each_class_training(folds: Ints, classes: Ints) -> Ints:
    """A holdout of the same size, in which each class of two or more rows has one that trains.

    It is unchanged if that is so already, or if too few rows train.
    """
    sizes = np.bincount(classes)
    trains = folds == ALWAYS_TRAINS
    training = np.bincount(classes.compress(trains), minlength=len(sizes))
    starved = np.flatnonzero((training == 0) & (sizes > 1))
    if not len(starved) or training.sum() < (sizes > 1).sum():
        return folds
    # Random, but not from the stream, so that the draws after this one stay the original's.
    order = np.random.default_rng(zlib.crc32(folds.tobytes())).permutation(len(folds))
    rows = order[np.lexsort((~trains[order], classes[order]))]
    own, starts = classes[rows], np.cumsum(sizes) - sizes
    # Within a class the training rows now come first, so `rank` of them are left once one is taken.
    rank = np.arange(len(rows)) - starts[own]
    spare = np.flatnonzero(trains[rows])
    surplus = rank - sizes[own] * trains.mean()
    # Those furthest above their class's share go first. Of last training rows, which go last, that puts
    # the classes of one row first, and the count above makes sure that they are enough.
    taken = spare[np.lexsort((-surplus[spare], rank[spare] == 0))[: len(starved)]]
    mended = folds.copy()
    mended[rows[starts[starved]]], mended[rows[taken]] = ALWAYS_TRAINS, 0
    return mended
