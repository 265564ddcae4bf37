"""The running record of one cross-check: its proofs, its programs and its clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import solve
from svm_oracle.formulations.clarabel import seconds_until
from svm_oracle.formulations.comparison import ProgramRun, run_program
from svm_oracle.formulations.results import Claim, Solved, TradeOff
from svm_oracle.formulations.solutions import ProvedSolution
from svm_oracle.problem.errors import Undecided
from svm_oracle.problem.problem import Problem


@dataclass
class Study:
    problem: Problem
    deadline: float
    progress: Callable[[str], None]
    separable: bool | None = None
    programs: list[Solved] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    trade_off: list[TradeOff] = field(default_factory=list)
    not_applicable: dict[str, str] = field(default_factory=dict)

    def prove(self, **changes: Any) -> Reference:
        self.progress(f"proving the solution{' with ' * bool(changes)}{_written(changes)}")
        limit = None if math.isinf(self.deadline) else seconds_until(self.deadline)
        return solve(replace(self.problem, **changes) if changes else self.problem, time_limit=limit)

    def prove_for(self, *needs: str, **changes: Any) -> Reference | None:
        """The proof of a variant. Without it, only the programs or theorems that need it are left out."""
        try:
            return self.prove(**changes)
        except Undecided as error:
            seconds_until(self.deadline)
            self.skip(f"there is no proof with {_written(changes)}. {error}", *needs)
            return None

    def run(self, name: str, best: ProvedSolution) -> ProgramRun:
        self.progress(f"solving {name}")
        run = run_program(name, best, self.deadline)
        self.programs.append(run.solved)
        return run

    def skip(self, reason: str, *names: str) -> None:
        self.not_applicable.update(dict.fromkeys(names, reason))


def _written(changes: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in changes.items())
