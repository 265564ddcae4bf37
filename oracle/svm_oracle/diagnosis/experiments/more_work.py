"""Raising the solver's own budgets and tolerances, to see whether it only stopped too soon."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import median

import numpy as np

from svm_oracle.candidates.effort import Effort, raised
from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.detectors.altered import altered_problem, kind_of
from svm_oracle.diagnosis.detectors.models import other_model
from svm_oracle.diagnosis.detectors.stopping import is_near_its_start
from svm_oracle.diagnosis.facts import Cause, Facts, Retries, cause, is_most, named, typical
from svm_oracle.diagnosis.resolver import investigated
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.invariances.paired import Pair, run_twin
from svm_oracle.grading.invariances.twins import Twin
from svm_oracle.grading.trial import Trial

FACTORS = (10, 100, 1000)
SECONDS = 4.0  # of fits: only the solver knows what its work costs, so this is the one limit by the clock
SWEEP = "`svm-oracle converge` shows what each level would cost."


def more_work(facts: Facts) -> Iterator[Cause | Retries]:
    """Before any search, since an answer that is still on its way can pass for another problem."""
    wrong = facts.ordinary or facts.measured
    if not (facts.examiner and facts.efforts and wrong):
        return
    rounds = list(_rounds(_panel(wrong), facts.efforts, facts.examiner))
    if not rounds:
        return
    yield (last := rounds[-1])
    if not facts.ordinary:  # badly scaled cases fail each in its own way
        if cured := [pair.first for pair in last.pairs if pair.second.verdict.passed]:
            yield _improving(facts, rounds, cured)
    elif is_most(map(_has_moved, last.pairs)):
        yield from _from_better_answers(facts, rounds)


def _panel(wrong: list[Trial]) -> list[Trial]:
    """Each kind of case by turns, from the smallest that have enough rows to tell problems apart."""
    kinds: dict[object, list[Trial]] = {}
    for trial in sorted(wrong, key=lambda trial: (trial.posed.given.n < 8, trial.posed.given.X.size)):
        kinds.setdefault(kind_of(trial.posed.problem), []).append(trial)
    plainest, *others = sorted(kinds.values(), key=len, reverse=True)
    by_turns = chain(*zip_longest(plainest[::2], plainest[1::2], *others))
    return [trial for trial in by_turns if trial][: thresholds.JURY]


def _rounds(panel: list[Trial], efforts: Sequence[Effort], examiner: Examiner) -> Iterator[Retries]:
    """Ten times the work each time, for as long as the answers change and there is time."""
    latest, seconds = {trial: trial for trial in panel}, SECONDS
    for factor in FACTORS:
        settings, pairs = raised(efforts, factor), []
        costs = np.cumsum([10 * trial.outcome.seconds for trial in latest.values()])
        least = min(thresholds.FEW_CASES, len(panel))
        count = int(np.sum(costs <= seconds))
        if count < least and (factor > FACTORS[0] or costs[least - 1] > 5 * SECONDS):
            return
        for trial in list(latest)[: max(count, least)]:
            pair = run_twin(trial, Twin(asking={"settings": settings}), examiner)
            if pair is None or pair.second.outcome.ending == "timeout":  # a tolerance may be out of reach
                seconds = 0
                break
            seconds -= pair.second.outcome.seconds
            pairs += [pair] * (pair.second.error is not None)
        if len(pairs) < least:
            return
        yield Retries(settings, tuple(pairs))
        changes = [Pair(latest[pair.first], pair.second).change / _error(pair.first) for pair in pairs]
        if all(pair.second.verdict.passed for pair in pairs) or median(changes) < thresholds.STRICT:
            return
        latest = {pair.first: pair.second for pair in pairs}


def _has_moved(pair: Pair) -> bool:
    """A tolerance that only picks the support vectors moves b alone, and for the worse."""
    first, second = pair.first, pair.second
    if _has_improved(pair) or first.scores is None or second.scores is None:
        return _has_improved(pair)
    return bool(np.ptp(second.scores - first.scores) > min(_error(first), np.ptp(first.scores)) / 5)


def _has_improved(pair: Pair) -> bool:
    return pair.second.verdict.passed or _error(pair.second) <= thresholds.IMPROVED * _error(pair.first)


def _from_better_answers(facts: Facts, rounds: list[Retries]) -> Iterator[Cause]:
    fullest = next((each for each in rounds[::-1] if len(each.pairs) >= thresholds.PANEL), rounds[0])
    better = tuple(pair.second for pair in fullest.pairs)
    known = (*better, *(trial for trial in facts.well_scaled if trial.verdict.passed))
    # The first steps from 0 point to the optimum of a tiny C, whatever the problem.
    wrong = (
        () if is_most(map(is_near_its_start, better)) else tuple(t for t in better if not t.verdict.passed)
    )
    search = other_model if better[0].posed.problem.variant else altered_problem
    found = investigated(Facts(known, known, wrong, facts.tolerance, facts.examiner, ()), [search])
    last = rounds[-1].pairs
    unsolved = {pair.first.id for pair in last if not pair.second.verdict.passed}
    # What yet more work cures was no fault.
    others = [each for each in found.causes if any(trial.id in unsolved for trial in each.cases)]
    for each in others:
        kinds = {kind_of(trial.posed.problem) for trial in each.cases}
        cases = tuple(trial for trial in facts.measured if kind_of(trial.posed.problem) in kinds)
        evidence = (*each.diagnosis.evidence, f"This was found with {fullest.in_words()}.")
        yield replace(each.with_evidence(*evidence), cases=cases, closes=True)
    if others or is_most(map(_has_improved, last)) or is_most(map(_is_leaving_its_start, last)):
        yield _improving(facts, rounds, facts.measured, is_elsewhere=bool(others))


def _is_leaving_its_start(pair: Pair) -> bool:
    first, second = pair.first.scores, pair.second.scores
    has_grown = first is not None and second is not None and np.ptp(second) > 2 * np.ptp(first)
    return bool(has_grown and is_near_its_start(pair.first) and _error(pair.second) < _error(pair.first))


def _improving(facts: Facts, rounds: list[Retries], cases: list[Trial], is_elsewhere: bool = False) -> Cause:
    last = _what_counts(facts, rounds[-1])
    tried = [pair.first for pair in last.pairs]
    errors = [list(map(_error, tried))]
    errors += [[_error(pair.second) for pair in each.pairs if pair.first in tried] for each in rounds]
    passed = sum(pair.second.verdict.passed for pair in last.pairs)
    names, remedy = " or ".join(last.settings), f"Use {last.in_words()}, or more work still. {SWEEP}"
    if is_most(map(is_near_its_start, tried)):
        message = f"Your solver has barely left its start when {names} stops it."
        remedy = f"Take larger steps, or use {last.in_words()} at the least. {SWEEP}"
    elif (
        is_elsewhere
        or passed >= len(tried) / 2
        or median(errors[-1]) <= thresholds.IMPROVED * median(errors[-2])
    ):
        message = f"Your solver is still improving when {names} stops it."
    else:
        message = f"Your solver improves with more work than {names} allows, but then levels off."
        remedy = f"Use {last.in_words()}. For the rest, let any step size shrink as it goes. {SWEEP}"
    works = ", ".join(str(factor) for factor in FACTORS[: len(rounds)])
    evidence = (
        f"On {named(tried)} the typical error is {typical(errors[0])}. With {works} times the work it is "
        f"{', '.join(map(typical, errors[1:]))}.",
        f"With {last.in_words()}, {passed} of those {len(tried)} pass.",
    )
    return cause(catalogue.NOT_CONVERGED, message, evidence, cases, remedy)


def _what_counts(facts: Facts, retries: Retries) -> Retries:
    """Without the settings that make no difference to the quickest answer that changed."""
    assert facts.examiner is not None
    pair = min(retries.pairs, key=lambda pair: (not _has_moved(pair), pair.second.outcome.seconds))
    settings = dict(retries.settings)
    for name in retries.settings if pair.second.outcome.seconds < SECONDS / 4 else ():
        fewer = {other: value for other, value in settings.items() if other != name}
        again = fewer and run_twin(pair.second, Twin(asking={"settings": fewer}), facts.examiner)
        if again and again.second.error and again.change < thresholds.UNCHANGED:
            settings = fewer
    return replace(retries, settings=settings)


def _error(trial: Trial) -> float:
    return trial.verdict.error or 0.0
