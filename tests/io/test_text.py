"""load of text, readmatrix and readtable, which must agree wherever a file holds only numbers."""

import gzip
import subprocess
import sys

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_array_equal

from octstats import OctstatsWarning, load, matlab, readmatrix, readtable
from tests.recorded import FIXTURES
from tests.refusals import assert_refused

TEXT = FIXTURES / "files" / "text"


def table_values(path, *options):
    pytest.importorskip("pandas")
    return readtable(path, *options).to_numpy(float).squeeze()


every_reader = pytest.mark.parametrize("read", [load, readmatrix, table_values])
with_options = pytest.mark.parametrize("read", [readmatrix, table_values])


@every_reader
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pandas_empty_column.tsv", [[1.5, nan, 2], [3.5, nan, 4]]),
        ("pandas_empty_row.csv", [[1.5, 2], [nan, nan], [3.5, 4]]),
        ("pandas_one_column_missing.csv", [1.5, nan, 3.5]),
        ("de_error.csv", [[1, 2], [nan, 4], [5, 6]]),
        ("msvc_nan.txt", [[1.5, 2], [3.5, nan], [4.5, -inf], [5.5, nan]]),
        ("header.csv", [[7, 26.5], [1, 29.25]]),
        ("empty_field.csv", [[7, nan, 3], [1, 2, 3]]),
        ("semi_dec.csv", [[1.5, 2.5], [3.5, 4.5]]),
        ("utf16.txt", [[1, 2], [3, 4]]),
        ("bool.csv", [[1.5, 1], [2.5, 0]]),
        ("tab_space_100.txt", [[1, 5, 100], [2, 6, 200]]),
    ],
)
def test_files_that_people_have(read, name, expected):
    assert_array_equal(read(TEXT / name), np.array(expected, float), strict=True)


@pytest.mark.parametrize("read", [load, readmatrix])
@pytest.mark.parametrize(
    ("name", "label"), [("iris.data", "Iris-setosa"), ("percent_with_space.csv", "12 %")]
)
def test_labels_point_to_readtable(read, name, label):
    cause = f"line 1: {label!r} is a label, not a number; readtable reads labels"
    assert_refused(lambda: read(TEXT / name), ValueError, read.__name__, cause)


@every_reader
@pytest.mark.parametrize(
    "content",
    [
        "1 2.5 -3\n4 5 6e1",
        "\ufeff1,2.5,-3\r\n4,5,60\r\n",
        "1;2.5;-3\r4;5;60\r",
        "1|2.5|-3\n4|5|60\n",
        "1\t2.5\t-3\t\n4\t5\t60\t\n",
        "1,2.5,-3,\n4,5,60\n",
        "\t1\t\t2.5 -3\n  4\t5\t60",
        "1\t\t2.5\t-3\n4\t5\t60",
        "1 2.5 -3;\n4 5 60;\n",
        "1, 2.5, \u22123;\n4, 5, 6D1\n",
        '"1","2.5","-3"\n"4","5","60"\n',
        "1\t2,5\t-3\n4\t5\t60\n",
        "sep=;\n1;2,5;-3\n4;5;60\n",
        "a,b,c\n\n1,2.5,-3\n   \n% checked twice, by hand\n4,5,60\n\n",
        "Report,,\n,,\na,b,c\n1,2.5,-3\n4,5,60\n",
        "Results of May 2020\n1 2.5 -3\n4 5 60\n",
        "Report,,\n,,\n1,2.5,-3\n4,5,60\n",
        "Report\n1,2.5,-3\n4,5,60\n",
        "Exported:,today\nweight, kg;b;c\n1;2,5;-3\n4;5;60\n",
        "first one\tb\tc\n1\t2.5\t-3\n4\t5\t60\n",
        "# a, b; c in 5%\n####\n1,2.5,-3\n4,5,60\n",
        "\ufeffé,b,c\n1,2.5,-3\n4,5,60\n".encode("utf-16-be"),
        gzip.compress(b"1 2.5 -3\n4 5 60\n"),
    ],
)
def test_every_spelling_gives_the_clean_result(read, content, written):
    assert read(written(content)).tolist() == [[1, 2.5, -3], [4, 5, 60]]


