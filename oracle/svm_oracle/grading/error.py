"""The error of an answer: the largest |f − f*| / max(s, |f*|) over the queries. See docs/error.md."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.engine.unit import natural_unit
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.posing import Posed
from svm_oracle.grading.probes import boundary_probes, probes, stacked
from svm_oracle.grading.results import Status
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.names import Task

SMALLEST_SCALE = 1e-6
WEIGHT_SLACK = 1e-9
UNIT_ROUNDOFF = 2.0**-53
HUGE = 1e150  # stands for any larger number, so that results stay finite

Range = tuple[float, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class Target:
    """The optimal f at the queries. The training rows come first."""

    queries: Matrix  # as the candidate gets them
    points: Matrix  # the same, after its declared scaling
    rows: int
    values: Floats
    radius: Floats  # f* is proved to lie this close to `values`
    shifts: tuple[float, float]  # adding any constant in this range leaves f* optimal
    shift_radius: float  # how much wider than the true range an enclosure's may be
    is_flat: bool  # w* = 0
    rounding: Floats  # what stating and evaluating f in float64 may cost
    dual_rounding: Floats  # the same, where f is stated by its multipliers
    task: Task = "c-svc"
    unit: float = 1.0  # the model's own: the margin, half the range of the targets, or ρ
    sides: tuple[Range, Range] | None = None  # for ν-SVC: how far b − ρ and b + ρ may move, each alone

    def origin(self, shift: float = 0.0) -> float:
        """Where sizes are measured from. A regression's targets have no natural zero."""
        return midrange(self.values[: self.rows]) + shift if self.task.endswith("svr") else 0.0

    def scale(self, shift: float = 0.0) -> float:
        """s: without it, an f* that is small everywhere would be close to anything else that is."""
        seen = slice(None if self.task == "one-class" else self.rows)  # every row may be on the boundary
        largest = float(np.abs(self.values[seen] + (shift - self.origin(shift))).max())
        is_zero = self.task == "one-class" and largest <= (self.radius + self.rounding).max()
        return (
            self.unit if self.is_flat or is_zero else min(self.unit, max(SMALLEST_SCALE * self.unit, largest))
        )

    def units(self, shift: float) -> Floats:
        return np.maximum(self.scale(shift), np.abs(self.values + (shift - self.origin(shift))))

    def nearest_shift(self, shift: float) -> float:
        return min(max(shift, self.shifts[0]), self.shifts[1])


@dataclass(frozen=True, kw_only=True)
class Error:
    """Given what is proved of f* and what rounding may cost, the error lies from `least` to `most`."""

    value: float
    least: float
    most: float
    shift: float  # the optimal b that is nearest to the answer, less the reference's
    worst: int  # the query

    def status(self, tolerance: float) -> Status:
        return "pass" if self.most <= tolerance else "fail" if self.least > tolerance else "undecided"


def target_of(posed: Posed, seed: int) -> Target:
    extra = posed.scaling.undo(probes(posed.problem, seed))
    return target_at(posed, stacked(posed.given.X, extra))


def with_boundary_probes(posed: Posed, target: Target, seed: int) -> Target:
    near = boundary_probes(posed.reference, target.shifts, target.scale(), seed)
    return target_at(posed, stacked(target.queries, posed.scaling.undo(near)))


def target_at(posed: Posed, queries: Matrix) -> Target:
    """The queries must begin with the training rows."""
    problem, reference, scaling = posed.problem, posed.reference, posed.scaling
    points = scaling.apply(queries)
    bounds = reference.scores(points, TOLERANCES["precise"] / 20)
    # Each allowance comes from the optimum, so that no answer can buy a larger one.
    alpha = np.abs(reference.dual_coef)
    in_b = problem.intercept_scaling**2 * alpha.sum() if problem.intercept == "penalized" else 0.0
    terms = np.count_nonzero(alpha) + problem.d * (problem.degree if problem.kernel == "poly" else 1)
    dual_rounding = _rounding(expansion_size(posed, alpha, points) + abs(reference.b) + in_b, terms)
    dual_rounding = dual_rounding + reference.ridge * alpha.sum()  # K is known only up to its ridge
    slack = WEIGHT_SLACK if np.ptp(problem.weights) or "nu" in problem.parameters else 0.0  # νΣs is rounded
    drift = reference.enclosure.score_radius if reference.enclosure else 0.0
    sides = reference.shift_ranges(slack) if problem.task == "nu-svc" else None
    target = Target(
        task=problem.task,
        unit=natural_unit(reference),
        sides=(sides[0], sides[1]) if sides else None,
        queries=queries,
        points=points,
        rows=problem.n,
        values=bounds.value,
        radius=bounds.radius + (drift * np.abs(bounds.value) if sides else 0),  # ρ is enclosed too
        shifts=reference.b_shifts(slack),
        shift_radius=drift,
        is_flat=reference.margin_width == math.inf,
        rounding=dual_rounding,
        dual_rounding=dual_rounding,
    )
    if reference.w is None:
        return target
    w = np.abs(reference.w) / scaling.spread
    size = abs(queries) @ w + np.sum(np.abs(scaling.center) * w) + abs(reference.b)
    return replace(target, rounding=_rounding(size, np.count_nonzero(w)))


def score_error(target: Target, scores: Floats, allowance: Floats | None = None) -> Error:
    differences = finite(scores) - target.values
    allowance = target.rounding if allowance is None else allowance
    # The midrange of what rounding does not explain: noise at a far point must not move b.
    shift = target.nearest_shift(float(np.max(differences - allowance) + np.min(differences + allowance)) / 2)
    return _largest(target, np.abs(differences - shift), shift, allowance)


def label_error(target: Target, labels: Floats, allowance: Floats | None = None) -> Error:
    """The least error that scores with these signs can have."""
    too_low = np.max(-target.values, where=labels > 0, initial=-HUGE)
    too_high = np.max(target.values, where=labels < 0, initial=-HUGE)
    shift = target.nearest_shift(float(too_low - too_high) / 2)
    optimal = target.values + shift
    return _largest(target, np.where(labels == 0, np.abs(optimal), -labels * optimal), shift, allowance)


def midrange(values: Floats) -> float:
    return float(values.min() / 2 + values.max() / 2)


def finite(values: Floats) -> Floats:
    return np.clip(np.nan_to_num(values, nan=HUGE), -HUGE, HUGE)


def _largest(target: Target, distances: Floats, shift: float, allowance: Floats | None) -> Error:
    units = target.units(shift)
    allowance = target.rounding if allowance is None else allowance
    errors = (distances - allowance) / units
    # An allowance that would excuse any answer must not pass one.
    modest = np.minimum(allowance, TOLERANCES["loose"] * units)
    return Error(
        value=float(errors.max(initial=0)),
        least=float((errors - target.radius / units).max(initial=0)),
        most=float(((distances - modest + target.radius + target.shift_radius) / units).max(initial=0)),
        shift=shift,
        worst=int(errors.argmax()),
    )


def expansion_size(posed: Posed, alpha: Floats, points: Matrix) -> Floats:
    """An upper bound on Σ αᵢ|K(xᵢ, x)|, by Cauchy-Schwarz."""
    if posed.problem.kernel == "precomputed":
        return np.asarray(abs(points) @ alpha)
    return np.asarray(np.sqrt(posed.space.diagonal(points)) * (alpha @ np.sqrt(posed.space.diagonal())))


def _rounding(size: Floats, terms: int | np.integer) -> Floats:
    """The standard bound for a sum of products whose absolute values add up to `size`."""
    return np.asarray((terms + 4) * UNIT_ROUNDOFF * size)
