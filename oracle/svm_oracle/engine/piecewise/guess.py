"""Which pieces are highest at the optimum, and which weights are 0. Not trusted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import localcontext
from fractions import Fraction

import numpy as np
from scipy.linalg import eigh

from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.piecewise.form import Array, Piecewise, dense_unless_sparse
from svm_oracle.engine.piecewise.gradient import ascend, suits
from svm_oracle.engine.piecewise.interior_point import Iterate, as_decimals, iterates
from svm_oracle.problem.arrays import Floats, Indices, Mask, dense
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import require_memory

FLOAT_DIGITS = 12  # of the objective
FEW_COLUMNS = 300
# As the gap closes, a multiplier falls as its power 0 or 1, or as its root where the slack tends to 0 too.
STAYS, VANISHES = 0.25, 0.75


@dataclass(frozen=True, eq=False)
class Face:
    """A point near the optimum, and the equations that should hold there."""

    x: Rationals
    alpha: Rationals
    is_tight: Mask  # the pieces that are highest in their term
    is_moving: Mask  # the entries of x that are not held at 0
    signs: Floats  # of those, where the penalty has a kink


def guess(form: Piecewise, digits: int | None) -> Face:
    """In floats, or to so many digits: for near ties, and for data that floats cannot resolve."""
    if digits:
        tick(f"guessing to {digits} digits")
        with localcontext(prec=2 * digits + 60):
            return _face(form, _path(iterates(form, as_decimals), digits))
    tick("guessing in floats")
    if form.shape[1] > 2 * FEW_COLUMNS and suits(form) and (point := ascend(form)):
        return _face_at(form, *point)
    if form.l1 and form.shape[1] > 2 * FEW_COLUMNS:
        return _by_columns(form)
    if form.l1 or form.X.shape[0] >= len(form.features):
        return _face(form, _run(form))
    # With ½‖w‖², w lies in the span of the rows.
    features, rest = form.X[:, : len(form.features)], dense(form.X[:, len(form.features) :])
    values, vectors = eigh(dense(features @ features.T))
    is_kept = values >= 1e-14 * values[-1]
    roots, vectors = np.sqrt(np.maximum(values[is_kept], 1e-300)), vectors[:, is_kept]
    X = np.hstack([vectors * roots, rest])
    path = _run(replace(form, X=X, is_penalized=form.is_penalized[-X.shape[1] :]))
    w, b = np.hsplit(path[-1].x, [len(roots)])
    x = np.hstack([(features.T @ (vectors / roots @ w.T)).T, b])
    return _face(form, [*path[:-1], path[-1]._replace(x=x)])


def precise_work(form: Piecewise) -> float:
    """Operations on Decimals in one step."""
    (outputs, width), (terms, pieces) = form.shape, form.minus.shape
    return float(terms * pieces * ((pieces - 1) * width**2 / 2 + 50) + (outputs * width) ** 3 / 3)


def _run(form: Piecewise) -> list[Iterate]:
    return _path(_in_floats(form), FLOAT_DIGITS)


def _in_floats(form: Piecewise) -> Iterable[Iterate]:
    require_memory(24 * form.unknowns.size**2, f"A problem with {form.unknowns.size:,} weights in play")
    return iterates(form)


def _path(steps: Iterable[Iterate], digits: int, earlier: Iterable[Iterate] = ()) -> list[Iterate]:
    """Until the gap is that small or, as where the objective is 0, has shrunk by far more."""
    path = list(earlier)
    for step in steps:
        if path and not 0 < step.gap < np.inf:
            break
        path.append(step)
        if step.gap * 10**digits <= step.objective or step.gap * 10 ** (digits + 30) <= path[0].gap:
            break
    return path


def _by_columns(form: Piecewise) -> Face:
    """Most weights are 0. So solve with some columns, and bring in those that α pulls hardest."""

    def pulls(alpha: Floats) -> Floats:
        padded = np.hstack([alpha[:, : int(form.is_squared)], alpha])
        z = np.abs(form.X.T @ form.coefficients(padded)).max(axis=1) / float(form.l1)
        return np.where(form.is_penalized, z, np.inf)

    sides = np.bincount(form.plus, form.weights)[form.plus]
    z = pulls(np.tile((form.weights * form.targets.clip(0) / sides)[:, None], 2 - form.is_squared))
    columns, has_left = np.sort(np.argsort(-z)[:FEW_COLUMNS]), np.zeros(len(z), dtype=bool)
    while True:
        tick(f"guessing with {len(columns):,} features")
        part = form.in_columns(columns)
        steps, path = _in_floats(replace(part, X=dense_unless_sparse(part.X))), list[Iterate]()
        for digits in (2, 5, FLOAT_DIGITS):
            path = _path(steps, digits, path)
            z = pulls(path[-1].alphas[0])
            outside = np.setdiff1d(np.argsort(-z), columns, assume_unique=True)
            if len(outside) and z[outside[0]] > 1 + 1e-9:
                break
        else:
            return _widened(_face(part, path), columns, form.shape)
        leaves = (z[columns] < 0.8) & ~has_left[columns]  # only once, so that this ends
        has_left[columns[leaves]] = True
        columns = np.union1d(columns[~leaves], outside[z[outside] > 0.8][: max(FEW_COLUMNS, len(columns))])


def _widened(face: Face, columns: Indices, shape: tuple[int, int]) -> Face:
    def wide(values: Array) -> Array:
        result = np.zeros(shape, dtype=values.dtype)
        result[:, columns] = values
        return result

    x = Rationals(wide(face.x.top), face.x.bottom)
    return replace(face, x=x, is_moving=wide(face.is_moving), signs=wide(face.signs))


def _face(form: Piecewise, path: list[Iterate]) -> Face:
    """Where both a multiplier and its slack tend to 0, the equation is kept and its unknown starts at 0."""
    last = path[-1]
    before = next((each for each in reversed(path) if each.gap > 300 * last.gap), path[0])

    def powers(group: int) -> Floats:
        alpha = np.log((last.alphas[group] / before.alphas[group]).astype(float))
        slack = np.log((last.slacks[group] / before.slacks[group]).astype(float))
        return np.asarray(np.nan_to_num(alpha / np.minimum(alpha + slack, -1e-9)))

    padding = ((0, 0), (int(form.is_squared), 0))
    power, alpha = (
        np.pad(powers(0), padding),
        np.hstack([last.alphas[0][:, : form.is_squared] * 0, last.alphas[0]]),
    )
    x, is_moving, signs = last.x.copy(), form.unknowns.copy(), np.zeros(form.shape)
    if form.l1:
        of_kink = powers(1)
        is_moving[form.penalized] = of_kink.max(axis=1) > STAYS
        signs[form.penalized] = np.where(last.alphas[1][:, 0] < last.alphas[1][:, 1], 1.0, -1.0)
        x[form.penalized] *= of_kink.max(axis=1) > VANISHES
    return Face(_exactly(x), _exactly(alpha * (power < STAYS)), power < VANISHES, is_moving, signs)


def _face_at(form: Piecewise, x: Floats, alpha: Floats) -> Face:
    """Of a point whose zeros are exact."""
    prices = form.prices.floats()
    unspent = prices - alpha.sum(axis=1)
    alpha = np.column_stack([unspent * (unspent > 1e-12 * prices) * (not form.is_squared), alpha])
    is_tight = alpha > 0
    is_tight[:, 0] |= form.is_squared
    has_kink = form.penalized & bool(form.l1)
    is_moving = form.unknowns & ((x != 0) | ~has_kink)
    return Face(_exactly(x), _exactly(alpha), is_tight, is_moving, np.sign(x) * has_kink)


def _exactly(values: Array) -> Rationals:
    if values.dtype != object:
        return Rationals.of(np.nan_to_num(values, posinf=0, neginf=0))
    flat = Rationals.of_fractions(map(Fraction, values.flat))
    return Rationals(flat.top.reshape(values.shape), flat.bottom)
