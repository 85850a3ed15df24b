"""load against Octave's own, and the readers of text against pandas and numpy."""

import tempfile
from pathlib import Path

import numpy as np

from octstats import load, readmatrix, readtable
from tests.benchmarks.functions import OCTAVE, octave, octave_seconds
from tests.benchmarks.timing import ceiling, duration, seconds, speedup

CONTENTS = {
    "1,000,000 numbers": ("x = randn(20000, 50)", ("-text", "-zip", "-binary", "-v6", "-v7", "-ascii")),
    "600 numbers": ("x = randn(150, 4)", ("-text", "-binary", "-v7", "-ascii")),
    "a cell of 50,000 strings": ("x = cellstr(num2str(randi(1e6, 50000, 1)))", ("-text", "-binary", "-v7")),
    "50,000 labels": (
        "x = {'setosa'; 'versicolor'; 'virginica'}(randi(3, 50000, 1))",
        ("-text", "-binary", "-v7"),
    ),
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


def text_tables():
    import pandas as pd

    def row(work, ours, name, peer):
        ours, peer = seconds(ours), seconds(peer)
        return ceiling(work, duration(ours), f"{name}, {duration(peer)}", ours / peer, 1.5)

    random = np.random.default_rng(0)
    full = pd.DataFrame(random.standard_normal((100_000, 30))).add_prefix("x")
    rounded = full.round(4)
    untidy = rounded.mask(random.random(full.shape) < 0.02).assign(
        x0=random.choice(["oak", "elm"], len(full))
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        for content, frame in {"17 digits": full, "4 decimals": rounded, "gaps and labels": untidy}.items():
            frame[:10_000].to_csv(path, index=False)
            header, rows = path.read_text().split("\n", 1)
            path.write_text(header + "\n" + rows * 10)
            work = f"100,000 x 30, {content}"
            yield row(
                f"`readtable`, {work}", lambda: readtable(path), "`read_csv`", lambda: pd.read_csv(path)
            )
            if frame is not untidy:
                yield row(
                    f"`readmatrix`, {work}",
                    lambda: readmatrix(path),
                    "`loadtxt`",
                    lambda: np.loadtxt(path, delimiter=",", skiprows=1),
                )


TABLES = {"files": formats, "text": text_tables}
