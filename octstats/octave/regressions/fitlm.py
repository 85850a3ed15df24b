"""Linear and generalised linear models with named terms, and the functions that go with them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from ..._arrays import Floats
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import public
from ..._models.glm.regression import Glm
from ...criteria._glm_arguments import likelihood_of, read_distribution
from ...criteria._terms_model import TermsLearner
from ..shared.models.functions import checked_model
from ..shared.models.options import lacking, switch_option
from ..shared.options import Option, OptionTable, output_count
from .glmfit import LINK
from .linear_model import GeneralizedLinearModel, LinearModel
from .model_call import ModelCall
from .model_methods import TermsModel
from .result_table import ResultTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

M = TypeVar("M", bound=TermsModel)

_SHARED = (
    switch_option("Intercept", None),
    *map(Option, ("Weights", "Exclude", "CategoricalVars", "VarNames", "PredictorVars", "ResponseVar")),
)
LINEAR_OPTIONS = (*_SHARED, lacking("RobustOpts", "use statsmodels' RLM", "off", False))
GLM_OPTIONS = (
    *_SHARED,
    Option("Distribution", read_distribution),
    LINK,
    Option("Offset"),
    Option("BinomialSize"),
    switch_option("DispersionFlag"),
    lacking("LikelihoodPenalty", "use scikit-learn's LogisticRegression for a penalised fit", "none"),
    lacking("B0", "glmfit takes it"),
    lacking("Options", "glmfit takes it"),
)
_FITLM, _FITGLM = OptionTable(*LINEAR_OPTIONS), OptionTable(*GLM_OPTIONS)


def glm_of(options: Mapping[str, Any], intercept: bool) -> tuple[Glm, bool]:
    """The learner, and whether the dispersion is estimated."""
    likelihood = likelihood_of(options.get("Distribution") or "normal", options.get("Link"))
    estimated = likelihood.family.has_dispersion or options["DispersionFlag"]
    return Glm(likelihood, intercept, shortest=False), estimated


def _fitted(kind: type[M], caller: str, call: ModelCall, dialect: Dialect) -> M:
    model, own_intercept = call.model(call.given_model, "the model", "linear")
    glm, estimated = glm_of(call.options, call.intercept(own_intercept))
    data = call.data(glm.likelihood.distribution, [model])
    learner = TermsLearner(glm, estimated, model)
    chosen = learner.fit_rows(data.variables, *data.kept_rows())
    return kind._made(learner, data, chosen, dialect)._warn_of_faults(caller)


@public
def fitlm(
    X: Any, *arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> LinearModel:
    """Fit a linear regression by least squares.

    The data is ``(X, y)``, ``(tbl)`` with the response last, ``(tbl, 'Response')`` or ``(tbl, y)``. Then
    come the model, if it is not 'linear', and the options. Rows with NaN in a variable that the model uses
    are left out. A column that adds no rank gets the estimate 0, NaN statistics and a warning.

    Parameters
    ----------
    X : shape (n, p), or a table
        A matrix's columns are x1, x2, ... A table's text, bool and categorical columns are factors. A
        factor's first level is the reference, with or without an intercept.
    model : text or matrix
        'constant', 'linear', 'interactions', 'purequadratic' or 'quadratic'; 'poly21' and the like, with a
        digit for the highest power of each predictor; a formula such as ``'y ~ x1*x2 + x3^2 - 1'``; or a
        terms matrix, with a row of powers for each term.
    Intercept : bool
        True by default.
    Weights : shape (n,), or the name of a column
        Inverse relative variances. Rows of weight 0 are left out.
    Exclude : mask, or row numbers from 1
    CategoricalVars, PredictorVars : names, a mask, or numbers from 1
        Further factors, and the only variables to use.
    ResponseVar : name, or number from 1
    VarNames : list of text
        For a matrix's columns and then the response.

    Returns
    -------
    LinearModel

    Examples
    --------
    >>> from octstats import fitlm, load
    >>> d = load("hald")
    >>> m = fitlm(d.ingredients, d.heat, "y ~ x1 + x2")
    >>> m.CoefficientNames, m.Coefficients.Estimate.round(3)
    (['(Intercept)', 'x1', 'x2'], array([52.577,  1.468,  0.662]))
    """
    output_count(nargout)
    return _fitted(LinearModel, "fitlm", ModelCall(X, arguments, keywords, _FITLM, dialect), dialect)


@public
def fitglm(
    X: Any, *arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> GeneralizedLinearModel:
    """Fit a generalised linear model by maximum likelihood.

    It takes the data, the model and the options of `fitlm`: ``Intercept``, ``Weights``, ``Exclude``,
    ``CategoricalVars``, ``PredictorVars``, ``ResponseVar`` and ``VarNames``. Separation, or no convergence,
    gets a warning.

    Parameters
    ----------
    Distribution : {'normal', 'binomial', 'poisson', 'gamma', 'inverse gaussian'}
        A binomial response is 0 or 1, a categorical whose second category is success, counts with
        ``BinomialSize``, or two columns of successes and trials.
    Link : text, power or struct
        As for `glmfit`; by default the canonical link.
    Offset, BinomialSize : number, shape (n,), or the name of a column
        A term with coefficient 1, and the number of trials.
    DispersionFlag : bool
        Whether to estimate the dispersion of a binomial or Poisson response. That of the others always is.

    Returns
    -------
    GeneralizedLinearModel

    Examples
    --------
    >>> from octstats import fitglm
    >>> fitglm([0, 0, 1, 1], [1, 3, 6, 10], "Distribution", "poisson").Coefficients.Estimate.round(4)
    array([0.6931, 1.3863])
    """
    output_count(nargout)
    return _fitted(
        GeneralizedLinearModel, "fitglm", ModelCall(X, arguments, keywords, _FITGLM, dialect), dialect
    )


def _checked(model: TermsModel) -> TermsModel:
    return checked_model(model, TermsModel, "a model of fitlm or fitglm")


@public
def coefCI(model: TermsModel, alpha: float | None = None, *, nargout: int = 1) -> Floats:
    """The confidence interval of each coefficient, as a row, at the level 1 - ``alpha`` (0.05)."""
    return _checked(model).coefCI(alpha, nargout=nargout)


@public
def coefTest(model: TermsModel, H: Any = None, C: Any = None, *, nargout: int = 1) -> Any:
    """Wald's test of the hypothesis ``H @ b = C`` about the coefficients b.

    Parameters
    ----------
    model : LinearModel or GeneralizedLinearModel
    H : shape (r, coefficients)
        By default it picks all but the intercept.
    C : shape (r,)
        By default 0.
    nargout : 1 to 3

    Returns
    -------
    p : float
    F : float
        Where the dispersion is fixed, r F is tested as chi-squared.
    r : int
        The rank of the hypothesis.

    Examples
    --------
    >>> from octstats import coefTest, fitlm, load
    >>> d = load("hald")
    >>> round(coefTest(fitlm(d.ingredients, d.heat), nargout=2)[1], 2)
    111.48
    """
    return _checked(model).coefTest(H, C, nargout=nargout)


@public
def anova(model: TermsModel, kind: str | None = None, sstype: Any = None, *, nargout: int = 1) -> ResultTable:
    """The analysis of variance of a linear model, or of deviance of a generalised one.

    Parameters
    ----------
    model : LinearModel or GeneralizedLinearModel
    kind : {'components', 'summary'}
        A row for each term; or rows for the model as a whole, its nonlinear part and its lack of fit.
    sstype : {'h', 1, 2}
        A term is tested after all the terms that do not contain it, where x^2 contains x ('h') or does not
        (2); or after those before it (1).

    Returns
    -------
    ResultTable
        SumSq, DF, MeanSq, F and pValue. A GLM has Deviance and MeanDeviance, and Chi2Stat if its dispersion
        is fixed.

    Examples
    --------
    >>> from octstats import anova, fitlm, load
    >>> d = load("hald")
    >>> anova(fitlm(d.ingredients, d.heat, "y ~ x1 + x2")).SumSq.round(1)
    array([ 848.4, 1207.8,   57.9])
    """
    return _checked(model).anova(kind, sstype, nargout=nargout)


@public
def plotResiduals(
    model: TermsModel, *arguments: Any, ax: "Axes | None" = None, nargout: int = 1, **keywords: Any
) -> "Axes":
    """Draw a model's residuals, and return the Axes. It needs the ``plots`` extra.

    Parameters
    ----------
    model : LinearModel or GeneralizedLinearModel
    *arguments
        The kind: 'histogram' (the default), 'caseorder', 'fitted', 'lagged', 'probability' or 'symmetry'.
        Then the option ``ResidualType``, which names a column of ``model.Residuals`` ('raw').
    ax : matplotlib Axes, optional
    """
    return _checked(model).plotResiduals(*arguments, ax=ax, nargout=nargout, **keywords)
