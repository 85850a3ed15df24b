"""The data arguments of a fit function and of a model's methods."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ...._arrays import Array, Floats, Ints, Mask
from ...._core.data import (
    as_array,
    check_aligned,
    check_not_swapped,
    finite,
    float_vector,
    is_categorical,
    is_column,
    is_pandas,
    is_table,
)
from ...._core.errors import BadType, BadValue, shown, warn
from ...._core.frames import column_names
from ...._core.labels import MISSING, Labels, encode
from ...._core.pickling import stored
from ...._core.priors import check_discrete, in_classes
from ...._core.variables import (
    Variables,
    check_distinct,
    read_variables,
    split_table,
    table_or_matrix,
    variable_names,
)
from ...._models.fitting import LARGEST, is_ordinary
from ...._models.learner import ClassLearner
from ...._models.recipe import Recipe
from ...._models.training import Training, level_counts
from ..columns import column_mask


@stored
@dataclass(eq=False)
class Source:
    """The form that a model's data came in, which its results and new rows follow."""

    variables: Variables
    table: Any
    """The predictors, if they were a table."""
    used: Mask
    """The rows that were not left out."""
    response: str
    is_column: bool = False
    categories: Any = None
    """The dtype of a categorical response."""

    def coded(self, X: Any) -> Floats:
        """New rows."""
        variables = self.variables
        is_ready = _is_plain(X) and X.shape[1] == len(variables.names) and not variables.levels
        return X if is_ready else variables.coded(X, "X")

    def decoded(self, coded: Floats) -> Array:
        """A matrix's rows, with the values of its categorical columns in place of their codes."""
        levels = self.variables.levels
        X = coded.astype(float if all(own.dtype.kind in "biuf" for own in levels.values()) else object)
        for place, own in levels.items():
            known = ~np.isnan(coded[:, place])
            X[known, place] = own[coded[known, place].astype(np.intp)]
        return X

    def shaped(self, values: Array) -> Array:
        return values[:, None] if self.is_column else values

    def labels(self, classes: Array, codes: Ints) -> Any:
        """A code may be MISSING only if the response was categorical."""
        if self.categories is None:
            return self.shaped(classes[codes])
        places = np.append(self.categories.categories.get_indexer(classes), MISSING)
        return sys.modules["pandas"].Categorical.from_codes(places[codes], dtype=self.categories)


def read_training(
    caller: str, X: Any, Y: Any, options: Mapping[str, Any], recipe: Recipe
) -> tuple[Source, Training]:
    """The forms (X, Y), (tbl, Y), (tbl, 'Response') and (tbl, 'Y ~ a + b')."""
    as_column = is_column(Y)
    Y = Y.iloc[:, 0] if as_column and is_table(Y) else Y
    X, Y, weights = _separated(caller, X, Y, options["Weights"])
    X, variables, coded = _read_predictors(X, options["PredictorNames"], options["CategoricalPredictors"])
    y: Array
    classes = None
    if isinstance(recipe.learner, ClassLearner):
        y, classes = _read_classes(caller, Y, recipe.classes)
    else:
        y = read_response(Y)
    _check_rows(coded, y, "Y")
    used = y != MISSING if classes is not None else ~np.isnan(y)
    if (weights := read_weights(weights, coded)) is not None:
        used &= weights > 0
    if not is_ordinary(coded):
        gaps = np.isnan(coded)
        if not recipe.learner.takes_nan:
            used &= ~gaps.any(axis=1)
        _check_range(np.where(gaps | ~used[:, None], 0, coded), "X", X)
    if variables.levels:
        variables, coded = variables.among(coded, used)
    if np.count_nonzero(used) == len(used) > 0:
        coded = coded.copy("K")
    elif used.any():
        coded, y, weights = coded[used], y[used], None if weights is None else weights[used]
    else:
        raise BadValue("no row is left, once those with missing values, no weight or another class are out")
    if classes is None:
        data = Training(coded, y, weights, levels=level_counts(variables), names=variables.names)
    else:
        prior, cost = recipe.prior_and_cost(classes)
        data = Training(coded, y, weights, classes, prior, cost, level_counts(variables), variables.names)
        check_two_classes(data)
    own_name = Y.name if is_pandas(Y) and Y.ndim == 1 else None
    response = options["ResponseName"] or ("Y" if own_name is None else str(own_name))
    categories = Y.dtype if classes is not None and is_categorical(Y) and not as_column else None
    table = X.copy() if is_table(X) else None
    return Source(variables, table, used, response, as_column, categories), data


