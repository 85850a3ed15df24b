"""Model formulas in the notation of Wilkinson and Rogers (1973). They are parsed, and never evaluated.

formula = name "~" sum                     crossed = product {"*" product}
sum     = ["+" | "-"] crossed              product = power {":" power}
          {("+" | "-") crossed}            power   = (name | "1" | "(" sum ")") ["^" number]

A name may hold spaces. One that holds an operator, or is a number, goes between backquotes.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, NoReturn

from .errors import BadValue, shown
from .terms import INTERCEPT, MOST_DEGREE, MOST_TERMS, Term, ordered, term_name

MOST_CHARACTERS = 200_000
MOST_NESTING = 50
# Each operator may stay within MOST_TERMS while a long formula of them still takes minutes.
_MOST_PRODUCTS = 10 * MOST_TERMS
_QUOTED_AROUND_A_MISTAKE = 40

_BARE_NAME = r"[^-+*:^()~`\s](?:[^-+*:^()~`]*[^-+*:^()~`\s])?"
_TOKEN = re.compile(rf"(?P<quoted>`(?:[^`]|``)*+`)|(?P<bare>{_BARE_NAME})|\S")


@dataclass(frozen=True)
class Formula:
    response: int | None
    """Its place among the names; None in a formula that starts with the tilde."""
    terms: tuple[Term, ...]


class _Token(NamedTuple):
    kind: str
    """'name', 'number', 'end', or the operator itself."""
    text: str
    place: int


def parse_formula(text: str, names: Sequence[str]) -> Formula:
    """The model has an intercept unless the formula takes it away."""
    if len(text) > MOST_CHARACTERS:
        raise BadValue(f"the formula passes the limit of {MOST_CHARACTERS:,} characters")
    return _Parser(text, names).formula()


def sum_text(terms: Sequence[Term], names: Sequence[str]) -> str:
    """The right side of a formula that parses to these terms."""
    present, quoted = set(terms), [name_text(name) for name in names]

    def written(term: Term) -> str:
        # x^2 brings x with it, so a square on its own is x:x.
        brings = (term[:i] + term[i + 1 :] for i in range(1, len(term)) if term[i] == term[i - 1])
        if all(lower in present and lower not in partial for lower in brings):
            return term_name(term, quoted) if term else "1"
        partial.add(term)
        return ":".join(quoted[v] for v in term)

    partial: set[Term] = set()
    return (" + ".join(map(written, terms)) + ("" if INTERCEPT in present else " - 1")).strip()


def name_text(name: str) -> str:
    is_bare = re.fullmatch(_BARE_NAME, name) and not name.isdecimal()
    return name if is_bare else "`" + name.replace("`", "``") + "`"


def _token(match: re.Match[str]) -> _Token:
    text = match[0]
    if match["quoted"]:
        return _Token("name", text[1:-1].replace("``", "`"), match.start())
    return _Token(("number" if text.isdecimal() else "name") if match["bare"] else text, text, match.start())


class _Parser:
    def __init__(self, text: str, names: Sequence[str]) -> None:
        self._text, self._places = text, {name: place for place, name in enumerate(names)}
        self._waiting = [_Token("end", "", len(text)), *reversed([*map(_token, _TOKEN.finditer(text))])]
        self._response: int | None = None
        self._products = 0

    def formula(self) -> Formula:
        if not self._take("~"):
            self._response = self._variable(self._expect("name", "the name of the response"))
            self._expect("~", "'~'")
        terms = self._sum({INTERCEPT}, 0)
        self._expect("end", "an operator")
        return Formula(self._response, ordered(terms))

    def _sum(self, terms: set[Term], depth: int) -> set[Term]:
        sign = self._take("+", "-") or self._waiting[-1]._replace(kind="+")
        while True:
            (terms.update if sign.kind == "+" else terms.difference_update)(self._crossed(depth))
            self._check_count(len(terms), sign)
            if not (following := self._take("+", "-")):
                return terms
            sign = following

    def _crossed(self, depth: int) -> set[Term]:
        operands, stars = [self._product(depth)], []
        count = len(operands[0])
        while star := self._take("*"):
            stars.append(star)
            operands.append(self._product(depth))
            count = (count + 1) * (len(operands[-1]) + 1) - 1
            self._check_count(count, star)
        terms = operands[0]
        for star, operand in zip(stars, operands[1:]):
            terms = terms | operand | self._times(terms, operand, star)
        return terms

    def _product(self, depth: int) -> set[Term]:
        terms = self._power(depth)
        while colon := self._take(":"):
            terms = self._times(terms, self._power(depth), colon)
        return terms

    def _power(self, depth: int) -> set[Term]:
        terms = base = self._operand(depth)
        if caret := self._take("^"):
            number = self._expect("number", "a whole number")
            if number.text not in map(str, range(1, MOST_DEGREE + 1)):
                self._fail(f"a power must be from 1 to the limit of {MOST_DEGREE}", number)
            for _ in range(int(number.text) - 1):
                # A single term is raised to the power; the terms of a sum are only crossed with each other.
                terms = terms | self._times(terms, base, caret, repeats=len(base) == 1)
                self._check_count(len(terms), caret)
        return terms

    def _operand(self, depth: int) -> set[Term]:
        if bracket := self._take("("):
            if depth == MOST_NESTING:
                self._fail(f"brackets nest past the limit of {MOST_NESTING}", bracket)
            terms = self._sum(set(), depth + 1)
            if self._waiting[-1].kind == "end":
                self._fail("this bracket is never closed", bracket)
            self._expect(")", "an operator or ')'")
            return terms
        if number := self._take("number"):
            if number.text != "1":
                self._fail("the only number that is a term is 1; write - 1 for no intercept", number)
            return {INTERCEPT}
        name = self._expect("name", "a variable, 1 or '('")
        if self._waiting[-1].kind == "(" and name.text not in self._places:
            self._fail("a formula calls no functions; put the values in a column of their own", name)
        if (variable := self._variable(name)) == self._response:
            self._fail("the response cannot also be a predictor", name)
        return {(variable,)}

    def _times(self, left: set[Term], right: set[Term], operator: _Token, repeats: bool = True) -> set[Term]:
        pairs = len(left) * len(right)
        self._products += pairs
        if repeats:
            self._check_count(pairs, operator)
        if self._products > _MOST_PRODUCTS:
            self._fail(f"expanding it passes the limit of {_MOST_PRODUCTS:,} products", operator)
        terms = {tuple(sorted(a + b)) for a, b in product(left, right) if repeats or set(a).isdisjoint(b)}
        if max(map(len, terms), default=0) > MOST_DEGREE:
            self._fail(f"a term's degree passes the limit of {MOST_DEGREE}", operator)
        return terms

    def _check_count(self, count: int, token: _Token) -> None:
        if count > MOST_TERMS:
            self._fail(f"it passes the limit of {MOST_TERMS:,} terms", token)

    def _variable(self, token: _Token) -> int:
        if token.text not in self._places:
            self._fail(f"there is no variable {shown(token.text)} among {shown(list(self._places))}", token)
        return self._places[token.text]

    def _take(self, *kinds: str) -> _Token | None:
        return self._waiting.pop() if self._waiting[-1].kind in kinds else None

    def _expect(self, kind: str, wanted: str) -> _Token:
        token = self._waiting.pop()
        if token.kind == "`":
            self._fail("this backquote is never closed", token)
        if token.kind != kind:
            self._fail(
                f"expected {wanted}, not {'the end' if token.kind == 'end' else shown(token.text)}", token
            )
        return token

    def _fail(self, problem: str, token: _Token) -> NoReturn:
        start = max(token.place - _QUOTED_AROUND_A_MISTAKE, 0)
        excerpt = re.sub(r"\s", " ", self._text[start : token.place + _QUOTED_AROUND_A_MISTAKE])
        pointer = " " * (token.place - start) + "^"
        raise BadValue(
            f"at character {token.place + 1} of the formula, {problem}\n    {excerpt}\n    {pointer}"
        )
