"""`svm-oracle converge`."""

from collections.abc import Sequence

from cyclopts import App

from svm_oracle.candidates.python.candidate import PythonCandidate
from svm_oracle.cli.as_grade import configured_as_grade
from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.configured import OWN_FILE, PROJECT_FILE
from svm_oracle.cli.options.declared import AS_IT_DECLARES, DeclarationOptions
from svm_oracle.cli.options.problem import NO_OPTIONS, ProblemOptions
from svm_oracle.cli.options.program import NO_PROGRAM, ProgramOptions, files_of
from svm_oracle.cli.options.selection import THE_CORE_SUITE, SelectionOptions
from svm_oracle.cli.options.types import CandidateName, Integer, LevelOption, NoConfig, Settings
from svm_oracle.cli.options.views import File
from svm_oracle.cli.progress import progress_line
from svm_oracle.converging import TIME_LIMIT
from svm_oracle.converging.schedule import Varied
from svm_oracle.corpus.case import Case
from svm_oracle.formats.output import check_outputs, write_json, write_text
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.settings import parsed
from svm_oracle.problem.declaration import Declaration

EXIT_CODES = {"converges": ExitCode.PASSED, "levels-off": ExitCode.FAILED, "cannot-tell": ExitCode.UNDECIDED}

app = App(name="converge", config=configured_as_grade(but={"--suite", "--time-limit", "--json", "--html"}))


@app.default
def converge(
    candidate: CandidateName = None,
    *others: str,
    vary: str | None = None,
    settings: Settings = (),
    level: LevelOption = RunOptions.level,
    time_limit: float = TIME_LIMIT,
    seed: Integer = RunOptions.seed,
    json: File = None,
    html: File = None,
    no_config: NoConfig = False,
    program: ProgramOptions = NO_PROGRAM,
    selection: SelectionOptions = THE_CORE_SUITE,
    declaration: DeclarationOptions = AS_IT_DECLARES,
    options: ProblemOptions = NO_OPTIONS,
) -> ExitCode:
    """Give a solver more and more work. Exit 0: it converges; 1: it levels off elsewhere; 3: cannot tell.

    It sweeps four small cases, unless you name a suite, cases or data.

    Parameters
    ----------
    others
        More candidates, for the same chart.
    vary
        One budget or tolerance, as NAME or NAME=V1,V2,... Default: all that are found by name. In a program's
        command, write {NAME} where it goes.
    time_limit
        Seconds for each candidate.
    seed
        For the probes, and the candidate's global random generators.
    json
        Write the results; - is standard output.
    html
        Write a page with digits against work and against time.
    """
    run_options = RunOptions(
        level=level,
        seed=seed,
        time_limit=time_limit,
        declared=declaration.declared(options),
        settings=parsed(settings),
    )
    varied = Varied.of(vary)
    named = [PythonCandidate(name) for name in (candidate, *others) if name is not None]
    solvers = [*named, *([] if named and program == NO_PROGRAM else [program.candidate(None)])]
    selection.require_coherent(options)
    inputs = [selection.data, options.sample_weight, OWN_FILE, PROJECT_FILE]
    inputs += [file for solver in solvers for file in files_of(solver)]
    inputs += [file for folder in selection.cases for file in folder.glob("*.json")]
    is_piped = check_outputs([json, html], inputs=inputs)

    from svm_oracle.converging.results import overall
    from svm_oracle.converging.run import run_convergence, usual_cases
    from svm_oracle.report.convergence import convergence_document, render_convergence
    from svm_oracle.report.terminal.convergence import convergence_lines
    from svm_oracle.report.terminal.lines import print_lines

    def choose(declared: Declaration) -> Sequence[Case]:
        chooser = usual_cases if selection == THE_CORE_SUITE else selection.chooser(options, lambda: declared)
        return chooser(declared)

    runs = []
    for solver in solvers:
        with progress_line(f"loading {solver.name}") as show:
            runs.append(run_convergence(solver, run_options, varied, choose, show))
        print_lines(convergence_lines(runs[-1], is_first=len(runs) == 1), stderr=is_piped)
    if json:
        write_json(json, convergence_document(runs))
    if html:
        write_text(html, render_convergence(runs))
    return EXIT_CODES[overall([run.conclusion for run in runs])]
