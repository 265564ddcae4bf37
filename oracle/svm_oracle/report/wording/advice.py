"""What to do after a run."""

from collections.abc import Iterator
from dataclasses import dataclass

from svm_oracle.candidates.pool import UNTRIED
from svm_oracle.grading.baseline.changes import Comparison
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.grading.results import CaseResult, Results
from svm_oracle.report.wording import changes, summary
from svm_oracle.report.wording.text import number


@dataclass(frozen=True)
class Step:
    text: str
    command: str = ""


def next_steps(results: Results) -> list[Step]:
    if results.baseline is not None:
        return list(_at_the_gate(results, results.baseline))
    return list(_ways_to_ask_more(results) if results.passed else _ways_to_pass(results))


def _ways_to_pass(results: Results) -> Iterator[Step]:
    yield from (Step(text) for text in dict.fromkeys(each.remedy for each in results.diagnoses) if text)
    if (case := summary.smallest_failure(results)) is not None and len(results.cases) > 1:
        yield _start_with(case)
    if results.counts["timeout"]:
        limit = number(results.time_limit)
        yield Step(f"If the solver is slow and not stuck, raise --time-limit from {limit} seconds.")
    if undecided := [
        case for case in results.cases if case.status == "undecided" and case.message != UNTRIED.message
    ]:
        hint = " Try a looser --level." if any(case.error is not None for case in undecided) else ""
        yield Step(f"An undecided case is no evidence against the solver.{hint}")
    if not results.complete:
        yield Step("Grade it again, to the end.")
    elif results.graded_nothing and not summary.troubles(results):
        yield Step("Choose cases that the candidate supports, or let it take the keywords that they need.")


def _ways_to_ask_more(results: Results) -> Iterator[Step]:
    within = summary.within_levels(results)
    tightest = min(
        (each for each in within if within[each] >= within[results.level]), key=TOLERANCES.__getitem__
    )
    if tightest != results.level and all(case.graded_on != "labels" for case in results.cases):
        yield Step(f"Every error is also within level {tightest}: --level {tightest} keeps it so.")
    if results.suite == "core":
        yield Step("--suite all adds bad scaling, extreme C and real data.")


def _at_the_gate(results: Results, comparison: Comparison) -> Iterator[Step]:
    """Known failures are not what this run is about."""
    if blamed := changes.blamed(results):
        cases = [case for case in results.cases if case.id in blamed]
        remedies = dict.fromkeys(each.remedy for case in cases for each in case.diagnoses)
        yield from (Step(text) for text in remedies if text)
        if cases:
            smallest = summary.smallest_failure(results)
            yield _start_with(cases[0] if smallest is None else smallest)
        yield Step("If the change is meant, accept it with --update-baseline.")
    elif comparison.updated:
        yield Step(f"Commit {comparison.file}.")
    elif comparison.improvements or any(change.kind.endswith(" case") for change in comparison.remarks):
        yield Step("--update-baseline locks in the improvements and the changes to the corpus.")


def _start_with(case: CaseResult) -> Step:
    return Step(f"Start with the case {case.id}{':' if case.replay else '.'}", case.replay)
