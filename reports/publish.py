"""Grade every solver, one after another, and write the index page. Run from the repository's root."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import storage
from cyclopts import App, Parameter
from faults import FAULTS, Fault

import svm_oracle as so
from solvers import SOLVERS, Solver
from svm_oracle.corpus.load import load_cases
from svm_oracle.corpus.save import save_case
from svm_oracle.formats.output import write_text
from svm_oracle.grading.posing import content_hash
from svm_oracle.grading.results import FAILURES, Results
from svm_oracle.report.comparison import Finding, render_comparison

SETTINGS = ("default", "tight")
SECONDS_A_FIT = 5.0
FAULT_CASES = Path("reports/faults")
INTRODUCTION = f"""\
Each solver was graded at its default settings and at tight ones, on the problem that it claims to solve: its
own loss, intercept and feature scaling. A fit had {SECONDS_A_FIT:g} seconds.

A failed run does not make a bad solver. The stress and real suites are built to find limits, and most
failures there are a stopping rule or single precision meeting badly scaled data. A solver that scales its
features first is set an easier problem on those cases. Open a run for the smallest input of each fault."""

app = App()


@app.default
def publish(
    *keys: str,
    resume: Annotated[bool, Parameter(negative=())] = False,
    page_only: Annotated[bool, Parameter(negative=())] = False,
) -> None:
    """Grade the solvers, and write reports/results and reports/index.html.

    Parameters
    ----------
    keys
        Grade only these solvers.
    resume
        Keep each result that was graded on today's cases.
    page_only
        Keep every result.
    """
    if unknown := set(keys) - {solver.key for solver in SOLVERS}:
        sys.exit(f"There is no solver {min(unknown)}. Use any of {', '.join(each.key for each in SOLVERS)}.")
    for solver, setting, name in _runs():
        is_current = resume and _is_current(storage.load(name))
        if not (page_only or is_current or (keys and solver.key not in keys)):
            results = so.grade(getattr(solver, setting), "all", time_limit=SECONDS_A_FIT, **solver.declared)
            storage.save(name, _titled(results, solver, setting))
            print(f"{name}: {dict(results.counts)} in {results.seconds:.0f} s", flush=True)
    _write_page()


def _runs() -> Iterator[tuple[Solver, str, str]]:
    return ((solver, setting, f"{solver.key}-{setting}") for solver in SOLVERS for setting in SETTINGS)


def _is_current(results: Results | None) -> bool:
    if results is None:
        return False
    today = {case.id: content_hash(case.problem) for case in load_cases("all", (), results.declaration)}
    return {case.id: case.content_hash for case in results.cases} == today


def _titled(results: Results, solver: Solver, setting: str) -> Results:
    versions = solver.versions() | results.versions
    return replace(results, candidate=f"{solver.title}, {setting}", versions=versions)


def _write_page() -> None:
    for fault in FAULTS:
        save_case(fault.case, so.solve(fault.case.problem), FAULT_CASES)
    runs, findings = [], {}
    for solver, setting, name in _runs():
        if (results := storage.load(name)) is not None:
            runs.append(results)
            own = [fault for fault in FAULTS if {solver.key, name} & set(fault.runs)]
            findings[results.candidate] = list(_findings(solver, setting, own)) if own else []
    sound = sum(all(case.suite != "core" for case in run.failures) for run in runs)
    introduction = f"{INTRODUCTION}\n\nOn the well-scaled core suite alone, {sound} of the runs pass."
    page = render_comparison(
        runs, title="How real SVM solvers do", introduction=introduction, findings=findings
    )
    write_text(Path("reports/index.html"), page)


def _findings(solver: Solver, setting: str, faults: list[Fault]) -> Iterator[Finding]:
    """Each fault is shown afresh, so that the page never reports one that has been mended."""
    ids = [fault.case.id for fault in faults]
    results = so.grade(
        getattr(solver, setting),
        cases=ids,
        folders=[FAULT_CASES],
        time_limit=SECONDS_A_FIT,
        **solver.declared,
    )
    for fault, verdict in zip(faults, results.cases, strict=True):
        if verdict.status in FAILURES:
            shown = replace(verdict, output="", diagnoses=())  # the note says more than one case can
            yield Finding(fault.title, shown, fault.case.problem, fault.case.catches)
        else:
            print(
                f"{solver.key}-{setting} no longer shows {fault.case.id}: {verdict.status}", file=sys.stderr
            )


if __name__ == "__main__":
    app()
