"""The running record of one cross-check: its proofs, and each program judged against a proof."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import solve
from svm_oracle.formulations.blame import contradiction, known_optimum, rounding_share
from svm_oracle.formulations.clarabel import Attempt, evaluate, run_clarabel
from svm_oracle.formulations.programs import PROGRAMS
from svm_oracle.formulations.results import (
    SOLUTION_DIGITS,
    VALUE_DIGITS,
    Agreement,
    Claim,
    Solved,
    TradeOff,
    digits,
)
from svm_oracle.formulations.solutions import ProgramSolution, ProvedSolution, solution_of
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import Undecided
from svm_oracle.problem.problem import Problem

MOST_LISTED_WEIGHTS = 10_000
_NOT_AT_FAULT = "The proved optimum is feasible in this program, and Clarabel found no better point."


@dataclass(frozen=True, eq=False)
class ProgramRun:
    """One program at the proved optimum, and at Clarabel's answer if it gave one."""

    solved: Solved
    proved: ProgramSolution
    found: ProgramSolution | None
    rounding_share: float


@dataclass
class Study:
    problem: Problem
    separable: bool | None = None
    programs: list[Solved] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    trade_off: list[TradeOff] = field(default_factory=list)
    not_applicable: dict[str, str] = field(default_factory=dict)

    def prove(self, **changes: Any) -> Reference:
        tick(f"proving the solution{' with ' * bool(changes)}{_written(changes)}")
        return solve(replace(self.problem, **changes) if changes else self.problem)

    def prove_for(self, *needs: str, **changes: Any) -> Reference | None:
        """The proof of a variant. Without it, only the programs or theorems that need it are left out."""
        try:
            return self.prove(**changes)
        except Undecided as error:
            tick()  # time that ran out ends the whole cross-check
            self.skip(f"there is no proof with {_written(changes)}. {error}", *needs)
            return None

    def run(self, name: str, best: ProvedSolution) -> ProgramRun:
        tick(f"solving {name}")
        p = best.setting
        program, known = PROGRAMS[name](p), known_optimum(name, best)
        attempt = run_clarabel(program)
        fault = contradiction(program, known, attempt.point)
        proved = solution_of(known.point, p, evaluate(program, known.point)[0])
        found = solution_of(attempt.point, p, evaluate(program, attempt.point)[0]) if attempt.point else None
        unit, size = (best.r, best.r) if name == "max-margin" else (1.0, best.size)
        C = p.C if p.task.has_C else None
        solved = Solved(name, C, attempt.status, *verdict(fault, False, attempt), proved_value=known.value)
        if found is not None:
            solved = _compared(solved, found / unit, best, abs(found.value - known.value) / size)
        self.programs.append(solved)
        return ProgramRun(solved, proved, found, rounding_share(best))

    def skip(self, reason: str, *names: str) -> None:
        self.not_applicable.update(dict.fromkeys(names, reason))


def _written(changes: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in changes.items())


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
