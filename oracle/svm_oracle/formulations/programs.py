"""Every formulation as a textbook states it, scaled as LIBSVM scales it. A ν model's budget is CνΣs."""

import math
from collections.abc import Callable
from typing import Any

import cvxpy as cp
import numpy as np

from svm_oracle.formulations.setting import Setting


def max_margin(p: Setting) -> Any:
    """‖w‖ = 1 is not convex. ‖w‖ ≤ 1 is, and is tight exactly when the classes are separable."""
    w, b, f = model(p)
    r = cp.Variable(name="r")
    return cp.Problem(cp.Maximize(r), [cp.multiply(p.y, f) >= r, cp.norm(penalized(p, w, b)) <= 1])


def hard_margin(p: Setting) -> Any:
    w, b, f = model(p)
    return cp.Problem(cp.Minimize(regularizer(p, w, b)), [cp.multiply(p.y, f) >= 1])


def soft_margin(p: Setting) -> Any:
    w, b, f = model(p)
    xi = cp.Variable(len(p.y), name="xi")
    objective = regularizer(p, w, b) + p.C * total_loss(p, xi)
    return cp.Problem(cp.Minimize(objective), [cp.multiply(p.y, f) >= 1 - xi, xi >= 0])


def hinge_loss(p: Setting) -> Any:
    w, b, f = model(p)
    hinge = cp.pos(1 - cp.multiply(p.y, f))
    return cp.Problem(cp.Minimize(regularizer(p, w, b) + p.C * total_loss(p, hinge)))


def dual(p: Setting) -> Any:
    alpha = cp.Variable(len(p.y), name="alpha")
    penalty, constraints = dual_terms(p, alpha, cp.multiply(p.y, alpha))
    return cp.Problem(cp.Maximize(cp.sum(alpha) - penalty), constraints)


def svr_primal(p: Setting) -> Any:
    objective, constraints = tube(p, p.problem.epsilon)
    return cp.Problem(cp.Minimize(objective), constraints)


def svr_dual(p: Setting) -> Any:
    alpha = cp.Variable((2, len(p.y)), name="alpha")  # α, then α*
    coef = alpha[0] - alpha[1]
    penalty, constraints = dual_terms(p, alpha, coef)
    return cp.Problem(cp.Maximize(p.y @ coef - p.problem.epsilon * cp.sum(alpha) - penalty), constraints)


def nu_svr_primal(p: Setting) -> Any:
    epsilon = cp.Variable(name="epsilon")
    objective, constraints = tube(p, epsilon)
    return cp.Problem(cp.Minimize(objective + p.budget * epsilon), constraints)


def nu_svr_dual(p: Setting) -> Any:
    alpha = cp.Variable((2, len(p.y)), name="alpha")
    coef = alpha[0] - alpha[1]
    penalty, constraints = dual_terms(p, alpha, coef)
    budget = cp.sum(alpha) == p.budget
    return cp.Problem(cp.Maximize(p.y @ coef - penalty), [*constraints, budget])


def nu_svc_primal(p: Setting) -> Any:
    w, b, f = model(p)
    rho, xi = cp.Variable(name="rho"), cp.Variable(len(p.y), name="xi")
    objective = regularizer(p, w, b) - p.budget * rho + p.s @ xi
    return cp.Problem(cp.Minimize(objective), [cp.multiply(p.y, f) >= rho - xi, xi >= 0])


def nu_svc_dual(p: Setting) -> Any:
    alpha = cp.Variable(len(p.y), name="alpha")
    penalty, constraints = dual_terms(p, alpha, cp.multiply(p.y, alpha))
    return cp.Problem(cp.Maximize(-penalty), [*constraints, cp.sum(alpha) == p.budget])


def one_class_primal(p: Setting) -> Any:
    """The ρ of the textbook is −b."""
    w, b, f = model(p)
    xi = cp.Variable(len(p.y), name="xi")
    return cp.Problem(cp.Minimize(regularizer(p, w, b) + p.budget * b + p.s @ xi), [f >= -xi, xi >= 0])


def one_class_dual(p: Setting) -> Any:
    alpha = cp.Variable(len(p.y), name="alpha")
    constraints = [alpha >= 0, alpha <= p.s, cp.sum(alpha) == p.budget]
    return cp.Problem(cp.Maximize(-double_sum(p, alpha) / 2), constraints)


# A task other than C-SVC has two programs, named after its title.
PROGRAMS: dict[str, Callable[[Setting], Any]] = {
    "max-margin": max_margin,
    "hard margin": hard_margin,
    "soft margin": soft_margin,
    "hinge loss": hinge_loss,
    "dual": dual,
    "ε-SVR primal": svr_primal,
    "ε-SVR dual": svr_dual,
    "ν-SVR primal": nu_svr_primal,
    "ν-SVR dual": nu_svr_dual,
    "ν-SVC primal": nu_svc_primal,
    "ν-SVC dual": nu_svc_dual,
    "one-class primal": one_class_primal,
    "one-class dual": one_class_dual,
}


# The shared terms hold the variants: kernels, weights, losses and intercepts.


def model(p: Setting) -> tuple[Any, Any, Any]:
    """The unknowns w and b, and f at each row."""
    w = cp.Variable(p.X.shape[1], name="w")
    b = 0.0 if p.problem.intercept == "none" else cp.Variable(name="b")
    return w, b, p.X @ w + b


def penalized(p: Setting, w: Any, b: Any) -> Any:
    """A penalized intercept is the weight b/B of one more feature, the constant B."""
    return cp.hstack([w, b / p.B]) if p.B else w


def regularizer(p: Setting, w: Any, b: Any) -> Any:
    return cp.sum_squares(penalized(p, w, b)) / 2


def total_loss(p: Setting, xi: Any) -> Any:
    return cp.sum((xi if p.loss == "hinge" else cp.square(xi)) @ p.s)


def tube(p: Setting, epsilon: Any) -> tuple[Any, list[Any]]:
    """The objective and the constraints of a regression."""
    w, b, f = model(p)
    xi = cp.Variable((2, len(p.y)), name="xi")  # ξ, then ξ*
    objective = regularizer(p, w, b) + p.C * total_loss(p, xi)
    return objective, [p.y - f <= epsilon + xi[0], f - p.y <= epsilon + xi[1], xi >= 0]


def double_sum(p: Setting, coef: Any) -> Any:
    """ΣΣ cᵢcⱼK(xᵢ, xⱼ). With the linear kernel it is ‖Σcᵢxᵢ‖², which needs no n × n matrix."""
    return cp.sum_squares(p.X.T @ coef) if p.K is None else cp.quad_form(coef, p.K, assume_PSD=True)


def dual_terms(p: Setting, alpha: Any, coef: Any) -> tuple[Any, list[Any]]:
    """What a dual subtracts from its linear part, and its constraints. `coef` is each row's part in f."""
    penalty, constraints = double_sum(p, coef) / 2, [alpha >= 0]
    if p.loss == "squared_hinge":
        penalty += cp.sum(cp.square(alpha) @ (1 / (4 * p.C * p.s)))
    elif math.isfinite(p.C):
        constraints.append(alpha <= np.broadcast_to(p.C * p.s, alpha.shape))
    if p.problem.intercept == "free":
        constraints.append(cp.sum(coef) == 0)
    elif p.B:
        penalty += cp.square(p.B * cp.sum(coef)) / 2
    return penalty, constraints
