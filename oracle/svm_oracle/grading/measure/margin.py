"""ν-SVC divides f by ρ, and a whole interval of ρ may be optimal: then so is a range of scales of f."""

from dataclasses import replace

from svm_oracle.grading.measure.error import score_error, with_best_b
from svm_oracle.grading.measure.expected import Expected
from svm_oracle.problem.arrays import Floats

NARROWEST = 1e-14
GOLDEN = (5**0.5 - 1) / 2


def with_nearest_margin(
    expected: Expected, scores: Floats, allowance: Floats | None = None, *, any_b: bool = False
) -> Expected:
    """The target under the optimal ρ that suits these scores best. `any_b` is for scores that lack b."""
    if expected.sides is None:
        return expected
    (lower_least, lower_most), (upper_least, upper_most) = expected.sides

    def stretched(growth: float) -> Expected:
        """With ρ larger by this share, and b as it is."""
        scale = 1 + growth
        lower = (lower_least + growth) / scale, (lower_most + growth) / scale
        upper = (upper_least - growth) / scale, (upper_most - growth) / scale
        shifts = max(lower[0], upper[0]), min(lower[1], upper[1])
        return replace(
            expected,
            values=expected.values / scale,
            radius=expected.radius / scale,
            shift_radius=expected.shift_radius / scale,
            sides=(lower, upper),
            shifts=shifts,
        )

    def distance(growth: float) -> tuple[float, float]:
        """The proved error comes first: rounding noise must not choose a ρ under which the answer fails."""
        other = stretched(growth)
        error = score_error(other, with_best_b(other, scores) if any_b else scores, allowance)
        return error.least, error.value

    # The distance has one minimum. SciPy's searches stop at half the digits that `precise` needs.
    low, high = max((upper_least - lower_most) / 2, NARROWEST - 1), (upper_most - lower_least) / 2
    while high - low > NARROWEST * max(1, high):
        left, right = high - GOLDEN * (high - low), low + GOLDEN * (high - low)
        low, high = (low, right) if distance(left) <= distance(right) else (left, high)
    return stretched((low + high) / 2)
