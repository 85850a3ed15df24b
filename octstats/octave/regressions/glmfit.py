"""Fit a generalised linear model."""

import math
from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats
from ..._core.data import check_not_swapped, column_like, finite, float_vector
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public, warn
from ..._core.scalars import at_least_zero, is_default
from ..._core.struct import Struct
from ..._core.variables import table_or_matrix
from ..._models.glm.links import LINKS
from ..._models.glm.regression import Analysis, Glm, Responses
from ..._models.glm.solver import Status
from ...criteria._glm_arguments import likelihood_of, read_distribution, read_link
from ..shared.options import Option, OptionTable, output_count
from ..shared.rows import check_squarable, complete_rows, read_responses, with_gaps
from ..statset import FIELDS, settings_of, switch

# Here a TolX of 0 asks for all the digits there are.
_SETTINGS = OptionTable(FIELDS.find("MaxIter"), replace(FIELDS.find("TolX"), convert=at_least_zero))
LINK = Option("Link", read_link, words=tuple(LINKS))
OPTIONS = OptionTable(
    LINK,
    Option("Constant", switch, True),
    Option("Offset"),
    Option("Weights"),
    Option("EstDisp", switch),
    Option("B0", float_vector),
    settings_of("glmfit", _SETTINGS),
)


@overload
def glmfit(
    X: ArrayLike, y: ArrayLike, *arguments: Any, nargout: Literal[1] = 1, **keywords: Any
) -> Floats: ...
@overload
def glmfit(
    X: ArrayLike, y: ArrayLike, *arguments: Any, nargout: Literal[2], **keywords: Any
) -> tuple[Floats, float]: ...
@overload
def glmfit(
    X: ArrayLike, y: ArrayLike, *arguments: Any, nargout: Literal[3], **keywords: Any
) -> tuple[Floats, float, Struct]: ...
@public
def glmfit(
    X: ArrayLike, y: ArrayLike, *arguments: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any
) -> Any:
    """Fit a generalised linear model by maximum likelihood.

    Separation, no convergence, or a column that adds no rank (its coefficient is 0) gets a warning.

    Parameters
    ----------
    X : shape (n, p)
        Without a column of ones. Rows with NaN, here or in any other vector, are left out.
    y : shape (n,), or (n, 2) for binomial successes and trials
    *arguments
        The distribution: 'normal' (the default), 'binomial', 'poisson', 'gamma' or 'inverse gaussian'.
        Then name/value pairs.

        Link
            'identity', 'log', 'logit', 'probit', 'loglog', 'comploglog', 'reciprocal', a power, or a struct
            of the functions Link, Derivative and Inverse. By default the canonical link.
        Constant
            'on' (the default) puts an intercept first.
        Offset, Weights
            For each row: a term with coefficient 1, and an inverse relative variance.
        EstDisp
            Whether to estimate the dispersion; by default not for binomial and poisson.
        B0
            Coefficients to start from.
        Options
            A `statset` struct. It reads MaxIter (100) and TolX (1e-6), the relative change in the linear
            predictor at which to stop.
    nargout : 1 to 3
    **keywords
        ``distribution``, or any of the options.

    Returns
    -------
    b : shape (p + 1,)
    dev : float
        The deviance.
    stats : Struct
        beta, dfe, sfit (the estimated root of the dispersion), s (the one used), estdisp, coeffcorr, covb,
        se, t, p, and the raw, Pearson, deviance and Anscombe residuals resid, residp, residd and resida.

    Examples
    --------
    >>> from octstats import glmfit
    >>> glmfit([0, 0, 1, 1], [1, 3, 6, 10], "poisson").round(4)
    array([0.6931, 1.3863])
    """
    wanted = output_count(nargout, 3)
    distribution = keywords.pop("distribution", None)
    if arguments and not _names_an_option(arguments[0], dialect):
        if distribution is not None:
            raise BadValue("the distribution is given twice")
        distribution, arguments = arguments[0], arguments[1:]
    distribution = "normal" if is_default(distribution) else distribution
    distribution = dialect.word(distribution, "the distribution", *read_distribution.words)
    options = OPTIONS.parse(arguments, keywords, dialect)
    likelihood, constant = likelihood_of(distribution, options["Link"]), options["Constant"]
    if getattr(y, "shape", ())[1:] != (2,):  # successes and trials
        check_not_swapped(X, y, "glmfit(X, y, distribution)")
    X = table_or_matrix(X, "X")
    given = read_responses(distribution, X, y, options)
    complete, (predictors, *parts) = complete_rows(
        X=X, y=given.y, trials=given.trials, Weights=given.weights, Offset=given.offset
    )
    rows, settings = Responses(*parts), options["Options"]
    if likelihood.family.has_dispersion and (wanted > 1 or not likelihood.is_linear):
        check_squarable(rows.y)
    learner = Glm(likelihood, constant, tolerance=settings["TolX"], most_steps=settings["MaxIter"])
    fit = learner.fit_rows(predictors, rows, _start(options["B0"], predictors, constant))
    estimated = likelihood.family.has_dispersion if options["EstDisp"] is None else options["EstDisp"]
    analysis, b = Analysis(fit, predictors, rows, estimated), column_like(fit.coefficients, y)
    if analysis.rank < len(b):
        warn(f"glmfit: the model has rank {analysis.rank} but {len(b)} coefficients, so they are not unique")
    warn_of_status("glmfit", fit.status, "raise MaxIter, or ")
    if wanted < 3:
        return b if wanted == 1 else (b, analysis.deviance)

    estimates = analysis.estimates
    residuals = {
        "resid": analysis.raw,
        "residp": analysis.pearson,
        "residd": analysis.deviance_residuals,
        "resida": analysis.anscombe,
    }
    stats = Struct(
        beta=b.copy(),
        dfe=analysis.freedom,
        sfit=math.sqrt(analysis.fitted_dispersion),
        s=math.sqrt(analysis.dispersion),
        estdisp=estimated,
        coeffcorr=estimates.correlation,
        covb=estimates.covariance,
        se=column_like(estimates.errors, y),
        t=column_like(estimates.t, y),
        p=column_like(estimates.p, y),
        **{name: column_like(with_gaps(values, complete), y) for name, values in residuals.items()},
    )
    return b, analysis.deviance, stats


def _names_an_option(argument: object, dialect: Dialect) -> bool:
    return isinstance(argument, str) and OPTIONS.get(argument, dialect) is not None


def _start(b0: Floats | None, X: Floats, constant: bool) -> Floats | None:
    if b0 is None:
        return None
    if len(b0) != X.shape[1] + constant:
        raise BadValue(f"B0 must have {X.shape[1] + constant} coefficients, not {len(b0)}")
    return np.asarray(X @ finite(b0, "B0")[constant:] + b0[:constant].sum())


def warn_of_status(caller: str, status: Status, remedy: str = "") -> None:
    if status == "separated":
        warn(
            f"{caller}: the predictors separate some responses perfectly (separation), "
            "so the best coefficients are infinite"
        )
    elif status == "unconverged":
        warn(f"{caller}: the fit did not converge; {remedy}try a link that keeps the mean in range")
