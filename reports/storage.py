"""Results without what the corpus or a replay gives back. `svm-oracle report` reads them as they are."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from svm_oracle.formats.output import write_text
from svm_oracle.grading.results import FAILURES, CaseResult, Results
from svm_oracle.grading.stored import from_json, to_document
from svm_oracle.report.wording.summary import smallest_failure

FOLDER = Path("reports/results")
ALWAYS = {"id", "suite", "tags", "status", "level", "error", "proof", "converged", "warnings", "seconds"}
ON_FAILURE = {"message", "problem", "graded_on", "worst"}


def save(name: str, results: Results) -> None:
    """One case a line, so that a change between two versions of a solver reads well in a diff."""
    shown = smallest_failure(results)
    document = to_document(replace(results, cases=tuple(map(_rounded, results.cases))))
    cases = [
        case if shown is not None and case["id"] == shown.id else _compact(case)
        for case in document.pop("cases")
    ]
    lines = ",\n".join(json.dumps(case, separators=(",", ":"), ensure_ascii=False) for case in cases)
    head = json.dumps(document, indent=1, ensure_ascii=False).removesuffix("\n}")
    FOLDER.mkdir(exist_ok=True)
    write_text(FOLDER / f"{name}.json", f'{head},\n "cases": [\n{lines}\n]}}\n')


def load(name: str) -> Results | None:
    path = FOLDER / f"{name}.json"
    return from_json(path.read_bytes(), Results) if path.is_file() else None


def _rounded(case: CaseResult) -> CaseResult:
    """What it printed is left out: a traceback names folders of the machine."""
    error = case.error and float(f"{case.error:.4g}")
    return replace(case, error=error, seconds=round(case.seconds, 4), output="", fingerprint=())


def _compact(case: dict[str, Any]) -> dict[str, Any]:
    kept = ALWAYS | {"content_hash"} | ({"message"} if case["status"] != "pass" else set())
    kept |= ON_FAILURE if case["status"] in FAILURES else set()
    return {key: value for key, value in case.items() if key in kept and value not in (None, "", (), [])}
