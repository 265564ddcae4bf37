"""Kernels, and more features than rows: the dual is solved a block at a time, with no n × n matrix."""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack, solve_triangular

from svm_oracle.engine.guess.interior_point import interior_point
from svm_oracle.engine.guess.normal import Cholesky
from svm_oracle.engine.guess.program import Estimate, FloatDual, program_of
from svm_oracle.engine.guess.tall import solve_tall, spread_over_signs
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices
from svm_oracle.problem.clock import tick
from svm_oracle.problem.dual import Dual
from svm_oracle.problem.errors import require_memory

BLOCK = 400
_MOST_RANK = 150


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
        found = (found and _by_pivoting(part, alpha[working], found.theta)) or interior_point(part)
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
    start = _low_rank_start(dual, space) if dual.kind == "box" else None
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


def _by_pivoting(program: FloatDual, alpha: Floats, shifts: Floats) -> Estimate | None:
    """From a good start, a few solves on the free variables finish a block.

    Every variable on the wrong side changes sides at once. None unless they keep getting fewer.
    """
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


def _low_rank_start(dual: Dual, space: Space) -> tuple[Floats, Indices] | None:
    """α for features that give nearly the same kernel, and a block of the variables nearest its margin.

    With a smooth kernel, as on few features, one block of rows at a time would only crawl.
    """
    if (features := _features(dual, space, min(len(dual.rows) // 12, _MOST_RANK))) is None:
        return None
    program = program_of(dual, features)
    alpha, theta, converged = solve_tall(program)
    distance = np.where((alpha > 0) & (alpha < dual.upper), 0, np.abs(program.excess(theta)))
    return (alpha, np.flatnonzero(distance <= np.partition(distance, BLOCK)[BLOCK])) if converged else None


def _features(dual: Dual, space: Space, most: int) -> Floats | None:
    """Nyström's: coordinates in the span of a few rows. None if they leave out half of the kernel."""
    sample = dual.rows[np.linspace(0, len(dual.rows) - 1, 3 * most, dtype=np.intp)]
    gram = space.gram(sample, sample)
    factor, order, rank, _ = lapack.dpstrf(gram, tol=1e-7 * gram.diagonal().max(), lower=True)
    rank = min(rank, most)
    if not np.square(np.tril(factor[:, :rank])).sum() > np.trace(gram) / 2:
        return None
    values = space.gram(np.arange(dual.rows.max() + 1), sample[order[:rank] - 1])
    return np.asarray(solve_triangular(factor[:rank, :rank], values.T, lower=True, check_finite=False).T)
