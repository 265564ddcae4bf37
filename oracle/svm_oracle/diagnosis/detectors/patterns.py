"""Faults that show in the shape of f, or in which kinds of case fail."""

from collections.abc import Iterator
from contextlib import suppress
from statistics import median

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.alterations.alteration import Alteration, Term, stating
from svm_oracle.diagnosis.detectors.coefficients import in_kernel_terms
from svm_oracle.diagnosis.facts import Cause, Facts, cause, named
from svm_oracle.diagnosis.observation import Observation
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.kernels import KERNELS
from svm_oracle.problem.work import Budget, Exhausted

UNBOUNDED = Alteration(catalogue.C_IGNORED, "C", "puts no upper bound on α", stating(C=np.inf))


def squashed_scores(facts: Facts) -> Iterator[Cause]:
    # With one feature, any line of the right slope's sign rises with f*.
    wrong = [trial for trial in facts.ordinary if trial.posed.problem.d > 1]
    shown = [] if facts.faults else list(filter(_is_squashed, wrong))
    if len(shown) >= max(thresholds.FEW_CASES, thresholds.MAJORITY * len(wrong)):
        yield cause(
            catalogue.SCORE_SCALE,
            "Your solver's scores are not f, but a function of it, such as a multiple or a probability.",
            f"On {named(shown)} they put the points in the order of f*, and on its sides of the boundary.",
            facts.measured,
            "Return f itself, with any running scale of w multiplied in. Give labels as predict.",
        )


def _is_squashed(trial: Trial) -> bool:
    if trial.scores is None or trial.expected is None or trial.error is None:
        return False
    order, noise = np.argsort(trial.expected.values), min(trial.error.value, 1) / thresholds.SHARP_DROP
    scores, values = trial.scores[order], trial.expected.values[order]
    lowest, highest = (values + shift for shift in trial.expected.shifts)
    middle = 0.5 if 0 <= scores.min() and scores.max() <= 1 else 0.0
    is_astray = np.where(scores > middle, highest < -noise, lowest > noise)
    stretch = max(1, np.ptp(scores) / np.ptp(values))
    return bool(np.max(np.maximum.accumulate(scores) - scores) <= noise * stretch and not is_astray.any())


def hard_margin(facts: Facts) -> Iterator[Cause]:
    """A search overlooks it where most cases are not separable, since their answers are then arbitrary."""
    if facts.faults or not (facts.examiner and facts.trials and facts.trials[0].posed.declaration.needs_C):
        return
    budget, separable = Budget(thresholds.SOLVES_TO_FOLLOW_UP), {}
    with suppress(Exhausted):
        for seen in filter(None, (Observation.of(trial, budget) for trial in facts.ordinary)):
            match = (
                seen.match((Term(UNBOUNDED),)) if seen.problem.is_classification and seen.freedom else None
            )
            if match and min(match.optimum.expected.values[: seen.problem.n] * seen.problem.signs) > 0.99:
                separable[seen.trial] = match.sign > 0 and match.g_error < facts.tolerance
    shown = [trial for trial in separable if separable[trial]]
    if len(shown) >= max(thresholds.FEW_CASES, thresholds.LARGE_MAJORITY * len(separable)):
        evidence = f"On {named(shown)}, which a smaller C should soften, it has the hard margin's w."
        yield cause(catalogue.C_IGNORED, f"Your solver {UNBOUNDED.words}.", evidence, facts.measured)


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
                f"Your solver computes f with another function than the stated {kernel} kernel.",
                f"On {named(outside)} no multipliers and no b give its f with the stated kernel.",
                (trial for trial in facts.open if trial.posed.given.kernel == kernel),
                "Compare its kernel with sklearn.metrics.pairwise_kernels, in prediction and in training.",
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
    return found[1] if (found := in_kernel_terms(trial)) else 0.0
