"""Faults that no altered problem describes, each shown by an experiment on the cases that are left."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.detectors.stopping import FIND_OUT, rows_on_the_margin
from svm_oracle.diagnosis.facts import Cause, Facts, cause, guess, is_most, named, typical
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.invariances import twins
from svm_oracle.grading.invariances.paired import Pair, breach, run_twin
from svm_oracle.grading.invariances.twins import REFIT, ROW_ORDER, ZERO_WEIGHT, Twin
from svm_oracle.grading.measure.expected import midrange
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats, Indices


def batch_dependent(facts: Facts) -> Iterator[Cause]:
    """The same fit and the same queries, in another order. Both runs must repeat, or it is noise."""
    for trial in _far_off(facts)[:1]:
        given = trial.outcome.answer.scores if trial.outcome.answer else None
        if given is None or trial.expected is None:
            return
        forward, backward = np.arange(len(given)), np.arange(len(given))[::-1]
        turned = _scores_in_order(facts, trial, backward)
        change = np.max(np.abs(turned - given) / trial.expected.units) / trial.posed.unit
        repeats = (
            np.abs(_scores_in_order(facts, trial, order) - scores).max()
            for order, scores in ((backward, turned), (forward, given))
        )
        if change > thresholds.FAR and all(each < thresholds.REPEATED for each in repeats):
            message = "The score of a query depends on its place among the other queries."
            moves = f"it moves by {change:.3g} when they are reversed"
            evidence = f"On {trial.id} {moves}, the same in two attempts."
            yield cause(catalogue.BATCH_DEPENDENT, message, evidence, facts.open)


def _scores_in_order(facts: Facts, trial: Trial, order: Indices) -> Floats:
    assert facts.examiner is not None
    answer = facts.examiner.fit(replace(trial.request, queries=trial.request.queries[order])).answer
    scores = answer.scores if answer else None
    return np.full(len(order), np.nan) if scores is None else scores[np.argsort(order)]


def zero_weight(facts: Facts) -> Iterator[Cause]:
    def without_them(trial: Trial) -> Twin:
        return twins.of_rows(trial.posed.given, np.flatnonzero(trial.posed.given.weights))

    tried = [trial for trial in facts.open if not trial.posed.given.weights.all()][: 2 * thresholds.TRIES]
    if cured := [trial for trial in tried if _is_cured(facts, trial, without_them(trial))]:
        evidence = f"On {named(cured)} it fails, and passes once the rows of weight 0 are deleted."
        message = "A row of weight 0 does not act as a deleted row."
        yield cause(catalogue.WEIGHTS_MISAPPLIED, message, evidence, cured, ZERO_WEIGHT.remedy)


def absolute_threshold(facts: Facts) -> Iterator[Cause]:
    """f(sX, C/s²) = f(X, C), and its multipliers are α/s²."""
    supported = [trial for trial in facts.open if trial.expected and trial.posed.reference.alpha.any()]
    smallest = {trial: _multipliers(trial)[0] for trial in supported}
    tiny = [trial for trial in supported if smallest[trial] < thresholds.TINY_ALPHA]
    cut = [trial for trial in supported if _is_cut_off(trial)]
    small = sorted((trial for trial in supported if trial in tiny or trial in cut), key=smallest.__getitem__)

    def in_other_units(trial: Trial) -> Twin | None:
        by_smallest, by_largest = (2.0 ** round(np.log2(_multipliers(trial)[end]) / 2) for end in (0, -1))
        return twins.rescaled(trial, by_smallest if trial in cut and by_largest > 0.1 else by_largest)

    if facts.examiner is None:
        shown = [trial for trial in cut if trial in tiny]
        sign = "f is the optimum with its smallest multipliers set to 0."
    else:
        tried = [trial for trial in small if trial in cut or _may_have_lost_alpha(facts, trial)]
        shown = [t for t in tried[: 2 * thresholds.TRIES] if _is_cured(facts, t, in_other_units(t))]
        sign = "It passes the same problem in units that make α about 1: X times s, and C over s²."
    if shown:
        message = "Your solver loses multipliers that are small in absolute terms."
        size = f"On {named(shown)} the smallest optimal α is {typical(map(smallest.__getitem__, shown))}."
        yield cause(catalogue.ABSOLUTE_THRESHOLD, message, (size, sign), small)


def stateful(facts: Facts) -> Iterator[Cause]:
    """State that outlives the instance: the same fit gives one answer after A, and another after B."""
    for trial in _far_off(facts)[:1]:
        assert facts.examiner is not None
        runs = [_after(trial, facts.examiner, is_other=is_other) for is_other in (True, False, True, False)]
        change, *repeats = (Pair(runs[i], runs[j]).change for i, j in ((0, 1), (0, 2), (1, 3)))
        if change > thresholds.FAR and max(repeats) < thresholds.REPEATED:
            message = "The answer depends on which problem the process solved before."
            evidence = f"On {trial.id} it moves by {change:.3g}, the same in two attempts."
            yield cause(catalogue.STATEFUL, message, evidence, facts.open, REFIT.remedy)


def c_ignored(facts: Facts) -> Iterator[Cause]:
    far = [trial for trial in facts.well_scaled if trial.error and trial.error.value > thresholds.FAR]
    rescaled = far if catalogue.C_RESCALED in facts.faults else []
    shown = (rescaled or _far_off(facts))[: thresholds.TRIES]
    for trial in shown:
        if facts.examiner is None or not trial.posed.declaration.needs_C:
            return
        problem = trial.posed.given
        # A mild change comes first, since an extreme C can take a solver long.
        asked = (replace(problem, C=problem.C * k) for k in (0.25, 1e-3, 30))
        pairs = (run_twin(trial, Twin(asking={"problem": each}), facts.examiner) for each in asked)
        if not all(pair and pair.second.error and pair.change < thresholds.UNCHANGED for pair in pairs):
            return
        # One that never leaves its start ignores the labels as well.
        turned = run_twin(trial, Twin(asking={"problem": twins.other_data(problem)}), facts.examiner)
        if turned and turned.second.error and _has_the_same_g(turned):
            return
    if shown:
        evidence = f"On {named(shown)} it is the same at C/1000, C and 30·C."
        remedy = "Pass C on to the loss. If the solver has no C, declare it: --form hard-margin"
        message = "The answer does not depend on C."
        yield cause(catalogue.C_IGNORED, message, evidence, [*rescaled, *facts.open], remedy)


def _has_the_same_g(pair: Pair) -> bool:
    first, second = pair.first.scores, pair.second.scores
    return (pair.change if first is None or second is None else np.ptp(first - second)) < thresholds.UNCHANGED


def order_dependent(facts: Facts) -> Iterator[Cause]:
    breaches = []
    for trial in _far_off(facts)[: thresholds.TRIES]:
        assert facts.examiner is not None
        pair = run_twin(trial, ROW_ORDER.twin(trial), facts.examiner)
        is_much_of_the_error = pair is not None and pair.change > facts.error(trial) / 3
        if is_much_of_the_error and (found := breach(ROW_ORDER, trial, facts.examiner)):
            breaches.append(found)
    if len(breaches) < 2:
        return
    if is_most(rows_on_the_margin(trial) >= 2 for trial in _far_off(facts)):
        yield Cause(breaches[0], tuple(facts.open))
    else:  # no optimum under other weights, then
        message = (
            "Perhaps your solver stops short of the optimum: where it ends depends on the order of the rows."
        )
        yield guess(catalogue.NOT_CONVERGED, message, breaches[0].evidence, facts.measured, FIND_OUT)


def _is_cured(facts: Facts, trial: Trial, twin: Twin | None) -> bool:
    pair = run_twin(trial, twin, facts.examiner) if facts.examiner else None
    return bool(pair and pair.second.verdict.passed)


def _may_have_lost_alpha(facts: Facts, trial: Trial) -> bool:
    """A step size that suits ordinary units also fails here, but by diverging, and it has no α."""
    outcome, expected = trial.outcome, trial.expected
    if outcome.answer is None or expected is None:
        return outcome.ending != "timeout" and not any("overflow" in text for text in outcome.warnings)
    error = facts.error(trial)
    is_g_right = trial.scores is not None and np.ptp(trial.scores - expected.values) < error / 100
    is_clear = error > 3 * facts.tolerance and trial.verdict.converged is not False
    return bool(is_clear and (is_g_right or outcome.answer.alpha is not None))


def _far_off(facts: Facts) -> list[Trial]:
    """Ordinary cases that are clearly wrong, if the solver can be asked again and no cause is known."""
    far = [trial for trial in facts.ordinary if thresholds.FAR < facts.error(trial) < thresholds.DIVERGED]
    small = [trial for trial in far if 8 <= trial.posed.given.n <= 100]
    return small if facts.examiner and not facts.faults - {catalogue.FLIPPED} else []


def _multipliers(trial: Trial) -> list[float]:
    alpha = trial.posed.reference.alpha
    return sorted(set(alpha[alpha > 1e-14 * alpha.max()].tolist()))


def _is_cut_off(trial: Trial) -> bool:
    posed, expected = trial.posed, trial.expected
    if trial.scores is None or expected is None or trial.error is None or posed.problem.n > 200:
        return False
    before = trial.scores - expected.values
    for limit in [each for each in _multipliers(trial) if each < 0.1][:6]:
        lost = posed.reference.dual_coef * (posed.reference.alpha <= limit)
        after = before + posed.expansion(lost, expected.points)
        is_telling = limit < thresholds.TINY_ALPHA or np.ptp(trial.scores)
        if is_telling and np.ptp(after) < np.ptp(before) / thresholds.SHARP_DROP:
            return bool(np.abs(before - midrange(before)).max() > trial.error.value / 100)
    return False


def _after(trial: Trial, examiner: Examiner, *, is_other: bool) -> Trial:
    problem = trial.posed.given
    examiner.fit(replace(trial.request, problem=twins.other_data(problem) if is_other else problem))
    pair = run_twin(trial, Twin(), examiner)
    return pair.second if pair else trial
