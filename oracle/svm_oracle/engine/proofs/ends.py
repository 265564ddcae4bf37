"""The ends of the interval of optimal λ.

Let zⱼ be the λ at which variable j has no excess. With g fixed, the primal is convex in λ. The loss of each
variable asks for a βⱼ(λ), and λ is optimal where these add up to the group's total:

    box       Σβ is the sum of the positive variables' bounds, less the bound of every variable with zⱼ < λ.
              So the ends are weighted quantiles of z.
    squared   Σβ is a multiple of Σ weightⱼ (zⱼ − λ), over the variables that have a loss. The total is 0.
    hard      No variable may have a loss: λ lies above every positive z, and below every negative one.

In each case, neither end falls when a zⱼ rises. So the ends for the lowest z and for the highest enclose the
true ones, and are no further apart than some zⱼ is in doubt. Weights are added exactly, because one of 1e-30
decides a tie between the others.

Where the optimal α is known too, there is a shorter way. Past every z of the variables whose β could still
rise, and past one of those whose β could fall, Σβ would have to drop below its total. So λ stops there.
Lowering λ is the mirror image.
"""

from bisect import bisect_left, bisect_right
from fractions import Fraction

import numpy as np

from svm_oracle.engine.backend import Ends, Interval
from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.numbers.rationals import Rationals, float_above, float_below
from svm_oracle.engine.proofs.point import Point, Shifts
from svm_oracle.problem.arrays import Floats, Mask
from svm_oracle.problem.dual import Dual


def enclosed_ends(dual: Dual, group: int, shift: Fraction, excess: Bounds, slack: float = 0.0) -> Ends:
    """`excess` holds the optimal g's at λ = shift. A box may miss its total by `slack` least weights."""
    members = dual.groups == group
    limits = _distances(dual, excess).take(members).limits()
    is_positive, weights = dual.signs[members] > 0, Rationals.of(dual.weights[members])
    if dual.kind == "box":
        quota = weights[is_positive].sum() - dual.totals[group] / dual.unit
        leeway = Fraction(slack) * Fraction(dual.weights.min())
        least, most = (_quantiles(each, weights, quota - leeway, quota + leeway) for each in limits)
    else:
        least, most = (_least_loss(each, weights, is_positive, dual) for each in limits)
    low, high = (shift + Fraction(end) for end in (float_below(least[0]), float_above(most[1])))
    inner = min(shift + most[0], high), max(shift + least[1], low)  # some λ is optimal
    return Ends((low, high), inner)


def reach(point: Point, gradient: Bounds, group: int, direction: int) -> float:
    """How far λ can go up (1) or down (−1) at most, if the true gradient is within the bounds."""
    pushed, held = _sides(point, group, direction)
    _, farthest = _distances(point.dual, gradient, direction).limits()
    return float(max(farthest[pushed].min(), farthest[held].max(initial=-np.inf)))


def exact_end(point: Point, shifts: Shifts, group: int, direction: int) -> Fraction:
    """At an exact optimum, λ goes as far as the nearest z of the variables that it pushes."""
    pushed, held = _sides(point, group, direction)
    if (pushed & held).any():
        return shifts[group]
    nearest, farthest = _distances(point.dual, point.excess(shifts), direction).limits()
    distances = point.exact_excess(np.flatnonzero(pushed & ~(nearest > farthest[pushed].min())), shifts)
    return shifts[group] + direction * Fraction(min(map(abs, distances.top)), distances.bottom)


def _distances(dual: Dual, excess: Bounds, direction: int = 1) -> Bounds:
    """From the λ at which the excess was taken to each z, counted in that direction."""
    return excess.signed(-direction * dual.signs)


def _sides(point: Point, group: int, direction: int) -> tuple[Mask, Mask]:
    """The group's variables that λ, on its way, would push off their value, and those it would hold there."""
    lowers, members = point.dual.signs == direction, point.dual.groups == group
    pushed = np.where(lowers, point.can_fall, point.can_rise)
    return pushed & members, np.where(lowers, point.can_rise, point.can_fall) & members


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
