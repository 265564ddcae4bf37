"""`svm-oracle report`."""

from codecs import BOM_UTF8
from pathlib import Path
from typing import TYPE_CHECKING

from svm_oracle.cli.options.views import NO_VIEWS, ViewOptions, write_views
from svm_oracle.formats.output import check_outputs
from svm_oracle.problem.errors import about

if TYPE_CHECKING:
    from svm_oracle.grading.results import Results


def report(results: list[Path], /, *, views: ViewOptions = NO_VIEWS) -> None:
    """Write reports from saved results, or print their summary. Several results give a comparison page.

    Parameters
    ----------
    results
        Files that `grade --json` wrote.
    """
    check_outputs(views.paths, inputs=results)
    runs = [_read(path) for path in results]
    write_views(runs, views)
    if not views.paths:
        from svm_oracle.report.terminal.results import print_results

        for place, run in enumerate(runs):
            print(end="\n" if place else "")
            print_results(run)


def _read(path: Path) -> "Results":
    from svm_oracle.grading.results import Results
    from svm_oracle.grading.stored import from_json

    with about(path):
        return from_json(path.read_bytes().removeprefix(BOM_UTF8), Results)
