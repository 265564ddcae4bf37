"""`svm-oracle report`."""

from codecs import BOM_UTF8
from pathlib import Path

from svm_oracle.cli.options.views import NO_VIEWS, ViewOptions, write_views
from svm_oracle.formats.output import check_outputs
from svm_oracle.problem.errors import about


def report(results: list[Path], /, *, views: ViewOptions = NO_VIEWS) -> None:
    """Write reports from saved results, or print their summary. Several results give a comparison page.

    Parameters
    ----------
    results
        Files that `grade --json` wrote.
    """
    from svm_oracle.grading.results import Results
    from svm_oracle.grading.stored import from_json
    from svm_oracle.report.terminal.lines import print_lines
    from svm_oracle.report.terminal.results import results_lines

    check_outputs(views.paths, inputs=results)
    runs = []
    for path in results:
        with about(path):
            runs.append(from_json(path.read_bytes().removeprefix(BOM_UTF8), Results))
    write_views(runs, views)
    if not views.paths:
        for place, run in enumerate(runs):
            print(end="\n" if place else "")
            print_lines(results_lines(run))
