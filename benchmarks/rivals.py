"""The approximate solvers, each from arrays to the objective of its answer, at default settings."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import cvxpy as cp
import numpy as np
from sklearn import svm
from sklearn.metrics.pairwise import rbf_kernel

from svm_oracle import Problem

# A rival does its timed work, then hands back a function that works out its objective off the clock.
Rival = Callable[[Problem], Callable[[], float]]


def primal(problem: Problem) -> cp.Problem:
    w, b, slack = cp.Variable(problem.d), cp.Variable(), cp.Variable(problem.n, nonneg=True)
    f, price, free = problem.X @ w + b, problem.C, 0
    if problem.is_regression:
        width = problem.epsilon if problem.task == "epsilon-svr" else cp.Variable(nonneg=True)
        rules = [f - problem.y <= width + slack, problem.y - f <= width + slack]
        free = 0 if problem.task == "epsilon-svr" else price * problem.nu * problem.n * width
    elif problem.task == "c-svc":
        rules = [cp.multiply(problem.signs, f) >= 1 - slack]
    else:
        rho, price = cp.Variable(), 1
        margins = problem.X @ w if problem.task == "one-class" else cp.multiply(problem.signs, f)
        rules, free = [margins >= rho - slack], -problem.nu * problem.n * rho
    return cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + price * cp.sum(slack) + free), rules)


def dual(problem: Problem, as_gram: bool = False) -> cp.Problem:
    alpha, share = cp.Variable(problem.n, nonneg=True), problem.nu * problem.n
    bound = problem.parameters.get("C", 1.0)
    rules, beta, mass, gain = [alpha <= bound], alpha, cp.sum(alpha), 0
    if problem.is_regression:
        beta = cp.Variable(problem.n)
        rules, gain = [*rules, beta <= alpha, -alpha <= beta], problem.y @ beta
        gain -= problem.parameters.get("epsilon", 0) * mass
    elif problem.is_classification:
        beta, gain = cp.multiply(problem.signs, alpha), mass if problem.task == "c-svc" else 0
    rules += [cp.sum(beta) == 0] * (problem.task != "one-class")
    rules += [mass == bound * share] * ("nu" in problem.parameters)
    if problem.kernel == "linear" and not as_gram:
        norm_squared = cp.sum_squares(problem.X.T @ beta)
    elif problem.is_classification:
        norm_squared = cp.quad_form(alpha, _gram(problem) * np.outer(problem.signs, problem.signs), True)
    else:
        norm_squared = cp.quad_form(beta, _gram(problem), assume_PSD=True)
    return cp.Problem(cp.Maximize(gain - norm_squared / 2), rules)


def formulations(problem: Problem) -> list[Callable[[Problem], cp.Problem]]:
    if problem.kernel != "linear":
        return [dual]
    return [partial(dual, as_gram=True), dual, primal] if problem.d > problem.n else [primal, dual]


def by_cvxpy(form: Callable[[Problem], cp.Problem], solver: str, **settings: Any) -> Rival:
    def solve(problem: Problem) -> Callable[[], float]:
        program = form(problem)
        try:
            with warnings.catch_warnings(action="ignore"):
                program.solve(solver=solver, **settings)
        except cp.SolverError:
            return lambda: math.nan
        return lambda: program.value if program.status == "optimal" else math.nan

    return solve


def libsvm(problem: Problem) -> Callable[[], float]:
    model = svm.SVC(C=problem.C, kernel=problem.kernel, gamma=problem.gamma, max_iter=10**6)
    with warnings.catch_warnings(action="ignore"):
        model.fit(_with_short_indices(problem.X), problem.signs)

    def objective() -> float:
        scores = model.decision_function(_with_short_indices(problem.X))
        norm_squared = (model.dual_coef_ @ (scores - model.intercept_)[model.support_])[0]
        return _hinge_objective(problem, norm_squared, scores)

    return objective


def liblinear(problem: Problem, loss: str = "hinge") -> Callable[[], float]:
    model = svm.LinearSVC(C=problem.C, loss=loss, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        model.fit(_with_short_indices(problem.X), problem.signs)
    w = model.coef_[0]
    return lambda: _hinge_objective(problem, w @ w, problem.X @ w + model.intercept_)


def _hinge_objective(problem: Problem, norm_squared: float, scores: Any) -> float:
    return float(norm_squared / 2 + problem.C * np.maximum(0, 1 - problem.signs * scores).sum())


def _gram(problem: Problem) -> Any:
    return rbf_kernel(problem.X, gamma=problem.gamma) if problem.kernel == "rbf" else _dense_gram(problem.X)


def _dense_gram(X: Any) -> Any:
    gram = X @ X.T
    return gram.toarray() if hasattr(gram, "toarray") else gram


def _with_short_indices(X: Any) -> Any:
    """scikit-learn refuses 64-bit sparse indices."""
    if hasattr(X, "indices"):
        return type(X)((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
    return X
