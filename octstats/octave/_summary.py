"""The table that summary(c) returns."""

import numpy as np

from .._core.errors import BadValue
from .._core.partition import Partition
from .._core.scheme import Scheme
from .._core.struct import Struct
from .shared.tables import html_table, shown_rows, text_table


class Summary(Struct):
    """A struct of equally long columns. It prints as a table, and ``pandas.DataFrame`` accepts it."""

    def __repr__(self) -> str:
        return text_table(list(self), list(zip(*(self[name].tolist() for name in self))))

    def _repr_html_(self) -> str:
        rows = [
            None if row is None else [self[name][row] for name in self]
            for row in shown_rows(len(self["Set"]))
        ]
        return html_table("Rows by set and label", list(self), rows)


def summarise(scheme: Scheme | None, partition: Partition) -> Summary:
    labels = (scheme.classes or scheme.groups) if scheme else None
    if scheme is None or labels is None or scheme.kind not in ("kfold", "holdout"):
        raise BadValue("needs a stratified or grouped k-fold or holdout partition")
    levels, sets = len(labels.levels), partition.sets
    folds = partition.folds if scheme.known is None else partition.folds[scheme.known]
    cells = np.bincount((folds.astype(np.intp) + 1) * levels + labels.codes, minlength=(sets + 1) * levels)
    by_fold = cells.reshape(sets + 1, levels)
    counts = np.empty((2 * sets + 1, levels), dtype=np.intp)
    counts[0] = by_fold.sum(axis=0)
    counts[1::2] = counts[0] - by_fold[1:]
    counts[2::2] = by_fold[1:]
    names = ["all", *(f"{side}{number + 1}" for number in range(sets) for side in ("train", "test"))]
    sizes = np.repeat(counts.sum(axis=1), levels)
    prefix = "Stratification" if scheme.classes else "Group"
    return Summary(
        {
            "Set": np.repeat(names, levels),
            "SetSize": sizes,
            f"{prefix}Label": np.tile(labels.levels, len(names)),
            f"{prefix}Count": counts.ravel(),
            "PercentInSet": 100 * counts.ravel() / sizes,
        }
    )
