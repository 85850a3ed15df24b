"""MAT files of version 7.3, read by pymatreader.

It drops classes and shapes, and follows whatever a file refers to. So each variable is first walked: that
checks it against the limits, and yields a function that turns pymatreader's result into ours.
"""

import math
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .._core.errors import import_extra
from . import values
from .values import Reading, Unreadable

Finish = Callable[[Any], Any]

_NUMERIC = {"double": "f8", "single": "f4", "logical": "?", "canonical empty": "f8"} | {
    name: name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")
}
_BYTES_PER_NODE = 2**10


def is_mat73(data: bytes) -> bool:
    return data[124:128] in (b"\x00\x02IM", b"\x02\x00MI")


def read_mat73(path: Path, reading: Reading) -> dict[str, Any]:
    pymatreader, h5py = (import_extra(module, "mat73", "load") for module in ("pymatreader", "h5py"))
    found = {}
    with h5py.File(path, "r") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in file:
            if not name.startswith("#") and reading.wants(name):
                reading.variable = name
                finish = _walk(_member(file, name), reading, 0)
                found[name] = finish(pymatreader.read_mat(path, variable_names=[name])[name])
    return found


def _member(group: Any, name: str) -> Any:
    import h5py

    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise Unreadable(f"{name} is a link to something else, which is not followed")
    return group[name]


def _class_of(node: Any) -> str:
    name = node.attrs.get("MATLAB_class", "")
    return name.decode() if isinstance(name, bytes) else str(name)


def _walk(node: Any, reading: Reading, depth: int) -> Finish:
    values.check_depth(depth)
    reading.unpack(_BYTES_PER_NODE)
    kind = _class_of(node)
    finish = _dataset(node, kind, reading, depth) if hasattr(node, "dtype") else _group(node, reading, depth)
    if kind in (*_NUMERIC, "char", "cell", "struct", ""):
        return finish
    reading.left_out.pop(reading.variable, None)
    reading.leave_out("function handle" if kind == "function_handle" else f"MATLAB {kind}")
    return lambda _: None


def _group(node: Any, reading: Reading, depth: int) -> Finish:
    members = {name: _member(node, name) for name in node}
    parts = {name: _walk(member, reading, depth + 1) for name, member in members.items()}
    if "MATLAB_sparse" in node.attrs:
        dtype = bool if _class_of(node) == "logical" else float
        return lambda matrix: values.sparse(
            matrix.data.astype(dtype), matrix.indices, matrix.indptr, matrix.shape
        )
    names = [field.tobytes().decode() for field in node.attrs.get("MATLAB_fields", ())] or list(members)
    # In a struct array each field is an array of references that has no class.
    shapes = [
        member.shape[::-1]
        for member in members.values()
        if not _class_of(member) and hasattr(member, "dtype")
    ]

    def finish(fields: dict[str, Any]) -> Any:
        done = {name: parts[name](fields[name]) for name in names}
        if shapes:
            return values.struct_array(done, shapes[0], reading)
        return values.struct_array({name: [value] for name, value in done.items()}, (1, 1), reading)

    return finish


def _dataset(node: Any, kind: str, reading: Reading, depth: int) -> Finish:
    if node.external or node.is_virtual:
        raise Unreadable(f"{reading.variable} keeps its data in another file, which is not followed")
    reading.unpack(node.nbytes)
    if node.nbytes > 2**20 + 2000 * node.id.get_storage_size():
        raise Unreadable(f"it is damaged: it holds less than {reading.variable} claims")
    shape = node.shape[::-1]
    if node.attrs.get("MATLAB_empty"):
        shape = values.checked_shape(node[()].ravel().tolist())
        if math.prod(shape):
            raise Unreadable(f"it is damaged: an empty array has the size {shape}")
        return lambda _: "" if kind == "char" else values.numbers(np.empty(shape, _NUMERIC.get(kind, object)))
    if kind == "char":
        return lambda _: values.text(node[()].T.astype("<u2"), "utf-16-le", reading)
    if node.dtype != object:

        def numeric(value: Any) -> Any:
            array = np.reshape(value, shape)
            dtype = np.dtype(_NUMERIC.get(kind, array.dtype))
            return values.numbers(
                array.astype(np.result_type(dtype, np.complex64) if array.dtype.kind == "c" else dtype)
            )

        return numeric
    targets = [node.file[reference] for reference in node[()].ravel()]
    items = [_walk(target, reading, depth + 1) for target in targets]
    if kind == "cell" and len(items) == 1:
        # pymatreader unwraps such a cell, and does not read on if a cell is what it holds.
        if _class_of(targets[0]) == "cell":
            reading.leave_out("cell that holds one cell")
            return lambda _: None
        return lambda item: values.cell([items[0](item)], shape)

    def finish(listed: list[Any]) -> Any:
        done = [finish(item) for finish, item in zip(items, listed, strict=True)]
        return values.cell(done, shape) if kind else done

    return finish
