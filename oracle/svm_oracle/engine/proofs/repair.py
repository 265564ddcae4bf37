"""An active-set method in exact arithmetic: from any start to the optimum, or to a ray that has none.

It always ends. The point stays feasible and the basis independent, and a basic variable that reaches a bound
leaves, unless it is the last of its group. So a step either lowers the objective, after which no earlier
stationary point can return, or exchanges that last member, which moves its λ strictly one way.
A restart from a better guess may raise the objective, so there are only a few.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from svm_oracle.engine.guess.zoom import zoomed
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.engine.proofs.equations import Singular, flat_direction, stationary_point
from svm_oracle.engine.proofs.point import Frame, Point, Shifts
from svm_oracle.engine.proofs.solution import ExactSolution
from svm_oracle.engine.proofs.start import balanced, starting_point
from svm_oracle.problem.arrays import Floats, Indices, Mask
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import Undecided

_MOST_RESTARTS = 4


@dataclass(frozen=True)
class Ray:
    """α ≥ 0 that adds nothing to w or to any equality, so the dual is unbounded along it."""

    variables: Indices
    direction: Rationals


def repair(point: Point) -> ExactSolution | Ray:
    if ray := _guessed_ray(point.frame):
        return ray
    entering, restarts, step = None, 0, 0
    while True:
        step += 1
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
            frame, point = point.frame, balanced(point)
            if point.frame is frame:
                point = _advance(point, target.values - point.values)
            continue
        signs = target.gradient(shifts).signs(partial(target.scaled_gradient, shifts=shifts))
        if not (wrong := target.wants_to_move(signs)).any():
            return ExactSolution(target, shifts)
        may_restart = restarts < _MOST_RESTARTS and step > 4 * restarts
        if may_restart and (better := _better_start(target, shifts, wrong)):
            point, restarts = better, restarts + 1
            continue
        point, entering = _enter(_retire(target), shifts, np.flatnonzero(wrong), signs)


def _better_start(point: Point, shifts: Shifts, wrong: Mask) -> Point | None:
    dual, space, precisely = point.dual, point.frame.space, partial(point.precise_gradient, shifts=shifts)
    alpha = zoomed(dual, space, point.alpha, wrong, point.gradient(shifts), precisely)
    return None if alpha is None else starting_point(dual, space, alpha)


def _enter(point: Point, shifts: Shifts, wrong: Indices, signs: Floats) -> tuple[Point, bool]:
    """Add the worst violator to the basis, as its last member, and say whether it wants to rise."""
    frame = point.frame
    if np.isin(wrong, frame.basis).any():
        raise Undecided("The exact solution of the KKT equations fails its check. Please report this.")
    between = wrong[point.is_free[wrong]]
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
    smaller = frame.with_levels(leaving, dual.weights[leaving] * at_upper[leaves], frame.basis[~leaves])
    return Point(smaller, point.values[~leaves])
