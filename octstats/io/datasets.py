"""The bundled data sets. Each file's comment lines credit its source."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from .._core.struct import Struct

FOLDER = Path(__file__).parent / "data"


def _description_and_rows(name: str) -> tuple[str, list[str]]:
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    comments = [line.removeprefix("#").strip() for line in lines if line.startswith("#")]
    return "\n".join(comments), lines[len(comments) :]


def _hald() -> Struct:
    description, rows = _description_and_rows("hald.txt")
    table = np.loadtxt(rows)
    return Struct(
        Description=description, hald=table, heat=table[:, 4].copy(), ingredients=table[:, :4].copy()
    )


def _fisheriris() -> Struct:
    table = np.loadtxt(FOLDER / "fisheriris.txt", dtype="U10")
    return Struct(meas=table[:, :4].astype(float), species=table[:, 4].copy())


def _ionosphere() -> Struct:
    description, rows = _description_and_rows("ionosphere.csv")
    X = np.loadtxt(rows, delimiter=",", usecols=range(34))
    return Struct(Description=description, X=X, Y=np.array([row[-1] for row in rows]))


def _cars(name: str) -> Struct:
    _, rows = _description_and_rows(name)
    labels = ("Mfg", "Model", "Origin", "cyl4", "org", "when")
    return Struct(
        {
            column: np.array(fields if column in labels else [float(field or "nan") for field in fields])
            for column, *fields in zip(*(row.split(",") for row in rows))
        }
    )


DATASETS: dict[str, Callable[[], Struct]] = {
    "hald": _hald,
    "fisheriris": _fisheriris,
    "ionosphere": _ionosphere,
    "carsmall": partial(_cars, "carsmall.csv"),
    "carbig": partial(_cars, "carbig.csv"),
}
