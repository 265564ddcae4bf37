"""Whether a program is misstated, decided by evaluating it and never by trusting the solver.

Two things hold for a rightly stated program, however hard it is to solve:

1. The proved optimum is feasible in it, and has the proved value.
2. No point beats that value by more than its violation of the constraints buys at the optimal multipliers.

A program that breaks either by more than rounding can explain is misstated. If both hold, a poor answer is
the solver's shortfall: the program has a point that is at least as good, and the solver did not find it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np

from svm_oracle.formulations.clarabel import Assignment, evaluate, run_clarabel
from svm_oracle.formulations.solutions import ProgramSolution, ProvedSolution, solution_of


@dataclass(frozen=True)
class KnownOptimum:
    """What the proof says of one program."""

    point: Assignment
    value: float
    price: float  # at least the sum of the optimal multipliers: what a violation of 1 can gain
    doubt: Callable[[Assignment], float]  # how far rounding can move the objective at a point
    least_excess: Callable[[Assignment], float] = lambda _: 0.0  # by which a point must be worse


def contradiction(program: Any, known: KnownOptimum, found: Assignment | None) -> str | None:
    value, violation = evaluate(program, known.point)
    if known.price * violation > known.doubt(known.point):
        return f"The proved optimum violates its constraints by {violation:.3g}."
    if abs(value - known.value) > known.doubt(known.point):
        return f"At the proved optimum its objective is {value:.12g}, where {known.value:.12g} is right."
    # By convexity a better point, if there is one, is also near the optimum, where nothing is unbounded.
    found = found or run_clarabel(_near(program, known.point)).point
    if found is None:
        return None
    value, violation = evaluate(program, found)
    gain = known.value - value if isinstance(program.objective, cp.Minimize) else value - known.value
    if gain + known.least_excess(found) > known.price * violation + known.doubt(found):
        return (
            f"It admits another point, of objective {value:.12g} with its constraints met to "
            f"{violation:.0e}, although the proved optimum is {known.value:.12g}."
        )
    return None


def known_optimum(name: str, best: ProvedSolution) -> KnownOptimum:
    p = best.setting

    def model(point: Assignment) -> ProgramSolution:
        return solution_of(point, p, math.nan)

    if name == "max-margin":
        r = best.r
        # The multipliers of the rows sum to 1, and that of ‖w‖ ≤ 1 is r.
        point = {"w": best.w * r, "b": best.b * r, "r": r}
        return KnownOptimum(point, r, 1 + r, lambda x: (1 + r) ** 2 * doubt(best, model(x) / r) / best.value)

    def least_excess(point: Assignment) -> float:
        """Half of the ½‖w − w*‖² that strong convexity gives; the rest covers the rounding of w*."""
        return float(np.sum((model(point).w - best.w) ** 2) / 4)

    if name.endswith("dual"):
        price = float(np.abs(best.level - best.margins).sum() + abs(best.b) + abs(best.level) + best.unit)
        point = {"alpha": best.alpha, "b": best.b}
        return KnownOptimum(point, best.value, price, lambda x: doubt(best, model(x), price), least_excess)
    # Only the plain hinge puts multipliers on ξᵢ ≥ 0.
    price = best.mass + (_loss_price(best) if p.loss == "hinge" else 0.0)
    point = {"w": best.w, "b": best.b, "xi": best.xi, "rho": best.level, "epsilon": -best.level}
    return KnownOptimum(point, best.value, price, lambda x: doubt(best, model(x)), least_excess)


def doubt(best: ProvedSolution, found: ProgramSolution, dual_price: float = 0.0) -> float:
    """How far rounding, in the proof's floats and in the evaluation, can move the objective."""
    p = best.setting
    mass, norm = float(best.alpha.sum() + np.abs(found.alpha).sum()), best.norm + found.norm
    in_w, in_f = _doubt_in_w_and_f(best, found, mass)
    slope = mass + best.mass + _loss_price(best) * (1 if p.loss == "hinge" else best.xi.max() + in_f)
    of_sums = p.rounding * (mass * dual_price + best.size)
    return float(4 * (in_f * slope + in_w * (norm + in_w) + of_sums))


def rounding_share(best: ProvedSolution) -> float:
    """How much of the proved objective, w, f or α can be lost when the proof is rounded to floats."""
    in_w, in_f = _doubt_in_w_and_f(best, best, float(best.alpha.sum()))
    in_alpha = in_f * _loss_price(best) if best.setting.loss == "squared_hinge" else 0.0  # α = 2Csξ
    return max(doubt(best, best) / best.size, in_w / best.w_size, in_f / best.unit, in_alpha / best.mass)


def _doubt_in_w_and_f(best: ProvedSolution, found: ProgramSolution, mass: float) -> tuple[float, float]:
    p = best.setting
    in_w = p.rounding * mass * p.reach + best.w_radius
    terms = sum(p.reach * x.norm + abs(x.b) + abs(x.level) for x in (best, found))
    targets = float(np.abs(p.y).max()) if p.task.is_regression else 0.0
    in_f = p.rounding * (terms + targets) + best.f_radius
    # Under a kernel, w* was formed from alpha, in features that only round to it.
    return in_w, in_f if p.K is None else in_f + p.reach * in_w


def _loss_price(best: ProvedSolution) -> float:
    p = best.setting
    return 4 * p.C * float(p.s.sum()) if math.isfinite(p.C) else 0.0


def _near(program: Any, center: Assignment) -> Any:
    box = [
        cp.abs(variable - center[name]) <= 1 + np.abs(center[name]).max()
        for name, variable in program.var_dict.items()
    ]
    return cp.Problem(program.objective, [*program.constraints, *box])
