"""What a verdict on a saved model rests on that nobody stated. Such a verdict is left undecided."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.formats.spelling import option_for
from svm_oracle.grading.measure.expected import SMALLEST_SCALE
from svm_oracle.grading.question import MOST_DENSE_ENTRIES
from svm_oracle.grading.results import Verdict
from svm_oracle.grading.saved.inference import class_bounds, shown_bound
from svm_oracle.problem.arrays import Floats, dense
from svm_oracle.problem.problem import Problem

FLAT = 100 * SMALLEST_SCALE  # scores that vary less, in the model's unit, are too near a constant


def doubted(
    saved: SavedModel,
    function: SavedFunction,
    problem: Problem,
    scores: Floats,
    stated: Collection[str],
    tolerance: float,
    verdict: Verdict,
) -> Verdict:
    inferred = [name for name in problem.parameters if name not in stated]
    has_stated_weights = "class_weight" in stated or "sample_weight" in stated
    may_weigh_classes = problem.is_classification and problem.task_type.has_C and not has_stated_weights
    unknown = inferred + ["class_weight"] * (may_weigh_classes and saved.has_known_trainer)
    unknown += [name for name in saved.objectives[0] if name not in stated]
    if function.coefficients is not None:
        shown = _shown_by_coefficients(saved.functions, function, problem, stated)
        is_untrained = not function.coefficients.any() or _is_flat(problem, scores)
    else:
        assert function.w is not None
        shown = set(unknown) if _is_worse_than_zero(problem, scores, tolerance) else set()
        is_untrained = (
            _is_flat(problem, scores)
            or len(np.flatnonzero(function.w)) <= len(inferred)  # each inferred value absorbs a weight
            or (not saved.has_known_trainer and _is_like_a_first_step(problem, scores))
        )
    defaults: dict[str, str] = (
        {} if problem.task_type.has_nu else {"loss": problem.loss, "intercept": problem.intercept}
    )
    defaults |= {"class_weight": "none"} if may_weigh_classes else {}
    unsaid = [f"{option_for(name)} {value}" for name, value in defaults.items() if name not in stated]
    if unsaid and not saved.has_known_trainer and not verdict.passed:
        note = f"Nothing states otherwise, so it was held to {' '.join(unsaid)}."
        verdict = replace(verdict, notes=(*verdict.notes, f"{note} Pass what it was trained with."))
    if verdict.passed and is_untrained and (names := inferred):
        reason = "It fits the inferred values, but so could an untrained model."
    elif verdict.status == "fail" and (names := [name for name in unknown if name not in shown]):
        reason = "It is not optimal for the inferred values, but may have been trained with others."
    else:
        return verdict
    options = (option_for(name) + ' ("none" if there were none)' * (name == "class_weight") for name in names)
    message = f"{reason} Say what it was trained with: pass {' and '.join(options)}."
    return replace(verdict, status="undecided", message=message, diagnoses=(), least_error=None)


def other_rows(function: SavedFunction, problem: Problem, unmatched: int) -> str:
    """Why the model seems to have been trained on other rows than these. Empty if it does not."""
    if unmatched:
        return (
            f"The data has no row for {unmatched:,} support vector{'s' * (unmatched > 1)}. "
            "Was the model trained on other rows, or on scaled ones?"
        )
    if function.w is None or not problem.task_type.has_y or problem.n * problem.d > MOST_DENSE_ENTRIES:
        return ""
    X, w = dense(problem.X), function.sign * np.pad(function.w, (0, problem.d))[: problem.d]
    low, width = X.min(axis=0), np.where(np.ptp(X, axis=0), np.ptp(X, axis=0), np.inf)

    def loss(center: Floats | float, spread: Floats | float) -> float:
        f = X @ (w / spread) - np.sum(center * w / spread) + function.sign * (function.b or 0)
        losses = np.abs(f - problem.y) if problem.is_regression else np.maximum(0, 1 - problem.signs * f)
        return float(problem.weights @ losses)

    losses = {
        "z-scores": loss(X.mean(axis=0), np.where(width < np.inf, X.std(axis=0), np.inf)),
        "features scaled to [0, 1]": loss(low, width),
        "features scaled to [−1, 1]": loss(low + np.ptp(X, axis=0) / 2, width / 2),
    }
    if losses[best := min(losses, key=losses.__getitem__)] < loss(0, 1) / 2:
        return (
            f"On {best} the model has under half the loss that it has on this data. Was it trained on those?"
        )
    return ""


def _shown_by_coefficients(
    functions: Sequence[SavedFunction], function: SavedFunction, problem: Problem, stated: Collection[str]
) -> set[str]:
    """The parameters that can have had no other value. ε is only ever estimated."""
    assert function.coefficients is not None
    sizes = np.abs(function.coefficients)
    if not problem.task_type.has_y:  # the sum of the coefficients never changes in training
        return {"nu"} if sizes.any() else set()
    if "sample_weight" in stated or not sizes.any():
        return set()
    if problem.is_regression or problem.task_type.has_nu:
        return {"C", "nu"} if shown_bound(sizes) else set()
    bounds = class_bounds(functions, lambda label: 1.0).values()
    if all(math.isclose(bound.size, sizes.max()) for bound in bounds):
        return {"C", "class_weight"}
    # Where C is stated, no class weights are inferred, so bounds that differ leave them open.
    return (
        {"C", "class_weight"} if "C" not in stated and all(bound.is_repeated for bound in bounds) else set()
    )


def _is_flat(problem: Problem, scores: Floats) -> bool:
    """A constant is the limit of the optimum as C falls, or as ε grows. One-class has neither."""
    unit = np.ptp(problem.y) / 2 if problem.is_regression else 1.0
    return problem.task_type.has_y and bool(np.ptp(scores) <= FLAT * unit)


def _is_like_a_first_step(problem: Problem, scores: Floats) -> bool:
    """With every row inside the margin, the optimum is C times the first gradient step from w = 0."""
    return problem.is_classification and bool((problem.signs * scores < 1).all())


def _is_worse_than_zero(problem: Problem, scores: Floats, tolerance: float) -> bool:
    """At any C and class weights the optimum loses no more than f = 0, so one class has a mean hinge ≤ 1."""
    if not problem.is_classification or problem.is_joint:
        return False
    slack = 2 * tolerance * max(1.0, np.abs(scores).max())  # more than a passing f may be off by
    excess = problem.weights * (np.maximum(0, 1 - slack - problem.signs * scores) - 1)
    return all(excess[problem.signs == sign].sum() > 0 for sign in (-1, 1))
