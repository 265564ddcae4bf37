"""The proved answer to a problem."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np

from svm_oracle.display import Displayed
from svm_oracle.engine.backend import RIDGE_REACH, Interval, Overlap, Solution, mean
from svm_oracle.engine.evaluate import affine, expansion
from svm_oracle.engine.exact import Enclosure, Exact, Proved, texts
from svm_oracle.engine.numbers.bounds import ROUNDING, Bounds, rounded
from svm_oracle.engine.numbers.rationals import float_above, float_below
from svm_oracle.engine.spaces.linear import LinearFunction
from svm_oracle.engine.spaces.space import Space
from svm_oracle.problem.arrays import DATA_ROUNDING, Floats, Indices, Matrix, as_matrix, is_usual, sums_by
from svm_oracle.problem.dual import dual_of
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.statement import statement
from svm_oracle.problem.tasks import Proof


def failed_test(name: str) -> Undecided:
    return Undecided(
        f"The solution failed a last test against the problem, on {name}, so it is withheld. "
        "This is a fault in svm-oracle or in a library under it. Please report it."
    )


@contextmanager
def _within_floats(name: str) -> Iterator[None]:
    """The proof is in rationals, which have no largest number."""
    try:
        yield
    except OverflowError:
        raise InputError(f"{name} is beyond the range of float64. Rescale X, or C and the weights.") from None


@dataclass(frozen=True, eq=False, repr=False)
class Reference(Displayed):
    """The optimum in floats; `exact` or `enclosure` has it in Fractions. Made by `solve`."""

    problem: Problem
    space: Space
    found: Solution | Overlap
    prove_digits: Callable[[Problem, float, "Reference"], "Reference"]  # what `refined` goes on with
    objective_range: tuple[float, float] = (-math.inf, math.inf)  # what plain floats expect; see audit.py

    @property
    def ridge(self) -> float:
        """τ: a precomputed kernel was proved as K + τI."""
        return self.space.ridge

    @property
    def status(self) -> Literal["optimal", "infeasible"]:
        return "optimal" if self.overlap is None else "infeasible"

    @property
    def proof(self) -> Proof:
        return "enclosure" if self.enclosure else "exact"

    @property
    def exact(self) -> Exact | None:
        return self.proved if self.overlap is None and isinstance(self.proved, Exact) else None

    @property
    def enclosure(self) -> Enclosure | None:
        return self.proved if self.overlap is None and isinstance(self.proved, Enclosure) else None

    @property
    def overlap(self) -> Overlap | None:
        """Weights of rows, under which the two classes have the same mean: the proof of "infeasible"."""
        return self.found if isinstance(self.found, dict) else None

    @cached_property
    def proved(self) -> Exact | Enclosure:
        """Whichever of `exact` and `enclosure` there is."""
        if isinstance(self.found, dict):
            raise InputError("The data is not separable, so the hard margin has no solution. Use a finite C.")
        return (Exact if self.found.is_exact else Enclosure)(self.problem, self.found)

    @property
    def has_scores(self) -> bool:
        """There is no f for a hard margin on classes that overlap, nor for a ν-SVC whose ρ may be 0."""
        return self.status == "optimal" and self._near.has_margin

    @cached_property
    @_within_floats("w")
    def w(self) -> Floats | None:
        if not isinstance(g := self._near.solution.g, LinearFunction):
            return None
        return g.space.in_all_columns((g.w * (1 / self._near.scale)).floats(), self.problem.d, 0.0)

    @property
    @_within_floats("b")
    def b(self) -> float:
        return float(self._near.b)

    @property
    @_within_floats("b")
    def b_interval(self) -> tuple[float, float]:
        """The optimal intercepts. For an enclosure, bounds on them."""
        low, high = map(float, self._near.b_bounds)
        if self.enclosure:
            return math.nextafter(low, -math.inf), math.nextafter(high, math.inf)
        return low, high

    @property
    @_within_floats("rho")
    def rho(self) -> float | None:
        return None if self._near.rho is None else float(self._near.rho)

    @property
    @_within_floats("epsilon")
    def epsilon(self) -> float | None:
        return None if self._near.epsilon is None else float(self._near.epsilon)

    @cached_property
    @_within_floats("alpha")
    def alpha(self) -> Floats:
        """Unsigned, one for each row."""
        return np.abs(self._beta)

    @cached_property
    @_within_floats("A coefficient of f")
    def dual_coef(self) -> Floats:
        """The signed coefficient of each row in f."""
        return self._in_units_of_f(self._beta)

    @property
    @_within_floats("The objective")
    def objective(self) -> float:
        objective, (low, high) = float(sum(self._near.solution.objective) / 2), self.objective_range
        if objective < low or objective > high:
            raise failed_test("the objective")
        return objective

    @cached_property
    @_within_floats("The margin")
    def margin(self) -> float:
        """1/‖w‖, the distance from the boundary to f = ±1. Infinite where w is 0, or may be."""
        function = self._near.solution.g
        norm_squared, error = function.norm_squared(precise=self.exact is not None)
        if error > 1e-6 * norm_squared:
            norm_squared, error = function.norm_squared()
        if norm_squared <= Fraction(error) + (self.enclosure.radius**2 if self.enclosure else 0):
            return math.inf
        squared = self._near.scale**2 / norm_squared  # may be beyond floats, though its root is not
        halvings = (squared.numerator.bit_length() - squared.denominator.bit_length()) // 2
        return math.ldexp(math.sqrt(squared / Fraction(4) ** halvings), halvings)

    @property
    def margin_width(self) -> float:
        return 2 * self.margin

    @cached_property
    @_within_floats("A slack")
    def slacks(self) -> Floats:
        """Each row's loss before any squaring, in the units of f."""
        rows, (value, _) = self._excess
        return self._in_units_of_f(sums_by(rows, np.maximum(-value, 0), self.problem.n))

    @cached_property
    @_within_floats("A score")
    def point_status(self) -> tuple[str, ...]:
        """Where each row lies. An enclosure puts a row on the margin if it cannot tell the side."""
        rows, (value, _) = self._excess
        side = np.ones(self.problem.n, dtype=np.intp)
        np.minimum.at(side, rows, np.sign(value).astype(np.intp))
        if self.problem.is_regression:
            return tuple(np.array(["outside-tube", "on-tube", "inside-tube"])[side + 1].tolist())
        if not self.problem.is_classification:
            return tuple(np.array(["outlier", "on-boundary", "inlier"])[side + 1].tolist())
        settled = self._near.solution.settled_scores()
        depth = np.where(side < 0, 3 - self.problem.signs * np.sign(settled.value), 1 - side).astype(np.intp)
        return tuple(
            np.array(["outside", "on-margin", "inside", "on-boundary", "misclassified"])[depth].tolist()
        )

    def refined(self, digits: float) -> "Reference":
        """With so many digits of the scores, or as many as can be had. It goes on from this proof's point."""
        return self.prove_digits(self.problem, digits, self)

    def decision_function(self, X: Any) -> Floats:
        """f at each row of X. For a precomputed kernel, a row holds its values with the training rows."""
        return self.scores(X, 1e-11).value

    @_within_floats("The score of one of these rows")
    def scores(self, X: Any = None, tolerance: float = 1e-13) -> Bounds:
        """Bounds on the optimal f, at X or at the training rows. They never come from the rounded w.

        Two functions lie within them. One is the optimal g with the reported b and ρ, from which
        `shift_ranges` counts. The other is an optimal f: the same g with the optimal offsets that are nearest
        to the reported ones. For an exact reference they are the same.

        Values that floats leave wider than the tolerance, beside the largest or 1, are worked out exactly.
        """
        proved, X = self._near, None if X is None else self._queries(X)
        if not self.has_scores:
            is_rounded = bool(self.ridge or self.enclosure)
            raise InputError(
                f"At nu = {self.problem.nu:g} the margin rho is 0{' but for rounding' * is_rounded}, "
                "so f = (g + b)/rho is undefined. Raise nu."
            )
        g = proved.solution.g
        with np.errstate(all="ignore"):
            bounds = (proved.solution.scores() if X is None else g.bounds(X)).shifted(proved.raw_b)
            sizes = np.abs(bounds.value)
            allowed = tolerance * np.maximum(sizes, min(float(proved.scale), sizes.max()))
            drift = proved.solution.drift(X)
            value, radius = bounds.sharpened(
                ~(bounds.radius <= np.maximum(allowed, drift)) | ~np.isfinite(bounds.value),
                lambda close: rounded(g.exact(close, X) + proved.raw_b, g.error),
            )
            value, scale = self._in_units_of_f(value), float(proved.scale)
            radius = (radius + drift) / scale + 2 * ROUNDING * np.abs(value) * (scale != 1)
            return Bounds(value, Bounds.above(radius + self._offset_error(np.abs(value) + radius)))

    @_within_floats("The range of b")
    def shift_ranges(self, weight_slack: float = 0.0, *, inner: bool = False) -> list[tuple[float, float]]:
        """The optimal values of each offset, less the reported one, in the units of f.

        There is one offset, b, or with ν one for each side: b ∓ ρ, or b ± ε. Each range holds every optimal
        shift. With `inner` it is (a, c), where the optimal shifts reach down to a and up to c, so that s is
        within max(0, a − s, s − c) of one. Then a may be above c. `weight_slack` is the share of the smallest
        weight by which the weights are allowed to be off.
        """
        return [_floats(each, inner) for each in self._shift_ranges(weight_slack, inner)]

    @_within_floats("The range of b")
    def b_shifts(self, weight_slack: float = 0.0, *, inner: bool = False) -> tuple[float, float]:
        """The same for the intercept, which is the mean of the offsets."""
        lows, highs = zip(*self._shift_ranges(weight_slack, inner), strict=True)
        return _floats((mean(lows), mean(highs)), inner)

    @cached_property
    def unit(self) -> float:
        """What f is measured by: the margin, half the range of the targets, or for one class ρ."""
        problem = self.problem
        if problem.is_classification:
            return 1.0
        if problem.is_regression:
            targets = problem.y[problem.weights > 0]
            distances = np.abs(targets - np.median(targets))
            usual = targets[is_usual(distances, problem.parameters.get("epsilon", 0))]
            return float(np.ptp(usual) / 2 or np.ptp(targets) / 2 or abs(targets[0]) or 1)
        return abs(self.b) or 1.0

    @cached_property
    def flat_unit(self) -> float:
        """The unit where w is 0. One class then has ρ = 0 too, so it takes what a typical row adds to g."""
        if self.problem.task_type.has_y:
            return self.unit
        weights, lengths = self.problem.weights, self.lengths()
        counted = (weights > 0) & (lengths > 1e-140)
        return float(np.median(weights[counted] * lengths[counted] ** 2)) if counted.any() else 1.0

    @cached_property
    def flatness(self) -> tuple[bool, bool]:
        """Whether the terms of w* = Σβᵢφ(xᵢ) cancel but for the rounding of the data, and whether they may.

        Kernel values are products, so their rounding hides half the digits of w. That is all that a
        precomputed kernel states, and all that a solver which works with kernel values can see. A ridge τ
        adds τ‖β‖² to ‖w‖², and the rounding that it makes up for about as much.
        """
        lengths = self.lengths()
        terms = np.abs(self.dual_coef) @ lengths or self.flat_unit / lengths.max()
        radius = float(self.enclosure.radius / self.proved.scale) if self.enclosure else 0.0
        norm, in_kernel = 1 / self.margin, math.sqrt(DATA_ROUNDING) * terms
        of_ridge = math.sqrt(self.ridge) * np.linalg.norm(self.dual_coef)
        in_data = DATA_ROUNDING * terms if self.problem.kernel_type.has_features else in_kernel + 2 * of_ridge
        longest = (norm or radius) + radius  # a norm that is within the radius was given as 0
        return bool(longest <= in_data), bool(norm - radius <= in_kernel + RIDGE_REACH * of_ridge)

    def lengths(self, points: Matrix | None = None) -> Floats:
        """Upper bounds on √K(x, x), at the points or at the training rows."""
        return np.sqrt(self.space.diagonal(points))

    def evaluate(
        self,
        points: Matrix,
        b: float,
        wanted: Floats | float,
        *,
        w: Floats | None = None,
        beta: Floats | None = None,
    ) -> Bounds:
        """Someone else's w·x + b, or Σβᵢ K(xᵢ, x) + b, bounded, so that our rounding is not its error.

        Values that floats leave wider than `wanted` are worked out exactly.
        """
        if w is not None:
            return affine(points, w, b, wanted)
        assert beta is not None
        if not self.problem.kernel_type.has_features:
            return affine(points, beta, b, wanted)
        return expansion(self.space, points, beta, b, wanted)

    def certificate(self) -> dict[str, Any]:
        """The document that `svm-oracle verify` checks. It holds the training data."""
        return {
            "format": "svm-oracle-certificate",
            "version": 1,
            "status": self.status,
            "proof": self.proof,
            "problem": statement(self.problem, self.ridge),
            "claim": self.claim(),
        }

    def claim(self) -> dict[str, Any]:
        """What was proved, in exact numbers. For ν-SVC, nothing is divided by ρ."""
        if self.overlap is not None:
            return {"overlap": texts(self.overlap.get(row, Fraction(0)) for row in range(self.problem.n))}
        return self.proved.claim()

    def __repr__(self) -> str:
        answer = ""
        with suppress(InputError):  # an infeasible problem has no objective, and one may be beyond floats
            answer = f", objective={self.objective!r}"
        return f"Reference(status={self.status!r}, proof={self.proof!r}{answer})"

    @cached_property
    def _near(self) -> Proved:
        """The source of the floats, which need no long Fractions."""
        return Proved(self.problem, self.proved.found)

    @cached_property
    def _beta(self) -> Floats:
        return self._near.solution.coefficients(self.problem.n)

    @cached_property
    def _excess(self) -> tuple[Indices, Bounds]:
        """Of every row, those of weight 0 too. It is exactly 0 on the margin."""
        dual = dual_of(self.problem, np.arange(self.problem.n))
        return dual.rows, self._near.solution.settled_excess(dual)

    def _in_units_of_f(self, raw: Floats) -> Floats:
        scale = float(self._near.scale)
        with np.errstate(all="ignore"):
            scaled = raw / scale
        if scale < sys.float_info.min or not np.isfinite(scaled).all():
            raise OverflowError
        return scaled

    def _offset_error(self, sizes: Floats) -> Floats | float:
        """How far scores of such sizes move on the way to the nearest optimal offsets."""
        if self.problem.intercept != "free":  # a penalized intercept is a part of w, and so of the drift
            return 0.0
        miss = float_above(mean([max(Fraction(0), a, -c) for a, c in self._shift_ranges(0.0, inner=True)]))
        if not miss or not self.problem.task_type.divides_by_rho:
            return miss
        # f becomes (f + s)/(1 + r), where s and r are the changes of b and ρ, and neither is above the miss.
        return miss * (1 + sizes) / (1 - miss) if miss < 0.5 else math.inf

    def _shift_ranges(self, weight_slack: float, inner: bool) -> list[Interval]:
        solution, scale = self._near.solution, self._near.scale
        ranges = (ends.inner if inner else ends.outer for ends in solution.ends(weight_slack))
        return [
            ((low - center) / scale, (high - center) / scale)
            for center, (low, high) in zip(solution.centers, ranges, strict=True)
        ]

    def _queries(self, X: Any) -> Matrix:
        X = as_matrix(X, copy=False)
        if X.shape[1] != self.problem.d:
            raise InputError(
                f"X has {X.shape[1]} columns, and the problem has {self.problem.d}. Give as many."
            )
        return X


def _floats(interval: Interval, inward: bool) -> tuple[float, float]:
    low, high = interval
    return (float_above(low), float_below(high)) if inward else (float_below(low), float_above(high))
