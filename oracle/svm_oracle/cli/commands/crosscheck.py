"""`svm-oracle crosscheck`."""

from pathlib import Path

from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.problem import NO_SOLVED_OPTIONS, SolvedOptions, load_described
from svm_oracle.cli.options.types import DataArgument
from svm_oracle.cli.options.views import File
from svm_oracle.cli.progress import TimeLimit, watched_line
from svm_oracle.formats.output import check_outputs, write_json, write_text

_EXIT_CODES = {"agrees": ExitCode.PASSED, "disagrees": ExitCode.FAILED, "fell-short": ExitCode.UNDECIDED}


def crosscheck(
    data: DataArgument,
    /,
    *,
    time_limit: TimeLimit = None,
    json: File = None,
    html: File = None,
    options: SolvedOptions = NO_SOLVED_OPTIONS,
) -> ExitCode:
    """Solve the textbook formulations, and show that they agree with the proof.

    Exits 1 if one contradicts the proof, and 3 if none does but Clarabel fell short on some.

    Parameters
    ----------
    time_limit
        Seconds after which to give up, with exit code 3.
    json
        Write the findings; - is standard output.
    html
        Write a page that works offline.
    """
    is_piped = check_outputs([json, html], inputs=[data, options.sample_weight])
    with watched_line("reading the data", time_limit):
        from svm_oracle.formulations.crosscheck import crosscheck as crosscheck_problem
        from svm_oracle.report.terminal.crosscheck import crosscheck_lines
        from svm_oracle.report.terminal.lines import print_lines

        problem, description = load_described(data, options)
        if html:
            problem.require_no_variant("drawn")
        found = crosscheck_problem(problem)
    print_lines(crosscheck_lines(found, description), stderr=is_piped)
    if json:
        write_json(json, found.to_json())
    if html:
        from svm_oracle.report.explain import render_crosscheck
        from svm_oracle.sweep import sweep

        write_text(html, render_crosscheck(found, sweep(found.reference), Path(data).name))
    return _EXIT_CODES[found.outcome]
