"""ν-SVC divides f by ρ, and a whole interval of ρ may be optimal: then so is a range of scales of f."""

from dataclasses import replace

from svm_oracle.grading.measure.error import Target, score_error, with_best_b
from svm_oracle.problem.arrays import Floats

NARROWEST = 1e-14
GOLDEN = (5**0.5 - 1) / 2


def with_nearest_margin(target: Target, scores: Floats, *, any_b: bool = False) -> Target:
    """The target under the optimal ρ that suits these scores best. `any_b` is for scores that lack b."""
    if target.sides is None:
        return target
    (lower_least, lower_most), (upper_least, upper_most) = target.sides

    def stretched(growth: float) -> Target:
        """With ρ larger by this share, and b as it is."""
        scale = 1 + growth
        lower = (lower_least + growth) / scale, (lower_most + growth) / scale
        upper = (upper_least - growth) / scale, (upper_most - growth) / scale
        shifts = max(lower[0], upper[0]), min(lower[1], upper[1])
        return replace(
            target,
            values=target.values / scale,
            radius=target.radius / scale,
            shift_radius=target.shift_radius / scale,
            rounding=target.rounding / scale,
            dual_rounding=target.dual_rounding / scale,
            sides=(lower, upper),
            shifts=shifts,
        )

    def distance(growth: float) -> float:
        other = stretched(growth)
        return score_error(other, with_best_b(other, scores) if any_b else scores).value

    # The distance has one minimum. SciPy's searches stop at half the digits that `precise` needs.
    low, high = max((upper_least - lower_most) / 2, NARROWEST - 1), (upper_most - lower_least) / 2
    while high - low > NARROWEST * max(1, high):
        left, right = high - GOLDEN * (high - low), low + GOLDEN * (high - low)
        low, high = (low, right) if distance(left) <= distance(right) else (left, high)
    return stretched((low + high) / 2)
