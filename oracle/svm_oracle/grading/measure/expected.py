"""What an answer is held to: the optimal f at the queries, and the scale of the error. See docs/error.md."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import Bounds, PiecewiseReference
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.measure.probes import boundary_probes, probes, stacked
from svm_oracle.grading.posing import Posed
from svm_oracle.problem.arrays import DATA_ROUNDING, Floats, Matrix, absolute_product, is_usual
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import TaskType

SMALLEST_SCALE = 1e-6  # of the unit: only an f* that varies by less can count as constant
MOST_SCALE_PER_VARIATION = 10  # so that −w* has an error of 0.2 at least, and fails at every level
FINEST = TOLERANCES["precise"]
WEIGHT_SLACK = 1e-9
UNIT_ROUNDOFF = 2.0**-53
HUGE = 1e150  # stands for any larger number, so that results stay finite

Range = tuple[float, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class Expected:
    """The optimal f at the queries. The training rows come first.

    Under a joint loss, each query has `width` values in a row: the differences of its scores.
    """

    queries: Matrix  # as the candidate gets them
    points: Matrix  # the same, after its declared scaling
    rows: int
    gauged: int  # so many of the first queries set the scale
    values: Floats
    radius: Floats  # f* is proved to lie this close to `values`
    b: float
    shifts: Range  # adding any constant in this range leaves f* optimal
    shift_radius: float  # the true ends of that range are proved to lie this close
    is_flat: bool  # w* = 0, but for the rounding of the data
    flat_unit: float = 0.0  # the scale if w* is 0, where that cannot be ruled out
    rounding: Floats  # what stating and evaluating f in float64 may cost
    dual_rounding: Floats  # the same, where f is stated by its multipliers
    task_type: TaskType
    unit: float = 1.0  # the model's own: the margin, half the range of the targets, or ρ
    sides: tuple[Range, Range] | None = None  # for ν-SVC: how far b − ρ and b + ρ may move, each alone
    pairs: Floats | None = None  # under a joint loss: a row for each class, and a column for each difference
    nearest: Reference | None = None  # where `values` are those of another optimum than the reported one
    reported: Floats | None = None  # the reported one's, which still set the scale

    @property
    def width(self) -> int:
        return 1 if self.pairs is None else int(self.pairs.shape[1])

    def as_reported(self) -> "Expected":
        """For another answer, to which another optimum may be nearest."""
        return (
            self
            if self.reported is None
            else replace(self, values=self.reported, nearest=None, reported=None)
        )

    def origin(self, shift: float = 0.0) -> Floats:
        """m at each value: where sizes are measured from, once f* is shifted so far."""
        return self._origin + shift

    def nearest_shift(self, shift: float) -> float:
        return min(max(shift, self.shifts[0]), self.shifts[1])

    @cached_property
    def least_units(self) -> Floats:
        return np.maximum(self._scale(-1), np.abs(self._gauge - self._origin) - self.radius)

    @cached_property
    def most_units(self) -> Floats:
        scale = max(self._scale(1), self.flat_unit)
        return np.maximum(scale, np.abs(self._gauge - self._origin) + self.radius)

    @cached_property
    def scale(self) -> float:
        """s: without it, an f* that is small everywhere would be close to anything else that is."""
        return max(self._scale(0), self.flat_unit)

    @cached_property
    def units(self) -> Floats:
        return np.maximum(self.scale, np.abs(self._gauge - self._origin))

    @property
    def _gauge(self) -> Floats:
        return self.values if self.reported is None else self.reported

    def _seen(self, values: Floats) -> Floats:
        """A row for each query that sets the scale."""
        return values.reshape(-1, self.width)[: self.gauged]

    @cached_property
    def _zero(self) -> float:
        """Where f* is 0 under the optimal b that makes it smallest, so that no b buys a larger scale."""
        seen = self._seen(self._gauge)
        return (
            float(np.median(seen)) if self.task_type.is_regression else -self.nearest_shift(-midrange(seen))
        )

    @cached_property
    def _origin(self) -> Floats:
        seen = self._seen(self._gauge)
        return np.tile(
            np.clip(self._zero, seen.min(axis=0), seen.max(axis=0)), len(self.values) // self.width
        )

    def _scale(self, side: int) -> float:
        """With the radius counted against it (−1), not at all (0) or for it (1)."""
        if self.is_flat:
            return self.unit
        values, radius, rounding = map(self._seen, (self._gauge, self.radius, self.rounding))

        def variation(side: int) -> float:
            return (
                float(((values + side * radius).max(axis=0) - (values - side * radius).min(axis=0)).max()) / 2
            )

        def size(side: int) -> float:
            if self.task_type.is_regression:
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


def expected_of(posed: Posed, seed: int, tolerance: float = FINEST) -> Expected:
    extra = posed.scaling.undo(probes(posed.problem, seed))
    return expected_at(posed, stacked(posed.given.X, extra), tolerance)


def with_boundary_probes(posed: Posed, expected: Expected, seed: int) -> Expected:
    if posed.problem.is_joint:
        return expected
    near = boundary_probes(posed.reference, expected.shifts, expected.scale, seed)
    return replace(
        expected_at(posed, stacked(expected.queries, posed.scaling.undo(near))), gauged=expected.gauged
    )


def expected_at(posed: Posed, queries: Matrix, tolerance: float = FINEST) -> Expected:
    """The queries must begin with the training rows."""
    problem, reference, scaling = posed.problem, posed.reference, posed.scaling
    points = scaling.apply(queries)
    precision = max(tolerance / 1000, FINEST / 20)
    if isinstance(reference, PiecewiseReference):
        return _of_variant(posed, reference, queries, precision)
    values, radius = _optimal_at(reference, points, precision)
    slack = WEIGHT_SLACK if np.ptp(problem.weights) or problem.task_type.has_nu else 0.0  # νΣs is rounded
    ranges, shift_radius = _optimal_shifts(reference, slack)
    low, high = ranges.mean(axis=0).tolist()
    # Each allowance comes from the optimum, so that no answer can buy a larger one.
    alpha, b = np.abs(reference.dual_coef), abs(reference.b) + max(-low, high)
    in_b = problem.intercept_scaling**2 * alpha.sum() if problem.intercept == "penalized" else 0.0
    terms = np.count_nonzero(alpha) + problem.d * (problem.kernel_parameters.get("degree", 1))
    dual_rounding = _rounding(expansion_size(posed, alpha, points) + b + in_b, terms)
    rounding = dual_rounding = dual_rounding + reference.ridge * alpha.sum()  # K is known up to its ridge
    if reference.w is not None:
        w = np.abs(reference.w) / scaling.spread
        rounding = _rounding(abs(queries) @ w + np.sum(np.abs(scaling.center) * w) + b, np.count_nonzero(w))
    gauged = len(values) if not problem.task_type.has_y else problem.n  # each row may be on its boundary
    variation = (values - radius)[:gauged].max() - (values + radius)[:gauged].min()
    unit_if_flat = reference.flat_unit
    is_flat = may_be_flat = False
    if variation <= SMALLEST_SCALE * unit_if_flat:
        (values, radius), (is_flat, may_be_flat) = _optimal_at(reference, points, 0.0), reference.flatness
    return Expected(
        task_type=problem.task_type,
        unit=unit_if_flat if is_flat else reference.unit,
        sides=(tuple(ranges[0]), tuple(ranges[1])) if problem.task_type.divides_by_rho else None,
        queries=queries,
        points=points,
        rows=problem.n,
        gauged=gauged,
        values=values,
        radius=radius,
        b=reference.b,
        shifts=(low, high),
        shift_radius=shift_radius,
        is_flat=is_flat,
        flat_unit=unit_if_flat if may_be_flat else 0.0,
        rounding=rounding,
        dual_rounding=dual_rounding,
    )


def _of_variant(posed: Posed, reference: PiecewiseReference, queries: Matrix, precision: float) -> Expected:
    """The reported optimum. `against_nearest` takes account of any others, so b has no range here."""
    problem, scaling, points = posed.problem, posed.scaling, posed.scaling.apply(queries)
    values, radius = differences(problem, reference.held_scores(points, precision))
    w, b = np.abs(np.atleast_2d(reference.w)) / scaling.spread, np.abs(reference.b)
    sizes = abs(queries) @ w.T + np.sum(np.abs(scaling.center) * w, axis=1) + b
    rounding = _rounding((sizes @ np.abs(problem.pairs)).ravel(), np.count_nonzero(w, axis=1).max())
    is_flat, may_be_flat = reference.flatness
    # On rows far from the origin, a w as short as rounding can still make all of f.
    is_flat = is_flat and bool((abs(queries) @ w.T).max() <= SMALLEST_SCALE * reference.unit)
    return Expected(
        task_type=problem.task_type,
        unit=reference.unit,
        queries=queries,
        points=points,
        rows=problem.n,
        gauged=problem.n,
        pairs=problem.pairs if problem.is_joint else None,
        values=values,
        radius=radius,
        b=float(np.max(b)) if problem.is_joint else reference.b,
        shifts=(0.0, 0.0),
        shift_radius=0.0,
        is_flat=is_flat,
        flat_unit=reference.unit if may_be_flat else 0.0,
        rounding=rounding,
        dual_rounding=rounding,
    )


def differences(problem: Problem, scores: Bounds) -> Bounds:
    """What is graded of scores with a column for each class. One function stays as it is."""
    if not problem.is_joint:
        return scores
    values = (np.clip(scores.value, -HUGE, HUGE) @ problem.pairs).ravel()
    radius = (np.minimum(scores.radius, HUGE) @ np.abs(problem.pairs)).ravel()
    return Bounds(values, Bounds.above(radius + UNIT_ROUNDOFF * np.abs(values)))


def _optimal_shifts(reference: Reference, slack: float) -> tuple[Floats, float]:
    """The likeliest range of each offset, and how far its true ends can be from those.

    An end that may be the reported offset is taken to be, since most offsets are unique.
    """
    outer, inner = (np.array(reference.shift_ranges(slack, inner=each)) for each in (False, True))
    ends = np.sort(np.where(outer * inner <= 0, 0.0, outer / 2 + inner / 2), axis=1)
    radius = max(np.abs(ends - outer).max(), np.abs(ends - inner).max())
    return ends, float(radius + 2 * UNIT_ROUNDOFF * np.abs(ends).max())


def _optimal_at(reference: Reference, points: Matrix, precision: float) -> tuple[Floats, Floats]:
    """The proof has scored the training rows already, but with a ridge that their queries lack."""
    values, radius = reference.scores(None, precision)
    if reference.ridge:
        of_ridge = reference.ridge * reference.dual_coef
        doubt = 2 * UNIT_ROUNDOFF * np.abs(values) + (np.abs(of_ridge).max() if reference.enclosure else 0)
        values, radius = values - of_ridge, radius + doubt
    if points.shape[0] > len(values):
        values, radius = np.hstack([(values, radius), reference.scores(points[len(values) :], precision)])
    return values, radius


def midrange(values: Floats) -> float:
    return float(values.min() / 2 + values.max() / 2)


def expansion_size(posed: Posed, alpha: Floats, points: Matrix) -> Floats:
    """An upper bound on Σ αᵢ|K(xᵢ, x)|, by Cauchy-Schwarz."""
    if not posed.problem.kernel_type.has_features:
        return absolute_product(points, alpha)
    return np.asarray(posed.reference.lengths(points) * (alpha @ posed.reference.lengths()))


def _rounding(size: Floats, terms: float | np.number) -> Floats:
    """The standard bound for a sum of products whose absolute values add up to `size`."""
    return np.asarray((terms + 4) * UNIT_ROUNDOFF * size)
