"""From guesses to the best proof that is worth its time. Only `PrimalDual` is trusted."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

import numpy as np
from flint import fmpz_mat

from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.piecewise.equations import exact_seconds, solved
from svm_oracle.engine.piecewise.form import Piecewise
from svm_oracle.engine.piecewise.guess import Face, guess, precise_work
from svm_oracle.engine.piecewise.primal_dual import PrimalDual
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import Undecided
from svm_oracle.problem.tasks import Proof

# Digits of the objective. Weights have about half as many.
FULL_DIGITS, LEAST_DIGITS = 28, 8
PRECISE_DIGITS = 45, 130
MOST_PIVOTS = 6
FEW_ROWS = 150
QUICK_SECONDS, PATIENT_SECONDS, MOST_SECONDS = 0.01, 2.0, 60.0  # of an exact solution
QUICK_STEP, PATIENT_STEP, SLOWEST_STEP = 5e4, 5e5, 1e7  # operations on Decimals


def prove(
    form: Piecewise, proof: Proof | None, digits: float | None, *, for_zeros: bool = True
) -> PrimalDual:
    """The first proof that is as good as was asked, or by default the best one that is quick.

    Under the plain hinge, only an exact proof shows that a weight is 0. `for_zeros` waits longer for one.
    """
    wanted = 2 * digits + 2 if digits else FULL_DIGITS
    face = cache(partial(guess, form))
    if exact := next((each for each in _exact_tries(form, face, proof, for_zeros) if each.gap == 0), None):
        return exact
    if proof == "exact":
        raise Undecided("No exact proof was found. Ask for an enclosure.")
    least, best = wanted if digits else LEAST_DIGITS, None
    for precision in (None, *PRECISE_DIGITS):
        if precision and precise_work(form) > (QUICK_STEP if _has(best, least) else SLOWEST_STEP):
            break
        for found in _tries(form, face(precision), exactly=False):
            best = best if best and best.gap <= found.gap else found
            if _has(best, wanted):
                return best
    if proof and not _has(best, least):  # as where the objective is 0, of which no enclosure has a digit
        return prove(form, None, digits)
    if best is None or not _has(best, least):
        raise Undecided(
            "No proof was found, or none as sharp as was asked. Center and scale the features, or choose a "
            "less extreme C."
        )
    return best


def exactly_on(form: Piecewise, face: Face) -> PrimalDual | None:
    """An optimum on this face or one next to it, if that is affordable."""
    tries = _tries(form, face, exactly=True) if exact_seconds(form, face) <= MOST_SECONDS else ()
    return next((each for each in tries if each.gap == 0), None)


def _exact_tries(
    form: Piecewise, face: Callable[[int | None], Face], proof: Proof | None, for_zeros: bool
) -> Iterator[PrimalDual]:
    """Those that are affordable."""
    is_patient = form.X.shape[0] <= FEW_ROWS or (for_zeros and form.l1 and not form.is_squared)
    seconds = np.inf if proof else PATIENT_SECONDS if is_patient else QUICK_SECONDS
    step = SLOWEST_STEP if proof else PATIENT_STEP if form.X.shape[0] <= FEW_ROWS else QUICK_STEP
    for precision in (None, *PRECISE_DIGITS) if proof != "enclosure" else ():
        if (precision and precise_work(form) > step) or exact_seconds(form, face(precision)) > seconds:
            return
        yield from _tries(form, face(precision), exactly=True)


def _has(proved: PrimalDual | None, digits: float) -> bool:
    return proved is not None and proved.gap <= proved.primal * Fraction(0.1**digits)


def _tries(form: Piecewise, face: Face, *, exactly: bool) -> Iterator[PrimalDual]:
    """The point of the face, and of others that mend what it breaks. Last comes the guess as it stands."""
    given = face
    for _ in range(MOST_PIVOTS):
        tick("solving exactly" if exactly else "refining the guess")
        try:
            point = solved(form, face, exactly=exactly)
            yield _feasible(form, point)
        except OverflowError:  # equations that are all but dependent
            break
        pivoted = _pivoted(form, face, point, Fraction(0 if exactly else 1e-14))
        changes = (pivoted.is_tight != face.is_tight).sum() + (pivoted.is_moving != face.is_moving).sum()
        if not 0 < changes <= 10 + len(form.rows) / 50:
            break
        face = pivoted
    yield _feasible(form, given)


def _pivoted(form: Piecewise, face: Face, point: Face, noise: Fraction) -> Face:
    """Without the equations whose unknown has the wrong sign, and with those that the point oversteps."""
    pieces, z = form.pieces(point.x), form.pull(point.alpha)
    highest = 0 if form.is_squared else point.alpha.top.argmax(axis=1)
    above = (
        pieces - pieces[np.arange(len(pieces)), highest][:, None] - noise * Fraction(abs(form.targets).max())
    )
    is_tight = (face.is_tight & (point.alpha.top >= 0)) | (above.top > 0)
    is_pulled = (Rationals(np.abs(z.top), z.bottom) - form.l1 * (1 + noise)).top > 0
    enters = form.unknowns & ~face.is_moving & is_pulled
    is_moving = (face.is_moving & (point.x.signs() * face.signs >= 0)) | enters
    x, alpha = face.x.signed(is_moving.astype(float)), face.alpha.signed(is_tight.astype(float))
    signs = np.where(enters, z.signs(), face.signs)
    return replace(face, x=x, alpha=alpha, is_tight=is_tight, is_moving=is_moving, signs=signs)


def _feasible(form: Piecewise, point: Face) -> PrimalDual:
    """Multipliers are only ever lowered, so that each step keeps what the earlier ones have mended."""
    alpha = Rationals(np.maximum(point.alpha.top, 0), point.alpha.bottom)
    alpha.top[:, 0] = 0
    if form.is_squared:
        pieces = form.pieces(point.x)
        alpha = form.prices[:, None] * Rationals(np.maximum(pieces.top, 0), pieces.bottom) * 2
    else:
        both = Rationals.joined([form.prices[:, None], alpha], axis=1)
        spent = np.minimum(np.cumsum(both.top[:, 1:], axis=1), both.top[:, :1])
        alpha = Rationals(np.diff(spent, axis=1, prepend=spent[:, :1]), both.bottom)
    if not form.is_penalized.all() and form.coefficients(alpha.top).sum(axis=0).any():
        alpha = alpha * _balancing(form, alpha)[form.plus][:, None]
    if not form.l2:
        z = form.pull(alpha)
        alpha = alpha * (form.l1 / max(form.l1, Fraction(np.abs(z.top).max(), z.bottom)))
    return PrimalDual(form, point.x, alpha)


def _balancing(form: Piecewise, alpha: Rationals) -> Rationals:
    """A factor up to 1 for the terms of each output, after which α pulls at no intercept.

    α flows from `plus` to `minus`, so the factors are the steady state of a Markov chain. Each part of the
    chain that nothing leaves has its own.
    """
    size = form.outputs + 1
    flows = np.zeros((size, size), dtype=object)
    np.add.at(flows, (form.minus, form.plus[:, None]), alpha.top)
    basis, count = fmpz_mat((flows - np.diag(flows.sum(axis=0))).tolist()).nullspace()
    states = [[abs(int(basis[i, j])) for i in range(size)] for j in range(count)]
    return Rationals.of_fractions(max(Fraction(each[i], max(each)) for each in states) for i in range(size))
