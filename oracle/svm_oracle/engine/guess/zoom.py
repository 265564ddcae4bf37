"""A second guess for a crowd of rows that floats cannot tell from the margin.

Ties in decimal are near-ties in binary. On rounded data thousands of rows may then miss the margin by 1e-16,
and each would cost an exact step. Their exact gradients, magnified, make a program that floats can solve.
"""

import numpy as np

from svm_oracle.engine.guess.axes import on_principal_axes
from svm_oracle.engine.guess.program import Program
from svm_oracle.engine.guess.tall import with_repeats_merged
from svm_oracle.problem.arrays import Floats, Indices, Matrix
from svm_oracle.problem.dual import Dual


def zoomed(dual: Dual, X: Matrix, alpha: Floats, crowd: Indices, gradient: Floats, size: float) -> Floats:
    """α, with the crowd moved to where its gradients, of about this size, send it."""
    signs, members = dual.signs[crowd], dual.members(crowd)
    turned, _ = on_principal_axes(dual, X[dual.rows[crowd]], from_first_row=bool(dual.totals))
    F = np.hstack([turned / np.sqrt(size), members])
    program = Program(
        signs,
        targets=-signs * np.clip(gradient / size, -1e3, 1e3),
        upper=dual.upper[crowd],
        delta=dual.delta[crowd],
        F=F,
        penalty=1.0 * (np.arange(F.shape[1]) < F.shape[1] - members.shape[1]),
        pull=-(signs * alpha[crowd]) @ F,
    )
    moved = alpha.copy()
    moved[crowd] = np.nan_to_num(with_repeats_merged(program).alpha)
    return moved
