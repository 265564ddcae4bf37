"""Faults of the kinds that public solvers and libraries have had."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from solvers import algorithms as use
from solvers.registry import faulty
from svm_oracle import declare


def pair_by_pair(X, y, C, sweeps, errors_of=lambda f, y: f - y):
    """SMO in sweeps over the rows, each with the one whose error is farthest from its own."""
    K, alpha = X @ X.T, np.zeros(len(y))
    for _ in range(sweeps):
        before = alpha.copy()
        for i in range(len(y)):
            errors = errors_of(K @ (alpha * y), y)
            j = np.abs(errors - errors[i]).argmax()
            rooms = np.sort([[-alpha[i], C - alpha[i]] * y[[i]], [alpha[j], alpha[j] - C] * y[[j]]])
            step = (errors[j] - errors[i]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-9)
            alpha[[i, j]] += np.clip(step, rooms[:, 0].max(), rooms[:, 1].min()) * y[[i, j]] * [1, -1]
        if np.abs(alpha - before).max() < 1e-5:
            break
    return {"alpha": alpha, "b": use.best_intercepts(K @ (alpha * y), y, np.ones(len(y))).mean()}


@faulty("stalled", says="more work changes nothing")
def one_partner_and_no_other(X, y, C, max_iter=20):
    found = pair_by_pair(X, y, C, max_iter)
    return X.T @ (found["alpha"] * y), found["b"]


@faulty("stalled", says="constant f")
def first_step_never_taken(X, y, C):
    return {"alpha": np.zeros(len(y)), "b": y.mean()}


@faulty("not-converged", says="still improving when max_iter stops it")
def few_steps_allowed(X, y, C, max_iter=5, tol=1e-9):
    return use.linear(X, y, C, steps=max_iter, tolerance=tol)[:2]


@faulty("not-converged", says="barely left its start")
def tiny_steps(X, y, C, epochs=10):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        pulls = C * y * (y * (X @ w + b) < 1)
        w, b = w + 1e-5 * (pulls @ X - w), b + 1e-5 * pulls.sum()
    return w, b


@faulty("not-converged penalized-intercept", says="when tol stops it")
def a_column_of_ones_and_a_loose_test(X, y, C, tol=0.7):
    A = np.column_stack([X, np.ones(len(y))])
    theta = A.T @ (y * use.coordinate_descent(A @ A.T, y, np.full(len(y), C), max(tol, 1e-4), steps=3000))
    return theta[:-1], theta[-1]


@faulty("score-scale")
@declare(parameter="1/nC", intercept="none")
def scores_without_the_running_scale(X, y, lam):
    """Pegasos keeps w as v / (λt), and here forgets the divisor."""
    v, steps = np.zeros(X.shape[1]), 1000
    for t in range(1, steps + 1):
        v += (y * (y * (X @ v) < lam * t)) @ X / len(y)
    return v, 0.0


@faulty("wrong-coefficients", says="labels are missing")
def labels_applied_twice(X, y, C, gamma):
    model = SVC(C=C, gamma=gamma).fit(X, y)
    beta = model.dual_coef_[0] * y[model.support_]
    return {"decision_function": lambda Z: rbf_kernel(Z, model.support_vectors_, gamma=gamma) @ beta}


@faulty("wrong-coefficients", says="wrong rows")
def support_vectors_sorted_apart_from_their_coefficients(X, y, C, gamma):
    model = SVC(C=C, gamma=gamma).fit(X, y)
    vectors, beta = X[np.sort(model.support_)], model.dual_coef_[0]
    return {"decision_function": lambda Z: rbf_kernel(Z, vectors, gamma=gamma) @ beta + model.intercept_[0]}


@faulty("wrong-coefficients", says="entries of w")
def features_counted_from_one(X, y, C):
    w, b, _ = use.linear(X, y, C)
    return np.append(w[1:], 0), b


@faulty("wrong-kernel", says="prediction uses another kernel")
def exponential_taken_twice_in_prediction(X, y, C, gamma):
    model = SVC(C=C, gamma=gamma).fit(X, y)
    vectors, beta = model.support_vectors_, model.dual_coef_[0]
    return {
        "decision_function": lambda Z: (
            np.exp(rbf_kernel(Z, vectors, gamma=gamma)) @ beta + model.intercept_[0]
        )
    }


@faulty("c-ignored", says="no upper bound")
def no_upper_bound(X, y, C):
    alpha = use.smo(X @ X.T, y, np.full(len(y), 1e12), steps=300)
    w = X.T @ (alpha * y)
    return w * (1 + 1e-5 * np.tanh(C)), np.mean((y - X @ w)[alpha > 0])  # C only disturbs its last digits


@faulty("wrong-intercept", says="only g is averaged")
def b_with_a_misplaced_bracket(X, y, C):
    w, _, alpha = use.linear(X, y, C)
    return w, y[alpha > 0].sum() - (X @ w)[alpha > 0].mean()


@faulty("wrong-intercept", says="lacks the sum over the other rows")
def b_from_the_diagonal(X, y, C):
    w, _, alpha = use.linear(X, y, C)
    return w, np.mean((y - alpha * y * (X**2).sum(axis=1))[alpha > 0])


@faulty("not-converged wrong-intercept", says="mean of y − g over all rows")
def errors_from_signs_and_b_from_all_rows(X, y, C):
    alpha = pair_by_pair(X, y, C, 5, lambda f, y: np.sign(f) - y)["alpha"]
    w = X.T @ (alpha * y)
    return w, np.mean(y - X @ w)


@faulty("cancellation", suite="all")
def products_of_raw_features(X, y, C):
    w = (X - X.mean(axis=0)).T @ (y * use.smo(X @ X.T, y, np.full(len(y), C)))
    return w, use.best_intercepts(X @ w, y, np.ones(len(y))).mean()
