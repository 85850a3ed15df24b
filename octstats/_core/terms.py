"""The terms of a model: products of variables, which are known by their places."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from typing import TypeAlias

from .errors import BadValue, shown

Term: TypeAlias = tuple[int, ...]
"""Ascending, with a variable once for each power: () is the intercept, (0, 2) is x1:x3, (1, 1) is x2^2."""

INTERCEPT: Term = ()
MOST_TERMS = 20_000
MOST_DEGREE = 20
MODEL_NAMES = ("constant", "linear", "interactions", "purequadratic", "quadratic")


def ordered(terms: Iterable[Term], factors: Collection[int] = ()) -> tuple[Term, ...]:
    """By degree, products before powers, then by variable. A power of a factor is the factor."""
    if factors:
        terms = (tuple(v for i, v in enumerate(t) if v not in factors or v not in t[:i]) for t in terms)
    return tuple(sorted(set(terms), key=lambda term: (len(term), -len(set(term)), term)))


def is_polynomial(model: str) -> bool:
    """Whether it is a name such as 'poly21', with the highest power of each variable."""
    return re.fullmatch("poly[0-9]+", model.lower()) is not None


def _polynomial_terms(model: str, variables: Sequence[int]) -> list[Term]:
    """No product has a higher degree than the highest power."""
    powers = [int(digit) for digit in model[len("poly") :]]
    if len(powers) != len(variables):
        raise BadValue(f"{shown(model)} must have a digit for each of the {len(variables)} predictors")
    terms, degree = [INTERCEPT], max(powers)
    for variable, most in zip(variables, powers):
        terms = [t + (variable,) * power for t in terms for power in range(min(most, degree - len(t)) + 1)]
        if len(terms) > MOST_TERMS:
            raise BadValue(f"{shown(model)} passes the limit of {MOST_TERMS:,} terms")
    return terms


def named_terms(model: str, variables: Sequence[int]) -> list[Term]:
    """The terms of one of MODEL_NAMES, or of a polynomial."""
    if model not in MODEL_NAMES:
        return _polynomial_terms(model, variables)
    terms = [INTERCEPT] if model == "constant" else [INTERCEPT, *((v,) for v in variables)]
    if model in ("interactions", "quadratic"):
        if math.comb(len(variables), 2) > MOST_TERMS:
            raise BadValue(
                f"{model!r} on {len(variables)} predictors passes the limit of {MOST_TERMS:,} terms"
            )
        terms += combinations(variables, 2)
    if model in ("purequadratic", "quadratic"):
        terms += ((v, v) for v in variables)
    return terms


def containments(terms: Sequence[Term]) -> list[tuple[int, int]]:
    """The places of each pair of a part and a whole, which is the part times something but the intercept."""
    places = {term: place for place, term in enumerate(terms)}

    def parts(whole: Term) -> Iterable[Term]:
        if 2 ** len(whole) < len(terms):
            return {
                part for size in range(1, len(whole)) for part in combinations(whole, size)
            } & places.keys()
        return (t for t in terms if 0 < len(t) < len(whole) and all(t.count(v) <= whole.count(v) for v in t))

    return [(places[part], place) for place, whole in enumerate(terms) if whole[1:] for part in parts(whole)]


def term_name(term: Term, names: Sequence[str]) -> str:
    if len(term) < 2:
        return names[term[0]] if term else "(Intercept)"
    return ":".join(power_name(names[v], power) for v, power in Counter(term).items())


def power_name(name: str, power: int) -> str:
    return name if power == 1 else f"{name}^{power}"
