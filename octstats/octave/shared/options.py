"""The one parser of name/value pairs and keywords, and the edge where 1 becomes 0."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._arrays import Ints
from ..._core.data import as_array
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadType, BadValue, shown
from ..._core.scalars import integer, is_default

ALIASES = {"k": "kfold"}
_NO_VALUE = object()


def as_given(value: Any, name: str) -> Any:
    return value


@dataclass(frozen=True)
class Option:
    name: str
    convert: Callable[..., Any] = as_given
    default: Any = None
    alone: bool = False
    """Whether the name may come without a value, which is then True."""
    fields: Sequence[str] = ()
    """Those of a struct that is its value. `convert` then takes the dialect as a third argument."""
    words: Sequence[str] = ()
    """The lower-case words that its value may be cut from, where `convert` has no `words` of its own."""
    listed: bool = True
    """False for an option that is known only so that it can be refused with a reason."""


class OptionTable:
    def __init__(self, *options: Option) -> None:
        self.options = {option.name.lower(): option for option in options}
        self._defaults = {option.name: option.default for option in options}

    def get(self, name: str, dialect: Dialect) -> Option | None:
        """The option that this text names, if any."""
        key, options = name.lower(), self.options
        return (
            options.get(key)
            or options.get(ALIASES.get(key, ""))
            or options.get(dialect.completed(key, options))
        )

    def find(self, name: str, dialect: Dialect = OCTAVE, *, keyword: bool = False) -> Option:
        key = (name.replace("_", "") if keyword else name).lower()
        option = self.get(key, dialect)
        if option is None:
            raise (BadType if keyword else BadValue)(f"unknown option {name!r}; {self._offer(key)}")
        return option

    def _offer(self, key: str) -> str:
        import difflib

        for option in self.options.values():
            for field in option.fields:
                if field.lower() == key:
                    return f"it is a field of a struct, so write {option.name!r}, statset({field!r}, ...)"
        close = [full for full in self.options if full.startswith(key)] or difflib.get_close_matches(
            key, self.options, 1
        )
        if close:
            return f"write {' or '.join(repr(self.options[full].name) for full in close)} in full"
        listed = (option.name for option in self.options.values() if option.listed)
        return f"the options are {', '.join(listed) or 'none'}"

    def given(
        self, pairs: Sequence[Any], keywords: Mapping[str, Any], dialect: Dialect = OCTAVE
    ) -> dict[str, Any]:
        """The options that were named, converted; None for those that ask for their default."""
        values = dict(self._pairs(pairs, dialect))
        for keyword, value in keywords.items():
            option = self.find(keyword, dialect, keyword=True)
            if option.name in values:
                raise BadType(f"{option.name} is given twice, the second time as the keyword {keyword}")
            values[option.name] = value
        return {name: self.converted(name, value, dialect) for name, value in values.items()}

    def converted(self, name: str, value: Any, dialect: Dialect = OCTAVE) -> Any:
        if value is _NO_VALUE:
            return True
        option = self.options[name.lower()]
        if is_default(value):
            return None
        if isinstance(value, str):
            value = dialect.completed(value, getattr(option.convert, "words", option.words))
        return option.convert(value, name, dialect) if option.fields else option.convert(value, name)

    def parse(
        self, pairs: Sequence[Any], keywords: Mapping[str, Any], dialect: Dialect = OCTAVE
    ) -> dict[str, Any]:
        """Every option's value."""
        given = self.given(pairs, keywords, dialect)
        return self._defaults | {name: value for name, value in given.items() if value is not None}

    def _pairs(self, arguments: Sequence[Any], dialect: Dialect) -> Iterable[tuple[str, Any]]:
        waiting = list(reversed(arguments))
        while waiting:
            name = waiting.pop()
            if not isinstance(name, str):
                raise BadType(
                    "expected the name of an option, such as "
                    f"{next(iter(self._defaults))!r}, not {shown(name)}"
                )
            option = self.find(name, dialect)
            if option.alone and (not waiting or isinstance(waiting[-1], str)):
                yield option.name, _NO_VALUE
            elif waiting:
                yield option.name, waiting.pop()
            else:
                raise BadValue(f"option {option.name!r} needs a value after it")


def split_at_options(arguments: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    """The leading arguments, and those from the first text on."""
    first = next((place for place, value in enumerate(arguments) if isinstance(value, str)), len(arguments))
    return arguments[:first], arguments[first:]


def from_one(value: Any, name: str, highest: int, hint: str = "") -> Ints:
    """Numbers from 1 to `highest`, as indices from 0."""
    numbers = as_array(value, name).ravel()
    if numbers.dtype.kind not in "iuf" or (numbers != np.floor(numbers)).any():
        raise BadType(f"{name} must be given as whole numbers, not {shown(value)}")
    if (numbers < 1).any():
        raise BadValue(f"{name} counts from 1, as in Octave, so it cannot be {numbers.min():g}; add 1{hint}")
    if (numbers > highest).any():
        raise BadValue(f"{name} must be from 1 to {highest}, not {numbers.max():g}")
    return numbers.astype(np.intp) - 1


def output_count(nargout: object, most: int = 1) -> int:
    if type(nargout) is int and 1 <= nargout <= most:
        return nargout
    wanted = integer(nargout, "nargout", 1)
    if wanted > most:
        raise BadValue(f"nargout must be at most {most}, not {wanted}")
    return wanted


def outputs(wanted: int, *values: Any) -> Any:
    return values[0] if wanted == 1 else values[:wanted]
