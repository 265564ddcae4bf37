"""`svm-oracle init`."""

import json
import re
from contextlib import closing
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from svm_oracle.candidates.python.candidate import PythonCandidate
from svm_oracle.candidates.python.opening import is_file
from svm_oracle.cli.options.configured import OWN_FILE, no_config_words
from svm_oracle.cli.options.declared import AS_IT_DECLARES, DeclarationOptions
from svm_oracle.cli.options.problem import ProblemOptions
from svm_oracle.cli.options.types import Settings
from svm_oracle.formats.output import write_text
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.settings import parsed
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import Intercept, Loss, TaskName


def init(
    file: Annotated[str, Parameter(help="A script or a notebook, or FILE:NAME.")],
    *,
    settings: Settings = (),
    time_limit: float = RunOptions.time_limit,
    task: TaskName | None = None,
    loss: Loss | None = None,
    intercept: Intercept | None = None,
    declaration: DeclarationOptions = AS_IT_DECLARES,
) -> None:
    """Write the adapter that `grade` works out for a file, and a configuration.

    Parameters
    ----------
    time_limit
        Seconds for each trial fit.
    task
        The model that it solves.
    loss
        The loss of each row.
    intercept
        Whether b is free, is penalized, or is fixed at 0.
    """
    stem = Path(file if is_file(file) else file.rpartition(":")[0]).stem
    path = Path(re.sub(r"\W+", "_", stem) + "_adapter.py")
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already, and may hold your edits. Rename or delete it first.")
    declared = declaration.declared(ProblemOptions(task=task, loss=loss, intercept=intercept))
    candidate = PythonCandidate(file, settings=parsed(settings), declared=declared)
    with closing(candidate.start(RunOptions(time_limit=time_limit).time_limit)) as session:
        profile = session.profile()
    if not profile.adapter:
        raise InputError(f"{file} needs no adapter. Grade it as it is, or give the file's name alone.")
    write_text(path, profile.adapter)
    print(*profile.worked_out, sep="\n")
    setting = f"candidate = {json.dumps(f'{path}:fit', ensure_ascii=False)}"
    if OWN_FILE.exists() or OWN_FILE.is_symlink() or no_config_words():
        print(f"Wrote {path}. Your configuration is unchanged: to use the adapter, set {setting} in it.")
    else:
        write_text(OWN_FILE, f"{setting}\n")
        print(f"Wrote {path} and {OWN_FILE}. Read the adapter, then run `svm-oracle grade`.")
