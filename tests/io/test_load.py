import gzip
import struct
import tracemalloc
import warnings
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import io, sparse

from octstats import OctstatsWarning, Struct, load
from tests.recorded import FIXTURES

FILES = FIXTURES / "files"


def objects(*items, shape=-1):
    return np.fromiter(items, object, len(items)).reshape(shape, order="F")


CUBE = np.arange(1.0, 25).reshape((2, 3, 4), order="F")
THIN = sparse.csc_array(([1.5, -2, 3], ([0, 2, 1], [0, 0, 3])), shape=(3, 4))
# What make_files.m assigns, written out again.
EXPECTED = {
    "number": 2.5, "row": np.array([1.0, 2, 3]), "column": np.array([1.5, -2, 1e-300]),
    "matrix": np.array([[1, 2, 3], [4, 5, np.pi]]), "cube": CUBE, "nothing": np.empty((0, 0)),
    "no_rows": np.empty((0, 3)), "special": np.array([np.nan, np.nan, np.inf, -np.inf]),
    "complex_number": 1 - 2j, "complex_matrix": np.array([[1 + 2j, 3], [complex(np.nan, 1), -4j]]),
    "complex_cube": CUBE * 1j, "single_number": 1.5, "single_matrix": np.float32([[1, 2], [3, 0.1]]),
    "single_complex": np.complex64([1 + 2j, 3]), "i8": np.int8([-128, 127]),
    "u8": np.uint8([[1, 2], [3, 255]]), "i16": -5, "u16": np.uint16([65535, 1]), "i32": np.int32(CUBE),
    "u32": np.uint32([2**32 - 1, 0]), "i64": np.int64([-(2**63), 2**63 - 1]),
    "u64": np.array([2**64 - 1, 1], np.uint64), "truth": True, "mask": np.array([True, False, True]),
    "masks": np.eye(2, dtype=bool), "range": np.arange(1.0, 6), "steps": np.array([0, 0.1, 0.2, 0.3]),
    "down": np.array([5.0, 3, 1]), "no_range": np.empty(0), "diagonal": 2 * np.eye(2, 3),
    "complex_diagonal": np.diag([1j, 2]), "single_diagonal": np.eye(2, dtype=np.float32),
    "permutation": np.eye(3)[:, [1, 2, 0]], "row_permutation": np.eye(3)[[1, 2, 0]], "thin": THIN,
    "complex_thin": THIN * 1j, "no_entries": sparse.csc_array((2, 3)), "text": "two words",
    "quoted": "it's", "lines": "one\n# name: two\n", "no_text": "", "accents": "café ñ", "emoji": "a😀",
    "names": np.array(["setosa", "versicolor"]), "accented_names": np.array(["é", "ab"]),
    "labels": np.array(["oak", "élm", ""]),
    "mixed": objects(1.0, np.array([1.0, 2, 3]), "a", objects(True), shape=(2, 2)),
    "no_cells": np.empty((0, 0), object), "one_cell": objects(7.0),
    "cell_cube": CUBE[:, :2, :2].astype(object), "no_fields": Struct(), "everywhere": np.array([7.0, 8]),
    "record": Struct(a=1.0, inner=Struct(name="x", values=np.array([[1.0, 2], [3, 4]]))),
    "records": objects(*(Struct(id=i + 1.0, name=name) for i, name in enumerate(["a", "bb", "ccc"]))),
}  # fmt: skip


def assert_as_expected(loaded):
    for name in loaded:
        value, expected = loaded[name], EXPECTED[name]
        assert (type(value), getattr(value, "dtype", None)) == (
            type(expected),
            getattr(expected, "dtype", None),
        ), name
        assert Struct(value=value) == Struct(value=expected), name
        assert not isinstance(value, np.ndarray) or value.flags.writeable


@pytest.mark.parametrize("kind", ["text", "binary", "v6", "v7", "zip", "binary-zip"])
def test_every_format_gives_the_same_variables(kind):
    loaded = load(FILES / f"all-{kind}")
    assert set(loaded) == set(EXPECTED)
    assert_as_expected(loaded)
    assert list(load(FILES / f"all-{kind}.mat", "row", "number")) == ["row", "number"]


@pytest.mark.parametrize("kind", ["text", "binary", "v7"])
def test_rarer_types(kind):
    expected = Struct(thin_mask=THIN > 0, found=np.array([2, 3]), one_range=3, letters=np.full((2, 2), "ab"))
    assert load(FILES / f"rare-{kind}") == expected


