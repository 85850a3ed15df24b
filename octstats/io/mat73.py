"""MAT files of version 7.3, read by mat-io.

It trusts the sizes that a file claims and follows whatever the file refers to, so each node is checked first.
"""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from .._core.data import is_sparse
from . import values
from .matio_values import Converter
from .matlab_objects import CLASSES, Objects, check_empty, import_matio, left_out
from .values import BYTES_PER_NODE, Reading, Unreadable

_STORE, _STORE_CLASS = "#subsystem#", "FileWrapper__"
_MOST_COMPRESSION = 2000


def is_mat73(data: bytes) -> bool:
    return data[124:128] in (b"\x00\x02IM", b"\x02\x00MI")


def read_mat73(path: Path, header: bytes, reading: Reading) -> dict[str, Any]:
    import_matio()
    import h5py

    found, converter = {}, Converter(reading)
    with h5py.File(path, "r") as file, warnings.catch_warnings(action="ignore"):
        reader = _CheckedReader(file, values.mat_byte_order(header), reading)
        for name in file:
            if not name.startswith("#") and reading.wants(name):
                reading.variable = name
                found[name] = converter.value(reader.read(_member(file, name)), 0)
    return found


class _CheckedReader:
    def __init__(self, file: Any, order: str, reading: Reading) -> None:
        from matio.v7.matreader7 import MatRead7

        self._file, self._reading, self._depth = file, reading, 0
        self._objects = Objects(self._read_store, order)
        self._matio = MatRead7(file)
        # Every item of a cell and field of a struct comes back through this method.
        self._unchecked, self._matio.read_h5_data = self._matio.read_h5_data, self.read

    def read(self, node: Any) -> Any:
        values.check_depth(self._depth)
        kind = _class_of(node)
        self._depth += 1
        try:
            if hasattr(node, "dtype"):
                self._check_dataset(node, kind)
            elif kind in ("struct", "double", "single", "logical"):  # a group of numbers is sparse
                self._check_group(node)
            else:
                return left_out(kind)
            return self._value(node, kind)
        except (Unreadable, OSError):
            raise
        except Exception:  # one odd value must not cost the rest of the file
            return left_out(kind)
        finally:
            self._depth -= 1

    def _value(self, node: Any, kind: str) -> Any:
        if kind in CLASSES:
            return self._objects.decoded(node[()].T, kind)
        if kind in ("cell", _STORE_CLASS) and node.dtype.hasobject:
            return self._matio.read_cell(node[()])  # all references at once, which is quicker
        if kind not in values.MATLAB_PLAIN_CLASSES:
            return left_out(kind)
        value = self._unchecked(node)
        if kind == "logical" or (kind == "single" and value.dtype.kind == "c"):
            value = value.astype(bool if kind == "logical" else np.complex64)
        return (
            values.sparse(value.data, value.indices, value.indptr, value.shape) if is_sparse(value) else value
        )

    def _read_store(self) -> Any:
        if _STORE not in self._file:
            return None
        store = _member(self._file, _STORE)
        self._check_group(store)
        return self._matio.read_struct(store)

    def _check_group(self, node: Any) -> None:
        import h5py

        members = [_member(node, name) for name in node]
        # The parts of a sparse matrix, and the references of a struct array, are read without `read`.
        parts = [part for part in members if "MATLAB_sparse" in node.attrs or not _class_of(part)]
        for part in parts:
            self._check_dataset(part, "")
        fields = node.attrs.get("MATLAB_fields", ())
        if isinstance(fields, h5py.Reference):
            self._check_storage(fields := self._file[fields])
        self._reading.unpack(BYTES_PER_NODE + 8 * len(fields) * max((part.size for part in parts), default=1))

    def _check_dataset(self, node: Any, kind: str) -> None:
        import h5py

        self._check_storage(node)
        if node.dtype.hasobject and not h5py.check_ref_dtype(node.dtype):
            raise TypeError("the size of data of varying length is not known before it is read")
        shape, is_marked = node.shape, node.attrs.get("MATLAB_empty")
        if is_marked:
            shape = values.checked_shape(node[()].ravel().tolist())
            # A struct without fields is stored as if it were empty.
            if math.prod(shape) and kind != "struct":
                raise Unreadable(f"it is damaged: an empty array has the size {shape}")
        if (is_marked or not node.size) and kind in ("cell", "struct", "char", "", _STORE_CLASS):
            check_empty(shape, self._reading)

    def _check_storage(self, node: Any) -> None:
        if node.external or node.is_virtual:
            raise Unreadable(
                f"{self._reading.variable} keeps its data in another file, which is not followed"
            )
        self._reading.unpack(BYTES_PER_NODE + node.nbytes)
        if node.nbytes > 2**20 + _MOST_COMPRESSION * node.id.get_storage_size():
            raise Unreadable(f"it is damaged: it holds less than {self._reading.variable} claims")


def _member(group: Any, name: str) -> Any:
    import h5py

    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise Unreadable(f"{name} is a link to something else, which is not followed")
    return group[name]


def _class_of(node: Any) -> str:
    name = node.attrs.get("MATLAB_class", "")
    return name.decode() if isinstance(name, bytes) else str(name)
