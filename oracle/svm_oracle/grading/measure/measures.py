"""What is reported beside the error: objectives, the error in w, KKT residuals and changed predictions."""

from typing import Any

import numpy as np

from svm_oracle.grading.measure.consequence import at_the_rows
from svm_oracle.grading.measure.expected import HUGE, WEIGHT_SLACK, Expected
from svm_oracle.grading.measure.outputs import intercept
from svm_oracle.grading.posing import Posed
from svm_oracle.grading.results import AnswerSummary, Measures, Numbers
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.kkt import Multipliers, primal_value, relative, variant_value

SHOWN = 8


def measures_of(
    posed: Posed, expected: Expected, answer: Answer, scores: Floats, shift: float, g_of_alpha: Floats | None
) -> Measures:
    """`scores` are in margin units, or are labels where the answer has nothing else."""
    problem, reference = posed.problem, posed.reference
    rows = slice(problem.n)
    changed = at_the_rows(posed, expected, scores, shift).changed
    if answer.has_only_labels:
        return Measures(changed_predictions=changed)

    if problem.variant:
        return Measures(changed_predictions=changed, **_of_weights(posed, answer))

    found: dict[str, float] = {}
    w = None if answer.w is None else answer.w * posed.scaling.spread / posed.unit
    if w is not None and reference.w is not None and not expected.is_flat and not _has_many_scales(posed):
        found["w_error"] = relative(np.linalg.norm(w - reference.w), np.linalg.norm(reference.w))
    if problem.is_hard_margin:  # a soft margin's slacks make every answer feasible
        shortfalls = 1 - problem.signs * scores[rows]
        found["kkt_primal_feasibility"] = np.max(shortfalls, where=problem.weights > 0, initial=0)
    norm_squared = None if w is None else float(w @ w)
    enclosure = reference.enclosure
    lowest, highest = map(float, enclosure.objective) if enclosure else [reference.objective] * 2
    if answer.alpha is not None and g_of_alpha is not None:
        alpha = answer.alpha / posed.unit
        multipliers, coefficients = Multipliers(problem, alpha), alpha * problem.directions
        dual_norm_squared = float(coefficients @ g_of_alpha[rows])
        norm_squared = dual_norm_squared if w is None else norm_squared
        value = multipliers.value(dual_norm_squared)
        gap = min(max(value, lowest), highest) - value  # to the nearest that the optimum may be
        rounding = multipliers.rho**2 * np.abs(alpha) @ expected.dual_rounding[rows]
        if size := _dual_size(posed, expected, max(abs(lowest), abs(highest))):
            found["dual_suboptimality"] = np.sign(gap) * max(abs(gap) - rounding, 0) / size
        # Where the tube holds every point, the optimal α are 0, and noise must not be measured by itself.
        least_size = 0.0 if reference.alpha.any() else multipliers.dual.prices.max()
        found["kkt_dual_feasibility"] = multipliers.infeasibility(least_size)
        found["kkt_complementarity"] = multipliers.complementarity(scores[rows], least_size) / expected.unit
        if w is not None:
            length = np.linalg.norm(np.abs(alpha) @ abs(problem.X) if expected.is_flat else w)
            found["kkt_stationarity"] = relative(np.linalg.norm(w - problem.X.T @ coefficients), length)
    if norm_squared is not None and highest - lowest < abs(lowest + highest) and reference.alpha.any():
        b = (intercept(posed, answer) or 0.0) / posed.unit
        b += 0 if answer.w is None else np.sum(answer.w * posed.scaling.center) / posed.unit
        excess = primal_value(problem, norm_squared, b, scores[rows]) - reference.objective
        found["suboptimality"] = excess / abs(reference.objective)
    return Measures(changed_predictions=changed, **{name: bounded(value) for name, value in found.items()})


def _of_weights(posed: Posed, answer: Answer) -> dict[str, Any]:
    """For a variant. What every class has in common is no part of the error in w."""
    problem, reference, b = posed.problem, posed.reference, intercept(posed, answer)
    if answer.w is None or b is None or reference.w is None:
        return {}
    w, b = answer.w * posed.scaling.spread, b + np.sum(answer.w * posed.scaling.center, axis=-1)
    off, size = (
        float(np.linalg.norm(problem.pairs.T @ np.atleast_2d(each)))
        for each in (w - reference.w, reference.w)
    )
    found = {
        "w_error": (off, size),
        "suboptimality": (variant_value(problem, w, b) - reference.objective, reference.objective),
    }
    return {name: bounded(part / whole) for name, (part, whole) in found.items() if whole}


def solutions(
    posed: Posed, expected: Expected, answer: Answer, measures: Measures
) -> tuple[AnswerSummary, AnswerSummary]:
    """The candidate's and the optimal one, both in the candidate's own terms."""
    reference, scaling, unit = posed.reference, posed.scaling, posed.unit
    excess = measures.suboptimality
    objective = None if excess is None else bounded(reference.objective + abs(reference.objective) * excess)
    if posed.problem.is_joint:  # its w and b are not unique, and too many to show
        return AnswerSummary(objective=objective), AnswerSummary(objective=reference.objective)
    w = None if reference.w is None else reference.w / scaling.spread
    offset = 0.0 if w is None else float(np.sum(w * scaling.center))
    # An enclosure's own interval is a bound on b, and most of it is not optimal.
    has_interval = reference.proof == "exact" and not posed.problem.variant
    ends = reference.b_interval if has_interval else [reference.b + shift for shift in expected.shifts]
    low, high, b = (float(unit * (b - offset)) for b in (*ends, reference.b))
    return (
        AnswerSummary(w=None if answer.w is None else first_few(answer.w), b=answer.b, objective=objective),
        AnswerSummary(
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


def _has_many_scales(posed: Posed) -> bool:
    """Whether an interval of ρ is optimal for a ν-SVC, so that w/ρ is not unique."""
    is_divided = posed.problem.task_type.divides_by_rho
    return is_divided and bool(np.ptp(posed.reference.shift_ranges(WEIGHT_SLACK)) > 1e-9)


def _dual_size(posed: Posed, expected: Expected, objective: float) -> float:
    """What the dual value moves by when f moves by its unit. Outside C-SVC, the optimum may be far less."""
    reference = posed.reference
    if posed.problem.task_type.has_fixed_margin:
        return objective
    if not reference.alpha.any():  # the tube holds every point, and the optimum is 0
        return 0.0
    rho = reference.rho if posed.problem.task_type.divides_by_rho else None
    unit = max(expected.unit, expected.flat_unit) * (rho or 1)
    return max(objective, float(reference.alpha.sum()) * unit)
