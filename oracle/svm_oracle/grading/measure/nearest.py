"""With an L1 term or a joint loss, many f may be optimal. An answer is held to the one that is nearest."""

from dataclasses import replace

import numpy as np

from svm_oracle.engine.piecewise.reference import PiecewiseReference
from svm_oracle.grading.measure.error import Error, Gaps, error_of
from svm_oracle.grading.measure.expected import HUGE, Expected, differences
from svm_oracle.grading.posing import Posed
from svm_oracle.problem.arrays import Floats


def against_nearest(
    posed: Posed, expected: Expected, gaps: Gaps, allowance: Floats, radius: Floats | float, tolerance: float
) -> tuple[Expected, Error]:
    """The error, and the values of that optimum in the place of the reported ones."""
    reference = posed.reference
    if not isinstance(reference, PiecewiseReference) or (optima := reference.optima) is None:
        return expected, error_of(expected, gaps, allowance, radius)
    moves = optima.linear(reference.loose_part(expected.points, posed.problem.pairs))
    first = error_of(expected, gaps, allowance, radius + optima.spread(moves))
    if reference.proof == "exact":  # the reported solution is itself an optimum
        first = replace(first, most=error_of(expected, gaps, allowance, radius).most)
    if not moves.slopes.any():
        return expected, first

    # f* may move by anything from `lowest` to `highest` at no error. Each of the two is a row of the program.
    lowest, highest = gaps
    both = moves._replace(slopes=np.vstack([-moves.slopes, moves.slopes]), doubt=np.tile(moves.doubt, 2))
    limits, room = np.append(-lowest, highest), np.tile(expected.radius + radius + allowance, 2)
    step, multipliers = optima.nearest(both.slopes, limits, np.tile(expected.units, 2))
    least = optima.least(both, limits + room, np.tile(expected.most_units, 2), multipliers)

    def against(other: PiecewiseReference) -> tuple[Expected, Error]:
        values, doubt = differences(posed.problem, other.reported_scores(expected.points, tolerance / 1000))
        moved = replace(expected, values=values, reported=expected.values, nearest=other)
        change = values - expected.values
        error = error_of(moved, Gaps(lowest - change, highest - change), allowance, radius + doubt)
        most = min(first.most, error.most if other.proof == "exact" else HUGE)
        bound = max(least, first.least)  # it is proved, and the place of the nearest optimum is not
        return moved, replace(error, value=max(error.value, bound), least=bound, most=most)

    near = against(PiecewiseReference(posed.problem, optima.moved(step)))
    needs_proof = near[1].value <= tolerance < near[1].most
    if needs_proof and (proved := optima.exact(step)):
        near = against(PiecewiseReference(posed.problem, proved))
    return near
