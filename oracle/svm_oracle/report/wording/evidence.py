"""What every view says about one verdict."""

import math
from dataclasses import asdict
from typing import Literal
from urllib.parse import quote

from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.results import AnswerSummary, CaseResult, SourceLine, Status, Verdict
from svm_oracle.report.wording.text import MISSING, number, tenths, vector

ShownStatus = Status | Literal["interrupted"]
STATUS_WORDS: dict[ShownStatus, str] = {
    "fail": "failed",
    "crash": "crashed",
    "timeout": "timed out",
    "undecided": "undecided",
    "pass": "passed",
    "unsupported": "unsupported",
    "interrupted": "interrupted",
}
MEASURE_NAMES = {
    "suboptimality": "Objective above the optimum, relative",
    "w_error": "Error in w, relative",
    "changed_predictions": "Changed predictions",
    "dual_suboptimality": "Dual value below the optimum, relative",
    "kkt_stationarity": "KKT stationarity",
    "kkt_primal_feasibility": "KKT primal feasibility",
    "kkt_dual_feasibility": "KKT dual feasibility",
    "kkt_complementarity": "KKT complementarity",
}


def required_digits(level: Level) -> int:
    return round(-math.log10(TOLERANCES[level]))


def anchor(case: CaseResult) -> str:
    """A name for links that stays the same from run to run."""
    return "case-" + quote(case.id, safe="", errors="replace")


def place(source: SourceLine) -> str:
    """In the form that editors and terminals link to."""
    return f"{source.file}:{source.line}"


def detail(case: CaseResult) -> str:
    """The few words beside a case in a table."""
    if case.error is None or case.status == "undecided" or failed_another_check(case):
        return case.message or case.problem
    return ", ".join(each.code for each in case.diagnoses) or case.problem


def repeats(verdict: Verdict) -> str:
    if not isinstance(verdict, CaseResult) or verdict.passed_repeats is None:
        return ""
    best = "" if verdict.best_digits is None else f", and the best had {tenths(verdict.best_digits)} digits"
    return f"this is the worst; {verdict.passed_repeats:,} passed{best}"


def circumstances(verdict: Verdict) -> list[tuple[str, str]]:
    converged = {True: "that it converged", False: "that it did not converge", None: ""}[verdict.converged]
    is_graded = verdict.graded_on and verdict.proof
    return [
        ("Problem", verdict.problem),
        ("There to catch", verdict.catches if isinstance(verdict, CaseResult) else ""),
        ("Objective", verdict.objective),
        ("Graded on", f"{verdict.graded_on}, against an {verdict.proof} proof" if is_graded else ""),
        ("It reported", converged),
        ("Repeats", repeats(verdict)),
    ]


def failed_another_check(verdict: Verdict) -> bool:
    """Its f is right, and yet it failed: its α is infeasible, say."""
    return verdict.status == "fail" and verdict.error is not None and verdict.error <= verdict.tolerance


def error_against_level(verdict: Verdict) -> str:
    if verdict.error is None:
        return ""
    error = number(verdict.error, _digits_apart(verdict.error, verdict.tolerance, 2))
    if failed_another_check(verdict):
        return f"error {error} is within level {verdict.level}, but another check failed"
    return f"error {error}, where level {verdict.level} allows {number(verdict.tolerance)}"


def worst_point(verdict: Verdict) -> str:
    if (worst := verdict.worst) is None or failed_another_check(verdict):
        return ""
    place = "a probe x" if worst.row is None else f"X[{worst.row}]"
    digits = _digits_apart(worst.found, worst.required)
    found = (
        f"the label is {worst.found:+g}"
        if verdict.graded_on == "labels"
        else f"f = {number(worst.found, digits)}"
    )
    at = f"{place} = {vector(worst.x, 10, longest=4)}" if worst.x else place
    return f"At {at}, {found} but the optimum has f = {number(worst.required, digits)}."


def side_by_side(verdict: Verdict) -> list[tuple[str, str, str]]:
    """Each quantity's name, the candidate's value and the optimal one."""
    digits = max(6, math.ceil(verdict.digits or 0) + 2)
    found, required = (
        _written(each or AnswerSummary(), digits) for each in (verdict.candidate, verdict.reference)
    )
    return [
        (name, found[name], required[name]) for name in found if {found[name], required[name]} != {MISSING}
    ]


def measures(verdict: Verdict) -> list[tuple[str, str]]:
    return [
        (MEASURE_NAMES.get(name, name), f"{value:,}" if isinstance(value, int) else number(value, 2))
        for name, value in asdict(verdict.measures).items()
        if value is not None
    ]


def _written(solution: AnswerSummary, digits: int) -> dict[str, str]:
    # An enclosure widens b = 0 to the floats on either side.
    low, high = (number(end and round(end, 300), digits) for end in solution.b_interval or (None, None))
    return {
        "w": vector(solution.w, digits),
        "b": number(solution.b, digits) if low == high else f"any in [{low}, {high}]",
        "objective": number(solution.objective, digits),
    }


def _digits_apart(one: float, other: float, fewest: int = 4) -> int:
    """How many digits it takes to see that two numbers differ."""
    return next((n for n in range(fewest, 18) if number(one, n) != number(other, n)), fewest)
