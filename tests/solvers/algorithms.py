"""Textbook algorithms for min ½α'Qα − Σα over 0 ≤ α ≤ upper, where Q = yy' ∘ K, and what surrounds them."""

import clarabel
import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist


def gram(A, B, kernel="linear", gamma=1.0, degree=3, coef0=0.0):
    if kernel == "precomputed":
        return A
    if kernel == "rbf":
        return np.exp(-gamma * cdist(A, B, "sqeuclidean"))
    return A @ B.T if kernel == "linear" else (gamma * A @ B.T + coef0) ** degree


def smo(K, y, upper, tolerance=1e-6, steps=3000):
    """Sequential minimal optimization, with the second-order choice of a pair."""
    beta, wishes = np.zeros(len(y)), y.astype(float)
    low, high, diagonal = np.minimum(y * upper, 0), np.maximum(y * upper, 0), K.diagonal()
    for _ in range(steps):
        i = np.where(beta < high, wishes, -np.inf).argmax()
        gains = np.where(beta > low, wishes[i] - wishes, 0)
        if gains.max() < tolerance:
            break
        curvatures = np.maximum(diagonal[i] + diagonal - 2 * K[i], 1e-300)
        j = (np.maximum(gains, 0) / np.sqrt(curvatures)).argmax()
        step = min(gains[j] / curvatures[j], high[i] - beta[i], beta[j] - low[j])
        beta[i], beta[j] = min(beta[i] + step, high[i]), max(beta[j] - step, low[j])
        wishes -= step * (K[i] - K[j])
    return y * beta


def quadratic_program(K, y, upper, *, balanced=True):
    """By Clarabel's interior-point method, in units of the largest bound."""
    n, unit = len(y), upper.max()
    rows = sparse.csc_matrix(np.vstack([y[None, :][: int(balanced)], -np.eye(n), np.eye(n)]))
    limits = np.concatenate([np.zeros(balanced + n), upper / unit])
    cones = [clarabel.ZeroConeT(1)] * balanced + [clarabel.NonnegativeConeT(2 * n)]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.tol_gap_rel, settings.tol_gap_abs = False, 1e-11, 1e-11
    Q = sparse.csc_matrix(np.triu(unit * np.outer(y, y) * K))
    found = clarabel.DefaultSolver(Q, -np.ones(n), rows, limits, cones, settings).solve()
    return np.clip(unit * np.array(found.x), 0, upper)


def coordinate_descent(K, y, upper, tolerance=1e-4, steps=20_000):
    """Dual coordinate descent on the steepest coordinate. It has no equality, and so no free intercept."""
    Q, alpha, slopes = np.outer(y, y) * K, np.zeros(len(y)), np.ones(len(y))
    diagonal = np.maximum(Q.diagonal(), 1e-12)
    for _ in range(steps):
        moves = np.minimum(np.maximum(slopes / diagonal, -alpha), upper - alpha)
        i = np.abs(moves * diagonal).argmax()
        if abs(moves[i] * diagonal[i]) < tolerance:
            break
        alpha[i] += moves[i]
        slopes -= moves[i] * Q[i]
    return alpha


def projected_gradient(K, y, upper, tolerance=1e-5, steps=3000):
    """Accelerated, with restarts."""
    centering = np.eye(len(y)) - 1 / len(y)
    Q = np.outer(y, y) * (centering @ K @ centering)  # the same, where Σαy = 0
    rate, momentum = 1 / max(np.linalg.eigvalsh(Q)[-1], 1e-12), 0
    alpha = ahead = np.zeros(len(y))
    for _ in range(steps):
        following = _projected(ahead + rate * (1 - Q @ ahead), y, upper)
        if np.abs(following - ahead).max() < tolerance * rate:
            return following
        momentum = 0 if (ahead - following) @ (following - alpha) > 0 else momentum + 1
        alpha, ahead = following, following + momentum / (momentum + 3) * (following - alpha)
    return alpha


def _projected(point, y, upper):
    """Σ y·clip(point + t·y) is piecewise linear in t, and rises."""
    kinks = np.concatenate([-point * y, (upper - point) * y])
    order = np.argsort(kinks)
    slopes = np.cumsum(np.concatenate([y, -y])[order])[:-1]
    sums = np.append(0, np.cumsum(slopes * np.diff(kinks[order]))) - upper[y < 0].sum()
    return np.minimum(np.maximum(point + np.interp(0, sums, kinks[order]) * y, 0), upper)


def newton_squared_hinge(X, y, prices):
    """Newton's method with backtracking on the primal of the squared hinge. Returns w and b."""
    A, ridge = np.column_stack([X, np.ones(len(y))]), np.append(np.ones(X.shape[1]), 1e-12)

    def objective(theta):
        return ridge @ theta**2 / 2 + prices @ np.maximum(0, 1 - y * (A @ theta)) ** 2

    theta = np.zeros(A.shape[1])
    for _ in range(100):
        weighted = A.T * (2 * prices * (y * (A @ theta) < 1))
        step = np.linalg.solve(np.diag(ridge) + weighted @ A, weighted @ y) - theta
        while objective(theta + step) > objective(theta) and np.abs(step).max() > 1e-12:
            step /= 2
        theta = theta + step
        if np.abs(step).max() < 1e-10:
            break
    return theta[:-1], theta[-1]


def best_intercepts(g, y, prices):
    """The ends of the interval of b that minimizes the hinge loss: a weighted quantile."""
    order = np.argsort(y - g)
    balance = np.cumsum(prices[order]) - prices[y > 0].sum()
    slack = 1e-10 * prices.sum()
    return (y - g)[order][[np.argmax(balance >= -slack), np.argmax(balance > slack)]]


def linear(X, y, upper, algorithm=smo, **options):
    """w, b and α. The features are centered first, which costs nothing and keeps digits."""
    upper = np.broadcast_to(upper, y.shape).astype(float)
    centered = X - X.mean(axis=0)
    alpha = algorithm(centered @ centered.T, y, upper, **options)
    w = centered.T @ (alpha * y)
    return w, best_intercepts(X @ w, y, upper).mean(), alpha


def kernelized(X, y, upper, kernel_of, algorithm=smo):
    """The decision function, for kernel_of(A, B)."""
    upper, K = np.broadcast_to(upper, y.shape).astype(float), kernel_of(X, X)
    beta = y * algorithm(K, y, upper)
    b = best_intercepts(K @ beta, y, upper).mean()
    return {"decision_function": lambda Z: kernel_of(Z, X) @ beta + b}


class Estimator:
    """A from-scratch estimator with nothing wrong in it."""

    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.w, self.b = self.solve(self.read(X), np.where(y == self.classes_[1], 1.0, -1.0))
        return self

    def read(self, X):
        return np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=float)

    def solve(self, X, y):
        return linear(X, y, self.C)[:2]

    def decision_function(self, X):
        return self.read(X) @ self.w + self.b

    def predict(self, X):
        return self.classes_[(self.decision_function(X) > 0).astype(int)]
