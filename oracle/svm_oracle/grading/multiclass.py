"""A multiclass problem is fitted once. Each of its subproblems is then graded as a binary problem."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.corpus.case import Case
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.measure.voting import voting_faults
from svm_oracle.grading.posing import NotPosed
from svm_oracle.grading.question import Question, storage_for
from svm_oracle.grading.trial import Trial, judge
from svm_oracle.problem.answer import Answer, MulticlassAnswer
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.multiclass import Subproblem


def require_scheme(case: Case, declaration: Declaration) -> None:
    """Raises NotPosed."""
    if case.subproblem is None:
        return
    if declaration.needs_separable_data or declaration.feature_scaling != "none":
        raise NotPosed("Multiclass cases are for soft margins on the features as they are.")
    if declaration.multiclass != (scheme := case.subproblem.multiclass.scheme):
        raise NotPosed(
            f"It does not declare the scheme {scheme}. If it follows it, pass --multiclass {scheme}."
        )


def source_of(case: Case) -> Hashable:
    """Equal for the subproblems of one multiclass problem."""
    return (case.subproblem.multiclass, *case.problem.parameters.values()) if case.subproblem else case


def begin_together(examiner: Examiner, questions: Mapping[Case, Question]) -> dict[Case, Callable[[], Trial]]:
    """As `Examiner.begin`, for cases of one source. Subproblems that ask for the same fit share it."""
    waits: dict[Case, Callable[[], Trial]] = {}
    sharing: dict[Hashable, dict[Case, Subproblem]] = defaultdict(dict)
    for case, question in questions.items():
        if case.subproblem is None:
            waits[case] = examiner.begin(question, case.id)
        else:
            sharing[*_keywords(question.request).items()][case] = case.subproblem

    def finish(case: Case, subproblem: Subproblem, fit: Callable[[], Outcome]) -> Trial:
        trial = judge(questions[case], _share(fit(), subproblem), examiner.level, case.id)
        return as_subproblem(trial, subproblem, fit().answer)

    for cases in sharing.values():
        fit = examiner.begin_fit(_joined({each: questions[case].request for case, each in cases.items()}))
        waits |= {case: partial(finish, case, each, fit) for case, each in cases.items()}
    return waits


def examiner_for(case: Case, examiner: Examiner) -> Examiner:
    """One that can be asked about this case alone, as if the candidate solved just that."""
    if (subproblem := case.subproblem) is None:
        return examiner
    return Examiner(
        lambda request: _share(examiner.begin_fit(_joined({subproblem: request}))(), subproblem),
        examiner.level,
    )


def as_subproblem(trial: Trial, subproblem: Subproblem, answer: Answer | None) -> Trial:
    """The binary trial under its name, and failed if the answer for all the classes contradicts itself."""
    verdict = trial.verdict
    if isinstance(answer, MulticlassAnswer) and trial.expected and trial.error:
        with np.errstate(all="ignore"):  # a wild answer may overflow, and is then simply far off
            is_f_right = trial.error.status(verdict.tolerance) != "fail"
            faults = voting_faults(subproblem, answer, trial.expected, verdict.tolerance, is_f_right)
            trial = trial.failed_by(*faults)
    named = replace(trial, subproblem=subproblem.name)
    return named.amended(problem=f"class {subproblem.name}, {verdict.problem}")


def _keywords(request: Request) -> dict[str, Any]:
    """C is the candidate's own parameter. If that depends on n, pairs of two sizes cannot share a fit."""
    problem = request.binary
    names = ("task", "kernel", "loss", "intercept", "intercept_scaling")
    stated = {name: getattr(problem, name) for name in names} | problem.kernel_parameters
    return stated | problem.variant | problem.parameters | {"C": request.parameter}


def _joined(requests: Mapping[Subproblem, Request]) -> Request:
    """The one request that stands for those of the subproblems."""
    subproblem, first = next(iter(requests.items()))
    problem = replace(subproblem.multiclass, keywords=_keywords(first))
    return replace(
        first,
        problem=problem,
        declaration=replace(first.declaration, parameter="C", parameter_factor=1.0),
        queries=problem.queries(),
        column_queries={each.column: request.queries for each, request in requests.items()},
        storage=storage_for(problem.X),
    )


def _share(outcome: Outcome, subproblem: Subproblem) -> Outcome:
    if not isinstance(answer := outcome.answer, MulticlassAnswer):
        return outcome
    return replace(outcome, answer=replace(answer.functions[subproblem.column], converged=answer.converged))