def test_version_4_and_single_precision_storage():
    loaded = load(FILES / "some-v4")
    assert len(loaded) == 5
    assert_as_expected(loaded)
    assert_array_equal(load(FILES / "some-float-binary").matrix, np.float32(EXPECTED["matrix"]))


def test_ranges_end_where_octaves_do():
    extra = load(FIXTURES / "extra.mat")
    assert Struct(rows=extra.ranges) == Struct(rows=extra.written)


def test_files_that_scipy_writes(tmp_path):
    variables = {
        name: EXPECTED[name] for name in ("accents", "names", "mask", "thin", "record", "single_complex")
    }
    io.savemat(tmp_path / "a.mat", variables, do_compression=True)
    assert load(tmp_path / "a") == variables


def test_octave_text_after_a_windows_editor(written):
    content = b"\xef\xbb\xbf" + (FILES / "all-text.mat").read_bytes().replace(b"\n", b"\r\n")
    assert load(written(content)) == EXPECTED


@pytest.mark.parametrize("kind", ["text", "binary"])
def test_functions_hide_nothing(kind):
    path = FILES / f"handles-{kind}.mat"
    with pytest.warns(OctstatsWarning, match="^load: .*Python cannot represent") as caught:
        assert load(path) == Struct(before=1, holder=objects(1, None, 3), after=np.array([2, 3]))
    assert len(caught) == 6
    assert load(path, "after").after.tolist() == [2, 3]
    with pytest.raises(ValueError, match="^load: plain in .* is a function handle"):
        load(path, "plain")


def mat5(*elements):
    return b"MATLAB 5.0".ljust(124) + b"\x00\x01IM" + b"".join(elements)


def element(kind, body):
    return struct.pack("<II", kind, len(body)) + body + bytes(0 if kind == 15 else -len(body) % 8)


def array(kind, shape, name, *parts):
    sizes = element(5, struct.pack(f"<{len(shape)}i", *shape)) if shape else b""
    return element(14, element(6, struct.pack("<II", kind, 0)) + sizes + element(1, name) + b"".join(parts))


ONE = element(9, struct.pack("<d", 1))
SCALAR = "# name: x\n# type: scalar\n1\n\n\n"


def test_a_matlab_table_hides_nothing(written):
    table = array(17, (), b"t", element(1, b"MCOS"), element(1, b"table"), array(6, (1, 1), b"", ONE))
    with pytest.warns(OctstatsWarning, match="t is left out: it is a MATLAB table, which"):
        assert load(written(mat5(table, array(6, (1, 1), b"x", ONE), array(6, (1, 1), b"", ONE)))) == {"x": 1}


def test_an_unknown_type(written):
    with pytest.warns(OctstatsWarning, match="it is a novelty"):
        assert load(written("# name: n\n# type: novelty\n# size: 2\n1 2\n\n\n" + SCALAR)) == {"x": 1}
    path = written(SCALAR + "# name: n\n# type: novelty\n" + SCALAR)
    assert load(path, "x") == {"x": 1}
    with pytest.raises(ValueError, match="unknown type 'novelty'"):
        load(path)


def text_variable(kind, *lines):
    return "\n".join(["# name: x", f"# type: {kind}", *lines, ""])


def binary_variable(kind, *integers, rest=b""):
    head = b"Octave-1-L\0\1\0\0\0x\0\0\0\0\0\xff" + struct.pack("<i", len(kind)) + kind
    return head + struct.pack(f"<{len(integers)}i", *integers) + rest


