"""Epsilon-SVR by SMO on the 2n multipliers of the two sides of the tube."""

import numpy as np


class Regressor:
    def __init__(self, kernel, gamma):
        if kernel not in ("linear", "rbf"):
            raise NotImplementedError(kernel)
        self.kernel, self.gamma = kernel, gamma

    def similarity(self, A, B):
        inner = A @ B.T
        if self.kernel == "linear":
            return inner
        norms_a, norms_b = (A**2).sum(1), (B**2).sum(1)
        return np.exp(self.gamma * (2 * inner - norms_a[:, None] - norms_b[None, :]))

    def train(self, X, targets, C, epsilon, tol, max_iter):
        n = len(targets)
        K = self.similarity(X, X)
        beta = np.zeros(n)  # alpha - alpha*
        residual = targets.copy()
        for _ in range(max_iter):
            raising = np.where(beta < 0, residual + epsilon, residual - epsilon)
            lowering = np.where(beta > 0, residual - epsilon, residual + epsilon)
            raising[beta >= C] = -np.inf
            lowering[beta <= -C] = np.inf
            p, q = np.argmax(raising), np.argmin(lowering)
            violation = raising[p] - lowering[q]
            if violation <= tol:
                break
            top = 0.0 if beta[p] < 0 else C
            bottom = 0.0 if beta[q] > 0 else -C
            eta = max(K[p, p] + K[q, q] - 2 * K[p, q], 1e-12)
            delta = min(violation / eta, top - beta[p], beta[q] - bottom)
            beta[p] = min(beta[p] + delta, top)
            beta[q] = max(beta[q] - delta, bottom)
            residual -= delta * (K[p] - K[q])
        self.bias = (raising[p] + lowering[q]) / 2
        used = beta != 0
        self.vectors, self.beta = X[used], beta[used]

    def predict(self, X):
        return self.similarity(X, self.vectors) @ self.beta + self.bias


def fit(X, y, C, epsilon, kernel="linear", gamma=1.0, tol=1e-4, max_iter=10000):
    model = Regressor(kernel, gamma)
    model.train(X, y, C, epsilon, tol, max_iter)
    return {"predict": model.predict}
