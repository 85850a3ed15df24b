"""Standard scores."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from ..._arrays import Floats
from ..._core.data import as_floats
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import public
from ..._core.scalars import flag, is_default, optional
from ..shared.options import from_one, output_count, outputs


@overload
def zscore(
    X: ArrayLike,
    opt: int | None = None,
    dim: Any = None,
    *,
    nargout: Literal[1] = 1,
    dialect: Dialect = OCTAVE,
) -> Floats: ...
@overload
def zscore(
    X: ArrayLike,
    opt: int | None = None,
    dim: Any = None,
    *,
    nargout: Literal[2, 3],
    dialect: Dialect = OCTAVE,
) -> tuple[Any, ...]: ...
@public
def zscore(
    X: ArrayLike, opt: int | None = None, dim: Any = None, *, nargout: int = 1, dialect: Dialect = OCTAVE
) -> Any:
    """Subtract the mean and divide by the standard deviation. A constant column becomes 0.

    Parameters
    ----------
    X : array
    opt : {0, 1}
        The deviation divides by n - 1 (0, the default) or by n (1).
    dim : int, vector or 'all', optional
        Counting from 1. By default, the first dimension that is longer than 1.
    nargout : 1 to 3

    Returns
    -------
    z, mu, sigma
        ``mu`` and ``sigma`` lack the dimensions that were reduced.

    Examples
    --------
    >>> from octstats import zscore
    >>> zscore([1, 2, 3], nargout=3)
    (array([-1.,  0.,  1.]), 2.0, 1.0)
    """
    wanted = output_count(nargout, 3)
    values = as_floats(X, "X")
    lost = 0 if optional(opt, "opt", flag, False) else 1
    if is_default(dim):
        axes = tuple(axis for axis, length in enumerate(values.shape) if length != 1)[:1]
    elif isinstance(dim, str):
        dialect.word(dim, "dim, as text,", "all")
        axes = tuple(range(values.ndim))
    else:
        axes = tuple(set(from_one(dim, "dim", max(values.ndim, 1)).tolist()))[: values.ndim]
    count = int(np.prod([values.shape[axis] for axis in axes]))
    every = list(range(values.ndim))
    others = [axis for axis in every if axis not in axes]

    def total(*factors: Floats) -> Floats:
        # einsum needs no temporary for a product, and adds short rows faster than sum does.
        operands: list[Any] = [part for factor in factors for part in (factor, every)]
        return np.expand_dims(np.einsum(*operands, others), axes)

    with np.errstate(invalid="ignore"):
        mean = total(values) / count
        z = values - mean
        # The second pass makes a constant column exactly 0.
        rest = total(z) / count
        z -= rest
        sigma = np.sqrt(total(z, z) / max(count - lost, 1))
        z /= np.where(sigma == 0, 1, sigma)
    summaries = (np.squeeze(summary, axes) for summary in (mean + rest, sigma))
    return outputs(wanted, z, *(summary.item() if summary.size == 1 else summary for summary in summaries))
