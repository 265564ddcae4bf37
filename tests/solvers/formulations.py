"""Solvers that converge, but on another problem."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC, LinearSVC

from solvers import algorithms as use
from solvers.registry import faulty


@faulty("c-rescaled", constants={"c-rescaled": 0.37})
def svc_at_a_share_of_c(X, y, C, sample_weight, kernel="linear", gamma=1.0, degree=3, coef0=0.0):
    return SVC(C=0.37 * C, kernel=kernel, gamma=gamma, degree=degree, coef0=coef0).fit(X, y, sample_weight)


@faulty("c-rescaled", constants={"c-rescaled": 1}, says="C/n")
def mean_loss(X, y, C):
    return use.linear(X, y, C / len(y), use.projected_gradient)[:2]


@faulty("c-rescaled", constants={"c-rescaled": 0.5}, says="/(n·C)")
def c_taken_for_lambda(X, y, C):
    return use.kernelized(X, y, 1 / (2 * len(y) * C), use.gram, use.quadratic_program)


@faulty("c-rescaled", constants={"c-rescaled": 10})
def box_ten_times_too_wide(X, y, C):
    w, b, alpha = use.linear(X, y, 10 * C)
    return {"w": w, "b": b, "alpha": alpha}


@faulty("c-ignored", constants={"c-ignored": 1})
def c_left_at_its_default(X, y, C):
    return SVC(kernel="linear").fit(X, y)


@faulty("c-ignored")
def class_means(X, y, C):
    positive, negative = X[y > 0].mean(axis=0), X[y < 0].mean(axis=0)
    return positive - negative, (negative @ negative - positive @ positive) / 2


@faulty("penalized-intercept", constants={"penalized-intercept": 1})
def constant_feature(X, y, C):
    alpha = use.coordinate_descent(X @ X.T + 1, y, np.full(len(y), C), tolerance=1e-3, steps=2000)
    return X.T @ (alpha * y), alpha @ y


@faulty("penalized-intercept", constants={"penalized-intercept": 3})
def constant_added_to_the_kernel(X, y, C, kernel="linear", gamma=1.0):
    def kernel_of(Z):
        return use.gram(Z, X, kernel, gamma) + 9

    beta = y * use.quadratic_program(kernel_of(X), y, np.full(len(y), C), balanced=False)
    return {"decision_function": lambda Z: kernel_of(Z) @ beta}


@faulty("no-intercept")
def equality_forgotten(X, y, C):
    alpha = use.coordinate_descent(X @ X.T, y, np.full(len(y), C), steps=2000)
    return {"w": X.T @ (alpha * y), "b": 0.0, "alpha": alpha}


@faulty("squared-hinge")
def squared_slacks(X, y, C, sample_weight):
    return use.newton_squared_hinge(X, y, C * sample_weight)


@faulty("squared-hinge penalized-intercept", constants={"penalized-intercept": 1})
def linear_svc_as_a_textbook_svm(X, y, C):
    return LinearSVC(C=C).fit(X, y)


@faulty("squared-hinge c-rescaled", constants={"c-rescaled": 0.5})
def ridge_on_the_diagonal(X, y, C):
    alpha = use.smo(X @ X.T + np.eye(len(y)) / C, y, np.full(len(y), 1e12))
    w = X.T @ (alpha * y)
    return w, np.mean((y * (1 - alpha / C) - X @ w)[alpha > 0])


@faulty("penalized-intercept c-rescaled", constants={"penalized-intercept": 2, "c-rescaled": 1})
def mean_loss_with_a_constant_feature(X, y, C):
    alpha = use.quadratic_program(X @ X.T + 4, y, np.full(len(y), C / len(y)), balanced=False)
    return X.T @ (alpha * y), 4 * alpha @ y


@faulty("gamma-convention", constants={"gamma-convention": 0.5}, says="σ")
def gamma_taken_for_sigma(X, y, C, gamma):
    return use.kernelized(X, y, C, partial(use.gram, kernel="rbf", gamma=1 / (2 * gamma**2)))


@faulty("gamma-convention", says="/d")
def gamma_left_on_auto(X, y, C, kernel="linear", gamma=1.0, degree=3, coef0=0.0):
    return SVC(C=C, kernel=kernel, gamma="auto", degree=degree, coef0=coef0).fit(X, y)


@faulty("gamma-convention c-rescaled", constants={"gamma-convention": 2, "c-rescaled": 3})
def gamma_doubled_and_c_tripled(X, y, C, kernel="linear", gamma=1.0):
    return SVC(C=3 * C, kernel=kernel, gamma=2 * gamma).fit(X, y)


@faulty("wrong-kernel", says="unsquared")
def unsquared_distance(X, y, C, gamma):
    return use.kernelized(X, y, C, lambda A, B: np.exp(-gamma * cdist(A, B)), use.quadratic_program)


@faulty("wrong-kernel", says="coef0")
def coef0_not_passed_on(X, y, C, kernel="linear", gamma=1.0, degree=3, coef0=0.0):
    return SVC(C=C, kernel=kernel, gamma=gamma, degree=degree).fit(X, y)


@faulty("wrong-kernel", says="ignores")
def kernel_ignored(X, y, C, kernel="linear", gamma=1.0, degree=3, coef0=0.0):
    return use.kernelized(X, y, C, use.gram)


@faulty("wrong-kernel")
def cauchy_for_gauss(X, y, C, kernel="linear", gamma=1.0):
    def kernel_of(A, B):
        return 1 / (1 + gamma * cdist(A, B) ** 2) if kernel == "rbf" else use.gram(A, B, kernel)

    return use.kernelized(X, y, C, kernel_of)


@faulty("weights-ignored")
def weights_not_passed_on(X, y, C, sample_weight):
    return SVC(C=C, kernel="linear").fit(X, y)


@faulty("weights-ignored c-rescaled", constants={"c-rescaled": 2})
def weights_ignored_and_c_doubled(X, y, C, sample_weight):
    return use.linear(X, y, 2 * C)[:2]


@faulty("weights-misapplied", says="mean of 1")
def weights_normalized(X, y, C, sample_weight):
    return use.linear(X, y, C * sample_weight / sample_weight.mean(), use.quadratic_program)[:2]


@faulty("weights-misapplied", says="squares")
def weights_applied_twice(X, y, C, sample_weight):
    return use.kernelized(X, y, C * sample_weight * sample_weight, use.gram)


@faulty("weights-misapplied")
def rows_sorted_without_their_weights(X, y, C, sample_weight):
    order = np.argsort(y, kind="stable")
    return use.linear(X[order], y[order], C * sample_weight)[:2]


def _spreads(values):
    return np.where(values > 0, values, 1)


@faulty("features-rescaled", says="z-scores")
def standardized_in_secret(X, y, C):
    spreads = _spreads(X.std(axis=0))
    w, b, _ = use.linear(X / spreads, y, C)
    return w / spreads, b


@faulty("features-rescaled squared-hinge")
def min_max_and_squared_slacks(X, y, C):
    low, spreads = X.min(axis=0), _spreads(np.ptp(X, axis=0))
    w, b = use.newton_squared_hinge((X - low) / spreads, y, np.full(len(y), C))
    return {"decision_function": lambda Z: (Z - low) / spreads @ w + b}


@faulty("dropped-rows", says="first")
def header_skipped(X, y, C):
    return use.linear(X[1:], y[1:], C)[:2]


@faulty("dropped-rows c-rescaled", says="last", constants={"c-rescaled": 0.25})
def one_row_short_at_a_quarter_of_c(X, y, C):
    model = SVC(C=C / 4, kernel="linear").fit(X[:-1], y[:-1])
    return {"decision_function": model.decision_function}


@faulty("unknown wrong-intercept", says="all rows")
def least_squares_svm(X, y, C):
    system = np.block([[X @ X.T + np.eye(len(y)) / C, np.ones((len(y), 1))], [np.ones(len(y)), 0]])
    *beta, b = np.linalg.solve(system, np.append(y, 0))
    return X.T @ beta, b


@faulty("dropped-features")
def last_feature_lost(X, y, C):
    kept = X * (np.arange(X.shape[1]) < max(1, X.shape[1] - 1))
    return use.linear(kept, y, C)[:2]


@faulty("c-rescaled", constants={"c-rescaled": 1 / 3})
def multipliers_alone_at_a_third_of_c(X, y, C):
    return {"alpha": use.linear(X, y, C / 3)[2]}


@faulty("dropped-rows", says="repeated rows")
def repeated_rows_merged(X, y, C):
    _, kept = np.unique(np.column_stack([X, y]), axis=0, return_index=True)
    return use.linear(X[kept], y[kept], C)[:2]


@faulty("c-rescaled", constants={"c-rescaled": 1}, says="C/n")
def mean_loss_with_labels_alone(X, y, C):
    w, b, _ = use.linear(X, y, C / len(y))
    return {"predict": lambda Z: np.where(Z @ w + b > 0, 1, -1)}


@faulty("weights-misapplied")
def weights_rounded_up(X, y, C, sample_weight):
    return use.linear(X, y, C * np.ceil(sample_weight))[:2]
