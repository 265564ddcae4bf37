"""Grading a model file against the data that it was trained on."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from svm_oracle.checking.answer import consequence_at, explained, optimum_of, tried, with_test_rows
from svm_oracle.checking.remedy import for_its_user
from svm_oracle.checking.same import REVERSED
from svm_oracle.corpus.stated import GivenData, as_keywords, refuse_idle, rows_of
from svm_oracle.diagnosis.catalogue import INCONSISTENT_OUTPUTS
from svm_oracle.formats.data.dataset import Dataset
from svm_oracle.formats.layout import Layout
from svm_oracle.formats.models.plain import implied_by, outputs_of
from svm_oracle.formats.models.read import read_model
from svm_oracle.formats.models.saved import COMPARE, SIGMOID, SavedModel
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.measure.consequence import Coefficients, of_vote
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.plot import illustrated
from svm_oracle.grading.results import Consequence, Diagnosis, RowsKind, Verdict, severity
from svm_oracle.grading.same.difference import differences
from svm_oracle.grading.saved.parts import Part, parts_of
from svm_oracle.grading.saved.verdict import FileVerdict, PartSummary
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats, as_matrix, with_columns
from svm_oracle.problem.clock import watching
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.gram import NOT_CONVEX
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK

OF_LAYOUT = [field.name for field in fields(Layout)]
OF_PROBLEM = [field.name for field in fields(Problem) if field.name not in {"X", "y"}]


def check_file(
    data: GivenData,
    model_file: str | os.PathLike[str],
    *,
    X_test: Any = None,
    level: Level = "standard",
    seed: int = 0,
    diagnose: bool = True,
    time_limit: float | None = None,
    progress: Callable[[str], None] = lambda step: None,
    **options: Any,
) -> FileVerdict:
    """Grade a model file, as `svm-oracle check` does.

    `data` is what it was trained on: a path, the id of a case, or (X, y). The options are keywords of
    Problem and of a table's layout. What they leave out is read from the file, or inferred; class_weight={}
    says that there were no class weights. With more than two classes, the verdict is the worst function's.
    A failure counts the predictions that it changes, also on `X_test`: rows, or a file like the data.
    """
    RunOptions(level=level, seed=seed)
    if unknown := options.keys() - {*OF_PROBLEM, *OF_LAYOUT}:
        raise InputError(f"There is no option {min(unknown)!r}. Use {', '.join(OF_PROBLEM + OF_LAYOUT)}.")
    with watching(time_limit, None):
        layout = Layout(**{name: options.pop(name, None) for name in OF_LAYOUT})
        options = {name: value for name, value in options.items() if value is not None}
        saved = read_model(model_file)
        if saved.keywords.get("kernel") == SIGMOID:
            raise InputError(
                f"The sigmoid kernel is not positive semidefinite, {NOT_CONVEX}. "
                "Compare the model with its source, by --against or assert_same."
            )
        chosen = {**saved.keywords, **options}
        read, case, rows = _features_of(saved, data, layout, chosen)
        if saved.trained_on:
            saved = saved.trained_on(read.X.shape[0])
            chosen = {**saved.keywords, **options}
        given = _stated_by(case, chosen.get("task", DEFAULT_TASK)) | as_keywords(options, layout, read.y)

        def graded(part: Part) -> _Graded:
            refuse_idle(options, part.problem)
            progress(f"solving and grading {part.name}")
            trial, examiner = tried(part.problem, part.model, None, None, "none", level, seed, diagnose)
            return _Graded(part, part.doubted(trial.verdict), trial, examiner)

        values, tries = saved.runtime.values(read.X) if saved.runtime else None, []
        # It fails only if it fails under every objective that it may have had.
        for objective in _unstated(saved.objectives, given):
            progress("working out the problem")
            parts = partial(parts_of, saved, read, given, objective, TOLERANCES[level], values)
            tries.append(_Grades(saved, parts, map(graded, parts())))
            if tries[-1].worst.verdict.passed:
                break
        grades = min(tries, key=lambda each: severity(each.worst.verdict))
        if isinstance(X_test, str | os.PathLike):
            X_test = rows_of(X_test, layout, chosen)[0].X
        verdict, part = grades.explained(rows, X_test, diagnose), grades.worst.part
        return FileVerdict(
            **vars(verdict if values is None else _with_its_outputs(verdict, saved, rows, values)),
            model=saved.kind,
            inferred=part.inferred,
            parts=tuple(grades.summaries),
            data=read.description,
            part=part.name,
            hints=() if verdict.passed else part.hints,
        )


def _features_of(
    saved: SavedModel, data: GivenData, layout: Layout, chosen: Mapping[str, Any]
) -> tuple[Dataset, Problem | None, Any]:
    """What the SVM gets, a case's own problem, and the rows as given. A graph may take text or gaps."""
    if saved.runtime and isinstance(data, tuple | list) and len(data) == 2:
        return *rows_of((_seen(saved, data[0]), data[1]), layout, chosen), data[0]
    read, case = rows_of(data, layout, chosen)
    return replace(read, X=_seen(saved, read.X), first_index=1) if saved.runtime else read, case, read.X


