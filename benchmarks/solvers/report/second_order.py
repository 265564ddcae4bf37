"""SMO with second-order selection of the pair, and kernel rows computed on demand."""

from functools import cache

import numpy as np

TAU = 1e-12


class Solver:
    def __init__(self, X, y, C, kernel, gamma):
        if kernel not in ("linear", "rbf"):
            raise NotImplementedError(kernel)
        self.X, self.y, self.C = X, y, C
        self.is_linear, self.gamma = kernel == "linear", gamma
        self.row = cache(lambda t: self.against(X, X[t]))
        self.diagonal = np.einsum("ij,ij->i", X, X) if self.is_linear else np.ones(len(y))
        self.A = np.zeros(len(y))
        self.G = np.full(len(y), -1.0)

    def against(self, points, x):
        if self.is_linear:
            return points @ x
        return np.exp(-self.gamma * np.square(points - x).sum(axis=1))

    def select(self, eps):
        y, A = self.y, self.A
        minus_yG = -y * self.G
        I_up = ((y > 0) & (A < self.C)) | ((y < 0) & (A > 0))
        I_low = ((y > 0) & (A > 0)) | ((y < 0) & (A < self.C))
        i = np.where(I_up, minus_yG, -np.inf).argmax()
        G_max, G_min = minus_yG[i], minus_yG[I_low].min()
        self.rho = -(G_max + G_min) / 2
        if G_max - G_min < eps:
            return None
        b = G_max - minus_yG
        a = np.maximum(self.diagonal[i] + self.diagonal - 2 * self.row(i), TAU)
        j = np.where(I_low & (b > 0), -b * b / a, np.inf).argmin()
        return i, j, b[j] / a[j]

    def boxed(self, value):
        if value < TAU * self.C:
            return 0.0
        return value if value < self.C - TAU * self.C else self.C

    def update(self, i, j, length):
        y, A = self.y, self.A
        old_i, old_j = A[i], A[j]
        conserved = y[i] * old_i + y[j] * old_j
        A[i] = self.boxed(old_i + y[i] * length)
        A[j] = self.boxed(y[j] * (conserved - y[i] * A[i]))
        A[i] = self.boxed(y[i] * (conserved - y[j] * A[j]))
        change_i = y[i] * (A[i] - old_i)
        change_j = y[j] * (A[j] - old_j)
        self.G += y * (self.row(i) * change_i + self.row(j) * change_j)

    def values(self, points):
        total = np.zeros(len(points))
        for t in np.flatnonzero(self.A > 0):
            total += self.A[t] * self.y[t] * self.against(points, self.X[t])
        return total - self.rho


def fit(X, y, C, kernel="linear", gamma=1.0, eps=1e-4, max_iter=3000):
    solver = Solver(X, y, C, kernel, gamma)
    for _ in range(max_iter + 10 * len(y)):
        pair = solver.select(eps)
        if pair is None:
            break
        solver.update(*pair)
    return {"decision_function": solver.values}
