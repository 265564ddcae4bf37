"""The options that choose what to grade on: a suite, named cases, or the user's own data."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from svm_oracle.cli.options.declared import SHARED
from svm_oracle.cli.options.problem import ProblemOptions, SolvedOptions, described
from svm_oracle.corpus.case import Case, Selection
from svm_oracle.formats.spelling import option_for
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import TASKS

if TYPE_CHECKING:
    from svm_oracle.grading.run import Chooser
    from svm_oracle.problem.multiclass import Subproblem
    from svm_oracle.problem.problem import Problem

FEW_CLASSES = 12  # more than this, with under two rows each, are real targets or the wrong column
OF_DATA = "your data"  # the tag of the cases that --data makes
RANGES: dict[str, tuple[Any, ...]] = {"C": (0.01, 0.1, 1.0, 10.0, 100.0), "nu": (0.05, 0.1, 0.25, 0.5, 0.75)}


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
        Your own data file, at each C from 0.01 to 100 or at -C alone. A task without C varies ν. It joins
        --suite or --case, and without those stands alone.
    """

    suite: Selection | None = None
    case: Annotated[tuple[str, ...], Parameter(negative=())] = ()
    cases: Annotated[tuple[Path, ...], Parameter(negative=())] = ()
    data: str | None = None

    def require_coherent(self, options: ProblemOptions) -> None:
        if self.data is None and (stray := _data_words(options)):
            option = stray[0].partition("=")[0]
            raise InputError(f"{option} needs --data FILE: a case states its own problem.")

    @property
    def name(self) -> str:
        return "selected" if self.case else self.suite or (Path(self.data).name if self.data else "core")

    def chooser(self, options: ProblemOptions, declared: Callable[[], Declaration]) -> "Chooser":
        """How to read a file depends on what the candidate declares, which may take a while to learn."""
        from svm_oracle.corpus.load import find_case, load_cases

        named = [find_case(id, self.cases) for id in dict.fromkeys(self.case)]
        of_data = [] if self.data is None else _cases_of(self.data, options, declared())
        if named or (of_data and not self.suite):
            return lambda _: [*named, *of_data]
        return lambda declaration: [*load_cases(self.name, self.cases, declaration), *of_data]

    def words_for(self, case: Case, options: ProblemOptions) -> list[str]:
        """What selects this one case again."""
        if self.data is None or OF_DATA not in case.tags:
            return ["--case", case.id, *(word for folder in self.cases for word in ("--cases", str(folder)))]
        return ["--data", self.data, *_data_words(replace(options, **_varied(case.problem)))]


THE_CORE_SUITE = SelectionOptions()


def _cases_of(data: str, options: ProblemOptions, declaration: Declaration) -> list[Case]:
    """The data at each value of C, or of ν where the task has no C."""
    if declaration.needs_separable_data:
        options = replace(options, C=math.inf)  # a range of C would pose one problem many times
    parts, description = _parts(data, replace(options, task=declaration.task), declaration)
    (parameter,) = _varied(parts[0][0])
    given = getattr(options, parameter)
    return [
        Case(
            re.sub(r"[^\w.-]+", "-", Path(data).name + (f" {subproblem.name}" if subproblem else ""))
            + f"-{parameter.lower()}{value:g}",
            "real",
            (f"{parameter} = {value:g}", OF_DATA),
            description,
            replace(problem, **{parameter: value}),
            subproblem=subproblem,
        )
        for value in (RANGES[parameter] if given is None else (given,))
        for problem, subproblem in parts
    ]


def _parts(
    data: str, options: ProblemOptions, declaration: Declaration
) -> tuple[list[tuple["Problem", "Subproblem | None"]], str]:
    """The one problem in the data, or each binary problem of its classes; and how it was read."""
    import numpy as np

    from svm_oracle.corpus.stated import as_keywords, refuse_idle, rows_of
    from svm_oracle.problem.multiclass import MulticlassProblem

    read, own = rows_of(data, options.layout, options.given)
    if not own and declaration.scheme and TASKS[declaration.task].is_classification:
        keywords = as_keywords(options.given, options.layout, read.y)
        named = MulticlassProblem(read.X, read.y, declaration.scheme, keywords.pop("sample_weight", None))
        if 2 < len(named.classes) <= max(FEW_CLASSES, len(named.y) / 2):
            # A candidate gets numbers for labels, and one weight for each row.
            by_class = np.array(named.class_weights(keywords.pop("class_weight", None)))[named.class_indices]
            y = named.y if named.y.dtype.kind in "iuf" else named.class_indices
            numbered = replace(named, y=y, sample_weight=named.weights * by_class, keywords=keywords)
            parts: list[Any] = [(each.problem(), each) for each in numbered.subproblems()]
            refuse_idle(options.given, parts[0][0])
            return parts, read.description
    if declaration.is_joint:
        options = SolvedOptions(**vars(options), **declaration.variant)
    problem, description = described(read, own, options)
    return [(problem, None)], description


def _varied(problem: "Problem") -> dict[str, Any]:
    return dict(list(problem.parameters.items())[:1])


def _data_words(options: ProblemOptions) -> list[str]:
    given = {name: value for name, value in vars(options).items() if name not in {*SHARED, "layout"}}
    return [
        f"{option_for(name)}={value}"
        for name, value in (given | vars(options.layout)).items()
        if value is not None
    ]
