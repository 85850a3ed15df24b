"""Pictures of a search, a partition and a ridge path. Each takes an Axes, or makes one, and returns it."""

from ._folds import folds
from ._frequency import frequency
from ._ridge import validation_curve
from ._search import candidates, criterion

__all__ = ["candidates", "criterion", "folds", "frequency", "validation_curve"]
