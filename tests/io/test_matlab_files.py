"""Version 7.3, and MATLAB's tables, strings and categoricals."""

import gzip
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pytest
from scipy import sparse

from octstats import OctstatsWarning, Struct, load
from octstats.io import values
from octstats.io.matlab_objects import import_matio
from tests.io.test_load import FILES, ONE, array, assert_as_expected, element, mat5, objects
from tests.recorded import FIXTURES
from tests.refusals import assert_refused

BY_MATLAB = FIXTURES.parent.parent / "shared" / "files" / "mat"
by_matlab = pytest.mark.skipif(not BY_MATLAB.is_dir(), reason="needs the files that MATLAB wrote")
both_versions = pytest.mark.parametrize("version", ["v7", "v7.3"])


@pytest.fixture
def matio():
    try:
        import_matio()
    except ImportError:
        pytest.skip("needs mat-io")
    return sys.modules["matio"]


@pytest.fixture
def saved(matio, tmp_path):
    def save(version, **variables):
        with warnings.catch_warnings(action="ignore"):
            matio.save_to_mat(tmp_path / "saved.mat", variables, version=version)
        return tmp_path / "saved.mat"

    return save


def strings(*rows):
    return np.array(rows, dtype=np.dtypes.StringDType(na_object=np.nan))


def stored_object(matio, kind, **properties):
    return matio.utils.matclass.MatlabOpaque(properties, kind)


def test_version_7_3(matio):
    with pytest.warns(
        OctstatsWarning, match="table is left out: it is a MATLAB table, which mat-io cannot read"
    ):
        loaded = load(FILES / "some-v7.3.mat")
    assert len(loaded) == 16
    assert_as_expected(loaded)


@pytest.mark.parametrize(
    "cause",
    [
        "link to something else",
        "in another file",
        "less than bad claims",
        "nested deeper",
        "an empty array has",
    ],
)
def test_version_7_3_is_checked_before_it_is_read(cause, written, matio):
    import h5py

    path = written((FILES / "some-v7.3.mat").read_bytes())
    with h5py.File(path, "a") as file:
        if "link" in cause:
            file["bad"] = h5py.ExternalLink(path.with_name("other.mat"), "/x")
        elif "another" in cause:
            file.create_dataset("bad", (1, 1), "f8", external=[(path.with_name("raw"), 0, 8)])
        elif "less" in cause:
            file.create_dataset("bad", (10**4, 10**4), "f8", chunks=True)
        elif "empty" in cause:
            file.create_dataset("bad", data=[10**5, 10**5]).attrs["MATLAB_empty"] = 1
        else:
            cell = file.create_dataset("bad", (1, 1), h5py.ref_dtype)
            cell.attrs["MATLAB_class"] = np.bytes_("cell")
            cell[0, 0] = cell.ref
    with pytest.raises(ValueError, match=cause):
        load(path, "bad")


@by_matlab
def test_version_7_3_from_matlab(matio):
    assert load(BY_MATLAB / "v73_struct_no_fields.mat") == {"struct_no_fields": Struct()}
    chars = load(BY_MATLAB / "v73_char_3d.mat")
    assert (len(chars), chars.f.shape, chars.g.tolist()) == (7, (3, 2), ["ABC", "DEF"])


@by_matlab
def test_objects_from_matlab(matio):
    with pytest.warns(OctstatsWarning, match="None stands in table_with_objects for a MATLAB TestClasses"):
        loaded = load(BY_MATLAB / "v7_tables.mat")
    assert len(loaded) == 32
    assert loaded.table_numeric.to_dict("list") == {"Var1": [1.1, 2.2, 3.3], "Var2": [4.4, 5.5, 6.6]}
    assert list(loaded.cat_scalar) == ["red", "green", "blue", "red"]
    assert (loaded.cat_array.shape, loaded.cat_3D.shape, loaded.cat_ordered.ordered) == (
        (2, 2),
        (2, 3, 2),
        True,
    )
    assert "table_numeric" in str(loaded)
    texts = load(BY_MATLAB / "v7_string.mat")
    assert (type(texts.string_scalar), texts.string_scalar) == (str, "Hello")
    assert texts.string_array.tolist() == [["Apple", "Banana", "Cherry"], ["Date", "Fig", "Grapes"]]


