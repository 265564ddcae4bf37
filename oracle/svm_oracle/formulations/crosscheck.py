"""The textbook formulations side by side, each against the proved solution."""

import math
import time
from collections.abc import Callable

from svm_oracle.formulations.features import used_columns
from svm_oracle.formulations.plan import compare_formulations
from svm_oracle.formulations.results import Crosscheck
from svm_oracle.formulations.study import Study
from svm_oracle.problem.arrays import entries
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem

MOST_ENTRIES = 10_000_000
LONGEST_SIDE = 4_000


def crosscheck(
    problem: Problem, *, time_limit: float | None = None, progress: Callable[[str], None] | None = None
) -> Crosscheck:
    """Solve each textbook formulation with Clarabel, and test every theorem that connects them.

    `progress` is called with a short text at each stage. Raises Undecided after `time_limit` seconds.
    """
    if not isinstance(problem, Problem):
        raise InputError(f"crosscheck takes a Problem, not {type(problem).__name__}. Pass Problem(X, y, C).")
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"The time limit must be a positive number of seconds, not {time_limit!r}.")
    _require_affordable(problem)
    study = Study(problem, time.monotonic() + (time_limit or math.inf), progress or (lambda _: None))
    reference = study.prove()
    compare_formulations(study, reference)
    return Crosscheck(
        problem=repr(problem),
        proof=reference.proof,
        separable=study.separable,
        programs=tuple(study.programs),
        claims=tuple(study.claims),
        trade_off=tuple(study.trade_off),
        not_applicable=study.not_applicable,
        reference=reference,
    )


def _require_affordable(problem: Problem) -> None:
    """At each step Clarabel factors a matrix that fills in: n × n, or d × d if that is smaller."""
    remedy = "Cross-check a sample of the rows; solve has no such limit."
    has_w = problem.kernel_type.has_w
    if (side := min(problem.n, len(used_columns(problem.X))) if has_w else problem.n) > LONGEST_SIDE:
        raise InputError(
            f"Clarabel would factor a {side:,} × {side:,} matrix, and the limit is {LONGEST_SIDE:,}. {remedy}"
        )
    if has_w and (stored := entries(problem.X).size) > MOST_ENTRIES:
        raise InputError(f"X holds {stored:,} numbers, and the limit is {MOST_ENTRIES:,}. {remedy}")
