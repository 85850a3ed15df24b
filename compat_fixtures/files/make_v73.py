"""Writes some-v7.3.mat, which Octave cannot. Needs hdf5storage and h5py."""

from pathlib import Path

import h5py
import hdf5storage
import numpy as np

path = Path("some-v7.3.mat")
path.unlink(missing_ok=True)


def cell(*items):
    array = np.empty((1, len(items)), dtype=object)
    for place, item in enumerate(items):
        array[0, place] = item
    return array


variables = {
    "number": 2.5,
    "row": np.array([[1.0, 2, 3]]),
    "matrix": np.array([[1, 2, 3], [4, 5, np.pi]]),
    "cube": np.arange(1.0, 25).reshape((2, 3, 4), order="F"),
    "no_rows": np.zeros((0, 3)),
    "complex_number": 1 - 2j,
    "u8": np.array([[1, 2], [3, 255]], dtype=np.uint8),
    "truth": True,
    "mask": np.array([[True, False, True]]),
    "text": "two words",
    "accents": "café ñ",
    "labels": cell("oak", "élm", ""),
    "one_cell": cell(7.0),
    "record": {"a": 1.0, "inner": {"name": "x", "values": np.array([[1.0, 2], [3, 4]])}},
    "records": np.array([[(1.0, "a"), (2.0, "bb"), (3.0, "ccc")]], dtype=[("id", object), ("name", object)]),
}
hdf5storage.savemat(str(path), variables, store_python_metadata=False)
with h5py.File(path, "a") as file:
    thin = file.create_group("thin")
    thin.attrs.update(MATLAB_class=np.bytes_("double"), MATLAB_sparse=np.uint64(3))
    thin.update(data=[1.5, -2, 3], ir=np.uint64([0, 2, 1]), jc=np.uint64([0, 2, 2, 2, 3]))
    file["table"] = np.uint32([[0xDD000000, 2, 1, 1, 1, 1]])
    file["table"].attrs["MATLAB_class"] = np.bytes_("table")