BILLION = 10**9
DAMAGED = [
    (text_variable("matrix", f"# rows: {BILLION}", "# columns: 9", "1 2"), "9000000000 numbers for x, not 2"),
    (text_variable("matrix", "# rows: -1"), "a count after 'rows:'"),
    (text_variable("matrix", "# rows: 1", "1"), "'# columns:'"),
    (text_variable("matrix", "# ndims: 2", "1 -1"), "is no size"),
    (text_variable("int8 scalar", "300"), "only int8 numbers"),
    (text_variable("scalar", "3.14")[:-1], "the end of a line"),
    (text_variable("cell", f"# rows: {BILLION}", f"# columns: {BILLION // 100}"), "'# name:'"),
    (text_variable("cell", "# rows: 1", "# columns: 1") * 100, "nested deeper than the limit of 64"),
    (text_variable("string", "# elements: 1", f"# length: {BILLION}", "a"), "less than x claims"),
    (text_variable("string", "# elements: 1", "# length: 1", "ab"), "a string of 1 bytes"),
    (
        text_variable("string", "# elements: 2", "# length: 1", "a", "# length: 2", "ab"),
        "strings of one length",
    ),
    (text_variable("string", "# ndims: 2", f"{BILLION} 0", ""), "expand past the limit of 256 MiB"),
    (text_variable("double_range", "# base, limit, increment", "1 Inf 1"), "expand past the limit"),
    (text_variable("struct", "# ndims: 2", f"1 {BILLION}", "# length: 0"), "expand past the limit"),
    (text_variable("struct", "# ndims: 2", "1 1", "# length: 1") + SCALAR, "is no cell"),
    (
        text_variable("struct", "# length: 1") + text_variable("cell", "# rows: 0", "# columns: 0"),
        "differ in size",
    ),
    (
        text_variable("sparse matrix", "# nnz: 0", "# rows: 1", f"# columns: {BILLION}"),
        "expand past the limit",
    ),
    (text_variable("sparse matrix", "# nnz: 1", "# rows: 1", "# columns: 1", "2 1 1"), "within the size"),
    (
        text_variable("sparse matrix", "# nnz: 2", "# rows: 1", "# columns: 2", "1 2 1", "1 1 1"),
        "out of order",
    ),
    (text_variable("permutation matrix", "# size: 2", "# orient: c", "1", "1"), "no permutation"),
    (text_variable("permutation matrix", "# size: 2", "1", "2"), "'# orient:'"),
    (binary_variable(b"matrix", -2, BILLION, 9, rest=b"\7"), "less than x claims"),
    (binary_variable(b"matrix", -2, 1, 1, rest=b"\77"), "of no known kind"),
    (binary_variable(b"scalar struct", -1), "less than x claims"),
    (binary_variable(b"sparse bool matrix", -2, 1, 1, 1, 0, 1, 5, rest=b"\1"), "do not fit its size"),
    (binary_variable(b"scalar").replace(b"\xff", b"\1"), "has no type"),
    (mat5(array(6, (BILLION, 9), b"x", ONE)), "holds 1 numbers"),
    (mat5(array(1, (BILLION, 1), b"x")), "less than it claims"),
    (mat5(array(6, (1, 1), b"x", element(99, bytes(8)))), "99 is no type of number"),
    (mat5(array(99, (1, 1), b"x")), "99 is no class"),
    (mat5(array(5, (1, 1), b"x", ONE, ONE, ONE)), "are not whole numbers"),
    (mat5(array(8, (1, 1), b"x", ONE)), "integers holds fractions"),
    (mat5(ONE), "expected an array"),
    (mat5(element(15, zlib.compress(struct.pack("<II", 14, 2**32 - 8)))), "limit of 2 GiB"),
    (
        mat5(element(15, zlib.compress(array(6, (1, 1), b"x", ONE) + bytes(10**7)))),
        "not of the size that it claims",
    ),
    (struct.pack("<5i", 0, BILLION, 9, 0, 2) + b"x\0" + bytes(8), "damaged"),
    (b"MATLAB 5.0 MAT-file", "in its header"),
    (gzip.compress(bytes(10**7)), "no MAT file"),
    ((FILES / "some-hdf5.mat").read_bytes(), "save it again with -v7"),
    (b"", "no numbers"),
]


@pytest.mark.parametrize(("content", "cause"), DAMAGED, ids=[cause for _, cause in DAMAGED])
def test_damage_is_named_without_a_large_allocation(content, cause, written):
    load(FILES / "all-v7")
    path = written(content)
    tracemalloc.start()
    with pytest.raises(ValueError, match=r"^load: cannot read .*data\.mat: ") as caught:
        load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cause in str(caught.value)
    assert peak < 10**7


@pytest.mark.parametrize("name", ["all-text", "all-binary", "all-v6", "all-v7", "all-zip", "some-v4"])
def test_a_cut_file_never_gives_a_wrong_value_and_a_mangled_one_only_value_errors(name, written, random):
    content = (FILES / f"{name}.mat").read_bytes()
    for place in random.integers(1, len(content), 120):
        mangled = content[:place] + random.bytes(1) + content[place + 1 :]
        for damaged in (content[:place], mangled):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", OctstatsWarning)
                try:
                    loaded = load(written(damaged))
                except ValueError as error:
                    assert "data.mat" in str(error)  # noqa: PT017
                    continue
            if damaged is not mangled:
                assert_as_expected(loaded)


