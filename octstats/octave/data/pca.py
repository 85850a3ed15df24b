"""Principal component analysis."""

from typing import Any, Literal, overload

import numpy as np

from ..._arrays import Array, Floats
from ..._core.data import finite_matrix, finite_vector
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public, shown
from ..._core.frames import by_label, column_names
from ..._core.scalars import count, one_of
from ..._models.association import deviations_of
from ..._models.components import completed, hotelling, principal_axes
from ..shared.gaps import matrix_with_gaps
from ..shared.models.options import lacking, switch
from ..shared.options import Option, OptionTable, output_count, outputs
from ..shared.rows import complete_rows, with_gaps

OPTIONS = OptionTable(
    Option("NumComponents", count),
    Option("Centered", switch, True),
    Option("Economy", switch, True),
    Option("VariableWeights", words=["variance"]),
    Option("Rows", one_of("complete", "all"), "complete"),
    Option("Algorithm", one_of("svd", "eig")),
    lacking("Weights", "numpy.cov takes aweights, and numpy.linalg.eigh gives its components"),
)


@overload
def pca(X: Any, *pairs: Any, nargout: Literal[1] = 1, **keywords: Any) -> Floats: ...
@overload
def pca(X: Any, *pairs: Any, nargout: Literal[2, 3, 4, 5, 6], **keywords: Any) -> tuple[Floats, ...]: ...
@public
def pca(X: Any, *pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Any:
    """The directions in which the rows vary most. New rows score ``(Xnew - mu) @ coeff``, if unweighted.

    Parameters
    ----------
    X : shape (n, p)
    *pairs, **keywords
        NumComponents
            How many columns of ``coeff`` and ``score`` to return; by default all.
        Centered
            Whether the means are removed (True).
        Economy
            Whether to leave out the components that too few rows make 0 (True).
        VariableWeights
            A positive weight for each column's squares, or 'variance' to standardise the columns.
        Rows
            'complete' (the default) leaves out rows with NaN, whose scores are NaN. 'all' refuses them.
        Algorithm
            'svd' or 'eig'. Both give the quicker one where it is accurate, and the SVD elsewhere.
    nargout : 1 to 6

    Returns
    -------
    coeff : shape (p, components)
        The entry of largest size in each column is positive.
    score : shape (n, components)
    latent : the variance of every component, falling
    tsquared : shape (n,)
        Hotelling's statistic, over all components.
    explained : ``latent`` as percentages
    mu : shape (p,)

    Examples
    --------
    >>> from octstats import load, pca
    >>> pca(load("hald").ingredients, nargout=3)[2].round(4).tolist()
    [517.7969, 67.4964, 12.4054, 0.2372]
    """
    wanted, options = output_count(nargout, 6), OPTIONS.parse(pairs, keywords, dialect)
    given = finite_matrix(X, "X") if options["Rows"] == "all" else matrix_with_gaps(X, "X")
    complete, (A,) = complete_rows(X=given)
    freedom, width = len(A) - options["Centered"], A.shape[1]
    if not freedom or not width:
        raise BadValue(f"X needs at least 2 complete rows and 1 column, not shape {A.shape}")
    kept = options["NumComponents"] or width
    if kept > width:
        raise BadValue(f"NumComponents is {kept}, but X has only {width} columns")
    mu: Floats = np.zeros(width)
    roots = _root_weights(options["VariableWeights"], A, column_names(X))
    if options["Centered"]:
        _, mu, A = deviations_of(A)
    if options["VariableWeights"] is not None:
        A = A * roots
    squares, axes = principal_axes(A, min(freedom, width))
    if not options["Economy"]:
        squares, axes = np.pad(squares, (0, width - len(squares))), completed(axes)
    coeff = axes / roots[:, None]
    signs = np.sign(coeff[np.abs(coeff).argmax(axis=0), np.arange(len(squares))])
    results = [coeff[:, :kept] * signs[:kept]]
    if wanted > 1:
        scores, latent = A @ (axes * signs)[:, : kept if wanted < 4 else width], squares / freedom
        scores = scores if complete.all() else with_gaps(scores, complete)
        results += [scores[:, :kept], latent]
    if wanted > 3:
        results += [hotelling(scores, latent), 100 * latent / (latent.sum() or np.nan), mu]
    return outputs(wanted, *results)


def _root_weights(value: Any, A: Floats, names: Array | None) -> Floats:
    name = "VariableWeights"
    if value is None:
        return np.ones(A.shape[1])
    if isinstance(value, str):
        one_of("variance")(value, f"{name}, as text,")
        if not (ranges := np.ptp(A, axis=0)).all():
            raise BadValue(f"column {ranges.argmin() + 1} is constant, so it has no variance to divide by")
        return np.asarray(1 / A.std(axis=0, ddof=1))
    weights = finite_vector(by_label(value, names, name), name)
    if len(weights) != A.shape[1] or (weights <= 0).any():
        raise BadValue(
            f"{name} must be a positive number for each of {A.shape[1]} columns, not {shown(value)}"
        )
    return np.sqrt(weights)
