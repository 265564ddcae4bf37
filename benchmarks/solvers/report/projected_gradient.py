"""Projected gradient ascent on the dual, with momentum. The constant 1 in the kernel stands for b."""

import numpy as np

import svm_oracle as so


@so.declare(intercept="penalized")
def fit(X, y, C, kernel="linear", gamma=1.0, degree=3, coef0=0.0, steps=3000, tolerance=1e-4):
    def augmented(U):
        if kernel == "poly":
            return np.power(coef0 + gamma * U.dot(X.T), degree) + 1
        if kernel == "linear":
            return U.dot(X.T) + 1
        raise NotImplementedError(kernel)

    H = y[:, None] * augmented(X) * y[None, :]
    rate = 1 / np.linalg.eigvalsh(H)[-1]
    multipliers = np.zeros_like(y)
    lookahead = multipliers
    t = 1.0
    for _ in range(steps):
        ascent = 1 - H.dot(lookahead)
        updated = (lookahead + rate * ascent).clip(0, C)
        move = updated - multipliers
        multipliers = updated
        if np.abs(updated - lookahead).max() < tolerance * rate:
            break
        if move.dot(updated - lookahead) < 0:
            t = 1.0
        t_next = (1 + np.sqrt(1 + 4 * t * t)) / 2
        lookahead = updated + (t - 1) / t_next * move
        t = t_next
    signed = multipliers * y
    return {"decision_function": lambda U: augmented(U).dot(signed)}
