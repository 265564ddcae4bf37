"""The first stage at which a traced fit goes wrong: a crash, the training, b, or an output."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis.tracing.code.recording import Event, Recorder
from svm_oracle.diagnosis.tracing.code.running import LimitedFit
from svm_oracle.diagnosis.tracing.code.source import LOOPS, is_number
from svm_oracle.diagnosis.tracing.iterates import NEARLY, TracedIterate
from svm_oracle.diagnosis.tracing.suspects import only_passes_on
from svm_oracle.diagnosis.tracing.symptom import Symptom, quoted
from svm_oracle.diagnosis.tracing.training import in_the_training
from svm_oracle.problem.arrays import Floats

LATER = 10  # times the error of the training: so much of it must have come later, to say that it did


def symptom_of(fit: LimitedFit, recorder: Recorder, iterates: Sequence[TracedIterate]) -> Symptom:
    events, tolerance = recorder.events, fit.sample.tolerance
    if fit.error <= tolerance and fit.loop:
        heading = next(event for event in reversed(events) if event.site is fit.loop)
        tests = {event.site: event for event in events[: heading.time] if isinstance(event.site.node, ast.If)}
        words = f"the loop at {fit.loop.place} goes on after the answer is right"
        return Symptom(words, [heading, *tests.values()], "stopping")
    allowed = min(tolerance, fit.error / LATER)
    optimal = [each for each in iterates if each.error <= allowed]
    right = [each.history[-1][0] for each in optimal]
    if fit.outcome.ending in ("crashed", "raised") and recorder.unfinished and not fit.is_cut:
        last = recorder.unfinished[-1]
        return Symptom(f"{last.site.place} raises {fit.outcome.message.rstrip('.')}", [last], right=right)
    if fit.outcome.answer and not fit.outcome.answer.is_empty and (optimal or fit.error_of_g <= allowed):
        return replace(_in_the_outputs(fit, events, next(iter(optimal), None)), right=right)
    found = in_the_training(fit, events, iterates[0]) if iterates and not optimal else []
    found = found or list(_never_started(fit, recorder))
    moves = [event for each in iterates for event, _ in each.history[1:3]]
    unplaced = Symptom("", moves or events[-1:])
    first = min([*found, *_not_a_number(fit, events)], key=lambda each: each.events[0].time, default=unplaced)
    return replace(first, right=right)


def _never_started(fit: LimitedFit, recorder: Recorder) -> Iterator[Symptom]:
    """The longest stretch of statements that never ran is likely to be the step."""
    stated = fit.sample.scores_in(fit.outcome.answer).values() if fit.outcome.answer else ()
    if not stated or any(np.ptp(f) for f in stated):
        return
    latest = {event.site: event for event in recorder.events}
    skipped, last = Counter[Event](), None
    for site in recorder.sites:
        if site in latest or site.name:
            last = latest.get(site)
        elif last and (test := last if isinstance(last.site.node, (ast.If, *LOOPS)) else last.control):
            skipped[test] += 1
    for test, _ in skipped.most_common(1):
        yield Symptom(f"its f is constant, and {test.site.place} keeps some code from ever running", [test])


def _not_a_number(fit: LimitedFit, events: Sequence[Event]) -> Iterator[Symptom]:
    for event in events if fit.outcome.nan_in else ():
        for variable, value in event.values.items():
            if np.isnan(value).any():
                yield Symptom(f"{event.site.place} is the first to give NaN, in {quoted(variable)}", [event])
                return


def _in_the_outputs(fit: LimitedFit, events: Sequence[Event], optimal: TracedIterate | None) -> Symptom:
    sample, answer = fit.sample, fit.outcome.answer
    assert answer
    errors = sample.errors(fit.outcome)
    name = next(name for name, error in errors.items() if error >= fit.error / 2)
    holds = "its training is right"
    if optimal:
        holds = f"{quoted(optimal.variable)} has the optimal {'α' if optimal.arrangement.is_dual else 'w'}"
    f = sample.scores_in(answer).get(name)
    if f is None or sample.error(f, any_b=True) > sample.tolerance:
        given = getattr(answer, {"decision_function": "scores", "predict": "labels"}.get(name, name))
        writer = _origin(events, given) or _origin(events, given[-1:])  # it may score a row at a time
        return Symptom(f"{holds}, and yet its {name} is wrong", [writer or events[-1]], "outputs")
    b = optimal.b_of(f) if optimal else None
    b = answer.b if b is None and name in ("w", "alpha") else b
    b = sample.b + float(np.median(f - sample.f)) if b is None else b
    if abs(b) > NEARLY:
        writer = _writer_of_b(events, b * sample.margin, fit.error_of_g * sample.margin)
    else:  # many a counter is 0 too, so such a b must be read by the last statement
        b, writer = 0.0, _origin(events[-1].inputs, np.zeros(1))
    low, high = (f"{sample.b + shift:.3g}" for shift in sample.shifts)
    required = low if low == high else f"between {low} and {high}"
    words = f"{holds}, and b goes wrong{f' at {writer.site.place}' if writer else ''}"
    words = f"{words}: it is {b:.3g}, and must be {required}"
    if writer is None:
        return Symptom(words, events[-1:], "b", culprits=events[-1:] if b == 0 else ())
    writes = [writer, *_other_writes(events, writer)]
    return Symptom(words, writes, "b", culprits=writes)


def _other_writes(events: Sequence[Event], writer: Event) -> list[Event]:
    """The last of each statement that computes a value for the variable in which that number ends up."""
    copies = [each for each in events if writer in each.inputs and only_passes_on(each)]
    holders = {variable for each in (writer, *copies) for variable in each.values}
    writes = {each.site: each for each in events if not holders.isdisjoint(each.values)}.values()
    computed = (each for each in writes if not (each.is_call or only_passes_on(each) or _is_a_start(each)))
    return sorted(computed, key=lambda each: -each.time)


def _is_a_start(event: Event) -> bool:
    return isinstance(event.site.node, ast.Assign) and is_number(event.site.node.value)


def _writer_of_b(events: Sequence[Event], b: float, doubt: float) -> Event | None:
    """Of the variable that ends as ±b, or else as twice or half of it. `doubt` is how far off b may be."""
    last = {variable: value for event in events for variable, value in event.values.items()}
    ends = [abs(value.item()) for value in last.values() if value.size == 1 and np.isfinite(value)]
    for size in abs(b) * np.array([1, 2, 0.5]):
        nearest = ends[np.abs(np.array(ends) - size).argmin()] if ends else 0
        if abs(nearest / size - 1) <= NEARLY + 3 * doubt / abs(b):
            return _origin(events, np.array([nearest]))
    return _origin(events, np.array([b]))


def _origin(events: Sequence[Event], value: Floats) -> Event | None:
    """Where this value, or its negative, was last computed and not merely passed on."""

    def has_it(event: Event) -> bool:
        sized = (each.ravel() for each in event.values.values() if each.size == value.size)
        return not event.is_call and any(
            (abs(abs(each) - abs(value)) <= NEARLY * abs(value)).all() for each in sized
        )

    found = next(filter(has_it, reversed(events)), None)
    while found:
        passed = [each for given in found.inputs if _hands_over(given) for each in given.inputs]
        if not (earlier := list(filter(has_it, [*found.inputs, *passed]))):
            break
        found = max(earlier, key=lambda each: each.time)
    return found


def _hands_over(event: Event) -> bool:
    """What a function returns in a tuple is not recorded there, and an argument is computed elsewhere."""
    return event.is_call or (isinstance(event.site.node, ast.Return) and not event.values)
