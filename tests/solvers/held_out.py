"""Written after the diagnosis was, on other algorithms: SLSQP, ADMM, L-BFGS-B and Pegasos."""

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics.pairwise import pairwise_kernels

from solvers.registry import faulty


def slsqp(K, y, bounds):
    Q = K * np.outer(y, y)
    return minimize(
        lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1),
        np.zeros(len(y)),
        jac=True,
        method="SLSQP",
        bounds=[(0, bound) for bound in np.broadcast_to(bounds, len(y))],
        constraints={"type": "eq", "fun": lambda a: a @ y, "jac": lambda _: y},
        options={"ftol": 1e-10, "maxiter": 300},
    ).x


def hinge_minimizer(g, y, prices=1):
    return min(y - g, key=lambda b: np.sum(prices * np.maximum(0, 1 - y * (g + b))))


def admm(X, y, prices, ridge_on_b=0.0, steps=600):
    A = y[:, None] * np.column_stack([X, np.ones(len(y))])
    rho, slack, dual = np.mean(prices), np.zeros(len(y)), np.zeros(len(y))
    solve = np.linalg.solve(np.diag([1] * X.shape[1] + [ridge_on_b]) + rho * A.T @ A, rho * A.T)
    for _ in range(steps):
        theta = solve @ (1 - slack + dual)
        wish = 1 - A @ theta + dual
        dual = np.minimum(np.maximum(wish, 0), prices / rho)
        slack = wish - dual
    return theta[:-1], theta[-1]


@faulty("wrong-intercept")
def slsqp_with_the_mean_residual(X, y, C):
    alpha = slsqp(X @ X.T, y, C)
    w = (alpha * y) @ X
    return w, np.mean((y - X @ w)[alpha > 1e-4])


@faulty("wrong-intercept")
def admm_with_half_its_intercept(X, y, C):
    w, b = admm(X, y, C)
    return w, b / 2


@faulty("c-rescaled")
def admm_with_twice_the_mean_loss(X, y, C):
    return admm(X, y, 2 * C / len(y))


@faulty("c-rescaled intercept-sign")
def admm_at_seven_c_with_rho(X, y, C):
    w, b = admm(X, y, 7 * C)
    return {"decision_function": lambda Z: Z @ w - b}


@faulty("penalized-intercept")
def admm_with_a_ridge_on_everything(X, y, C):
    return admm(X, y, C, ridge_on_b=0.3)


@faulty("weights-misapplied")
def admm_with_root_weights(X, y, C, sample_weight):
    return admm(X, y, C * np.sqrt(sample_weight))


@faulty("features-rescaled flipped")
def admm_on_sample_z_scores_flipped(X, y, C):
    mean, spread = X.mean(axis=0), X.std(axis=0, ddof=1) + 1e-12
    w, b = admm((X - mean) / spread, -y, C)
    return {"decision_function": lambda Z: (Z - mean) / spread @ w + b}


@faulty("dropped-rows")
def admm_that_stops_a_row_short(X, y, C):
    return admm(X[:-1], y[:-1], C)


@faulty("not-converged")
def admm_cut_short(X, y, C):
    return admm(X, y, C, steps=15)


@faulty("gamma-convention")
def slsqp_with_gamma_as_a_variance(X, y, C, gamma):
    K = pairwise_kernels(X, metric="rbf", gamma=1 / (2 * gamma))
    beta = y * slsqp(K, y, C)
    b = hinge_minimizer(K @ beta, y)
    return {"decision_function": lambda Z: pairwise_kernels(Z, X, "rbf", gamma=1 / (2 * gamma)) @ beta + b}


@faulty("wrong-kernel")
def slsqp_with_the_textbook_polynomial(X, y, C, gamma, degree, coef0):
    beta = y * slsqp((1 + X @ X.T) ** degree, y, C)
    b = hinge_minimizer((1 + X @ X.T) ** degree @ beta, y)
    return {"decision_function": lambda Z: (1 + Z @ X.T) ** degree @ beta + b}


@faulty("no-intercept c-rescaled")
def box_dual_by_lbfgs(X, y, C):
    A = y[:, None] * X

    def dual(alpha):
        return np.sum((alpha @ A) ** 2) / 2 - alpha.sum(), A @ (alpha @ A) - 1

    return minimize(dual, np.zeros(len(y)), jac=True, bounds=[(0, C / 2)] * len(y)).x @ A, 0.0


@faulty("squared-hinge c-rescaled")
def smooth_mean_loss_by_lbfgs(X, y, C):
    def primal(theta):
        slack = np.maximum(0, 1 - y * (X @ theta[:-1] + theta[-1]))
        pull = 2 * C * y * slack / len(y)
        value = theta[:-1] @ theta[:-1] / 2 + C * np.mean(slack**2)
        return value, np.append(theta[:-1] - pull @ X, -pull.sum())

    theta = minimize(primal, np.zeros(X.shape[1] + 1), jac=True, method="L-BFGS-B").x
    return theta[:-1], theta[-1]


@faulty("no-intercept")
def pegasos(X, y, C):
    w = np.zeros(X.shape[1])
    for step in range(1, 1500):
        w -= (w - C * (y * (y * (X @ w) < 1)) @ X) / step
    return w, 0.0


@faulty("unknown")
def exponential_loss(X, y, C):
    def primal(theta):
        return theta[:-1] @ theta[:-1] / 2 + C * np.exp(-y * (X @ theta[:-1] + theta[-1])).sum()

    theta = minimize(primal, np.zeros(X.shape[1] + 1)).x
    return theta[:-1], theta[-1]
