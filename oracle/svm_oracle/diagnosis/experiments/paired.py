"""Faults that no altered problem describes, each shown by an experiment on the cases that are left."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.detectors.unexplained import stopping_short
from svm_oracle.diagnosis.facts import Cause, Facts, cause, named, typical
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.invariances.paired import Pair, breach, run_twin
from svm_oracle.grading.invariances.twins import (
    REFIT,
    ROW_ORDER,
    ZERO_WEIGHT,
    Twin,
    of_rows,
    other_data,
    rescaled,
)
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
            evidence = (
                f"On {trial.id} it moves by {change:.3g} when they are reversed, the same in two attempts."
            )
            yield cause(catalogue.BATCH_DEPENDENT, message, evidence, facts.open)


def _scores_in_order(facts: Facts, trial: Trial, order: Indices) -> Floats:
    assert facts.examiner is not None
    answer = facts.examiner.fit(replace(trial.request, queries=trial.request.queries[order])).answer
    return (
        np.full(len(order), np.nan)
        if answer is None or answer.scores is None
        else answer.scores[np.argsort(order)]
    )


def zero_weight(facts: Facts) -> Iterator[Cause]:
    def without_them(trial: Trial) -> Twin:
        return of_rows(trial.posed.given, np.flatnonzero(trial.posed.given.weights))

    weightless = [trial for trial in facts.open if not trial.posed.given.weights.all()]
    if cured := [
        trial for trial in weightless[: 2 * thresholds.TRIES] if _is_cured(facts, trial, without_them(trial))
    ]:
        evidence = f"On {named(cured)} it fails, and passes once the rows of weight 0 are deleted."
        message = "A row of weight 0 does not act as a deleted row."
        yield cause(catalogue.WEIGHTS_MISAPPLIED, message, evidence, cured, ZERO_WEIGHT.remedy)


def absolute_threshold(facts: Facts) -> Iterator[Cause]:
    """f(sX, C/s²) = f(X, C), and its multipliers are α/s²."""
    smallest = {
        trial: _multipliers(trial)[0]
        for trial in facts.open
        if trial.expected and trial.posed.reference.alpha.any()
    }
    cut = [trial for trial in smallest if _is_cut_off(trial)]
    small = sorted(
        (t for t in smallest if smallest[t] < thresholds.TINY_ALPHA or t in cut), key=smallest.__getitem__
    )
    if facts.examiner is None:
        shown = [trial for trial in cut if smallest[trial] < thresholds.TINY_ALPHA]
        evidence = "f is the optimum with its smallest multipliers set to 0."
    else:
        factors = {trial: 2.0 ** round(np.log2(_multipliers(trial)[-1]) / 2) for trial in small}
        factors |= {
            trial: 2.0 ** round(np.log2(smallest[trial]) / 2) for trial in cut if factors[trial] > 0.1
        }
        tried = [trial for trial in small if trial in cut or _may_have_lost_alpha(facts, trial)][
            : 2 * thresholds.TRIES
        ]
        shown = [trial for trial in tried if _is_cured(facts, trial, rescaled(trial, factors[trial]))]
        evidence = "It passes the same problem in units that make α about 1: X times s, and C over s²."
    if shown:
        yield cause(
            catalogue.ABSOLUTE_THRESHOLD,
            "Your solver loses multipliers that are small in absolute terms.",
            (
                f"On {named(shown)} the smallest optimal α is {typical(map(smallest.__getitem__, shown))}.",
                evidence,
            ),
            small,
        )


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
    shown = []
    rescaled_cases = [
        t
        for t in facts.well_scaled
        if t.error and t.error.value > thresholds.FAR and catalogue.C_RESCALED in facts.faults
    ]
    for trial in (rescaled_cases or _far_off(facts))[: thresholds.TRIES]:
        if facts.examiner is None or not trial.posed.declaration.needs_C:
            return
        problem = trial.posed.given
        # A mild change comes first, since an extreme C can take a solver long.
        asked = (replace(problem, C=problem.C * k) for k in (0.25, 1e-3, 30))
        pairs = (run_twin(trial, Twin(asking={"problem": each}), facts.examiner) for each in asked)
        if not all(pair and pair.second.error and pair.change < thresholds.UNCHANGED for pair in pairs):
            return
        shown.append(trial)
    if shown:
        evidence = f"On {named(shown)} it is the same at C/1000, C and 30·C."
        remedy = "Pass C on to the loss. If the solver has no C, declare it: --form hard-margin"
        yield cause(
            catalogue.C_IGNORED,
            "The answer does not depend on C.",
            evidence,
            [*rescaled_cases, *facts.open],
            remedy,
        )


def order_dependent(facts: Facts) -> Iterator[Cause]:
    def is_much_of_the_error(trial: Trial, examiner: Examiner) -> bool:
        pair = run_twin(trial, ROW_ORDER.twin(trial), examiner)
        return pair is not None and pair.change > facts.error(trial) / 3

    examiner, tried = facts.examiner, _far_off(facts)[: thresholds.TRIES]
    found = (
        breach(ROW_ORDER, trial, examiner)
        for trial in tried
        if examiner and is_much_of_the_error(trial, examiner)
    )
    if len(breaches := list(filter(None, found))) < 2:
        return
    far = [trial for trial in _far_off(facts) if _must_touch_the_margin(trial)]
    if len(adrift := [trial for trial in far if not _touches_the_margin(trial)]) > thresholds.MAJORITY * len(
        far
    ):
        yield stopping_short(
            facts,
            facts.measured,
            f"Where it stops depends on the order of the rows, and on {named(adrift)} it leaves no two rows "
            "on the margin, as an optimum would.",
        )
    else:
        yield Cause(breaches[0], tuple(facts.open))


def _must_touch_the_margin(trial: Trial) -> bool:
    problem = trial.posed.problem
    return problem.is_classification and problem.loss == "hinge" and trial.scores is not None


def _touches_the_margin(trial: Trial) -> bool:
    """Under any weights, the hinge's optimum seldom has fewer than two rows there."""
    problem = trial.posed.problem
    assert trial.scores is not None
    return bool(
        np.count_nonzero(np.abs(trial.scores[: problem.n] - problem.signs) < thresholds.ON_MARGIN) >= 2
    )


