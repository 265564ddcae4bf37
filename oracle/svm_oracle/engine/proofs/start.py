"""From floating-point multipliers to a point that is exactly feasible, with an independent basis."""

from fractions import Fraction

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, qr

from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.point import Frame, Point
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import Floats, Indices, Matrix, beside, dense
from svm_oracle.problem.clock import tick
from svm_oracle.problem.dual import Dual


def starting_point(dual: Dual, space: Space, alpha: Floats, *, with_basis: bool = True) -> Point:
    """Multipliers that equal a bound stay there. An independent set of the others is the basis."""
    levels = np.where(alpha >= dual.upper, dual.weights, np.maximum(alpha, 0) / float(dual.unit))
    if dual.kind == "box":
        levels = np.minimum(levels, dual.weights)
    clearance = np.minimum(alpha, dual.upper - alpha)
    free = np.flatnonzero(clearance > 0)
    basis = independent(dual, space, free, clearance[free]) if with_basis else free[:0]
    for group in range(len(dual.totals)):  # each group needs a member to take up its equality
        if group not in dual.groups[basis]:
            basis = np.append(basis, _cheapest_to_move(_point_at(dual, space, levels, basis), group))
    return _point_at(dual, space, levels, basis)


def _point_at(dual: Dual, space: Space, levels: Floats, basis: Indices) -> Point:
    frame = Frame(dual, space, levels, basis[:0]).with_levels(basis, 0, basis)
    return Point(frame, Rationals.of(levels[basis]) * dual.unit)


def _cheapest_to_move(point: Point, group: int) -> int:
    """However little a variable takes up, it becomes free and fixes λ. So it must be next to the margin."""
    dual, lack = point.dual, point.imbalances()[group]
    if not lack:
        return int(np.argmax(dual.groups == group))
    rises, gradient = (dual.signs > 0) == (lack > 0), point.gradient((Fraction(0),) * len(dual.totals)).value
    costs = np.nan_to_num(np.where(rises, gradient, -gradient))
    can_move = np.where(rises, point.can_rise, point.can_fall)
    return int(np.lexsort((costs, ~can_move, dual.groups != group))[0])


def balanced(point: Point) -> Point:
    """A feasible point close to one that is within its bounds, and misses the equalities by a little."""
    for group in range(len(point.dual.totals)):
        while lack := point.imbalances()[group]:
            tick()
            point = _absorb(point, group, lack)
    return point


def _absorb(point: Point, group: int, lack: Fraction) -> Point:
    """Move the basic variable with the most room as far as helps. If none has any, bring another in."""
    dual, frame = point.dual, point.frame
    rises = (dual.signs > 0) == (lack > 0)
    can_move = np.where(rises, point.can_rise, point.can_fall) & (dual.groups == group)
    room = np.where(can_move, np.where(rises, point.room, point.alpha), -1.0)
    if can_move[frame.basis].any():
        place = int(np.argmax(room[frame.basis]))
        rising, step = rises[frame.basis[place]], abs(lack)
        if not rising or dual.kind == "box":
            step = min(step, (point.headroom if rising else point.values).at(place))
        direction = (np.arange(len(frame.basis)) == place) * (1.0 if rising else -1.0)
        return Point(frame, point.values + Rationals.of(direction) * step)
    leaves = dual.groups[frame.basis] == group
    leaving, basis = frame.basis[leaves], np.append(frame.basis[~leaves], np.argmax(room))
    levels = dual.weights[leaving] * point.can_fall[leaving]
    return Point(frame.with_levels(leaving, levels, basis), point.exact_alpha(basis))


def independent(dual: Dual, space: Space, variables: Indices, clearance: Floats) -> Indices:
    """A largest subset whose KKT equations are independent, preferring those far from their bounds."""
    if dual.kind == "squared" or len(variables) <= 1:
        return variables
    preference = np.maximum(clearance / clearance.max(), 1e-2)
    members = 1.0 * (dual.groups[variables, None] == np.arange(len(dual.totals) or bool(dual.constant)))
    rows = dual.rows[variables]
    if isinstance(space, LinearSpace) and space.X.shape[1] < 2 * len(rows) + 100:
        return variables[_independent_rows(_equilibrated(space.X[rows], members), preference)]
    gram = space.gram(rows, rows)
    gram += members @ members.T * (np.median(gram.diagonal()) or 1.0)
    lengths = np.sqrt(np.maximum(gram.diagonal(), 1e-300)) / preference
    _, order, rank, _ = lapack.dpstrf((gram / lengths / lengths[:, None]).T, tol=1e-14, overwrite_a=True)
    return variables.take(np.sort(order[:rank] - 1))


def _equilibrated(X: Matrix, members: Floats) -> Matrix:
    """The same dependences among the rows, with no offset or scale of a feature to hide them."""
    if not sparse.issparse(X):
        X = beside(X - X[0] if members.size else X, members)
        return X / np.maximum(np.abs(X).max(axis=0), 1e-300)
    X, sizes = beside(X, members), np.zeros(X.shape[1] + members.shape[1])
    np.maximum.at(sizes, X.indices, np.abs(X.data))
    X.data /= sizes[X.indices]
    return X[:, np.flatnonzero(sizes)] if sizes.any() else X


def _independent_rows(X: Matrix, preference: Floats) -> Indices:
    """Pivoted QR on one batch after another, each from the rows that are still outside the span."""
    width = X.shape[1]
    span, chosen = np.empty((width, 0)), np.empty(0, dtype=np.intp)
    waiting, probe = np.argsort(-preference), np.sin(np.arange(1, width + 1) ** 2)
    while len(waiting):
        batch, waiting = np.split(waiting, [2 * (width - len(chosen)) + 20])
        columns = dense(X[batch]).T * preference[batch]
        for _ in range(2 if len(chosen) else 0):
            columns -= span @ (span.T @ columns)
        if len(waiting):
            q, r, order = qr(columns, mode="economic", pivoting=True, check_finite=False)
        else:
            r, order = qr(columns, mode="r", pivoting=True, check_finite=False)
        rank = np.count_nonzero(np.abs(r.diagonal()) > 1e-11)
        chosen = np.append(chosen, batch[order[:rank]])
        if len(waiting):
            span = np.hstack([span, q[:, :rank]])
            outside = np.abs(X @ (probe - span @ (span.T @ probe))) > 1e-9
            waiting = waiting[outside[waiting]]
    return np.sort(chosen)
