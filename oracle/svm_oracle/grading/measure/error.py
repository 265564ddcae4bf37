"""The error of an answer: the largest |f − f*| / max(s, |f* − m|) over the queries. See docs/error.md."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from svm_oracle.grading.measure.expected import HUGE, UNIT_ROUNDOFF, Expected
from svm_oracle.grading.results import Status
from svm_oracle.problem.arrays import Floats

MOST_ROUNDS = 100  # each gains, and a handful is usual. The limit is for overflow


@dataclass(frozen=True, kw_only=True)
class Error:
    """`value` is as measured. What the oracle cannot know may put it anywhere from `least` to `most`."""

    value: float
    least: float
    most: float
    shift: float  # the optimal b that is nearest to the answer, less the reference's
    worst: int  # the query

    def status(self, tolerance: float) -> Status:
        return "pass" if self.most <= tolerance else "fail" if self.least > tolerance else "undecided"


class Gaps(NamedTuple):
    """Each query would have no error if f* were moved by anything from `lowest` to `highest`."""

    lowest: Floats
    highest: Floats

    @classmethod
    def of_scores(cls, expected: Expected, scores: Floats) -> "Gaps":
        gaps = finite(scores) - expected.values
        return cls(gaps, gaps)

    @classmethod
    def of_labels(cls, expected: Expected, labels: Floats) -> "Gaps":
        return cls(
            np.where(labels < 0, -HUGE, -expected.values), np.where(labels > 0, HUGE, -expected.values)
        )


def score_error(
    expected: Expected, scores: Floats, allowance: Floats | None = None, radius: Floats | float = 0.0
) -> Error:
    """The scores are known to within `radius`. The allowance can stop a failure, but never makes a pass."""
    return error_of(expected, Gaps.of_scores(expected, scores), allowance, radius)


def label_error(expected: Expected, labels: Floats, allowance: Floats | None = None) -> Error:
    """The least error that scores with these signs can have."""
    return error_of(expected, Gaps.of_labels(expected, labels), allowance, 0.0)


def with_best_b(expected: Expected, scores: Floats) -> Floats:
    """For scores that lack an intercept."""
    return scores - best_constant(finite(scores) - expected.values, expected.units)


def best_constant(gaps: Floats, units: Floats) -> float:
    return _best_shift(gaps, gaps, units)


def finite(values: Floats) -> Floats:
    return np.clip(np.nan_to_num(values, nan=HUGE), -HUGE, HUGE)


def error_of(expected: Expected, gaps: Gaps, allowance: Floats | None, radius: Floats | float) -> Error:
    lowest, highest = gaps

    def nearest(room: Floats | float, units: Floats) -> tuple[float, Floats]:
        """The optimal shift with the least error, and how far each query then is beyond its room."""
        low, high = lowest - room, highest + room
        shift = expected.nearest_shift(_best_shift(low, high, units))
        return shift, np.maximum(low - shift, shift - high)

    def largest(distances: Floats, units: Floats) -> float:
        error = float(finite(distances / units).max(initial=0))
        return error if error > 2 * UNIT_ROUNDOFF else 0.0  # the last bit of a score is no error

    shift, distances = nearest(0.0, expected.units)
    # An error in ρ scales f, where one in b only shifts it.
    of_shift = expected.shift_radius * (1 + np.abs(expected.values + shift) * (expected.sides is not None))
    doubt = finite(expected.radius + radius + of_shift)
    _, proved = nearest(doubt + (expected.rounding if allowance is None else allowance), expected.most_units)
    return Error(
        value=largest(distances, expected.units),
        least=largest(proved, expected.most_units),
        most=largest(distances + doubt, expected.least_units),
        shift=shift,
        worst=int((distances / expected.units).argmax()),
    )


def _best_shift(lowest: Floats, highest: Floats, units: Floats) -> float:
    """The c that minimizes the largest of (lowest − c)/units and (c − highest)/units.

    At the best c, one query that wants it higher and one that wants it lower have the same error. Each round
    balances such a pair, and puts the query that is then worst in the place of one of them.
    """
    i, j = np.argmax(lowest), np.argmin(highest)
    if lowest[i] <= highest[j]:
        return float(min(max(0.0, lowest[i]), highest[j]))
    for _ in range(MOST_ROUNDS):
        shift = (lowest[i] * units[j] + highest[j] * units[i]) / (units[i] + units[j])
        too_low, too_high = (lowest - shift) / units, (shift - highest) / units
        if max(too_low.max(), too_high.max()) <= max(too_low[i], too_high[j]):
            break
        i, j = (too_low.argmax(), j) if too_low.max() > too_high.max() else (i, too_high.argmax())
    return float(shift)
