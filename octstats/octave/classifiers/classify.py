"""Discriminant analysis in one call."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Array
from ..._core.data import check_aligned, check_not_swapped, column_like, finite, float_matrix
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public
from ..._core.frames import column_names, columns_like
from ..._core.labels import MISSING, encode
from ..._core.priors import prior_word, read_prior
from ..._core.scalars import is_default, one_of, optional
from ..._models.discriminant import KINDS, Gaussian, Singular
from ..._models.training import Training
from ..shared.options import output_count, outputs

_PSEUDO = "pseudo"
_TYPE = one_of(*KINDS, *(_PSEUDO + name for name in KINDS))


@overload
def classify(
    sample: ArrayLike,
    training: ArrayLike,
    group: Any,
    type: str | None = None,
    prior: Any = None,
    *,
    nargout: Literal[1] = 1,
    dialect: Dialect = OCTAVE,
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
    dialect: Dialect = OCTAVE,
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
    dialect: Dialect = OCTAVE,
) -> Any:
    """Give each row of ``sample`` the class whose Gaussian, fitted to ``training``, explains it best.

    Parameters
    ----------
    sample : shape (m, p)
        If this and ``training`` are DataFrames, its columns are matched by label.
    training : shape (n, p)
    group : shape (n,)
        The training labels. Rows with a missing one are left out. Classes are in the order of `grp2idx`.
    type : {'linear', 'quadratic', 'diaglinear', 'diagquadratic', 'mahalanobis'}
        Covariances are unbiased; the linear types pool them. A singular one is an error, unless the type
        has 'pseudo' before it, as in 'pseudoquadratic': that is the model of `criteria.discriminant`.
    prior : 'empirical', vector or struct, optional
        Equal by default. A Series goes by label. A struct has the fields ``group`` and ``prob``.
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
    type = dialect.completed(type, _TYPE.words) if isinstance(type, str) else type
    prior = dialect.completed(prior, prior_word.words) if isinstance(prior, str) else prior
    name = optional(type, "type", _TYPE, "linear")
    kind = KINDS[name.removeprefix(_PSEUDO)]
    check_aligned(training=training, group=group)
    sample = columns_like(sample, names := column_names(training), "sample")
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
        finite(X, "training", training)
    else:
        X, codes = finite(np.where(known[:, None], X, 0), "training", training)[known], codes[known]
    shares = read_prior("uniform" if is_default(prior) else prior, labels.levels)
    try:
        model = Gaussian(kind, not name.startswith(_PSEUDO), prior=shares).fit(X, codes)
    except Singular as singular:
        data = Training(X, codes, classes=labels.levels, names=None if names is None else tuple(names))
        raise BadValue(
            f"{singular.cause(data)}; the type {_PSEUDO + name!r} gives the model of "
            f"criteria.discriminant({name!r}), which works round that"
        ) from None
    classes = column_like(labels.levels[model.predict(finite(rows, "sample", sample))], group)
    if wanted == 1:
        return classes
    error = model.error_rate(X, codes)
    if wanted == 2 or not kind.uses_density:
        return outputs(wanted, classes, error, np.empty((0, 0)), np.empty(0))
    densities = wanted == 4 and column_like(model.log_densities(rows), group)
    return outputs(wanted, classes, error, model.scores(rows), densities)
