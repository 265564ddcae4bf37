"""Which values of a trace the mathematics accounts for, given α or w as they stood at the time."""

from bisect import bisect
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from svm_oracle.diagnosis.tracing import quantities
from svm_oracle.diagnosis.tracing.code.recording import Event
from svm_oracle.diagnosis.tracing.code.source import Variable
from svm_oracle.diagnosis.tracing.iterates import TracedIterate
from svm_oracle.diagnosis.tracing.quantities import Quantities
from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.problem.arrays import Floats

FIRST_EVENTS, LAST_EVENTS = 30, 3  # of each statement: a fault shows early, or in the outputs
MOST_TABLES = 100
AROUND = 2  # writes: a step reads what α was before it, and may work out what it will be
# A right minimum says nothing of the values that lost.
CHOOSERS = {"min", "max", "minimum", "maximum", "clip", "where"}


@dataclass(frozen=True)
class Accounts:
    known: Collection[Event]
    unknown: dict[Event, tuple[Variable, float]]  # with one such number. None of them feeds a known one
    sources: list[Event]  # the unknown ones that no other feeds, in order


def accounts_of(
    events: Sequence[Event], sample: Sample, iterates: Sequence[TracedIterate], until: int
) -> Accounts:
    """Before the time `until` none of its steps is seen to be bad."""
    ledger = _Ledger(sample, iterates, until)
    known, unknown = set(), {}
    for event, variable, numbers in _news(events):
        rest = ledger.unaccounted(event.time, variable, numbers)
        if rest is not None and not rest.size:
            known.add(event)
        elif rest is not None:
            unknown[event] = variable, float(rest[0])
        elif iterates and event.time > iterates[0].history[0][0].time and "sign" in _names(event):
            unknown[event] = variable, float(numbers.flat[0] if numbers.size else 0)  # it loses the margin
    known -= unknown.keys()
    steps = {event for each in iterates for writes in (each.history, *each.holding_b) for event, _ in writes}
    cleared = set(known)
    for event in reversed(events):  # a partial sum is no quantity, but one follows from it
        if event in cleared and event not in steps and CHOOSERS.isdisjoint(_names(event)):
            cleared.update(event.inputs)
    unknown = {event: what for event, what in unknown.items() if event not in cleared}
    return Accounts(known, unknown, list(_sources(events, unknown, known | steps)))


class _Ledger:
    """Is shown the writes in their order, and keeps track of what may be serving as b."""

    def __init__(self, sample: Sample, iterates: Sequence[TracedIterate], until: int) -> None:
        self._fixed = Quantities(quantities.of_the_problem(sample))
        self._iterates, self._until = iterates, until
        self._times = [[event.time for event, _ in each.history] for each in iterates]
        self._intercepts: deque[float] = deque(maxlen=3)
        self._tables: dict[object, tuple[Quantities, Quantities]] = {}

    def unaccounted(self, now: int, variable: Variable, numbers: Floats) -> Floats | None:
        """None where the numbers say nothing either way."""
        # An index, a label, a setting or a residual.
        telling = numbers[(np.abs(numbers - np.round(numbers, 3)) > 1e-9) & (np.abs(numbers) > 1e-3)]
        if numbers.size > 1 and not numbers.any():  # a start
            return telling
        if not telling.size or any(variable == each.variable for each in self._iterates):
            return None
        rest = telling[~self._fixed.has(telling)]
        if not (rest.size and self._iterates):
            return rest
        if len(self._tables) > MOST_TABLES and now < self._times[0][-1]:
            return None
        table, intercepts = self._tables_at(now)
        if numbers.size == 1 and intercepts.has(rest).all():
            self._may_be_b(rest.item())
        return np.asarray(rest[~table.has(rest)])

    def _may_be_b(self, number: float) -> None:
        if abs(number) not in self._intercepts:
            self._intercepts.append(abs(number))

    def _tables_at(self, now: int) -> tuple[Quantities, Quantities]:
        held: dict[tuple[TracedIterate, int], Floats] = {}
        for each, times in zip(self._iterates, self._times, strict=True):
            done, good = bisect(times, now), bisect(times, self._until - 1)
            near = range(max(0, done - 1 - AROUND), max(done, min(done + AROUND, good)))
            held |= {(each, index): each.history[index][1] for index in near}
        running = frozenset((0.0, *self._intercepts, *(-b for b in self._intercepts)))
        states = [(each, value, running | each.intercepts(value, now)) for (each, _), value in held.items()]
        if (key := (*held, *(intercepts for _, _, intercepts in states))) not in self._tables:
            self._tables[key] = (
                Quantities(part for state in states for part in quantities.of_an_iterate(*state)),
                Quantities(quantities.intercepts_of(each, value) for each, value, _ in states),
            )
        return self._tables[key]


def _news(events: Sequence[Event]) -> Iterator[tuple[Event, Variable, Floats]]:
    """The numbers that each write changed."""
    by_site = defaultdict(list)
    for event in events:
        by_site[event.site].append(event)
    chosen = {event for each in by_site.values() for event in (*each[:FIRST_EVENTS], *each[-LAST_EVENTS:])}
    before: dict[Variable, Floats] = {}
    for event in events:
        for variable, value in event.values.items():
            old, before[variable] = before.get(variable), value
            if event in chosen:
                is_update = value.ndim and old is not None and old.shape == value.shape
                yield event, variable, value[value != old] if is_update else value.ravel()


def _names(event: Event) -> set[str]:
    return {name.lstrip(".") for _, name in event.site.reads}


def _sources(events: Sequence[Event], unknown: Collection[Event], sound: set[Event]) -> Iterator[Event]:
    spoiled: set[Event] = set()
    for event in events:
        if event not in sound and not spoiled.isdisjoint(event.inputs):
            spoiled.add(event)
        elif event in unknown:
            spoiled.add(event)
            yield event
