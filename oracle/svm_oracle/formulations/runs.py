"""Solving one program, and judging its answer against the proof."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.formulations.blame import blur, contradiction, target_of
from svm_oracle.formulations.optimum import Optimum, Solution, solution_of
from svm_oracle.formulations.programs import PROGRAMS
from svm_oracle.formulations.results import SOLUTION_DIGITS, VALUE_DIGITS, Outcome, Solved, digits
from svm_oracle.formulations.solver import Attempt, evaluate, run_clarabel

MOST_LISTED_WEIGHTS = 10_000
_NOT_AT_FAULT = "The proved optimum is feasible in this program, and Clarabel found no better point."


@dataclass(frozen=True, eq=False)
class Run:
    """One program at the proved optimum, and at Clarabel's answer if it gave one."""

    solved: Solved
    proved: Solution
    found: Solution | None
    blur: float


def run_program(name: str, best: Optimum, deadline: float) -> Run:
    p = best.setting
    program, target = PROGRAMS[name](p), target_of(name, best)
    attempt = run_clarabel(program, deadline)
    fault = contradiction(program, target, attempt.point, deadline)
    proved, found = (
        solution_of(point, p, evaluate(program, point)[0]) if point else None
        for point in (target.point, attempt.point)
    )
    assert proved is not None
    unit, size = (best.r, best.r) if name == "max-margin" else (1.0, best.size)
    C = p.C if p.has_C else None
    solved = Solved(name, C, attempt.status, *verdict(fault, False, attempt), proved_value=target.value)
    if found is not None:
        solved = _compared(solved, found / unit, best, abs(found.value - target.value) / size)
    return Run(solved, proved, found, blur(best))


def verdict(
    fault: str | None, close: bool, attempt: Attempt, why: str = _NOT_AT_FAULT
) -> tuple[Outcome, str]:
    if fault:
        return "disagrees", f"This program is not the problem that was proved. {fault}"
    return ("agrees", "") if close else ("fell-short", f"{attempt}. {why}")


def _compared(solved: Solved, found: Solution, best: Optimum, value_error: float) -> Solved:
    in_value, in_w = digits(value_error), digits(best.w_error(found.w, best.w))
    in_f = digits(best.f_error(best.aligned_f(found) - best.scores))
    if solved.outcome == "fell-short" and in_value >= VALUE_DIGITS and min(in_w, in_f) >= SOLUTION_DIGITS:
        solved = replace(solved, outcome="agrees", evidence="")
    shown = found / best.level if best.has_rho else found
    w = _in_every_column(shown)
    value = found.value if math.isfinite(found.value) else None
    return replace(solved, value=value, value_digits=in_value, w_digits=in_w, f_digits=in_f, w=w, b=shown.b)


def _in_every_column(found: Solution) -> tuple[float, ...] | None:
    p = found.setting
    if p.K is not None or p.d > MOST_LISTED_WEIGHTS:
        return None
    return tuple(np.bincount(p.columns, found.w, p.d).tolist())
