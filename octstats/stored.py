"""The names by which pickles find the parts of models and results. Programs have no use for them."""

from ._core.pickling import STORED


def __getattr__(name: str) -> type:
    if name not in STORED:
        raise AttributeError(
            f"octstats has no stored class {name!r}; was the pickle made by a later release?"
        )
    return STORED[name]
