"""The expected matrices are those of Octave 10.3."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from octstats import OctstatsWarning, csvread, dlmread
from tests.recorded import FIXTURES
from tests.refusals import assert_refused

UNTIDY = "a,b,c\n1,,3\n4,5\n\n7,x,9,\n"
TIDY = "1 2  3\n4 5 6\n7 8 9\n"


@pytest.mark.parametrize(
    ("content", "arguments", "expected", "first"),
    [
        (UNTIDY, (), [[0, 0, 0], [1, 0, 3], [4, 5, 0], [7, 0, 9]], r"'a' in line 1 \(6 in all\)"),
        (UNTIDY, (1, 0), [[1, 0, 3], [4, 5, 0], [7, 0, 9]], "'' in line 2"),
        (UNTIDY, (1, 1), [[0, 3], [5, 0], [0, 9]], "'' in line 2"),
        (UNTIDY, ([1, 0, 9, 9],), [[1, 0, 3], [4, 5, 0], [7, 0, 9]], "'' in line 2"),
        (UNTIDY, (3, 0), [7, 0, 9], "'x' in line 5"),
        ("1,2,\n3,4,\n,,\n", (), [[1, 2], [3, 4], [0, 0]], "'' in line 3"),
    ],
)
def test_gaps_are_filled_with_a_warning(content, arguments, expected, first, written):
    with pytest.warns(OctstatsWarning, match=f"^csvread: in .*, 0 stands for .* first {first}"):
        assert csvread(written(content), *arguments).tolist() == expected


@pytest.mark.parametrize(
    ("content", "arguments", "expected"),
    [
        (TIDY, (), [[1, 2, 3], [4, 5, 6], [7, 8, 9]]),
        (TIDY, ("", [1, 1, 2, 2]), [[5, 6], [8, 9]]),
        (TIDY, (" ", "A1:B2"), [[1, 2], [4, 5]]),
        (TIDY, (" ", 1, 1, [1, 1, 1, 2]), [5, 6]),
        (TIDY, (" ", [1, 1, np.inf, 1]), [5, 8]),
        ("a,b\n1,x\n2,y\n", (",", [1, 0, 2, 0]), [1, 2]),
        ("NA;NaN\n1;-Inf\n", (";",), [[np.nan, np.nan], [1, -np.inf]]),
        ("1\t\t3\n4\t5\t6\n", ("\\t", "emptyvalue", -1), [[1, -1, 3], [4, 5, 6]]),
        (UNTIDY, (",", 1, 0, "emptyvalue", np.nan), [[1, np.nan, 3], [4, 5, np.nan], [7, np.nan, 9]]),
        (b"caf\xe9\n1,2\n", (",", 1, 0), [1, 2]),
        (UNTIDY, (",", 9, 0), np.empty((0, 0))),
    ],
)
def test_parts_and_fillers(content, arguments, expected, written):
    assert_array_equal(dlmread(written(content), *arguments), np.array(expected, float), strict=True)


def test_the_reader_is_that_of_readmatrix():
    text = FIXTURES / "files" / "text"
    assert csvread(text / "semi_dec.csv").tolist() == [[1.5, 2.5], [3.5, 4.5]]
    assert dlmread(text / "utf16.txt").tolist() == [[1, 2], [3, 4]]
    with pytest.warns(OctstatsWarning, match="'12 %' in line 1"):
        assert dlmread(text / "percent_with_space.csv").tolist() == [[1, 0, 3], [2, 0, 4]]


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        ((",", -1, 0), ValueError, "the row must be at least 0"),
        ((",", [1, 2, 3]), ValueError, "the range must be four numbers"),
        ((",", "B2:A1"), ValueError, "the end of the range must be at least 2"),
        ((1, 0), ValueError, "the delimiter must be one character"),
        ((",", 0, 0, 5), ValueError, "the range must be four numbers"),
        ((",", 0, 0, [], 5), TypeError, "not also 5"),
    ],
)
def test_bad_arguments(arguments, kind, cause, written):
    assert_refused(lambda: dlmread(written(TIDY), *arguments), kind, "dlmread", cause)
