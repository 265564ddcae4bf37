"""Several runs on one page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from svm_oracle.grading.results import Results, Verdict
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem
from svm_oracle.report.rendering import render_page
from svm_oracle.report.wording import summary
from svm_oracle.report.wording.groups import Group, by_kind
from svm_oracle.report.wording.text import MISSING

MOST_COLUMNS = 24


@dataclass(frozen=True)
class Finding:
    """The smallest input that shows one fault, with the verdict on it."""

    title: str
    verdict: Verdict
    problem: Problem | None = None  # its rows are listed, so keep it small
    note: str = ""

    @property
    def rows(self) -> list[tuple[list[float], object, float]]:
        """Each row's features, label or target, and weight."""
        if (p := self.problem) is None:
            return []
        labels = [MISSING] * p.n if p.y is None else p.y.tolist()
        return list(zip(dense(p.X).tolist(), labels, p.weights.tolist(), strict=True))


@dataclass(frozen=True)
class ComparedRun:
    name: str
    results: Results
    overall: Group
    kinds: dict[str, Group]
    findings: Sequence[Finding]


def render_comparison(
    runs: Sequence[Results],
    *,
    title: str = "Solvers compared",
    introduction: str = "",
    findings: Mapping[str, Sequence[Finding]] | None = None,
) -> str:
    """`findings` are by the candidate's name. A run that has none shows its smallest failing case."""
    if not runs:
        raise InputError("There is nothing to compare. Pass the results of at least one run.")
    findings = findings or {}
    runs = [replace(run, baseline=None) for run in runs]  # what one team accepts is no ground to compare on
    if unknown := set(findings) - {run.candidate for run in runs}:
        raise InputError(f"There are findings for {min(unknown)!r}, but no run has that name.")
    entries = [
        ComparedRun(
            name,
            run,
            summary.overall(run),
            {kind.name: kind for kind in by_kind(run)},
            findings.get(run.candidate) or _smallest(run),
        )
        for name, run in zip(_distinct_names(runs), runs, strict=True)
    ]
    kinds = Counter(kind.name for entry in entries for kind in entry.kinds.values() for _ in kind.cases)
    return render_page(
        "comparison.html",
        title=title,
        introduction=introduction,
        entries=entries,
        kinds=[name for name, _ in kinds.most_common(MOST_COLUMNS)],
        is_alike=len({(run.suite, run.level) for run in runs}) == 1,
    )


def _smallest(run: Results) -> list[Finding]:
    case = summary.smallest_failure(run)
    return [] if case is None else [Finding(f"Smallest failing case: {case.id}", case)]


def _distinct_names(runs: Sequence[Results]) -> list[str]:
    labels = list(map(summary.label, runs))
    return [
        each if labels.count(each) == 1 else f"{each} (run {place})" for place, each in enumerate(labels, 1)
    ]
