"""The option by which one function makes either a classifier or a regression."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..._core.dialect import Dialect
from ..._core.scalars import one_of
from ..shared.models.classes import LearnedModel
from ..shared.options import Option, OptionTable, as_given

METHOD = one_of("classification", "regression")


class EitherKind:
    """Reads that option before the others, whose meaning depends on it."""

    def __init__(self, name: str, classifier: type[LearnedModel], regressor: type[LearnedModel]) -> None:
        self._name, self._kinds = name, dict(zip(METHOD.words, (classifier, regressor)))
        known = (option for kind in self._kinds.values() for option in kind._options.for_fit.options.values())
        unread = (replace(option, convert=as_given) for option in known)
        self._options = OptionTable(*unread, Option(name, METHOD, "classification"))

    def chosen(
        self, pairs: Sequence[Any], keywords: Mapping[str, Any], dialect: Dialect
    ) -> type[LearnedModel]:
        return self._kinds[self._options.parse(pairs, keywords, dialect)[self._name]]