@both_versions
def test_objects_wherever_they_are(version, saved):
    import pandas as pd

    sizes = pd.Categorical(["big", None, "small"], ["small", "big"], ordered=True)
    table = pd.DataFrame({"nbytes": [1.5, 2, np.nan], "size": sizes})
    table["name"] = objects(*(np.array([name]) for name in ("oak", "élm", "ash")))
    day = np.array([["2021-01-03"]], "datetime64[ns]")
    inner = {"names": strings(["a", np.nan, "ccc"]), "one": strings(["é"]), "day": day}
    loaded = load(saved(version, table=table, sizes=sizes, inner=inner, x=np.eye(2)))
    pd.testing.assert_frame_equal(loaded.table, table.assign(name=["oak", "élm", "ash"]))
    pd.testing.assert_extension_array_equal(loaded.sizes, sizes)
    assert (loaded.inner.names.tolist(), loaded.inner.one, loaded.inner.day) == (
        ["a", "", "ccc"],
        "é",
        day[0, 0],
    )
    assert loaded.x.tolist() == [[1, 0], [0, 1]]


def test_objects_in_a_gzipped_file(saved, written):
    assert load(written(gzip.compress(saved("v7", s=strings(["a"])).read_bytes()))) == {"s": "a"}


def test_rarer_values_of_version_7_3(saved):
    import h5py

    thin = sparse.csc_array(np.array([[0, 1j], [2, 0]]))
    wide = {f"field{place}": float(place) for place in range(600)}
    variables = {"thin": thin, "mask": thin != 0, "single": np.complex64([1j, 2]), "wide": wide}
    path = saved(
        "v7.3", **variables, nested=objects(objects(7.0)), partial={"a": 1.0, "b": 2.0}, odd={"a": 1.0}
    )
    with h5py.File(path, "a") as file:
        file["single"].attrs["MATLAB_class"] = np.bytes_("single")
        del file["partial/b"]
        file["odd/unlisted"] = file["odd/a"]
    with pytest.warns(OctstatsWarning, match="odd is left out: it is a MATLAB struct, which mat-io cannot"):
        loaded = load(path)
    assert loaded == variables | {"nested": objects(objects(7.0)), "partial": {"a": 1, "b": np.empty((0, 0))}}
    assert (loaded.single.dtype, loaded.mask.dtype) == (np.complex64, bool)


def test_the_parts_of_a_sparse_matrix_are_checked(written, matio):
    import h5py

    path = written((FILES / "some-v7.3.mat").read_bytes())
    with h5py.File(path, "a") as file:
        file["thin/ir"][0] = 10**6
    assert_refused(lambda: load(path, "thin"), ValueError, "load", "do not fit its size")
    with h5py.File(path, "a") as file:
        del file["thin/ir"]
        file.create_dataset("thin/ir", (3,), "u8", external=[(path.with_name("raw"), 0, 24)])
    assert_refused(lambda: load(path, "thin"), ValueError, "load", "in another file")


@both_versions
def test_a_shared_object_counts_each_time(version, saved, matio, monkeypatch):
    text = stored_object(matio, "string", any=np.uint64([[1, 2, 1, 1, 40_000, *[97] * 10_000]]))
    path = saved(version, bad=stored_object(matio, "table", data=objects(*[text] * 50)))
    monkeypatch.setattr(values, "MOST_UNPACKED_BYTES", 10**6)
    assert_refused(lambda: load(path), ValueError, "load", "unpacks to more than the limit")