def test_bundled_data():
    hald, iris = load("hald"), load("fisheriris.mat")
    assert_array_equal(hald.hald, np.column_stack([hald.ingredients, hald["heat"]]))
    assert "Woods, Steinour and Starke" in hald.Description
    assert iris.meas.sum(axis=0) == pytest.approx([876.5, 458.6, 563.7, 179.9])
    assert iris.species[::50].tolist() == ["setosa", "versicolor", "virginica"]
    hald.heat[:] = 0
    assert load("hald").heat[0] == hald.hald[0, 4] == 78.5


def test_ionosphere():
    data = load("ionosphere")
    assert data.X.shape == (351, 34)
    assert data.X[0, :3].tolist() == [1, 0, 0.99539]
    assert [list(data.Y).count(label) for label in "gb"] == [225, 126]
    assert "Sigillito" in data.Description


@pytest.mark.parametrize(("name", "rows", "gaps"), [("carsmall", 100, [6, 1]), ("carbig", 406, [8, 6])])
def test_cars(name, rows, gaps):
    cars = load(name)
    assert {cars[variable].shape for variable in cars} == {(rows,)}
    assert [np.isnan(cars.MPG).sum(), np.isnan(cars.Horsepower).sum()] == gaps
    assert (cars.Model[0], cars.Origin[10], cars.Weight[0]) == ("chevrolet chevelle malibu", "France", 3504)
    assert cars.Cylinders.dtype == float


def test_a_file_wins_over_bundled_data(tmp_path, monkeypatch):
    (tmp_path / "hald.mat").write_text(SCALAR)
    monkeypatch.chdir(tmp_path)
    assert load("hald") == {"x": 1}


@pytest.mark.parametrize("kind", ["text", "binary", "v6", "v7"])
def test_labels_among_other_items(kind):
    labels = ["", "a", "ab", "abc", "abcd", "abcde", "café", "two\nlines", " ends ", "#", "abcdefgh", "z"]
    assert load(FILES / f"labels-{kind}") == Struct(
        labels=np.array(labels),
        between=objects("a", "bb", 1.0, "c", objects("d", 2.0), "e", np.array(["f", "g"]), "h"),
        last="after",
    )


@pytest.mark.parametrize("kind", ["text", "binary", "v6"])
def test_a_file_cut_within_its_labels(kind, written):
    content = (FILES / f"labels-{kind}.mat").read_bytes()
    last = max(content.find("abcdefgh".encode(encoding)) for encoding in ("utf-8", "utf-16-le"))
    for end in range(last - 300, last + 8):
        with pytest.raises(ValueError, match="truncated or damaged"):
            load(written(content[:end]))


@pytest.mark.parametrize("kind", ["text", "v6"])
def test_a_label_counts_as_a_level_of_nesting(kind, written):
    def nested(levels):
        if kind == "text":
            cell = "# name: <cell-element>\n# type: cell\n# rows: 1\n# columns: 1\n"
            return cell * levels + "# name: <cell-element>\n# type: string\n# elements: 1\n# length: 1\na\n"
        content = array(4, (1, 1), b"", element(16, b"a"))
        for _ in range(levels - 1):
            content = array(1, (1, 1), b"", content)
        return mat5(array(1, (1, 1), b"x", content))

    assert len(load(written(nested(64)))) == 1
    with pytest.raises(ValueError, match="limit of 64"):
        load(written(nested(65)))


@pytest.mark.parametrize("distinct", [3, 1500])
def test_a_cell_whose_labels_repeat(distinct, random, tmp_path):
    from scipy.io import savemat

    labels = [f"n{number}" for number in random.integers(distinct, size=3000) ** 5]
    savemat(tmp_path / "v6.mat", {"c": np.array([*labels, 1.5], object), "after": 2.0})
    found = load(tmp_path / "v6.mat")
    assert (found.c.tolist(), found.after) == ([*labels, 1.5], 2)
    item = "# name: <cell-element>\n# type: string\n# elements: 1\n# length: {}\n{}\n\n\n"
    head = "# name: c\n# type: cell\n# rows: 3000\n# columns: 1\n"
    (tmp_path / "text.mat").write_text(head + "".join(item.format(len(label), label) for label in labels))
    assert load(tmp_path / "text.mat").c.tolist() == labels
