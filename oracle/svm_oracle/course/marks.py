"""What one answer earns. Every output is judged alone and the best counts, so hiding one never helps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.candidates.interface import Outcome
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.measure import outputs
from svm_oracle.grading.question import Question
from svm_oracle.grading.results import Status
from svm_oracle.grading.trial import Trial, judge
from svm_oracle.problem.answer import Answer


@dataclass(frozen=True)
class Mark:
    """Each is pass, fail or undecided. The right f has the right boundary."""

    boundary: Status
    f: Status


def mark(trial: Trial, question: Question, examiner: Examiner) -> Mark:
    answer, level = trial.outcome.answer, examiner.level
    if answer is None or trial.error is None:
        status: Status = "undecided" if trial.verdict.status == "undecided" else "fail"
        return Mark(status, status)
    as_graded = trial.error.status(TOLERANCES[level])
    if answer.has_only_labels:
        return Mark(as_graded, "fail")
    as_asked = replace(question, posed=trial.posed, expected=trial.expected)
    has_b = answer.scores is not None or outputs.intercept(trial.posed, answer) is not None
    f = "pass" if has_b and as_graded == "pass" else _best(_each_f(answer, as_asked), as_asked, level)
    problem = trial.posed.given
    if (
        f == "pass" or trial.subproblem or problem.is_joint or problem.is_regression
    ):  # no labels to hide behind
        return Mark(f, f)
    # The question that it would have been asked, had it given only labels.
    near = replace(question.for_labels(), seed=trial.request.seed)
    if answer.scores is not None or answer.labels is not None:
        answer = examiner.fit(near.request).answer
    boundary = _best(_each_labelling(answer, near) if answer else (), near, level)
    return Mark(f if boundary == "fail" else boundary, f)


def _each_f(answer: Answer, question: Question) -> Iterator[Answer]:
    """One without b is left out: it would be graded with the best b, which hides a wrong one."""
    if answer.scores is not None:
        yield Answer(scores=answer.scores)
    if (b := outputs.intercept(question.posed, answer)) is not None:
        alone = Answer(w=answer.w, b=b), Answer(alpha=answer.alpha, b=b)
        yield from (each for each in alone if not each.is_empty)


def _each_labelling(answer: Answer, question: Question) -> Iterator[Answer]:
    if answer.labels is not None:
        yield Answer(labels=answer.labels)
    for statement in outputs.statements(question.posed, answer, question.request.queries):
        if statement.has_intercept:
            yield Answer(labels=np.sign(statement.scores))


def _best(answers: Iterable[Answer], question: Question, level: Level) -> Status:
    errors = [judge(question, Outcome(ending="answered", answer=each), level).error for each in answers]
    statuses = {error.status(TOLERANCES[level]) for error in errors if error}
    return "pass" if "pass" in statuses else "undecided" if "undecided" in statuses else "fail"
