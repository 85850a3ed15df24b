"""The picture of a partition."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .._arrays import Array, Ints
from .._core.data import check_aligned
from .._core.errors import BadValue, public
from .._core.labels import MISSING, Labels, encode, encode_rows
from .._random.folds import ALWAYS_TRAINS
from ..octave.cvpartition import checked_partition, cvpartition, unwrapped
from ..octave.shared.drawing import BLUE, COLOURS, MOST_LABELS, PALE, axes, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GREYS = ["#333333", "#999999", "#666666", "#C4C4C4", "#000000"]
_MOST_PIXELS = 1000


@public
def folds(c: cvpartition, classes: Any = None, groups: Any = None, ax: "Axes | None" = None) -> "Axes":
    """The training and test rows of each set, with a band for the classes and one for the groups.

    These are the partition's own unless given. Above 1000 rows, the rows are sorted by class, test set and
    group, and evenly sampled, since single rows could not be seen. At most 30 sets are drawn.
    """
    partition, scheme = unwrapped(checked_partition(c))
    check_aligned(classes=classes, groups=groups)
    bands: dict[str, Labels] = {}
    for name, given, own in (
        ("class", classes, scheme and scheme.classes),
        ("group", groups, scheme and scheme.groups),
    ):
        if given is not None:
            bands[name] = (
                encode(given, "classes", keep_unused=True)
                if name == "class"
                else encode_rows(given, "groups")
            )
            if len(bands[name].codes) != partition.rows:
                raise BadValue(
                    f"the partition has {partition.rows} rows, but there are "
                    f"{len(bands[name].codes)} {name} labels"
                )
        elif own and scheme:
            bands[name] = own if scheme.known is None else own.spread(scheme.known)
    ax = axes(ax)
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Patch

    rows: Ints = np.arange(partition.rows)
    if is_sorted := partition.rows > _MOST_PIXELS:
        keys = {"group": rows, "set": partition.folds, "class": 0 * rows} | {
            name: band.codes for name, band in bands.items()
        }
        rows = np.lexsort(list(keys.values()))[np.linspace(0, len(rows) - 1, _MOST_PIXELS).astype(int)]
    sets = np.unique(np.linspace(0, partition.sets - 1, min(partition.sets, MOST_LABELS)).round().astype(int))
    own_set = partition.folds[rows]
    roles = np.where(own_set == sets[:, None], 0, np.where(own_set >= ALWAYS_TRAINS, 1, 2))
    key = {
        "test and training" if partition.resubstitutes else "test": BLUE,
        "training": PALE,
        "in no set": "white",
    }
    stripes = list(np.array([to_rgb(colour) for colour in key.values()])[roles])
    entries = [entry for role, entry in enumerate(key.items()) if (roles == role).any()]
    for name, band in bands.items():
        alternates = name == "group" and len(band.levels) > len(_GREYS)
        colours = COLOURS if name == "class" else _GREYS[:2] if alternates else _GREYS
        palette = np.array([to_rgb(colour) for colour in [*colours, "white"]])
        stripes.append(_stripe(band.codes[rows], palette, alternates))
        if name == "class" and len(band.levels) <= len(colours):
            entries += [
                (f"class {literal(level)}", colour) for level, colour in zip(band.levels.tolist(), colours)
            ]
    ax.imshow(
        np.array(stripes),
        aspect="auto",
        interpolation="nearest",
        extent=(0.5, partition.rows + 0.5, len(stripes) - 0.5, -0.5),
    )
    ax.hlines(np.arange(1, len(stripes)) - 0.5, 0.5, partition.rows + 0.5, colors="white", linewidths=2)
    ax.set_yticks(range(len(stripes)), [*map(str, sets + 1), *bands], fontsize=10 if len(stripes) < 20 else 7)
    ax.locator_params(axis="x", integer=True)
    order = ", ".join(name for name in ("class", "set", "group") if name == "set" or name in bands)
    ax.set(xlabel=f"Rows, sorted by {order}" if is_sorted else "Row", ylabel="Set", title=c._title)
    handles = [Patch(facecolor=colour, edgecolor="grey", label=label) for label, colour in entries]
    ax.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def _stripe(codes: Ints, colours: Array, alternates: bool) -> Array:
    """The last colour is for a missing label. With `alternates`, it changes at each boundary."""
    numbers = np.cumsum(np.diff(codes, prepend=codes[0]) != 0) if alternates else codes
    return np.asarray(colours[np.where(codes == MISSING, -1, numbers % (len(colours) - 1))])
