"""Which of the disagreements within single answers are faults of their own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.catalogue import FAULTS
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of, named, reported
from svm_oracle.grading.measure.error import score_error
from svm_oracle.grading.measure.outputs import NO_CLASS, allowance, disagreements, statements
from svm_oracle.grading.results import Diagnosis
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.kkt import Multipliers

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


def infeasible_dual(facts: Facts) -> Iterator[Cause]:
    """Multipliers that left their constraints are reason enough for a wrong f."""
    found = [trial for trial in facts.measured if reported(trial, catalogue.INFEASIBLE_DUAL)]
    if len(found) > len(facts.measured) / 2 and not facts.is_altered:
        first = _broken_constraint(min(found, key=lambda trial: trial.posed.problem.n))
        evidence = (*first.evidence, f"α is infeasible on {named(found)}, where f is wrong too.")
        yield Cause(replace(first, evidence=evidence), tuple(found))


def _broken_constraint(trial: Trial) -> Diagnosis:
    """The one that is broken most, and by how much."""
    (found,), problem, alpha = (
        reported(trial, catalogue.INFEASIBLE_DUAL),
        trial.posed.problem,
        alpha_of(trial),
    )
    assert alpha is not None
    own = Multipliers(problem, alpha / trial.posed.unit)
    dual, where = own.dual, f"On {named([trial])}"
    outside = np.maximum(-own.variables, own.variables - dual.upper)
    total, wanted = own.rho * own.alpha @ problem.directions, float(sum(dual.totals))
    off_the_sum = abs(total - wanted) / (np.abs(own.variables).sum() or 1) if dual.totals else 0.0
    if outside[at := int(outside.argmax())] > off_the_sum * np.abs(own.variables).max():
        value, row = own.variables[at], dual.rows[at]
        side = "below 0" if value < 0 else f"above its bound of {dual.upper[at]:.6g}"
        message = f"alpha leaves its box, {'below 0' if value < 0 else 'above its upper bound'}."
        evidence = f"{where} the α of row {row} is {value:.6g}, which is {outside[at]:.3g} {side}."
    elif off_the_sum > trial.verdict.tolerance:
        name = "Σαᵢyᵢ" if problem.is_classification else "Σαᵢ"
        message = f"alpha breaks the equality of the dual, on {name}."
        evidence = f"{where} {name} is {total:.6g} and must be {wanted:.6g}."
    else:
        return found
    return replace(found, message=message, evidence=(evidence,))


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
    if trial in facts.wrong and _has_only_textbook_zeros(trial):
        found = [each for each in found if each.message != NO_CLASS]
    for each in found:
        evidence = tuple(f"{trial.id}: {line}" if trial.id else line for line in each.evidence)
        if each in reported(trial, catalogue.INFEASIBLE_DUAL):
            yield Cause(_broken_constraint(trial), (trial,))
        else:
            yield Cause(replace(each, evidence=evidence), (trial,))


def _without_alpha(trial: Trial) -> list[Diagnosis]:
    expected, answer = trial.expected, trial.outcome.answer
    if expected is None or answer is None or trial.error is None:
        return []
    answer = replace(answer, alpha=None)
    stated = list(statements(trial.posed, answer, expected.queries))
    return list(disagreements(expected, answer, stated, trial.error.shift, trial.verdict.tolerance))


def _has_only_textbook_zeros(trial: Trial) -> bool:
    """np.sign gives 0 on the solver's own boundary. That is no further fault, where the boundary is wrong."""
    answer = trial.outcome.answer
    if answer is None or answer.labels is None or trial.scores is None or answer.claims_scikit:
        return False
    is_zero = answer.labels == 0
    return bool(is_zero.any() and np.abs(trial.scores[is_zero]).max() < thresholds.REPEATED)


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
