"""The options that all fit functions share, and the refusal of those that we lack."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from ...._core.errors import BadType, BadValue, shown
from ...._core.priors import prior_word, read_class_names
from ...._core.scalars import flag, one_of
from ..options import Option, OptionTable
from ..partition_arguments import fold_count, holdout_amount

_ON_OFF = one_of("on", "off")


def switch(value: object, name: str) -> bool:
    """'on', 'off' or a flag."""
    return _ON_OFF(value, name) == "on" if isinstance(value, str) else flag(value, name)


def switch_option(name: str, default: bool | None = False) -> Option:
    return Option(name, switch, default, words=_ON_OFF.words)


def word_or_function(name: str, *words: str, default: str | None = None) -> Option:
    word = one_of(*words)
    return Option(
        name, lambda value, name: value if callable(value) else word(value, name), default, words=words
    )


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise BadType(f"{name} must be text, not {shown(value)}")
    return str(value)


def _copied(value: Any, name: str) -> Any:
    return deepcopy(value)


@dataclass(frozen=True)
class _Refusal:
    way_round: str
    harmless: tuple[Any, ...]

    def __call__(self, value: object, name: str) -> None:
        plain = value.lower() if isinstance(value, str) else value
        if not isinstance(plain, str | int | float) or plain not in self.harmless:
            raise BadValue(
                f"the option {name} is not available" + f"; {self.way_round}" * bool(self.way_round)
            )


def lacking(name: str, way_round: str = "", *harmless: Any) -> Option:
    """An option of the original that is refused, unless its value is one that asks for nothing."""
    return Option(name, _Refusal(way_round, harmless), listed=False)


def speed_only(name: str) -> Option:
    """An option of the original that changes no result."""
    return Option(name, _dropped)


def _dropped(value: object, name: str) -> None:
    return None


PARALLEL = speed_only("Options")
PARTITION_OPTIONS = (
    Option("KFold", fold_count),
    Option("Holdout", holdout_amount),
    switch_option("Leaveout", None),
    Option("CVPartition"),
)
_SEARCH = "loop over the values with kfoldLoss(crossval(...)), or use scikit-learn's GridSearchCV"
_DATA_OPTIONS = (
    Option("Weights"),
    Option("PredictorNames"),
    Option("ResponseName", text),
    Option("CategoricalPredictors", words=("all",)),
    switch_option("CrossVal"),
    *PARTITION_OPTIONS,
    lacking("OptimizeHyperparameters", _SEARCH, "none"),
    lacking("HyperparameterOptimizationOptions", _SEARCH),
)
_CLASS_OPTIONS = (
    Option("ClassNames", read_class_names),
    Option("Prior", _copied, "empirical", words=prior_word.words),
    Option("Cost", _copied),
    lacking("ScoreTransform", "apply the function to the scores of predict", "none", "identity"),
)
_RESPONSE_OPTIONS = (lacking("ResponseTransform", "apply the function to what predict gives", "none"),)


class ModelOptions:
    """A model's own options, joined to those that all share."""

    def __init__(self, *own: Option, classifies: bool = True) -> None:
        without_data = (*own, *(_CLASS_OPTIONS if classifies else _RESPONSE_OPTIONS))
        self.for_template = OptionTable(*without_data)
        self.for_fit = OptionTable(*without_data, *_DATA_OPTIONS)
        self._own = [option.name for option in own]

    def settings(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The model's own options that have a value."""
        return {name: options[name] for name in self._own if options[name] is not None}
