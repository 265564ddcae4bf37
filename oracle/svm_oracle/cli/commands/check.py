"""`svm-oracle check`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.problem import (
    NO_OPTIONS,
    ProblemOptions,
    keywords_of,
    load_rows,
    refuse_idle_options,
)
from svm_oracle.cli.options.views import File
from svm_oracle.cli.options.whole import Whole
from svm_oracle.cli.progress import progress_line
from svm_oracle.formats.output import check_outputs, write_json
from svm_oracle.grading.levels import TOLERANCES, Level

if TYPE_CHECKING:
    from svm_oracle.formats.models.saved import SavedModel
    from svm_oracle.grading.results import Verdict
    from svm_oracle.grading.saved.parts import Part

EXIT_CODES = {"pass": ExitCode.PASSED, "undecided": ExitCode.UNDECIDED}


def check(
    data: str,
    model: Path,
    /,
    *,
    level: Level = "standard",
    json: File = None,
    seed: Whole = 0,
    options: ProblemOptions = NO_OPTIONS,
) -> ExitCode:
    """Grade one saved model. What the options leave out is read from the file, or inferred.

    Parameters
    ----------
    data
        The file, or the case, that the model was trained on.
    model
        A model file of LIBSVM or LIBLINEAR, or JSON with w and b.
    level
        The largest error that passes: 0.1, 0.01, 1e-5 or 1e-10.
    json
        Write the verdict; - is standard output.
    seed
        For the probes.
    """
    is_piped = check_outputs([json], inputs=[data, model, options.sample_weight])
    with progress_line("reading the model") as progress:
        from svm_oracle.formats.models.read import read_model
        from svm_oracle.report.terminal.saved import print_checked, saved_document, worst

        saved = read_model(model)
        description, graded = _grade(saved, data, options, level, seed, progress)
    print_checked(saved.kind, description, graded, stderr=is_piped)
    if json:
        write_json(json, saved_document(saved.kind, graded))
    return EXIT_CODES.get(worst(graded)[1].status, ExitCode.FAILED)


def _grade(
    saved: "SavedModel",
    data: str,
    options: ProblemOptions,
    level: Level,
    seed: int,
    progress: Callable[[str], None],
) -> tuple[str, list[tuple["Part", "Verdict"]]]:
    from svm_oracle.api import check as check_answer
    from svm_oracle.grading.saved.parts import parts_of

    task, kernel = (getattr(options, name) or saved.keywords.get(name) for name in ("task", "kernel"))
    read, case = load_rows(data, replace(options, task=task, kernel=kernel))
    given = keywords_of(options, read.y)
    if case:  # it states the problem in full, but for how a solver treats the loss and the intercept
        names = ["kernel", *case.kernel_parameters, *case.parameters, "sample_weight"]
        stated = {name: getattr(case, name) for name in names if getattr(case, name) is not None}
        if case.task == (task or "c-svc") == "c-svc":
            stated["class_weight"] = case.class_weight or {}
        given = stated | given

    def graded_as(keywords: dict[str, object]) -> list[tuple["Part", "Verdict"]]:
        graded = []
        progress("working out the problem")
        for part in parts_of(saved, read, keywords, TOLERANCES[level]):
            refuse_idle_options(options, part.problem)
            progress(f"solving and grading {part.name}")
            verdict = check_answer(part.problem, part.model, level=level, seed=seed)
            graded.append((part, part.doubts.applied_to(verdict)))
        return graded

    graded = graded_as(given)
    if saved.may_free_intercept and options.intercept is None and not all(verdict for _, verdict in graded):
        freed = graded_as(given | {"intercept": "free"})
        # It fails only if it fails either way.
        if _rank(freed) < _rank(graded):
            graded = [(replace(part, inferred=part.inferred | {"intercept": "free"}), v) for part, v in freed]
    return read.description, graded


def _rank(graded: list[tuple["Part", "Verdict"]]) -> int:
    from svm_oracle.grading.results import severity

    return max(severity(verdict)[0] for _, verdict in graded)
