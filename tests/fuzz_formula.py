"""Fuzz the formula parser with atheris, which must be installed.

python -m tests.fuzz_formula -max_total_time=60 -timeout=5
"""

import sys

from octstats._core import formula
from octstats._core.errors import BadValue

NAMES = ["a", "b", "c", "a b", "1", "<i>$x$</i>", "`-`", "y"]
PIECES = [
    *"abcabc++-**::^^()()12 `~",
    "y",
    "a b",
    "`1`",
    "<i>$x$</i>",
    "```-```",
    "^2",
    "+a",
    "*b",
    "²",
    "\n",
    "20",
]


def check(text):
    """Whether it parses. What does must print as a formula that means the same; the rest must be refused."""
    try:
        terms = formula.parse_formula(text, NAMES).terms
    except BadValue:
        return False
    assert formula.parse_formula(f"~ {formula.sum_text(terms, NAMES)}", NAMES).terms == terms
    return True


def _check_both(data):
    check(data.decode(errors="replace"))
    check("y ~ " + "".join(PIECES[byte % len(PIECES)] for byte in data))


if __name__ == "__main__":
    import atheris

    for own in (formula.sum_text, *vars(formula._Parser).values()):
        if callable(own):
            atheris.instrument_func(own)
    atheris.Setup(sys.argv, _check_both)
    atheris.Fuzz()
