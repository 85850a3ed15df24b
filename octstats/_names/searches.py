from ..octave.searches.bestsubset import bestsubset
from ..octave.searches.nested import NestedResult
from ..octave.searches.nestedfs import nestedfs

__all__ = ["NestedResult", "bestsubset", "nestedfs"]
