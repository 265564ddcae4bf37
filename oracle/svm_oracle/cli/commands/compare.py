"""`svm-oracle compare`."""

from dataclasses import asdict
from pathlib import Path

from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.views import File
from svm_oracle.formats.output import check_outputs, write_json


def compare(old: Path, new: Path, /, *, json: File = None) -> ExitCode:
    """Show what changed between two runs, and fail on a regression.

    Parameters
    ----------
    old
        A baseline, or results that `grade --json` wrote.
    new
        Likewise.
    json
        Write the changes; - is standard output.
    """
    from svm_oracle.grading.baseline import compare as regression
    from svm_oracle.grading.baseline.file import read_baseline
    from svm_oracle.report.terminal.lines import print_lines
    from svm_oracle.report.terminal.results import comparison_lines

    is_piped = check_outputs([json], inputs=[old, new])
    before, after = (read_baseline(path, or_results=True) for path in (old, new))
    found = regression.compare(before, after, old.as_posix())
    if json:
        write_json(
            json, {"format": "svm-oracle-changes", "version": 1, "passed": found.passed, **asdict(found)}
        )
    print_lines(comparison_lines(found), stderr=is_piped)
    return ExitCode.PASSED if found.passed else ExitCode.FAILED
