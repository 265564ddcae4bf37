"""The error of an answer: the largest |f − f*| / max(s, |f* − m|) over the queries. See docs/error.md."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svm_oracle.engine.unit import DATA_ROUNDING, flat_unit, flatness, is_usual, natural_unit
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.measure.probes import boundary_probes, probes, stacked
from svm_oracle.grading.posing import Posed
from svm_oracle.grading.results import Status
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.names import Task

SMALLEST_SCALE = 1e-6  # of the unit: only an f* that varies by less can count as constant
MOST_SCALE_PER_VARIATION = 10  # so that −w* has an error of 0.2 at least, and fails at every level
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
    gauged: int  # so many of the first queries set the scale
    values: Floats
    radius: Floats  # f* is proved to lie this close to `values`
    b: float
    shifts: Range  # holds every constant that can be added to f* and leaves it optimal
    shift_radius: float  # each constant in `shifts` is this close to one that does
    is_flat: bool  # w* = 0, but for the rounding of the data
    flat_unit: float = 0.0  # the scale if w* is 0, where that cannot be ruled out
    rounding: Floats  # what stating and evaluating f in float64 may cost
    dual_rounding: Floats  # the same, where f is stated by its multipliers
    task: Task = "c-svc"
    unit: float = 1.0  # the model's own: the margin, half the range of the targets, or ρ
    sides: tuple[Range, Range] | None = None  # for ν-SVC: how far b − ρ and b + ρ may move, each alone

    def origin(self, shift: float = 0.0) -> float:
        """m: where sizes are measured from, once f* is shifted so far."""
        return self._origin + shift

    def scale(self, _shift: float = 0.0) -> float:
        """s: without it, an f* that is small everywhere would be close to anything else that is."""
        return self._scale(0)

    def units(self, _shift: float = 0.0) -> Floats:
        return self._units

    def nearest_shift(self, shift: float) -> float:
        return min(max(shift, self.shifts[0]), self.shifts[1])

    @cached_property
    def least_units(self) -> Floats:
        return np.maximum(self._scale(-1), np.abs(self.values - self._origin) - self.radius)

    @cached_property
    def most_units(self) -> Floats:
        scale = max(self._scale(1), self.flat_unit)
        return np.maximum(scale, np.abs(self.values - self._origin) + self.radius)

    @cached_property
    def _units(self) -> Floats:
        return np.maximum(max(self._scale(0), self.flat_unit), np.abs(self.values - self._origin))

    @cached_property
    def _zero(self) -> float:
        """Where f* is 0 under the optimal b that makes it smallest, so that no b buys a larger scale."""
        seen = self.values[: self.gauged]
        return float(np.median(seen)) if self.task.endswith("svr") else -self.nearest_shift(-midrange(seen))

    @cached_property
    def _origin(self) -> float:
        seen = self.values[: self.gauged]
        return float(np.clip(self._zero, seen.min(), seen.max()))

    def _scale(self, side: int) -> float:
        """With the radius counted against it (−1), not at all (0) or for it (1)."""
        if self.is_flat:
            return self.unit
        values, radius, rounding = (each[: self.gauged] for each in (self.values, self.radius, self.rounding))

        def variation(side: int) -> float:
            return float((values + side * radius).max() - (values - side * radius).min()) / 2

        def size(side: int) -> float:
            if self.task.endswith("svr"):
                return variation(side)
            sizes = np.abs(values - self._zero)
            return float(
                (sizes + side * radius)[is_usual(sizes, radius + rounding + self.shift_radius)].max()
            )

        # What is 0 in float64 sets no scale. For the least scale, that must be proved.
        resolution = DATA_ROUNDING * max(abs(self.b), np.abs(values).max())
        limits = (
            factor * measure(side)
            for factor, measure in ((1, size), (MOST_SCALE_PER_VARIATION, variation))
            if measure(1 if side < 0 else -1) > resolution
        )
        return max(min([self.unit, *limits]), 1 / HUGE)


@dataclass(frozen=True, kw_only=True)
class Error:
    """`value` is as measured. What the oracle cannot know may put it anywhere from `least` to `most`."""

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
    return replace(target_at(posed, stacked(target.queries, posed.scaling.undo(near))), gauged=target.gauged)


def target_at(posed: Posed, queries: Matrix) -> Target:
    """The queries must begin with the training rows."""
    problem, reference, scaling = posed.problem, posed.reference, posed.scaling
    points = scaling.apply(queries)
    values, radius = reference.scores(points, TOLERANCES["precise"] / 20)
    slack = WEIGHT_SLACK if np.ptp(problem.weights) or "nu" in problem.parameters else 0.0  # νΣs is rounded
    outer, inner = (reference.shift_ranges(slack, inner=each) for each in (False, True))
    low, high = np.mean(outer, axis=0).tolist()
    # Each allowance comes from the optimum, so that no answer can buy a larger one.
    alpha, b = np.abs(reference.dual_coef), abs(reference.b) + max(-low, high)
    in_b = problem.intercept_scaling**2 * alpha.sum() if problem.intercept == "penalized" else 0.0
    terms = np.count_nonzero(alpha) + problem.d * (problem.degree if problem.kernel == "poly" else 1)
    dual_rounding = _rounding(expansion_size(posed, alpha, points) + b + in_b, terms)
    rounding = dual_rounding = dual_rounding + reference.ridge * alpha.sum()  # K is known up to its ridge
    if reference.w is not None:
        w = np.abs(reference.w) / scaling.spread
        rounding = _rounding(abs(queries) @ w + np.sum(np.abs(scaling.center) * w) + b, np.count_nonzero(w))
    gauged = len(values) if problem.task == "one-class" else problem.n  # each row may be on its boundary
    variation = (values - radius)[:gauged].max() - (values + radius)[:gauged].min()
    unit_if_flat = flat_unit(reference)
    is_flat = may_be_flat = False
    if variation <= SMALLEST_SCALE * unit_if_flat:
        (values, radius), (is_flat, may_be_flat) = reference.scores(points, 0.0), flatness(reference)
    return Target(
        task=problem.task,
        unit=unit_if_flat if is_flat else natural_unit(reference),
        sides=(outer[0], outer[1]) if problem.task == "nu-svc" else None,
        queries=queries,
        points=points,
        rows=problem.n,
        gauged=gauged,
        values=values,
        radius=radius,
        b=reference.b,
        shifts=(low, high),
        shift_radius=float(np.abs(np.subtract(outer, inner)).max() + 2 * UNIT_ROUNDOFF * max(-low, high)),
        is_flat=is_flat,
        flat_unit=unit_if_flat if may_be_flat else 0.0,
        rounding=rounding,
        dual_rounding=dual_rounding,
    )


def score_error(
    target: Target, scores: Floats, allowance: Floats | None = None, radius: Floats | float = 0.0
) -> Error:
    """The scores are known to within `radius`. The allowance can stop a failure, but never makes a pass."""
    gaps = finite(scores) - target.values
    return _error(target, gaps, gaps, allowance, radius)


def label_error(target: Target, labels: Floats, allowance: Floats | None = None) -> Error:
    """The least error that scores with these signs can have."""
    lowest, highest = np.where(labels < 0, -HUGE, -target.values), np.where(labels > 0, HUGE, -target.values)
    return _error(target, lowest, highest, allowance, 0.0)


def with_best_b(target: Target, scores: Floats) -> Floats:
    """For scores that lack an intercept."""
    return scores - best_constant(finite(scores) - target.values, target.units())


def best_constant(gaps: Floats, units: Floats) -> float:
    return _best_shift(gaps, gaps, units)


def midrange(values: Floats) -> float:
    return float(values.min() / 2 + values.max() / 2)


def finite(values: Floats) -> Floats:
    return np.clip(np.nan_to_num(values, nan=HUGE), -HUGE, HUGE)


def _error(
    target: Target, lowest: Floats, highest: Floats, allowance: Floats | None, radius: Floats | float
) -> Error:
    """Each query would have no error if f* were shifted by anything from `lowest` to `highest`."""

    def nearest(room: Floats | float, units: Floats) -> tuple[float, Floats]:
        """The optimal shift with the least error, and how far each query then is beyond its room."""
        shift = target.nearest_shift(_best_shift(lowest - room, highest + room, units))
        return shift, np.maximum(lowest - shift, shift - highest) - room

    def largest(distances: Floats, units: Floats) -> float:
        return float(finite(distances / units).max(initial=0))

    doubt = finite(target.radius + radius)
    shift, distances = nearest(0.0, target.units())
    _, proved = nearest(doubt + (target.rounding if allowance is None else allowance), target.most_units)
    # An error in ρ scales f, where one in b only shifts it.
    of_shift = target.shift_radius * (1 + np.abs(target.values + shift) * (target.sides is not None))
    return Error(
        value=largest(distances, target.units()),
        least=largest(proved, target.most_units),
        most=largest(distances + doubt + of_shift, target.least_units),
        shift=shift,
        worst=int((distances / target.units()).argmax()),
    )


def _best_shift(lowest: Floats, highest: Floats, units: Floats) -> float:
    """The c that minimizes the largest of (lowest − c)/units and (c − highest)/units.

    At the best c, one query that wants it higher and one that wants it lower have the same error. Each
    round takes the pair that is furthest beyond the last error, so the error rises to that of the worst pair.
    """
    error, shift = 0.0, min(max(0.0, lowest.max()), highest.min())
    while True:
        i, j = np.argmax(lowest - error * units), np.argmin(highest + error * units)
        larger = (lowest[i] - highest[j]) / (units[i] + units[j])
        if not error < larger < math.inf:
            return float(shift)
        error = larger
        shift = (lowest[i] * units[j] + highest[j] * units[i]) / (units[i] + units[j])


def expansion_size(posed: Posed, alpha: Floats, points: Matrix) -> Floats:
    """An upper bound on Σ αᵢ|K(xᵢ, x)|, by Cauchy-Schwarz."""
    if posed.problem.kernel == "precomputed":
        return np.asarray(abs(points) @ alpha)
    return np.asarray(np.sqrt(posed.space.diagonal(points)) * (alpha @ np.sqrt(posed.space.diagonal())))


def _rounding(size: Floats, terms: int | np.integer) -> Floats:
    """The standard bound for a sum of products whose absolute values add up to `size`."""
    return np.asarray((terms + 4) * UNIT_ROUNDOFF * size)
