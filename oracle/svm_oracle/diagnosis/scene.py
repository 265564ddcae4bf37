"""What each step of a diagnosis is given, and what it hands back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median

from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.results import Diagnosis
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats


@dataclass(frozen=True)
class Finding:
    diagnosis: Diagnosis
    cases: tuple[Trial, ...]  # those that it is shown with
    closes: bool = True  # whether nothing else need be looked for in them


@dataclass(eq=False)
class Scene:
    trials: list[Trial]
    well_scaled: list[Trial]  # those of `core`, or all if it was not run: causes are established on these
    open: list[Trial]  # wrong, and not yet accounted for
    tolerance: float
    examiner: Examiner | None  # None where there is one answer, and no solver to ask again
    codes: set[str] = field(default_factory=set)  # found so far
    is_altered: bool = False  # whether it solves another problem, which its α then belong to
    is_sampled: bool = False  # whether samples of their rows stood in for large cases in the search
    residues: dict[Trial, float] = field(default_factory=dict)  # errors against the problem that it solves

    def error(self, trial: Trial) -> float:
        return self.residues.get(trial, trial.verdict.error or 0.0)


def finding(
    code: str, message: str, evidence: str | tuple[str, ...], remedy: str, cases: Iterable[Trial]
) -> Finding:
    lines = (evidence,) if isinstance(evidence, str) else evidence
    return Finding(Diagnosis(code=code, message=message, evidence=lines, remedy=remedy), tuple(cases))


def alpha_of(trial: Trial) -> Floats | None:
    return trial.outcome.answer.alpha if trial.outcome.answer else None


def named(trials: Iterable[Trial]) -> str:
    first, *others = (trial.id or "this problem" for trial in trials)
    return f"{first} and {len(others)} more" if others else first


def typical(errors: Iterable[float]) -> str:
    return f"{median(errors):.2g}"
