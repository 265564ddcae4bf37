"""Equal rows act as one, with the sum of their bounds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svm_oracle.engine.spaces.kernel import KernelSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices, Matrix, sums_by
from svm_oracle.problem.dual import Dual


class Repeats(NamedTuple):
    dual: Dual
    merged: Dual
    which: Indices  # the merged variable that each one is part of

    def shared_out(self, alpha: Floats) -> Floats:
        """Equal rows are filled one after another, so that at most one of them is free."""
        dual, order = self.dual, np.argsort(self.which, kind="stable")
        filled = np.empty(len(order))
        filled[order] = np.cumsum(dual.weights[order]) - dual.weights[order]
        filled -= (np.cumsum(self.merged.weights) - self.merged.weights)[self.which]
        shares = np.clip(alpha[self.which] - float(dual.unit) * np.maximum(filled, 0), 0, dual.upper)
        return np.where((alpha == self.merged.upper)[self.which], dual.upper, shares)


def repeats_of(dual: Dual, space: Space) -> Repeats | None:
    """None unless there are enough to matter."""
    if dual.kind != "box" or not isinstance(space, KernelSpace):
        return None
    firsts, which = alike(space.X, dual.rows, dual.targets + 0.37 * dual.signs)
    if len(firsts) > 0.95 * len(which):
        return None
    kept = {name: getattr(dual, name)[firsts] for name in ("rows", "signs", "targets")}
    return Repeats(dual, replace(dual, weights=sums_by(which, dual.weights), **kept), which)


def alike(X: Matrix, rows: Indices | slice, tags: Floats) -> tuple[Indices, Indices]:
    """The first of each kind of row and tag, and the kind of each. A random projection tells them apart."""
    marks = (X @ np.cos(np.arange(X.shape[1]) ** 2))[rows] + 1j * tags
    _, firsts, which = np.unique(marks, return_index=True, return_inverse=True)
    return firsts, which
