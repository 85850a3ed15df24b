"""Classification and regression trees as models."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._arrays import Array, Floats, Ints
from ..._core.dialect import OCTAVE, Dialect
from ..._core.errors import public
from ..._core.labels import level_text
from ..._core.pickling import exported
from ..._core.scalars import one_of
from ..._core.streams import Seed
from ..._core.struct_text import number_text
from ..._models.fitting import with_rows
from ..._models.learner import cheapest
from ..._models.trees.tree import ClassTreeLearner, ResponseTreeLearner
from ..shared.models.classes import Classifier, Regressor
from ..shared.models.functions import checked_model
from ..shared.models.options import ModelOptions, lacking
from ..shared.models.setup import read_only
from ..shared.models.template import Template
from ..shared.options import Option, output_count
from ._methods import EitherKind
from ._tree_models import TREE_OPTIONS, TreeModel, read_limits

_SUBSETS = "every subset of up to 10 categories is tried, and more are ordered by a principal component"
_WANTED = "what fitctree or fitrtree gives"


@exported
class ClassificationTree(TreeModel, Classifier):
    """What `fitctree` gives. Nodes go level by level, and are numbered from 1."""

    _most_outputs = 4
    _options = ModelOptions(
        *TREE_OPTIONS,
        Option("SplitCriterion", one_of("gdi", "deviance"), "gdi"),
        lacking("Type", "use fitrtree", "classification"),
        lacking("AlgorithmForCategorical", _SUBSETS),
        lacking("MaxNumCategories", _SUBSETS, 10),
    )

    @classmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> ClassTreeLearner:
        by_deviance = options["SplitCriterion"] == "deviance"
        return ClassTreeLearner(read_limits(options), options["MergeLeaves"], by_deviance)

    def _later_outputs(self, X: Floats, codes: Ints, scores: Floats) -> tuple[Ints, Ints]:
        return self._reached(X), self._setup.source.shaped(codes + 1)

    @property
    def ClassProbability(self) -> Floats:
        """Shape (nodes, classes): the scores of a row that ends at each node."""
        return with_rows(self._nodes.values.T, self._fit.prior > 0, 0).T

    @property
    def NodeClass(self) -> Array:
        """The label of a row that ends at each node."""
        return np.asarray(self.ClassNames[cheapest(self.ClassProbability, self._data.cost).argmax(axis=1)])

    def _answers(self) -> list[str]:
        return list(map(level_text, self.NodeClass.tolist()))


@exported
class RegressionTree(TreeModel, Regressor):
    """What `fitrtree` gives. Nodes go level by level, and are numbered from 1."""

    _options = ModelOptions(
        *TREE_OPTIONS,
        Option("SplitCriterion", one_of("mse"), "mse"),
        lacking("Type", "use fitctree", "regression"),
        lacking("QuadraticErrorTolerance", "limit the tree with MaxNumSplits or MinLeafSize", 0),
        classifies=False,
    )

    @classmethod
    def _learner_from(cls, options: Mapping[str, Any], dialect: Dialect) -> ResponseTreeLearner:
        return ResponseTreeLearner(read_limits(options))

    def _predictions(self, X: Floats, nargout: int) -> Any:
        responses = super()._predictions(X, 1)
        return responses if output_count(nargout, 2) == 1 else (responses, self._reached(X))

    @property
    def NodeMean(self) -> Floats:
        """The prediction for a row that ends at each node."""
        return read_only(self._nodes.values[:, 0])

    def _answers(self) -> list[str]:
        return list(map(number_text, self.NodeMean))


_BY_TYPE = EitherKind("Type", ClassificationTree, RegressionTree)


@public
def fitctree(
    X: Any,
    Y: Any,
    *pairs: Any,
    rng: Seed = None,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Grow a classification tree, for up to 1,000 classes. Its scores are the class shares of a node.

    Cuts lie midway between values, and ``x < cut`` goes left. Of equal gains, the first column and the lowest
    cut win. A categorical predictor's levels are split into the two best sets; with three classes or more and
    over 10 levels, into nearly the best. A row stops at a node if it lacks that node's predictor, or has a
    level that the node never saw.

    Parameters
    ----------
    X, Y, rng
        The data, and the options that all classifiers share, are described under `Classifier`.
    MinParentSize : int, default 10
        The fewest rows in a node that is split. It is at least twice ``MinLeafSize``.
    MinLeafSize : int, default 1
    MaxNumSplits : int
        They are spent level by level, and on the last level where they gain the most.
    SplitCriterion : {'gdi', 'deviance'}
        Gini's index, or the entropy.
    MergeLeaves : 'on' or 'off', default 'on'
        Whether to drop two leaves that together risk no less than their parent.
    Reproducible
        Accepted, and changes no result.

    Returns
    -------
    ClassificationTree

    Examples
    --------
    >>> from octstats import fitctree, load
    >>> d = load("fisheriris")
    >>> fitctree(d.meas, d.species).NodeSize.tolist()
    [150, 50, 100, 54, 46, 48, 6, 47, 1]
    """
    return ClassificationTree._from_call("fitctree", X, Y, pairs, keywords, dialect, nargout, rng)


