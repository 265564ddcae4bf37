"""Cases that have something in common: a kind, or a message."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from svm_oracle.grading.results import FAILURES, CaseResult, Results
from svm_oracle.report.wording.evidence import STATUS_WORDS
from svm_oracle.report.wording.text import one_line

MOST_KINDS = 16
# These tags name the fault that a case would expose. Beside a count of failures they would read as diagnoses.
FAULT_TAGS = {
    "absolute-threshold",
    "c-ignored",
    "c-rescaled",
    "dropped-rows",
    "features-rescaled",
    "flipped",
    "gamma-convention",
    "intercept-sign",
    "no-intercept",
    "parameter-ignored",
    "penalized-intercept",
    "score-scale",
    "single-precision",
    "squared-hinge",
    "weights-ignored",
    "weights-misapplied",
    "wrong-intercept",
    "wrong-kernel",
}


@dataclass(frozen=True)
class Group:
    """Cases that have something in common."""

    name: str
    cases: tuple[CaseResult, ...]

    @property
    def attempted(self) -> list[CaseResult]:
        return [case for case in self.cases if case.status != "unsupported"]

    @property
    def passes(self) -> int:
        return sum(case.passed for case in self.cases)

    @property
    def failures(self) -> int:
        return sum(case.status in FAILURES for case in self.cases)

    @property
    def silent(self) -> int:
        return sum(case.silent for case in self.cases)

    @property
    def digits(self) -> list[float]:
        return [digits for case in self.cases if (digits := digits_of(case)) is not None]

    @property
    def median(self) -> float | None:
        return median(self.digits) if self.digits else None


def digits_of(case: CaseResult) -> float | None:
    """A failure that left nothing to measure has no right digits."""
    return 0.0 if case.digits is None and case.status in FAILURES else case.digits


def kinds_of(case: CaseResult) -> list[str]:
    return [tag for tag in case.tags if tag not in FAULT_TAGS] or ["other"]


def every_kind(results: Results) -> list[str]:
    return sorted({kind for case in results.cases for kind in kinds_of(case)})


def by_kind(results: Results) -> list[Group]:
    """Each kind that has a measured case."""
    groups = _grouped((kind, case) for case in results.cases for kind in kinds_of(case))
    return [group for group in groups if group.digits]


def main_kinds(results: Results) -> list[Group]:
    """The largest kinds, worst first. A failure counts twice towards a place in the chart."""
    chosen = sorted(by_kind(results), key=lambda kind: -len(kind.attempted) - kind.failures)[:MOST_KINDS]
    return sorted(chosen, key=lambda kind: (-kind.failures / len(kind.attempted), kind.median, kind.name))


def by_message(cases: Iterable[CaseResult]) -> list[Group]:
    """Thirty cases that end in one exception are one thing to read. The commonest comes first."""
    groups = _grouped((one_line(case.message) or STATUS_WORDS[case.status], case) for case in cases)
    return sorted(groups, key=lambda group: -len(group.cases))


def _grouped(named: Iterable[tuple[str, CaseResult]]) -> list[Group]:
    groups = defaultdict(list)
    for name, case in named:
        groups[name].append(case)
    return [Group(name, tuple(cases)) for name, cases in groups.items()]
