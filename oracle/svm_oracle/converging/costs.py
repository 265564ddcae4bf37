"""The rate, and what each level costs, from the worst case at each step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import geometric_mean

from svm_oracle.converging.results import Curve, LevelCost, Measurement
from svm_oracle.converging.schedule import Schedule
from svm_oracle.converging.trend import ARRIVED, LONG_SPAN, SHORT_SPAN, falls, last_span, power_law
from svm_oracle.grading.levels import TOLERANCES

EVEN_SHARE = 0.4  # of the whole rate, that each half must have
FARTHEST = 1e6  # times the most work that was tried: an extrapolation beyond it means nothing


def worst_of(curves: Sequence[Curve]) -> tuple[Measurement, ...]:
    """The steps that every case has. One that was let go at the optimum keeps its last measurement."""
    measured = [curve.measurements for curve in curves if curve.measurements]
    steps = {each.work: each for own in measured for each in own}
    first = max((own[0].work for own in measured), default=0)
    last = min((own[-1].work for own in measured if own[-1].error > ARRIVED), default=float("inf"))
    worst = []
    for work in sorted(work for work in steps if first <= work <= last):
        latest = [next(each for each in reversed(own) if each.work <= work) for own in measured]
        error, seconds = max(each.error for each in latest), max(each.seconds for each in latest)
        worst.append(replace(steps[work], error=error, seconds=seconds))
    return tuple(worst)


def rate_of(worst: Sequence[Measurement]) -> float | None:
    """Up to any floor that rounding sets. None unless one power of the work describes the fall."""
    floor = 2 * worst[-1].error if worst and worst[-1].error <= ARRIVED else 0
    falling = worst[: 1 + len(list(takewhile(lambda each: each.error > floor, worst)))]
    span = LONG_SPAN if last_span(falling, LONG_SPAN) else SHORT_SPAN
    if not falls(falling, span, doubts=2):
        return None
    recent = last_span(falling, span)
    rate, half = power_law(recent)[0], len(recent) // 2 + 1
    is_even = all(power_law(part)[0] >= EVEN_SHARE * rate for part in (recent[:half], recent[-half:]))
    return rate if is_even else None


def costs_of(worst: Sequence[Measurement], schedule: Schedule, rate: float | None) -> Iterator[LevelCost]:
    """With a rate, the levels that were not reached are extrapolated."""
    for level, tolerance in TOLERANCES.items():
        if worst and worst[-1].error <= tolerance:
            first = max((i + 1 for i, each in enumerate(worst) if each.error > tolerance), default=0)
            step = worst[first]
            yield LevelCost(level=level, settings=step.settings, seconds=step.seconds, is_extrapolated=False)
        elif rate and falls(worst, SHORT_SPAN):
            last = worst[-1]
            error = geometric_mean(each.error * (each.work / last.work) ** rate for each in worst[-3:])
            if error <= tolerance * FARTHEST**rate:
                factor = max(2.0, (error / tolerance) ** (1 / rate))
                lead = replace(schedule.lead, value=last.settings[schedule.lead.name])
                settings = {lead.name: type(lead.value)(float(f"{lead.times(factor):.2g}"))}
                yield LevelCost(
                    level=level, settings=settings, seconds=last.seconds * factor, is_extrapolated=True
                )
