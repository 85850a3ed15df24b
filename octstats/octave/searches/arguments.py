"""The options that every search takes, read into a plan in the words of whoever was called."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..._arrays import Array
from ..._core.data import check_not_swapped, data_arguments, is_pandas
from ..._core.dialect import Dialect
from ..._core.errors import BadType, BadValue
from ..._core.frames import by_label
from ..._core.labels import encode
from ..._core.partition import Partition, Splits
from ..._core.scalars import count, flag, function, one_of
from ..._core.scheme import Scheme
from ..._core.sets import Validation
from ..._core.streams import Seed
from ..._models.recipe import HasRecipe
from ..._search.plan import Plan, Tolerance
from ..._search.units import Units
from ...criteria import estimator
from ..shared.columns import column_mask
from ..shared.options import Option, OptionTable
from ..shared.partition_arguments import DEFAULT_FOLDS, fold_count
from ..shared.repetitions import read_splits, repetition_count, repetitions
from ..statset import settings_of, switch

_FORWARD_TOLERANCE = 1e-6
_METHODS = one_of("resubstitution", "none")


def folds_or_splits(value: Any, name: str) -> Any:
    return fold_count(value, name) if np.isscalar(value) or getattr(value, "size", 0) == 1 else value


def _validation_method(value: Any, name: str) -> Any:
    return _METHODS(value, f"{name}, as text,") if isinstance(value, str) else folds_or_splits(value, name)


OPTIONS = OptionTable(
    Option("CV", _validation_method, DEFAULT_FOLDS, words=_METHODS.words),
    Option("MCReps", count, 1),
    Option("Direction", one_of("forward", "backward"), "forward"),
    Option("KeepIn"),
    Option("KeepOut"),
    Option("NFeatures", count),
    Option("NullModel", flag, False),
    settings_of("sequentialfs"),
    Option("Progress", switch, True),
    Option("FeatureGroups"),
    Option("StopRule", one_of("tolerance", "min", "1se"), "tolerance"),
    Option("Floating", flag, False),
)


@dataclass(frozen=True)
class Wording:
    """How the user spoke, so that messages answer in the same terms."""

    caller: str
    first: int = 1
    """The number of the first column."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Of the options that the caller knows by another name."""

    def __getitem__(self, option: str) -> str:
        return self.names.get(option, option)


def as_function(fun: Any, name: str) -> Callable[..., Any]:
    """What to call for a function, a criterion or a template."""
    if isinstance(fun, HasRecipe):
        return estimator(fun)
    if hasattr(fun, "fit") and not isinstance(fun, type):
        raise BadType(f"{name} must be a function; for a model, write criteria.estimator(model)")
    return function(fun, name)


def search_data(fun: Any, values: Sequence[Any], caller: str) -> tuple[Any, list[Any]]:
    """The function, and the data arguments, the first of them with columns."""
    fun = as_function(fun, "the first argument, fun,")
    data = data_arguments(values)
    if data[0].ndim == 1:
        if len(data) > 1:
            check_not_swapped(data[0], data[1], f"{caller}(fun, X, y)")
        data[0] = data[0].to_frame() if is_pandas(data[0]) else data[0].reshape(-1, 1)
    return fun, data


def read_groups(value: Any, name: str, width: int, names: Array | None) -> tuple[Units, Array | None]:
    """The unit of each column, and the label of each column's unit if there are groups."""
    if value is None:
        return Units(np.arange(width)), None
    if (
        isinstance(value, list | tuple)
        and len(value) > 1
        and any(isinstance(own, list | tuple) and own[1:] for own in value)
    ):
        raise BadValue(f"{name} takes a label for each column, as in [1, 1, 2], not a list for each group")
    groups = encode(by_label(value, names, name), name, "appearance")
    if len(groups.codes) != width:
        raise BadValue(f"{name} must have a label for each of the {width} columns, not {len(groups.codes)}")
    if (groups.codes < 0).any():
        raise BadValue(f"{name} has a missing label; give a column that stands alone a label of its own")
    return Units(groups.codes), groups.levels[groups.codes]


def read_plan(
    options: Mapping[str, Any], words: Wording, units: Units, names: Array | None, exhaustive: bool
) -> Plan:
    width, in_name, out_name = len(units.of_column), words["KeepIn"], words["KeepOut"]
    masks = [
        column_mask(options[name], words[name], words.first, width, names) for name in ("KeepIn", "KeepOut")
    ]
    if (both := masks[0] & masks[1]).any():
        raise BadValue(f"column {both.argmax() + words.first} is in both {in_name} and {out_name}")
    keep_in, keep_out = (mask[units.blocks.firsts] for mask in masks)
    for name, mask, of_units in zip((in_name, out_name), masks, (keep_in, keep_out)):
        if (split := mask != of_units[units.of_column]).any():
            raise BadValue(
                f"{name} holds only part of the group of column {split.argmax() + words.first}; "
                f"give all of it, or split the group in {words['FeatureGroups']}"
            )
    size, things = options["NFeatures"], "columns" if units.are_columns else "groups"
    if size is not None and size > (~keep_out).sum():
        raise BadValue(
            f"{words['NFeatures']} is {size}, but only {(~keep_out).sum()} {things} are outside {out_name}"
        )
    if size is not None and size < keep_in.sum():
        raise BadValue(f"{words['NFeatures']} is {size}, but {in_name} has {keep_in.sum()} {things}")
    forward, settings = exhaustive or options["Direction"] == "forward", options["Options"]
    tolerance = settings.get("TolFun", _FORWARD_TOLERANCE if forward and not exhaustive else 0)
    return Plan(
        keep_in=keep_in,
        keep_out=keep_out,
        forward=forward,
        floating=options["Floating"],
        size=size,
        null_model=options["NullModel"],
        max_steps=settings["MaxIter"],
        tolerance=Tolerance(tolerance, settings["TolTypeFun"] == "rel"),
        rule=options["StopRule"],
    )


def read_validation(
    method: Any, name: str, data: Sequence[Any], dialect: Dialect
) -> tuple[Splits | None, Scheme | None]:
    """The splits, unless they are still to be drawn, and the scheme behind them, if any."""
    rows = data[0].shape[0]
    if isinstance(method, str):
        return Partition.resubstitution(rows), None
    if not isinstance(method, int):
        return read_splits(method, name, data)
    if method > rows:
        raise BadValue(
            f"{name} is {method} folds, but the data has only {rows} rows; give a smaller {name!r}"
        )
    return None, Scheme("kfold", rows, method, dialect=dialect)


def is_in_sample(options: Mapping[str, Any]) -> bool:
    return isinstance(options["CV"], str) and options["CV"] == "none"


def drawn_validation(
    first: Splits | None, scheme: Scheme | None, options: Mapping[str, Any], words: Wording, rng: Seed
) -> Validation:
    total = repetition_count(words.caller, options["MCReps"], scheme)
    validation = Validation(list(repetitions(first, scheme, total, rng)), is_in_sample(options))
    if options["StopRule"] == "1se" and len(validation) < 2:
        raise BadValue(f"{words['StopRule']} '1se' needs a standard error, and so more than one test set")
    return validation
