"""`svm-oracle cases`: the corpus, and folders of one's own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from svm_oracle.cli.options.problem import NO_OPTIONS, ProblemOptions, load_problem
from svm_oracle.cli.options.views import File
from svm_oracle.corpus.case import Case, DataFormat, Selection, Suite
from svm_oracle.formats.output import write_json, write_text
from svm_oracle.problem.errors import InputError

cases = App(name="cases", help="List, show and export the cases, or add your own.")

REPEATED = Parameter(negative=(), show_default=False)
CaseFolders = Annotated[
    tuple[Path, ...], REPEATED, Parameter("--cases", help="A folder of your own cases; may be repeated.")
]
Tags = Annotated[
    tuple[str, ...], REPEATED, Parameter("--tag", help="Only cases with this tag; may be repeated.")
]


@cases.default
@cases.command(name="list")
def list_cases(
    *, suite: Selection = "all", tags: Tags = (), folders: CaseFolders = (), json: File = None
) -> None:
    """List the cases, each with what it catches.

    Parameters
    ----------
    suite
        Only the cases of this suite.
    json
        Write the list to this file instead; - is standard output.
    """
    from svm_oracle.report.terminal.cases import list_document, list_lines
    from svm_oracle.report.terminal.lines import print_lines

    chosen = _select(suite, tags, folders)
    if json is None:
        print_lines(list_lines(chosen))
    else:
        write_json(json, list_document(chosen))


@cases.command
def show(id: str, /, *, folders: CaseFolders = (), json: File = None) -> None:
    """Show one case: its purpose, its data and its proved answer.

    Parameters
    ----------
    id
        Such as five-point.
    json
        Write the case to this file instead; - is standard output.
    """
    from svm_oracle.corpus.document import to_document, to_text
    from svm_oracle.corpus.load import find_case
    from svm_oracle.corpus.save import answer_document
    from svm_oracle.engine.solve import solve
    from svm_oracle.report.terminal.cases import case_lines
    from svm_oracle.report.terminal.lines import print_lines
    from svm_oracle.report.terminal.solution import solution_lines

    case = find_case(id, folders)
    ref = solve(case.problem)
    if json is None:
        print_lines([*case_lines(case), *solution_lines(ref)])
    else:
        write_text(json, to_text(to_document(case, answer_document(ref))) + "\n")


@cases.command
def export(
    folder: Path,
    /,
    *ids: str,
    format: Literal["json", DataFormat] = "json",
    suite: Selection = "all",
    tags: Tags = (),
    folders: CaseFolders = (),
) -> None:
    """Write cases, with their answers and certificates, for use without Python.

    Parameters
    ----------
    folder
        Where to write them.
    ids
        The cases. Default: all that --suite and --tag select.
    format
        svmlight and csv write the rows in that format too.
    suite
        Only the cases of this suite.
    """
    from svm_oracle.corpus.load import find_case
    from svm_oracle.corpus.save import save_case, save_data
    from svm_oracle.engine.solve import solve
    from svm_oracle.report.wording.text import counted

    chosen = [find_case(id, folders) for id in ids] or _select(suite, tags, folders)
    for case in chosen:
        save_case(case, solve(case.problem), folder)
        if format != "json":
            save_data(case, folder, format)
    print(f"Wrote {counted(len(chosen), 'case')} to {folder}")


@cases.command
def add(
    data: str,
    folder: Path,
    /,
    *,
    id: str,
    catches: str = "",
    credit: str = "",
    tags: Annotated[Tags, Parameter(help="A tag; may be repeated.")] = (),
    suite: Suite = "core",
    options: ProblemOptions = NO_OPTIONS,
) -> None:
    """Prove the answer to a problem, and keep it as a case of your own.

    Parameters
    ----------
    data
        A data file, or the id of a case.
    folder
        Your folder of cases.
    id
        The new case's name.
    catches
        A sentence on the fault that it is there to catch.
    credit
        Where the data comes from.
    suite
        The suite that it joins when you pass --cases FOLDER.
    """
    from svm_oracle.corpus.document import kind_tags, require_storable
    from svm_oracle.corpus.load import require_unused
    from svm_oracle.corpus.save import save_case
    from svm_oracle.engine.solve import solve

    require_unused(id, folder)
    problem = require_storable(load_problem(data, options))
    case = Case(id, suite, (*kind_tags(problem), *tags), catches, problem, credit)
    print(f"Wrote {save_case(case, solve(problem), folder)}")


@cases.command
def regenerate(folder: Path, /) -> None:
    """Make the built-in cases anew from their recipes.

    Parameters
    ----------
    folder
        Where to write core/, stress/ and real/. In a checkout, that is cases.
    """
    from svm_oracle.corpus.load import home_of
    from svm_oracle.corpus.recipes.build import RECIPES, build
    from svm_oracle.corpus.save import save_case

    for suite, recipes in RECIPES.items():
        for recipe in recipes:
            case, ref = build(recipe, suite)
            save_case(case, ref, home_of(folder, suite, case.family))
        print(f"Wrote {len(recipes)} cases to {folder / suite}")


def _select(suite: Selection, tags: Sequence[str], folders: Sequence[Path]) -> list[Case]:
    from svm_oracle.corpus.load import load_cases

    offered = load_cases(suite, folders)
    if chosen := [case for case in offered if set(tags) <= set(case.tags)]:
        return chosen
    known = ", ".join(sorted({tag for case in offered for tag in case.tags}))
    raise InputError(
        f"No case of the suite {suite} has {' and '.join(map(repr, tags))}. Its tags are {known!r}."
    )
