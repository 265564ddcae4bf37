"""Digits that are lost: to float32, or by cancellation in float64."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of, cause, guess, named
from svm_oracle.diagnosis.ruling_out import sample_of, violation
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.invariances.paired import run_twin
from svm_oracle.grading.invariances.twins import Twin
from svm_oracle.grading.measure.expected import expansion_size
from svm_oracle.grading.posing import pose
from svm_oracle.grading.question import Question
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem

SINGLE_ROUNDOFF = 2.0**-24
DOUBLE_ROUNDOFF = 2.0**-53
OFFSETS = (2**9, 2**11, 2**18)  # float32 holds x·z exactly at the first two, and x itself at the last
MOST_ROWS = 2000


def single_precision(facts: Facts) -> Iterator[Cause]:
    if rounded := [trial for trial in facts.measured[:8] if _predicts_from_rounded_data(trial)]:
        message = "Your solver rounds the data to float32 when it computes f."
        evidence = f"On {named(rounded)} the optimal α give its f once the rows and the queries are rounded."
        yield cause(catalogue.SINGLE_PRECISION, message, evidence, rounded)
    if not (exposed := [trial for trial in facts.measured if _reach(trial) > facts.error(trial) / 10]):
        return
    shown = _experiment(exposed[0], facts.examiner) if facts.examiner else None
    if shown is None:
        shown = next(filter(None, map(_optimal_when_rounded, exposed[:8])), "")
    if evidence := shown or _only_single_outputs(facts):
        yield cause(
            catalogue.SINGLE_PRECISION,
            "Your solver rounds the kernel or the data to float32.",
            (evidence, f"That rounding is large enough to account for the error on {named(exposed)}."),
            exposed,
        )


def cancellation(facts: Facts) -> Iterator[Cause]:
    """A distance or a curvature that is computed from products of the features is their small difference."""
    exposed = [trial for trial in facts.measured if _lost_share(trial) > thresholds.UNCHANGED]
    if not exposed:
        return
    loses = "loses digits on data far from the origin"
    lost = f"On {named(exposed)} rounding a product of two rows to float64 costs up to "
    lost += f"{max(map(_lost_share, exposed)):.1g} of the squared distances between them."
    if facts.examiner is None:
        if _lost_share(exposed[0]) > facts.error(exposed[0]) / 100:
            yield guess(catalogue.CANCELLATION, f"Perhaps your solver {loses}.", lost, exposed)
        return
    pairs = (run_twin(trial, _centered(trial), facts.examiner) for trial in exposed[: 2 * thresholds.TRIES])
    if cured := [pair.first for pair in pairs if pair and pair.second.verdict.passed]:
        evidence = f"It passes {named(cured)} once the features are centered.", lost
        yield cause(catalogue.CANCELLATION, f"Your solver {loses}.", evidence, cured)


def _lost_share(trial: Trial) -> float:
    """0 where moving the data would change the problem."""
    problem = trial.posed.problem
    has_free_b = problem.intercept == "free" and problem.task_type.has_y
    may_move = problem.kernel_type.is_radial or (problem.kernel_type.has_w and has_free_b)
    if sparse.issparse(problem.X) or not may_move:
        return 0.0
    squared_offset, variance = np.square(problem.X.mean(axis=0)).sum(), problem.X.var(axis=0).sum()
    return float(DOUBLE_ROUNDOFF * squared_offset / variance) if variance else 0.0


def _centered(trial: Trial) -> Twin:
    center = trial.posed.given.X.mean(axis=0)
    return Twin(replace(trial.posed.given, X=trial.posed.given.X - center), lambda X: X - center)


def _predicts_from_rounded_data(trial: Trial) -> bool:
    problem, expected, beta = trial.posed.problem, trial.expected, trial.posed.reference.dual_coef
    if trial.scores is None or expected is None or not problem.kernel_type.is_radial or problem.n > MOST_ROWS:
        return False
    at, before = sample_of(trial.scores), trial.scores - expected.values
    X, points = (each.astype(np.float32).astype(float) for each in (problem.X, expected.points[at]))
    after = trial.scores[at] - replace(problem, X=X).kernel_values(points) @ beta
    return bool(np.ptp(after) < np.ptp(before[at]) / thresholds.SHARP_DROP > thresholds.EXACT_FIT)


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
    if _reach(trial) * DOUBLE_ROUNDOFF / SINGLE_ROUNDOFF > (trial.verdict.error or 0) / 10:
        return ""  # float64 leaves as little of such a kernel
    gram, own = problem.kernel_values(problem.X), Multipliers(problem, alpha)
    true, rounded = (
        violation(own, K @ (alpha * problem.directions)) for K in (gram, gram.astype(np.float32))
    )
    is_mended = rounded <= min(true / thresholds.FAR_BETTER, thresholds.USUAL_NOISE)
    if not is_mended or true < thresholds.CLEAR_VIOLATION:
        return ""
    return (
        f"On {named([trial])} its α break the KKT conditions by {true:.2g}, but by {rounded:.2g} once the "
        "kernel values are rounded to float32."
    )


def _only_single_outputs(facts: Facts) -> str:
    """Scores that are merely printed or returned in float32 would not show in w or α."""
    answers = [trial.outcome.answer for trial in facts.trials if trial.outcome.answer]
    outputs = [each for answer in answers for each in (answer.w, answer.alpha) if each is not None]
    numbers = np.unique(np.concatenate([[], *outputs]))
    is_long = numbers.astype(np.float16) != numbers
    is_single = is_long.sum() >= 10 and (numbers.astype(np.float32) == numbers).all()
    return "Every number in its w and α is a float32." if is_single else ""


def _experiment(like: Trial, examiner: Examiner) -> str | None:
    """Two problems that are equally hard, but float32 holds only the first exactly.

    None where the solver misses that one too.
    """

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
            return None
        rounded = max(error(offset + 0.3), error(offset + 0.77))
        if rounded > max(3 * thresholds.STRICT, 100 * exact):
            return (
                f"On two points at {offset} its error is {exact:.2g}. Moved by less than 1, to numbers that "
                f"float32 must round, they give {rounded:.2g}."
            )
    return ""
