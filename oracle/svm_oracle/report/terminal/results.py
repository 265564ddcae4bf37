"""Verdicts and results for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from svm_oracle.grading.baseline.changes import Comparison
from svm_oracle.grading.results import CaseResult, Diagnosis, Results, Verdict
from svm_oracle.report.terminal.lines import columns, indented, plain, section
from svm_oracle.report.wording import advice, changes, consequence, evidence, summary
from svm_oracle.report.wording.evidence import STATUS_WORDS, ShownStatus
from svm_oracle.report.wording.groups import Group
from svm_oracle.report.wording.text import counted, duration, number, one_line, visible

MOST_ROWS = 6
STYLES: dict[ShownStatus, str] = {
    "interrupted": "bold yellow",
    "pass": "bold green",
    "undecided": "bold yellow",
    "unsupported": "bold",
}


def comparison_lines(comparison: Comparison) -> Iterator[Text]:
    yield status_line("pass" if comparison.passed else "fail", one_line(changes.headline(comparison)))
    yield from _changes(comparison, len(comparison.changes))


def results_text(results: Results) -> str:
    return plain(results_lines(results))


def verdict_text(verdict: Verdict) -> str:
    return plain(verdict_lines(verdict))


def results_lines(results: Results) -> Iterator[Text]:
    headline = one_line(summary.headline(results), 1000)
    yield status_line(summary.outcome(results), f"{one_line(summary.label(results))}: {headline}")
    yield from indented(
        f"Suite {results.suite}: {summary.tally_in_words(results)}, in {duration(results.seconds)}."
    )
    yield from indented(f"{summary.accuracy(results)} {summary.silence(results)}")
    yield from _notes(results.notes)
    yield from worked_out_lines(results.worked_out)
    if results.baseline and (results.baseline.changes or not results.baseline.updated):
        yield from section("Against the baseline", _changes(results.baseline, 2 * MOST_ROWS))
    yield from section(summary.causes_title(results), diagnosis_lines(summary.causes(results)))
    if not results.passed:
        yield from section("Cases", _troubles(results))
    if len(results.cases) == 1 and results.failures:
        yield from section("Evidence", _evidence(results.cases[0]))
    if not results.failures:
        yield from section("Not graded", _groups(summary.unsupported(results)))
    yield from section("What to do next", step_lines(advice.next_steps(results)))


def verdict_lines(verdict: Verdict) -> Iterator[Text]:
    name = verdict.id if isinstance(verdict, CaseResult) else ""
    yield status_line(
        verdict.status, ": ".join(filter(None, [one_line(name), evidence.error_against_level(verdict)]))
    )
    yield from indented(consequence.in_words(verdict))
    if all(verdict.message != each.message for each in verdict.diagnoses):
        yield from indented(verdict.message)
    yield from _notes(verdict.notes)
    if verdict.passed:
        yield from indented(verdict.problem)
        return
    yield from diagnosis_lines(verdict.diagnoses)
    for diagnosis in verdict.diagnoses:
        yield from indented(diagnosis.remedy)
    yield from _evidence(verdict)
    if isinstance(verdict, CaseResult) and verdict.replay:
        yield from step_lines([advice.Step("Replay it:", verdict.replay)])


def worked_out_lines(worked_out: Sequence[str]) -> list[Text]:
    return section("Worked out", (line for each in worked_out for line in indented(each)))


def _notes(notes: Sequence[str]) -> Iterator[Text]:
    for note in notes[:MOST_ROWS]:
        yield from indented(f"Note: {note}")


def _evidence(verdict: Verdict) -> Iterator[Text]:
    yield from indented(evidence.worst_point(verdict))
    if rows := evidence.side_by_side(verdict):
        yield from columns([("", "found", "optimal"), *rows])
    yield from indented(verdict.problem and f"Problem: {verdict.problem}")
    yield from indented(verdict.objective and f"Graded on: {verdict.objective}")
    if repeats := evidence.repeats(verdict):
        yield from indented(f"Repeats: {repeats}")
    if isinstance(verdict, CaseResult):
        for warning in verdict.warnings[:MOST_ROWS]:
            yield from indented(f"Warning: {warning}")
        for line in verdict.output.splitlines()[-2 * MOST_ROWS :]:
            yield Text(f"  | {visible(line)}", "dim")


def _troubles(results: Results) -> Iterator[Text]:
    measured = [case for case in summary.in_focus(results) if case.error is not None]
    rows = [(case.id, f"error {number(case.error, 3)}", evidence.detail(case)) for case in measured]
    yield from columns(rows[:MOST_ROWS])
    yield from _rest(len(measured), "case")
    yield from _groups(summary.unmeasured(results))


def _changes(comparison: Comparison, most: int) -> Iterator[Text]:
    yield from indented(changes.tally(comparison))
    yield from columns([(each.id, each.kind, changes.transition(each)) for each in comparison.changes[:most]])
    yield from _rest(len(comparison.changes), "change", most)


def _groups(groups: Sequence[Group]) -> Iterator[Text]:
    for group in groups[:MOST_ROWS]:
        first, others = group.cases[0], len(group.cases) - 1
        names = f"{first.id} and {others:,} more" if others else first.id
        yield from indented(f"{names} ({first.status}): {group.name}")
    yield from _rest(len(groups), "reason")


def diagnosis_lines(diagnoses: Iterable[Diagnosis]) -> Iterator[Text]:
    for diagnosis in diagnoses:
        yield Text.assemble("  ", (one_line(diagnosis.code), "bold"), ": ", one_line(diagnosis.message, 1000))
        for source in diagnosis.lines:
            yield Text.assemble(
                "    ", (one_line(evidence.place(source)), "cyan"), " | ", one_line(source.text, 200)
            )
        for line in diagnosis.evidence[:MOST_ROWS]:
            yield Text(f"    {one_line(line)}", "dim")


def step_lines(steps: Iterable[advice.Step]) -> Iterator[Text]:
    for step in steps:
        yield from indented(step.text)
        for line in visible(step.command).splitlines():
            yield Text(f"    {line}", "cyan")


def status_line(status: ShownStatus, rest: str) -> Text:
    word = Text.assemble((STATUS_WORDS[status].upper(), STYLES.get(status, "bold red")))
    return word + f" {rest}" if rest else word


def _rest(total: int, noun: str, shown: int = MOST_ROWS) -> Iterator[Text]:
    if total > shown:
        yield Text(f"  and {counted(total - shown, f'more {noun}')}; --html shows them all", "dim")
