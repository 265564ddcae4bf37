"""What a hunt produces."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from svm_oracle.corpus.case import Case
from svm_oracle.corpus.save import save_case
from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import solve
from svm_oracle.formats.output import write_text
from svm_oracle.grading.levels import Level
from svm_oracle.grading.results import CaseResult
from svm_oracle.grading.settings import SettingValue
from svm_oracle.problem.problem import Problem


@dataclass(frozen=True, kw_only=True)
class Counterexample:
    """The simplest problem found that the candidate gets wrong."""

    problem: Problem
    case: Case  # that problem, or the worst of its subproblems
    verdict: CaseResult
    reference: Reference = field(repr=False)  # of the problem that the candidate declares
    script: str | None = field(repr=False)  # None for a candidate in another language
    is_shrunk: bool  # False if time ran out first
    is_repeatable: bool  # False if a fresh process got it right

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the case with its proof, and the script that replays it. Returns those files."""
        written = [save_case(self.case, solve(self.case.problem), Path(folder))]
        if self.script is not None:
            written.append(written[0].with_suffix(".py"))
            write_text(written[1], self.script)
        return written


@dataclass(frozen=True, kw_only=True)
class Hunt:
    candidate: str
    settings: dict[str, SettingValue] = field(default_factory=dict)
    worked_out: tuple[str, ...] = ()
    suite: str
    level: Level
    seed: int
    seconds: float
    solved: int  # the different problems that it got right, before the first that it did not
    complete: bool  # False after Ctrl-C
    finding: Counterexample | None

    @property
    def passed(self) -> bool:
        """A hunt that graded nothing has not passed."""
        return self.finding is None and self.solved > 0 and self.complete

    def __bool__(self) -> bool:
        """So that `assert hunt(...)` can fail."""
        return self.passed
