"""The proved solutions of one set of data as C varies."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import solve
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.work import Budget, Exhausted

# Nearest first, so that a large problem spends its work on the values that matter most.
FACTORS = (1e-1, 1e1, 1e-2, 1e2, 0.3, 3, 1e-3, 1e3, 0.03, 30)
# Each stage that the engine reports counts as one pass over the data: the entries of X, or the kernel values
# of the support vectors.
MOST_WORK = 500_000_000
LEAST_ENTRIES = 100_000  # what a stage costs even on a few rows


@dataclass(frozen=True)
class Sweep:
    center: float  # the problem's C, or where a soft margin turns hard
    solutions: list[Reference]  # in order of C
    unproved: int


def sweep(reference: Reference, most_work: int = MOST_WORK) -> Sweep | None:
    """None for a task that has no C."""
    problem, budget = reference.problem, Budget(most_work)
    problem.require_no_variant("swept over C")
    if not problem.task_type.has_C:
        return None
    support = np.count_nonzero(reference.alpha) if reference.status == "optimal" else problem.n
    entries = max(problem.X.size if problem.kernel_type.has_w else problem.n * support, LEAST_ENTRIES)
    center = _least_hard_C(reference) if problem.is_hard_margin else problem.C
    solutions = [] if problem.is_hard_margin else [reference]
    for factor in (1, *FACTORS) if problem.is_hard_margin else FACTORS:
        with (
            suppress(Exhausted, Undecided, InputError),
            budget.solving(int(entries)),
        ):  # C may be out of range
            C = center * factor
            solutions.append(solve(replace(problem, C=C), start=_start(solutions, C)))
        tick()  # a time limit that has passed is not one more unproved C
    solutions.sort(key=lambda each: each.problem.C)
    return Sweep(center, solutions, 1 + len(FACTORS) - len(solutions))


def _start(solutions: list[Reference], C: float) -> Floats | None:
    """The α of the nearest C, scaled so that those at their bound stay there."""
    if not solutions:
        return None
    nearest = min(solutions, key=lambda each: abs(math.log(C) - math.log(each.problem.C)))
    return nearest.dual_coef * nearest.problem.directions * (C / nearest.problem.C)


def _least_hard_C(reference: Reference) -> float:
    """Once every multiplier of the hard margin fits under C·sᵢ, the soft margin has the same solution."""
    if reference.status != "optimal":
        return 1.0
    weights = reference.problem.weights
    return float(np.max(reference.alpha[weights > 0] / weights[weights > 0]))
