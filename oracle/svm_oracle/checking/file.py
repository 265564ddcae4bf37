"""Grading a model file against the data that it was trained on."""

import os
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from svm_oracle.checking.answer import check
from svm_oracle.corpus.stated import GivenData, as_keywords, refuse_idle, rows_of
from svm_oracle.formats.layout import Layout
from svm_oracle.formats.models.read import read_model
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.results import severity
from svm_oracle.grading.saved.parts import parts_of
from svm_oracle.grading.saved.verdict import FileVerdict, PartSummary
from svm_oracle.problem.clock import watching
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK

OF_LAYOUT = [field.name for field in fields(Layout)]
OF_PROBLEM = [field.name for field in fields(Problem) if field.name not in {"X", "y"}]


def check_file(
    data: GivenData,
    model_file: str | os.PathLike[str],
    *,
    level: Level = "standard",
    seed: int = 0,
    diagnose: bool = True,
    time_limit: float | None = None,
    progress: Callable[[str], None] = lambda step: None,
    **options: Any,
) -> FileVerdict:
    """Grade a model file of LIBSVM or LIBLINEAR, or JSON with w and b, as `svm-oracle check` does.

    `data` is what it was trained on: a path, the id of a case, or (X, y). The options are keywords of
    Problem and of a table's layout. What they leave out is read from the file, or inferred; class_weight={}
    says that there were no class weights. With more than two classes, the verdict is the worst function's.
    """
    RunOptions(level=level, seed=seed)
    if unknown := options.keys() - {*OF_PROBLEM, *OF_LAYOUT}:
        raise InputError(f"There is no option {min(unknown)!r}. Use {', '.join(OF_PROBLEM + OF_LAYOUT)}.")
    with watching(time_limit, None):
        layout = Layout(**{name: options.pop(name, None) for name in OF_LAYOUT})
        options = {name: value for name, value in options.items() if value is not None}
        saved = read_model(model_file)
        chosen = {**saved.keywords, **options}
        read, case = rows_of(data, layout, chosen)
        given = _stated_by(case, chosen.get("task", DEFAULT_TASK)) | as_keywords(options, layout, read.y)

        def graded(**tried: Any) -> FileVerdict:
            verdicts = []
            progress("working out the problem")
            for part in parts_of(saved, read, given | tried, TOLERANCES[level]):
                refuse_idle(options, part.problem)
                progress(f"solving and grading {part.name}")
                verdict = check(part.problem, part.model, level=level, seed=seed, diagnose=diagnose)
                verdicts.append((part, part.doubted(verdict)))
            worst, verdict = max(verdicts, key=lambda each: severity(each[1]))
            return FileVerdict(
                **vars(verdict),
                model=saved.kind,
                inferred=worst.inferred | tried,
                parts=tuple(PartSummary(p.name, v.status, v.error, p.inferred | tried) for p, v in verdicts),
                data=read.description,
                part=worst.name,
                hints=() if verdict.passed else worst.hints,
            )

        verdict = graded()
        if saved.may_free_intercept and "intercept" not in options and not verdict.passed:
            # It fails only if it fails either way.
            return min(verdict, graded(intercept="free"), key=lambda each: severity(each)[0])
        return verdict


def _stated_by(case: Problem | None, task: str) -> dict[str, Any]:
    """A case states its problem in full, but for how a solver treats the loss and the intercept."""
    if case is None:
        return {}
    stated: dict[str, Any] = {"kernel": case.kernel, **case.kernel_parameters, **case.parameters}
    if case.sample_weight is not None:
        stated["sample_weight"] = case.sample_weight
    if case.task == task and case.is_classification and case.task_type.has_C:
        stated["class_weight"] = case.class_weight or {}
    return stated
