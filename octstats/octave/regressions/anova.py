"""The analysis of variance of a linear model, and of deviance of a generalised one."""

import math
from typing import Any

import numpy as np

from ..._arrays import Mask
from ..._core.design import Design
from ..._core.dialect import Dialect
from ..._core.errors import BadValue, shown
from ..._core.scalars import is_default
from ..._core.terms import containments
from ..._models.glm.regression import Analysis, Glm
from ..._models.inference import nested_test
from ..._search.moves import Moves
from ..._search.stepwise import Standing
from ...criteria._submodels import Submodels
from .result_table import ResultTable

Source = tuple[str, Standing, Standing | None]
"""A row's name, its loss and degrees of freedom, and those of the error that it is tested against."""


def anova_table(
    glm: Glm, design: Design, own: Analysis, kind: Any, sstype: Any, dialect: Dialect
) -> ResultTable:
    models = Submodels(glm, own.X, own.rows, own.estimates_dispersion)
    # The error is Pearson's statistic, so that a term of one column is tested as its coefficient is.
    error = Standing(own.dispersion * own.freedom, own.freedom)
    residual = Standing(own.deviance, own.freedom)
    # The original takes the singular too.
    is_usual = is_default(kind) or (isinstance(kind, str) and kind.lower() == "component")
    if not is_usual and dialect.word(kind, "the kind", "components", "summary") == "summary":
        if not is_default(sstype):
            raise BadValue("a summary takes no type of sums of squares")
        sources = _summary(models, design, own, error)
    else:
        gains = _gains(models, design, "h" if is_default(sstype) else sstype)
        sources = [(name, gain, error) for name, gain in zip(design.term_names, gains)]
        sources.append(("Error", residual, None))
    total, mean = ("SumSq", "MeanSq") if glm.likelihood.is_linear else ("Deviance", "MeanDeviance")
    rows = []
    for _, (loss, freedom), against in sources:
        statistic = p = math.nan
        if against and not own.estimates_dispersion:
            statistic, p = nested_test(loss, freedom, 1, None)
        elif against and against.rank:
            statistic, p = nested_test(loss, freedom, against.loss / against.rank, against.rank)
        row = {total: loss, "DF": freedom, mean: loss / freedom if freedom else math.nan}
        rows.append(row | {"F" if own.estimates_dispersion else "Chi2Stat": statistic, "pValue": p})
    return ResultTable.from_rows(rows, [name for name, _, _ in sources])


def _gains(models: Submodels, design: Design, sstype: Any) -> list[Standing]:
    """The rise in loss and the fall in rank when each term leaves the model that it is tested in."""
    terms, count = design.terms, len(design.terms)
    if isinstance(sstype, bool) or not np.isscalar(sstype) or sstype not in (1, 2, "h", "H"):
        raise BadValue(
            f"the type of sums of squares must be 1, 2 or 'h', not {shown(sstype)}; "
            "for type 3, use coefTest or statsmodels' anova_lm"
        )
    without: list[list[int]] = [
        list(range(place + 1, count)) if sstype == 1 else [] for place in range(count)
    ]
    for part, whole in containments(terms) if sstype != 1 else ():
        # For type 2 a higher power of a variable does not contain a lower one.
        if sstype != 2 or all(terms[whole].count(v) == terms[part].count(v) for v in terms[part]):
            without[part].append(whole)
    tested_in: dict[tuple[int, ...], list[int]] = {}
    for place in np.flatnonzero(design.sizes).tolist():
        tested_in.setdefault(tuple(without[place]), []).append(place)
    gains = [Standing(0.0, 0)] * count
    for absent, places in tested_in.items():
        selected: Mask = np.repeat(~np.isin(np.arange(count), absent), design.sizes)
        now, moves = models.standing(selected), Moves.of([design.groups[place] for place in places])
        for place, loss, rank in zip(places, *models.after(selected, now, moves)):
            gains[place] = _gain(Standing(loss, rank), now)
    return gains


def _gain(smaller: Standing, larger: Standing) -> Standing:
    freedom = int(larger.rank - smaller.rank)
    return Standing(max(smaller.loss - larger.loss, 0.0) if freedom else 0.0, freedom)


def _summary(models: Submodels, design: Design, own: Analysis, error: Standing) -> list[Source]:
    degrees = np.repeat(np.array([len(term) for term in design.terms], dtype=np.intp), design.sizes)
    none, linear, full = (models.standing(degrees <= most) for most in (0, 1, math.inf))
    saturated = Standing(0.0, own.observations)
    sources: list[Source] = [("Total", _gain(none, saturated), None), ("Model", _gain(none, full), error)]
    if none.rank < linear.rank < full.rank:
        sources += [(". Linear", _gain(none, linear), error), (". Nonlinear", _gain(linear, full), error)]
    sources.append(("Residual", _gain(full, saturated), None))
    if models.glm.likelihood.is_linear:
        # Rows with the same predictors can differ only by error.
        y, weights = own.rows.y - own.rows.offset, own.rows.precisions
        groups = np.unique(np.column_stack([own.X, 0 * y]), axis=0, return_inverse=True)[1].ravel()
        means = np.bincount(groups, weights * y) / np.bincount(groups, weights)
        by_group = Standing(weights @ np.square(y - means[groups]), len(means))
        if full.rank < by_group.rank < saturated.rank:
            pure = _gain(by_group, saturated)
            sources += [(". Lack of fit", _gain(full, by_group), pure), (". Pure error", pure, None)]
    return sources
