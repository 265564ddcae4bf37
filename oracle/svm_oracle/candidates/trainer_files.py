"""The data file that a trainer reads, and the model file that it writes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from svm_oracle.candidates.flags import hit_the_limit
from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.formats.dataset import Dataset
from svm_oracle.formats.model import read_model
from svm_oracle.formats.scoring import Scorer
from svm_oracle.problem.answer import Malformed
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem


def write_data(path: Path, problem: Problem) -> None:
    """In svmlight's format, with every digit."""
    labels = (
        np.ones(problem.n) if problem.y is None else problem.y if problem.is_regression else problem.signs
    )
    X = sparse.csr_array(problem.X)
    with path.open("w", encoding="ascii", newline="\n") as file:
        for row, label in enumerate(labels.tolist()):
            if problem.kernel == "precomputed":  # the row's serial number, then every value, zeros too
                pairs = list(enumerate([row + 1, *problem.X[row].tolist()]))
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
        if (task := saved.keywords.get("task", problem.task)) != problem.task:
            raise InputError(f"it is a model of {task}, and not of {problem.task}.")
        if set(saved.labels) - {-1, 1}:
            raise InputError("its labels are not the data's, which are -1 and 1.")
        (function,) = saved.functions
        scorer = Scorer(saved, Dataset(problem.X, problem.y, "", first_index=1))
        model, _ = scorer.model(function, -1 if function.labels[:1] == (-1,) else 1)
        converged = False if hit_the_limit(ran.warnings) else None
        return replace(ran, answer=replace(model, converged=converged).answer(problem, request.queries))
    except Malformed as error:
        return replace(ran, ending="malformed", message=str(error))
    except InputError as error:
        reason = str(error).replace(str(path), "MODEL")
        return replace(ran, ending="malformed", message=f"Its model file cannot be used: {reason}")
