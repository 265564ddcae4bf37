"""Second guesses, which magnify what floats cannot see and exact steps would find one slow step at a time.

Ties in decimal are near-ties in binary, so on rounded data thousands of rows may miss the margin by 1e-16.
Their exact gradients, magnified, make a program that floats can solve. In the same way, rows may differ in
some direction by rounding alone, as where one feature is a sum of others.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from svm_oracle.engine.guess.program import FloatDual
from svm_oracle.engine.guess.tall import with_repeats_merged
from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.numbers.products import product
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices, Mask, Matrix, beside, dense, sums_by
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
    turned, _ = _on_principal_axes(dual, X[dual.rows[crowd]], from_first_row=bool(dual.totals))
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


def _on_principal_axes(dual: Dual, X: Matrix, *, from_first_row: bool) -> tuple[Floats, Mask]:
    """The rows, turned so that each faint direction gets its own column, and which columns those are."""
    X = beside(dense(X), np.full((X.shape[0], int(dual.constant > 0)), float(dual.constant) ** 0.5))
    moved = X - X[0] if from_first_row else X
    _, spreads, axes = np.linalg.svd(_sample(moved), full_matrices=False)
    turned, is_faint = moved @ axes.T, spreads < 1e-11 * spreads[0]
    if is_faint.any():
        exact = product(X, axes[is_faint].T)
        turned[:, is_faint] = (exact - exact[:1] if from_first_row else exact).floats()
    return turned, is_faint


def magnified(dual: Dual, space: Space, alpha: Floats) -> LinearSpace | None:
    """Where α gives w = 0, the space with its faint directions as wide as the rest: that keeps w = 0."""
    if not isinstance(space, LinearSpace) or not _cancels(dual, space.X, alpha):
        return None
    turn = partial(_on_principal_axes, dual, from_first_row=bool(dual.totals) and not sum(dual.totals))
    if not turn(_sample(space.X))[1].any():
        return None
    turned, _ = turn(space.X)
    return LinearSpace(turned / np.maximum(np.abs(turned).max(axis=0), 1e-300))


def _cancels(dual: Dual, X: Matrix, alpha: Floats) -> bool:
    if sparse.issparse(X) or len(X) < 2 * X.shape[1] + 50 or dual.kind == "squared":
        return False
    sample = X[:: len(X) // 50]
    spread = np.ptp(sample @ (sums_by(dual.rows, dual.signs * alpha, len(X)) @ X))
    if dual.kind == "box" and spread > 1e-3 * np.abs(dual.targets).max() > 0:
        return False  # at a large C the terms cancel too, but leave a margin
    return bool(spread < 1e-9 * alpha.sum() * np.ptp(sample) ** 2)


def _sample(X: Floats) -> Floats:
    return X[:: max(1, len(X) // (3 * X.shape[1] + 200))]