@public
def fitrtree(
    X: Any,
    Y: Any,
    *pairs: Any,
    rng: Seed = None,
    nargout: int = 1,
    dialect: Dialect = OCTAVE,
    **keywords: Any,
) -> Any:
    """Grow a regression tree, by squared error and otherwise as `fitctree` does.

    Parameters
    ----------
    X, Y, rng
        As under `Classifier`, with its options but ``ClassNames``, ``Prior`` and ``Cost``. Y holds numbers.
    MinParentSize, MinLeafSize, MaxNumSplits, Reproducible
        As for `fitctree`.
    SplitCriterion : {'mse'}
    MergeLeaves : 'on' or 'off'
        Every split lowers the error, so there is never anything to merge.

    Returns
    -------
    RegressionTree

    Examples
    --------
    >>> from octstats import fitrtree, load
    >>> d = load("carsmall")
    >>> fitrtree(d.Weight, d.MPG, "MaxNumSplits", 1).NodeMean.round(4).tolist()
    [23.7181, 28.7931, 15.5417]
    """
    return RegressionTree._from_call("fitrtree", X, Y, pairs, keywords, dialect, nargout, rng)


@public
def templateTree(*pairs: Any, nargout: int = 1, dialect: Dialect = OCTAVE, **keywords: Any) -> Template:
    """The options of `fitctree`, or with ``'Type', 'regression'`` of `fitrtree`. See `Template`.

    Examples
    --------
    >>> from octstats import criteria, load, templateTree
    >>> d = load("fisheriris")
    >>> criteria.estimator(templateTree("MaxNumSplits", 2))(d.meas, d.species)
    6
    """
    return Template(_BY_TYPE.chosen(pairs, keywords, dialect), pairs, keywords, dialect, nargout)


@public
def view(tree: TreeModel, *pairs: Any, ax: Any = None, nargout: int = 1, **keywords: Any) -> Any:
    """Print a tree's rules, or draw it.

    Parameters
    ----------
    tree : ClassificationTree or RegressionTree
    Mode : {'text', 'graph'}
        A graph needs matplotlib and at most 100 leaves. Its Axes are returned.
    ax : matplotlib Axes, optional
        Where to draw the graph.

    Examples
    --------
    >>> from octstats import fitctree, load, view
    >>> d = load("fisheriris")
    >>> view(fitctree(d.meas, d.species, "MaxNumSplits", 2))
    Decision tree for classification
    1  if x3<2.45 then node 2 elseif x3>=2.45 then node 3 else setosa
    2  class = setosa
    3  if x4<1.75 then node 4 elseif x4>=1.75 then node 5 else versicolor
    4  class = versicolor
    5  class = virginica
    """
    return checked_model(tree, TreeModel, _WANTED).view(*pairs, ax=ax, nargout=nargout, **keywords)


@public
def predictorImportance(tree: TreeModel, *, nargout: int = 1) -> Floats:
    """For each predictor, the weighted impurity that its splits remove, over the tree's number of splits.

    Examples
    --------
    >>> from octstats import fitctree, load, predictorImportance
    >>> d = load("fisheriris")
    >>> predictorImportance(fitctree(d.meas, d.species)).round(4).tolist()
    [0.0, 0.0, 0.0907, 0.0682]
    """
    return checked_model(tree, TreeModel, _WANTED).predictorImportance(nargout=nargout)
