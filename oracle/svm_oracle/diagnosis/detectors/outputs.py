"""Which of the disagreements within single answers are faults of their own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import catalogue
from svm_oracle.diagnosis.catalogue import FAULTS
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of, reported
from svm_oracle.grading.measure.error import score_error
from svm_oracle.grading.measure.outputs import allowance, disagreements, statements
from svm_oracle.grading.results import Diagnosis
from svm_oracle.grading.trial import Trial

WITHIN_AN_ANSWER = (catalogue.INCONSISTENT_OUTPUTS, catalogue.INFEASIBLE_DUAL)
UNSIGNED = "Return α itself, not yᵢαᵢ."
SUPPORT_INDICES = Diagnosis(
    code=catalogue.INCONSISTENT_OUTPUTS.code,
    message="Its support indices count only the rows of positive weight, so they name the wrong rows.",
    remedy="Map the indices back to the rows as they were given.",
)


def observed(trial: Trial) -> Iterator[Cause]:
    """What grading found by comparing runs. It says nothing of why f is wrong, so it closes no case."""
    for each in trial.verdict.diagnoses:
        if FAULTS[each.code] not in WITHIN_AN_ANSWER:
            yield Cause(each, (trial,), closes=False, is_observed=True)


def shows_a_wrong_f(trial: Trial) -> bool:
    answer = trial.outcome.answer
    is_unreadable = answer and answer.has_only_labels and answer.misnames_a_class
    return not (is_unreadable or _is_right_somewhere(trial))


def _is_right_somewhere(trial: Trial) -> bool:
    """Whether any one of its outputs states the optimal f."""
    expected, answer, tolerance = trial.expected, trial.outcome.answer, trial.verdict.tolerance
    if expected is None or answer is None or trial.error is None:
        return trial.verdict.passed
    is_contradicted = reported(trial, catalogue.INCONSISTENT_OUTPUTS)
    others = list(statements(trial.posed, answer, expected.queries))[1:] if is_contradicted else []
    return trial.error.least <= tolerance or any(
        score_error(expected, each.scores, allowance(expected, answer, each)).value <= tolerance
        for each in others
        if each.has_intercept
    )


def own_faults(facts: Facts, trial: Trial) -> Iterator[Cause]:
    """A cause that shows on ordinary cases acts on every case, even where f happens to come out right."""
    acting = {each.fault for each in facts.causes if {*each.cases} & {trial, *facts.well_scaled}}
    found = reported(trial, *WITHIN_AN_ANSWER)
    if not found or any(fault.changes_outputs for fault in acting):
        return
    if _is_misindexed(trial):
        found = [replace(SUPPORT_INDICES, evidence=("Counted in that way, they give its f.",))]
    elif _is_signed(trial):
        found = [replace(each, remedy=UNSIGNED) for each in reported(trial, catalogue.INFEASIBLE_DUAL)]
    elif facts.is_altered or any(fault.changes_alpha for fault in acting):
        found = _without_alpha(trial)
    for each in found:
        evidence = tuple(f"{trial.id}: {line}" if trial.id else line for line in each.evidence)
        yield Cause(replace(each, evidence=evidence), (trial,))


def _without_alpha(trial: Trial) -> list[Diagnosis]:
    expected, answer = trial.expected, trial.outcome.answer
    if expected is None or answer is None or trial.error is None:
        return []
    answer = replace(answer, alpha=None)
    stated = list(statements(trial.posed, answer, expected.queries))
    return list(disagreements(expected, answer, stated, trial.error.shift, trial.verdict.tolerance))


def _is_signed(trial: Trial) -> bool:
    alpha = alpha_of(trial)
    return alpha is not None and bool(alpha.min() < 0 <= (alpha * trial.posed.problem.directions).min())


def _is_misindexed(trial: Trial) -> bool:
    problem, expected = trial.posed.problem, trial.expected
    alpha = alpha_of(trial)
    if problem.weights.all() or expected is None or trial.scores is None or alpha is None:
        return False
    kept, coefficients = np.flatnonzero(problem.weights), np.zeros(problem.n)
    coefficients[kept] = (alpha * problem.directions)[: len(kept)]
    g = trial.posed.expansion(coefficients, expected.points)
    return bool(np.ptp(g - trial.scores) < 1e-6 * np.ptp(g))
