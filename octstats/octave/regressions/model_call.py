"""The arguments of fitlm and its kin: the forms of the data, and the ways to give a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._arrays import Floats, Mask
from ..._core.data import (
    as_array,
    check_aligned,
    check_not_swapped,
    float_matrix,
    is_column,
    is_index,
    is_pandas,
    is_table,
)
from ..._core.dialect import Dialect
from ..._core.errors import BadType, BadValue, shown
from ..._core.formula import Formula, parse_formula
from ..._core.pickling import stored
from ..._core.scalars import is_default
from ..._core.terms import INTERCEPT, MODEL_NAMES, MOST_DEGREE, MOST_TERMS, is_polynomial
from ..._core.variables import (
    Variables,
    check_distinct,
    columns_at,
    read_variables,
    table_or_matrix,
    variable_names,
)
from ..._models.glm.regression import Responses
from ...criteria._terms_model import ModelSpec
from ..shared.models.data import column_places, texts
from ..shared.options import OptionTable, from_one
from ..shared.rows import ROW_OPTIONS, check_squarable, read_responses, rows_without_nan


@stored
@dataclass(frozen=True, eq=False)
class RegressionData:
    """A copy of all the rows that were given."""

    variables: Variables
    coded: Floats
    rows: Responses
    kept: Mask
    """The rows to fit."""
    response: str
    is_column: bool
    table: Any
    """The predictors, if they were a table."""
    option_columns: dict[str, Any]
    """The label of the column that each of ROW_OPTIONS named, if it did."""
    marks_factors: bool
    """Whether CategoricalVars was given."""

    def kept_rows(self) -> tuple[Floats, Responses]:
        return (
            (self.coded, self.rows)
            if self.kept.all()
            else (self.coded[self.kept], self.rows.among(self.kept))
        )


class ModelCall:
    """Sorts out the arguments. Ask it for each `model`, and then for the `data` that they need."""

    def __init__(
        self,
        X: Any,
        arguments: Sequence[Any],
        keywords: Mapping[str, Any],
        table: OptionTable,
        dialect: Dialect,
    ) -> None:
        self._dialect, self._X, waiting = dialect, table_or_matrix(X, "X"), list(arguments)
        names = variable_names(self._X)

        def is_next_positional() -> bool:
            if not waiting or not isinstance(text := waiting[0], str):
                return bool(waiting)
            if table.get(text, dialect):
                return len(waiting) % 2 == 1 and (text in names or self._is_model(text))
            return len(waiting) % 2 == 1 or text in names or self._is_model(text)

        y, response = None, None
        if not is_table(self._X):
            if not waiting or isinstance(waiting[0], str):
                raise BadType("needs the response y after X; only a table holds its own response")
            y = waiting.pop(0)
        elif is_next_positional():
            if isinstance(waiting[0], str):
                is_named = waiting[0] in names or not self._is_model(waiting[0])
                response = waiting.pop(0) if is_named else None
            elif _is_response(waiting[0], self._X):
                y = waiting.pop(0)
        self.given_model = waiting.pop(0) if is_next_positional() else None
        self.options = table.parse(waiting, keywords, dialect)
        self._formulas: dict[str, Formula] = {}
        self._name_variables(names, y, response)

    def _is_model(self, text: str) -> bool:
        is_name = self._dialect.completed(text, MODEL_NAMES).lower() in MODEL_NAMES
        return is_name or "~" in text or is_polynomial(text)

    @property
    def _given_formulas(self) -> list[str]:
        models = (self.given_model, self.options.get("Lower"), self.options.get("Upper"))
        return [model for model in models if isinstance(model, str) and "~" in model]

    def _name_variables(self, names: list[str], y: Any, response: str | None) -> None:
        """Sets `_all_names` (the user's numbering), the response's place there, and X without it."""
        X, options = self._X, self.options
        own_name = y.name if is_pandas(y) and y.ndim == 1 else None
        if is_table(X) and own_name is not None and own_name in X.columns and y.equals(X[own_name]):
            y, response = None, str(own_name)
        if y is not None:
            default = "y" if "y" not in names else "response"
            # A vector has no name in the original, so its formulas call it y.
            is_called_y = any(text.partition("~")[0].strip() == default for text in self._given_formulas)
            names = [*names, own_name if isinstance(own_name, str) and not is_called_y else default]
        if options["VarNames"] is not None:
            given = texts(options["VarNames"], "VarNames")
            if is_table(X):
                raise BadValue("VarNames is for a matrix; a table's columns have their names")
            if len(given) != len(names):
                raise BadValue(
                    f"VarNames must have {len(names)} names, the response's last, not {len(given)}"
                )
            names = given
        if y is not None and isinstance(options["ResponseVar"], str):
            names[-1] = options["ResponseVar"]
        check_distinct(names)
        self._all_names = names
        self._place = place = self._response_place(response, is_apart=y is not None)
        self._names = names[:place] + names[place + 1 :]
        self._given_X, self._y = X, columns_at(X, place) if y is None else y
        if y is None:
            self._X = columns_at(X, np.array([*range(place), *range(place + 1, len(names))], dtype=np.intp))

    def _response_place(self, response: str | None, is_apart: bool) -> int:
        names, places = self._all_names, set()
        if response is not None and response not in names:
            raise BadValue(
                f"{shown(response)} is no option, formula or model, nor a column among {shown(names)}"
            )
        if is_apart or response is not None:
            places.add(len(names) - 1 if response is None else names.index(response))
        places.update(column_places(self.options["ResponseVar"], self._X, names, "ResponseVar"))
        for text in self._given_formulas:
            formula = self._formulas[text] = parse_formula(text, names)
            places.update([] if formula.response is None else [formula.response])
        if len(places) > 1:
            raise BadValue(
                f"the response is given as each of {shown([names[own] for own in sorted(places)])}"
            )
        if not names:
            raise BadValue("the table has no columns")
        return places.pop() if places else len(names) - 1

    def model(self, given: Any, name: str, default: str) -> tuple[ModelSpec, bool | None]:
        """The model, and whether it has an intercept if it says so itself."""
        if is_default(given):
            return default, None
        if isinstance(given, str) and is_polynomial(given):
            return given.lower(), None
        if isinstance(given, str) and "~" not in given:
            return self._dialect.word(given, f"{name}, if it is no formula or 'polyijk',", *MODEL_NAMES), None
        terms = self._formulas[given].terms if isinstance(given, str) else self._terms(given, name)
        if any(self._place in term for term in terms):
            raise BadValue(f"{name} has the response {shown(self._all_names[self._place])} as a predictor")
        own = tuple(tuple(v - (v > self._place) for v in term) for term in terms if term)
        return own, INTERCEPT in terms

    def _terms(self, given: Any, name: str) -> tuple[tuple[int, ...], ...]:
        """From a terms matrix: a row of powers for each term. The response's column may be left out."""
        powers, width = float_matrix(np.atleast_2d(given), name), len(self._all_names)
        if powers.shape[1] == width - 1:
            powers = np.insert(powers, self._place, 0, axis=1)
        if powers.shape[1] != width or not ((powers >= 0) & (powers == np.floor(powers))).all():
            raise BadValue(
                f"{name}, as a terms matrix, must hold whole powers from 0 in {width} columns, "
                f"one for each variable and the response, not {shown(given)}"
            )
        if len(powers) > MOST_TERMS or powers.sum(axis=1).max(initial=0) > MOST_DEGREE:
            raise BadValue(f"{name} passes the limit of {MOST_TERMS:,} terms of degree {MOST_DEGREE}")
        return tuple(tuple(np.repeat(np.arange(width), row).tolist()) for row in powers.astype(np.intp))

    def intercept(self, own: bool | None) -> bool:
        """From the option, and from what the model says."""
        given = self.options["Intercept"]
        if given and own is False:
            raise BadValue("Intercept is true, but the model's terms have none")
        return given is not False and own is not False

    def data(self, distribution: str, models: Sequence[ModelSpec]) -> RegressionData:
        X, y, options = self._X, self._y, dict(self.options)
        named = {}
        for option in ROW_OPTIONS:
            if is_table(X) and isinstance(options.get(option), str):
                (place,) = column_places(options[option], X, self._names, option)
                named[option], options[option] = X.columns[place], X.iloc[:, place]
        used = self._used(models, list(named.values()))
        if distribution != "binomial" or getattr(y, "shape", ())[1:] != (2,):
            check_not_swapped(X, y, "(X, y)")
        name = self._all_names[self._place]
        rows = read_responses(distribution, X, y, options, "y" if name == "y" else f"response {name!r}")
        categorical = set(self._places("CategoricalVars"))
        variables, coded = read_variables(X, "X", self._names, categorical, used if is_table(X) else None)
        uses_all = bool(used.all())
        variables, coded = (
            variables if uses_all else replace(variables, used=used),
            np.array(coded, order="F"),
        )
        wanted = ~_excluded(options["Exclude"], X)
        judged = {"X": coded if uses_all else coded[:, used], "y": rows.y}
        if distribution == "binomial":
            judged["BinomialSize"] = rows.trials
        for option, values in (("Weights", rows.weights), ("Offset", rows.offset)):
            if options.get(option) is not None:
                judged[option] = values
        labels = np.array(self._names, object)[used] if is_table(X) else None
        kept = rows_without_nan(judged, wanted, labels)
        kept &= rows.precisions > 0
        if not kept.any():
            raise BadValue("no row is left, once those that are excluded or have NaN or no weight are out")
        if distribution == "normal":
            check_squarable(rows.y[kept])
        if variables.levels:
            variables, coded = variables.among(coded, kept)
        rows = Responses(*(part.copy() for part in rows))
        table = None if not is_table(X) else X.copy() if X is self._given_X else X
        return RegressionData(
            variables, coded, rows, kept, name, is_column(y), table, named, bool(categorical)
        )

    def _places(self, option: str) -> list[int]:
        """Among the predictors. A mask may leave out the response."""
        if (given := self.options[option]) is None:
            return []
        if as_array(given, option).dtype == bool and np.size(given) == len(self._names):
            return list(column_places(given, self._X, self._names, option))
        places = column_places(given, self._given_X, self._all_names, option)
        return [place - (place > self._place) for place in places if place != self._place]

    def _used(self, models: Sequence[ModelSpec], other_labels: list[Any]) -> Mask:
        """The variables of the terms that are written out, and all that a model's name may take."""
        used, listed = np.zeros(len(self._names), dtype=bool), self.options["PredictorVars"] is not None
        allowed = self._places("PredictorVars")
        if any(isinstance(model, str) and model != "constant" for model in models):
            used[allowed if listed else slice(None)] = True
            if other_labels and not listed:
                used &= ~self._X.columns.isin(other_labels)
        written = {
            place for model in models if not isinstance(model, str) for term in model for place in term
        }
        if listed and (banned := written.difference(allowed)):
            raise BadValue(f"the model has {shown(self._names[min(banned)])}, which PredictorVars leaves out")
        if written:
            used[list(written)] = True
        return used


def _is_response(value: Any, table: Any) -> bool:
    """As against a terms matrix, which may be one row."""
    shape, (rows, columns) = np.shape(value), table.shape
    if len(shape) == 1:
        return shape[0] == rows or shape[0] not in (0, columns)
    return len(shape) == 2 and shape[0] == rows and shape[1] <= 2


def _excluded(given: Any, X: Any) -> Mask:
    excluded = np.zeros(len(X), dtype=bool)
    if given is None:
        return excluded
    values = as_array(given, "Exclude")
    if values.dtype != bool and is_index(given):
        raise BadValue(
            "Exclude is a pandas Index, which means labels; give a mask, as in X.index.isin(labels)"
        )
    if values.dtype != bool:
        excluded[from_one(values, "Exclude", len(X))] = True
        return excluded
    check_aligned(X=X, Exclude=given)
    if values.size != len(X):
        raise BadValue(f"Exclude, as a mask, has {values.size} values for {len(X)} rows")
    return values.ravel()
