import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from octstats import OctstatsWarning, load, readmatrix, readtable
from tests.recorded import FIXTURES
from tests.refusals import assert_refused

pd = pytest.importorskip("pandas")
TEXT = FIXTURES / "files" / "text"


def columns(frame):
    return {name: [None if pd.isna(value) else value for value in frame[name]] for name in frame}


def test_files_that_people_have():
    assert columns(readtable(TEXT / "header.csv")) == {"age": [7, 1], "weight": [26.5, 29.25]}
    assert list(readtable(TEXT / "header.csv").dtypes) == [float, float]
    assert list(readtable(TEXT / "bool.csv").dtypes) == [float, bool]
    iris = {"Var1": [5.1, 4.9], "Var2": [3.5, 3], "Var3": ["Iris-setosa"] * 2}
    assert columns(readtable(TEXT / "iris.data")) == iris
    percent = {"Var1": [1, 2], "Var2": ["12 %", "15 %"], "Var3": [3, 4]}
    assert columns(readtable(TEXT / "percent_with_space.csv")) == percent


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('a,b\n"x, ""y""\n\nz",1\n w ,2\n', {"a": ['x, "y"\n\nz', "w"], "b": [1, 2]}),
        (
            "a,b\n#1 seed,1\n50 % off,2\n?,3\nNone,4\n",
            {"a": ["#1 seed", "50 % off", None, "None"], "b": [1, 2, 3, 4]},
        ),
        ("#,b\n1,#f00\n", {"#": [1], "b": ["#f00"]}),
        ("# a,b\n1,2\n", {"a": [1], "b": [2]}),
        ("a,b\nx,1\n# a note\ny,2\n", {"a": ["x", "y"], "b": [1, 2]}),
        ("a,b\nx;y,1\nz;w,2\n", {"a": ["x;y", "z;w"], "b": [1, 2]}),
        ("route 66\t1\nroute 1\t2\n", {"Var1": ["route 66", "route 1"], "Var2": [1, 2]}),
        ('a b\n"New York" 1\nBoston 2\n', {"a": ["New York", "Boston"], "b": [1, 2]}),
        ("oak,NA\nelm,2\n", {"Var1": ["oak", "elm"], "Var2": [None, 2]}),
        ("tree,soil\noak,clay\nelm,\n", {"tree": ["oak", "elm"], "soil": ["clay", None]}),
        ("oak\nred elm\noak\n", {"Var1": ["oak", "red elm", "oak"]}),
        ("body weight\n1\n2\n", {"body weight": [1, 2]}),
        (",x,x,x_1,NA\n0,1,2,3,4\n", {"Var1": [0], "x": [1], "x_2": [2], "x_1": [3], "NA": [4]}),
        ("a,b\nTRUE,2021-01-03\n,2021-01-04\n", {"a": [1, None], "b": ["2021-01-03", "2021-01-04"]}),
        ("id,b\n9007199254740993,1\n", {"id": [9007199254740993], "b": [1]}),
        ("a,b\n", {"a": [], "b": []}),
    ],
)
@pytest.mark.parametrize("options", [(), ("TreatAsMissing", "unused")], ids=["by pandas", "by rows"])
def test_labels_and_names(content, expected, options, written):
    assert columns(readtable(written(content), *options)) == expected


def test_a_stray_word_among_numbers_is_kept_and_told(written):
    path = written("a,b\n1,2\nabout 3,4\n05,6\n")
    with pytest.warns(OctstatsWarning, match="^readtable: .*column 1 is kept as text, since 'about 3'"):
        assert columns(readtable(path))["a"] == ["1", "about 3", "05"]


def test_text_far_down_a_long_column_leaves_the_rest_as_written(written):
    with pytest.warns(OctstatsWarning, match="column 1 is kept as text"):
        table = readtable(written(("01" + ",1" * 63 + "\n") * 20_000 + "x" + ",1" * 63))
    assert set(table.Var1) == {"01", "x"}


@pytest.mark.parametrize("content", ["1,2\n3\n4,5\n6,7\n", '"a,b",2\nc\nd,5\ne,7\n', "1 2\n3\n4 5\n6 7\n"])
def test_a_short_row_is_not_padded_unnoticed(content, written):
    assert_refused(lambda: readtable(written(content)), ValueError, "readtable", "line 2 has 1 fields")


def test_an_empty_row_under_a_header_is_spacing(written):
    with pytest.warns(OctstatsWarning, match="line 3 holds only delimiters"):
        table = readtable(written("a,b\n1,2\n,\nNA,NA\n3,4\n"))
    assert columns(table) == {"a": [1, None, 3], "b": [2, None, 4]}


