"""Clarabel, asked for all the digits that it can give."""

import math
import time
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import cvxpy as cp
import numpy as np

from svm_oracle.problem.errors import Undecided

# A value for each variable, by its name in the programs.
Point: TypeAlias = Mapping[str, Any]

_TIGHT = {
    **dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-13),
    **dict.fromkeys(["tol_infeas_abs", "tol_infeas_rel"], 1e-12),
    "max_threads": 1,
    "accept_unknown": True,  # CVXPY then keeps the last point of a run that stalled
}
# Tried in turn while Clarabel's own figures are poor. The proof has no say in the choice.
_SETTINGS = (
    {**_TIGHT, "static_regularization_constant": 1e-11},
    {**_TIGHT, "static_regularization_constant": 1e-8, "max_step_fraction": 0.9},
    {**_TIGHT, "static_regularization_constant": 1e-14, "equilibrate_enable": False},
)
_GOOD_ENOUGH = 1e-10


@dataclass(frozen=True)
class Attempt:
    """How a run ended, with Clarabel's own relative gap and residual. `point` is None if it gave none."""

    status: str
    gap: float
    residual: float
    point: Point | None

    @property
    def inaccuracy(self) -> float:
        # A claim that there is no solution stands only if no other setting comes near to one.
        if self.status.endswith("Infeasible"):
            return 1e-6
        return math.inf if self.point is None else max(self.gap, self.residual)

    def __str__(self) -> str:
        figures = f" with a gap of {self.gap:.0e} and a residual of {self.residual:.0e}"
        return f"Clarabel ended as {self.status}{figures if self.point else ''}"


def seconds_until(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise Undecided("The time limit passed before every program was solved. Raise it, or use fewer rows.")
    return seconds


def run_clarabel(program: Any, deadline: float = math.inf) -> Attempt:
    attempts = []
    for settings in _SETTINGS:
        attempts.append(_attempt(program, {**settings, "time_limit": seconds_until(deadline)}))
        seconds_until(deadline)
        if attempts[-1].inaccuracy <= _GOOD_ENOUGH:
            break
    return min(attempts, key=lambda attempt: attempt.inaccuracy)


def evaluate(program: Any, point: Point) -> tuple[float, float]:
    """The objective as written, and the largest violation of a constraint."""
    for name, variable in program.var_dict.items():
        variable.value = point[name]
    violations = [float(np.max(constraint.violation())) for constraint in program.constraints]
    return float(program.objective.value), max(violations, default=0.0)


def _attempt(program: Any, settings: dict[str, Any]) -> Attempt:
    # The three steps of Problem.solve, taken apart to keep Clarabel's own result.
    data, chain, inverse = program.get_problem_data(cp.CLARABEL, solver_opts=settings)
    raw = chain.solve_via_data(program, data, solver_opts=settings)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")
            program.unpack_results(raw, chain, inverse)
        point = _point(program)
    except cp.SolverError:
        point = None
    gap = abs(raw.obj_val - raw.obj_val_dual) / max(1.0, abs(raw.obj_val))
    return Attempt(str(raw.status), gap, max(raw.r_prim, raw.r_dual), point)


def _point(program: Any) -> Point | None:
    point = {name: variable.value for name, variable in program.var_dict.items()}
    if equalities := [each for each in program.constraints if isinstance(each, cp.constraints.Equality)]:
        point["b"] = equalities[0].dual_value  # in a dual, the multiplier of Σαᵢyᵢ = 0 is the intercept
    usable = all(value is not None and np.all(np.abs(value) < 1e150) for value in point.values())
    return point if usable else None
