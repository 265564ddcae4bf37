"""Every optimal x, where there may be many: how close any can come to a target, and one that comes closest.

Let δ be an optimal x less the proved one. The entries that the proof holds move by its tolerance at most. The
loose ones have Rδ near 0, for its held rows R. So δ = Nt + e, where t is δ in the entries that R leaves open,
and e is tiny. No loose weight may change its sign, and no piece may overtake the leader of its term. That is
linear in t, so the least distance is a linear program, and any multipliers for it prove a lower bound.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

from svm_oracle.engine.numbers.bounds import ROUNDING, TINY, Bounds
from svm_oracle.engine.numbers.rationals import Rationals, float_above
from svm_oracle.engine.piecewise.equations import independent_in_floats
from svm_oracle.engine.piecewise.guess import Face
from svm_oracle.engine.piecewise.primal_dual import PrimalDual, least_eigenvalue
from svm_oracle.engine.piecewise.prove import exactly_on
from svm_oracle.problem.arrays import Floats, Mask, Matrix, dense, squared_lengths
from svm_oracle.problem.clock import tick

TIE = Fraction(1, 10**9)  # of the least price. A smaller multiplier may come from rounding C or the weights
NOISE = 1e-11  # of the terms of a sum. What is less is left out of the program, and counted as a doubt
ROWS_A_ROUND, MOST_ROUNDS = 200, 30
SHARES = 1 - 1e-13, 1 - 1e-7  # of a step, so that rounding does not carry it out of the set


class Linear(NamedTuple):
    """Functions of an optimal δ: each is within `doubt` of slopes @ t."""

    slopes: Floats
    doubt: Floats


@dataclass(frozen=True, eq=False)
class Optima:
    proved: PrimalDual

    @classmethod
    def of(cls, proved: PrimalDual) -> "Optima | None":
        """None where the radii say it all. A tie that only rounding breaks is left open."""
        form = proved.form
        lenient = proved.ignoring(TIE * min(form.C * Fraction(form.weights.min()), form.l1 or Fraction(1)))
        if np.array_equal(lenient.is_loose, proved.is_loose) and np.array_equal(
            lenient.is_held, proved.is_held
        ):
            lenient = proved
        return cls(lenient) if None in lenient.radii else None

    def linear(self, matrix: Matrix) -> Linear:
        """That with a row of this matrix as its coefficients, in the loose entries."""
        N, e = self._directions
        slopes = dense(matrix @ N)
        sizes = dense(abs(matrix) @ np.abs(N))
        is_noise = np.abs(slopes) <= NOISE * sizes
        lost = np.abs(slopes) * is_noise + (len(N) + 2) * ROUNDING * sizes
        return Linear(slopes * ~is_noise, Bounds.above(abs(matrix) @ e + lost @ self._steps + TINY))

    def spread(self, functions: Linear) -> Floats:
        """How far each can move at most."""
        return Bounds.above(np.abs(functions.slopes) @ self._steps + functions.doubt)

    def nearest(self, slopes: Floats, limits: Floats, units: Floats) -> tuple[Floats, Floats]:
        """A t with the least E in slopes @ t ≤ limits + E × units, and each row's multiplier. Not trusted.

        Each round brings in the rows that are broken most, and magnifies what is left, to gain more digits.
        """
        from scipy.optimize import linprog

        walls, room = self._walls
        A, h = np.vstack([slopes, walls.slopes]), np.append(limits, room)
        u = np.append(units, np.zeros(len(room)))
        widths = np.abs(slopes / units[:, None]).max(axis=0)
        widths = np.where(widths > 0, widths, 1.0)
        sizes = np.where(u > 0, u, np.abs(A / widths).max(axis=1) + TINY)
        A, h, u = A / widths / sizes[:, None], h / sizes, u / sizes
        t, y, error, rows = np.zeros(len(widths)), np.zeros(len(h)), 0.0, np.zeros(0, dtype=np.intp)
        for _ in range(MOST_ROUNDS):
            tick("looking for the nearest optimum")
            excess = A @ t - h - error * u
            if excess.max() <= 1e-6 * error + 4 * ROUNDING * np.abs(t).sum():
                break
            rows = np.union1d(rows, np.argsort(-excess)[:ROWS_A_ROUND])
            zoom = excess.max() + error
            found = linprog(
                np.append(0 * t, 1),
                np.column_stack([A[rows], -u[rows]]),
                np.minimum((h - A @ t)[rows] / zoom, 1e15),
                bounds=[(None, None)] * len(t) + [(0, None)],
            )
            if not found.success:
                break
            t, error = t + zoom * found.x[:-1], zoom * found.x[-1]
            y[rows] = np.maximum(-found.ineqlin.marginals, 0)
        return t / widths, y / sizes

    def least(self, functions: Linear, limits: Floats, units: Floats, y: Floats) -> float:
        """No optimum has functions ≤ limits + E × units with a smaller E. Any multipliers y ≥ 0 will do."""
        walls, room = self._walls
        used = np.flatnonzero(y)
        slopes, doubt = (np.concatenate(each)[used] for each in zip(functions, walls, strict=True))
        limits, rounding = np.append(limits, room)[used], (len(used) + 8) * ROUNDING
        residual = np.abs(y[used] @ slopes) + rounding * y[used] @ np.abs(slopes)
        lost = Bounds.above(residual @ self._steps + y[used] @ (doubt + rounding * np.abs(limits)))
        gain, total = -y[used] @ limits - lost, y[: len(units)] @ units
        return float(gain / total * (1 - rounding)) if gain > 0 and total > 0 else 0.0

    def moved(self, t: Floats) -> PrimalDual:
        """About optimal, with no proof."""
        change = np.zeros(self.proved.form.shape)
        change[self.proved.is_loose] = self._directions[0] @ t
        return replace(self.proved, x=self.proved.x + Rationals.of(change), negligible=Fraction(0))

    def exact(self, t: Floats) -> PrimalDual | None:
        """An optimum at about that place, if one can be proved."""
        proved, form = self.proved, self.proved.form
        is_moving = proved.is_loose | (
            form.unknowns & (bool(form.l2) & ((proved.x.top != 0) | (not form.l1)))
        )
        is_tight = proved.is_held.copy()
        alpha = proved.all_alpha
        is_tight[np.arange(len(alpha)), alpha.top.argmax(axis=1) * (not form.is_squared)] = True
        for share in SHARES:
            x = self.moved(share * t).x.signed(is_moving.astype(float))
            face = Face(x, alpha.signed(is_tight.astype(float)), is_tight, is_moving, self._signs)
            if found := exactly_on(form, face):
                return found
        return None

    @cached_property
    def _signs(self) -> Floats:
        return self.proved.z.signs() * self.proved.form.penalized * bool(self.proved.form.l1)

    @cached_property
    def _slack(self) -> float:
        """How far the held entries, and the gap, let a held row move."""
        return float(Bounds.above(float_above(self.proved.tolerance) * self.proved.widening))

    @cached_property
    def _split(self) -> tuple[Matrix, Floats, Mask]:
        """R with columns of about one length, the powers of two that make it so, and the basic columns."""
        R = self.proved.held_differences
        lengths = np.sqrt(squared_lengths(R.T)) if R.shape[0] else np.zeros(R.shape[1])
        scales = 2.0 ** -np.frexp(lengths)[1]
        R = R @ sparse.diags_array(scales)
        is_basic = np.zeros(len(scales), dtype=bool)
        if lengths.any():
            is_basic[independent_in_floats(R.T.tocsr() if sparse.issparse(R) else R.T, 1.0 + 0 * scales)] = (
                True
            )
        return R, scales, is_basic & (lengths > 0)

    @cached_property
    def _directions(self) -> tuple[Floats, Floats]:
        """N, and a bound on each entry of e. In the basic entries, Re = Rδ − RNt."""
        R, scales, is_basic = self._split
        N, e = np.zeros((len(scales), np.count_nonzero(~is_basic))), np.zeros(len(scales))
        N[~is_basic] = np.eye(N.shape[1])
        basis = R[:, is_basic]
        if is_basic.any() and (least := least_eigenvalue(basis)):
            factor = cho_factor(dense(basis.T @ basis))
            for _ in range(3):
                N[is_basic] -= cho_solve(factor, basis.T @ (R @ N))
            N[is_basic] *= np.abs(N[is_basic]) > NOISE
            misses = np.abs(R @ N) + (len(N) + 2) * ROUNDING * (abs(R) @ np.abs(N))
            rows = misses @ (self._steps / scales[~is_basic]) + self._slack + TINY
            e[is_basic] = Bounds.above(np.linalg.norm(rows) / math.sqrt(least))
        else:
            e[is_basic] = self._extents[is_basic] / scales[is_basic]
        return scales[:, None] * N / scales[~is_basic], scales * e

    @cached_property
    def _steps(self) -> Floats:
        """A bound on each entry of t."""
        return np.asarray(self._extents[~self._split[2]])

    @cached_property
    def _extents(self) -> Floats:
        """Bounds on δ in the loose entries. No optimum pays more for one term than the whole objective."""
        proved, form = self.proved, self.proved.form
        objective, x = float_above(proved.primal), np.abs(proved.x.floats())
        by_penalty = math.sqrt(2 * objective / form.l2) if form.l2 else objective / form.l1
        sizes = np.where(proved.is_loose, by_penalty, x + float_above(proved.tolerance)) * form.penalized
        # Some term pushes each output up against each other one, so no intercept lags far behind.
        of_w = 2 * (abs(form.X) @ sizes.max(axis=0))[form.rows]
        lags = np.abs(form.targets) + form.epsilon + of_w + 1 + objective / proved.form.prices.floats()
        lag = max(lags[form.plus == each].min() for each in np.unique(form.plus))
        return Bounds.above(np.where(form.penalized, sizes, lag) + x)[proved.is_loose]

    @cached_property
    def _walls(self) -> tuple[Linear, Floats]:
        """Functions that no optimum takes above their room, which is not negative."""
        proved, form = self.proved, self.proved.form
        leaders = proved.all_alpha.top.argmax(axis=1) * (not form.is_squared)
        terms, others = np.nonzero(np.arange(form.minus.shape[1]) != leaders[:, None])
        pieces = form.pieces(proved.x)
        behind = np.abs((pieces[terms, leaders[terms]] - pieces[terms, others]).floats())
        shares = float_above(proved.gap) / form.prices.floats()[terms]
        # Under a squared loss, a piece is within √(gap/u) of α/2u or below it, at the proved x too.
        if form.is_squared:
            behind, of_gap = behind * (pieces.top[terms, others] < 0), 2 * np.sqrt(shares)
        else:  # the leader's multiplier is at least its share of the price
            of_gap = form.minus.shape[1] * shares
        signs = self._signs[proved.is_loose]
        rises = sparse.csr_array(form.differences(terms, leaders[terms], others, proved.is_loose))
        slopes, doubt = self.linear(sparse.vstack([rises, sparse.diags_array(-signs)], format="csr"))
        room = np.append(behind, np.abs(proved.x.floats()[proved.is_loose]))
        doubt = Bounds.above(doubt + np.append(of_gap, 0 * signs) + self._slack)
        matters = slopes.any(axis=1)
        return Linear(slopes[matters], doubt[matters]), room[matters]
