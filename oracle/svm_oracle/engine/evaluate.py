"""Someone else's function, evaluated with bounds, so that our rounding is never taken for its error."""

from fractions import Fraction

import numpy as np

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds, rounded
from svm_oracle.engine.numbers.products import product
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import LARGEST, Floats, Matrix, absolute_product, most_terms


def affine(points: Matrix, w: Floats, b: float, wanted: Floats | float) -> Bounds:
    """points @ w + b. Values that floats leave wider than `wanted` are worked out exactly."""
    sizes = absolute_product(points, np.abs(w)) + abs(b)
    bounds = Bounds(points @ w + b, (most_terms(points) + 1) * ROUNDING * sizes + TINY)
    is_loose = (bounds.radius > wanted) & (sizes < LARGEST**2)
    return bounds.sharpened(is_loose, lambda loose: rounded(product(points[loose], w) + Fraction(b)))


def expansion(space: Space, points: Matrix, beta: Floats, b: float, wanted: Floats | float) -> Bounds:
    """Σ βᵢK(xᵢ, x) + b at the points, in the same way."""
    rows = np.flatnonzero(beta)
    if not 0 < np.abs(beta).max() < LARGEST or not abs(b) < LARGEST:  # nothing to sum, or plainly wild
        return Bounds(space.apply(rows, beta[rows], points) + b, np.zeros(points.shape[0]))
    g = space.function(rows, beta[rows], Fraction(1))
    bounds = g.bounds(points).shifted(Fraction(b))
    return bounds.sharpened(
        ~(bounds.radius <= wanted), lambda loose: rounded(g.exact(loose, points) + Fraction(b), g.error)
    )
