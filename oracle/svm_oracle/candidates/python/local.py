"""Running a Python candidate in this process. A worker does so on the grader's behalf."""

import random
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from svm_oracle.candidates.interface import Outcome, Profile, Request
from svm_oracle.candidates.python.adapter import Adapter
from svm_oracle.candidates.python.inputs import Inputs, as_queries
from svm_oracle.candidates.python.multiclass import MulticlassModel, as_one_function
from svm_oracle.candidates.python.opening import WrittenAdapter
from svm_oracle.candidates.python.readout import model_of
from svm_oracle.candidates.slips import is_slip
from svm_oracle.problem.answer import Answer, Malformed
from svm_oracle.problem.arrays import Matrix
from svm_oracle.problem.multiclass import MulticlassProblem

MOST_WARNINGS = 5
LONGEST_MESSAGE = 500


class LocalSession:
    """It has no time limit, and does not capture what is printed."""

    def __init__(
        self, candidate: Any, settings: Mapping[str, Any] | None = None, written: WrittenAdapter | None = None
    ) -> None:
        self._adapter, self._written = Adapter(candidate, settings), written

    def profile(self) -> Profile:
        if written := self._written:
            return replace(self._adapter.profile, adapter=written.source, worked_out=written.worked_out)
        return self._adapter.profile

    def fit(self, request: Request) -> Outcome:
        if study := request.study:
            found = study(lambda each: self.fit(replace(each, settings=request.settings)))
            return Outcome(ending="untried", studied=found)
        started = time.perf_counter()
        with warnings.catch_warnings(record=True) as caught, seeded(request.seed):
            warnings.simplefilter("default")
            outcome = self._attempt(request)
        texts = dict.fromkeys(describe(warning.message) for warning in caught)
        if outcome.answer and any(text.startswith("ConvergenceWarning") for text in texts):
            outcome = replace(outcome, answer=replace(outcome.answer, converged=False))
        return replace(outcome, seconds=time.perf_counter() - started, warnings=(*texts,)[:MOST_WARNINGS])

    def close(self) -> None:
        pass

    def _attempt(self, request: Request) -> Outcome:
        try:
            return self._answer(request)
        except Malformed as error:
            return Outcome(ending="malformed", message=str(error), nan_in=error.nan_in)
        except (Exception, SystemExit) as error:
            if isinstance(error, NotImplementedError) and not is_slip(error):
                return Outcome(ending="unsupported", message=str(error) or "It raised NotImplementedError.")
            return _failure(error, request, describe(error))

    def _answer(self, request: Request) -> Outcome:
        train = self._adapter.trainer(request)
        if request.earlier is not None:
            train(Inputs.of(request.earlier, request))
        inputs = Inputs.of(request.problem, request)
        returned = train(inputs)
        try:
            answer = _read(returned, request)
        except Malformed:
            raise
        except (ValueError, IndexError, TypeError) as error:
            message = f"Its model raised {describe(error)}, when it was given a matrix, one row a point."
            return _failure(error, request, message)
        mutated = inputs.differences(Inputs.of(request.problem, request))
        return Outcome(ending="answered", answer=answer, mutated=mutated)


def _read(returned: Any, request: Request) -> Answer:
    problem, queries = request.problem, as_queries(request, request.queries)
    if isinstance(problem, MulticlassProblem):
        own = {column: as_queries(request, points) for column, points in request.column_queries.items()}
        return MulticlassModel.of(returned, problem, queries).answer(own)
    model = model_of(returned, problem)
    if request.declaration.scheme == "ovr":
        model = replace(model, **as_one_function(vars(model), problem.d))
    if request.batch is not None:
        model = replace(
            model,
            decision_function=_batched(model.decision_function, request.batch),
            predict=_batched(model.predict, request.batch),
        )
    return model.answer(problem, queries, None if problem.is_joint else request.classes)


def _failure(error: BaseException, request: Request, message: str) -> Outcome:
    is_refusal = isinstance(error, _rejections(request)) or not is_slip(error)
    return Outcome(ending="raised" if is_refusal else "crashed", message=message, output=own_traceback(error))


def _rejections(request: Request) -> tuple[type[Exception], ...]:
    """Code turns down a type that it was not written for by whichever operation first rejects it."""
    if request.storage.startswith("csr"):
        return TypeError, ValueError, LookupError, AttributeError, RuntimeError
    is_foreign = request.storage != "dense" or isinstance(request.classes[0], str)
    return (TypeError, ValueError) if is_foreign else ()


def describe(error: BaseException | str) -> str:
    return brief(f"{type(error).__name__}: {error}".removesuffix(": "))


def brief(text: str) -> str:
    return text[:LONGEST_MESSAGE].encode(errors="replace").decode()


def own_traceback(error: BaseException) -> str:
    """The traceback without the frames that belong to us."""
    report = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parents[2]), "<frozen importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    return "".join(report.format())[-8 * LONGEST_MESSAGE :].encode(errors="replace").decode()


def _batched(function: Callable[[Matrix], Any] | None, size: int) -> Callable[[Matrix], Any] | None:
    if function is None:
        return None

    def ask(X: Matrix) -> Any:
        found = np.concatenate([np.ravel(function(X[i : i + size])) for i in range(0, X.shape[0], size)])
        return found if len(found) % X.shape[0] else found.reshape(X.shape[0], -1).squeeze()

    return ask


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
