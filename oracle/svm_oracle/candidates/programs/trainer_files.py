"""The data file that a trainer reads, and the model file that it writes."""

from dataclasses import replace
from pathlib import Path

from scipy import sparse

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.candidates.programs.flags import hit_the_limit
from svm_oracle.formats.data.dataset import Dataset
from svm_oracle.formats.models.read import read_model
from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.formats.models.scoring import Scorer
from svm_oracle.problem.answer import Malformed
from svm_oracle.problem.errors import InputError


def write_data(path: Path, request: Request) -> None:
    """In svmlight's format, with every digit."""
    rows, labels = request.training
    X = sparse.csr_array(rows)
    with path.open("w", encoding="ascii", newline="\n") as file:
        for row, label in enumerate(labels.tolist()):
            if (
                not request.problem.kernel_type.has_features
            ):  # the row's serial number, then every value, zeros too
                pairs = list(enumerate([row + 1, *rows[row].tolist()]))
            else:
                own = slice(X.indptr[row], X.indptr[row + 1])
                pairs = list(zip((X.indices[own] + 1).tolist(), X.data[own].tolist(), strict=True))
            print(f"{label:.17g}", *(f"{index}:{value!r}" for index, value in pairs), file=file)


def read_answer(path: Path, request: Request, ran: Outcome) -> Outcome:
    problem = request.problem
    if not path.is_file():
        message = "It ended well but saved no model. It must take the arguments OPTIONS DATA MODEL."
        return replace(ran, ending="broken", message=message)
    try:
        saved = read_model(path)
        for name, asked in (("task", problem.task), ("kernel", problem.kernel)):
            if (found := saved.keywords.get(name, asked)) != asked:
                raise InputError(f"its {name} is {found}, and the case's is {asked}.")
        X, y = request.training
        if set(saved.labels) - set(y.tolist()):
            labels = " and ".join(f"{label:g}" for label in sorted(set(y.tolist())))
            raise InputError(f"its labels are not the data's, which are {labels}.")
        function = _function_for(request, saved)
        model, _ = Scorer(saved, Dataset(X, y, "", first_index=1)).model(function)
        if request.contest and not problem.kernel_type.has_features:
            model = model.widened(request.contest)
        converged = False if hit_the_limit(ran.warnings) else None
        return replace(ran, answer=replace(model, converged=converged).answer(problem, request.queries))
    except Malformed as error:
        return replace(ran, ending="malformed", message=str(error))
    except InputError as error:
        reason = str(error).replace(str(path), "MODEL")
        return replace(ran, ending="malformed", message=f"Its model file cannot be used: {reason}")


def _function_for(request: Request, saved: SavedModel) -> SavedFunction:
    contest = request.contest
    for function in saved.functions:
        if contest is None or contest.tournament.contest_of(function.labels).sides == contest.sides:
            return function
    raise InputError("it has no function for these classes. Declare the other scheme with --multiclass.")
