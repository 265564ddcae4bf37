"""Correct solvers that differ in every legitimate way."""

from functools import partial

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from solvers import algorithms as use
from svm_oracle import declare


def smo_with_every_output(X, y, C, sample_weight, kernel="linear", gamma=1.0, degree=3, coef0=0.0):
    K = use.gram(X, X, kernel, gamma, degree, coef0)
    alpha = use.smo(K, y, C * sample_weight)
    b = use.best_intercepts(K @ (alpha * y), y, C * sample_weight).mean()
    return {"alpha": alpha, "b": b, "w": X.T @ (alpha * y) if kernel == "linear" else None}


def interior_point_with_central_alpha(X, y, C, sample_weight):
    w, b, alpha = use.linear(X, y, C * sample_weight, use.quadratic_program)
    return {"w": w, "b": b, "alpha": alpha}


def lowest_intercept(X, y, C):
    w, _, _ = use.linear(X, y, C)
    return w, use.best_intercepts(X @ w, y, np.ones(len(y)))[0]


def highest_intercept(X, y, C):
    w, _, _ = use.linear(X, y, C, use.projected_gradient)
    return w, use.best_intercepts(X @ w, y, np.ones(len(y)))[1]


def rows_in_random_order(X, y, C):
    order = np.random.permutation(len(y))
    w, b, alpha = use.linear(X[order], y[order], C, tolerance=1e-3)
    return {"w": w, "b": b, "alpha": alpha[np.argsort(order)]}


def scores_only(X, y, C, kernel="linear", gamma=1.0, degree=3, coef0=0.0):
    kernel_of = partial(use.gram, kernel=kernel, gamma=gamma, degree=degree, coef0=coef0)
    return use.kernelized(X, y, C, kernel_of, use.quadratic_program)


def labels_only(X, y, C):
    w, b, _ = use.linear(X, y, C)
    return {"predict": lambda Z: np.where(Z @ w + b >= 0, 1, -1)}


@declare(loss="squared_hinge", parameter="1/nC")
def declared_mean_squared_hinge(X, y, strength):
    return use.newton_squared_hinge(X, y, np.full(len(y), 1 / (len(y) * strength)))


@declare(intercept="none")
def declared_no_intercept(X, y, C):
    return {"alpha": use.quadratic_program(X @ X.T, y, np.full(len(y), C), balanced=False)}


@declare(form="max-r")
def declared_max_r(X, y):
    w, b, _ = use.linear(X, y, 1e4)
    if np.min(y * (X @ w + b)) < 0.99:
        raise ValueError("not separable")
    return w / np.linalg.norm(w), b / np.linalg.norm(w)


CORRECT = {
    **{
        solver.__name__: solver
        for solver in (
            smo_with_every_output,
            interior_point_with_central_alpha,
            lowest_intercept,
            highest_intercept,
            rows_in_random_order,
            scores_only,
            labels_only,
            declared_mean_squared_hinge,
            declared_no_intercept,
            declared_max_r,
            use.Estimator,
        )
    },
    "svc": SVC(),
    "svc_after_a_scaler": make_pipeline(StandardScaler(), SVC(tol=1e-5)),
    "linear_svc": LinearSVC(tol=1e-8, max_iter=10**6, intercept_scaling=2),
}
