"""The bundled data sets. Each file's comment lines credit its source."""

from pathlib import Path

import numpy as np

from .._core.struct import Struct

_FOLDER = Path(__file__).parent / "data"


def _hald() -> Struct:
    lines = (_FOLDER / "hald.txt").read_text(encoding="utf-8").splitlines()
    table = np.loadtxt(lines)
    description = "\n".join(line.removeprefix("#").strip() for line in lines if line.startswith("#"))
    return Struct(
        Description=description, hald=table, heat=table[:, 4].copy(), ingredients=table[:, :4].copy()
    )


def _fisheriris() -> Struct:
    table = np.loadtxt(_FOLDER / "fisheriris.txt", dtype="U10")
    return Struct(meas=table[:, :4].astype(float), species=table[:, 4].copy())


DATASETS = {"hald": _hald, "fisheriris": _fisheriris}
