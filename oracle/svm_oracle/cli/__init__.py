"""The command line. Each command lives in a module of its own, and loads NumPy only when it runs."""

import io
import sys

from cyclopts import App, CycloptsError, UnusedCliTokensError

from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.problem.errors import InputError, Undecided

COMMANDS = {  # by module and attribute. The help is here, so that listing the commands imports none.
    "solve:solve": "Prove the solution of one problem.",
    "verify:verify": "Check a certificate, with no solver involved.",
    "check:check": "Grade one saved model.",
    "grade:app": "Grade an implementation against proved solutions.",
    "init:init": "Write an adapter and a configuration for a file that holds a solver.",
    "crosscheck:crosscheck": "Solve the textbook formulations, and show that they agree.",
    "hunt:app": "Find a small problem that a solver gets wrong.",
    "converge:app": "Give a solver more and more work, and see whether it converges.",
    "compare:compare": "Show what changed between two runs or baselines.",
    "report:report": "Render saved results as a page.",
    "cases:cases": "List, show and export the cases, or add your own.",
}

app = App(name="svm-oracle", help="Prove the solution of an SVM problem, and grade solvers against it.")
for home, summary in COMMANDS.items():
    app.command(f"svm_oracle.cli.commands.{home}", name=home.partition(":")[0], help=summary)


def run(arguments: list[str]) -> int:
    try:
        code = app(arguments, exit_on_error=False, print_error=False, result_action="return_value")
        return int(code or ExitCode.PASSED)
    except CycloptsError as error:
        print(f"error: {_misuse(error)}", file=sys.stderr)
        return ExitCode.BAD_INPUT
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return ExitCode.BAD_INPUT
    except Undecided as error:
        print(f"undecided: {error}", file=sys.stderr)
        return ExitCode.UNDECIDED
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED


def _misuse(error: CycloptsError) -> str:
    said = str(error)
    if isinstance(error, UnusedCliTokensError):
        said = f"It did not expect {' '.join(error.unused_tokens or ())!r}. Quote a value that has spaces."
    return f"{said}\n`{' '.join(['svm-oracle', *(error.command_chain or ()), '--help'])}` shows the usage."


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a pipe on Windows would otherwise refuse ‖w‖
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))
