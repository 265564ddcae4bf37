"""Proved solutions of support vector machines, and a grader for any implementation."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from svm_oracle.problem.display import Displayed

if TYPE_CHECKING:
    from svm_oracle.api import assert_optimal as assert_optimal
    from svm_oracle.api import check as check
    from svm_oracle.api import grade as grade
    from svm_oracle.candidates.programs.program import Program as Program
    from svm_oracle.candidates.programs.trainer import LiblinearProgram as LiblinearProgram
    from svm_oracle.candidates.programs.trainer import LibsvmProgram as LibsvmProgram
    from svm_oracle.engine.reference import Reference as Reference
    from svm_oracle.engine.solve import solve as solve
    from svm_oracle.formulations.crosscheck import crosscheck as crosscheck
    from svm_oracle.hunt.search import hunt as hunt
    from svm_oracle.problem.declaration import Declaration as Declaration
    from svm_oracle.problem.declaration import declare as declare
    from svm_oracle.problem.errors import InputError as InputError
    from svm_oracle.problem.errors import Undecided as Undecided
    from svm_oracle.problem.problem import Problem as Problem

# Exports load on first use, so that the command line and the checker start without NumPy.
_HOMES = {
    "Declaration": "problem.declaration",
    "InputError": "problem.errors",
    "LiblinearProgram": "candidates.programs.trainer",
    "LibsvmProgram": "candidates.programs.trainer",
    "Problem": "problem.problem",
    "Program": "candidates.programs.program",
    "Reference": "engine.reference",
    "Undecided": "problem.errors",
    "assert_optimal": "api",
    "check": "api",
    "crosscheck": "formulations.crosscheck",
    "declare": "problem.declaration",
    "grade": "api",
    "hunt": "hunt.search",
    "solve": "engine.solve",
}
__all__ = list(_HOMES)

Displayed.load_views = partial(import_module, f"{__name__}.report.display")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