def _is_cured(facts: Facts, trial: Trial, twin: Twin | None) -> bool:
    pair = run_twin(trial, twin, facts.examiner) if facts.examiner else None
    return bool(pair and pair.second.verdict.passed)


def _may_have_lost_alpha(facts: Facts, trial: Trial) -> bool:
    """A step size that suits ordinary units also fails here, but by diverging, and it has no α."""
    outcome, expected = trial.outcome, trial.expected
    if outcome.answer is None or expected is None:
        return outcome.ending != "timeout" and not any("overflow" in text for text in outcome.warnings)
    is_g_right = (
        trial.scores is not None and np.ptp(trial.scores - expected.values) < facts.error(trial) / 100
    )
    is_clear = facts.error(trial) > 3 * facts.tolerance and trial.verdict.converged is not False
    return bool(is_clear and (is_g_right or outcome.answer.alpha is not None))


def _far_off(facts: Facts) -> list[Trial]:
    """Ordinary cases that are clearly wrong, if the solver can be asked again and no cause is known."""
    far = [
        t
        for t in facts.open
        if t in facts.well_scaled and t.error and thresholds.FAR < facts.error(t) < thresholds.DIVERGED
    ]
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
        if np.ptp(after) < np.ptp(before) / thresholds.SHARP_DROP and (
            limit < thresholds.TINY_ALPHA or np.ptp(trial.scores)
        ):
            return bool(np.abs(before - midrange(before)).max() > trial.error.value / 100)
    return False


def _after(trial: Trial, examiner: Examiner, *, is_other: bool) -> Trial:
    problem = trial.posed.given
    examiner.fit(replace(trial.request, problem=other_data(problem) if is_other else problem))
    pair = run_twin(trial, Twin(), examiner)
    return pair.second if pair else trial
