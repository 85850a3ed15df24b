"""Stepwise choice of single columns."""

import math
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats, Mask
from ..._core.data import check_aligned, check_not_swapped, column_like, float_vector
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import public
from ..._core.struct import Struct
from ..._core.struct_text import number_text
from ..._core.variables import table_or_matrix, variable_names
from ..._models.glm.likelihood import Likelihood
from ..._models.glm.regression import Analysis, Glm, Responses
from ..._models.inference import nested_test
from ..._search.moves import Moves, changed
from ..._search.stepwise import TermPlan, stepwise
from ...criteria._submodels import Submodels
from ..data.zscore import zscore
from ..shared.models.data import column_places
from ..shared.models.options import switch_option
from ..shared.options import Option, OptionTable, output_count, outputs
from ..shared.rows import check_squarable, complete_rows
from .result_table import ResultTable
from .stepwiselm import THRESHOLD_OPTIONS, step_count, thresholds

OPTIONS = OptionTable(
    Option("InModel"),
    Option("Keep"),
    *THRESHOLD_OPTIONS,
    Option("MaxIter", step_count, math.inf),
    switch_option("Scale"),
    switch_option("Display", True),
)
_LEAST_SQUARES = Glm(Likelihood("normal", "identity"), shortest=False)


@overload
def stepwisefit(
    X: ArrayLike, y: ArrayLike, *pairs: Any, nargout: Literal[1] = 1, **keywords: Any
) -> Floats: ...
@overload
def stepwisefit(
    X: ArrayLike, y: ArrayLike, *pairs: Any, nargout: Literal[2, 3, 4, 5, 6, 7], **keywords: Any
) -> tuple[Any, ...]: ...
@public
def stepwisefit(
    X: ArrayLike, y: ArrayLike, *pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> Any:
    """Choose the columns of a linear regression step by step, by the p-values of F tests.

    Parameters
    ----------
    X : shape (n, p)
        Without a column of ones. Rows with NaN, here or in y, are left out.
    y : shape (n,)
    InModel, Keep : mask, numbers from 1, or a table's column names
        The columns to start with, and those that stay in or out as they start.
    PEnter, PRemove : float
        A column enters below the first (0.05), and leaves above the second (0.10).
    MaxIter : int
        The most steps to take.
    Scale : {'off', 'on'}
        Whether to standardise the columns first.
    Display : {'on', 'off'}
    nargout : 1 to 7

    Returns
    -------
    b, se, pval : shape (p,)
        For a column that is out, those that it would have if it alone were added.
    inmodel : mask, shape (p,)
    stats : Struct
        intercept, rmse, dfe, df0 (the columns that are in), SStotal, SSresid, fstat and its pval, the
        residuals yr, B, SE, TSTAT, PVAL, and the mask wasnan.
    nextstep : int
        The column, from 1, that would move next; 0 if none would.
    history : Struct
        After each step: the coefficients B (a column each), rmse, df0, and ``history["in"]`` (a row each).

    Examples
    --------
    >>> from octstats import load, stepwisefit
    >>> d = load("hald")
    >>> b, se, pval, inmodel = stepwisefit(d.ingredients, d.heat, "Display", "off", nargout=4)
    >>> b.round(4), inmodel
    (array([ 1.44  ,  0.4161, -0.41  , -0.614 ]), array([ True, False, False,  True]))
    """
    wanted = output_count(nargout, 7)
    options = OPTIONS.parse(pairs, keywords, dialect)
    check_aligned(X=X, y=y)
    given = table_or_matrix(X, "X")
    check_not_swapped(given, y, "stepwisefit(X, y)")
    complete, (columns, response) = complete_rows(X=given, y=float_vector(y, "y"))
    check_squarable(response)
    if options["Scale"]:
        columns = zscore(columns)
    every, names = np.arange(columns.shape[1]), variable_names(given)
    start, fixed = (
        np.isin(every, column_places(options[own], given, names, own)) for own in ("InModel", "Keep")
    )
    no_parts = np.empty((0, 2), dtype=np.intp)
    plan = TermPlan(Moves.singles(every), start, ~fixed, no_parts, *thresholds("sse", options), math.inf)
    judge = Submodels(_LEAST_SQUARES, columns, Responses.of(response), True, "sse")

    def say(text: str) -> None:
        if options["Display"]:
            print(text, flush=True)

    say(f"Initial columns included: {_listed(start)}")
    path, next_step = [start], 0
    for found in stepwise(judge, plan, judge.standing(start)):
        if found.chosen is not None:
            column, verb = int(found.terms[found.chosen]), "added" if found.adding else "removed"
            if len(path) > options["MaxIter"]:
                next_step = column + 1
                break
            say(f"Step {len(path)}, {verb} column {column + 1}, p={number_text(found.doubts[found.chosen])}")
            path.append(changed(path[-1], column))
    chosen, stats = path[-1], _statistics(judge, path[-1])
    stats.wasnan = ~complete
    say(f"Final columns included: {_listed(chosen)}")
    if options["Display"]:
        table = {
            "Coeff": stats.B,
            "Std.Err.": stats.SE,
            "Status": np.where(chosen, "In", "Out"),
            "P": stats.PVAL,
        }
        say(repr(ResultTable.of(table, names)))
    stats.yr = column_like(stats.yr, y)
    b, se, pval = (column_like(stats[name].copy(), y) for name in ("B", "SE", "PVAL"))
    return outputs(wanted, b, se, pval, chosen, stats, next_step, wanted == 7 and _history(judge, path))


def _listed(columns: Mask) -> str:
    return " ".join(map(str, columns.nonzero()[0] + 1)) or "none"


def _analysis(judge: Submodels, chosen: Mask) -> Analysis:
    X = judge.X[:, chosen]
    return Analysis(judge.glm.fit_rows(X, judge.rows), X, judge.rows, True)


def _statistics(judge: Submodels, chosen: Mask) -> Struct:
    own = _analysis(judge, chosen)
    inside, outside = own.estimates, own.added_alone(judge.X[:, ~chosen])
    figures = np.empty((4, len(chosen)))
    figures[:, chosen] = np.array([inside.values, own.errors, inside.t, inside.p])[:, 1:]
    figures[:, ~chosen] = outside.values, outside.errors, outside.t, outside.p
    total = judge.rows.squares_about_mean(judge.rows.y)
    statistic, p = nested_test(total - own.deviance, own.rank - 1, own.dispersion, own.freedom)
    return Struct(
        source="stepwisefit",
        dfe=own.freedom,
        df0=own.rank - 1,
        SStotal=total,
        SSresid=own.deviance,
        fstat=float(statistic),
        pval=float(p),
        rmse=math.sqrt(own.dispersion),
        yr=own.raw,
        **dict(zip(("B", "SE", "TSTAT", "PVAL"), figures)),
        intercept=float(inside.values[0]),
    )


def _history(judge: Submodels, path: list[Mask]) -> Struct:
    chosen = np.array(path)[1:]
    fits = [_analysis(judge, own) for own in chosen]
    B = np.zeros(chosen.shape)
    for row, own, fit in zip(B, chosen, fits):
        row[own] = fit.fit.coefficients[1:]
    rmse, df0 = np.sqrt([fit.dispersion for fit in fits]), np.array([fit.rank - 1 for fit in fits], dtype=int)
    return Struct({"B": B.T, "rmse": rmse, "df0": df0, "in": chosen})
