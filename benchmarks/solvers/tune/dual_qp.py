"""The dual as a quadratic program, handed to Clarabel."""

import clarabel
import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist


def solve_qp(P, q, G, h, A, b):
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
    cones = [clarabel.ZeroConeT(len(b)), clarabel.NonnegativeConeT(len(h))]
    rows = sparse.csc_matrix(np.vstack([A, G]))
    solver = clarabel.DefaultSolver(
        sparse.csc_matrix(np.triu(P)), q, rows, np.hstack([b, h]), cones, settings
    )
    return np.array(solver.solve().x)


def kernel_matrix(X1, X2, kernel, gamma):
    if kernel == "rbf":
        return np.exp(-gamma * cdist(X1, X2, "sqeuclidean"))
    if kernel == "linear":
        return np.dot(X1, X2.T)
    raise NotImplementedError(kernel)


def fit(X, y, C, kernel="linear", gamma=1.0):
    n_samples = X.shape[0]
    K = kernel_matrix(X, X, kernel, gamma)
    P = np.outer(y, y) * K
    q = -1.0 * np.ones(n_samples)
    G = np.vstack([-np.eye(n_samples), np.eye(n_samples)])
    h = np.hstack([np.zeros(n_samples), np.ones(n_samples) * C])
    A = y.reshape(1, -1)
    lagrange = solve_qp(P, q, G, h, A, np.zeros(1))

    threshold = 1e-4 * lagrange.max()
    is_sv = lagrange > threshold
    on_margin = is_sv & (lagrange < C - threshold)
    weights = lagrange * y
    residual = y - np.dot(K, weights)
    if on_margin.any():
        bias = np.median(residual[on_margin])
    else:
        from_below = is_sv == (y < 0)
        bias = 0.5 * (residual[from_below].max() + residual[~from_below].min())

    def project(points):
        return np.dot(kernel_matrix(points, X, kernel, gamma), weights) + bias

    def predict(points):
        return np.where(project(points) > 0, 1, -1)

    return {"decision_function": project, "predict": predict}
