import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from octstats._core.design import Design
from octstats._core.errors import BadValue
from octstats._core.formula import name_text, parse_formula, sum_text
from octstats._core.terms import containments, ordered, term_name
from octstats._core.variables import read_variables, split_table
from tests.fuzz_formula import NAMES, PIECES, check


def expanded(right):
    names = ["a", "b", "c", "d", "y"]
    return " ".join(
        term_name(term, names) if term else "1" for term in parse_formula(f"y ~ {right}", names).terms
    )


@pytest.mark.parametrize(
    ("right", "terms"),
    [
        ("1", "1"),
        ("-1", ""),
        ("b + a + a", "1 a b"),
        ("-1 + a", "a"),
        ("a - 1 + 1", "1 a"),
        ("b:a", "1 a:b"),
        ("a*b*c - a:b:c", "1 a b c a:b a:c b:c"),
        ("a*(b + c)", "1 a b c a:b a:c"),
        ("(a + b):(c + d)", "1 a:c a:d b:c b:d"),
        ("a + b:c*d", "1 a d b:c b:c:d"),
        ("a^3", "1 a a^2 a^3"),
        ("a^2 - a", "1 a^2"),
        ("a:a", "1 a^2"),
        ("a^2 + c*b", "1 a b c b:c a^2"),
        ("a:b^2", "1 a:b a:b^2"),
        ("(a + b)^2", "1 a b a:b"),
        ("(a + b + c)^3 - (a + b)", "1 c a:b a:c b:c a:b:c"),
        ("(a*b - a):c", "1 b:c a:b:c"),
        ("\ta\n+`b`", "1 a b"),
    ],
)
def test_expansion(right, terms):
    assert expanded(right) == terms


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("y ~ a + ", "e", "no variable 'e'"),
        ("y ~ ", "a b", "no variable 'a b'"),
        ("y ~ a + ", "* b", "expected a variable"),
        ("y ~ a +", "", "not the end"),
        ("y ", "+ a", "expected '~'"),
        ("y ~ a ", "~ b", "expected an operator"),
        ("y ~ ", "(a + b", "never closed"),
        ("y ~ a", ")", "expected an operator"),
        ("y ~ ", "`a", "backquote"),
        ("y ~ a^", "b", "a whole number"),
        ("y ~ a^", "0", "from 1 to"),
        ("y ~ a^", "9" * 5000, "from 1 to"),
        ("y ~ a + ", "0", "write - 1"),
        ("y ~ a:", "y", "response cannot"),
        ("y ~ ", "log(a)", "calls no functions"),
        ("y ~ ", "__import__('os')", "calls no functions"),
        ("y ~ " + "(" * 50, "(" * 10_000, "nest past the limit of 50"),
        ("y ~ a^20", ":a", "degree passes the limit of 20"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_pointed_at(before, after, cause):
    with pytest.raises(BadValue, match=f"^at character {len(before) + 1} of the formula") as caught:
        parse_formula(before + after, ["a", "b", "y"])
    message, excerpt, pointer = str(caught.value).split("\n")
    assert cause in message
    assert excerpt[pointer.index("^") :] == after[:40]


MANY = [f"x{number}" for number in range(300)]


@pytest.mark.parametrize(
    "right",
    [
        "*".join(MANY[:40]),
        f"({'+'.join(MANY)}):({'+'.join(MANY)})",
        f"({'+'.join(MANY[:40])})^20",
        "+".join(["*".join(MANY[:14])] * 1000),
        "x1+" * 100_000,
    ],
    ids=range(5),
)
def test_limits(right):
    with pytest.raises(BadValue, match="passes the limit of"):
        parse_formula(f"y ~ {right}", [*MANY, "y"])


def test_forty_crossed_columns_are_refused_before_any_product(monkeypatch):
    monkeypatch.setitem(parse_formula.__globals__, "product", None)
    with pytest.raises(BadValue, match="20,000 terms"):
        parse_formula("y ~ " + "*".join(MANY[:40]), [*MANY, "y"])


def test_random_formulas_parse_and_print_or_are_refused(random):
    parsed = sum(check("y ~ " + "".join(random.choice(PIECES, random.integers(1, 9)))) for _ in range(6000))
    assert 100 < parsed < 5000


TERMS = st.lists(st.lists(st.integers(0, 2), max_size=4).map(sorted).map(tuple), max_size=12).map(ordered)


@given(st.lists(st.text(max_size=4), min_size=4, max_size=4, unique=True) | st.just(NAMES[-4:]), TERMS)
def test_any_terms_with_any_names_print_as_a_formula_for_them(names, terms):
    formula = parse_formula(f"{name_text(names[3])} ~ {sum_text(terms, names)}", names)
    assert (formula.response, formula.terms) == (3, terms)


@given(TERMS)
def test_containments(terms):
    powers = [np.bincount(term, minlength=3) if term else np.full(3, -1) for term in terms]
    pairs = [
        (i, j)
        for i, a in enumerate(powers)
        for j, b in enumerate(powers)
        if i != j and terms[i] and (a <= b).all()
    ]
    assert sorted(containments(terms)) == pairs


@pytest.fixture
def table():
    pd = pytest.importorskip("pandas")
    return pd.DataFrame(
        {
            "n": pd.array([2, None, 5, 7], "Int64"),
            "text": ["z", "y", None, "x"],
            "size": pd.Categorical(["big", "small", "big", "mid"], ["none", "small", "mid", "big"]),
            "flag": [True, False, True, True],
        }
    )


def test_design(table):
    variables, coded = read_variables(table, "X")
    design = Design.of(variables, parse_formula("~ flag^2 + text*size + n:size", variables.names).terms)
    nan = np.nan
    expected = {
        "text_y": [0, 1, nan, 0],
        "text_x": [0, 0, nan, 1],
        "size_mid": [0, 0, 0, 1],
        "size_big": [1, 0, 1, 0],
        "flag_1": [1, 0, 1, 1],
        "n:size_mid": [0, nan, 0, 7],
        "n:size_big": [2, nan, 5, 0],
        "text_y:size_mid": [0, 0, nan, 0],
        "text_x:size_mid": [0, 0, nan, 1],
        "text_y:size_big": [0, 0, nan, 0],
        "text_x:size_big": [0, 0, nan, 0],
    }
    assert design.column_names == list(expected)
    assert_array_equal(design.matrix(coded).T, list(expected.values()))
    assert [own.tolist() for own in design.groups] == [[0, 1], [2, 3], [4], [5, 6], [7, 8, 9, 10]]
    assert_array_equal(variables.coded(table.iloc[::-1, ::-1].assign(other="?"), "X"), coded[::-1])
    assert_array_equal(variables.coded(table.iloc[3], "X"), coded[3:])
    assert_array_equal(variables.coded([7, "x", "mid", True], "X"), coded[3:])


def test_new_rows_that_do_not_fit(table):
    variables, _ = read_variables(table, "X")
    with pytest.raises(BadValue, match="column 'text' of X has the level 'w', which the fit did not see"):
        variables.coded(table.assign(text="w"), "X")
    with pytest.raises(BadValue, match="X lacks the predictor 'size'"):
        variables.coded(table.drop(columns="size"), "X")
    with pytest.raises(BadValue, match="must have 4 columns"):
        variables.coded(np.ones((2, 3)), "X")


def test_split_table(table):
    for response, columns in (("text", ["n", "size", "flag"]), ("text ~ flag + n", ["n", "flag"])):
        X, y = split_table(table, response)
        assert (list(X), y.name) == (columns, "text")
    with pytest.raises(BadValue, match="a response and a sum"):
        split_table(table, "text ~ flag * n")


def test_a_factor_with_a_level_for_each_row_is_refused_before_its_dummies():
    variables, coded = read_variables(np.arange(20_000), "X", categorical=[0])
    with pytest.raises(BadValue, match="limit of 2.28 elements; 'x1' alone has 19,999"):
        Design.of(variables).matrix(coded)
