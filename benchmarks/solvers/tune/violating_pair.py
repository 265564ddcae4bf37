"""SMO on the maximal violating pair, with the gradient of the dual kept up to date."""

import numpy as np


def make_kernel(name, gamma, degree, coef0):
    def linear(A, B):
        return A @ B.T

    def poly(A, B):
        return (gamma * (A @ B.T) + coef0) ** degree

    def rbf(A, B):
        squares = np.sum(A * A, axis=1)[:, None] + np.sum(B * B, axis=1) - 2 * A @ B.T
        return np.exp(-gamma * squares)

    if name == "precomputed":
        raise NotImplementedError("features only")
    return {"linear": linear, "poly": poly, "rbf": rbf}[name]


def fit(X, y, C, kernel="linear", gamma=1.0, degree=3, coef0=0.0, sample_weight=None, tol=1e-4, epochs=100):
    n = len(y)
    k = make_kernel(kernel, gamma, degree, coef0)
    Q = np.outer(y, y) * k(X, X)
    cap = C * (np.ones(n) if sample_weight is None else sample_weight)
    alpha = np.zeros(n)
    grad = -np.ones(n)
    positive = y > 0
    for _ in range(epochs * n):
        below, above = alpha < cap * (1 - 1e-12), alpha > cap * 1e-12
        score = -y * grad
        up = np.where(np.where(positive, below, above), score, -np.inf)
        down = np.where(np.where(positive, above, below), score, np.inf)
        i = up.argmax()
        j = down.argmin()
        gap = up[i] - down[j]
        if gap < tol:
            break
        curvature = Q[i, i] + Q[j, j] - 2 * y[i] * y[j] * Q[i, j]
        room_i = cap[i] - alpha[i] if positive[i] else alpha[i]
        room_j = alpha[j] if positive[j] else cap[j] - alpha[j]
        step = min(gap / max(curvature, 1e-12), room_i, room_j)
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
        grad += step * (y[i] * Q[i] - y[j] * Q[j])
    b = (up[i] + down[j]) / 2
    support = alpha > 0
    vectors, coef = X[support], (alpha * y)[support]

    def decision_function(Z):
        return k(Z, vectors) @ coef + b

    return {"alpha": alpha, "b": b, "decision_function": decision_function}
