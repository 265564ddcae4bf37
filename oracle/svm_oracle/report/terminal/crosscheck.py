"""A cross-check for a terminal."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from svm_oracle.formulations.results import OUTCOME_WORDS, Agreement, Claim, Crosscheck, Solved
from svm_oracle.report.terminal.lines import columns, section
from svm_oracle.report.wording.text import MISSING, number, one_line, tenths, vector

_STYLES: dict[Agreement, str] = {"agrees": "green", "fell-short": "bold yellow", "disagrees": "bold red"}
TOPICS = {"equivalence": "Theorems", "kkt": "KKT conditions"}


def crosscheck_lines(found: Crosscheck, source: str = "") -> Iterator[Text]:
    if source:
        yield Text(one_line(source), "dim")
    yield Text(f"{found.problem}; proof: {found.proof}")
    yield from section("Formulations, solved by Clarabel; digits against the proof", _programs(found))
    yield from section("Their answers, on the scale of the proof", _answers(found))
    for topic, title in TOPICS.items():
        claims = [claim for claim in found.claims if claim.topic == topic]
        yield from section(f"{title}; digits to which each holds", _claims(claims))
    path = [(number(at.C), number(at.norm), number(at.loss)) for at in found.trade_off]
    yield from section("Proved solutions as C grows", columns(path and [("C", "‖w‖", "total loss"), *path]))
    yield from section("Does not apply", _notes(found.not_applicable.items()))
    evidence = [(label_of(each), each.evidence) for each in found.programs if each.evidence]
    yield from section("Evidence", _notes(evidence))
    yield Text()
    yield Text(found.conclusion, f"bold {_STYLES[found.outcome]}")


def _programs(found: Crosscheck) -> Iterator[Text]:
    rows = [
        (
            label_of(each),
            value_of(each),
            *map(tenths, (each.value_digits, each.w_digits, each.f_digits)),
            OUTCOME_WORDS[each.outcome],
        )
        for each in found.programs
    ]
    return _colored(columns([("", "optimum", "value", "w", "f", ""), *rows]))


def _answers(found: Crosscheck) -> Iterator[Text]:
    rows = [
        (label_of(each), number(each.b), vector(each.w, longest=3))
        for each in found.programs
        if each.w is not None
    ]
    return columns(rows and [("", "b", "w"), *rows])


def _claims(claims: list[Claim]) -> Iterator[Text]:
    rows = [
        (tenths(each.digits), tenths(each.proved_digits), OUTCOME_WORDS[each.outcome], each.statement)
        for each in claims
    ]
    return _colored(columns(rows and [("Clarabel", "proof", "", ""), *rows]))


def _notes(notes: Iterable[tuple[str, str]]) -> Iterator[Text]:
    return (Text(f"  {name}: {note}") for name, note in notes)


def label_of(program: Solved) -> str:
    has_no_C = program.C is None or program.name in {"max-margin", "hard margin"}
    return program.name if has_no_C else f"{program.name}, C = {number(program.C, 4)}"


def value_of(program: Solved) -> str:
    if program.value is not None:
        return number(program.value, 12)
    no_solution = {"PrimalInfeasible": "infeasible", "DualInfeasible": "unbounded"}
    return no_solution.get(program.status.removeprefix("Almost"), MISSING)


def _colored(lines: Iterator[Text]) -> Iterator[Text]:
    for line in lines:
        for outcome, style in _STYLES.items():
            line.highlight_words([OUTCOME_WORDS[outcome]], style)
        yield line
