"""The methods that linear and generalised linear models share, and how they print."""

from abc import abstractmethod
from dataclasses import replace
from html import escape
from textwrap import indent
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..._arrays import Floats, Ints
from ..._core.data import check_aligned, check_same_rows, finite_matrix, finite_vector, is_table
from ..._core.errors import BadValue, public
from ..._core.pickling import stored
from ..._core.scalars import fraction, is_default, optional
from ..._core.streams import Seed
from ..._core.struct_text import number_text
from ..._models.inference import critical_value, nested_test
from ..._models.recipe import HasRecipe, Recipe
from ..._models.training import Training
from ..._random.generators import Uniforms
from ..shared.models.data import Source
from ..shared.models.options import PARALLEL, PARTITION_OPTIONS
from ..shared.models.partitioned import RegressionPartitionedModel
from ..shared.models.setup import Setup
from ..shared.options import OptionTable, output_count, outputs
from ..shared.rows import per_row, with_gaps
from ..shared.tables import NO_MATHJAX
from .anova import anova_table
from .glmfit import warn_of_status
from .model_properties import TermsProperties
from .residual_plots import residual_plot
from .result_table import ResultTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CROSSVAL = OptionTable(*PARTITION_OPTIONS, PARALLEL)


class TermsModel(TermsProperties, HasRecipe):
    """What `LinearModel` and `GeneralizedLinearModel` share."""

    _predict_options: ClassVar[OptionTable]

    @public
    def predict(self, X: Any, *pairs: Any, nargout: int = 1, **keywords: Any) -> Any:
        """``[yhat, bounds]`` for new rows. A table is read by column name, and a vector is one row.

        The options are ``Alpha`` (0.05); ``Prediction``, which is 'curve' for bounds on the mean or
        'observation' for bounds on a new response; and ``Simultaneous``, for bounds that hold at all rows at
        once. A GLM also takes ``Offset`` (0) and ``BinomialSize`` (1); where the fit took one from a column,
        and the new table has that column, it is the default.
        """
        wanted = output_count(nargout, 2)
        options = self._predict_options.parse(pairs, keywords, self._dialect)
        coded = replace(self._data.variables, used=self._predictors).coded(X, "X")
        offset, size = (
            self._per_row(X, len(coded), options, *own) for own in (("Offset", 0), ("BinomialSize", 1))
        )
        fit, columns = self._chosen.fit, self._chosen.design.matrix(coded)
        is_observation = options["Prediction"] == "observation"
        if is_observation and not fit.likelihood.is_linear:
            raise BadValue("bounds on an observation need the normal distribution and the identity link")
        with np.errstate(all="ignore"):
            eta = fit.linear_predictor(columns, offset)
            yhat = self._shaped(size * fit.likelihood.link.inverse(eta))
            if wanted == 1:
                return yhat
            own = self._analysis
            dimensions = own.rank + is_observation if options["Simultaneous"] else 1
            errors = np.sqrt(own.dispersion * (own.unscaled_variances(columns) + is_observation))
            reach = critical_value(1 - options["Alpha"], own.dispersion_freedom, dimensions) * errors
            return yhat, size[:, None] * fit.likelihood.link.interval(eta, reach)

    def _per_row(self, X: Any, rows: int, options: dict[str, Any], name: str, default: float) -> Floats:
        given, label = options.get(name), self._data.option_columns.get(name)
        if given is None and label is not None and is_table(X) and label in X.columns:
            given = X[label]
        values = per_row(given, name, rows, default)
        check_aligned(X=X, **{name: given})
        if len(values) != rows:
            raise BadValue(f"X has {rows} rows but {name} has {len(values)}")
        return values

    @public
    def coefCI(self, alpha: float | None = None, *, nargout: int = 1) -> Floats:
        """Confidence intervals of the coefficients. See `octstats.coefCI`."""
        output_count(nargout)
        intervals = self._analysis.estimates.intervals(1 - optional(alpha, "alpha", fraction, 0.05))
        intervals[self._chosen.fit.span.left_out] = np.nan
        return intervals

    @public
    def coefTest(self, H: Any = None, C: Any = None, *, nargout: int = 1) -> Any:
        """``[p, F, r]`` of the hypothesis ``H @ b = C``. See `octstats.coefTest`."""
        wanted, count = output_count(nargout, 3), self.NumCoefficients
        contrasts: Floats = np.eye(count)[int(self._chosen.design.intercept) :]
        if not is_default(H):
            contrasts = finite_matrix(H, "H").T if np.ndim(H) < 2 else finite_matrix(H, "H")
        if contrasts.shape[1] != count:
            raise BadValue(f"H must have a column for each of {count} coefficients, not {contrasts.shape[1]}")
        target = np.zeros(len(contrasts)) if is_default(C) else finite_vector(C, "C")
        check_same_rows(H=contrasts, C=target)
        return outputs(wanted, *self._analysis.estimates.wald_test(contrasts, target))

    @public
    def anova(self, kind: str | None = None, sstype: Any = None, *, nargout: int = 1) -> ResultTable:
        """The analysis of variance, or of deviance. See `octstats.anova`."""
        output_count(nargout)
        return anova_table(
            self._learner.glm, self._chosen.design, self._analysis, kind, sstype, self._dialect
        )

    @public
    def plotResiduals(
        self, *arguments: Any, ax: "Axes | None" = None, nargout: int = 1, **keywords: Any
    ) -> "Axes":
        """Draw the residuals. See `octstats.plotResiduals`."""
        output_count(nargout)
        fitted = with_gaps(self._analysis.mean * self._analysis.rows.trials, self._data.kept)
        return residual_plot(self.Residuals, fitted, arguments, keywords, self._dialect, ax)

    @public
    def crossval(self, *pairs: Any, rng: Seed = None, nargout: int = 1, **keywords: Any) -> Any:
        """Fit each training set of a partition afresh, with any stepwise search. See `octstats.kfoldLoss`."""
        output_count(nargout)
        data, (coded, rows) = self._data, self._data.kept_rows()
        source = Source(data.variables, data.table, data.kept, data.response, data.is_column)
        whole = Training(coded, rows.y, rows.precisions)
        setup = Setup(Recipe(self._learner, self._dialect), {}, source, whole)
        return PartitionedTermsModel(self, setup, _CROSSVAL.parse(pairs, keywords, self._dialect), rng)

    def _as_recipe(self) -> Recipe:
        data = self._data
        rows = data.rows.among(data.kept)
        for what, is_given in (("an Offset", rows.offset.any()), ("Weights", np.ptp(rows.weights) > 0)):
            if is_given:
                raise BadValue(f"a model with {what} cannot be fitted to other rows; use crossval(model)")
        factors = tuple(data.variables.names[place] for place in data.variables.levels)
        learner = self._learner.for_any_columns()
        return Recipe(learner, self._dialect, marks_categories=data.marks_factors, factors=factors)

    def _test_against_constant(self) -> list[str]:
        own = self._analysis
        if not self._chosen.design.intercept or own.rank == 1:
            return []
        gain, freedom = own.constant.deviance - own.deviance, own.dispersion_freedom
        statistic, p = nested_test(gain, own.rank - 1, own.dispersion, freedom)
        kind = "Chi^2" if freedom is None else "F"
        return [f"{kind}-statistic vs. constant model: {brief(statistic)}, p-value = {brief(p)}"]

    @abstractmethod
    def _lines(self) -> tuple[list[str], list[str]]:
        """Those above the table, and those below it."""

    def _printed(self) -> tuple[list[str], list[str]]:
        above, below = self._lines()
        left_out = len(self._data.kept) - self.NumObservations
        return above, below + self._test_against_constant() + [f"Rows left out: {left_out}"] * bool(left_out)

    def __repr__(self) -> str:
        above, below = self._printed()
        table = indent(repr(self.Coefficients), "    ")
        return "\n".join(["\n    ".join(above), "", "Estimated Coefficients:", table, "", *below])

    def _repr_html_(self) -> str:
        above, below = (
            f'<p class="{NO_MATHJAX}">{"<br>".join(map(escape, lines))}</p>' for lines in self._printed()
        )
        return above + self.Coefficients._repr_html_("Estimated Coefficients") + below


def brief(value: float) -> str:
    return number_text(float(f"{value:.3g}"))


@stored
class PartitionedTermsModel(RegressionPartitionedModel):
    """Its folds keep each row's offset and trials. A binomial response is a proportion."""

    def _fold(self, kind: TermsModel, fold: Setup, test: Ints, stream: Uniforms) -> tuple[Any, Any]:
        data = replace(kind._data, kept=fold.used)
        chosen = kind._learner.fit_rows(data.variables, *data.kept_rows())
        warn_of_status("crossval", chosen.fit.status)
        tested = kind._data.kept.nonzero()[0][test]
        answers = chosen.predict(data.coded[tested], data.rows.offset[tested])
        return kind._made(kind._learner, data, chosen, kind._dialect), answers
