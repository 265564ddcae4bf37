"""The size by which each model's f is measured, and whether its w is 0. See docs/error.md."""

import math

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.problem.arrays import Floats, Mask

OUTLYING = 10  # times the upper quartile
DATA_ROUNDING = 2.0**-49  # what a few operations on the data, such as centering, may have cost


def natural_unit(reference: Reference) -> float:
    """The margin, half the range of the targets, or for one class ρ."""
    problem = reference.problem
    if problem.is_classification:
        return 1.0
    if problem.is_regression:
        targets = problem.y[problem.weights > 0]
        usual = targets[is_usual(np.abs(targets - np.median(targets)), problem.parameters.get("epsilon", 0))]
        return float(np.ptp(usual) / 2 or np.ptp(targets) / 2 or abs(targets[0]) or 1)
    return abs(reference.b) or 1.0


def flat_unit(reference: Reference) -> float:
    """The unit where w is 0. One class then has ρ = 0 too, so it takes what a typical row can add to g."""
    if reference.problem.task_type.has_y:
        return natural_unit(reference)
    weights, lengths = reference.problem.weights, _lengths(reference)
    counted = (weights > 0) & (lengths > 1e-140)
    return float(np.median(weights[counted] * lengths[counted] ** 2)) if counted.any() else 1.0


def flatness(reference: Reference) -> tuple[bool, bool]:
    """Whether the terms of w* = Σβᵢφ(xᵢ) cancel but for the rounding of the data, and whether they may.

    Kernel values are products, so their rounding hides half the digits of w. That is all that a
    precomputed kernel states, and all that a solver which works with kernel values can see.
    """
    lengths = _lengths(reference)
    terms = np.abs(reference.dual_coef) @ lengths or flat_unit(reference) / lengths.max()
    radius = float(reference.enclosure.radius / reference.proved.scale) if reference.enclosure else 0.0
    norm, in_kernel = 1 / reference.margin, math.sqrt(DATA_ROUNDING) * terms
    in_kernel += math.sqrt(reference.ridge) * np.linalg.norm(reference.dual_coef)
    in_data = in_kernel if not reference.problem.kernel_type.has_features else DATA_ROUNDING * terms
    return bool(norm + 2 * radius <= in_data), bool(norm - radius <= in_kernel)


def is_usual(sizes: Floats, noise: Floats | float) -> Mask:
    """All but a few far ones, which must not set the scale for the rest. Noise has no say in it."""
    telling = sizes[sizes > noise]
    return sizes <= (OUTLYING * np.quantile(telling, 0.75, method="lower") if len(telling) else np.inf)


def _lengths(reference: Reference) -> Floats:
    return np.sqrt(reference.proved.found.point.frame.space.diagonal())
