"""A cache of the errors or of the gradient that has gone stale, and so misleads a step or the stop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from svm_oracle.diagnosis.tracing.code.recording import Event
from svm_oracle.diagnosis.tracing.code.source import Variable
from svm_oracle.diagnosis.tracing.iterates import NEARLY, SAME, TracedIterate
from svm_oracle.diagnosis.tracing.symptom import Symptom, quoted
from svm_oracle.problem.arrays import Floats


@dataclass(frozen=True)
class StaleCache:
    """It is no fault by itself: Platt's is stale on the rows at a bound, which he does not read."""

    write: Event  # its last
    gradient: Floats  # of the dual, by this cache
    wrong: Floats  # the numbers in it that are
    symptom: Symptom

    def is_misread_in(self, events: Sequence[Event]) -> bool:
        taken = (value for event in events if self.write in event.inputs for value in event.values.values())
        return any(value.size == 1 and value.item() in self.wrong for value in taken)


def stale_caches(events: Sequence[Event], iterate: TracedIterate, seen: Symptom) -> Iterator[StaleCache]:
    """Of the vectors that feed the symptom, those that once held the errors or the gradient."""
    sample, dual, shown = iterate.sample, iterate.sample.dual, seen.events[0]
    moves = [write for write in iterate.history if write[0].time < shown.time]
    errors = dual.signs * np.array([sample.gradient(iterate.arrangement.read(each)) for _, each in moves])
    for read, variable in _vectors_read(seen.events, moves[-1][0].time, sample.problem.n):
        writes = [e for e in events if variable in e.values and e.values[variable].size == sample.problem.n]
        held = np.array([each.values[variable].ravel()[dual.rows] for each in writes])
        if not np.ptp(held, axis=0).any():  # y itself is the errors of α = 0
            continue
        now = writes.index(read)
        for (signs, what), sign in product(
            ((np.abs(dual.signs), "errors"), (dual.signs, "gradient")), (1, -1)
        ):
            cached = sign * signs * held
            # Up to b, which a step of two multipliers does not see.
            good = next(
                (k for k in range(now, -1, -1) if np.ptp(cached[k] - errors, axis=1).min() <= SAME), None
            )
            misses = cached[now] - errors[-1]
            if good is None or np.ptp(misses) <= NEARLY:
                continue
            if not (since := writes[good + 1 : now + 1]):
                blamed = [read, *_own_calls(moves[-1][0], shown)[-1:]]
                cause = f"{read.site.place} does not run again after α moves"
            elif all(_is_an_update(each, variable) for each in since):
                updates = [each for each in (*since, *writes) if _is_an_update(each, variable)]
                blamed = list({each.site: each for each in updates}.values())
                cause = f"the update at {since[0].site.place} leaves some rows of it wrong"
            else:  # it is worked out afresh, and wrongly
                continue
            words = f"{quoted(variable)} is a stale cache of the {what}: {cause}. Then {seen.words}"
            symptom = Symptom(words, [*blamed, shown], culprits=[*blamed, shown])
            wrong = held[now][np.abs(misses - np.median(misses)) > NEARLY]
            yield StaleCache(read, dual.signs * cached[now], wrong, symptom)


def _vectors_read(ends: Sequence[Event], since: int, size: int) -> Iterator[tuple[Event, Variable]]:
    """The write of each that fed these events, by way of what ran since that time."""
    feeding = list(ends)
    for event in feeding:
        if event.time > since:
            feeding += [each for each in event.inputs if each not in feeding]
        yield from ((event, variable) for variable, value in event.values.items() if value.size == size)


def _is_an_update(write: Event, variable: Variable) -> bool:
    is_partial = any(is_part for _, is_part in write.site.targets.values())
    return not write.is_call and (is_partial or variable in write.site.reads)


def _own_calls(earlier: Event, later: Event) -> list[Event]:
    """Those that led to the earlier event and not to the later one, the outermost last."""

    def calls(event: Event) -> Iterator[Event]:
        while event.control:
            if (event := event.control).is_call:
                yield event

    shared = set(calls(later))
    return [each for each in calls(earlier) if each not in shared]
