"""Which of the disagreements within single answers are faults of their own."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis.scene import Finding, alpha_of
from svm_oracle.grading.measure.error import score_error
from svm_oracle.grading.measure.outputs import allowance, disagreements, statements
from svm_oracle.grading.results import Diagnosis
from svm_oracle.grading.trial import Trial

WITHIN_AN_ANSWER = {"inconsistent-outputs", "infeasible-dual"}
# With these, α or w belongs to another problem, and cannot be expected to suit the stated one.
CHANGES_ALPHA = {"wrong-kernel", "weights-misapplied", "absolute-threshold", "single-precision"}
CHANGES_ALL = {"features-rescaled", "batch-dependent", "stateful"}
UNSIGNED = "Return α itself, not yᵢαᵢ."
SUPPORT_INDICES = Diagnosis(
    code="inconsistent-outputs",
    message="Its support indices count only the rows of positive weight, so they name the wrong rows.",
    remedy="Map the indices back to the rows as they were given.",
)


def is_right_somewhere(trial: Trial) -> bool:
    """Whether any one of its outputs states the optimal f."""
    expected, answer, tolerance = trial.expected, trial.outcome.answer, trial.verdict.tolerance
    if expected is None or answer is None or trial.error is None:
        return trial.verdict.passed
    others = list(statements(trial.posed, answer, expected.queries))[1:] if trial.verdict.diagnoses else []
    errors = (
        score_error(expected, each.scores, allowance(expected, answer, each))
        for each in others
        if each.has_intercept
    )
    is_contradicted = any(each.code == "inconsistent-outputs" for each in trial.verdict.diagnoses)
    return trial.error.least <= tolerance or (
        is_contradicted and any(each.value <= tolerance for each in errors)
    )


def own_faults(trial: Trial, causes: Collection[str], *, is_altered: bool) -> Iterator[Finding]:
    """`causes` are the codes that may have acted on this answer."""
    found = [each for each in trial.verdict.diagnoses if each.code in WITHIN_AN_ANSWER]
    if not found or CHANGES_ALL & {*causes}:
        return
    if _is_misindexed(trial):
        found = [replace(SUPPORT_INDICES, evidence=("Counted in that way, they give its f.",))]
    elif _is_signed(trial):
        found = [replace(each, remedy=UNSIGNED) for each in found if each.code == "infeasible-dual"]
    elif is_altered or CHANGES_ALPHA & {*causes}:
        found = _without_alpha(trial)
    for each in found:
        evidence = tuple(f"{trial.id}: {line}" if trial.id else line for line in each.evidence)
        yield Finding(replace(each, evidence=evidence), (trial,))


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
    problem, expected, answer = trial.posed.problem, trial.expected, trial.outcome.answer
    if (
        problem.weights.all()
        or expected is None
        or trial.scores is None
        or not answer
        or answer.alpha is None
    ):
        return False
    kept, coefficients = np.flatnonzero(problem.weights), np.zeros(problem.n)
    coefficients[kept] = (answer.alpha * problem.directions)[: len(kept)]
    g = trial.posed.expansion(coefficients, expected.points)
    return bool(np.ptp(g - trial.scores) < 1e-6 * np.ptp(g))
