"""Costs as weights, for models that heed them while they are fitted."""

import numpy as np

from .._arrays import Floats
from .._core.errors import BadValue
from .training import Training


def error_costs(data: Training, rivals: Floats) -> Floats:
    """For each class, the mean cost of taking it for one of its rivals, which are weights by row."""
    costs: Floats = (data.cost_matrix * rivals).sum(axis=1) / rivals.sum(axis=1)
    if not costs.all():
        raise BadValue(
            f"Cost makes errors on class {data.class_name(int(costs.argmin()))} free, so this model would "
            "ignore its rows; give them a positive cost"
        )
    return costs


def class_costs(data: Training) -> Floats:
    """The same where all other classes are equal rivals."""
    return error_costs(data, 1 - np.eye(len(data.classes)))
