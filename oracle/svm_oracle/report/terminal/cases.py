"""Cases, listed and shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rich.text import Text

from svm_oracle.corpus.case import Case
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.problem import Problem
from svm_oracle.report.terminal.lines import columns, indented, section
from svm_oracle.report.wording.text import counted, number, vector

MOST_ROWS = 20


def list_lines(cases: Sequence[Case]) -> Iterator[Text]:
    rows = [(case.id, case.suite, *_in_brief(case.problem), case.catches) for case in cases]
    yield from columns([("id", "suite", "size", "kernel", "C/ν/ε", "catches"), *rows])
    suites = ", ".join(f"{count} {suite}" for suite, count in Counter(case.suite for case in cases).items())
    yield Text(f"{counted(len(cases), 'case')}: {suites}. `svm-oracle cases show ID` shows one.", "bold")


def list_document(cases: Sequence[Case]) -> dict[str, Any]:
    entries = [
        {
            **{name: getattr(case, name) for name in ("id", "suite", "tags", "catches", "credit")},
            "rows": case.problem.n,
            "features": case.problem.d,
        }
        for case in cases
    ]
    return {"format": "svm-oracle-case-list", "version": 1, "cases": entries}


def case_lines(case: Case) -> Iterator[Text]:
    yield Text.assemble((case.id, "bold"), f" in {case.suite}")
    yield from indented(", ".join(case.tags) and f"Tags: {', '.join(case.tags)}")
    yield from indented(case.catches and f"Catches: {case.catches}")
    yield from indented(case.credit and f"Credit: {case.credit}")
    yield from section("Data", data_lines(case.problem))
    yield Text()


def data_lines(problem: Problem, *, as_indices: bool = False) -> Iterator[Text]:
    shown = dense(problem.X[:MOST_ROWS]).tolist()
    table = {
        "row": [f"X[{row}]" if as_indices else str(row + 1) for row in range(len(shown))],
        "x" if problem.kernel_type.has_features else "K": [vector(x, 15) for x in shown],
    }
    if problem.is_regression:
        table["target"] = [number(target, 15) for target in problem.y[:MOST_ROWS]]
    if problem.multiclass:
        table["label"] = list(map(str, problem.y[:MOST_ROWS]))
    elif problem.is_classification:
        table["label"] = [f"{sign:+g}" for sign in problem.signs[:MOST_ROWS]]
    if problem.is_weighted:
        table["weight"] = list(map(number, problem.weights[:MOST_ROWS]))
    yield from columns([tuple(table), *zip(*table.values(), strict=True)])
    if problem.n > MOST_ROWS:
        yield from indented(f"and {counted(problem.n - MOST_ROWS, 'more row')}")


def _in_brief(problem: Problem) -> tuple[str, str, str]:
    stated = "/".join(map(number, problem.parameters.values()))
    return f"{problem.n} × {problem.d}", problem.kernel, stated
