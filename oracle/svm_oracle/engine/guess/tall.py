"""Many rows and few features: only the rows near the margin get the interior-point method."""

import numpy as np

from svm_oracle.engine.guess.interior_point import interior_point
from svm_oracle.engine.guess.program import Estimate, Program
from svm_oracle.engine.guess.smoothing import multipliers, newton_steps
from svm_oracle.engine.watch import tick
from svm_oracle.problem.arrays import Floats, Indices


def solve_tall(program: Program) -> Estimate:
    count, width = program.F.shape
    size = 3 * width + 200
    if count <= 3 * size:
        return interior_point(program)
    theta, excess = np.zeros(width), -program.signs * program.targets
    try:
        if program.delta[0]:
            theta, excess, _ = newton_steps(program, theta, excess, 1 / program.delta, 100, 1e-13)
            return Estimate(multipliers(program, excess, 1 / program.delta), theta, True)
        if np.isinf(program.upper[0]):
            sides = [np.flatnonzero(program.signs == sign) for sign in (-1, 1)]
            spread = np.concatenate([side[:: 1 + len(side) // size] for side in sides])
            return _with_working_set(program, np.zeros(count), spread, size)
        return _with_working_set(program, *_near_the_margin(program, theta, excess, size), size)
    except FloatingPointError:
        return interior_point(program)


def _near_the_margin(program: Program, theta: Floats, excess: Floats, size: int) -> tuple[Floats, Indices]:
    """Narrow the rounded corner of the hinge until it holds few rows, or holds a crowd that will not part."""
    band = 2 * (float(np.abs(program.targets).mean()) or 1.0)
    for _ in range(12):
        tick(f"smoothing the hinge over {band:.2g}")
        slopes = program.upper / band
        theta, excess, curved = newton_steps(program, theta, excess - band / 2, slopes, 8, band)
        excess += band / 2
        if np.count_nonzero(curved) < size:
            break
        band /= 4
    distance = np.abs(excess)
    reach = max(band, np.partition(distance, size)[size])
    return np.where(excess < 0, program.upper, 0), np.flatnonzero(distance <= reach)


def _with_working_set(program: Program, alpha: Floats, working: Indices, size: int) -> Estimate:
    """Solve with the other rows fixed at their bounds, and take in those that then want to move."""
    while True:
        tick(f"interior point on {len(working):,} rows")
        found = interior_point(program.part(working, alpha))
        alpha[working] = found.alpha
        excess = program.signs * (program.F @ found.theta - program.targets)
        violation = np.where(alpha > 0, excess, -excess)
        violation[working] = -np.inf
        is_hard = np.isinf(program.upper[0])
        if len(working) == len(alpha) or (violation.max() <= 1e-11 if found.converged else is_hard):
            return Estimate(alpha, found.theta, found.converged)
        wrong = np.count_nonzero(violation > 0) if found.converged else len(alpha)
        more = min(max(size, len(working)), 2 * wrong + size // 4, len(alpha) - len(working))
        # With many violators θ is far off, and the worst of them say little about the margin.
        working = np.append(working, np.argpartition(-violation, more - 1)[:more])
