"""The first thing that a trace shows amiss: a broken constraint, a bad step, an early stop, an output."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from svm_oracle.diagnosis.tracing.iterates import SAME, Iterate
from svm_oracle.diagnosis.tracing.recording import Event, Recorder
from svm_oracle.diagnosis.tracing.rewriting import LOOPS
from svm_oracle.diagnosis.tracing.running import LimitedFit
from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.diagnosis.tracing.source import Site
from svm_oracle.problem.arrays import Floats, Indices

CLEARLY = 1e-3  # relative: a solver's own tolerances explain less than this
MOST_STEPS = 200


@dataclass(frozen=True)
class Symptom:
    words: str  # empty where nothing can be said but that the answer is wrong
    events: Sequence[Event]  # where it shows, the likeliest first
    right: Event | None = None  # it wrote the optimum, which clears all that fed it
    is_in_b: bool = False


def symptom_of(fit: LimitedFit, recorder: Recorder, iterates: Sequence[Iterate]) -> Symptom:
    events, optimal = recorder.events, next((each for each in iterates if each.is_optimal), None)
    right = optimal.history[-1][0] if optimal else None
    if fit.outcome.ending in ("crashed", "raised") and recorder.unfinished and not fit.is_cut:
        last = recorder.unfinished[-1]
        return Symptom(f"{last.site.place} raises {fit.outcome.message.rstrip('.')}", [last], right)
    if fit.outcome.answer and (optimal or fit.error_of_g <= fit.sample.tolerance):
        return _in_the_outputs(fit, events, optimal)
    found = [] if optimal or not iterates else _in_the_training(fit, events, iterates[0])
    earliest = min([*found, *_not_a_number(fit, events)], key=lambda each: each.events[0].time, default=None)
    if earliest:
        return Symptom(earliest.words, earliest.events, right)
    moves = [event for each in iterates for event, _ in each.history[1:3]]
    return Symptom("", moves or events[-1:], right)


def _not_a_number(fit: LimitedFit, events: Sequence[Event]) -> Iterator[Symptom]:
    for event in events if fit.outcome.ending == "malformed" else ():
        for (_, name), value in event.values.items():
            if np.isnan(value).any():
                yield Symptom(f"{event.site.place} is the first to give NaN, in {quoted(name)}", [event])
                return


def _in_the_outputs(fit: LimitedFit, events: Sequence[Event], optimal: Iterate | None) -> Symptom:
    sample, answer = fit.sample, fit.outcome.answer
    assert answer
    errors, right = sample.errors(fit.outcome), optimal.history[-1][0] if optimal else None
    name = next((name for name, error in errors.items() if error > sample.tolerance), next(iter(errors)))
    holds = (
        f"{quoted(optimal.name)} reaches the optimal {optimal.symbol}" if optimal else "the training is right"
    )
    f = sample.scores_in(answer).get(name)
    if f is None or sample.error(f, any_b=True) > sample.tolerance:
        given = {"decision_function": answer.scores, "predict": answer.labels, "w": answer.w}.get(
            name, answer.alpha
        )
        assert given is not None
        writers = [_origin(events, each, SAME) for each in (given, given[-1:])]
        found = next(filter(None, writers), events[-1])
        return Symptom(f"{holds}, and yet its {name} is wrong", [found], right)
    b = sample.b + float(np.median(f - sample.f))
    exact = float(np.median(f - optimal.g(optimal.last))) if optimal and optimal.gives(f) else answer.b
    writer = _origin(events, np.array([b if exact is None else exact]), CLEARLY if exact is None else SAME)
    low, high = (f"{sample.b + shift:.3g}" for shift in sample.shifts)
    required = low if low == high else f"between {low} and {high}"
    at = f" at {writer.site.place}" if writer else ""
    return Symptom(
        f"{holds}, and b goes wrong{at}: it is {b:.3g}, and must be {required}",
        [writer or events[-1]],
        right,
        True,
    )


def _origin(events: Sequence[Event], value: Floats, closeness: float) -> Event | None:
    """Where this value, or its negative, was last computed and not merely passed on."""

    def has_it(event: Event) -> bool:
        sized = (each.ravel() for each in event.values.values() if each.size == value.size)
        return any(np.allclose(np.abs(each), np.abs(value), closeness, 1e-12) for each in sized)

    found = next(filter(has_it, reversed(events)), None)
    while found and (earlier := max(filter(has_it, found.inputs), key=lambda each: each.time, default=None)):
        found = earlier
    return found


def _in_the_training(fit: LimitedFit, events: Sequence[Event], iterate: Iterate) -> list[Symptom]:
    if not iterate.is_dual:
        return []
    return [*_infeasible(iterate), *_bad_step(iterate)] or [*_stop(fit, events, iterate)]


def _infeasible(iterate: Iterate) -> Iterator[Symptom]:
    """A step may break a constraint on its way, so this is the write after which one never holds again."""
    sample, history = iterate.sample, iterate.history
    equality = (
        "Σαy = 0"
        if not any(sample.dual.totals) and sample.problem.is_classification
        else "the equality constraint"
    )
    box = "0 ≤ α ≤ C" if sample.problem.task_type.has_C and sample.dual.kind == "box" else "the bounds on α"
    for miss, constraint in ((_off_the_equalities, equality), (_outside_the_box, box)):
        if (final := miss(sample, iterate.last)) > CLEARLY * np.abs(iterate.last).max():
            first = len(history) - 1
            while first and miss(sample, iterate.read(history[first - 1][1])) > SAME:
                first -= 1
            # The write that should have made up for it is the likelier one.
            writes = [event for event, _ in history[first : first + 3]]
            words = f"{writes[0].site.place} breaks {constraint}, and α ends {final:.3g} away from it"
            yield Symptom(words, writes)


def _bad_step(iterate: Iterate) -> Iterator[Symptom]:
    """SMO and coordinate descent move as few multipliers as they can, and as far as is best."""
    sample, dual = iterate.sample, iterate.sample.dual
    states = [(index, iterate.read(value)) for index, (_, value) in enumerate(iterate.history[:MOST_STEPS])]
    feasible = [
        each
        for each in states
        if max(_off_the_equalities(sample, each[1]), _outside_the_box(sample, each[1])) <= SAME
    ]
    for (start, before), (end, after) in pairwise(feasible):
        moved = np.flatnonzero(np.abs(after - before) > SAME)
        if len(moved) != 1 + bool(dual.totals) or np.abs(after - before).max() < CLEARLY * after.max():
            continue
        step = np.where(np.abs(after - before) > SAME, after - before, 0)
        ends = np.sort([-before[moved], (dual.upper - before)[moved]] / step[moved], axis=0)
        best = np.clip(
            -sample.gradient(before) @ step / (step @ sample.hessian @ step), ends[0].max(), ends[1].min()
        )
        if abs(best - 1) > CLEARLY:
            writes, first = [event for event, _ in iterate.history[start + 1 : end + 1]], moved[0]
            yield Symptom(
                f"{writes[0].site.place} takes α of row {dual.rows[first]} from {before[first]:.3g} to "
                f"{after[first]:.3g}, but for {_rows(dual.rows[moved])} the best within the bounds is "
                f"{before[first] + best * step[first]:.3g}",
                writes,
            )
            return


def _stop(fit: LimitedFit, events: Sequence[Event], iterate: Iterate) -> Iterator[Symptom]:
    rows, violation = _worst_violation(iterate.sample, iterate.last)
    violates = f"{_rows(rows)} still violate{'s' * (len(rows) == 1)} KKT by {violation:.2g}"
    written = iterate.history[-1][0]
    if violation <= CLEARLY:
        return
    if len(iterate.history) == 1:
        yield Symptom(
            f"in the α that {written.site.place} gives {quoted(iterate.name)}, {violates}", [written]
        )
        return
    during = events[iterate.history[1][0].time : written.time + 1]
    loops = {event.site for event in during if isinstance(event.site.node, LOOPS)}
    loop = next((event.site for event in events if event.site in loops), fit.loop)
    if loop is None:
        return
    inside = [event for event in events if _is_under(event.site, loop)]
    heading = next(event for event in reversed(inside) if event.site is loop)
    end = inside[-1].control if isinstance(inside[-1].site.node, ast.Break | ast.Return) else heading
    since = {
        event.site: event
        for event in events[written.time : inside[-1].time + 1]
        if isinstance(event.site.node, ast.If)
    }
    if not fit.is_cut and end:
        yield Symptom(f"it stops at {end.site.place} while {violates}", [end, *since.values()])
    elif written.time < inside[-1].time / 2:
        yield Symptom(
            f"the loop at {loop.place} no longer moves α, while {violates}", [*since.values(), heading]
        )


def _worst_violation(sample: Sample, alpha: Floats) -> tuple[Indices, float]:
    dual, gradient = sample.dual, sample.gradient(alpha)
    slack = CLEARLY * alpha.max() / 10
    may_rise, may_fall = alpha < dual.upper - slack, alpha > slack
    if not dual.totals:
        gains = np.maximum(-gradient * may_rise, gradient * may_fall)
        return dual.rows[[gains.argmax()]], float(gains.max())
    up, down = np.where(dual.signs > 0, [may_rise, may_fall], [may_fall, may_rise])
    signed = dual.signs * gradient
    gains = (signed - signed[:, None]) * (up[:, None] & down & (dual.groups[:, None] == dual.groups))
    return dual.rows[np.array(np.unravel_index(gains.argmax(), gains.shape))], float(gains.max())


def _off_the_equalities(sample: Sample, alpha: Floats) -> float:
    dual = sample.dual
    sums = (dual.signs * alpha) @ dual.members()
    return float(np.abs(sums - np.array(dual.totals, dtype=float)).max(initial=0))


def _outside_the_box(sample: Sample, alpha: Floats) -> float:
    return float(np.maximum(-alpha, alpha - sample.dual.upper).max(initial=0))


def _is_under(site: Site, loop: Site) -> bool:
    return site.file == loop.file and loop.node.lineno <= site.node.lineno <= (loop.node.end_lineno or 0)


def _rows(rows: Indices) -> str:
    first, *others = sorted(set(rows))
    return f"rows {first} and {others[0]}" if others else f"row {first}"


def quoted(name: str) -> str:
    return f"`{name.lstrip('.')}`" if " " not in name else name
