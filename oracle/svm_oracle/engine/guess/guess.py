"""Which floating-point solver suits a problem."""

from dataclasses import replace

import numpy as np

from svm_oracle.engine.guess.blocks import solve_in_blocks
from svm_oracle.engine.guess.iterative import suits_iteration
from svm_oracle.engine.guess.program import program_of
from svm_oracle.engine.guess.second_opinion import by_clarabel, by_overlap
from svm_oracle.engine.guess.tall import solve_tall
from svm_oracle.engine.guess.warm import from_start
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.dual import Dual
from svm_oracle.problem.kkt import Multipliers

MOST_FEATURES = 4000  # for equations in w
MOST_FOR_CLARABEL = 10**6  # entries


def guess(dual: Dual, space: Space, start: Multipliers | None = None) -> Floats:
    """α, exactly at a bound wherever it is thought to belong there."""
    count = len(dual.rows)
    X = space.X if isinstance(space, LinearSpace) and _is_solved_for_w(dual, space.X) else None
    if start and X is None and (alpha := from_start(space, start)) is not None:
        return alpha
    program = program_of(dual, X)
    found = solve_in_blocks(dual, space) if X is None else solve_tall(program)
    alpha = np.nan_to_num(found.alpha, posinf=0)
    if found.converged:
        return alpha
    suspects = np.flatnonzero(alpha) if dual.kind == "hard" else np.arange(count)
    if dual.kind != "hard" and count * (count if X is None else X.shape[1]) > MOST_FOR_CLARABEL:
        return alpha
    if len(set(dual.signs[suspects])) < 2:
        suspects = np.arange(count)
    program = program.part(suspects, alpha)
    if X is None:
        program = replace(program, gram=space.gram(*[dual.rows[suspects]] * 2) + float(dual.constant))
    second = by_overlap(program) if dual.kind == "hard" else by_clarabel(program)
    if second is not None:
        alpha[suspects] = second
    return alpha


def _is_solved_for_w(dual: Dual, X: Matrix) -> bool:
    return X.shape[1] < min(len(dual.rows), MOST_FEATURES) or suits_iteration(X, dual.delta)
