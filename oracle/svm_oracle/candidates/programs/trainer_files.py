"""The data file that a trainer reads, and the model file that it writes."""

from dataclasses import replace
from pathlib import Path

from scipy import sparse

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.candidates.programs.flags import hit_the_limit
from svm_oracle.formats.data.dataset import Dataset
from svm_oracle.formats.models.read import read_model
from svm_oracle.formats.models.saved import SavedModel
from svm_oracle.formats.models.scoring import Scorer
from svm_oracle.problem.answer import Answer, Malformed, MulticlassAnswer
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem


def write_data(path: Path, request: Request) -> None:
    """In svmlight's format, with every digit."""
    rows = request.problem.X
    X = sparse.csr_array(rows)
    with path.open("w", encoding="ascii", newline="\n") as file:
        for row, label in enumerate(request.problem.targets.tolist()):
            if request.binary.kernel_type.has_features:
                own = slice(X.indptr[row], X.indptr[row + 1])
                pairs = list(zip((X.indices[own] + 1).tolist(), X.data[own].tolist(), strict=True))
            else:  # the row's serial number, then every value, zeros too
                pairs = list(enumerate([row + 1, *rows[row].tolist()]))
            print(f"{label:.17g}", *(f"{index}:{value!r}" for index, value in pairs), file=file)


def read_answer(path: Path, request: Request, ran: Outcome) -> Outcome:
    if not path.is_file():
        message = "It ended well but saved no model. It must take the arguments OPTIONS DATA MODEL."
        return replace(ran, ending="broken", message=message)
    try:
        converged = False if hit_the_limit(ran.warnings) else None
        return replace(ran, answer=_answer(read_model(path), request, converged))
    except Malformed as error:
        return replace(ran, ending="malformed", message=str(error), nan_in=error.nan_in)
    except InputError as error:
        reason = str(error).replace(str(path), "MODEL")
        return replace(ran, ending="malformed", message=f"Its model file cannot be used: {reason}")


def _answer(saved: SavedModel, request: Request, converged: bool | None) -> Answer:
    problem = request.problem
    for name, asked in (("task", request.binary.task), ("kernel", request.binary.kernel)):
        if (found := saved.keywords.get(name, asked)) != asked:
            raise InputError(f"its {name} is {found}, and the case's is {asked}.")
    if set(saved.labels) - (labels := set(problem.targets.tolist())):
        shown = " and ".join(f"{label:g}" for label in sorted(labels))
        raise InputError(f"its labels are not the data's, which are {shown}.")
    scorer = Scorer(saved, Dataset(problem.X, problem.targets, "", first_index=1))
    if request.binary.is_joint and len(saved.functions) != len(labels):
        raise InputError("it does not have one function for each class, as a joint loss does.")
    if not isinstance(problem, MulticlassProblem):
        model = scorer.joint_model() if problem.is_joint else scorer.model(saved.functions[0])[0]
        return replace(model, converged=converged).answer(problem, request.queries)
    by_column = {problem.subproblem_of(function.labels).column: function for function in saved.functions}
    functions = {}
    for column, queries in request.column_queries.items():
        if column not in by_column:
            raise InputError(
                "it has no function for these classes. Declare the other scheme with --multiclass."
            )
        subproblem, (model, _) = Subproblem(problem, column), scorer.model(by_column[column])
        model = model if request.binary.kernel_type.has_features else model.widened(subproblem)
        functions[column] = model.answer(subproblem.problem(), queries)
    # A file holds no predictions that could contradict its functions, so it needs no matrix of scores.
    return MulticlassAnswer(columns=list(by_column), functions=functions, converged=converged)
