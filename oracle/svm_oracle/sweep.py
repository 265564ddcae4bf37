"""The proved solutions of one set of data as C varies."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import solve
from svm_oracle.problem.errors import InputError, Undecided

# Nearest first, so that a large problem spends its work on the values that matter most.
FACTORS = (1e-1, 1e1, 1e-2, 1e2, 0.3, 3, 1e-3, 1e3, 0.03, 30)
# Each stage that the engine reports counts as one pass over the data: the entries of X, or the kernel values
# of the support vectors. Unlike a time limit, that gives the same sweep however busy the machine is.
MOST_WORK = 500_000_000
LEAST_ENTRIES = 100_000  # what a stage costs even on a few rows


@dataclass(frozen=True)
class Sweep:
    center: float  # the problem's C, or where a soft margin turns hard
    solutions: list[Reference]  # in order of C
    unproved: int


def sweep(reference: Reference, most_work: int = MOST_WORK) -> Sweep | None:
    """None for a task that has no C."""
    problem, stages = reference.problem, count(1)
    if not problem.task_type.has_C:
        return None
    support = np.count_nonzero(reference.alpha) if reference.status == "optimal" else problem.n
    entries = max(problem.X.size if problem.kernel_type.has_w else problem.n * support, LEAST_ENTRIES)

    def spend(_: str) -> None:
        if next(stages) * entries > most_work:
            raise Undecided("The sweep has done as much work as it may.")

    center = _least_hard_C(reference) if problem.is_hard_margin else problem.C
    solutions = [] if problem.is_hard_margin else [reference]
    for factor in (1, *FACTORS) if problem.is_hard_margin else FACTORS:
        with suppress(Undecided, InputError):  # the work is spent, or C is out of range
            spend("copying the problem")
            solutions.append(solve(replace(problem, C=center * factor), progress=spend))
    solutions.sort(key=lambda each: each.problem.C)
    return Sweep(center, solutions, 1 + len(FACTORS) - len(solutions))


def _least_hard_C(reference: Reference) -> float:
    """Once every multiplier of the hard margin fits under C·sᵢ, the soft margin has the same solution."""
    if reference.status != "optimal":
        return 1.0
    weights = reference.problem.weights
    return float(np.max(reference.alpha[weights > 0] / weights[weights > 0]))
