"""The size by which each model's f is measured. See docs/models.md."""

import math

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.spaces.choose import space_of


def natural_unit(reference: Reference) -> float:
    """The margin, half the range of the targets, or for one class ρ."""
    problem = reference.problem
    if problem.is_classification:
        return 1.0
    if problem.is_regression:
        targets = problem.y[problem.weights > 0]
        return float(np.ptp(targets) / 2 or abs(targets[0]) or 1)
    if reference.margin < math.inf:
        return abs(reference.b) or 1.0
    # With w = 0, ρ is 0 too. The unit is then the most that any feasible multipliers could make of f.
    rows = np.flatnonzero(problem.weights)
    if not abs(problem.X[rows]).max():
        return 1.0
    return float(problem.nu * problem.weights.sum() * space_of(problem).diagonal()[rows].max())
