"""Load a file's variables, or a bundled data set."""

import os
import re
from pathlib import Path
from typing import Any

from ..._core.errors import BadType, BadValue, public, shown, warn
from ..._core.struct import Struct
from ..shared.options import output_count
from ._opening import NoSuchFile, existing, path_text, reading_of

_FORMAT = re.compile(r"-(ascii|text|binary|mat(-?binary)?|v[467]|v7\.3)")


@public
def load(path: str | os.PathLike[str], *names: str, nargout: int = 1) -> Any:
    """Read a MAT file, one of Octave's own files, plain numeric text, or a bundled data set.

    Nothing in a file is executed. A variable that cannot be read, such as a function handle, is left out
    with a warning. Version 7.3, and MATLAB's tables, strings and categoricals, need the extra ``mat73``.

    Parameters
    ----------
    path : str or path
        '.mat' may be left off. 'hald', 'fisheriris', 'ionosphere', 'carsmall' and 'carbig' are bundled,
        but a file of that name wins.
    *names : str
        The variables to load; by default all. A format, such as '-ascii' or '-mat', is ignored.

    Returns
    -------
    Struct or ndarray
        The variables: vectors 1-D, scalars plain, logicals bool, text as str, char matrices and cells of
        strings as arrays of str, other cells and struct arrays as object arrays, sparse as scipy's
        ``csc_array``, tables as DataFrames. Plain text gives its numbers, as from `readmatrix`.

    Examples
    --------
    >>> from octstats import load
    >>> load("hald").ingredients.shape
    (13, 4)
    """
    from ...io.datasets import DATASETS
    from ...io.files import read_file

    output_count(nargout)
    for name in names:
        if not isinstance(name, str):
            raise BadType(f"each name must be text, not {shown(name)}")
    words = [word for word in (path_text(path), *names) if not _FORMAT.fullmatch(word)] or [path_text(path)]
    given, names = words[0], tuple(words[1:])
    file = existing(given, given + ".mat")
    if file is None and given.removesuffix(".mat") not in DATASETS:
        raise NoSuchFile(
            f"load: there is no file {given!r}, and the bundled data sets are {', '.join(DATASETS)}"
        )
    with reading_of("load", file or Path(given), names) as reading:
        found = read_file(file, reading) if file else DATASETS[given.removesuffix(".mat")]()
    if not isinstance(found, dict):
        if names:
            raise BadValue(f"{file} is plain numeric text, so it has no variable {names[0]!r}")
        return found
    for name in names:
        if name not in found:
            raise BadValue(f"{file or given} has no variable {name!r}")
        if found[name] is None:
            raise BadValue(f"{name} in {file} is {_listed(reading.left_out[name])}")
    for name, reasons in reading.left_out.items():
        if name in found and reading.wants(name):
            outcome = f"{name} is left out: it is" if found[name] is None else f"None stands in {name} for"
            warn(f"load: in {file}, {outcome} {_listed(reasons)}")
    return Struct({name: found[name] for name in names or found if found[name] is not None})


def _listed(reasons: dict[str, str]) -> str:
    return ", and ".join(
        " and ".join(f"a {kind}" for kind in reasons if reasons[kind] == reason) + f", {reason}"
        for reason in dict.fromkeys(reasons.values())
    )
