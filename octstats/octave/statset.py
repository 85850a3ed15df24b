"""statset and statget: the struct of options that other functions take."""

import math
from collections.abc import Mapping
from typing import Any

from .._core.data import float_vector
from .._core.dialect import OCTAVE, Dialect
from .._core.errors import BadType, BadValue, named, public, shown
from .._core.scalars import at_least_zero, flag, function, is_default, one_of, positive
from .._core.struct import Struct
from .shared.options import Option, OptionTable, output_count

_TUNING = {
    "andrews": 1.339,
    "bisquare": 4.685,
    "cauchy": 2.385,
    "fair": 1.4,
    "huber": 1.345,
    "logistic": 1.205,
    "talwar": 2.795,
    "welsch": 2.985,
}
_SERIAL = {"UseParallel": False, "UseSubstreams": False}
_FUNCTION_DEFAULTS: dict[str, dict[str, Any]] = {
    "crossval": {"Display": "off", **_SERIAL},
    "glmfit": {"Display": "off", "MaxIter": 100, "TolX": 1e-6},
    "sequentialfs": {"Display": "off", "MaxIter": math.inf, "TolTypeFun": "rel", **_SERIAL},
}


class _Switch:
    """A flag, or the words that old scripts write for one."""

    words = ("on", "off", "always", "never")

    def __call__(self, value: object, name: str) -> bool:
        if isinstance(value, str):
            return one_of(*self.words)(value, name) in ("on", "always")
        return flag(value, name)


switch = _Switch()


def _weight_function(value: object, name: str) -> object:
    if isinstance(value, str):
        return value.lower() if value.lower() in _TUNING else value
    return function(value, name)


def _functions(value: object, name: str) -> object:
    return (
        [function(item, name) for item in value] if isinstance(value, list | tuple) else function(value, name)
    )


def _steps(value: Any, name: str) -> object:
    if not hasattr(value, "__len__") or isinstance(value, str):
        return positive(value, name)
    steps = float_vector(value, name).copy()
    positive(steps.min(), name)
    return steps


_ON_OFF, _TOLERANCE_TYPE = one_of("off", "on"), one_of("abs", "rel")
FIELDS = OptionTable(
    Option("Display", one_of("off", "final", "iter")),
    Option("MaxFunEvals", positive),
    Option("MaxIter", at_least_zero),
    Option("TolBnd", positive),
    Option("TolFun", at_least_zero),
    Option("TolTypeFun", _TOLERANCE_TYPE),
    Option("TolX", positive),
    Option("TolTypeX", _TOLERANCE_TYPE),
    Option("GradObj", _ON_OFF),
    Option("Jacobian", _ON_OFF),
    Option("DerivStep", _steps),
    Option("FunValCheck", _ON_OFF),
    Option("Robust", _ON_OFF),
    Option("RobustWgtFun", _weight_function, words=tuple(_TUNING)),
    Option("WgtFun", _weight_function, words=tuple(_TUNING)),
    Option("Tune", positive),
    Option("UseParallel", switch),
    Option("UseSubstreams", switch),
    Option("Streams"),
    Option("OutputFcn", _functions),
)
_UNSET = dict.fromkeys(option.name for option in FIELDS.options.values())


class Options(Struct):
    """What `statset` returns: a struct that checks each value assigned to it."""

    _dialect = OCTAVE

    @named("statset")
    def __setitem__(self, name: str, value: Any) -> None:
        field = FIELDS.find(name, self._dialect).name
        self._store({field: FIELDS.converted(field, value, self._dialect)})

    @named("statset")
    def update(self, *fields: Any, **keywords: Any) -> None:
        self._store(FIELDS.given([], dict(*fields, **keywords), self._dialect))

    def _store(self, fields: Mapping[str, Any]) -> None:
        dict.update(self, fields)
        if isinstance(fields.get("RobustWgtFun"), str) and self["Tune"] is None:
            dict.update(self, Tune=_TUNING.get(fields["RobustWgtFun"]))


def set_fields(
    struct: object, name: str, table: OptionTable = FIELDS, dialect: Dialect = OCTAVE
) -> dict[str, Any]:
    """The known fields of a struct that are set, checked and under their own names."""
    if not isinstance(struct, Mapping):
        raise BadType(f"{name} must be a struct, such as statset returns, or a dict, not {shown(struct)}")
    known = {key: struct[key] for key in struct if str(key).replace("_", "").lower() in table.options}
    return table.given([], {key: value for key, value in known.items() if not is_default(value)}, dialect)


def settings_of(function_name: str, table: OptionTable = FIELDS) -> Option:
    """The option 'Options' of one of our functions: its value is a dict with the defaults filled in."""
    defaults = _FUNCTION_DEFAULTS[function_name]
    return Option(
        "Options",
        lambda value, name, dialect: defaults | set_fields(value, name, table, dialect),
        defaults,
        fields=tuple(option.name for option in table.options.values()),
    )


@public
def statset(*arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Options:
    """Make or change a struct of options.

    ``statset()`` has every field unset (None). ``statset(name, value, ...)`` sets some,
    ``statset(old, name, value, ...)`` changes a copy of ``old``, ``statset(old, new)`` lets the set
    fields of ``new`` win, and ``statset('sequentialfs')`` gives that function's defaults.

    The fields are Display, MaxFunEvals, MaxIter, TolBnd, TolFun, TolTypeFun, TolX, TolTypeX, GradObj,
    Jacobian, DerivStep, FunValCheck, Robust, RobustWgtFun, WgtFun, Tune, UseParallel, UseSubstreams,
    Streams and OutputFcn.

    Examples
    --------
    >>> from octstats import statset
    >>> options = statset("display", "ITER", max_iter=5)
    >>> options.Display, options["MaxIter"]
    ('iter', 5)
    """
    output_count(nargout)
    options = Options(_UNSET)
    vars(options)["_dialect"] = dialect
    pairs = list(arguments)
    if pairs and isinstance(pairs[0], str) and pairs[0].lower() in _FUNCTION_DEFAULTS:
        options._store(_FUNCTION_DEFAULTS[pairs.pop(0).lower()])
    elif len(pairs) == 1 and isinstance(pairs[0], str) and not FIELDS.get(pairs[0], dialect):
        raise BadValue(f"has no defaults for {pairs[0]!r}, only for {', '.join(_FUNCTION_DEFAULTS)}")
    while pairs and (isinstance(pairs[0], Mapping) or is_default(pairs[0])):
        struct = pairs.pop(0)
        options._store({} if is_default(struct) else set_fields(struct, "the options", FIELDS, dialect))
    options._store(FIELDS.given(pairs, keywords, dialect))
    return options


@public
def statget(options: Mapping[str, Any] | None, name: str, default: Any = None, *, nargout: int = 1) -> Any:
    """The value of one option, or ``default`` if it is unset. A unique prefix of the name is enough.

    Examples
    --------
    >>> from octstats import statget, statset
    >>> statget(statset("MaxIter", 5), "maxi"), statget(statset(), "TolFun", 0.1)
    (5, 0.1)
    """
    output_count(nargout)
    if not isinstance(name, str):
        raise BadType(f"the name must be text, not {shown(name)}; the order is statget(options, name)")
    matches = [full for full in FIELDS.options if full.startswith(name.lower())]
    field = FIELDS.find(matches[0] if len(matches) == 1 else name)
    if is_default(options):
        return default
    return set_fields(options, "options", OptionTable(Option(field.name))).get(field.name, default)
