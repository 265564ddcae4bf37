"""A second guess for a crowd of rows that floats cannot tell from the margin.

Ties in decimal are near-ties in binary. On rounded data thousands of rows may then miss the margin by 1e-16,
and each would cost an exact step. Their exact gradients, magnified, make a program that floats can solve.
"""

from collections.abc import Callable

import numpy as np

from svm_oracle.engine.guess.axes import on_principal_axes
from svm_oracle.engine.guess.program import FloatDual
from svm_oracle.engine.guess.tall import with_repeats_merged
from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices, Mask
from svm_oracle.problem.dual import Dual

_LARGEST = 10**7  # entries
_FEWEST_WRONG = 8


def zoomed(
    dual: Dual,
    space: Space,
    alpha: Floats,
    wrong: Mask,
    rough: Bounds,
    precisely: Callable[[Indices], Bounds],
) -> Floats | None:
    """α, with the crowd moved to where its gradients send it. None unless many are wrong by a hair."""
    if dual.kind != "box" or not isinstance(space, LinearSpace):
        return None
    X, crowd = space.X, np.flatnonzero(np.abs(rough.value) <= 1e4 * rough.radius)
    if np.count_nonzero(wrong[crowd]) < _FEWEST_WRONG or len(crowd) * X.shape[1] > _LARGEST:
        return None
    gradient = precisely(crowd).value
    size = max(float(np.abs(gradient[wrong[crowd]]).max()), 1e-200)
    signs, members = dual.signs[crowd], dual.members(crowd)
    turned, _ = on_principal_axes(dual, X[dual.rows[crowd]], from_first_row=bool(dual.totals))
    F = np.hstack([turned / np.sqrt(size), members])
    program = FloatDual(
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
