"""`svm-oracle solve`."""

from pathlib import Path

from svm_oracle.cli.options.problem import NO_SOLVED_OPTIONS, SolvedOptions, load_described
from svm_oracle.cli.options.types import DataArgument
from svm_oracle.cli.options.views import File
from svm_oracle.cli.progress import TimeLimit, progress_line, watched_line
from svm_oracle.formats.output import check_outputs, write_json, write_text
from svm_oracle.problem.tasks import Proof


def solve(
    data: DataArgument,
    /,
    *,
    proof: Proof | None = None,
    time_limit: TimeLimit = None,
    certificate: File = None,
    json: File = None,
    html: File = None,
    options: SolvedOptions = NO_SOLVED_OPTIONS,
) -> None:
    """Print the proved solution of a problem.

    Parameters
    ----------
    proof
        The kind of proof. Default: exact, where that is affordable.
    time_limit
        Seconds after which to give up reading and solving, with exit code 3.
    certificate
        Write the proof, which `svm-oracle verify` checks. It holds the data.
    json
        Write the solution; - is standard output.
    html
        Write a page that explains the solution, with plots.
    """
    is_piped = check_outputs([certificate, json, html], inputs=[data, options.sample_weight])
    with watched_line("reading the data", time_limit):
        from svm_oracle.engine.solve import solve as solve_problem
        from svm_oracle.report.solution_json import solution_document
        from svm_oracle.report.terminal.lines import print_lines
        from svm_oracle.report.terminal.solution import solution_lines

        problem, description = load_described(data, options)
        if html:
            problem.require_no_variant("drawn")
        ref = solve_problem(problem, proof=proof)
    print_lines(solution_lines(ref, description), stderr=is_piped)
    if certificate:
        with progress_line("making the certificate"):
            proved = ref.certificate()
        write_json(certificate, proved, indent=None)
    if json:
        write_json(json, solution_document(ref))
    if html:
        from svm_oracle.report.explain import render_solution
        from svm_oracle.sweep import sweep

        with progress_line("making the page"):
            page = render_solution(ref, sweep(ref), Path(data).name)
        write_text(html, page)
