"""Dual coordinate descent, with b as the weight of a constant feature."""

import numpy as np

import svm_oracle as so


@so.declare(intercept="penalized")
def fit(X, y, C, sample_weight=None, eps=1e-4, max_iter=2000):
    n, d = X.shape
    data = np.hstack([X, np.ones((n, 1))])
    upper = np.full(n, C) if sample_weight is None else C * sample_weight
    diagonal = (data**2).sum(axis=1)
    alpha = np.zeros(n)
    w = np.zeros(d + 1)
    for _ in range(max_iter):
        gradient = y * (data @ w) - 1
        can_fall = (gradient > eps) & (alpha > 0)
        can_rise = (gradient < -eps) & (alpha < upper)
        active = np.flatnonzero(can_fall | can_rise)
        if len(active) == 0:
            break
        np.random.shuffle(active)
        for i in active:
            G = y[i] * w.dot(data[i]) - 1
            old = alpha[i]
            alpha[i] = min(max(old - G / diagonal[i], 0.0), upper[i])
            w += (alpha[i] - old) * y[i] * data[i]
    return w[:d], w[d]