@pytest.mark.parametrize(
    "content",
    [
        "% a, b\n\n1, 2.5, -3, # first\n  +4 , 5., 6D1, % second\n\n",
        "#7,8,9\n1,2.5,-3% see Smith, 2001\n%7,8,9\n4,5,60 # 2019\n",
        "#NOTE 5 6\n1 2.5 -3 #first\n4 5 60\n",
    ],
)
def test_comments_among_numbers(content, written):
    assert load(written(content)).tolist() == [[1, 2.5, -3], [4, 5, 60]]


@every_reader
@pytest.mark.parametrize(
    "gap", ["", '""', "NA", "n/a", "?", "#N/A", "#DIV/0!", "#¿NOMBRE?", "#ЗНАЧ!", "-1.#IND00"]
)
@pytest.mark.parametrize("mark", ",;\t")
def test_a_gap_is_nan_wherever_it_is(read, gap, mark, written):
    rows = [[gap, "2", "3"], ["4", gap, "6"], ["7", "8", gap]]
    path = written("".join(mark.join(row) + "\n" for row in rows))
    assert_array_equal(read(path), [[nan, 2, 3], [4, nan, 6], [7, 8, nan]])


@every_reader
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("\t1\t2\n\t3\t4\n", [[nan, 1, 2], [nan, 3, 4]]),
        (",\n1,2\n", [[nan, nan], [1, 2]]),
        ("1\t2\n\t\n3\t4\n", [[1, 2], [nan, nan], [3, 4]]),
        ("a,b\n1,\n2,\n", [[1, nan], [2, nan]]),
        ("a,b\nNA,NA\n1,2\n", [[nan, nan], [1, 2]]),
        ('1\n#N/A\n3\n""\n', [1, nan, 3, nan]),
        ("NA\nNaN\n-Inf\n", [nan, nan, -inf]),
        ("1,2\n3,40\n", [[1, 2], [3, 40]]),
        ("month,day\n2,05\n3,10\n", [[2, 5], [3, 10]]),
        ("1,\n" * 200 + "1,2\n", [[1, nan]] * 200 + [[1, 2]]),
        ("1;2\n" * 200 + "1;2,5\n", [[1, 2]] * 200 + [[1, 2.5]]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_nothing_is_lost(read, content, expected, written):
    assert_array_equal(read(written(content)), expected)


@every_reader
@pytest.mark.parametrize(
    ("content", "expected", "warning"),
    [
        ("1;2\n3;4\n;\n;\n", [[1, 2], [3, 4]], "line 3 holds only delimiters"),
        ("a,b\n1\n3,4\n5,6\n", [[1, nan], [3, 4], [5, 6]], "line 2 is short of fields"),
        ("1\n\n3\n", [1, 3], "a blank line is skipped"),
    ],
)
def test_what_may_be_a_loss_is_told(read, content, expected, warning, written):
    with pytest.warns(OctstatsWarning, match=warning):
        assert_array_equal(read(written(content)), expected)


@with_options
@pytest.mark.parametrize(
    ("content", "cause", "options", "expected"),
    [
        ("1,5 2,5\n", "line 1: '1,5 2,5' may have a decimal comma", ("DecimalSeparator", ","), [1.5, 2.5]),
        ("1,5\n" * 200 + "2,05\n", "line 201: '2,05'", ("DecimalSeparator", ","), [1.5] * 200 + [2.05]),
        ("1,5\n2,05\n", "decimal comma", ("Delimiter", "comma"), [[1, 5], [2, 5]]),
        ("1,5\n2\n3,5\n", "line 2 has 1 fields but line 1 has 2", ("DecimalSeparator", ","), [1.5, 2, 3.5]),
        ("kg\n1,5\n2,5\n", "line 1 has 1 names", ("DecimalSeparator", ","), [1.5, 2.5]),
        ('1,"2,5"\n', "'2,5' may have a decimal comma", ("DecimalSeparator", ","), [1, 2.5]),
        ("1\t2,500\n", "'2,500' may have", ("ThousandsSeparator", ","), [1, 2500]),
        ("1.234;2,5\n", "'1.234' may have", ("ThousandsSeparator", "."), [1234, 2.5]),
        ("1 234;5\n", "'1 234' may have", ("ThousandsSeparator", " "), [1234, 5]),
        ("a,b\nkg,m\n1,2\n", "line 1 or line 2 may name the columns", ("NumHeaderLines", 1), [1, 2]),
        ("id,2019\n1,2\n3,4\n", "'id'", ("HeaderLines", 1), [[1, 2], [3, 4]]),
        ("a,b\n1,2,3\n", "line 1 has 2 names but the rows have 3", ("NumHeaderLines", 1), [1, 2, 3]),
        ("1,-\n3,4\n", "'-'", ("TreatAsMissing", ["-", "3"]), [[1, nan], [nan, 4]]),
        (b"caf\xe9,b\n1,2\n", "caf.xe9.* is not utf-8", ("Encoding", "windows-1252"), [1, 2]),
        ("1,2\n".encode("utf-16-le"), "UTF-16", ("Encoding", "utf-16-le"), [1, 2]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_refusal_names_the_option_that_settles_it(read, content, cause, options, expected, written):
    path = written(content)
    with pytest.raises(ValueError, match=f"cannot read .*{cause}.*{options[0]}"):
        read(path)
    assert_array_equal(read(path, *options), expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1 2\n3\n", "line 1: '1 2' is several numbers"),
        ("1 2\n3, 4\n", "line 1 has 1 fields"),
        ("1,2\n3,4,5\n6,7,8\n", "line 1 has 2 fields but line 2 has 3"),
        (
            "1 2\n3 x\n",
            "line 2: 'x' is not a number; if it marks a gap, give 'TreatAsMissing' (with readmatrix)",
        ),
        ("1,2\n3,1_0\n", "line 2: '1_0' is not"),
        ("1,2\n3,4kg\n", "line 2: '4kg' is not"),
        ("5%\n6\n", "line 1: '5%' is not"),
        ("1 12 % 3\n2 15 % 4\n", "'%' is a label"),
        ("1;12 % fat;3\n2;15 % fat;4\n", "'12 % fat' is a label"),
        ("1;2\n#SAKNAS;4\n", "line 2: '#SAKNAS' is not"),
        ("a,b\n", "no numbers"),
        ("# only this\n", "no numbers"),
    ],
)
def test_text_that_is_no_matrix(content, cause, written):
    assert_refused(lambda: load(written(content)), ValueError, "load", cause)


@with_options
def test_what_is_written_comes_back(read, written, random):
    for _ in range(150):
        matrix = random.normal(size=random.integers(2, 6, 2)).round(3) * 10.0 ** random.integers(-9, 9)
        matrix[:-1][random.random(matrix[:-1].shape) < random.choice([0, 0.3])] = nan
        matrix[np.isnan(matrix).all(axis=1), -1] = 0
        mark, point = [",.", ";.", ";,", "\t.", " ."][random.integers(5)]
        gap = random.choice(["NaN", "?", "#N/A"] + [""] * (mark != " "))
        rows = [[gap if np.isnan(x) else repr(x).replace(".", point) for x in row] for row in matrix.tolist()]
        above = [[], [["x"] * len(rows[0])], [["Title"], [], ["x"] * len(rows[0])]][random.integers(3)]
        text = str(random.choice(["\n", "\r\n", "\r"])).join(mark.join(row) for row in above + rows)
        path = written(text.encode(random.choice(["utf-8", "utf-8-sig", "utf-16"])))
        np.testing.assert_allclose(read(path), matrix, rtol=1e-12, err_msg=text)


def test_shapes(written):
    assert type(readmatrix(written("7"))) is float
    assert_array_equal(load(FIXTURES / "files" / "matrix.txt"), [[1, 2, 3], [4, 5, np.pi]])
    assert_refused(lambda: load(written("7"), "x"), ValueError, "load", "so it has no variable 'x'")


def test_matlab_may_shorten_an_option(written):
    assert matlab.readmatrix(written("9\n1:2\n"), "Delim", ":", "NumHead", 1).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("options", "kind", "cause"),
    [
        (("Delimiter", ",,"), ValueError, "Delimiter must be one character"),
        (("Encoding", "hex"), ValueError, "Encoding must be such as"),
        (("TreatAsMissing", -99), TypeError, "TreatAsMissing must be text"),
        (("NumHeaderLines", -1), ValueError, "at least 0"),
        (("DecimalSeparator", ",", "ThousandsSeparator", ","), ValueError, "must differ"),
    ],
)
def test_bad_options(options, kind, cause):
    assert_refused(lambda: readmatrix(TEXT / "header.csv", *options), kind, "readmatrix", cause)


def test_a_missing_file():
    with pytest.raises(FileNotFoundError, match="^readmatrix: there is no file 'absent.csv'"):
        readmatrix("absent.csv")


def test_only_readtable_needs_pandas():
    script = (
        "import sys; sys.modules['pandas'] = None; import octstats as o; path = sys.argv[1];"
        "print(o.load(path).sum(), o.readmatrix(path).sum(), o.csvread(path, 1).sum()); o.readtable(path)"
    )
    done = subprocess.run([sys.executable, "-c", script, TEXT / "header.csv"], capture_output=True, text=True)
    assert done.stdout == "63.75 63.75 63.75\n"
    assert 'ImportError: readtable: needs pandas; run `pip install ".[pandas]"`' in done.stderr


@every_reader
@pytest.mark.parametrize("content", ["a,b\n1,1,\n2,0,\n", "a;b\n1;WAHR\n2;FALSCH\n", "a;b\n1;VRAI\n2;FAUX\n"])
def test_more_of_what_programs_write(read, content, written):
    assert read(written(content)).tolist() == [[1, 1], [2, 0]]


@every_reader
@pytest.mark.parametrize("content", ["a,b\n1,2\n3,4\n\nx,y,z\n" + "1,2,3\n" * 9, "1,2\n3,4\n\x1a"])
def test_rows_of_numbers_are_never_taken_for_a_title(read, content, written):
    with pytest.raises(ValueError, match="fields but line"):
        read(written(content))


@every_reader
@pytest.mark.parametrize("names", ["0,1,2", ",0,1", "2019,2020,2021"])
def test_numbers_that_may_be_names_are_told(read, names, written):
    with pytest.warns(OctstatsWarning, match="line 1 is read as data.*'ReadVariableNames'"):
        assert read(written(names + "\n0,1.5,2\n")).shape == (2, 3)
    assert read(written(names + "\n3,4,5\n")).shape == (2, 3)


@with_options
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("B3:C4", [[1.5, 2], [3, nan]]),
        ("b2:c4", [[1.5, 2], [3, nan]]),
        ([4, 2, 5, 2], [3, 5]),
        ("B4", [[3, nan], [5, 6]]),
        ("B:C", [[1.5, 2], [3, nan], [5, 6]]),
    ],
)
def test_a_range(read, cells, expected, written):
    assert_array_equal(read(written("Title\nn;a;b\nx;1,5;2\ny;3;\nz;5;6\n"), "Range", cells), expected)


def test_load_ignores_a_format(written):
    path = written("1 2\n")
    assert load(path, "-ascii").tolist() == load("-ascii", str(path)).tolist() == [1, 2]
    assert list(load("hald", "-mat", "heat")) == ["heat"]
