"""Symptoms of an iteration that misses the optimum: a broken constraint, a bad step, an early stop."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from svm_oracle.diagnosis.tracing.caches import stale_caches
from svm_oracle.diagnosis.tracing.code.recording import Event
from svm_oracle.diagnosis.tracing.code.running import LimitedFit
from svm_oracle.diagnosis.tracing.code.source import LOOPS, Site, Variable
from svm_oracle.diagnosis.tracing.iterates import MOST_STEPS, NEARLY, SAME, TracedIterate
from svm_oracle.diagnosis.tracing.samples import Sample
from svm_oracle.diagnosis.tracing.symptom import Symptom, quoted
from svm_oracle.problem.arrays import Floats, Indices
from svm_oracle.problem.dual import Dual

CLEARLY = 1e-3  # relative: a solver's own tolerances explain less than this
AFTER_A_WRITE = 12  # events, among which are the tests that might have clipped it


def in_the_training(fit: LimitedFit, events: Sequence[Event], iterate: TracedIterate) -> list[Symptom]:
    if not iterate.arrangement.is_dual:
        return [*_wrong_row(iterate)] or [*_descent(fit, events, iterate)]
    # A fit without an answer may have been ended in the middle of a step.
    infeasible = _infeasible(events, iterate) if fit.outcome.answer else ()
    if found := [*infeasible, *_bad_step(events, iterate)]:
        return found
    rows, violation = _worst_violation(iterate)
    violates = f"{_rows(rows)} still violate{'s' * (len(set(rows)) == 1)} KKT by {violation:.2g}"
    stops = list(_stop(fit, events, iterate, violates)) if violation > CLEARLY else []
    caches = (
        each for stop in stops if stop.stage == "stopping" for each in stale_caches(events, iterate, stop)
    )
    idle = events[iterate.history[-1][0].time :]
    return next(([each.symptom] for each in caches if each.is_misread_in(idle)), stops)


def _infeasible(events: Sequence[Event], iterate: TracedIterate) -> Iterator[Symptom]:
    """A step may break a constraint on its way, so this is the write after which one never holds again."""
    problem, dual, history = iterate.sample.problem, iterate.sample.dual, iterate.history
    equality = "Σαy = 0" if problem.is_classification else "the constraint on Σα"
    box = "0 ≤ α ≤ C" if problem.task_type.has_C and dual.kind == "box" else "the bounds on α"
    for miss, constraint in ((_off_the_equalities, equality), (_outside_the_box, box)):
        if (final := miss(dual, iterate.last)) > CLEARLY * np.abs(iterate.last).max():
            first = len(history) - 1
            while first and miss(dual, iterate.arrangement.read(history[first - 1][1])) > SAME:
                first -= 1
            writes = [
                event for event, _ in history[first : first + 3]
            ]  # a later one should have made up for it
            words = f"{writes[0].site.place} breaks {constraint}, and α ends {final:.3g} away from it"
            yield Symptom(words, _with_their_tests(writes, events))


def _bad_step(events: Sequence[Event], iterate: TracedIterate) -> Iterator[Symptom]:
    """SMO and coordinate descent move as few multipliers as they can, and as far as is best."""
    sample, dual = iterate.sample, iterate.sample.dual
    states = enumerate(iterate.arrangement.read(value) for _, value in iterate.history[:MOST_STEPS])
    feasible = [
        (i, a) for i, a in states if max(_off_the_equalities(dual, a), _outside_the_box(dual, a)) <= SAME
    ]
    for (start, before), (end, after) in pairwise(feasible):
        step = np.where(np.abs(after - before) > SAME, after - before, 0)
        moved = np.flatnonzero(step)
        if len(moved) != 1 + bool(dual.totals) or np.abs(step).max() < CLEARLY * after.max():
            continue
        best = _best_length(sample, before, step, sample.gradient(before))
        if abs(best - 1) > 10 * CLEARLY:
            writes, j = [event for event, _ in iterate.history[start + 1 : end + 1]], moved[0]
            words = (
                f"{writes[0].site.place} moves α of row {dual.rows[j]} from {before[j]:.3g} to "
                f"{after[j]:.3g}, but the best step of {_rows(dual.rows[moved])} takes it to "
                f"{before[j] + best * step[j]:.3g}"
            )
            bad = Symptom(words, _with_their_tests(writes, events))
            misled = (
                cache.symptom
                for cache in stale_caches(events, iterate, bad)
                if abs(_best_length(sample, before, step, cache.gradient) - 1) <= NEARLY
            )
            yield next(misled, bad)
            return


def _best_length(sample: Sample, alpha: Floats, step: Floats, gradient: Floats) -> float:
    """As a multiple of the step."""
    moved = step != 0
    least, most = np.sort([-alpha[moved], (sample.dual.upper - alpha)[moved]] / step[moved], axis=0)
    return float(np.clip(-gradient @ step / (step @ sample.hessian @ step), max(least), min(most)))


def _descent(fit: LimitedFit, events: Sequence[Event], iterate: TracedIterate) -> Iterator[Symptom]:
    if (
        iterate.descent
        and iterate.sample.problem.task_type.has_C
        and not iterate.sample.problem.task_type.has_nu
    ):
        (step, factor), C = iterate.descent, iterate.sample.problem.C
        if abs(factor - 1) > CLEARLY:
            parts = [
                each for each in step.inputs if each.site is not step.site and each.control is step.control
            ]
            yield Symptom(
                f"{step.site.place} descends the objective that has C = {factor * C:.3g}", [step, *parts]
            )
        elif fit.outcome.answer and not fit.is_cut:
            yield from _stop(
                fit, events, iterate, f"its error is {fit.error:.2g}, though w follows the gradient"
            )


def _wrong_row(iterate: TracedIterate) -> Iterator[Symptom]:
    """A stochastic step shows which row it is for, and only one inside the margin has a gradient."""
    sample, signs = iterate.sample, iterate.sample.dual.signs
    if not (iterate.gives_the_answer and sample.problem.task_type.has_fixed_margin and sample.problem.d > 2):
        return
    history = iterate.history[-MOST_STEPS:]
    for (_, older), (_, before), (write, after) in zip(history, history[1:], history[2:], strict=False):
        w, step = iterate.arrangement.read(before), iterate.arrangement.read(after - before)
        # Both less their parts along w, which is all that the penalty adds.
        ways = np.vstack([signs[:, None] * sample.points[sample.dual.rows], step])
        ways -= np.outer(ways @ w, w) / (w @ w)
        lengths = np.linalg.norm(ways, axis=1)
        misses = np.abs(ways[:-1] / lengths[:-1, None] - ways[-1] / lengths[-1]).max(axis=1)
        if misses[j := misses.argmin()] <= 10 * SAME and lengths[-1] > CLEARLY * np.abs(step).max():
            states = [
                (iterate.g(iterate.arrangement.read(each)), iterate.intercepts(each, write.time))
                for each in (older, before)
            ]
            margin = 1 - max(sample.shortfalls(g, b)[j] for g, intercepts in states for b in intercepts)
            if margin > 1 + 10 * CLEARLY and write.control:
                row = f"row {sample.dual.rows[j]}, which has no loss: its yf(x) is {margin:.3g}"
                yield Symptom(f"{write.site.place} moves w for {row}", [write.control, write])
                return


def _stop(fit: LimitedFit, events: Sequence[Event], iterate: TracedIterate, amiss: str) -> Iterator[Symptom]:
    first, last = (iterate.history[index][0] for index in (min(1, len(iterate.history) - 1), -1))
    loops = {event.site for event in events[first.time : last.time] if isinstance(event.site.node, LOOPS)}
    loop = next((event.site for event in events if event.site in loops), fit.loop)
    if loop is None:
        yield Symptom(
            f"{last.site.place} gives {quoted(iterate.variable)} its last value, and {amiss}", [last]
        )
        return
    # All steps may fall in the first pass of the loop that decides when to stop.
    around = (
        e.site for e in events[last.time :] if isinstance(e.site.node, LOOPS) and _is_under(loop, e.site)
    )
    loop = min([loop, *around], key=lambda site: site.node.lineno) if not fit.is_cut else loop
    inside = [event for event in events if _is_under(event.site, loop)]
    heading = next(event for event in reversed(inside) if event.site is loop)
    end = inside[-1].control if isinstance(inside[-1].site.node, ast.Break | ast.Return) else heading
    idle = events[last.time : inside[-1].time + 1]
    refusals = {event.site: event for event in _tests(idle)}.values()
    choices = _choices_of_a_row(events, iterate.sample.problem.n)
    partner = [event for event in idle if event.site in choices][-1:]
    if not fit.is_cut and end:
        words = f"it stops at {end.site.place} while {amiss}"
        yield Symptom(words, [end, *refusals], "stopping", culprits=[end, *partner])
    elif last.time < inside[-1].time / 2:
        words = f"the loop at {loop.place} no longer moves α, while {amiss}"
        yield Symptom(words, [heading, *refusals], "stopping", culprits=partner)


def _choices_of_a_row(events: Sequence[Event], n: int) -> set[Site]:
    """The statements whose call gives nothing but numbers of rows, and more than two as no flag does."""
    given = defaultdict[tuple[Site, Variable], set[float]](set)
    for event in (each for each in events if not each.is_call):
        if isinstance(node := event.site.node, ast.Assign) and isinstance(node.value, ast.Call):
            for variable, value in event.values.items():
                given[event.site, variable].add(value.item() if value.size == 1 else np.nan)
    return {site for (site, _), rows in given.items() if rows <= set(range(n)) and len(rows) > 2}


def _worst_violation(iterate: TracedIterate) -> tuple[Indices, float]:
    dual, alpha = iterate.sample.dual, iterate.last
    gradient, slack = iterate.sample.gradient(alpha), CLEARLY * alpha.max() / 10
    may_rise, may_fall = alpha < dual.upper - slack, alpha > slack
    if dual.totals:
        up, down = np.where(dual.signs > 0, [may_rise, may_fall], [may_fall, may_rise])
        signed = dual.signs * gradient
        gains = (signed - signed[:, None]) * (up[:, None] & down & (dual.groups[:, None] == dual.groups))
    else:
        gains = np.maximum(-gradient * may_rise, gradient * may_fall)
    return dual.rows[np.array(np.unravel_index(gains.argmax(), gains.shape))], float(gains.max())


def _off_the_equalities(dual: Dual, alpha: Floats) -> float:
    sums = (dual.signs * alpha) @ dual.members()
    return float(np.abs(sums - np.array(dual.totals, dtype=float)).max(initial=0))


def _outside_the_box(dual: Dual, alpha: Floats) -> float:
    return float(np.maximum(-alpha, alpha - dual.upper).max(initial=0))


def _with_their_tests(writes: Sequence[Event], events: Sequence[Event]) -> list[Event]:
    after = _tests(events[writes[0].time : writes[0].time + AFTER_A_WRITE])
    return [*writes, *(test for test in after if writes[0] in test.inputs)]


def _tests(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if isinstance(event.site.node, ast.If)]


def _is_under(site: Site, loop: Site) -> bool:
    return site.file == loop.file and loop.node.lineno <= site.node.lineno <= (loop.node.end_lineno or 0)


def _rows(rows: Indices) -> str:
    first, *others = sorted(set(rows))
    return f"rows {first} and {others[0]}" if others else f"row {first}"
