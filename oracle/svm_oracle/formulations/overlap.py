"""What becomes of the hard-margin programs when the classes are proved to overlap: Σλᵢyᵢxᵢ = 0."""

import math

import numpy as np

from svm_oracle.formulations.blame import KnownOptimum, contradiction
from svm_oracle.formulations.clarabel import Assignment, Attempt, evaluate, run_clarabel
from svm_oracle.formulations.programs import PROGRAMS
from svm_oracle.formulations.results import VALUE_DIGITS, Claim, Solved, digits
from svm_oracle.formulations.setting import Setting
from svm_oracle.formulations.study import verdict
from svm_oracle.formulations.theorems import proved_claim
from svm_oracle.problem.arrays import Floats


def max_margin_is_zero(p: Setting) -> Solved:
    """With ‖w‖ ≤ 1 the optimum is r = 0, as at w = 0."""

    def zero_digits(attempt: Attempt) -> float:
        return digits(abs(attempt.point["r"]) / p.reach) if attempt.point else 0.0

    program = PROGRAMS["max-margin"](p)
    attempt = run_clarabel(program, lambda each: zero_digits(each) >= VALUE_DIGITS)
    known = KnownOptimum(
        {"w": np.zeros(p.X.shape[1]), "b": 0.0, "r": 0.0}, 0.0, 1.0, lambda x: _f_doubt(p, x)
    )
    fault = contradiction(program, known, attempt.point)
    r, figure = (float(attempt.point["r"]), zero_digits(attempt)) if attempt.point else (None, None)
    outcome, evidence = verdict(fault, zero_digits(attempt) >= VALUE_DIGITS, attempt)
    return Solved("max-margin", p.C, attempt.status, outcome, evidence, r, 0.0, figure)


def hard_margin_is_infeasible(p: Setting) -> Solved:
    """Every (w, b) leaves some yᵢf(xᵢ) at 0 or below, which is a violation of 1 or more."""
    program = PROGRAMS["hard margin"](p)
    attempt = run_clarabel(program, lambda each: each.is_infeasible)
    fault = None
    if attempt.point and evaluate(program, attempt.point)[1] + _f_doubt(p, attempt.point) < 1 / 2:
        fault = "It admits a point, although the classes are proved to overlap."
    judged = verdict(fault, attempt.is_infeasible, attempt, "It is proved infeasible.")
    return Solved("hard margin", p.C, attempt.status, *judged)


def dual_is_unbounded(p: Setting, overlap: Floats) -> Solved:
    """Along α = tλ the dual is feasible and equal to Σα."""
    program = PROGRAMS["dual"](p)
    attempt = run_clarabel(program, lambda each: each.is_unbounded)
    fault = None
    if attempt.point:
        beyond = 2 * (abs(evaluate(program, attempt.point)[0]) + np.abs(attempt.point["alpha"]).sum())
        alpha = beyond * overlap
        (value, violation), mass = evaluate(program, {"alpha": alpha}), alpha.sum()
        if abs(value - mass) + violation > p.rounding * mass * (1 + mass * p.reach**2):
            fault = "It stops the ray along which the dual is proved to grow without bound."
    judged = verdict(fault, attempt.is_unbounded, attempt, "It is proved unbounded.")
    return Solved("dual", p.C, attempt.status, *judged)


def overlap_claim(p: Setting, overlap: Floats) -> Claim:
    length = float(np.linalg.norm(p.w_of(overlap))) / p.reach
    if p.problem.intercept == "none":
        return proved_claim("0 is a convex combination of the yᵢxᵢ", length)
    return proved_claim(
        "one point is a convex combination of each class", max(length, abs(float(overlap @ p.y)))
    )


def _f_doubt(p: Setting, point: Assignment) -> float:
    # Features that give K to a relative ε can be off by √ε themselves.
    relative = p.rounding if p.K is None else math.sqrt(p.rounding)
    return relative * float(p.reach * np.linalg.norm(point["w"]) + abs(point.get("b", 0.0)))
