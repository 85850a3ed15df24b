"""Tell a file's format from its content, and hand it to that format's reader."""

import csv
import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .data_frame import is_xlsx
from .mat4 import is_mat4, read_mat4
from .mat5 import is_mat5, read_mat5
from .mat73 import is_mat73, read_mat73
from .octave_binary import MAGIC, BinaryReader
from .octave_text import TextReader, is_octave_text
from .text_file import TextOptions, undecodable_as_unreadable
from .text_table import TextTable
from .values import MOST_UNPACKED_BYTES, Reading, Unreadable, numbers

# How other libraries report a damaged file.
_DAMAGE = (
    csv.Error,
    zipfile.BadZipFile,
    SyntaxError,
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    zlib.error,
)


def read_file(path: Path, reading: Reading) -> Any:
    """A dict of variables, or the numbers of a plain text file."""
    with path.open("rb") as file:
        if is_mat73(header := file.read(128)):
            with damage_as_unreadable():
                return read_mat73(path, header, reading)
    return read_content(path.read_bytes(), reading)


def read_content(data: bytes, reading: Reading) -> Any:
    with damage_as_unreadable():
        return _read(gunzipped(data, reading), reading)


@contextmanager
def damage_as_unreadable() -> Iterator[None]:
    try:
        # Widening a NaN of the signalling kind, as NA may be, sets off numpy's warning.
        with np.errstate(all="ignore"):
            yield
    except Unreadable:
        raise
    except struct.error:
        raise Unreadable("it is truncated or damaged: it holds less than it claims") from None
    except _DAMAGE as error:
        raise Unreadable(f"it is truncated or damaged: {error}") from None


def _read(data: bytes, reading: Reading) -> Any:
    if data.startswith(MAGIC):
        return BinaryReader(data, reading).variables()
    if is_mat5(data):
        return read_mat5(data, reading)
    if is_octave_text(data):
        return TextReader(data, reading).variables()
    if data.startswith((b"MATLAB ", b"Octave-1")):
        raise Unreadable("it is truncated or damaged in its header, or is a gzipped v7.3 file")
    if data.startswith(b"\x89HDF"):
        raise Unreadable("Octave's -hdf5 format is not read; save it again with -v7 or -binary")
    if is_xlsx(data):
        raise Unreadable("it is a spreadsheet or a zip archive; readtable and readmatrix read .xlsx")
    if is_mat4(data):
        return read_mat4(data, reading)
    with undecodable_as_unreadable():
        return numbers(TextTable(data, TextOptions(), reading).matrix())


def gunzipped(data: bytes, reading: Reading) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    claimed = int.from_bytes(data[-4:], "little")
    # Deflate packs at most 1032 to 1; a larger claim is the chance end of a truncated file.
    if MOST_UNPACKED_BYTES < claimed < 1100 * len(data):
        reading.unpack(claimed)
    unpacked = io.BytesIO()
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        while chunk := stream.read(2**20):
            reading.unpack(len(chunk))
            unpacked.write(chunk)
            if not any(unpacked.getbuffer()[:128]):
                break
    return unpacked.getvalue()
