"""Kernels, and more features than rows: the dual is solved a block at a time, with no n × n matrix."""

from dataclasses import replace

import numpy as np

from svm_oracle.engine.guess.interior_point import interior_point
from svm_oracle.engine.guess.low_rank import low_rank_start
from svm_oracle.engine.guess.pivoting import by_pivoting
from svm_oracle.engine.guess.program import Estimate, FloatDual, program_of
from svm_oracle.engine.guess.tall import spread_over_signs
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices
from svm_oracle.problem.clock import tick
from svm_oracle.problem.dual import Dual
from svm_oracle.problem.errors import require_memory

BLOCK = 400


def solve_in_blocks(dual: Dual, space: Space, start: tuple[Estimate, Indices] | None = None) -> Estimate:
    """A start is an estimate and the first block."""
    count = len(dual.rows)
    require_memory(
        32 * (count / 10) ** 2, f"With a tenth of its {count:,} variables on the margin, this problem"
    )
    program = program_of(dual)
    found = start[0] if start else None
    alpha, working = (start[0].alpha, start[1]) if start else _start(dual, space)
    scores = scores_of(dual, space, np.flatnonzero(alpha), dual.signs * alpha)
    for _ in range(60 + 20 * len(alpha) // BLOCK):
        tick(f"interior point on {len(working):,} rows, with {np.count_nonzero(alpha):,} support vectors")
        gram = space.gram(dual.rows[working], dual.rows[working]) + float(dual.constant)
        others = scores[working] - gram @ (dual.signs * alpha)[working]
        part = program.part(working, alpha)
        part = replace(part, gram=gram, targets=part.targets - others)
        found = (found and by_pivoting(part, alpha[working], found.theta)) or interior_point(part)
        before = alpha.copy()
        alpha[working] = found.alpha
        if len(working) == len(alpha) or (dual.kind == "hard" and not found.converged):
            break
        scores += scores_of(dual, space, np.flatnonzero(alpha != before), dual.signs * (alpha - before))
        gradient = dual.signs * (scores + program.F.times(found.theta) - program.targets) + dual.delta * alpha
        violation = np.maximum(
            np.where(alpha > 0, gradient, -np.inf), np.where(alpha < dual.upper, -gradient, -np.inf)
        )
        violation[working] = np.minimum(violation[working], 0)
        noise = 1e-15 * alpha.sum() * gram.diagonal().max()  # what rounding leaves in the scores
        if violation.max() <= 1e-11 * np.ptp(scores) + noise:
            break
        working = _next_block(program, alpha, violation, gradient)
    assert found is not None
    return found._replace(alpha=alpha)


def _start(dual: Dual, space: Space) -> tuple[Floats, Indices]:
    """α, and the first block."""
    if len(dual.rows) <= 1.5 * BLOCK:
        return _feasible(dual), np.arange(len(dual.rows))
    start = low_rank_start(dual, space, BLOCK) if dual.kind == "box" else None
    return start or (_feasible(dual), spread_over_signs(dual.signs, BLOCK))


def scores_of(dual: Dual, space: Space, variables: Indices, beta: Floats) -> Floats:
    return space.apply(dual.rows[variables], beta[variables])[dual.rows] + float(dual.constant * beta.sum())


def _feasible(dual: Dual) -> Floats:
    """Each group's first variables are filled until they reach its total."""
    alpha = np.zeros(len(dual.rows))
    for group, total in enumerate(dual.totals):
        if total:
            upper = dual.upper * (dual.groups == group)
            alpha += np.clip(abs(float(total)) - (np.cumsum(upper) - upper), 0, upper)
    return alpha


def _next_block(program: FloatDual, alpha: Floats, violation: Floats, gradient: Floats) -> Indices:
    """The free variables, and the worst violators among those that want β to rise and to fall."""
    free = np.flatnonzero((alpha > 0) & (alpha < program.upper))
    wants_rise = program.signs * gradient < 0
    count = max(BLOCK // 2, len(free) // 4)
    worst = [
        side[np.argsort(-violation[side])[:count]] for side in map(np.flatnonzero, (wants_rise, ~wants_rise))
    ]
    return np.union1d(free, np.concatenate(worst))
