"""Platt's SMO with an error cache, as a class."""

import numpy as np


class PlattSMO:
    def __init__(self, C=1.0, kernel="linear", gamma=1.0, tol=1e-4, max_sweeps=2000):
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.tol = tol
        self.max_sweeps = max_sweeps

    def gram(self, A, B):
        if self.kernel == "linear":
            return A @ B.T
        if self.kernel == "rbf":
            distances = ((A[:, None, :] - B[None, :, :]) ** 2).sum(axis=2)
            return np.exp(-self.gamma * distances)
        raise NotImplementedError(self.kernel)

    def non_bound(self):
        return np.flatnonzero((self.alpha > 0) & (self.alpha < self.C))

    def take_step(self, i1, i2):
        if i1 == i2:
            return False
        alph1, alph2 = self.alpha[i1], self.alpha[i2]
        y1, y2 = self.y[i1], self.y[i2]
        E1, E2 = self.errors[i1], self.errors[i2]
        s = y1 * y2
        if s < 0:
            L = max(0, alph2 - alph1)
            H = min(self.C, self.C + alph2 - alph1)
        else:
            L = max(0, alph2 + alph1 - self.C)
            H = min(self.C, alph2 + alph1)
        k11, k12, k22 = self.K[i1, i1], self.K[i1, i2], self.K[i2, i2]
        eta = max(k11 + k22 - 2 * k12, 1e-12)
        a2 = alph2 + y2 * (E1 - E2) / eta
        a2 = self.snapped(min(max(a2, L), H))
        if abs(a2 - alph2) < 1e-7 * (a2 + alph2 + 1e-7):
            return False
        a1 = self.snapped(alph1 + s * (alph2 - a2))
        t1 = y1 * (a1 - alph1)
        t2 = y2 * (a2 - alph2)
        b1 = self.b - E1 - t1 * k11 - t2 * k12
        b2 = self.b - E2 - t1 * k12 - t2 * k22
        if 0 < a1 < self.C:
            b = b1
        elif 0 < a2 < self.C:
            b = b2
        else:
            b = (b1 + b2) / 2
        self.errors += t1 * self.K[i1] + t2 * self.K[i2] + b - self.b
        self.alpha[i1], self.alpha[i2], self.b = a1, a2, b
        return True

    def snapped(self, a):
        if a < 1e-10 * self.C:
            return 0.0
        return self.C if a > self.C * (1 - 1e-10) else a

    def examine(self, i2):
        r2 = self.errors[i2] * self.y[i2]
        if not ((r2 < -self.tol and self.alpha[i2] < self.C) or (r2 > self.tol and self.alpha[i2] > 0)):
            return False
        free = self.non_bound()
        if len(free) > 1:
            i1 = free[np.argmax(np.abs(self.errors[free] - self.errors[i2]))]
            if self.take_step(i1, i2):
                return True
        return any(self.take_step(i1, i2) for i1 in np.random.permutation(len(self.y)))

    def fit(self, X, y):
        self.X, self.y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        self.K = self.gram(self.X, self.X)
        self.alpha = np.zeros(len(y))
        self.b = 0.0
        self.errors = -self.y
        examine_all = True
        for _ in range(self.max_sweeps):
            rows = range(len(y)) if examine_all else self.non_bound()
            changed = sum(self.examine(i) for i in rows)
            if examine_all and changed == 0:
                break
            examine_all = changed == 0
        if len(self.non_bound()) == 0:  # the last pair's threshold need not suit the other rows
            wanted = self.b - self.errors
            is_floor = (self.alpha == 0) == (self.y > 0)
            self.b = (wanted[is_floor].max() + wanted[~is_floor].min()) / 2
        return self

    def decision_function(self, X):
        return self.gram(np.asarray(X), self.X) @ (self.alpha * self.y) + self.b

    def predict(self, X):
        return np.where(self.decision_function(X) >= 0, 1, -1)


def fit(X, y, C, kernel="linear", gamma=1.0, tol=1e-4, max_sweeps=2000):
    model = PlattSMO(C, kernel, gamma, tol, max_sweeps).fit(X, y)
    return {"decision_function": model.decision_function, "predict": model.predict}
