"""The primal as a quadratic program in (w, b, slacks), handed to Clarabel."""

import clarabel
import numpy as np
import scipy.sparse as sp


def fit(X, y, C, sample_weight=None):
    rows, features = X.shape
    size = features + 1 + rows
    first_slack = features + 1

    curvature = np.zeros(size)
    curvature[:features] = 1.0
    cost = np.zeros(size)
    cost[first_slack:] = C
    if sample_weight is not None:
        cost[first_slack:] *= sample_weight

    # Each constraint reads: its row times the variables is at most its limit.
    signed = X * y[:, None]
    margin_rows = sp.hstack([sp.csr_matrix(-signed), sp.csr_matrix(-y[:, None]), -sp.eye(rows)])
    margin_limits = np.full(rows, -1.0)
    slack_rows = -sp.eye(rows, size, k=first_slack)
    slack_limits = np.full(rows, 0.0)
    constraints = sp.vstack([margin_rows, slack_rows], format="csc")
    limits = np.concatenate([margin_limits, slack_limits])

    options = clarabel.DefaultSettings()
    options.verbose = False
    cone = [clarabel.NonnegativeConeT(2 * rows)]
    hessian = sp.diags(curvature, format="csc")
    solution = np.asarray(clarabel.DefaultSolver(hessian, cost, constraints, limits, cone, options).solve().x)
    w = solution[:features]
    b = solution[features]

    def classify(points):
        return np.where(points @ w + b < 0, -1, 1)

    return {"w": w, "b": b, "predict": classify}
