"""`svm-oracle check`."""

from pathlib import Path

from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.problem import NO_OPTIONS, ProblemOptions
from svm_oracle.cli.options.types import Integer
from svm_oracle.cli.options.views import File
from svm_oracle.cli.progress import progress_line
from svm_oracle.formats.output import check_outputs, write_json
from svm_oracle.formats.spelling import option_for
from svm_oracle.grading.levels import Level
from svm_oracle.problem.errors import InputError

EXIT_CODES = {"pass": ExitCode.PASSED, "undecided": ExitCode.UNDECIDED}
ONLY_PRINTED = {"data", "part", "hints"}


def check(
    data: str,
    model: Path,
    /,
    *,
    against: Path | None = None,
    test_data: Path | None = None,
    level: Level = "standard",
    json: File = None,
    seed: Integer = 0,
    time_limit: float | None = None,
    options: ProblemOptions = NO_OPTIONS,
) -> ExitCode:
    """Grade one saved model. What the options leave out is read from the file, or inferred.

    Parameters
    ----------
    data
        The file, or the case, that the model was trained on.
    model
        A model file of LIBSVM, LIBLINEAR, SVMlight or OpenCV, ONNX, or JSON with w and b.
    against
        Another model file. The model is then compared with that source on DATA, and not with the optimum.
    test_data
        A file laid out like DATA, on which a failure also counts the predictions that it changes.
    level
        The largest error that passes: 0.1, 0.01, 1e-5 or 1e-10.
    json
        Write the verdict; - is standard output.
    seed
        For the probes.
    time_limit
        Seconds after which to give up, with exit code 3.
    """
    is_piped = check_outputs([json], inputs=[data, model, against, test_data, options.sample_weight])
    if against:
        return _compare(data, model, against, level, json, seed, time_limit, options, is_piped)
    with progress_line("reading the model") as progress:
        from svm_oracle.checking.file import check_file
        from svm_oracle.grading.stored import to_document
        from svm_oracle.report.terminal.saved import print_file_verdict

        given = options.given | vars(options.layout)
        verdict = check_file(
            data,
            model,
            X_test=test_data,
            level=level,
            seed=seed,
            time_limit=time_limit,
            progress=progress,
            **given,
        )
    print_file_verdict(verdict, stderr=is_piped)
    if json:
        write_json(
            json, {key: value for key, value in to_document(verdict).items() if key not in ONLY_PRINTED}
        )
    return EXIT_CODES.get(verdict.status, ExitCode.FAILED)


def _compare(
    data: str,
    model: Path,
    source: Path,
    level: Level,
    json: File,
    seed: int,
    time_limit: float | None,
    options: ProblemOptions,
    is_piped: bool,
) -> ExitCode:
    from dataclasses import asdict

    from svm_oracle.checking.same import compared_files
    from svm_oracle.problem.clock import watching
    from svm_oracle.report.terminal.export import export_lines
    from svm_oracle.report.terminal.lines import indented, print_lines

    if idle := options.given.keys() - {"task"}:
        raise InputError(
            f"{option_for(min(idle))} has no effect with --against, which solves nothing. Leave it out."
        )
    with progress_line("comparing the models"), watching(time_limit, None):
        verdict, description = compared_files(data, source, model, options.layout, options.task, level, seed)
    print_lines([*export_lines(verdict), *indented(f"Data: {description}")], stderr=is_piped)
    if json:
        write_json(json, {"passed": verdict.passed, **asdict(verdict)})
    return ExitCode.PASSED if verdict else ExitCode.FAILED
