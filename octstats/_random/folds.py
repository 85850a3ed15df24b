"""What a drawing rule gives: for each row a small integer, its test set or ALWAYS_TRAINS."""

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
