"""Solving one program, and judging its answer against the proof."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.formulations.blame import contradiction, known_optimum, rounding_share
from svm_oracle.formulations.clarabel import Attempt, evaluate, run_clarabel
from svm_oracle.formulations.programs import PROGRAMS
from svm_oracle.formulations.results import SOLUTION_DIGITS, VALUE_DIGITS, Agreement, Solved, digits
from svm_oracle.formulations.solutions import ProgramSolution, ProvedSolution, solution_of

MOST_LISTED_WEIGHTS = 10_000
_NOT_AT_FAULT = "The proved optimum is feasible in this program, and Clarabel found no better point."


@dataclass(frozen=True, eq=False)
class ProgramRun:
    """One program at the proved optimum, and at Clarabel's answer if it gave one."""

    solved: Solved
    proved: ProgramSolution
    found: ProgramSolution | None
    rounding_share: float


def run_program(name: str, best: ProvedSolution, deadline: float) -> ProgramRun:
    p = best.setting
    program, known = PROGRAMS[name](p), known_optimum(name, best)
    attempt = run_clarabel(program, deadline)
    fault = contradiction(program, known, attempt.point, deadline)
    proved, found = (
        solution_of(point, p, evaluate(program, point)[0]) if point else None
        for point in (known.point, attempt.point)
    )
    assert proved is not None
    unit, size = (best.r, best.r) if name == "max-margin" else (1.0, best.size)
    C = p.C if p.task.has_C else None
    solved = Solved(name, C, attempt.status, *verdict(fault, False, attempt), proved_value=known.value)
    if found is not None:
        solved = _compared(solved, found / unit, best, abs(found.value - known.value) / size)
    return ProgramRun(solved, proved, found, rounding_share(best))


def verdict(
    fault: str | None, close: bool, attempt: Attempt, why: str = _NOT_AT_FAULT
) -> tuple[Agreement, str]:
    if fault:
        return "disagrees", f"This program is not the problem that was proved. {fault}"
    return ("agrees", "") if close else ("fell-short", f"{attempt}. {why}")


def _compared(solved: Solved, found: ProgramSolution, best: ProvedSolution, value_error: float) -> Solved:
    in_value, in_w = digits(value_error), digits(best.w_error(found.w, best.w))
    in_f = digits(best.f_error(best.aligned_f(found) - best.scores))
    if solved.outcome == "fell-short" and in_value >= VALUE_DIGITS and min(in_w, in_f) >= SOLUTION_DIGITS:
        solved = replace(solved, outcome="agrees", evidence="")
    shown = found / best.level if best.has_rho else found
    w = _in_every_column(shown)
    value = found.value if math.isfinite(found.value) else None
    return replace(solved, value=value, value_digits=in_value, w_digits=in_w, f_digits=in_f, w=w, b=shown.b)


def _in_every_column(found: ProgramSolution) -> tuple[float, ...] | None:
    p = found.setting
    if p.K is not None or p.problem.d > MOST_LISTED_WEIGHTS:
        return None
    return tuple(np.bincount(p.columns, found.w, p.problem.d).tolist())
