"""Accelerated projected gradient on the dual, for sparse data with many weights in play. Not trusted.

With l2 > 0, x is a soft threshold of the pull of α, and the dual's gradient is the pieces at that x. A step
costs two products with X, where one of the interior-point method factors a matrix.
"""

import numpy as np
from scipy import sparse

from svm_oracle.engine.piecewise.form import Piecewise
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.clock import tick

MOST_STEPS, POWER_STEPS, INTERCEPT_STEPS = 4000, 20, 20
SETTLED = 1e-9  # of the targets: how far a piece may be from where its multiplier puts it


def suits(form: Piecewise) -> bool:
    return bool(form.l2 and sparse.issparse(form.X))


def ascend(form: Piecewise) -> tuple[Floats, Floats] | None:
    """x, and α without its column 0. None if they do not settle.

    An intercept is by far the steepest direction. So each step solves for it, and has the gradient of w only.
    """
    count = len(form.features)
    X, B = form.X[:, :count], form.X[0, -1] * (form.shape[1] > count)
    l1, l2, prices = float(form.l1), float(form.l2), form.prices.floats()[:, None]
    transposed, targets = X.T.tocsr(), (form.targets - form.epsilon)[:, None]
    # How each output's intercept moves each piece.
    sides = np.array(
        [form.margins(np.tile(B * each, (X.shape[0], 1)))[:, 1:] for each in np.eye(form.outputs)]
    )
    sides, shape = sides.reshape(form.outputs, -1), (len(prices), form.minus.shape[1] - 1)

    def pull(alpha: Floats) -> Floats:
        return np.asarray(transposed @ form.coefficients(np.hstack([alpha[:, :1], alpha])))

    def shrunk(z: Floats, threshold: float) -> Floats:
        return np.asarray(z - z.clip(-threshold, threshold))

    vector, curvature = np.random.default_rng(0).normal(size=shape), 1.0
    for _ in range(POWER_STEPS):
        vector = form.margins(X @ pull(vector))[:, 1:] / l2
        curvature = float(np.linalg.norm(vector)) or 1.0
        vector /= curvature
    of_square = form.is_squared / (2 * prices)
    steps = 1 / (1.1 * curvature + of_square)
    is_penalized = bool(form.is_penalized[-1])
    stiffness = sides * np.broadcast_to(steps, shape).ravel() @ sides.T + is_penalized * l2 * np.eye(
        form.outputs
    )
    softness = np.linalg.pinv(stiffness, hermitian=True, rcond=1e-10)

    def projected(wanted: Floats, b: Floats, precision: float) -> tuple[Floats, Floats, float]:
        """The nearest feasible α, the intercepts that it pulls to, and by how much those may be off."""
        for _ in range(INTERCEPT_STEPS):
            moved = wanted - steps * (b @ sides).reshape(shape)
            alpha = np.maximum(moved, 0) if form.is_squared else _within_prices(moved, prices)
            new = b + softness @ (sides @ alpha.ravel() - is_penalized * l2 * b)
            new = shrunk(new, is_penalized * l1 * softness[0, 0])  # an L1 term goes with one output
            miss, b = np.abs(B * (new - b)).max(), new
            if miss <= precision:
                break
        return alpha, b, miss

    alpha = ahead = np.zeros(shape)
    b, residual, since_restart = np.zeros(form.outputs), 1.0, 0
    for _ in range(MOST_STEPS):
        tick()
        slope = targets - form.margins(X @ shrunk(pull(ahead), l1))[:, 1:] / l2 - of_square * ahead
        new, b, miss = projected(ahead + steps * slope, b, residual / 1000)
        residual = max(miss, np.abs((new - ahead) / steps).max())
        if residual <= SETTLED * np.abs(targets).max():
            b = b if form.unknowns.all() else b - b[-1]
            return np.column_stack([shrunk(pull(new), l1).T / l2, b])[:, : form.shape[1]], new
        since_restart = 0 if np.vdot((new - ahead) / steps, new - alpha) < 0 else since_restart + 1
        alpha, ahead = new, new + since_restart / (since_restart + 3) * (new - alpha)
    return None


def _within_prices(alpha: Floats, prices: Floats) -> Floats:
    """The nearest that is not negative, and in each term adds up to its price at most."""
    if alpha.shape[1] == 1:
        return alpha.clip(0, prices)
    sums = np.cumsum(-np.sort(-alpha, axis=1), axis=1)
    cuts = ((sums - prices) / np.arange(1, alpha.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.asarray(np.maximum(alpha - np.maximum(cuts, 0), 0))
