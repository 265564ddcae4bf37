"""Where one case's answers are heading. See "How it decides" in docs/converge.md."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise
from typing import Literal, Protocol, TypeVar

import numpy as np

from svm_oracle.problem.arrays import Floats

Trend = Literal[
    "arrived", "closing-in", "settled", "settling", "improving", "unmoved", "wandering", "flat", "unclear"
]

ARRIVED = 1e-4  # an error so small that it need not go on falling
NEAR = 0.1  # an error that the first plunge from the starting point has left behind
NO_MOVE = 1e-9  # two answers this close differ by rounding
LEAST_STEPS = 4
SHORT_SPAN, LONG_SPAN = 16, 256  # times the work
LEAST_RATE = 0.15  # the slowest fall that counts. SGD's last iterate falls as work^−0.25
MOST_SLOWING = 0.25  # of that rate, by the time that it is near
DYING_RATE = 0.3  # moves that shrink so fast have at most four times the last one still to go
SETTLED_SHARE = 0.25  # of the error. Even a fall as work^−0.1 moves by more in a short span
STRAIGHT = 0.7  # of the length of a path, that its ends are apart. For noise it is 0.5 or less on average


class HasError(Protocol):
    @property
    def work(self) -> float: ...

    @property
    def error(self) -> float: ...


Measured = TypeVar("Measured", bound=HasError)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One answer. Its scores are in the units of the error."""

    work: float
    scores: Floats
    error: float
    passes: bool  # proved to be within the level
    fails: bool  # f is proved to be outside it

    @property
    def is_at_the_optimum(self) -> bool:
        return self.passes and self.error <= ARRIVED

    def distance(self, other: "Snapshot") -> float:
        distance = float(np.abs(self.scores - other.scores).max())
        return distance if distance > NO_MOVE else 0.0


def trend_of(snapshots: Sequence[Snapshot]) -> Trend:
    if has_arrived(snapshots):
        return "arrived"
    if not (recent := last_span(snapshots, SHORT_SPAN)):
        return "unclear"
    if not spread(snapshots):
        return "unmoved"
    # Over a short span, noise or a change of pace may look settled once.
    if _has_settled(snapshots) and (last_span(recent, LONG_SPAN) or _has_settled(snapshots[:-1])):
        return "settled" if all(each.fails for each in recent) else "flat"
    if falls(snapshots, LONG_SPAN, doubts=2) and falls(snapshots, SHORT_SPAN):
        is_within = all(each.passes for each in snapshots[-2:])
        return "closing-in" if is_within and _goes_on_when_near(snapshots) else "improving"
    if all(each.fails for each in recent) and _stay(snapshots[-3:], 2 * SETTLED_SHARE):
        return "settling"
    is_noise = (
        last_span(snapshots, LONG_SPAN) and not falls(snapshots, LONG_SPAN) and not _is_straight(recent)
    )
    return "wandering" if is_noise else "unclear"


def has_arrived(snapshots: Sequence[Snapshot]) -> bool:
    """Three times in a row, since noise may pass through the optimum."""
    return sum(each.is_at_the_optimum for each in snapshots[-3:]) == 3


def last_span(steps: Sequence[Measured], span: float) -> Sequence[Measured]:
    """The fewest last steps over which the work grows so many times. Empty if there are not enough."""
    leeway = 0.9  # a budget is rounded to a whole number
    enough = steps[: max(0, len(steps) - LEAST_STEPS + 1)]
    starts = [i for i, each in enumerate(enough) if leeway * span * each.work <= steps[-1].work]
    return steps[starts[-1] :] if starts else ()


def spread(snapshots: Sequence[Snapshot]) -> float:
    return max((each.distance(snapshots[-1]) for each in snapshots), default=0.0)


def power_law(steps: Sequence[HasError]) -> tuple[float, float]:
    """The p of error ∝ work^−p by least squares, and its standard error. It takes three steps or more."""
    x, y = np.log([(each.work, max(each.error, 1e-16)) for each in steps]).T
    x, y = x - x.mean(), y - y.mean()
    slope = x @ y / (x @ x)
    return -float(slope), math.sqrt(np.sum((y - slope * x) ** 2) / (len(x) - 2) / (x @ x))


def falls(steps: Sequence[HasError], span: float, doubts: int = 0) -> bool:
    """Over the last span, with so many standard errors to spare."""
    if not (recent := last_span(steps, span)):
        return False
    rate, doubt = power_law(recent)
    return rate - doubts * doubt >= LEAST_RATE


def _goes_on_when_near(snapshots: Sequence[Snapshot]) -> bool:
    """With a constant step, the error plunges and lands on a floor. So it must keep its rate once near."""
    whole = last_span(snapshots, LONG_SPAN)
    near = list(dropwhile(lambda each: each.error > NEAR, whole))[1:]  # the first may still be plunging
    if not last_span(near, SHORT_SPAN):
        return False
    rate, doubt = power_law(near)
    return rate - 2 * doubt >= LEAST_RATE and rate >= power_law(whole)[0] - MOST_SLOWING


def _has_settled(snapshots: Sequence[Snapshot]) -> bool:
    recent, moves = last_span(snapshots, SHORT_SPAN), _moves(snapshots)
    return bool(recent) and _stay(recent, SETTLED_SHARE) and max(moves[-2:]) <= SETTLED_SHARE * max(moves)


def _stay(snapshots: Sequence[Snapshot], share: float) -> bool:
    """They lie within this share of their error of each other, and are not creeping on in one direction."""
    is_creeping = any(_creeps(snapshots[start:]) for start in range(len(snapshots) - 2))
    return spread(snapshots) <= share * min(each.error for each in snapshots) and not is_creeping


def _creeps(snapshots: Sequence[Snapshot]) -> bool:
    """Moves in one direction add up to any distance, unless they die away."""
    first, last = (a.distance(b) / math.log(b.work / a.work) for a, b in (snapshots[:2], snapshots[-2:]))
    return _is_straight(snapshots) and last > first * (snapshots[1].work / snapshots[-1].work) ** DYING_RATE


def _is_straight(snapshots: Sequence[Snapshot]) -> bool:
    return snapshots[0].distance(snapshots[-1]) > STRAIGHT * sum(_moves(snapshots))


def _moves(snapshots: Sequence[Snapshot]) -> list[float]:
    return [one.distance(other) for one, other in pairwise(snapshots)]
