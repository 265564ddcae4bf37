"""The five formulations, as a textbook states them."""

from collections.abc import Callable
from typing import Any

import cvxpy as cp

from svm_oracle.formulations.family_programs import FAMILY_PROGRAMS
from svm_oracle.formulations.setting import Setting
from svm_oracle.formulations.terms import dual_terms, model, penalized, total_loss


def max_margin(p: Setting) -> Any:
    """‖w‖ = 1 is not convex. ‖w‖ ≤ 1 is, and is tight exactly when the classes are separable."""
    w, b, f = model(p)
    r = cp.Variable(name="r")
    return cp.Problem(cp.Maximize(r), [cp.multiply(p.y, f) >= r, cp.norm(penalized(p, w, b)) <= 1])


def hard_margin(p: Setting) -> Any:
    w, b, f = model(p)
    return cp.Problem(cp.Minimize(cp.sum_squares(penalized(p, w, b)) / 2), [cp.multiply(p.y, f) >= 1])


def soft_margin(p: Setting) -> Any:
    w, b, f = model(p)
    xi = cp.Variable(len(p.y), name="xi")
    objective = cp.sum_squares(penalized(p, w, b)) / 2 + p.C * total_loss(p, xi)
    return cp.Problem(cp.Minimize(objective), [cp.multiply(p.y, f) >= 1 - xi, xi >= 0])


def hinge_loss(p: Setting) -> Any:
    w, b, f = model(p)
    hinge = cp.pos(1 - cp.multiply(p.y, f))
    return cp.Problem(cp.Minimize(cp.sum_squares(penalized(p, w, b)) / 2 + p.C * total_loss(p, hinge)))


def dual(p: Setting) -> Any:
    alpha = cp.Variable(len(p.y), name="alpha")
    penalty, constraints = dual_terms(p, alpha, cp.multiply(p.y, alpha))
    return cp.Problem(cp.Maximize(cp.sum(alpha) - penalty), constraints)


PROGRAMS: dict[str, Callable[[Setting], Any]] = {
    "max-margin": max_margin,
    "hard margin": hard_margin,
    "soft margin": soft_margin,
    "hinge loss": hinge_loss,
    "dual": dual,
    **FAMILY_PROGRAMS,
}
