"""Nearest neighbours as a model."""

from collections.abc import Mapping
from typing import Any

from ..._arrays import Floats
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import BadValue, public
from ..._core.pickling import exported
from ..._core.scalars import count, one_of, positive
from ..._core.streams import Seed
from ..._models.knn import NearestNeighbours
from ..shared.models.options import ModelOptions, lacking, speed_only, switch_option, word_or_function
from ..shared.models.setup import setting
from ..shared.models.template import Template
from ..shared.options import Option
from ._resettable import Resettable

_DISTANCES = (
    "euclidean", "seuclidean", "mahalanobis", "cityblock", "chebychev", "minkowski", "cosine", "correlation",
    "spearman", "hamming", "jaccard",
)  # fmt: skip
_DIVIDE = "transform the columns of X, and use the 'euclidean' distance"


@exported
class ClassificationKNN(Resettable):
    """What `fitcknn` gives."""

    _settable = (
        *Resettable._settable,
        "NumNeighbors",
        "Distance",
        "DistanceWeight",
        "BreakTies",
        "IncludeTies",
    )
    _options = ModelOptions(
        Option("NumNeighbors", count, 1),
        switch_option("Standardize"),
        word_or_function("Distance", *_DISTANCES),
        Option("Exponent", positive),
        word_or_function("DistanceWeight", "equal", "inverse", "squaredinverse", default="equal"),
        Option("BreakTies", one_of("smallest", "nearest", "random"), "smallest"),
        switch_option("IncludeTies"),
        # Elsewhere it stands for KFold, which is not what it suggests here.
        lacking("k", "write 'NumNeighbors', or 'KFold'"),
        lacking("Scale", _DIVIDE),
        lacking("Cov", _DIVIDE),
        *map(speed_only, ("NSMethod", "BucketSize", "CacheSize")),
    )

    @classmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> NearestNeighbours:
        if options["Exponent"] is not None and options["Distance"] != "minkowski":
            raise BadValue("Exponent needs 'Distance', 'minkowski'")
        return NearestNeighbours(
            options["NumNeighbors"],
            options["Standardize"],
            options["Distance"],
            options["Exponent"] or 2,
            options["DistanceWeight"],
            options["BreakTies"],
            options["IncludeTies"],
        )

    def _giving_way_to(self, name: str) -> dict[str, Any]:
        return {"Exponent": None} if name == "Distance" else {}

    NumNeighbors = setting("NumNeighbors")
    DistanceWeight = setting("DistanceWeight")
    BreakTies = setting("BreakTies")
    IncludeTies = setting("IncludeTies")

    @property
    def Distance(self) -> Any:
        """The name of the distance, or the function."""
        return self._learner.distance_for(self._data)

    @property
    def Mu(self) -> Floats | None:
        """The mean of each column, if they are standardised."""
        return self._data.standardised()[0] if self._learner.standardize else None

    @property
    def Sigma(self) -> Floats | None:
        """The deviation of each column, if they are standardised."""
        return self._data.standardised()[1] if self._learner.standardize else None


@public
def fitcknn(
    X: Any,
    Y: Any,
    *pairs: Any,
    rng: Seed = None,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Classify by the nearest training rows. Equal distances go to the earlier row.

    A class's score is its neighbours' share of ``W`` times the distance weight.

    Parameters
    ----------
    X, Y, rng
        The data, and the options that all classifiers share, are described under `Classifier`.
    NumNeighbors : int, default 1
    Standardize : bool, default False
        Centre and scale the columns by their training mean and deviation under ``W``.
    Distance : text or callable
        'euclidean' (the default), 'seuclidean', 'mahalanobis', 'cityblock', 'chebychev', 'minkowski',
        'cosine', 'correlation', 'spearman', 'hamming', 'jaccard', or ``fun(row, rows)``. If any predictor is
        categorical then all must be, and it is 'hamming'.
    Exponent : float, default 2
        Of 'minkowski'.
    DistanceWeight : {'equal', 'inverse', 'squaredinverse'} or callable
        The function takes an array of distances. Neighbours of infinite weight share the whole vote.
    BreakTies : {'smallest', 'nearest', 'random'}
        Which of the classes of least cost wins: the first, that of the nearest neighbour, or any.
    IncludeTies : bool, default False
        Let all rows vote that are as near as the last neighbour.
    NSMethod, BucketSize, CacheSize
        Accepted, and change no result.

    Returns
    -------
    ClassificationKNN
        Setting its ``Prior``, ``Cost``, ``NumNeighbors``, ``Distance``, ``DistanceWeight``, ``BreakTies`` or
        ``IncludeTies`` fits it again.

    Examples
    --------
    >>> from octstats import fitcknn, load, resubLoss
    >>> d = load("fisheriris")
    >>> round(resubLoss(fitcknn(d.meas, d.species, "NumNeighbors", 4)), 4)
    0.04
    """
    return ClassificationKNN._from_call("fitcknn", X, Y, pairs, keywords, dialect, nargout, rng)


@public
def templateKNN(*pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Template:
    """The options of `fitcknn`, without data. See `Template`.

    Examples
    --------
    >>> from octstats import criteria, load, templateKNN
    >>> d = load("fisheriris")
    >>> criteria.estimator(templateKNN("NumNeighbors", 4))(d.meas, d.species)
    6
    """
    return Template(ClassificationKNN, pairs, keywords, dialect, nargout)
