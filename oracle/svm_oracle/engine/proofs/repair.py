"""An active-set method in exact arithmetic: from any start to the optimum, or to a ray that has none.

It always ends. The point stays feasible and the basis independent, and a basic variable that reaches a bound
leaves, unless it is the last of its group. So a step either lowers the objective, after which no earlier
stationary point can return, or exchanges that last member, which moves its λ strictly one way.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import count

import numpy as np

from svm_oracle.engine.guess.zoom import zoomed
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.equations import Singular, flat_direction, stationary_point
from svm_oracle.engine.proofs.point import Frame, Point, Shifts
from svm_oracle.engine.proofs.solution import ExactSolution
from svm_oracle.engine.proofs.start import balanced, starting_point
from svm_oracle.engine.spaces.linear import LinearSpace
from svm_oracle.problem.arrays import Floats, Indices, Mask
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import Undecided

_MOST_ZOOMS = 4  # a new start may raise the objective, so there must be few
_LARGEST_ZOOM = 10**7  # entries


@dataclass(frozen=True)
class Ray:
    """α ≥ 0 that adds nothing to w or to any equality, so the dual is unbounded along it."""

    variables: Indices
    direction: Rationals


def repair(start: Point) -> ExactSolution | Ray:
    if ray := _guessed_ray(start.frame):
        return ray
    point, entering, zooms = start, None, 0
    for step in count(1):
        tick(f"exact step {step}, with {len(point.frame.basis):,} equations")
        try:
            target, shifts = stationary_point(point.frame)
        except Singular:
            if entering is None:  # floats took the first basis for independent
                point = starting_point(point.dual, point.frame.space, point.alpha, with_basis=False)
                continue
            slid = _slide(point, rising=entering)
            if isinstance(slid, Ray):
                return slid
            point, entering = slid, None
            continue
        entering = None
        if not target.is_feasible():
            feasible = balanced(point)
            point = (
                _advance(feasible, target.values - feasible.values)
                if feasible.frame is point.frame
                else feasible
            )
            continue
        signs = target.gradient(shifts).signs(lambda close: target.scaled_gradient(close, shifts))  # noqa: B023
        wrong = ((signs > 0) & target.can_fall) | ((signs < 0) & target.can_rise)
        if not wrong.any():
            return ExactSolution(target, shifts)
        if zooms < _MOST_ZOOMS and step > 4 * zooms and (better := _zoom(target, shifts, wrong)):
            point, zooms = better, zooms + 1
            continue
        point, entering = _enter(_retire(target), shifts, np.flatnonzero(wrong), signs)
    raise AssertionError


def _zoom(point: Point, shifts: Shifts, wrong: Mask) -> Point | None:
    """A new start, where many rows are wrong by a hair."""
    dual, space = point.dual, point.frame.space
    if dual.kind != "box" or not isinstance(space, LinearSpace) or np.count_nonzero(wrong) < 8:
        return None
    value, radius = point.gradient(shifts)
    crowd = np.flatnonzero(np.abs(value) <= 1e4 * radius)
    if np.count_nonzero(wrong[crowd]) < 8 or len(crowd) * space.X.shape[1] > _LARGEST_ZOOM:
        return None
    gradient = point.precise_gradient(crowd, shifts).value
    size = max(float(np.abs(gradient[wrong[crowd]]).max()), 1e-200)
    return starting_point(dual, space, zoomed(dual, space.X, point.alpha, crowd, gradient, size))


def _enter(point: Point, shifts: Shifts, wrong: Indices, signs: Floats) -> tuple[Point, bool]:
    """Add the worst violator to the basis, as its last member, and say whether it wants to rise."""
    frame = point.frame
    if np.isin(wrong, frame.basis).any():
        raise Undecided("The exact solution of the KKT equations fails its check. Please report this.")
    between = wrong[point.can_fall[wrong] & point.can_rise[wrong]]
    candidates = between if len(between) else wrong
    gradient = point.gradient(shifts).take(candidates)
    if gradient.in_doubt().all():
        gradient = point.precise_gradient(candidates, shifts)
    chosen = candidates[np.argmax(np.abs(gradient.value))]
    basis = np.append(frame.basis, chosen)
    return Point(frame.with_levels(basis, 0, basis), point.exact_alpha(basis)), bool(signs[chosen] < 0)


def _slide(point: Point, rising: bool) -> Point | Ray:
    """The last basic variable depends on the others, so the objective falls along a line, to a bound."""
    frame = point.frame
    direction = _along_last(frame) * (1 if rising else -1)
    if frame.dual.kind == "box" or (direction.top < 0).any():
        return _advance(point, direction)
    if not (ray := _checked_ray(frame, direction)):
        raise Undecided("The exact proof of an overlap fails its check. Please report this.")
    return ray


def _guessed_ray(frame: Frame) -> Ray | None:
    """A guess of an overlap has one row more than is independent."""
    if frame.dual.kind != "hard" or len(frame.support) != 1:
        return None
    tick("proving that the classes overlap")
    frame = frame.with_levels(frame.support, 0, np.append(frame.basis, frame.support))
    try:
        return _checked_ray(frame, _along_last(frame))
    except Singular:
        return None


def _along_last(frame: Frame) -> Rationals:
    others = flat_direction(frame, frame.basis[:-1], int(frame.basis[-1]))
    return Rationals.joined([others, Rationals.of(np.ones(1))])


def _checked_ray(frame: Frame, direction: Rationals) -> Ray | None:
    along = Point(frame.with_levels(frame.support, 0, frame.basis), direction)
    is_ray = along.is_feasible() and not (along.function.norm_squared()[0] or along.offset)
    return Ray(frame.basis, direction) if is_ray else None


def _advance(point: Point, direction: Rationals) -> Point:
    """Follow the direction to the first bound."""
    falling, rising = direction.top < 0, direction.top > 0
    limits = [(point.values[falling], -direction[falling])]
    if point.dual.kind == "box":
        limits.append((point.headroom[rising], direction[rising]))
    length = min(_least_ratio(room, speed) for room, speed in limits if len(room))
    return _retire(Point(point.frame, (point.values + direction * length).reduced()), direction.signs())


def _least_ratio(room: Rationals, speed: Rationals) -> Fraction:
    best = 0
    for i in range(1, len(room)):
        if room.top[i] * speed.top[best] < room.top[best] * speed.top[i]:
            best = i
    return room.at(best) / speed.at(best)


def _retire(point: Point, heading: Floats | None = None) -> Point:
    """Drop the basic variables that are at a bound (and heading past it), but for the last of each group."""
    frame, dual = point.frame, point.dual
    at_lower, at_upper = ~point.can_fall[frame.basis], ~point.can_rise[frame.basis]
    leaves = (
        at_lower | at_upper if heading is None else (at_lower & (heading < 0)) | (at_upper & (heading > 0))
    )
    for group in range(len(dual.totals)):
        members = np.flatnonzero(dual.groups[frame.basis] == group)
        if leaves[members].all():
            leaves[members[-1]] = False
    if not leaves.any():
        return point
    leaving = frame.basis[leaves]
    smaller: Frame = frame.with_levels(
        leaving, dual.weights[leaving] * at_upper[leaves], frame.basis[~leaves]
    )
    return Point(smaller, point.values[~leaves])
