"""The primal and the dual of the other models, scaled as LIBSVM scales them. The budget is CνΣs."""

from collections.abc import Callable
from typing import Any

import cvxpy as cp

from svm_oracle.formulations.setting import Setting
from svm_oracle.formulations.terms import double_sum, dual_terms, model, penalized, total_loss


def svr_primal(p: Setting) -> Any:
    objective, constraints = _tube(p, p.epsilon)
    return cp.Problem(cp.Minimize(objective), constraints)


def svr_dual(p: Setting) -> Any:
    alpha = cp.Variable((2, len(p.y)), name="alpha")  # α, then α*
    coef = alpha[0] - alpha[1]
    penalty, constraints = dual_terms(p, alpha, coef)
    return cp.Problem(cp.Maximize(p.y @ coef - p.epsilon * cp.sum(alpha) - penalty), constraints)


def nu_svr_primal(p: Setting) -> Any:
    epsilon = cp.Variable(name="epsilon")
    objective, constraints = _tube(p, epsilon)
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
    objective = cp.sum_squares(penalized(p, w, b)) / 2 - p.budget * rho + p.s @ xi
    return cp.Problem(cp.Minimize(objective), [cp.multiply(p.y, f) >= rho - xi, xi >= 0])


def nu_svc_dual(p: Setting) -> Any:
    alpha = cp.Variable(len(p.y), name="alpha")
    penalty, constraints = dual_terms(p, alpha, cp.multiply(p.y, alpha))
    return cp.Problem(cp.Maximize(-penalty), [*constraints, cp.sum(alpha) == p.budget])


def one_class_primal(p: Setting) -> Any:
    """The ρ of the textbook is −b."""
    w, b, f = model(p)
    xi = cp.Variable(len(p.y), name="xi")
    return cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + p.budget * b + p.s @ xi), [f >= -xi, xi >= 0])


def one_class_dual(p: Setting) -> Any:
    alpha = cp.Variable(len(p.y), name="alpha")
    constraints = [alpha >= 0, alpha <= p.s, cp.sum(alpha) == p.budget]
    return cp.Problem(cp.Maximize(-double_sum(p, alpha) / 2), constraints)


def _tube(p: Setting, epsilon: Any) -> tuple[Any, list[Any]]:
    w, b, f = model(p)
    xi = cp.Variable((2, len(p.y)), name="xi")  # ξ, then ξ*
    objective = cp.sum_squares(penalized(p, w, b)) / 2 + p.C * total_loss(p, xi)
    return objective, [p.y - f <= epsilon + xi[0], f - p.y <= epsilon + xi[1], xi >= 0]


FAMILY_PROGRAMS: dict[str, Callable[[Setting], Any]] = {
    "ε-SVR primal": svr_primal,
    "ε-SVR dual": svr_dual,
    "ν-SVR primal": nu_svr_primal,
    "ν-SVR dual": nu_svr_dual,
    "ν-SVC primal": nu_svc_primal,
    "ν-SVC dual": nu_svc_dual,
    "one-class primal": one_class_primal,
    "one-class dual": one_class_dual,
}
