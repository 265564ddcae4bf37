"""What a detector is given, and what it hands back. None of it can be changed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median

from svm_oracle.candidates.effort import Effort
from svm_oracle.diagnosis import thresholds
from svm_oracle.diagnosis.catalogue import FAULTS, Fault
from svm_oracle.diagnosis.observation import Observation
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.invariances.paired import Pair
from svm_oracle.grading.results import Diagnosis
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats


@dataclass(frozen=True)
class Cause:
    diagnosis: Diagnosis
    cases: tuple[Trial, ...]  # those that it is shown with
    closes: bool = True  # whether nothing else need be looked for in them
    is_altered: bool = False  # whether it is another problem, which the solver's α then belong to
    is_observed: bool = False  # by grading, and not inferred, so that nothing supersedes it

    @property
    def fault(self) -> Fault:
        return FAULTS[self.diagnosis.code]

    def with_evidence(self, *evidence: str) -> "Cause":
        return replace(self, diagnosis=replace(self.diagnosis, evidence=evidence))


@dataclass(frozen=True)
class Residues:
    """What is left of the errors against the problem that the solver really solves."""

    errors: Mapping[Trial, float] = field(default_factory=dict)
    settled: tuple[Trial, ...] = ()  # where nothing is
    is_searched: bool = True  # whether the budget covered every single alteration


@dataclass(frozen=True)
class Retries:
    """Wrong answers, each beside the answer to the same case under settings that buy more work."""

    settings: Mapping[str, float]
    pairs: tuple[Pair, ...]

    def in_words(self) -> str:
        return " and ".join(f"{name}={value:.10g}" for name, value in self.settings.items())

    def outcome_in_words(self) -> str:
        before = typical(pair.first.verdict.error or 0 for pair in self.pairs)
        after = typical(pair.second.verdict.error or 0 for pair in self.pairs)
        cases = named(pair.first for pair in self.pairs)
        return f"On {cases} the typical error is {before}, and with {self.in_words()} it is {after}."


@dataclass(frozen=True, eq=False)
class Facts:
    trials: tuple[Trial, ...]
    well_scaled: tuple[Trial, ...]  # those of `core`, or all if it was not run: they establish causes
    wrong: tuple[Trial, ...]  # those whose f is
    tolerance: float
    examiner: Examiner | None  # None where there is one answer, and no solver to ask again
    causes: tuple[Cause, ...]  # found so far
    residues: Residues = Residues()
    lone: Observation | None = None  # that one answer: its detectors share a budget, and what it has solved
    efforts: tuple[Effort, ...] = ()  # the solver's own budgets and tolerances
    retries: Retries | None = None  # the most work that was tried

    @cached_property
    def open(self) -> tuple[Trial, ...]:
        """Wrong, and not yet accounted for."""
        closed = {trial for each in self.causes if each.closes for trial in each.cases}
        return tuple(t for t in self.wrong if t not in closed and t not in self.residues.settled)

    @cached_property
    def ordinary(self) -> list[Trial]:
        """The measured cases that are well scaled."""
        return [trial for trial in self.measured if trial in self.well_scaled]

    @property
    def measured(self) -> list[Trial]:
        """The open cases that have an error, since they have an answer."""
        return [trial for trial in self.open if trial.error]

    @property
    def remaining(self) -> list[Trial]:
        """Beside a known cause, badly scaled cases and a few ordinary ones are no sign of another fault."""
        if not self.faults:
            return self.measured
        failed = sum(not trial.verdict.passed and trial.error is not None for trial in self.well_scaled)
        return self.ordinary if len(self.ordinary) > thresholds.SMALL_SHARE * failed else []

    @property
    def faults(self) -> set[Fault]:
        return {each.fault for each in self.causes}

    @property
    def is_altered(self) -> bool:
        return any(each.is_altered for each in self.causes)

    def error(self, trial: Trial) -> float:
        return self.residues.errors.get(trial, trial.verdict.error or 0.0)

    def errors_in_words(self, wrong: list[Trial]) -> str:
        error = "typical error" if len(wrong) > 1 else "error"
        return f"The {error} is {typical(map(self.error, wrong))} on {named(wrong)}."


def cause(
    fault: Fault, message: str, evidence: str | tuple[str, ...], cases: Iterable[Trial], remedy: str = ""
) -> Cause:
    lines = (evidence,) if isinstance(evidence, str) else evidence
    diagnosis = Diagnosis(code=fault.code, message=message, evidence=lines, remedy=remedy or fault.remedy)
    return Cause(diagnosis, tuple(cases))


def guess(
    fault: Fault, message: str, evidence: str | tuple[str, ...], cases: Iterable[Trial], remedy: str = ""
) -> Cause:
    """A cause that fits what was seen, but was not shown. Its message says "perhaps"."""
    found = cause(fault, message, evidence, cases, remedy)
    return replace(found, diagnosis=replace(found.diagnosis, is_guess=True))


def is_most(findings: Iterable[bool]) -> bool:
    found = list(findings)
    return sum(found) > len(found) / 2


def reported(trial: Trial, *faults: Fault) -> list[Diagnosis]:
    """What grading saw of these faults in this answer."""
    return [each for each in trial.verdict.diagnoses if FAULTS[each.code] in faults]


def alpha_of(trial: Trial) -> Floats | None:
    return trial.outcome.answer.alpha if trial.outcome.answer else None


def named(trials: Iterable[Trial]) -> str:
    first, *others = (trial.id or "this problem" for trial in trials)
    return f"{first} and {len(others)} more" if others else first


def typical(errors: Iterable[float]) -> str:
    return f"{median(errors):.2g}"