def _is_plain(X: Any) -> bool:
    """Such a matrix needs no reading, which would be much of a small fit's or prediction's time."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype == float


@lru_cache
def _unnamed_numbers(width: int) -> Variables:
    return read_variables(np.empty((0, width)), "X")[0]


def _read_predictors(X: Any, given_names: Any, marked: Any) -> tuple[Any, Variables, Floats]:
    """The columns of X that are predictors, their variables, and the coded rows."""
    if given_names is None and marked is None and _is_plain(X):
        return X, _unnamed_numbers(X.shape[1]), X
    X, names = _named(table_or_matrix(X, "X"), given_names)
    return X, *read_variables(X, "X", names, column_places(marked, X, names, "CategoricalPredictors"))


def _separated(caller: str, X: Any, Y: Any, weights: Any) -> tuple[Any, Any, Any]:
    """The response and the weights may each name a column of a table."""
    if is_table(X):
        if isinstance(weights, str):
            X, weights = split_table(X, weights)
        if isinstance(Y, str):
            X, Y = split_table(X, Y)
    elif isinstance(Y, str):
        raise BadType(f"Y must be the response, not {shown(Y)}; a name or a formula needs a table before it")
    check_not_swapped(X, Y, "(X, Y)")
    check_aligned(X=X, Y=Y, Weights=weights)
    if is_table(X) and is_pandas(Y) and Y.shape == (len(X),) and Y.name in X.columns:
        X = _without_response(caller, X, Y)
    return X, Y, weights


def _without_response(caller: str, table: Any, Y: Any) -> Any:
    """As in fitctree(tbl, tbl.Species), or a conversion of that column: it must not predict itself."""
    check_distinct(variable_names(table))
    given, own = ((part.isna().tolist(), part.dropna().tolist()) for part in (Y, table[Y.name]))
    if given == own:
        return table.drop(columns=Y.name)
    if isinstance(Y.name, str):
        warn(
            f"{caller}: Y has the name of the predictor {shown(Y.name)}, but other values; if Y was made "
            "from that column, drop it from the table, and otherwise rename Y"
        )
    return table


def texts(value: Any, name: str) -> list[str]:
    items = as_array(value, name).ravel().tolist()
    if not all(isinstance(item, str) for item in items):
        raise BadType(f"{name} must be a list of text, not {shown(value)}")
    return list(items)


def _named(X: Any, given: Any) -> tuple[Any, list[str]]:
    """PredictorNames names the columns of a matrix, and chooses among those of a table."""
    names = variable_names(X) if given is None else texts(given, "PredictorNames")
    if given is not None and is_table(X):
        X = X.iloc[:, _places_of(names, variable_names(X), "PredictorNames")]
    if len(names) != X.shape[1]:
        raise BadValue(f"PredictorNames has {len(names)} names, but X has {X.shape[1]} columns")
    check_distinct(names)
    return X, names


def _places_of(wanted: Sequence[str], names: list[str], option: str) -> list[int]:
    if unknown := [name for name in wanted if name not in names]:
        raise BadValue(f"{option} has {shown(unknown[0])}, which is not among {shown(names)}")
    return [names.index(name) for name in wanted]


def column_places(value: Any, X: Any, names: list[str], option: str) -> Sequence[int]:
    """From 'all', names, a mask, a pandas Index of labels, or numbers from 1."""
    if value is None:
        return ()
    if isinstance(value, str) and value.lower() == "all":
        return range(len(names))
    given = as_array(value, option).ravel()
    if given.dtype.kind in "OUT" and all(isinstance(item, str) for item in given.tolist()):
        return _places_of(given.tolist(), names, option)
    # A regression's names may end with a response that is no column of X.
    own = column_names(X)
    labels = None if own is None else np.fromiter([*own, *names[len(own) :]], object)
    return list(column_mask(value, option, 1, len(names), labels).nonzero()[0].tolist())


def _read_classes(caller: str, Y: Any, listed: Array | None) -> tuple[Ints, Array]:
    labels = encode(Y, "Y")
    if listed is not None:
        codes = in_classes(labels, listed, "Y and ClassNames")
        # Labels come back in the type of Y, although [0, 1] may list its bools.
        places = Labels(np.arange(len(listed)), listed).codes_in(labels.levels)
        if MISSING in places and (others := codes < np.minimum(labels.codes, 0)).any():
            warn(
                f"{caller}: ClassNames has {shown(listed[places.argmin()])}, which Y lacks, and leaves out "
                f"the rows of {shown(labels.levels[labels.codes[others.argmax()]])}; check the spelling"
            )
        return codes, listed if MISSING in places else labels.levels[places]
    check_discrete(labels, "Y")
    return labels.codes, labels.levels


def check_two_classes(data: Training) -> None:
    if (present := np.count_nonzero(data.prior)) < 2:
        found = f"only the class {data.class_name(int(data.prior.argmax()))}" if present else "no class"
        raise BadValue(f"needs at least two classes, but the rows that can be used have {found}")


def _check_rows(X: Floats, values: Array, name: str) -> None:
    if len(values) != len(X):
        raise BadValue(f"X has {len(X)} rows but {name} has {len(values)}")


def _check_range(values: Floats, name: str, given: Any) -> None:
    if np.abs(finite(values, name, given)).max(initial=0) > LARGEST:
        raise BadValue(f"{name} has values past the limit of {LARGEST:g}, whose squares could overflow")


def read_response(Y: Any) -> Floats:
    y = np.array(float_vector(Y, "Y"))
    _check_range(np.where(np.isnan(y), 0, y), "Y", Y)
    return y


def read_weights(value: Any, X: Floats) -> Floats | None:
    if value is None:
        return None
    weights = finite(np.array(float_vector(value, "Weights")), "Weights")
    _check_rows(X, weights, "Weights")
    if (weights < 0).any() or not weights.any():
        raise BadValue("Weights must be at least 0, and not all 0")
    return weights


def response_and_pairs(source: Source, X: Any, Y: Any, pairs: Sequence[Any]) -> tuple[Any, Sequence[Any]]:
    """A table that holds the response needs no Y, and then the options start in its place."""
    if Y is None or (isinstance(Y, str) and len(pairs) % 2):
        if not is_table(X):
            raise BadType("needs the response Y after X")
        return source.response, pairs if Y is None else (Y, *pairs)
    return Y, pairs


def read_rows(source: Source, like: Training, listed: bool, X: Any, Y: Any, weights: Any = None) -> Training:
    """New rows and their response. MISSING or NaN marks a row that does not count."""
    if is_table(X):
        Y, weights = (split_table(X, part)[1] if isinstance(part, str) else part for part in (Y, weights))
    check_aligned(X=X, Y=Y, Weights=weights)
    coded = source.coded(X)
    y: Array
    if len(like.classes):
        labels = encode([Y] if isinstance(Y, str) else Y, "Y")
        y = in_classes(labels, like.classes, "Y and the model's classes")
        if not listed and np.count_nonzero(unknown := y < np.minimum(labels.codes, 0)):
            raise BadValue(
                f"Y has the class {shown(labels.levels[labels.codes[unknown.argmax()]])}, which the model "
                "was not fitted to; to leave such rows out, give ClassNames to the fit"
            )
    else:
        y = read_response(Y)
    _check_rows(coded, y, "Y")
    return Training(coded, y, read_weights(weights, coded), like.classes, cost=like.cost)
