"""Normal equations that are too many to write out, as on text. A squared loss keeps them well conditioned."""

import numpy as np
from scipy import sparse

from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.clock import tick

_MOST_WRITTEN = 1500
_MOST_STIFFNESS = 1e4  # ‖x‖²/δ: the iterations grow with it, and at a large C a factorization is safer
_MOST_STEPS = 5000


def suits_iteration(X: Matrix, delta: Floats) -> bool:
    """For variables with these δ, whose rows are among X."""
    if not sparse.issparse(X) or min(len(delta), X.shape[1]) <= _MOST_WRITTEN:
        return False
    return bool(X.data @ X.data / X.shape[0] < _MOST_STIFFNESS * delta.mean())


class ConjugateGradients:
    """Solves with F' diag(weights) F + diag(diagonal), by products with F alone."""

    def __init__(self, F: Matrix, weights: Floats, diagonal: Floats) -> None:
        self.F, self.transposed, self.weights, self.diagonal = F, F.T, weights, diagonal

    def solve(self, right: Floats) -> Floats:
        from scipy.sparse.linalg import LinearOperator, cg

        scaling = sparse.diags_array(1 / (self.weights @ (self.F * self.F) + self.diagonal))
        matrix = LinearOperator(scaling.shape, self._times, dtype=np.float64)
        return np.asarray(cg(matrix, right, rtol=1e-6, maxiter=_MOST_STEPS, M=scaling)[0])

    def _times(self, vector: Floats) -> Floats:
        tick()
        return np.asarray(self.transposed @ (self.weights * (self.F @ vector)) + self.diagonal * vector)
