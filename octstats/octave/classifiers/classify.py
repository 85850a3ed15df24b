"""Discriminant analysis in one call."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Array
from ..._core.data import check_not_swapped, column_like, finite, float_matrix
from ..._core.errors import BadValue, public, shown
from ..._core.labels import MISSING, encode
from ..._core.scalars import is_default, optional
from ..._models.discriminant import KINDS, Singular, fit_discriminant, kind_name, read_prior
from ..shared.options import output_count, outputs


@overload
def classify(
    sample: ArrayLike,
    training: ArrayLike,
    group: Any,
    type: str | None = None,
    prior: Any = None,
    *,
    nargout: Literal[1] = 1,
) -> Array: ...
@overload
def classify(
    sample: ArrayLike,
    training: ArrayLike,
    group: Any,
    type: str | None = None,
    prior: Any = None,
    *,
    nargout: Literal[2, 3, 4],
) -> tuple[Any, ...]: ...
@public
def classify(
    sample: ArrayLike,
    training: ArrayLike,
    group: Any,
    type: str | None = None,
    prior: Any = None,
    *,
    nargout: int = 1,
) -> Any:
    """Give each row of ``sample`` the class whose Gaussian, fitted to ``training``, explains it best.

    Parameters
    ----------
    sample : shape (m, p)
    training : shape (n, p)
    group : shape (n,)
        The training labels. Rows with a missing one are left out. Classes are in the order of `grp2idx`.
    type : {'linear', 'quadratic', 'diaglinear', 'diagquadratic', 'mahalanobis'}
        Covariances are unbiased; the linear types pool them. A singular one is an error.
    prior : 'empirical', vector or struct, optional
        Equal by default. A struct has the fields ``group`` and ``prob``.
    nargout : 1 to 4

    Returns
    -------
    class : shape (m,)
        In the labels' own type.
    err : float
        The error rate on the training rows, each class weighted by its prior.
    posterior : shape (m, classes)
    logp : shape (m,)
        The log density of each row. This and ``posterior`` are empty for 'mahalanobis'.

    Examples
    --------
    >>> from octstats import classify, load
    >>> d = load("fisheriris")
    >>> int((classify(d.meas[:, :2], d.meas[:, :2], d.species) != d.species).sum())
    30
    """
    wanted = output_count(nargout, 4)
    kind = KINDS[optional(type, "type", kind_name, "linear")]
    check_not_swapped(training, group, "classify(sample, training, group)")
    X, rows = float_matrix(training, "training"), float_matrix(sample, "sample")
    labels = encode(group, "group", "octave")
    if len(labels.codes) != len(X):
        raise BadValue(
            f"training has {len(X)} rows but group has {len(labels.codes)}; the "
            "order is classify(sample, training, group)"
        )
    if np.ndim(sample) == 1 and len(rows) == X.shape[1]:
        rows = rows.T
    if rows.shape[1] != X.shape[1]:
        raise BadValue(f"sample has {rows.shape[1]} columns but training has {X.shape[1]}")
    if not len(labels.levels):
        raise BadValue("group has no label that is not missing")
    codes, known = labels.codes, labels.codes != MISSING
    if known.all():
        finite(X, "training")
    else:
        X, codes = finite(np.where(known[:, None], X, 0), "training")[known], codes[known]
    shares = read_prior("uniform" if is_default(prior) else prior, labels.levels)
    try:
        model = fit_discriminant(X, codes, kind, shares, strict=True)
    except Singular as singular:
        whose = (
            "the pooled covariance"
            if singular.group is None
            else f"the covariance of class {shown(labels.levels[singular.group])}"
        )
        raise BadValue(
            f"{whose} is singular: a column is constant within classes or "
            "depends on others, or there are too few rows"
        ) from None
    costs = model.costs(finite(rows, "sample"))
    classes = column_like(labels.levels[costs.argmin(axis=0)], group)
    if wanted == 1:
        return classes
    error = float(model.prior @ (np.bincount(codes, model.predict(X) != codes) / np.bincount(codes)))
    if not kind.uses_density:
        return outputs(wanted, classes, error, np.empty((0, 0)), np.empty(0))
    lowest = costs.min(axis=0)
    weights = np.exp(-0.5 * (costs - lowest))
    total = weights.sum(axis=0)
    return outputs(
        wanted, classes, error, (weights / total).T, column_like(np.log(total) - 0.5 * lowest, group)
    )
