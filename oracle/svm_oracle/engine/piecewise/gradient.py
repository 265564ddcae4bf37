"""Accelerated projected gradient on the dual, for sparse data with many weights in play. Not trusted.

With l2 > 0, x is a soft threshold of the pull of α, and the dual's gradient is the pieces at that x. A step
costs two products with X, where one of the interior-point method factors a matrix.
"""

import numpy as np
from scipy import sparse

from svm_oracle.engine.piecewise.form import Piecewise
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.clock import tick

MOST_STEPS, POWER_STEPS = 4000, 20
SETTLED = 1e-9  # of the targets: how far a piece may be from where its multiplier puts it


def suits(form: Piecewise) -> bool:
    """A step can keep the balance of one free intercept only."""
    return bool(form.l2 and sparse.issparse(form.X) and (form.outputs == 1 or form.is_penalized.all()))


def ascend(form: Piecewise) -> tuple[Floats, Floats] | None:
    """x, and α without its column 0. None if they do not settle."""
    from scipy.optimize import brentq

    X, transposed = form.X, form.X.T.tocsr()
    l1, l2, prices = float(form.l1), float(form.l2), form.prices.floats()[:, None]
    targets = (form.targets - form.epsilon)[:, None]
    # How a free intercept moves each piece.
    sides = form.margins(np.ones((X.shape[0], form.outputs)))[:, 1:] * (not form.is_penalized.all())

    def pull(alpha: Floats) -> Floats:
        z = transposed @ form.coefficients(np.hstack([alpha[:, :1], alpha]))
        return np.asarray(z * form.is_penalized[:, None])

    def weights(alpha: Floats) -> Floats:
        z = pull(alpha)
        return np.asarray((z - z.clip(-l1, l1)) / l2)

    def projected(wanted: Floats) -> tuple[Floats, float]:
        """The nearest feasible α, and the b that balances it."""

        def at(b: float) -> Floats:
            moved = wanted - b * steps * sides
            return np.maximum(moved, 0) if form.is_squared else _within_prices(moved, prices)

        far = np.abs(wanted / steps).max() + 1
        b = brentq(lambda b: np.vdot(at(b), sides), -far, far, xtol=1e-14 * far) if sides.any() else 0.0
        return at(b), b

    vector, curvature = np.random.default_rng(0).normal(size=sides.shape), 1.0
    for _ in range(POWER_STEPS):  # among balanced α, which leave out the steepest direction of most data
        vector = form.margins(X @ pull(vector - sides * np.mean(sides * vector)))[:, 1:] / l2
        curvature = float(np.linalg.norm(vector - sides * np.mean(sides * vector)))
        vector /= curvature or 1
    of_square = form.is_squared / (2 * prices)
    steps = 1 / (1.1 * (curvature or 1) + of_square)

    alpha = ahead = np.zeros(sides.shape)
    since_restart = 0
    for _ in range(MOST_STEPS):
        tick()
        slope = targets - form.margins(X @ weights(ahead))[:, 1:] - of_square * ahead
        new, b = projected(ahead + steps * slope)
        if np.abs((new - ahead) / steps).max() <= SETTLED * np.abs(targets).max():
            return np.where(form.is_penalized, weights(new).T, b), new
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