def test_options(written):
    path = written("id,2019,sepal length (cm)\n1,2,3\n")
    assert_refused(lambda: readtable(path), ValueError, "readtable", "give 'ReadVariableNames'")
    assert list(readtable(path, "ReadVariableNames", True)) == ["id", "2019", "sepal length (cm)"]
    modified = readtable(path, read_variable_names=True, variable_naming_rule="modify")
    assert list(modified) == ["id", "x2019", "sepalLength_cm_"]
    assert list(readtable(written("1st,try\n,\na,b\n1,2\n"), "NumHeaderLines", 1)) == ["a", "b"]
    path = written("tree,soil\noak,clay\n")
    assert readtable(path, "ReadVariableNames", False).Var1.tolist() == ["tree", "oak"]
    assert readtable(path, "ReadRowNames", True).to_dict() == {"soil": {"oak": "clay"}}


def test_the_bundled_cars():
    table, cars = readtable("carbig.csv"), load("carbig")
    assert list(table) == list(cars)
    for name in cars:
        assert_array_equal(table[name].tolist(), cars[name])


@pytest.fixture
def workbook(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [[None, "Report"], [], [None, "tree", "height", "old"], [None, "oak, red", 1.5, True]]:
        book.active.append(row)
    book.active.append([None, "élm", "#N/A", False])
    numbers = book.create_sheet("numbers")
    for row in [["a", "b", "c"], [1 / 3, None, 2], [3, None, 4]]:
        numbers.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_spreadsheet(workbook):
    expected = {"tree": ["oak, red", "élm"], "height": [1.5, None], "old": [True, False]}
    assert columns(readtable(workbook)) == expected
    for sheet in (2, "numbers"):
        np.testing.assert_allclose(readmatrix(workbook, "Sheet", sheet), [[1 / 3, np.nan, 2], [3, np.nan, 4]])
    cause = "no sheet 3; 'Sheet' may be 'Sheet', 'numbers'"
    assert_refused(lambda: readtable(workbook, "Sheet", 3), ValueError, "readtable", cause)
    assert_refused(lambda: load(workbook), ValueError, "load", "readtable")


def test_a_damaged_or_vast_spreadsheet(workbook, written):
    assert_refused(
        lambda: readtable(written(workbook.read_bytes()[:999])), ValueError, "readtable", "damaged"
    )
    book = pytest.importorskip("openpyxl").load_workbook(workbook)
    book.active["XFD1000000"] = 1
    book.save(workbook)
    assert_refused(lambda: readtable(workbook), ValueError, "readtable", "limit of 2 GiB")
    with zipfile.ZipFile(workbook, "w") as other:
        other.writestr("notes.txt", "1")
    assert_refused(lambda: readtable(workbook), ValueError, "readtable", "damaged")


@pytest.mark.parametrize(
    ("content", "rows"),
    [('"x" "y"\n"1" 1.5 2\n"2" 2.5 3\n', [1, 2]), ("x\ty\noak\t1.5\t2\nelm\t2.5\t3\n", ["oak", "elm"])],
)
def test_the_row_names_of_r(content, rows, written):
    assert columns(readtable(written(content))) == {"Var1": rows, "x": [1.5, 2.5], "y": [2, 3]}


@pytest.mark.parametrize("notes", ["Source: me\n", "2020-01-01\n", "one\ntwo\nthree\nfour\n"])
def test_notes_below_do_not_make_the_rows_a_title(notes, written):
    path = written("a,b\n" + "oak,2\n" * (4 * notes.count("\n") - 2) + notes)
    with pytest.warns(OctstatsWarning, match="short of fields"):
        assert columns(readtable(path).head(2)) == {"a": ["oak"] * 2, "b": [2, 2]}
    assert columns(readtable(path, "Range", "1:2")) == {"a": ["oak"], "b": [2]}


def test_older_names_of_options(written):
    table = readtable(written("a b,c\n1,x\n"), "PreserveVariableNames", False, "TreatAsEmpty", "x")
    assert columns(table) == {"aB": [1], "c": [None]}


def test_more_of_a_spreadsheet(workbook, written):
    assert columns(readtable(workbook, "Range", "C3:C4")) == {"height": [1.5]}
    book = pytest.importorskip("openpyxl").load_workbook(workbook)
    book.create_sheet("empty")
    marks = book.create_sheet("marks")
    for row in [["a", "b"], ["% fat", "low"], ["# kids", "none"]]:
        marks.append(row)
    book.save(workbook)
    assert columns(readtable(workbook, "Sheet", "marks"))["a"] == ["% fat", "# kids"]
    assert_refused(lambda: readtable(workbook, "Sheet", 3), ValueError, "readtable", "is empty; 'Sheet' may")
    assert_refused(lambda: readtable(written(b"\xd0\xcf\x11\xe0")), ValueError, "readtable", "an .xls file")


@pytest.mark.parametrize("head", ["a,b,c\n", "Title\n\na,b,c\n", '"a\nand more",b,c\n'])
def test_a_table_loses_no_row_under_its_heading_and_can_be_changed(head, tmp_path):
    (path := tmp_path / "table.csv").write_text(head + "1,0.5,TRUE\n2,1.5,FALSE\n3,2.5,TRUE\n")
    table = readtable(path)
    table.iloc[0] = 7, 8, False
    assert table.to_numpy().tolist() == [[7, 8, False], [2, 1.5, False], [3, 2.5, True]]
