"""What every function that reads a file does before and after."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..._core.errors import BadType, BadValue, shown, warn
from ...io.values import Reading, Unreadable


class NoSuchFile(FileNotFoundError, ValueError):
    """What `open` would raise, and a ValueError like every other refusal."""


def path_text(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise BadType(f"the path must be text, not {shown(path)}")
    return str(os.fspath(path))


def existing(*paths: str) -> Path | None:
    return next((Path(full) for full in map(os.path.expanduser, paths) if os.path.isfile(full)), None)


@contextmanager
def reading_of(caller: str, file: Path, names: Sequence[str] = ()) -> Iterator[Reading]:
    """Name the file in a refusal, and pass on what the reader noted."""
    reading = Reading(names)
    try:
        yield reading
    except Unreadable as error:
        # A refusal of text names an option, and only some functions have those.
        lacks_options = caller not in ("readmatrix", "readtable") and " give " in str(error)
        raise BadValue(f"cannot read {file}: {error}{' (with readmatrix)' * lacks_options}") from None
    for note in reading.notes:
        warn(f"{caller}: in {file}, {note}")
