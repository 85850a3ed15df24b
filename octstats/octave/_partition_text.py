"""How a cvpartition prints."""

from .._arrays import Ints
from .._core.partition import Partition
from .._core.scheme import Kind
from .shared.tables import html_table, shown_rows

_MOST_SIZES_SHOWN = 10


def title(kind: Kind, is_stratified: bool, is_grouped: bool) -> str:
    if kind == "resubstitution":
        return "Resubstitution (no partition of data)"
    if kind == "leaveout":
        return f"Leave-one-{'group-' * is_grouped}out cross validation partition"
    words = "stratified " * is_stratified + "group " * is_grouped
    words += "K-fold" if kind == "kfold" else "hold-out"
    return f"{words[0].upper()}{words[1:]} cross validation partition"


def as_text(heading: str, partition: Partition, printed_sizes: str, **flags: bool) -> str:
    def listed(sizes: Ints) -> str:
        more = " ... " * (len(sizes) > _MOST_SIZES_SHOWN)
        return printed_sizes.format(" ".join(map(str, sizes[:_MOST_SIZES_SHOWN])) + more)

    fields = {
        "NumObservations": partition.rows,
        "NumTestSets": partition.sets,
        "TrainSize": listed(partition.train_sizes),
        "TestSize": listed(partition.test_sizes),
        **{name: int(flag) for name, flag in flags.items()},
    }
    return "\n".join([heading, *(f"{name:>25}: {value}" for name, value in fields.items())])


def as_html(heading: str, partition: Partition) -> str:
    train, test = partition.train_sizes, partition.test_sizes
    rows = [None if row is None else (row + 1, train[row], test[row]) for row in shown_rows(len(test))]
    return html_table(f"{heading} of {partition.rows} rows", ("Set", "TrainSize", "TestSize"), rows)