@both_versions
def test_nothing_is_executed(version, saved, matio, tmp_path):
    """Text that would be code stays text, and no class is made or looked up by a name in the file."""
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    path = saved(version, a=stored_object(matio, "os.system", command=code), b=strings([code]))
    with pytest.warns(OctstatsWarning, match="a is left out: it is a MATLAB os.system, which Python cannot"):
        assert load(path) == {"b": code}
    script = (
        "import sys, octstats; load = lambda: octstats.load(sys.argv[1], 'b'); load(); events = set();"
        "sys.addaudithook(lambda event, _: events.add(event.partition('.')[0])); load();"
        "print(events & {'exec', 'compile', 'import', 'pickle', 'marshal', 'subprocess', 'ctypes'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "set()\n"
    assert not (tmp_path / "ran").exists()


def bad_object(matio, name):
    def record(**fields):
        return np.array([[tuple(fields.values())]], [(field, object) for field in fields])

    if name == "wide":
        return stored_object(matio, "table", data=objects(np.empty((0, 10**8))))
    if name == "hollow":
        return stored_object(matio, "categorical", categoryNames=np.empty((0, 10**7), object))
    if name == "uneven":
        return stored_object(matio, "table", data=objects(np.zeros((10**5, 1)), np.zeros((1, 10**4))))
    if name == "long":
        return stored_object(matio, "timetable", any=record(data=np.empty((0, 0), object), numRows=1e10))
    deep = strings(["a"])
    for _ in range(65):
        deep = stored_object(matio, "table", data=objects(deep))
    return deep


@both_versions
@pytest.mark.parametrize("name", ["wide", "hollow", "uneven", "long", "deep"])
def test_objects_are_held_to_the_limits(version, name, saved, matio):
    path = saved(version, bad=bad_object(matio, name), x=1.0)
    tracemalloc.start()
    assert_refused(
        lambda: load(path), ValueError, "load", "limit of " + ("64" if name == "deep" else "256 MiB")
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**7
    assert load(path, "x") == {"x": 1}


@both_versions
@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        ("datetime", {"data": np.array([[-1e14]])}),
        ("string", {"any": np.uint64([[1, 2, 1, 3, 4, 2**63 - 4, 4, 97]])}),
        ("table", {"data": 1.0}),
    ],
)
def test_an_object_that_would_be_misread_is_left_out(version, kind, properties, saved, matio):
    path = saved(version, bad=stored_object(matio, kind, **properties), x=1.0)
    with pytest.warns(OctstatsWarning, match=f"bad is left out: it is a MATLAB {kind}, which mat-io cannot"):
        assert load(path) == {"x": 1}


@pytest.mark.parametrize("absent", ["matio", "pandas"])
def test_without_the_extra(absent, written, monkeypatch):
    monkeypatch.setitem(sys.modules, absent, None)
    with pytest.raises(ImportError, match=r'^load: needs (matio|pandas); run `pip install "\.\[mat73\]"`'):
        load(FILES / "some-v7.3.mat")
    reference = array(6, (1, 1), b"", ONE)
    kinds = (b"table", b"string", b"table", b"Own")
    items = [array(17, (), b"", element(1, b"MCOS"), element(1, kind), reference) for kind in kinds]
    with pytest.warns(OctstatsWarning) as caught:
        assert load(written(mat5(array(1, (4, 1), b"c", *items)))).c.tolist() == [None] * 4
    assert str(caught[0].message).endswith(
        'a MATLAB table and a MATLAB string, which needs mat-io (run `pip install ".[mat73]"` in your '
        "clone of octstats), and a MATLAB Own, which Python cannot represent"
    )


def test_the_options_of_pandas_stay_as_they_were(matio):
    script = (
        "import sys, pandas, octstats; pandas.options.future.infer_string = False;"
        "octstats.load(sys.argv[1], 'row'); print(pandas.options.future.infer_string)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, FILES / "some-v7.3.mat"], text=True)
    assert output == "False\n"
