"""One answer to one problem, judged. `check` and `grade` both come through here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.measure import outputs
from svm_oracle.grading.measure.error import Error, Target, label_error, score_error, with_best_b
from svm_oracle.grading.measure.margin import with_nearest_margin
from svm_oracle.grading.measure.measures import first_few, measures_of, solutions
from svm_oracle.grading.measure.probes import stacked
from svm_oracle.grading.measure.voting import ballot_faults
from svm_oracle.grading.plot import plot_of
from svm_oracle.grading.posing import Posed, in_words
from svm_oracle.grading.question import Question
from svm_oracle.grading.results import Diagnosis, Status, Verdict, WorstPoint
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import Floats, dense

Fit = Callable[[Request], Outcome]
STATUSES: dict[str, Status] = {
    "unsupported": "unsupported",
    "raised": "crash",
    "crashed": "crash",
    "died": "crash",
    "broken": "crash",
    "timeout": "timeout",
    "malformed": "fail",
}
LABELS_ONLY = (
    "Graded on labels alone, which is weaker: they show where the boundary lies, but not the margin."
)
GAVE_UP = "It reported no convergence and gave no model, but the data is separable."
NO_INTERCEPT = "The answer has no b, so it was graded with the best one."
NOT_SEPARABLE = (
    "The data is not separable, so a hard-margin solver must raise an error or report no convergence."
)
TOO_COARSE = "the proof, or the precision in which f can be stated, is too coarse to tell."
NEARLY_FLAT = "the optimal w is so close to 0 that rounding may decide it."
BROKEN_ADAPTER = Diagnosis(
    code="broken-adapter",
    message="The adapter broke the protocol. Those cases say nothing about the solver.",
    remedy="Mend the adapter as the message of each case says. docs/protocol.md has the rules.",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Trial:
    """A verdict, with all that it was drawn from. The diagnosis starts here."""

    id: str
    posed: Posed
    request: Request
    outcome: Outcome
    verdict: Verdict  # its diagnoses are those that show in this answer's own outputs
    target: Target | None  # None where the data must be refused
    scores: Floats | None = None  # the candidate's f at the target's queries, in margin units
    error: Error | None = None  # None where there are neither scores nor labels


def judge(question: Question, outcome: Outcome, level: Level, id: str = "") -> Trial:
    trial = _judged(question, outcome, level, id)
    if trial.verdict.status == "undecided" and (finer := question.sharpened(TOLERANCES[level])):
        return _judged(finer, outcome, level, id)
    return trial


def _judged(question: Question, outcome: Outcome, level: Level, id: str) -> Trial:
    posed, target, request, answer = question.posed, question.target, question.request, outcome.answer
    verdict = Verdict(
        status=STATUSES.get(outcome.ending, "fail"),
        level=level,
        message=outcome.message,
        problem=in_words(posed.given, posed.contest),
        objective=posed.declaration.objective(),
        proof=posed.reference.proof,
        diagnoses=(BROKEN_ADAPTER,) if outcome.ending == "broken" else (),
        converged=answer.converged if answer else None,
    )
    trial = Trial(id=id, posed=posed, request=request, outcome=outcome, verdict=verdict, target=target)
    if target is None:
        return replace(trial, verdict=_refusal(verdict, outcome))
    if answer is None:
        return trial
    if answer.is_empty:
        return replace(trial, verdict=replace(verdict, message=GAVE_UP))
    with np.errstate(all="ignore"):  # a wild answer may overflow, and is then simply far off
        return _measured(trial, target, answer)


def illustrated(trial: Trial, fit: Fit) -> Trial:
    """With a plot, if it did not pass. Scores or labels on a grid take one more fit."""
    target, answer, error = trial.target, trial.outcome.answer, trial.error
    if trial.verdict.passed or target is None or answer is None or error is None:
        return trial

    def evaluate(grid: Floats) -> Floats | None:
        if answer.scores is None and not answer.has_only_labels:
            stated = next(outputs.statements(trial.posed, answer, grid))
            return stated.scores if stated.has_intercept else None
        rows = target.rows
        again = fit(replace(trial.request, queries=stacked(target.queries[:rows], grid))).answer
        if again is None:
            return None
        found = again.labels if again.scores is None else again.scores / trial.posed.unit
        is_same_model = found is not None and np.allclose(found[:rows], shown[:rows], atol=1e-9)
        return found[rows:] if found is not None and is_same_model else None

    shown = np.asarray(answer.labels if trial.scores is None else trial.scores)
    with np.errstate(all="ignore"):
        plot = plot_of(trial.posed, target, shown, error, evaluate)
    return replace(trial, verdict=replace(trial.verdict, plot=plot))


def _refusal(verdict: Verdict, outcome: Outcome) -> Verdict:
    if outcome.ending == "raised" or verdict.converged is False:
        return replace(verdict, status="pass", graded_on="refusal", message="")
    if outcome.ending == "unsupported":
        return verdict
    return replace(verdict, graded_on="refusal", message=f"{NOT_SEPARABLE} {outcome.message}".strip())


def _measured(trial: Trial, target: Target, answer: Answer) -> Trial:
    posed, tolerance = trial.posed, TOLERANCES[trial.verdict.level]
    stated = list(outputs.statements(posed, answer, target.queries, tolerance / 20 * target.units()))
    if stated:
        found, note = stated[0].scores, ""
        target = with_nearest_margin(target, found, any_b=not stated[0].has_intercept)
        if not stated[0].has_intercept:
            found, note = with_best_b(target, found), NO_INTERCEPT
        error = score_error(target, found, outputs.allowance(target, answer, stated[0]), stated[0].radius)
    else:
        assert answer.labels is not None
        found, note = answer.labels, LABELS_ONLY
        error = label_error(target, found, outputs.allowance(target, answer, None))
    status = error.status(tolerance)
    measures = measures_of(posed, target, answer, found, error.shift)
    faults = (
        *outputs.disagreements(target, answer, stated, error.shift, tolerance),
        *outputs.dual_faults(measures, target.task, tolerance, is_f_right=status == "pass"),
        *(
            ballot_faults(answer.ballot, target, tolerance, is_f_right=status != "fail")
            if answer.ballot
            else ()
        ),
    )
    if faults and status != "fail":
        status, note = "fail", faults[0].message
    if status == "undecided":
        cause = NEARLY_FLAT if target.flat_unit and not target.is_flat else TOO_COARSE
        note = f"The error lies between {error.least:.2g} and {error.most:.2g}: {cause}"
    candidate, reference = solutions(posed, answer, measures)
    verdict = replace(
        trial.verdict,
        status=status,
        error=error.value,
        least_error=error.least,
        message=note,
        notes=(outputs.ZERO_AS_LABEL,) * outputs.has_textbook_zeros(target, answer, error.shift, tolerance),
        graded_on="scores" if stated else "labels",
        diagnoses=faults,
        measures=measures,
        candidate=candidate,
        reference=reference,
        worst=WorstPoint(
            row=error.worst if error.worst < target.rows else None,
            x=first_few(dense(target.queries[[error.worst]])[0]),
            found=float(found[error.worst]) * (posed.unit if stated else 1),
            required=float(target.values[error.worst] + error.shift) * posed.unit,
        ),
    )
    return replace(trial, verdict=verdict, target=target, scores=found if stated else None, error=error)
