"""Block pivoting: from a good start, a few solves on the free variables finish a kernel problem."""

import numpy as np

from svm_oracle.engine.guess.normal import Cholesky
from svm_oracle.engine.guess.program import Estimate, FloatDual
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.clock import tick


def by_pivoting(program: FloatDual, alpha: Floats, shifts: Floats) -> Estimate | None:
    """Every variable on the wrong side changes sides at once. None unless they keep getting fewer."""
    signs, F, gram = program.signs, program.F, program.gram
    assert gram is not None
    curvature = gram.diagonal() + program.delta
    sides, most_changes, setbacks = np.full(len(alpha), 2), len(alpha) + 1, 0
    while setbacks < 2:
        tick()
        scores = gram @ (signs * alpha)
        gradient = signs * (scores + F @ shifts - program.targets) + program.delta * alpha
        stepped = alpha - gradient / curvature
        before, sides = sides, np.where(stepped > 0, stepped >= program.upper, -1)
        free, changes = np.flatnonzero(sides == 0), int(np.count_nonzero(sides != before))
        if not changes:
            is_solved = np.abs(gradient[free]).max(initial=0) < 1e-11 * np.abs(scores).max()
            return Estimate(alpha, shifts, True) if is_solved else None
        setbacks, most_changes = setbacks + (changes >= most_changes), min(most_changes, changes)
        beta = signs * np.where(sides > 0, program.upper, 0)
        try:
            divide = Cholesky(gram[np.ix_(free, free)].T, program.delta[free]).solve
            unheld, divided = divide((program.targets - gram @ beta)[free]), divide(F[free])
            shifts = Cholesky(F[free].T @ divided).solve(program.pull + beta @ F + unheld @ F[free])
        except FloatingPointError:
            break
        beta[free] = unheld - divided @ shifts
        alpha = signs * beta
    return None
