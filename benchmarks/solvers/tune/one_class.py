"""The one-class SVM with a Gaussian kernel: weight moves between two rows at a time."""

import numpy as np


def gaussian(A, B, gamma):
    difference = A[:, np.newaxis] - B
    return np.exp(-gamma * np.sum(difference * difference, axis=-1))


def fit(X, nu, gamma, tol=1e-5, max_iter=10000):
    n = X.shape[0]
    gram = gaussian(X, X, gamma)
    total = nu * n
    a = np.clip(total - np.arange(n), 0, 1)
    output = gram @ a
    iteration = 0
    while iteration < max_iter:
        receivers = np.flatnonzero(a < 1)
        donors = np.flatnonzero(a > 0)
        i = receivers[np.argmin(output[receivers])]
        j = donors[np.argmax(output[donors])]
        if output[j] - output[i] < tol:
            break
        distance = gram[i, i] - 2 * gram[i, j] + gram[j, j]
        amount = (output[j] - output[i]) / (distance + 1e-12)
        amount = min(amount, 1 - a[i], a[j])
        a[i] = a[i] + amount
        a[j] = a[j] - amount
        output = output + amount * (gram[:, i] - gram[:, j])
        iteration += 1
    inside = (a > 1e-9) & (a < 1 - 1e-9)
    rho = np.mean(output[inside]) if np.any(inside) else (output[i] + output[j]) / 2

    def score(points):
        return gaussian(points, X, gamma) @ a - rho

    return {"decision_function": score, "predict": lambda points: np.where(score(points) > 0, 1, -1)}
