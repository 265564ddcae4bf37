"""What every view says about a whole run: whether it passed, and what is wrong."""

import math
from collections import Counter
from dataclasses import asdict

from svm_oracle.converging.results import Convergence
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.results import FAILURES, CaseResult, Diagnosis, Results
from svm_oracle.grading.settings import words_for
from svm_oracle.hunting.results import Hunt
from svm_oracle.problem.declaration import Declaration
from svm_oracle.report.wording import changes
from svm_oracle.report.wording.evidence import STATUS_WORDS, ShownStatus
from svm_oracle.report.wording.groups import Group, by_message, digits_of
from svm_oracle.report.wording.text import by_frequency, counted, duration, number, tenths


def overall(results: Results) -> Group:
    return Group(results.candidate, results.cases)


def label(run: Results | Hunt | Convergence) -> str:
    """The candidate, with the settings that tell this run from others of it."""
    return f"{run.candidate} ({', '.join(words_for(run.settings))})" if run.settings else run.candidate


def outcome(results: Results) -> ShownStatus:
    if not results.complete:
        return "interrupted"
    if results.passed:
        return "pass"
    is_open = results.counts["undecided"] and not results.failures and results.baseline is None
    return "undecided" if is_open else "fail"


def headline(results: Results) -> str:
    return f"{changes.headline(results.baseline)} {_count(results)}" if results.baseline else _count(results)


def _count(results: Results) -> str:
    graded = len(overall(results).attempted)
    level = f"at level {results.level} (error at most {number(results.tolerance)})"
    if not results.complete:
        return f"Interrupted after {counted(graded, 'case')}; {len(results.failures):,} failed {level}."
    if results.failures:
        return f"{len(results.failures):,} of {counted(graded, 'case')} failed {level}."
    if undecided := results.counts["undecided"]:
        return f"The oracle could not decide {undecided:,} of {counted(graded, 'case')} {level}."
    if results.graded_nothing:
        return "No answer was graded, so the run has not passed."
    return f"{results.counts['pass']:,} of {counted(graded, 'case')} passed {level}."


def tally(results: Results) -> list[tuple[ShownStatus, str]]:
    counts: Counter[ShownStatus] = Counter(case.status for case in results.cases)
    return [(status, f"{counts[status]:,} {word}") for status, word in STATUS_WORDS.items() if counts[status]]


def tally_in_words(results: Results) -> str:
    return ", ".join(words for _, words in tally(results)) or "no cases"


def accuracy(results: Results) -> str:
    measured = [case for case in results.cases if case.error is not None]
    if not measured:
        return ""
    worst = max(measured, key=lambda case: case.error or 0)
    return (
        f"Right digits: median {tenths(overall(results).median)}, fewest {tenths(worst.digits)} ({worst.id})."
    )


def silence(results: Results) -> str:
    silent = overall(results).silent
    return f"{counted(silent, 'wrong answer')} came with no warning." if silent else ""


def circumstances(results: Results) -> list[tuple[str, str]]:
    """What it takes to understand the run, and to repeat it."""
    usual, declared = asdict(Declaration()), asdict(results.declaration)
    return [
        ("Objective graded", results.objective),
        ("Declared", ", ".join(f"{key} = {value}" for key, value in declared.items() if value != usual[key])),
        ("Settings", ", ".join(words_for(results.settings))),
        ("Suite and level", f"{results.suite}, {results.level} (error at most {number(results.tolerance)})"),
        ("Proofs", by_frequency(case.proof for case in results.cases if case.proof)),
        ("Seed", str(results.seed)),
        ("Repeats", f"{results.repeats}; each case shows its worst" if results.repeats > 1 else ""),
        ("Time limit", f"{number(results.time_limit)} s a case"),
        ("Run", f"started {results.started}, took {duration(results.seconds)}"),
        ("Versions", ", ".join(f"{name} {version}" for name, version in results.versions.items())),
    ]


def within_levels(results: Results) -> dict[Level, int]:
    """How many of the measured errors each level allows."""
    errors = [case.error for case in results.cases if case.error is not None]
    return {level: sum(error <= most for error in errors) for level, most in TOLERANCES.items()}


def troubles(results: Results) -> list[CaseResult]:
    """The cases that did not pass, worst first."""
    cases = [case for case in results.cases if case.status not in {"pass", "unsupported"}]
    return sorted(
        cases, key=lambda case: (case.status == "undecided", digits_of(case) or 0, -(case.error or 0))
    )


def in_focus(results: Results) -> list[CaseResult]:
    """Where there are regressions, the known failures step back."""
    blamed = changes.blamed(results)
    return [case for case in troubles(results) if not blamed or case.id in blamed]


def causes(results: Results) -> list[Diagnosis]:
    """Likewise, the cause of a known failure must not pass for the cause of a regression."""
    codes = {each.code for case in in_focus(results) for each in case.diagnoses}
    is_gated = bool(changes.blamed(results))
    return [each for each in results.diagnoses if each.code in codes or not is_gated]


def causes_title(results: Results) -> str:
    return "Known causes" if results.passed else "What is wrong"


def unmeasured(results: Results) -> list[Group]:
    return by_message(case for case in in_focus(results) if case.error is None)


def unsupported(results: Results) -> list[Group]:
    return by_message(case for case in results.cases if case.status == "unsupported")


def smallest_failure(results: Results) -> CaseResult | None:
    """The failure that is easiest to study: few rows, and a picture if there is one."""

    def size(case: CaseResult) -> tuple[bool, float]:
        return (not case.plot.points, len(case.plot.labels)) if case.plot else (True, math.inf)

    return min((case for case in in_focus(results) if case.status in FAILURES), key=size, default=None)


def failure_to_show(results: Results) -> CaseResult | None:
    """Where there is room for only one."""
    clearest = clearest_failure(results)
    return smallest_failure(results) if clearest is None else clearest


def clearest_failure(results: Results) -> CaseResult | None:
    """To draw first: the worst of those with few points in the plane, and boundaries that differ."""

    def rank(case: CaseResult) -> tuple[int, bool, bool, bool]:
        assert case.plot is not None
        has_boundary = min(case.plot.candidate, default=0) < 0 < max(case.plot.candidate, default=0)
        is_alike = not case.measures.changed_predictions
        return -len(case.plot.axes), not has_boundary, is_alike, not 8 <= len(case.plot.labels) <= 40

    visible = [case for case in in_focus(results) if case.plot and (case.error or 0) > 0.1]
    return min(visible, key=rank, default=None)
