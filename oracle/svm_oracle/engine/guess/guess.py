"""Which floating-point solver suits a problem, and a second opinion where it does not converge."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from svm_oracle.engine.guess.blocks import solve_in_blocks
from svm_oracle.engine.guess.normal import factoring_seconds, suits_iteration
from svm_oracle.engine.guess.program import FloatDual, program_of
from svm_oracle.engine.guess.tall import solve_tall, with_ridge
from svm_oracle.engine.guess.warm import from_start
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Matrix, dense
from svm_oracle.problem.clock import OutOfTime, tick, worker_threads
from svm_oracle.problem.dual import Dual
from svm_oracle.problem.kkt import Multipliers

MOST_FEATURES = 4000  # for equations in w
MOST_RANK = 400  # of a kernel matrix whose factor serves as features
MOST_FOR_CLARABEL = 10**6  # entries


def guess(dual: Dual, space: Space, start: Multipliers | None = None, *, any_optimum: bool = False) -> Floats:
    """α, exactly at a bound wherever it is thought to belong there.

    Where many α are optimal, a start has no say in which one is found, unless `any_optimum` will do.
    """
    count = len(dual.rows)
    X = space.X if isinstance(space, LinearSpace) and _is_solved_for_w(dual, space.X) else None
    if any_optimum and space.features is not None and space.features.shape[1] <= MOST_RANK:
        X = space.features  # they leave out the ridge, which is of the size of rounding
    if start and X is None and (alpha := from_start(space, start, any_optimum=any_optimum)) is not None:
        return alpha
    program = program_of(dual, X)
    found = solve_in_blocks(dual, space) if X is None else solve_tall(program)
    if found.converged and X is not None and X is space.features:
        found = with_ridge(program, found, space.ridge)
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
    second = _by_overlap(program) if dual.kind == "hard" else by_clarabel(program)
    if second is not None:
        alpha[suspects] = second
    return alpha


def _is_solved_for_w(dual: Dual, X: Matrix) -> bool:
    return X.shape[1] < min(len(dual.rows), MOST_FEATURES) or suits_iteration(X, dual.delta)


def by_clarabel(program: FloatDual) -> Floats | None:
    """α, from the program over (α, w), or None if Clarabel reports no solution."""
    import clarabel

    count, width = len(program.signs), int(program.penalty.sum())
    signs, identity = sparse.diags_array(program.signs), sparse.eye_array(count, count + width)
    curvature = sparse.diags_array(np.array(program.delta))
    if program.gram is not None:
        curvature = curvature + sparse.csr_array(program.gram * program.signs * program.signs[:, None])
    F = sparse.csr_array(program.F)
    links = sparse.hstack([-F.T @ signs, sparse.eye_array(F.shape[1], width)])
    bounds = [(-identity, np.zeros(count)), (identity, program.upper)][: 1 + np.isfinite(program.upper[0])]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-12
    solver = clarabel.DefaultSolver(
        sparse.csc_matrix(sparse.triu(sparse.block_diag([curvature, sparse.eye_array(width)]))),
        np.append(-program.signs * program.targets, np.zeros(width)),
        sparse.csc_matrix(sparse.vstack([links, *(matrix for matrix, _ in bounds)])),
        np.concatenate([program.pull, *(limit for _, limit in bounds)]),
        [clarabel.ZeroConeT(F.shape[1]), clarabel.NonnegativeConeT(count * len(bounds))],
        settings,
    )
    solver.set_termination_callback(_is_out_of_time)
    tick(cost=10 * factoring_seconds(count) * (program.gram is not None))
    with worker_threads(1) as pool:  # this thread stays free to take Ctrl-C, which ends the other's time
        solution = pool.submit(solver.solve).result()
    tick()
    if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        return None
    alpha = np.array(solution.x[:count])
    distances, prices = (np.reshape(v[F.shape[1] :], (-1, count)) for v in (solution.s, solution.z))
    active = distances / np.abs(alpha).max() < prices / max(1.0, prices.max())
    return np.where(active[0], 0, np.where(active[-1], program.upper, alpha))


def _is_out_of_time(_: object) -> bool:
    try:
        tick()
    except OutOfTime:
        return True
    return False


def _by_overlap(program: FloatDual) -> Floats:
    """α along a ray of the hard margin's dual, with few rows: where the classes' hulls come nearest."""
    from scipy.optimize import nnls

    features = dense(program.F)
    if program.gram is not None:
        values, vectors = np.linalg.eigh(program.gram)
        features = np.hstack([vectors[:, values > 1e-13 * values[-1]], features])
    scales = np.maximum(np.abs(features).max(axis=0), 1e-300)
    equations = np.vstack([(features / scales).T * program.signs, np.ones(len(features))])
    try:
        weights, _ = nnls(equations, np.eye(len(equations))[-1], maxiter=30 * len(features))
    except RuntimeError:
        return np.zeros(len(features))
    # Far enough along the ray that the part of α which the targets call for is small beside it.
    return np.asarray(weights * 2.0**60 / max(scales.min(initial=1), 1e-50) ** 2)
