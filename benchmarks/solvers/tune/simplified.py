"""Simplified SMO, with a random second multiplier, in plain loops."""

import random

import numpy as np


def fit(X, y, C, tol=1e-4, max_passes=500):  # noqa: C901
    m = len(y)
    K = np.dot(X, X.T).tolist()
    labels = y.tolist()
    alphas = [0.0] * m
    w = np.zeros(X.shape[1])
    tiny = 1e-9 * C
    for _ in range(max_passes):
        E = (np.dot(X, w) - y).tolist()
        num_changed = 0
        for i in range(m):
            if (alphas[i] > C - tiny) if labels[i] > 0 else (alphas[i] < tiny):
                continue
            partners = []
            for k in range(m):
                if E[k] - E[i] > tol and ((alphas[k] > tiny) if labels[k] > 0 else (alphas[k] < C - tiny)):
                    partners.append(k)
            if not partners:
                continue
            j = random.choice(partners)
            old_i, old_j = alphas[i], alphas[j]
            if labels[i] != labels[j]:
                low = max(0.0, old_j - old_i)
                high = min(C, C + old_j - old_i)
            else:
                low = max(0.0, old_i + old_j - C)
                high = min(C, old_i + old_j)
            eta = min(2.0 * K[i][j] - K[i][i] - K[j][j], -1e-12)
            alphas[j] -= labels[j] * (E[i] - E[j]) / eta
            if alphas[j] > high:
                alphas[j] = high
            elif alphas[j] < low:
                alphas[j] = low
            alphas[i] += labels[i] * labels[j] * (old_j - alphas[j])
            w += labels[i] * (alphas[i] - old_i) * X[i]
            w += labels[j] * (alphas[j] - old_j) * X[j]
            E = (np.dot(X, w) - y).tolist()
            num_changed += 1
        if num_changed == 0:
            break

    return w, intercept(X, labels, alphas, w, C, tiny)


def intercept(X, labels, alphas, w, C, tiny):
    b_low, b_high = -np.inf, np.inf
    for i in range(len(labels)):
        b_i = labels[i] - np.dot(w, X[i])
        if (alphas[i] < C - tiny) if labels[i] > 0 else (alphas[i] > tiny):
            b_low = max(b_low, b_i)
        if (alphas[i] > tiny) if labels[i] > 0 else (alphas[i] < C - tiny):
            b_high = min(b_high, b_i)
    return (b_low + b_high) / 2
