"""The primal and the dual with an L1 term or a joint multiclass loss, each against the proof."""

from typing import Any

import cvxpy as cp
import numpy as np

from svm_oracle.engine.piecewise.reference import PiecewiseReference
from svm_oracle.formulations.blame import KnownOptimum, contradiction
from svm_oracle.formulations.clarabel import evaluate, run_clarabel
from svm_oracle.formulations.results import SOLUTION_DIGITS, VALUE_DIGITS, Solved, digits
from svm_oracle.formulations.study import Study, verdict
from svm_oracle.problem.arrays import Matrix, beside
from svm_oracle.problem.clock import tick
from svm_oracle.problem.problem import Problem

_ROUNDING = 1e-13  # of a long sum


def primal(p: Problem) -> Any:
    """v has a column for each output: w, and then b/B if there is an intercept."""
    X, rho = design(p), p.l1_share
    v = cp.Variable((X.shape[1], len(p.classes) if p.is_joint else 1), name="v")
    f, w = X @ v, v[: p.d] if p.intercept == "free" else v
    if p.is_joint:
        own = one_hot(p)
        violations = 1 - own + f - cp.sum(cp.multiply(own, f), axis=1, keepdims=True)
        xi = (
            cp.max(violations, axis=1, keepdims=True)
            if p.multiclass == "crammer-singer"
            else cp.pos(violations)
        )
    elif p.is_regression:
        xi = cp.pos(cp.abs(f - p.y[:, None]) - p.epsilon)
    else:
        xi = cp.pos(1 - cp.multiply(p.signs[:, None], f))
    penalty = (rho * cp.sum(cp.abs(w)) if rho else 0) + ((1 - rho) * cp.sum_squares(w) / 2 if rho < 1 else 0)
    return cp.Problem(cp.Minimize(penalty + p.C * cp.sum(p.weights @ (xi if p.loss == "hinge" else xi**2))))


def dual(p: Problem) -> Any:
    """α has a column for each class, for each side of the tube, or just one."""
    rho, u = p.l1_share, p.C * p.weights[:, None]
    alpha = cp.Variable((p.n, len(p.classes) if p.is_joint else 1 + p.is_regression), name="alpha")
    constraints, value = [alpha >= 0], cp.sum(alpha)
    if p.is_joint:
        own = one_hot(p)
        coef = cp.multiply(own, cp.sum(alpha, axis=1, keepdims=True)) - alpha
        constraints.append(alpha[own == 1] == 0)
    elif p.is_regression:
        coef = alpha[:, :1] - alpha[:, 1:]
        value = cp.sum(p.y @ coef) - p.epsilon * cp.sum(alpha)
    else:
        coef = cp.multiply(p.signs[:, None], alpha)
    if p.loss != "hinge":
        value -= cp.sum(cp.multiply(1 / (4 * u), alpha**2))
    else:
        constraints.append(
            (cp.sum(alpha, axis=1, keepdims=True) if p.multiclass == "crammer-singer" else alpha) <= u
        )
    z = design(p).T @ coef
    if p.intercept == "free":
        z, constraints = z[: p.d], [*constraints, z[p.d] == 0]
    if rho == 1:
        return cp.Problem(cp.Maximize(value), [*constraints, cp.abs(z) <= 1])
    excess = cp.pos(cp.abs(z) - rho) if rho else z
    return cp.Problem(cp.Maximize(value - cp.sum(excess**2) / (2 * (1 - rho))), constraints)


def design(p: Problem) -> Matrix:
    return p.X if p.intercept == "none" else beside(p.X, np.full((p.n, 1), p.constant_feature))


def one_hot(p: Problem) -> Any:
    return np.eye(len(p.classes))[p.class_indices]


def compare(study: Study, reference: PiecewiseReference) -> None:
    """The value of each program, and the primal's w where no other is optimal."""
    rows = np.flatnonzero(study.problem.weights)
    p, w = study.problem.of_rows(rows), np.atleast_2d(reference.w).T
    known = _known_optimum(p, reference, rows)
    size = max(known.value, known.doubt({}) / _ROUNDING**0.5)
    name = p.multiclass or p.penalty
    for side, build in {"primal": primal, "dual": dual}.items():
        tick(f"solving {name} {side}")
        program = build(p)
        attempt = run_clarabel(program)
        fault, value, in_value, in_w = contradiction(program, known, attempt.point), None, None, None
        if attempt.point:
            value = evaluate(program, attempt.point)[0]
            in_value = digits(abs(value - known.value) / (size or 1))
        if attempt.point and side == "primal" and reference.w_radius < np.inf:
            scale = max(float(np.linalg.norm(w)), reference.unit / float(abs(p.X).max() or 1) / 10)
            in_w = digits(float(np.linalg.norm(attempt.point["v"][: p.d] - w) / scale))
        is_close = (in_value or 0) >= VALUE_DIGITS and (in_w is None or in_w >= SOLUTION_DIGITS)
        outcome, evidence = verdict(fault, is_close, attempt)
        study.programs.append(
            Solved(
                f"{name} {side}", p.C, attempt.status, outcome, evidence, value, known.value, in_value, in_w
            )
        )
    if reference.w_radius == np.inf:
        study.skip("it is not proved unique, so only the values are compared", "w")


def _known_optimum(p: Problem, reference: PiecewiseReference, rows: Any) -> KnownOptimum:
    X, beta = abs(design(p)), reference.dual_coef[rows].reshape(p.n, -1)
    v = np.vstack([np.atleast_2d(reference.w).T, np.atleast_2d(reference.b) / (p.constant_feature or 1)])[
        : X.shape[1]
    ]
    sides = np.maximum(np.hstack([beta, -beta]), 0)
    alpha = sides if p.is_regression else reference.alpha[rows].reshape(p.n, -1)
    sizes = (X @ np.abs(v)).sum(axis=1) + (np.abs(p.y) + p.epsilon if p.is_regression else 1)  # of a piece
    price = 4 * (np.abs(v).sum() + alpha.shape[1] * sizes.sum())
    in_z = _ROUNDING * (X.T @ np.abs(beta)).max() + _ROUNDING * alpha.max()
    slopes = p.C * p.weights * (1 if p.loss == "hinge" else _ROUNDING * sizes) + alpha.max(axis=1)
    low, high = reference.objective_bounds
    doubt = _ROUNDING * (alpha.shape[1] * slopes @ sizes + float(high)) + price * in_z + float(high - low)
    doubt += v.size * in_z**2 / (1 - p.l1_share or 1)
    return KnownOptimum({"v": v, "alpha": alpha}, reference.objective, float(price), lambda _: float(doubt))
