"""A start for a smooth kernel, as on few features, where one block of rows at a time would only crawl."""

import numpy as np
from scipy.linalg import lapack, solve_triangular

from svm_oracle.engine.guess.program import program_of
from svm_oracle.engine.guess.tall import solve_tall
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices
from svm_oracle.problem.dual import Dual

_MOST_RANK = 150


def low_rank_start(dual: Dual, space: Space, size: int) -> tuple[Floats, Indices] | None:
    """α for features that give nearly the same kernel, and `size` or more variables nearest its margin."""
    if (features := _features(dual, space, min(len(dual.rows) // 12, _MOST_RANK))) is None:
        return None
    program = program_of(dual, features)
    alpha, theta, converged = solve_tall(program)
    distance = np.where((alpha > 0) & (alpha < dual.upper), 0, np.abs(program.excess(theta)))
    return (alpha, np.flatnonzero(distance <= np.partition(distance, size)[size])) if converged else None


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
