"""Kernels, and more features than rows: the dual is solved a block at a time, with no n × n matrix."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.linalg import lapack, solve_triangular

from svm_oracle.engine.guess.interior_point import interior_point
from svm_oracle.engine.guess.pivoting import by_pivoting
from svm_oracle.engine.guess.program import Estimate, FloatDual, program_of, violations
from svm_oracle.engine.guess.repeats import repeats_of
from svm_oracle.engine.guess.tall import solve_tall, spread_over_signs
from svm_oracle.engine.spaces.kernel import KernelSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices, sums_by
from svm_oracle.problem.clock import tick
from svm_oracle.problem.dual import Dual
from svm_oracle.problem.errors import require_memory

BLOCK = 400
_MOST_FREE = 5000  # in a block, which then takes up to 500 MB
_MOST_RANK = 150
_ROUGHNESS = 0.03  # while many rows want to move, a block is solved to this share of the worst violation


def solve_in_blocks(dual: Dual, space: Space, start: Floats | None = None) -> Estimate:
    """A start is any α within its bounds."""
    count, program = len(dual.rows), program_of(dual)
    require_memory(
        32 * (count / 10) ** 2, f"With a tenth of its {count:,} variables on the margin, this problem"
    )
    if start is None and count <= 1.5 * BLOCK:
        tick(f"interior point on {count:,} rows")
        return interior_point(_block(dual, space, program, np.arange(count), *np.zeros((2, count))))
    if start is None and (repeats := repeats_of(dual, space)):
        start = repeats.shared_out(solve_in_blocks(repeats.merged, space).alpha)
    found, scores = _first_estimate(dual, space, start)
    alpha, lengths = found.alpha, np.sqrt(space.diagonal()[dual.rows] + float(dual.constant))
    finished = np.empty(0, dtype=np.intp)  # the last block, if it was solved as well as floats allow
    most_free, worst = _MOST_FREE, np.inf
    pairs = dual.rows if len(dual.totals) < 2 else np.arange(count)  # two totals may need both of a row's α
    for _ in range(60 + 20 * count // BLOCK):
        violation = violations(alpha, dual.upper, gradient_of(dual, scores, found))
        violation[finished] = np.minimum(violation[finished], 0)
        noise = 2e-16 * (lengths * (alpha @ lengths) + np.abs(dual.targets).max())  # what rounding leaves
        is_wrong = violation > 1e-11 * np.ptp(scores) + 5 * noise
        if not is_wrong.any():
            return found
        is_free = (alpha > 0) & (alpha < dual.upper)
        if len(finished) and np.count_nonzero(is_free) > most_free and violation.max() > worst / 30:
            most_free += most_free // 2  # taking turns saves memory, but here it would crawl
        working, worst = _next_block(dual, alpha, violation, most_free), violation.max()
        tick(f"solving for {len(working):,} rows, with {np.count_nonzero(alpha):,} support vectors")
        is_rough = np.count_nonzero(is_wrong & ~is_free) > BLOCK // 8 + np.count_nonzero(is_free) // 8
        enough = _ROUGHNESS * violation.max() * is_rough + 1e-14 * np.ptp(scores)
        before = found._replace(alpha=alpha[working])
        block = _block(dual, space, program, working, alpha, scores)
        found = _solved(block, before, noise[working], enough, pairs[working])
        is_gaining = not found.converged and block.violations(found).max() < worst / 2
        del block  # so that two are never held at once
        alpha[working], finished = found.alpha, working[:0] if is_rough or is_gaining else working
        found = found._replace(alpha=alpha)
        if dual.kind == "hard" and not found.converged:
            break
        if is_rough:  # these variables will move again, so bounds on their share would be wasted
            change = sums_by(dual.rows[working], dual.signs[working] * (alpha[working] - before.alpha))
            scores += _on_variables(dual, space.apply, change)
        else:
            scores = scores_of(dual, space, alpha)
    return found._replace(converged=False)


def _first_estimate(dual: Dual, space: Space, start: Floats | None) -> tuple[Estimate, Floats]:
    """A feasible α and its scores: from the start, unless that is so poor that low rank will do better."""

    def at(alpha: Floats) -> tuple[Estimate, Floats]:
        alpha = _with_totals_met(dual, alpha)
        scores = scores_of(dual, space, alpha)
        return Estimate(alpha, _shifts(dual, scores, alpha), True), scores

    if given := None if start is None else at(start):
        found, scores = given
        violation = violations(found.alpha, dual.upper, gradient_of(dual, scores, found))
        if np.count_nonzero(violation > 0.1 * np.abs(scores).mean()) <= BLOCK:
            return given
    if dual.kind == "box" and (better := _low_rank_start(dual, space)) is not None:
        return at(better)
    return given or at(np.zeros(len(dual.rows)))


def _solved(block: FloatDual, start: Estimate, noise: Floats, enough: float, pairs: Indices) -> Estimate:
    if np.isinf(block.upper[0]) and not block.delta[0]:  # a hard margin may have no optimum to pivot to
        return interior_point(block)
    if (pivoted := by_pivoting(block, start, noise, enough, pairs)).converged:
        return pivoted
    return min(pivoted, interior_point(block), key=lambda each: block.violations(each).max())


def _block(
    dual: Dual, space: Space, program: FloatDual, working: Indices, alpha: Floats, scores: Floats
) -> FloatDual:
    """The program over some variables, with the others fixed at α."""
    gram = space.gram(dual.rows[working], dual.rows[working])
    gram += float(dual.constant)
    others = scores[working] - gram @ (dual.signs * alpha)[working]
    part = program.part(working, alpha)
    return replace(part, gram=gram, targets=part.targets - others)


def scores_of(dual: Dual, space: Space, alpha: Floats) -> Floats:
    apply = space.track if isinstance(space, KernelSpace) else space.apply
    return _on_variables(dual, apply, sums_by(dual.rows, dual.signs * alpha))


def _on_variables(dual: Dual, apply: Callable[[Indices, Floats], Floats], beta: Floats) -> Floats:
    used = np.flatnonzero(beta)
    return np.asarray(apply(used, beta[used])[dual.rows] + float(dual.constant) * beta.sum())


def gradient_of(dual: Dual, scores: Floats, at: Estimate) -> Floats:
    offsets = dual.members() @ at.theta - dual.targets
    return np.asarray(dual.signs * (scores + offsets) + dual.epsilon + dual.delta * at.alpha)


def _shifts(dual: Dual, scores: Floats, alpha: Floats) -> Floats:
    """For each group, the λ at which as many variables want β to rise as to fall."""
    on_margin = -dual.signs * gradient_of(dual, scores, Estimate(alpha, np.zeros(len(dual.totals)), False))
    may_fall, may_rise = np.where(
        dual.signs > 0, [alpha > 0, alpha < dual.upper], [alpha < dual.upper, alpha > 0]
    )
    shifts = []
    for own in dual.members().T > 0:
        ends = np.sort(np.append(on_margin[own & may_fall], on_margin[own & may_rise]))
        count = np.count_nonzero(own & may_rise)
        shifts.append(ends[max(count - 1, 0) : count + 1].mean())
    return np.array(shifts)


def _with_totals_met(dual: Dual, alpha: Floats) -> Floats:
    """What a group lacks is made up by its free variables, and then by one after another of the rest."""
    order = np.argsort(-np.minimum(alpha, dual.upper - alpha), kind="stable")
    alpha = alpha.copy()
    for group, total in enumerate(dual.totals):
        own = order[dual.groups[order] == group]
        lack = float(total) - dual.signs[own] @ alpha[own]
        if abs(lack) > 1e-13 * alpha.sum():
            ways = dual.signs[own] * np.sign(lack)
            room = np.minimum(np.where(ways > 0, dual.upper[own] - alpha[own], alpha[own]), abs(lack))
            alpha[own] += ways * np.clip(abs(lack) - (np.cumsum(room) - room), 0, room)
    return np.clip(alpha, 0, dual.upper)


def _next_block(dual: Dual, alpha: Floats, violation: Floats, most_free: int) -> Indices:
    """The free variables, and the worst violators among those that want β to rise and to fall."""
    if not alpha.any() and np.ptp(violation) == 0:
        return spread_over_signs(dual.signs, BLOCK)
    is_free, may_rise = (alpha > 0) & (alpha < dual.upper), (dual.signs > 0) == (alpha == 0)
    count = np.clip(is_free.sum() // 4, BLOCK // 2, BLOCK)
    kinds = (is_free, most_free), (~is_free & may_rise, count), (~is_free & ~may_rise, count)
    worst = [np.flatnonzero(kind)[np.argsort(-violation[kind])[:most]] for kind, most in kinds]
    return np.sort(np.concatenate(worst))


def _low_rank_start(dual: Dual, space: Space) -> Floats | None:
    """α for features that give nearly the same kernel.

    With a smooth kernel, as on few features, one block of rows at a time would only crawl.
    """
    if (features := _features(dual, space, min(len(dual.rows) // 12, _MOST_RANK))) is None:
        return None
    alpha, _, converged = solve_tall(program_of(dual, features))
    is_vague = np.count_nonzero((alpha > 0) & (alpha < dual.upper)) > len(alpha) / 3  # as where their w is 0
    return alpha if converged and not is_vague else None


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
