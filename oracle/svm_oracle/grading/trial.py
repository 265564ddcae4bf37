"""One answer to one problem, judged. `check` and `grade` both come through here."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.engine.reference import Reference
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.measure import outputs
from svm_oracle.grading.measure.consequence import at_the_rows
from svm_oracle.grading.measure.error import Error, Gaps, with_best_b
from svm_oracle.grading.measure.expected import Expected
from svm_oracle.grading.measure.margin import with_nearest_margin
from svm_oracle.grading.measure.measures import first_few, measures_of, solutions
from svm_oracle.grading.measure.nearest import against_nearest
from svm_oracle.grading.posing import Posed, in_words
from svm_oracle.grading.question import Question
from svm_oracle.grading.results import FAILURES, Diagnosis, Numbers, Status, Verdict, WorstPoint
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import Floats, dense

STATUSES: dict[str, Status] = {
    "unsupported": "unsupported",
    "raised": "crash",
    "crashed": "crash",
    "died": "crash",
    "broken": "crash",
    "timeout": "timeout",
    "starved": "undecided",
    "untried": "undecided",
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
    expected: Expected | None  # None where the data must be refused
    scores: Floats | None = None  # the candidate's f at the target's queries, in margin units
    error: Error | None = None  # None where there are neither scores nor labels
    subproblem: str = ""  # its name, where the candidate was fitted to more classes than these two

    @property
    def optimum(self) -> Reference:
        """Of many optimal solutions, the one that the answer was held to."""
        return (self.expected and self.expected.nearest) or self.posed.reference

    def amended(self, **changes: Any) -> "Trial":
        """With these fields of its verdict changed."""
        return replace(self, verdict=replace(self.verdict, **changes))

    def failed_by(self, *faults: Diagnosis) -> "Trial":
        """A failure that it has already keeps its status and its message."""
        trial = self.amended(diagnoses=(*self.verdict.diagnoses, *faults))
        is_new = faults and self.verdict.status not in FAILURES
        return trial.amended(status="fail", message=faults[0].message) if is_new else trial

    @property
    def fingerprint(self) -> Numbers:
        """f at the first, middle and last training row, then its least and largest value on all of them.

        Baselines store it, so that a later version can tell whether the answer has changed. Its definition
        is part of that format. No probe and no optimum enters it.
        """
        answer, problem = self.outcome.answer, self.posed.given
        found = answer.labels if answer and self.scores is None else self.scores
        if found is None or self.expected is None:
            return ()
        f = found[: problem.n * self.expected.width] - (
            np.median(problem.targets) if problem.is_regression else 0.0
        )
        return tuple(map(float, (f[0], f[len(f) // 2], f[-1], f.min(), f.max())))


def judge(question: Question, outcome: Outcome, level: Level, id: str = "") -> Trial:
    trial = _judged(question, outcome, level, id)
    if (
        trial.verdict.status == "undecided"
        and trial.error
        and (finer := question.sharpened(TOLERANCES[level]))
    ):
        return _judged(finer, outcome, level, id)
    return trial


def _judged(question: Question, outcome: Outcome, level: Level, id: str) -> Trial:
    posed, expected, request, answer = question.posed, question.expected, question.request, outcome.answer
    verdict = Verdict(
        status=STATUSES.get(outcome.ending, "fail"),
        level=level,
        message=outcome.message,
        problem=in_words(posed.given),
        objective=posed.declaration.objective(),
        proof=posed.reference.proof,
        diagnoses=(BROKEN_ADAPTER,) if outcome.ending == "broken" else (),
        converged=answer.converged if answer else None,
    )
    trial = Trial(id=id, posed=posed, request=request, outcome=outcome, verdict=verdict, expected=expected)
    if expected is None:
        return replace(trial, verdict=_refusal(verdict, outcome))
    if answer is None:
        return trial
    if answer.is_empty:
        return trial.amended(message=GAVE_UP)
    with np.errstate(all="ignore"):  # a wild answer may overflow, and is then simply far off
        return _measured(trial, expected.as_reported(), answer)


def _refusal(verdict: Verdict, outcome: Outcome) -> Verdict:
    if outcome.ending == "raised" or verdict.converged is False:
        return replace(verdict, status="pass", graded_on="refusal", message="")
    if outcome.ending in ("unsupported", "untried"):
        return verdict
    return replace(verdict, graded_on="refusal", message=f"{NOT_SEPARABLE} {outcome.message}".strip())


def _measured(trial: Trial, expected: Expected, answer: Answer) -> Trial:
    posed, tolerance = trial.posed, TOLERANCES[trial.verdict.level]
    stated = list(outputs.statements(posed, answer, expected.queries, tolerance / 20 * expected.units))
    if stated:
        found, note = stated[0].scores, ""
        allowance = outputs.allowance(expected, answer, stated[0])
        expected = with_nearest_margin(expected, found, allowance, any_b=not stated[0].has_intercept)
        if not stated[0].has_intercept:
            found, note = with_best_b(expected, found), NO_INTERCEPT
        gaps, radius = Gaps.of_scores(expected, found), stated[0].radius
    else:
        assert answer.labels is not None
        found, note = answer.labels, LABELS_ONLY
        gaps, radius = Gaps.of_labels(expected, found), 0.0
        allowance = outputs.allowance(expected, answer, None)
    expected, error = against_nearest(posed, expected, gaps, allowance, radius, tolerance)
    posed = replace(posed, reference=expected.nearest or posed.reference)
    query = error.worst // expected.width
    status = error.status(tolerance)
    g_of_alpha = next((each.scores - each.offset for each in stated if each.is_dual), None)
    measures = measures_of(posed, expected, answer, found, error.shift, g_of_alpha)
    faults = (
        *outputs.disagreements(expected, answer, stated, error.shift, tolerance),
        *outputs.dual_faults(measures, expected.task_type, tolerance, is_f_right=status == "pass"),
    )
    if faults and status != "fail":
        status, note = "fail", faults[0].message
    if status == "undecided":
        cause = NEARLY_FLAT if expected.flat_unit and not expected.is_flat else TOO_COARSE
        note = f"The error lies between {error.least:.2g} and {error.most:.2g}: {cause}"
    candidate, reference = solutions(posed, expected, answer, measures)
    verdict = replace(
        trial.verdict,
        status=status,
        error=error.value,
        least_error=error.least,
        message=note,
        notes=(outputs.ZERO_AS_LABEL,) * outputs.has_textbook_zeros(expected, answer, error.shift, tolerance),
        graded_on="scores" if stated else "labels",
        diagnoses=faults,
        consequences=(at_the_rows(posed, expected, found, error.shift),) if status == "fail" else (),
        measures=measures,
        candidate=candidate,
        reference=reference,
        worst=WorstPoint(
            row=query if query < expected.rows else None,
            x=first_few(dense(expected.queries[[query]])[0]),
            found=float(found[error.worst]) * (posed.unit if stated else 1),
            required=float(expected.values[error.worst] + error.shift) * posed.unit,
        ),
    )
    scores = found if stated else None
    return replace(trial, verdict=verdict, expected=expected, scores=scores, error=error)
