"""The options that choose what to grade on: a suite, named cases, or the user's own data."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from svm_oracle.cli.declared import SHARED
from svm_oracle.cli.options import ProblemOptions, load_described
from svm_oracle.corpus.case import Case, Selection
from svm_oracle.problem.errors import InputError

RANGE_OF_C = (0.01, 0.1, 1.0, 10.0, 100.0)


@Parameter(name="*", group="What to grade on")
@dataclass(frozen=True, kw_only=True)
class SelectionOptions:
    """A suite, named cases, or a file.

    Parameters
    ----------
    suite
        Default: core.
    case
        Only the case with this id; may be repeated.
    cases
        A folder of your own cases, which join the suites; may be repeated.
    data
        Your own data file, at each C from 0.01 to 100 or at -C alone.
    """

    suite: Selection | None = None
    case: Annotated[tuple[str, ...], Parameter(negative=())] = ()
    cases: Annotated[tuple[Path, ...], Parameter(negative=())] = ()
    data: str | None = None

    def require_coherent(self, options: ProblemOptions) -> None:
        if self.data is not None and (self.suite or self.case):
            raise InputError("--data takes the place of the cases. Leave out --suite and --case.")
        if self.data is None and (stray := _data_words(options)):
            raise InputError(
                f"{stray[0].partition('=')[0]} needs --data FILE: a case states its own problem."
            )

    def load(self, options: ProblemOptions) -> tuple[list[Case], str]:
        """The cases, and a name for them."""
        from svm_oracle.corpus.load import find_case, load_cases

        if self.case:
            return [find_case(id, self.cases) for id in dict.fromkeys(self.case)], "selected"
        if self.data is None:
            return list(load_cases(self.suite or "core", self.cases)), self.suite or "core"
        problem, description = load_described(self.data, options)
        name = re.sub(r"[^\w.-]+", "-", Path(self.data).name)
        cases = [
            Case(f"{name}-c{C:g}", "real", (f"C = {C:g}",), description, replace(problem, C=C))
            for C in (RANGE_OF_C if options.C is None else (options.C,))
        ]
        return cases, Path(self.data).name

    def words_for(self, case: Case, options: ProblemOptions) -> list[str]:
        """What selects this one case again."""
        if self.data is None:
            return ["--case", case.id, *(word for folder in self.cases for word in ("--cases", str(folder)))]
        return ["--data", self.data, *_data_words(replace(options, C=case.problem.C))]


THE_CORE_SUITE = SelectionOptions()


def _data_words(options: ProblemOptions) -> list[str]:
    given = {name: value for name, value in vars(options).items() if name not in {*SHARED, "layout"}}
    return [
        f"--{name.replace('_', '-')}={value}"
        for name, value in (given | vars(options.layout)).items()
        if value is not None
    ]
