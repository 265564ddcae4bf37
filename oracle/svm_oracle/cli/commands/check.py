"""`svm-oracle check`."""

from pathlib import Path

from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.problem import NO_OPTIONS, ProblemOptions
from svm_oracle.cli.options.types import Integer
from svm_oracle.cli.options.views import File
from svm_oracle.cli.progress import progress_line
from svm_oracle.formats.output import check_outputs, write_json
from svm_oracle.grading.levels import Level

EXIT_CODES = {"pass": ExitCode.PASSED, "undecided": ExitCode.UNDECIDED}
ONLY_PRINTED = {"data", "part", "hints"}


def check(
    data: str,
    model: Path,
    /,
    *,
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
        A model file of LIBSVM or LIBLINEAR, or JSON with w and b.
    level
        The largest error that passes: 0.1, 0.01, 1e-5 or 1e-10.
    json
        Write the verdict; - is standard output.
    seed
        For the probes.
    time_limit
        Seconds after which to give up, with exit code 3.
    """
    is_piped = check_outputs([json], inputs=[data, model, options.sample_weight])
    with progress_line("reading the model") as progress:
        from svm_oracle.checking.file import check_file
        from svm_oracle.grading.stored import to_document
        from svm_oracle.report.terminal.saved import print_file_verdict

        given = options.given | vars(options.layout)
        verdict = check_file(
            data, model, level=level, seed=seed, time_limit=time_limit, progress=progress, **given
        )
    print_file_verdict(verdict, stderr=is_piped)
    if json:
        write_json(
            json, {key: value for key, value in to_document(verdict).items() if key not in ONLY_PRINTED}
        )
    return EXIT_CODES.get(verdict.status, ExitCode.FAILED)
