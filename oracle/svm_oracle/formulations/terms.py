"""The parts that the programs share. Each holds the variants: kernels, weights, losses and intercepts."""

import math
from typing import Any

import cvxpy as cp
import numpy as np

from svm_oracle.formulations.setting import Setting


def model(p: Setting) -> tuple[Any, Any, Any]:
    """The unknowns w and b, and f at each row."""
    w = cp.Variable(p.X.shape[1], name="w")
    b = 0.0 if p.intercept == "none" else cp.Variable(name="b")
    return w, b, p.X @ w + b


def penalized(p: Setting, w: Any, b: Any) -> Any:
    """A penalized intercept is the weight b/B of one more feature, the constant B."""
    return cp.hstack([w, b / p.B]) if p.intercept == "penalized" else w


def total_loss(p: Setting, xi: Any) -> Any:
    return cp.sum((xi if p.loss == "hinge" else cp.square(xi)) @ p.s)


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
    if p.intercept == "free":
        constraints.append(cp.sum(coef) == 0)
    elif p.intercept == "penalized":
        penalty += cp.square(p.B * cp.sum(coef)) / 2
    return penalty, constraints