def _seen(saved: SavedModel, X: Any) -> Any:
    return saved.runtime.features(X) if saved.runtime and saved.runtime.transforms else X


def _unstated(objectives: Iterable[Mapping[str, Any]], given: Mapping[str, Any]) -> list[dict[str, Any]]:
    rests = ({name: value for name, value in each.items() if name not in given} for each in objectives)
    return list({str(rest): rest for rest in rests}.values())


@dataclass(frozen=True, eq=False)
class _Graded:
    part: Part
    verdict: Verdict  # the trial's, unless an inferred value leaves it in doubt
    trial: Trial
    examiner: Examiner


class _Grades:
    """Of all the functions under one objective. Only the worst keeps its rows."""

    def __init__(
        self, saved: SavedModel, parts: Callable[[], Iterable[Part]], grades: Iterable[_Graded]
    ) -> None:
        self._saved, self._parts = saved, parts
        self.summaries: list[PartSummary] = []
        self._optima: list[Coefficients | None] = []
        self.worst = max(map(self._noted, grades), key=lambda each: severity(each.verdict))

    def explained(self, X: Any, X_test: Any, diagnose: bool) -> Verdict:
        part, verdict, trial = self.worst.part, self.worst.verdict, self.worst.trial
        if not verdict.passed and (sign := part.other_rows()):  # any other cause would then be a false one
            return replace(
                verdict, message=f"{sign} {verdict.message}".strip(), diagnoses=(), consequences=()
            )
        if verdict.status != "fail":
            return verdict
        if diagnose:
            verdict = part.doubted(explained(illustrated(trial, self.worst.examiner), None))
        if part.subproblem:
            voted = self._consequence(X, "training") if diagnose else None
            verdict = replace(verdict, consequences=(voted,) if voted else ())
        return with_test_rows(for_its_user(verdict), X_test, self._consequence)

    def _noted(self, graded: _Graded) -> _Graded:
        part, verdict = graded.part, graded.verdict
        self.summaries.append(PartSummary(part.name, verdict.status, verdict.error, part.inferred))
        self._optima.append(optimum_of(graded.trial) if part.subproblem else None)
        return graded

    def _consequence(self, rows: Any, on: RowsKind) -> Consequence | None:
        saved, worst = self._saved, self.worst
        points = as_matrix(_seen(saved, rows), copy=False)
        if worst.part.subproblem is None:
            return consequence_at(worst.trial, worst.examiner, with_columns(points, worst.part.problem.d), on)
        multiclass, optimal = worst.part.subproblem.multiclass, {}
        points = with_columns(points, multiclass.X.shape[1])
        for part, optimum in zip(self._parts(), self._optima, strict=True):
            if optimum is None or part.subproblem is None:
                return None
            own = points if part.problem.kernel_type.has_features else points[:, part.subproblem.rows]
            optimal[part.subproblem.column] = optimum.scores(part.problem, own)
        labels = (saved.runtime.outputs(rows) if saved.runtime else outputs_of(saved, points)).labels
        return of_vote(optimal, np.asarray(labels)[:, None] == np.array(multiclass.classes), on)


def _with_its_outputs(verdict: Verdict, saved: SavedModel, X: Any, values: Floats) -> Verdict:
    """What a runtime returns in the end must follow from the values that were graded."""
    assert saved.runtime is not None
    returned, implied = saved.runtime.outputs(X), implied_by(saved, values)
    verdict = replace(verdict, notes=(*verdict.notes, *[REVERSED] * returned.is_reversed))
    wrong = {each.output: each for each in differences(implied, returned) if each.error > verdict.tolerance}
    if verdict.status == "fail" and saved.labels:
        return verdict
    if wrong.keys() - {"labels"}:
        raise InputError(f"The model's outputs are not its SVM's scores, so they cannot be graded. {COMPARE}")
    if not wrong:
        return verdict
    if returned.probabilities is not None:  # a calibration may move the boundary, but not reverse it
        likeliest = np.array(sorted(saved.labels))[returned.probabilities.argmax(axis=1)]
        is_changed = wrong["labels"].errors > verdict.tolerance
        if is_changed.mean() < 0.5 and (returned.labels == likeliest)[is_changed].all():
            return verdict
        raise InputError(f"The model's labels follow neither its scores nor a calibration. {COMPARE}")
    message = f"Its labels do not follow from its scores, as at X[{wrong['labels'].worst}]."
    fault = Diagnosis(code=INCONSISTENT_OUTPUTS.code, message=message)
    return replace(verdict, status="fail", diagnoses=(*verdict.diagnoses, fault))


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
