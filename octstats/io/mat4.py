"""MAT files of version 4, read by scipy."""

import io
import warnings
from typing import Any

import numpy as np

from .._core.data import is_sparse
from . import values
from .values import Reading


def is_mat4(data: bytes) -> bool:
    """It has no signature, only a small type number in either byte order."""
    return len(data) > 20 and (data[2:4] == b"\0\0" or data[:3] in (b"\0\0\3", b"\0\0\4")) and any(data[:20])


def read_mat4(data: bytes, reading: Reading) -> dict[str, Any]:
    from scipy.io import loadmat

    with warnings.catch_warnings(action="ignore"):
        stored = loadmat(io.BytesIO(data), chars_as_strings=False)
    found = {}
    for name, value in stored.items():
        reading.variable = name
        if is_sparse(value):
            entries = value.tocoo()
            order = np.argsort(entries.col, kind="stable")
            found[name] = values.sparse_from_entries(
                entries.data[order], entries.row[order], entries.col[order], value.shape, reading
            )
        elif value.dtype.kind == "U":
            found[name] = values.text(value.view(np.uint32).astype(np.uint8), "utf-8", reading)
        else:
            found[name] = values.numbers(value.astype(complex if value.dtype.kind == "c" else float))
    return found
