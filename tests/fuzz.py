"""Fuzz a file reader with atheris, which must be installed. Anything but a refusal is a finding.

python -m tests.fuzz text|binary|v6|objects|table -max_total_time=600 -timeout=5 -rss_limit_mb=2048
"""

import csv
import re
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris
import matio
import numpy as np
import pandas as pd

from tests.recorded import FIXTURES

with atheris.instrument_imports(include=["octstats"]):
    from octstats.io import data_frame, files, filled, octave_binary, octave_text, text_fields, text_file
    from octstats.io.text_table import TextTable
    from octstats.io.values import Reading, Unreadable

KIND = sys.argv[1]
PREFIX = {"binary": b"Octave-1-", "v6": b"MATLAB".ljust(124) + b"\0\1IM"}.get(KIND, b"")


def read(data):
    reading = Reading(())
    with suppress(Unreadable):
        if KIND in ("v6", "objects"):
            files.read_content(PREFIX + data, reading)
        # The others go past the net that read_content spreads for other libraries' errors.
        elif KIND == "table":
            read_table(data, reading)
        else:
            reader = octave_text.TextReader if KIND == "text" else octave_binary.BinaryReader
            reader(PREFIX + data, reading).variables()


def read_table(data, reading):
    """The quick way and the careful way, which any word for a gap forces, must agree."""

    def both(result, uncommented):
        for gaps in ((), ("?",)):
            try:
                yield result(TextTable(data, text_file.TextOptions(gaps=gaps), reading, uncommented))
            except Unreadable:
                yield None

    with suppress(UnicodeDecodeError, csv.Error):
        filled.filled_matrix(data, None, slice(0, None), slice(0, None), None, reading)
        quick, careful = both(TextTable.matrix, text_fields.without_comment)
        if careful is not None:
            np.testing.assert_array_equal(quick, careful)
        quick, careful = both(data_frame.data_frame, text_fields.unless_comment)
        if quick is not None and careful is not None:
            assert quick.shape == careful.shape, (quick, careful)


def samples(folder):
    if KIND == "table":
        yield from (path.read_bytes() for path in (FIXTURES / "files" / "text").iterdir())
    if KIND == "objects":
        names = np.array(["a", "bb"], np.dtypes.StringDType())
        table = pd.DataFrame({"x": [1.5, 2], "y": pd.Categorical(["a", "b"])})
        path = Path(folder, "objects.mat")
        matio.save_to_mat(path, {"table": table, "names": names}, version="v7", do_compression=False)
        yield path.read_bytes()
    for path in (FIXTURES / "files").glob(f"*-{KIND}.mat"):
        content = path.read_bytes()[len(PREFIX) :]
        yield from [content, *re.split(rb"(?<=\n\n\n)", content)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(samples(corpus)):
            Path(corpus, str(number)).write_bytes(sample)
        warnings.simplefilter("error")
        atheris.Setup([sys.argv[0], corpus, *sys.argv[2:]], read)
        atheris.Fuzz()
