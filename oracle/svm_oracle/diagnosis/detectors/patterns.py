"""Faults that show in the shape of f, or in which kinds of case fail."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.facts import Cause, Facts, cause, named
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.kernels import KERNELS


def squashed_scores(facts: Facts) -> Iterator[Cause]:
    # With one feature, any line of the right slope's sign rises with f*.
    wrong = [trial for trial in facts.ordinary if trial.posed.problem.d > 1]
    shown = [] if facts.faults else list(filter(_is_squashed, wrong))
    if len(shown) >= max(thresholds.FEW_CASES, thresholds.MAJORITY * len(wrong)):
        yield cause(
            catalogue.SCORE_SCALE,
            "Your solver's scores are not f, but a function of it, such as its sign or a probability.",
            f"On {named(shown)} they put the points in the order of f*, and on its sides of the boundary.",
            facts.measured,
            "Return f itself from decision_function, and give labels as predict.",
        )


def _is_squashed(trial: Trial) -> bool:
    if trial.scores is None or trial.expected is None or trial.error is None:
        return False
    order, noise = np.argsort(trial.expected.values), min(trial.error.value, 1) / thresholds.SHARP_DROP
    scores, values = trial.scores[order], trial.expected.values[order]
    lowest, highest = (values + shift for shift in trial.expected.shifts)
    middle = 0.5 if 0 <= scores.min() and scores.max() <= 1 else 0.0
    is_astray = np.where(scores > middle, highest < -noise, lowest > noise)
    return bool(np.max(np.maximum.accumulate(scores) - scores) <= noise and not is_astray.any())


def other_weights(facts: Facts) -> Iterator[Cause]:
    if failed := _only_where(facts, [t for t in facts.well_scaled if t.posed.given.is_weighted]):
        yield cause(
            catalogue.WEIGHTS_MISAPPLIED,
            "The weights change the answer, but not as they should.",
            f"What is left wrong is in weighted cases only: {named(failed)}.",
            (trial for trial in facts.open if trial.posed.given.is_weighted),
            "Multiply the loss of row i by its weight, and keep the weights with their rows.",
        )


def other_kernel(facts: Facts) -> Iterator[Cause]:
    for kernel in (name for name, each in KERNELS.items() if each.parameters):
        failed = _only_where(facts, [t for t in facts.well_scaled if t.posed.given.kernel == kernel])
        outside = [trial for trial in failed if _distance_from_span(trial) > thresholds.OUTSIDE_SPAN]
        if len(outside) > len(failed) / 3:
            yield cause(
                catalogue.WRONG_KERNEL,
                f"Your solver's {kernel} kernel is another function than the stated one.",
                f"On {named(outside)} no multipliers and no b give its f with the stated kernel.",
                (trial for trial in facts.open if trial.posed.given.kernel == kernel),
                "Compare its kernel matrix with sklearn.metrics.pairwise_kernels on a few rows.",
            )


def _only_where(facts: Facts, kind: list[Trial]) -> list[Trial]:
    """Those of a kind that are far off, if half of them are and the plain linear cases are not."""
    failed = [trial for trial in kind if trial in facts.open and trial.error]
    linear = [trial for trial in facts.well_scaled if trial.posed.given.kernel_type.has_w]
    plain_fails = [trial in facts.open for trial in linear if not trial.posed.given.is_weighted]
    is_apart = len(plain_fails) >= 5 and sum(plain_fails) <= thresholds.STRAY_SHARE * len(plain_fails)
    is_most = len(failed) >= max(thresholds.FEW_CASES, sum(trial.error is not None for trial in kind) / 2)
    return failed if is_apart and is_most and median(map(facts.error, failed)) > thresholds.FAR else []


def _distance_from_span(trial: Trial) -> float:
    posed, expected = trial.posed, trial.expected
    if trial.scores is None or expected is None or posed.problem.n > 60:
        return 0.0
    columns = [posed.expansion(row, expected.points) for row in np.eye(posed.problem.n)]
    basis = np.column_stack([*columns, np.ones(len(trial.scores))])
    nearest = basis @ np.linalg.lstsq(basis, trial.scores, rcond=1e-10)[0]
    return float(np.abs(trial.scores - nearest).max() / max(1, np.abs(trial.scores).max()))
