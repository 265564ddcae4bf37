"""One answer to one problem, judged. `check` and `grade` both come through here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.grading import outputs
from svm_oracle.grading.error import Error, Target, label_error, midrange, score_error
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.margin import with_nearest_margin
from svm_oracle.grading.measures import first_few, measures_of, solutions
from svm_oracle.grading.plot import plot_of
from svm_oracle.grading.posing import Posed, in_words
from svm_oracle.grading.probes import stacked
from svm_oracle.grading.question import Question
from svm_oracle.grading.results import Diagnosis, Status, Verdict, WorstPoint
from svm_oracle.grading.voting import ballot_faults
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
    stated = list(outputs.statements(posed, answer, target.queries))
    if stated:
        found, note = stated[0].scores, ""
        target = with_nearest_margin(target, found, any_b=not stated[0].has_intercept)
        if not stated[0].has_intercept:
            found, note = found - midrange(found - target.values), NO_INTERCEPT
    else:
        assert answer.labels is not None
        found, note = answer.labels, LABELS_ONLY
    measure = score_error if stated else label_error
    own = outputs.allowance(target, stated[0] if stated else None)
    error = measure(target, found, own)
    if answer.rounding is not None:  # printed digits excuse an error, but not one far above the level
        modest = np.minimum(answer.rounding, tolerance * target.units(error.shift))
        most = measure(target, found, own + modest).most
        error = replace(measure(target, found, own + answer.rounding), most=most)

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
        note = (
            f"The error lies between {error.least:.2g} and {error.most:.2g}: the proof, or the precision in "
            "which f can be stated, is too coarse to tell."
        )
    candidate, reference = solutions(posed, answer, measures)
    verdict = replace(
        trial.verdict,
        status=status,
        error=error.value,
        message=note,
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
