"""Newton's method on the squared hinge, with a backtracking line search."""

from dataclasses import dataclass

import numpy as np

import svm_oracle as so


@dataclass
class Objective:
    design: np.ndarray
    labels: np.ndarray
    costs: np.ndarray
    ridge: np.ndarray

    def violations(self, theta):
        return np.clip(1 - self.labels * (self.design @ theta), 0, None)

    def value(self, theta):
        return 0.5 * self.ridge @ theta**2 + self.costs @ self.violations(theta) ** 2

    def gradient(self, theta):
        return self.ridge * theta - 2 * (self.costs * self.labels * self.violations(theta)) @ self.design

    def hessian(self, theta):
        active = self.violations(theta) > 0
        rows = self.design[active]
        return np.diag(self.ridge + 1e-10) + 2 * (rows.T * self.costs[active]) @ rows


@so.declare(loss="squared_hinge")
def fit(X, y, C, sample_weight=None, max_iter=50, gtol=1e-8):
    count, width = X.shape
    costs = C * np.ones(count)
    if sample_weight is not None:
        costs = costs * sample_weight
    ridge = np.append(np.ones(width), 0.0)
    objective = Objective(np.column_stack([X, np.ones(count)]), y, costs, ridge)
    theta = np.zeros(width + 1)
    for _ in range(max_iter):
        gradient = objective.gradient(theta)
        if np.linalg.norm(gradient) < gtol:
            break
        direction = -np.linalg.solve(objective.hessian(theta), gradient)
        current, slope = objective.value(theta), gradient @ direction
        size = 1.0
        while size > 1e-6 and objective.value(theta + size * direction) > current + 1e-4 * size * slope:
            size /= 2
        theta = theta + size * direction
    return {"w": theta[:-1], "b": theta[-1]}
