"""Bounds on the ends of the interval of optimal λ, from bounds on the optimal g.

With g fixed, the primal is convex in λ. Let zⱼ be the λ at which variable j has no excess. Its loss asks for
a βⱼ(λ), and λ is optimal where these add up to the group's total:

    box       Σβ is the sum of the positive variables' bounds, less the bound of every variable with zⱼ < λ.
              So the ends are weighted quantiles of z.
    squared   Σβ is a multiple of Σ weightⱼ (zⱼ − λ), over the variables that have a loss. The total is 0.
    hard      No variable may have a loss: λ lies above every positive z, and below every negative one.

In each case, neither end falls when a zⱼ rises. So the ends for the lowest z and for the highest enclose the
true ones, and are no further apart than some zⱼ is in doubt. Weights are added exactly, because one of 1e-30
decides a tie between the others.
"""

from bisect import bisect_left, bisect_right
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from svm_oracle.engine.numbers.bounds import ROUNDING, Bounds
from svm_oracle.engine.numbers.rationals import Rationals, float_above, float_below
from svm_oracle.engine.proofs.intervals import Interval
from svm_oracle.problem.arrays import Floats, Mask
from svm_oracle.problem.dual import Dual


class Ends(NamedTuple):
    """The optimal λ lie within `outer`. They reach down to inner[0] and up to inner[1], which may cross."""

    outer: Interval
    inner: Interval


def enclosed_ends(dual: Dual, group: int, shift: Fraction, excess: Bounds, slack: float = 0.0) -> Ends:
    """`excess` holds the optimal g's at λ = shift. A box may miss its total by `slack` least weights."""
    members = dual.groups == group
    value, radius = excess.value[members], excess.radius[members]
    z, doubt = -dual.signs[members] * value, 1.001 * radius + 4 * ROUNDING * np.abs(value)
    is_positive, weights = dual.signs[members] > 0, Rationals.of(dual.weights[members])
    if dual.kind == "box":
        quota = weights[is_positive].sum() - dual.totals[group] / dual.unit
        leeway = Fraction(slack) * Fraction(dual.weights.min())
        least, most = (
            _quantiles(each, weights, quota - leeway, quota + leeway) for each in (z - doubt, z + doubt)
        )
    else:
        least, most = (_least_loss(each, weights, is_positive, dual) for each in (z - doubt, z + doubt))
    low, high = (shift + Fraction(end) for end in (float_below(least[0]), float_above(most[1])))
    inner = min(shift + most[0], high), max(shift + least[1], low)  # some λ is optimal
    return Ends((low, high), inner)


def _quantiles(z: Floats, weights: Rationals, least: Fraction, most: Fraction) -> Interval:
    """The first z at which the running weight reaches `least`, and the first at which it passes `most`."""
    order = np.argsort(z)
    running = np.cumsum(weights.top[order[:-1]])
    first, last = bisect_left(running, least * weights.bottom), bisect_right(running, most * weights.bottom)
    return Fraction(z[order[first]]), Fraction(z[order[last]])


def _least_loss(z: Floats, weights: Rationals, is_positive: Mask, dual: Dual) -> Interval:
    """The λ with no loss or, where a squared loss has none such, the mean z of the variables with a loss."""
    low, high = Fraction(z[is_positive].max()), Fraction(z[~is_positive].min())
    if low <= high or dual.kind == "hard":
        return low, high
    order = np.argsort(z)
    places, weight, is_positive = Rationals.of(z[order]), weights.top[order], is_positive[order]
    # As λ passes a z, a positive variable's loss ends or a negative one's begins.
    masses, moments = (
        each[is_positive].sum() + np.cumsum(np.where(is_positive, -each, each))
        for each in (weight, weight * places.top)
    )
    last = np.flatnonzero(moments >= masses * places.top)[-1]
    root = Fraction(moments[last], masses[last] * places.bottom)
    return root, root
