"""Points beyond the training rows at which two decision functions are compared."""

import numpy as np
from scipy import linalg, sparse

from svm_oracle.engine.reference import Reference
from svm_oracle.problem.arrays import Floats, Matrix, dense, scaled_rows, squared_lengths
from svm_oracle.problem.problem import Problem

ON_SEGMENTS = 200
MIDPOINTS = 20  # of those: symmetric data puts some exactly on the boundary
OFF_SPAN = 50
MOST_OFF_SPAN_ENTRIES = 2_000_000
HIGHEST_RANK = 1500
# Each level's tolerance lies just below one of these distances from the boundary.
DISTANCES = np.array([0.5, 0.04, 0.004, *(1.2 * 10.0 ** -np.arange(1, 11))])
CROSSINGS = 20


def probes(problem: Problem, seed: int) -> Matrix:
    """They keep close to the data: far from it, an answer that is good enough may differ at will."""
    random = np.random.default_rng(seed)
    X = problem.X
    starts = random.integers(problem.n, size=ON_SEGMENTS)
    ends = (starts + random.integers(1, max(2, problem.n), size=ON_SEGMENTS)) % problem.n
    shares = np.where(np.arange(ON_SEGMENTS) < MIDPOINTS, 0.5, random.random(ON_SEGMENTS))
    on_segments = between(X[starts], X[ends], shares)
    return stacked(on_segments, _off_span(X, random, X)) if problem.kernel_type.has_w else on_segments


def boundary_probes(reference: Reference, shifts: tuple[float, float], scale: float, seed: int) -> Matrix:
    """For labels: points where every optimal f is barely positive, or barely negative."""
    random = np.random.default_rng(seed)
    X = reference.problem.X
    scores = reference.decision_function(X)
    levels = np.repeat([*(scale * DISTANCES - shifts[0]), *(-scale * DISTANCES - shifts[1])], CROSSINGS)
    levels = levels[(scores.min() < levels) & (levels < scores.max())]
    if not len(levels):
        return X[:0]
    order = np.argsort(scores)
    splits = np.searchsorted(scores[order], levels)
    below, above = X[order[random.integers(0, splits)]], X[order[random.integers(splits, len(order))]]
    if reference.problem.kernel_type.is_affine:
        low, high = reference.decision_function(below), reference.decision_function(above)
        near = between(below, above, (levels - low) / np.maximum(high - low, np.finfo(float).tiny))
        return stacked(near, _off_span(X, random, near)) if reference.problem.kernel_type.has_w else near
    shares = np.full(len(levels), 0.5)
    for step in 0.5 ** np.arange(2, 42):
        shares += np.where(reference.decision_function(between(below, above, shares)) < levels, step, -step)
    return between(below, above, shares)


def between(starts: Matrix, ends: Matrix, shares: Floats) -> Matrix:
    return starts + scaled_rows(ends - starts, shares)


def stacked(top: Matrix, bottom: Matrix) -> Matrix:
    if sparse.issparse(top):
        return sparse.vstack([top, sparse.csr_array(bottom)], format="csr")
    return np.vstack([top, bottom])


def _off_span(X: Matrix, random: np.random.Generator, starts: Matrix) -> Floats:
    """Some of `starts`, moved at right angles to the data's affine span, where the rows cannot see w."""
    n, d = X.shape
    count = min(OFF_SPAN, max(2, MOST_OFF_SPAN_ENTRIES // d))
    differences = X - X[np.zeros(n, dtype=int)]
    mean = np.asarray(differences.mean(axis=0))
    radius = np.sqrt(max(squared_lengths(differences).mean() - mean @ mean, 0)) or 1.0
    directions = _orthogonal_to(differences, random.standard_normal((count, d)))
    lengths = np.sqrt(squared_lengths(directions))
    if not lengths.all():
        return np.zeros((0, d))
    chosen = starts[random.integers(starts.shape[0], size=count)]
    return np.asarray(dense(chosen) + radius * directions / lengths[:, None])


def _orthogonal_to(rows: Matrix, directions: Floats) -> Floats:
    """Directions at right angles to every row, or zeros if there are none."""
    sizes = np.sqrt(squared_lengths(rows.T))
    used = sizes > 0
    if not used.any():
        return directions
    result = np.where(used, 0.0, directions / np.median(sizes[used]))
    if min(rows.shape[0], used.sum()) > HIGHEST_RANK:
        return result
    # With columns of one length, a feature that is merely small is not taken for one that is absent.
    Z = rows[:, used] @ sparse.diags_array(1 / sizes[used])
    free = directions[:, used]
    if Z.shape[0] >= Z.shape[1]:
        values, vectors = np.linalg.eigh(dense(Z.T @ Z))
        unseen = vectors[:, values <= 1e-13 * values[-1]]
        free = free @ unseen @ unseen.T
    else:  # there is always room, so a ridge does no harm, and a factorization is ten times as quick
        gram = dense(Z @ Z.T)
        factor = linalg.cho_factor(gram + 1e-13 * gram.trace() * np.eye(len(gram)))
        free = free - (Z.T @ linalg.cho_solve(factor, Z @ free.T)).T
    result[:, used] = free / sizes[used]
    return result
