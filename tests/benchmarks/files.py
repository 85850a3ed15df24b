"""load, against Octave's own, on files that Octave writes."""

import tempfile
from pathlib import Path

from octstats import load
from tests.benchmarks.functions import OCTAVE, octave, octave_seconds
from tests.benchmarks.timing import seconds, speedup

CONTENTS = {
    "1,000,000 numbers": ("x = randn(20000, 50)", ("-text", "-zip", "-binary", "-v6", "-v7", "-ascii")),
    "600 numbers": ("x = randn(150, 4)", ("-text", "-binary", "-v7", "-ascii")),
    "a cell of 50,000 strings": ("x = cellstr(num2str(randi(1e6, 50000, 1)))", ("-text", "-binary", "-v7")),
}


def formats():
    if OCTAVE is None:
        yield "| needs octave-cli on the PATH, or named by the variable OCTAVE | | | | |"
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.mat"
        for content, (make, flags) in CONTENTS.items():
            for flag in flags:
                octave(f"{make}; save('{flag}', '{path}', 'x')")
                target = 1 if flag == "-text" and content.startswith("1,000,000") else None
                peer = octave_seconds(f"d = load('{path}')")
                yield speedup(
                    f"`load`, {content}, `save {flag}`", seconds(lambda: load(path)), "Octave", peer, target
                )


TABLES = {"files": formats}
