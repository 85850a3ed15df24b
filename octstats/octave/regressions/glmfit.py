"""Fit a generalised linear model."""

from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats
from ..._core.data import check_not_swapped, column_like, finite, float_matrix, float_vector
from ..._core.errors import BadValue, public, warn
from ..._core.scalars import at_least_zero, is_default
from ..._core.struct import Struct
from ..._models.families import read_family, read_response
from ..._models.glm import Fit, Model, Sample, Span, fit_glm
from ..._models.least_squares import solve
from ..._models.links import read_link
from ..shared.options import Option, OptionTable, output_count
from ..shared.rows import complete_rows, with_gaps
from ..statset import FIELDS, settings_of, switch

# Here a TolX of 0 asks for all the digits there are.
_SETTINGS = OptionTable(FIELDS.find("MaxIter"), replace(FIELDS.find("TolX"), convert=at_least_zero))
OPTIONS = OptionTable(
    Option("Link", read_link),
    Option("Constant", switch, True),
    Option("Offset", float_vector, np.zeros(1)),
    Option("Weights", float_vector, np.ones(1)),
    Option("EstDisp", switch),
    Option("B0", float_vector),
    settings_of("glmfit", _SETTINGS),
)


def per_row(values: Floats, rows: int) -> Floats:
    return np.full(rows, values[0]) if len(values) == 1 else values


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
def glmfit(X: ArrayLike, y: ArrayLike, *arguments: Any, nargout: int = 1, **keywords: Any) -> Any:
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
    if arguments and not (isinstance(arguments[0], str) and arguments[0].lower() in OPTIONS.options):
        if distribution is not None:
            raise BadValue("the distribution is given twice")
        distribution, arguments = arguments[0], arguments[1:]
    family = read_family("normal" if is_default(distribution) else distribution, "the distribution")
    options = OPTIONS.parse(arguments, keywords)
    model = Model(family, options["Link"] or read_link(family.canonical_link, "Link"))
    if getattr(y, "shape", ())[1:] != (2,):  # successes and trials
        check_not_swapped(X, y, "glmfit(X, y, distribution)")
    response, trials = read_response(family, y, "y")
    offset, prior_weights = (per_row(options[name], len(response)) for name in ("Offset", "Weights"))
    if (prior_weights < 0).any():
        raise BadValue(f"Weights must be at least 0, not {np.nanmin(prior_weights)}")
    complete, (predictors, response, trials, offset, prior_weights) = complete_rows(
        X=float_matrix(X, "X"), y=response, trials=trials, Offset=offset, Weights=prior_weights
    )
    weights = trials * prior_weights
    counts = weights > 0
    if not counts.any():
        raise BadValue("every row has a weight of 0")
    span, Q = Span.of(predictors if counts.all() else predictors[counts], options["Constant"])
    if not counts.all():
        Q = span.columns(predictors)
    start = _start(options["B0"], predictors, Q, options["Constant"])
    sample = Sample(model, Q, response, weights, offset)
    fit = fit_glm(sample, options["Options"]["TolX"], options["Options"]["MaxIter"], start)
    b = span.in_original_units(fit.coordinates)
    _warn_about(fit, len(b))
    if wanted < 3:
        return column_like(b, y) if wanted == 1 else (column_like(b, y), fit.deviance)

    estimated = family.has_dispersion if options["EstDisp"] is None else options["EstDisp"]
    with np.errstate(all="ignore"):
        residuals = _residuals(sample, fit, trials)
        stats = _inference(sample, fit, span, residuals["residp"], estimated)
    stats.update({name: with_gaps(values, complete) for name, values in residuals.items()})
    for name in ("beta", "se", "t", "p", *residuals):
        stats[name] = column_like(stats[name], y)
    return column_like(b, y), fit.deviance, stats


def _start(b0: Floats | None, X: Floats, Q: Floats, constant: bool) -> Floats | None:
    if b0 is None:
        return None
    if len(b0) != X.shape[1] + constant:
        raise BadValue(f"B0 must have {X.shape[1] + constant} coefficients, not {len(b0)}")
    eta = X @ finite(b0, "B0")[constant:] + b0[:constant].sum()
    return solve(Q, eta[:, None]).coefficients[:, 0]


def _warn_about(fit: Fit, coefficients: int) -> None:
    if len(fit.coordinates) < coefficients:
        warn(
            f"glmfit: the model has rank {len(fit.coordinates)} but {coefficients} coefficients, "
            "so they are not unique"
        )
    if fit.status == "separated":
        warn(
            "glmfit: the predictors separate some responses perfectly (separation), "
            "so the best coefficients are infinite"
        )
    elif fit.status == "unconverged":
        warn("glmfit: the fit did not converge; raise MaxIter, or try a link that keeps the mean in range")


def _residuals(sample: Sample, fit: Fit, trials: Floats) -> dict[str, Floats]:
    family, y, weights, mu = sample.model.family, sample.y, sample.weights, fit.mu
    variance = family.variance(mu)
    return {
        "resid": (y - mu) * trials,
        "residp": (y - mu) * np.sqrt(weights / variance),
        "residd": np.sign(y - mu) * np.sqrt(weights * np.maximum(family.unit_deviance(y, mu), 0)),
        "resida": (family.anscombe(y) - family.anscombe(mu)) * np.sqrt(weights) / variance ** (1 / 6),
    }


def _inference(sample: Sample, fit: Fit, span: Span, pearson: Floats, estimated: bool) -> Struct:
    from scipy import special

    model, Q, y, weights = sample.model, sample.Q, sample.y, sample.weights
    freedom = max(int(np.count_nonzero(weights)) - Q.shape[1], 0)
    fitted_scale = float(np.sqrt(pearson @ pearson / freedom)) if freedom else np.nan
    scale = fitted_scale if estimated else 1.0
    information, _ = model.working(fit.eta, fit.mu, y, weights)
    spread = span.in_original_units(solve(Q * np.sqrt(information)[:, None], Q[:, :0]).spread)
    unscaled = spread @ spread.T
    deviations = np.sqrt(unscaled.diagonal())
    b = span.in_original_units(fit.coordinates)
    t = b / (scale * deviations)
    return Struct(
        beta=b,
        dfe=freedom,
        sfit=fitted_scale,
        s=scale,
        estdisp=estimated,
        coeffcorr=unscaled / np.outer(deviations, deviations),
        covb=unscaled * scale**2,
        se=scale * deviations,
        t=t,
        p=2 * (special.stdtr(freedom, -np.abs(t)) if estimated else special.ndtr(-np.abs(t))),
    )
