"""What classification and regression trees share."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._arrays import Array, Floats, Ints, Mask
from ..._core.errors import public
from ..._core.labels import level_text
from ..._core.scalars import count, integer, one_of
from ..._core.struct_text import number_text
from ..._models.fitting import with_rows
from ..._models.trees.growth import Limits
from ..._models.trees.nodes import LEFT, RIGHT, STAYS, Nodes
from ..shared.models.classes import LearnedModel
from ..shared.models.options import lacking, speed_only, switch_option
from ..shared.models.setup import read_only
from ..shared.options import Option, OptionTable, output_count
from ._tree_views import Node, draw_tree, tree_lines

_SMALLER = "limit the tree with MaxNumSplits or MinLeafSize"
TREE_OPTIONS = (
    Option("MinParentSize", count, 10),
    Option("MinLeafSize", count, 1),
    Option("MaxNumSplits", lambda value, name: integer(value, name, 0)),
    switch_option("MergeLeaves", True),
    # It only prepares for `prune`, and leaves the tree as it is.
    lacking("Prune", _SMALLER, "on", "off"),
    lacking("PruneCriterion", _SMALLER, "error", "mse"),
    lacking("MaxDepth", _SMALLER),
    lacking("Surrogate", "a row that lacks a split's column stops at that node", "off"),
    lacking("PredictorSelection", "every split of every column is tried", "allsplits"),
    lacking("NumVariablesToSample", "for a random forest, use TreeBagger", "all"),
    lacking("NumBins", "every cut is tried"),
    speed_only("Reproducible"),
)
_VIEW = OptionTable(Option("Mode", one_of("text", "graph"), "text"))


def read_limits(options: Mapping[str, Any]) -> Limits:
    return Limits(options["MinParentSize"], options["MinLeafSize"], options["MaxNumSplits"])


class TreeModel(LearnedModel):
    """Each property has an entry for each node. They go level by level, and are numbered from 1."""

    @property
    def _nodes(self) -> Nodes:
        nodes: Nodes = self._trained.nodes
        return nodes

    @abstractmethod
    def _answers(self) -> list[str]:
        """What each node predicts."""

    def _reached(self, X: Floats) -> Ints:
        """The number of the node where each row ends; the root's for one that cannot be scored."""
        rows, kept = self._fit._readable(X)
        places = self._nodes.reached(rows)
        return self._setup.source.shaped((places if kept is None else with_rows(places, kept, 0)) + 1)

    @property
    def NumNodes(self) -> int:
        """Branches and leaves."""
        return len(self._nodes.sizes)

    @property
    def NodeSize(self) -> Ints:
        """The training rows that reach each node."""
        return read_only(self._nodes.sizes)

    @property
    def IsBranchNode(self) -> Mask:
        """False for a leaf."""
        return self._nodes.is_branch

    @property
    def Children(self) -> Ints:
        """Shape (nodes, 2): the left and the right child, or 0 for a leaf."""
        return (self._nodes.ways[:, :STAYS] + 1) * self.IsBranchNode[:, None]

    @property
    def CutPredictor(self) -> Array:
        """The name of each branch's predictor; '' for a leaf."""
        return np.where(self.IsBranchNode, np.array(self.PredictorNames)[self._nodes.columns], "")

    @property
    def CutPoint(self) -> Floats:
        """Rows below it go left. NaN for a leaf, and for a categorical predictor."""
        numeric = ~np.isin(self._nodes.columns + 1, self.CategoricalPredictors)
        return np.where(self.IsBranchNode & numeric, self._nodes.cuts, np.nan)

    @property
    def CutCategories(self) -> list[tuple[list[Any], list[Any]]]:
        """The levels that go left, and those that go right; none unless the predictor is categorical."""
        nodes, levels = self._nodes, self._setup.source.variables.levels
        sides: list[Any] = [([], []) for _ in nodes.sizes]
        for place in np.flatnonzero(self.IsBranchNode & np.isnan(self.CutPoint)):
            assert nodes.routes is not None
            own = levels[nodes.columns[place]]
            sides[place] = tuple(
                own[nodes.routes[place, : len(own)] == way].tolist() for way in (LEFT, RIGHT)
            )
        return sides

    @public
    def predictorImportance(self, *, nargout: int = 1) -> Floats:
        """See `octstats.predictorImportance`."""
        output_count(nargout)
        return np.asarray(self._trained.importances(len(self.PredictorNames)))

    @public
    def view(self, *pairs: Any, ax: Any = None, nargout: int = 1, **keywords: Any) -> Any:
        """See `octstats.view`."""
        output_count(nargout)
        mode = self._parsed(_VIEW, pairs, keywords)["Mode"]
        tests = map(_conditions, self.CutPredictor, self.CutPoint, self.CutCategories)
        children = [[child - 1 for child in pair if child] for pair in self.Children.tolist()]
        nodes = list(map(Node, self._answers(), children, tests))
        if mode == "graph" or ax is not None:
            return draw_tree(nodes, ax)
        print(*tree_lines(nodes, bool(len(self._data.classes))), sep="\n")
        return None


def _conditions(name: str, cut: float, sides: tuple[list[Any], list[Any]]) -> list[str]:
    if not sides[LEFT]:
        return [f"{name}{sign}{number_text(cut)}" for sign in ("<", ">=")]
    texts = [" ".join(map(level_text, side)) for side in sides]
    return [
        f"{name}={text}" if len(side) == 1 else f"{name} in {{{text}}}" for side, text in zip(sides, texts)
    ]
