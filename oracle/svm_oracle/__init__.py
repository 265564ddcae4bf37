"""Proved solutions of support vector machines, and a grader for any implementation."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from svm_oracle.display import Displayed

if TYPE_CHECKING:
    from svm_oracle.api import grade as grade
    from svm_oracle.candidates.programs.program import Program as Program
    from svm_oracle.candidates.programs.trainer import LiblinearProgram as LiblinearProgram
    from svm_oracle.candidates.programs.trainer import LibsvmProgram as LibsvmProgram
    from svm_oracle.candidates.scripts.definitions import load_definitions as load_definitions
    from svm_oracle.candidates.scripts.replay import replay as replay
    from svm_oracle.checking.answer import check as check
    from svm_oracle.checking.estimator import assert_optimal as assert_optimal
    from svm_oracle.checking.file import check_file as check_file
    from svm_oracle.checking.same import assert_same as assert_same
    from svm_oracle.converging.results import Convergence as Convergence
    from svm_oracle.converging.run import converge as converge
    from svm_oracle.corpus.case import Case as Case
    from svm_oracle.course.gradebook import Gradebook as Gradebook
    from svm_oracle.engine.reference import Reference as Reference
    from svm_oracle.engine.solve import solve as solve
    from svm_oracle.formulations.crosscheck import crosscheck as crosscheck
    from svm_oracle.grading.results import CaseResult as CaseResult
    from svm_oracle.grading.results import Diagnosis as Diagnosis
    from svm_oracle.grading.results import Results as Results
    from svm_oracle.grading.results import Verdict as Verdict
    from svm_oracle.grading.same.verdict import ExportVerdict as ExportVerdict
    from svm_oracle.grading_all import grade_all as grade_all
    from svm_oracle.hunting.search import hunt as hunt
    from svm_oracle.problem.declaration import Declaration as Declaration
    from svm_oracle.problem.declaration import declare as declare
    from svm_oracle.problem.errors import InputError as InputError
    from svm_oracle.problem.errors import Undecided as Undecided
    from svm_oracle.problem.multiclass import subproblems as subproblems
    from svm_oracle.problem.problem import Problem as Problem
    from svm_oracle.verifying import verify as verify

# Exports load on first use, so that the command line and the checker start without NumPy.
_HOMES = {
    "Case": "corpus.case",
    "CaseResult": "grading.results",
    "Convergence": "converging.results",
    "Declaration": "problem.declaration",
    "Diagnosis": "grading.results",
    "ExportVerdict": "grading.same.verdict",
    "Gradebook": "course.gradebook",
    "InputError": "problem.errors",
    "LiblinearProgram": "candidates.programs.trainer",
    "LibsvmProgram": "candidates.programs.trainer",
    "Problem": "problem.problem",
    "Program": "candidates.programs.program",
    "Reference": "engine.reference",
    "Results": "grading.results",
    "Undecided": "problem.errors",
    "Verdict": "grading.results",
    "assert_optimal": "checking.estimator",
    "assert_same": "checking.same",
    "check": "checking.answer",
    "check_file": "checking.file",
    "converge": "converging.run",
    "crosscheck": "formulations.crosscheck",
    "declare": "problem.declaration",
    "grade": "api",
    "grade_all": "grading_all",
    "hunt": "hunting.search",
    "load_definitions": "candidates.scripts.definitions",
    "replay": "candidates.scripts.replay",
    "solve": "engine.solve",
    "subproblems": "problem.multiclass",
    "verify": "verifying",
}
__all__ = list(_HOMES)

Displayed.load_views = partial(import_module, f"{__name__}.report.display")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
