"""What is reported beside the error: objectives, the error in w, KKT residuals and changed predictions."""

import numpy as np

from svm_oracle.grading.error import HUGE, Target
from svm_oracle.grading.outputs import intercept
from svm_oracle.grading.posing import Posed
from svm_oracle.grading.results import Measures, Numbers, Solution
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.problem import Problem

SHOWN = 8


def measures_of(posed: Posed, target: Target, answer: Answer, scores: Floats, shift: float) -> Measures:
    """`scores` are in margin units, or are labels where the answer has nothing else."""
    problem, reference = posed.problem, posed.reference
    rows = slice(problem.n)
    optimal = target.values[rows] + shift
    is_clear = np.abs(optimal) > target.radius[rows] + target.rounding[rows]
    changed = int(np.count_nonzero(is_clear & (optimal * scores[rows] <= 0)))
    if answer.has_only_labels:
        return Measures(changed_predictions=changed)

    margins = problem.signs * scores[rows]
    found: dict[str, float] = {}
    w = None if answer.w is None else answer.w * posed.scaling.spread / posed.unit
    if w is not None and reference.w is not None and not target.is_flat:
        found["w_error"] = _relative(np.linalg.norm(w - reference.w), np.linalg.norm(reference.w))
    if problem.is_hard_margin:  # a soft margin's slacks make every answer feasible
        found["kkt_primal_feasibility"] = np.max(1 - margins, where=problem.weights > 0, initial=0)
    norm_squared = None if w is None else float(w @ w)
    if answer.alpha is not None:
        alpha = answer.alpha / posed.unit
        coefficients = alpha * problem.signs
        dual_norm_squared = float(coefficients @ posed.expansion(coefficients, problem.X))
        norm_squared = dual_norm_squared if w is None else norm_squared
        gap = reference.objective - _dual_value(problem, alpha, dual_norm_squared)
        rounding = alpha @ target.dual_rounding[rows]
        found["dual_suboptimality"] = np.sign(gap) * max(abs(gap) - abs(rounding), 0) / reference.objective
        found["kkt_dual_feasibility"] = _infeasibility(problem, alpha)
        found["kkt_complementarity"] = _complementarity(problem, alpha, margins)
        if w is not None:
            size = np.abs(alpha) @ abs(problem.X) if target.is_flat else w
            found["kkt_stationarity"] = _relative(
                np.linalg.norm(w - problem.X.T @ coefficients), np.linalg.norm(size)
            )
    if norm_squared is not None:
        b = (intercept(posed, answer) or 0.0) / posed.unit
        b += 0 if answer.w is None else np.sum(answer.w * posed.scaling.center) / posed.unit
        found["suboptimality"] = _primal_value(problem, norm_squared, b, margins) / reference.objective - 1
    return Measures(changed_predictions=changed, **{name: bounded(value) for name, value in found.items()})


def solutions(posed: Posed, answer: Answer, measures: Measures) -> tuple[Solution, Solution]:
    """The candidate's and the optimal one, both in the candidate's own terms."""
    reference, scaling, unit = posed.reference, posed.scaling, posed.unit
    w = None if reference.w is None else reference.w / scaling.spread
    offset = 0.0 if w is None else float(np.sum(w * scaling.center))
    low, b, high = (
        unit * (b - offset) for b in (reference.b_interval[0], reference.b, reference.b_interval[1])
    )
    excess = measures.suboptimality
    objective = None if excess is None else bounded(reference.objective * (1 + excess))
    return (
        Solution(w=None if answer.w is None else first_few(answer.w), b=answer.b, objective=objective),
        Solution(
            w=None if w is None else first_few(w * unit),
            b=b,
            b_interval=(low, high),
            objective=reference.objective,
        ),
    )


def first_few(values: Floats) -> Numbers:
    return tuple(values[:SHOWN].tolist())


def bounded(value: float) -> float:
    return float(max(value, -HUGE)) if value < HUGE else HUGE


def _primal_value(problem: Problem, norm_squared: float, b: float, margins: Floats) -> float:
    if problem.intercept == "penalized":
        norm_squared += np.square(b / problem.intercept_scaling)
    if problem.is_hard_margin:
        return norm_squared / 2
    losses = np.maximum(0, 1 - margins) ** (2 if problem.loss == "squared_hinge" else 1)
    return float(norm_squared / 2 + problem.C * (problem.weights @ losses))


def _dual_value(problem: Problem, alpha: Floats, norm_squared: float) -> float:
    if problem.intercept == "penalized":
        norm_squared += float(np.square(problem.intercept_scaling * (alpha @ problem.signs)))
    return float(alpha.sum() - norm_squared / 2 - alpha @ _implied_slacks(problem, alpha) / 2)


def _implied_slacks(problem: Problem, alpha: Floats) -> Floats:
    """Under the squared hinge, stationarity in ξ says that ξᵢ = αᵢ / (2Csᵢ)."""
    if problem.loss != "squared_hinge" or problem.is_hard_margin:
        return np.zeros(problem.n)
    return np.where(problem.weights > 0, alpha / (2 * problem.C * problem.weights), 0.0)


def _upper_bounds(problem: Problem) -> Floats:
    is_boxed = problem.loss == "hinge" and not problem.is_hard_margin
    return problem.C * problem.weights if is_boxed else np.where(problem.weights > 0, np.inf, 0.0)


def _infeasibility(problem: Problem, alpha: Floats) -> float:
    """Outside the box, relative to the largest α; off the equality, relative to their sum."""
    sizes = np.abs(alpha)
    outside = _relative(np.maximum(-alpha, alpha - _upper_bounds(problem)).max(initial=0), sizes.max())
    unbalanced = (
        _relative(abs(float(alpha @ problem.signs)), sizes.sum()) if problem.intercept == "free" else 0.0
    )
    return max(outside, unbalanced)


def _complementarity(problem: Problem, alpha: Floats, margins: Floats) -> float:
    """The largest of αᵢ(yᵢf(xᵢ) − 1 + ξᵢ) and (Csᵢ − αᵢ)ξᵢ, in margin units."""
    beyond = margins - 1 + _implied_slacks(problem, alpha)
    largest = np.abs(alpha).max()
    room = np.clip(_upper_bounds(problem) - alpha, 0, largest)
    return _relative(np.maximum(np.abs(alpha) * beyond, -room * beyond).max(initial=0), largest)


def _relative(amount: float | np.floating, size: float | np.floating) -> float:
    return float(amount / size) if size else float(amount)
