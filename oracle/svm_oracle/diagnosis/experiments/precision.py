"""Kernel values or data rounded to float32."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of, cause, named
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.measure.expected import expansion_size
from svm_oracle.grading.posing import pose
from svm_oracle.grading.question import Question
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem

SINGLE_ROUNDOFF = 2.0**-24
OFFSETS = (2**9, 2**11, 2**20)  # float32 holds x·z exactly at the first two, and x itself at the last
MOST_ROWS = 2000


def single_precision(facts: Facts) -> Iterator[Cause]:
    exposed = [trial for trial in facts.open if trial.error and _reach(trial) > trial.error.value / 10]
    if not exposed:
        return
    evidence = next(filter(None, map(_optimal_when_rounded, exposed[:8])), "") or _only_single_outputs(facts)
    if evidence or (facts.examiner and (evidence := _experiment(exposed[0], facts.examiner))):
        yield cause(
            catalogue.SINGLE_PRECISION,
            "Your solver rounds the kernel or the data to float32.",
            (evidence, f"That rounding is large enough to account for the error on {named(exposed)}."),
            exposed,
        )


def _reach(trial: Trial) -> float:
    """How far f can move when each of its terms is rounded to float32."""
    problem, expected = trial.posed.problem, trial.expected
    if expected is None:
        return 0.0
    sizes = expansion_size(trial.posed, np.abs(trial.posed.reference.dual_coef), problem.X)
    return float(np.max(SINGLE_ROUNDOFF * sizes / expected.units[: problem.n]))


def _optimal_when_rounded(trial: Trial) -> str:
    problem, alpha = trial.posed.problem, alpha_of(trial)
    if alpha is None or problem.n > MOST_ROWS or (problem.loss, problem.intercept) != ("hinge", "free"):
        return ""
    gram = problem.kernel_values(problem.X)
    true, rounded = (_violation(problem, K, alpha) for K in (gram, gram.astype(np.float32).astype(float)))
    is_mended = rounded <= min(true / thresholds.FAR_BETTER, thresholds.USUAL_NOISE)
    if not is_mended or true < thresholds.CLEAR_VIOLATION:
        return ""
    return (
        f"On {named([trial])} its α break the KKT conditions by {true:.2g}, but by {rounded:.2g} once the "
        "kernel values are rounded to float32."
    )


def _violation(problem: Problem, gram: Floats, alpha: Floats) -> float:
    """The largest by a pair of rows: what SMO stops on."""
    own = Multipliers(problem, alpha)
    intervals = own.offset_intervals(own.rho * gram @ (alpha * problem.directions))
    return max(0.0, *(low - high for low, high in intervals))


def _only_single_outputs(facts: Facts) -> str:
    """Scores that are merely printed or returned in float32 would not show in w or α."""
    answers = [trial.outcome.answer for trial in facts.trials if trial.outcome.answer]
    outputs = [each for answer in answers for each in (answer.w, answer.alpha) if each is not None]
    numbers = np.unique(np.concatenate([[], *outputs]))
    is_long = numbers.astype(np.float16) != numbers
    is_single = is_long.sum() >= 10 and (numbers.astype(np.float32) == numbers).all()
    return "Every number in its w and α is a float32." if is_single else ""


def _experiment(like: Trial, examiner: Examiner) -> str:
    """Two problems that are equally hard, but float32 holds only the first exactly."""

    def error(offset: float) -> float:
        X = offset + np.array([[0], [1.0 if offset % 1 == 0 else 1.0371]])
        try:
            question = Question.of(pose(Problem(X, [-1, 1], C=10), like.posed.declaration), 0)
        except (InputError, Undecided):
            tick()
            return np.nan
        found = examiner.ask(replace(question, seed=like.request.seed)).verdict.error
        return np.nan if found is None else found

    for offset in OFFSETS:
        if not (exact := error(offset)) < thresholds.STRICT:
            return ""
        rounded = max(error(offset + 0.3), error(offset + 0.77))
        if rounded > max(3 * thresholds.STRICT, 100 * exact):
            return (
                f"On two points at {offset} its error is {exact:.2g}. Moved by less than 1, to numbers that "
                f"float32 must round, they give {rounded:.2g}."
            )
    return ""
