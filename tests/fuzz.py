"""Fuzz a file reader with atheris, which must be installed. Anything but a ValueError is a finding.

python -m tests.fuzz text|binary|v6 -max_total_time=600 -timeout=5 -rss_limit_mb=2048
"""

import re
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import scipy.io
import scipy.sparse  # noqa: F401

from tests.recorded import FIXTURES

with atheris.instrument_imports(include=["octstats"]):
    from octstats.io import files, octave_binary, octave_text, values

KIND = sys.argv[1]
PREFIX = {"text": b"", "binary": b"Octave-1-", "v6": b"MATLAB".ljust(124) + b"\0\1IM"}[KIND]


def read(data):
    reading = values.Reading(())
    try:
        if KIND == "v6":
            files.read_content(PREFIX + data, reading)
        else:
            # Past the net that read_content spreads for other libraries' errors.
            reader = octave_text.TextReader if KIND == "text" else octave_binary.BinaryReader
            reader(PREFIX + data, reading).variables()
    except values.Unreadable:
        pass


if __name__ == "__main__":
    warnings.simplefilter("error")
    with tempfile.TemporaryDirectory() as corpus:
        for path in (FIXTURES / "files").glob(f"*-{KIND}.mat"):
            content = path.read_bytes()[len(PREFIX) :]
            for number, piece in enumerate([content, *re.split(rb"(?<=\n\n\n)", content)]):
                Path(corpus, f"{path.stem}-{number}").write_bytes(piece)
        atheris.Setup([sys.argv[0], corpus, *sys.argv[2:]], read)
        atheris.Fuzz()
