"""Nesterov's accelerated gradient on the mean squared hinge, with restarts."""

import numpy as np

import svm_oracle as so


def gradients(w, b, X, y, lam):
    margins = y * (X @ w + b)
    slack = np.maximum(0, 1 - margins)
    pull = -2 * y * slack / len(y)
    dw = lam * w + X.T @ pull
    db = np.sum(pull)
    return dw, db


@so.declare(loss="squared_hinge", parameter="1/nC")
def fit(X, y, lam, n_iters=2000, tol=1e-6):
    center = X.mean(axis=0)
    X = X - center
    smoothness = lam + 2 * max(np.linalg.norm(X, 2) ** 2 / len(y), 1)
    lr = 1 / smoothness
    w, b = np.zeros(X.shape[1]), 0.0
    ahead_w, ahead_b = w, b
    age = 0
    for _ in range(n_iters):
        dw, db = gradients(ahead_w, ahead_b, X, y, lam)
        new_w = ahead_w - lr * dw
        new_b = ahead_b - lr * db
        uphill = dw @ (new_w - w) + db * (new_b - b) > 0
        age = 0 if uphill else age + 1
        momentum = age / (age + 3)
        ahead_w = new_w + momentum * (new_w - w)
        ahead_b = new_b + momentum * (new_b - b)
        w, b = new_w, new_b
        if np.sqrt(dw @ dw + db * db) < tol * min(lam, 1):
            break
    return w, b - center @ w
