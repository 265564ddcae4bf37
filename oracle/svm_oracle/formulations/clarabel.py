"""Clarabel, asked for all the digits that it can give."""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import cvxpy as cp
import numpy as np

from svm_oracle.problem.clock import tick

# A value for each variable, by its name in the programs.
Assignment: TypeAlias = Mapping[str, Any]

# With accept_unknown, CVXPY keeps the last point of a run that stalled.
_ALWAYS = {"max_threads": 1, "accept_unknown": True}
_TIGHT = {
    **dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-13),
    **dict.fromkeys(["tol_infeas_abs", "tol_infeas_rel"], 1e-12),
}
# Tried in turn while Clarabel's own figures are poor. The proof has no say in the choice.
_SETTINGS = (
    {**_TIGHT, "static_regularization_constant": 1e-11},
    {**_TIGHT, "static_regularization_constant": 1e-8, "max_step_fraction": 0.9},
    {**_TIGHT, "static_regularization_constant": 1e-14, "equilibrate_enable": False},
)
_GOOD_ENOUGH = 1e-9
# At the tip of the cone, where w = 0, Clarabel often breaks down near the end. This keeps its last point.
_QUICK = {"reduced_tol_feas": 1e-2}


@dataclass(frozen=True)
class Attempt:
    """How a run ended, with Clarabel's own relative gap and residual. `point` is None if it gave none."""

    status: str
    gap: float
    residual: float
    point: Assignment | None

    @property
    def is_infeasible(self) -> bool:
        return self.status.endswith("PrimalInfeasible")

    @property
    def is_unbounded(self) -> bool:
        return self.status.endswith("DualInfeasible")

    @property
    def inaccuracy(self) -> float:
        # A claim that there is no solution stands only if no other setting comes near to one.
        if self.is_infeasible or self.is_unbounded:
            return 1e-6
        return math.inf if self.point is None else max(self.gap, self.residual)

    def __str__(self) -> str:
        figures = f" with a gap of {self.gap:.0e} and a residual of {self.residual:.0e}"
        return f"Clarabel ended as {self.status}{figures if self.point else ''}"


def run_clarabel(program: Any, settles: Callable[[Attempt], bool] | None = None) -> Attempt:
    """The most accurate attempt, by Clarabel's own figures, or the first that settles a question.

    A question of yes or no starts with the default settings, which answer it soonest.
    """
    attempts = []
    for settings in (_QUICK, *_SETTINGS) if settles else _SETTINGS:
        attempt = _attempt(program, {**_ALWAYS, **settings})
        tick()
        is_enough = settles(attempt) if settles else attempt.inaccuracy <= _GOOD_ENOUGH
        if is_enough:
            return attempt
        attempts.append(attempt)
    return min(attempts, key=lambda attempt: attempt.inaccuracy)


def evaluate(program: Any, point: Assignment) -> tuple[float, float]:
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


def _point(program: Any) -> Assignment | None:
    point = {name: variable.value for name, variable in program.var_dict.items()}
    if equalities := [each for each in program.constraints if isinstance(each, cp.constraints.Equality)]:
        point["b"] = equalities[0].dual_value  # in a dual, the multiplier of Σαᵢyᵢ = 0 is the intercept
    usable = all(value is not None and np.all(np.abs(value) < 1e150) for value in point.values())
    return point if usable else None
