"""Programs with the command line of LIBSVM's svm-train or LIBLINEAR's train, as candidates."""

import tempfile
import time
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from svm_oracle.candidates.interface import Outcome, Profile, Request, Session, require_unweighted
from svm_oracle.candidates.process.child import GRACE_SECONDS, KEPT_BYTES, Process, launch, words_of
from svm_oracle.candidates.process.supervised import out_of_time, warnings_in
from svm_oracle.candidates.programs import flags
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import LINEAR, KernelName
from svm_oracle.problem.tasks import TaskName


@dataclass(frozen=True)
class LibsvmProgram:
    """A command such as "svm-train -e 1e-6". Each case adds the options that state its problem."""

    name: str

    @property
    def arguments(self) -> tuple[str, ...]:
        return ("--libsvm-cli", self.name)

    def start(self, time_limit: float) -> Session:
        tasks, kernels = flags.LIBSVM_TASKS, flags.LIBSVM_KERNELS
        return TrainerSession(
            words_of(self.name), time_limit, Declaration(), tasks, kernels, flags.libsvm_flags
        )


@dataclass(frozen=True)
class LiblinearProgram:
    """A command such as "liblinear-train -s 3 -B 1". Its own -s, -B and -R say which problem it solves."""

    name: str

    @property
    def arguments(self) -> tuple[str, ...]:
        return ("--liblinear-cli", self.name)

    def start(self, time_limit: float) -> Session:
        words = words_of(self.name)
        declaration = flags.liblinear_problem(words)
        return TrainerSession(words, time_limit, declaration, [declaration.task], [LINEAR.name])


@dataclass
class TrainerSession:
    """Each fit is one run of `COMMAND OPTIONS DATA MODEL`."""

    words: list[str]
    time_limit: float
    declaration: Declaration
    tasks: Collection[TaskName]
    kernels: Collection[KernelName]
    choose: Callable[[TaskName, KernelName], list[str]] = lambda *_: []  # the options for one of each
    _process: Process | None = None

    def __post_init__(self) -> None:
        if "-v" in self.words:
            raise InputError("With -v the program cross-validates, and saves no model. Leave it out.")

    def profile(self) -> Profile:
        return Profile(declaration=self.declaration)

    def fit(self, request: Request) -> Outcome:
        from svm_oracle.candidates.programs.trainer_files import read_answer, write_data

        try:
            options = self._options(request)
        except NotImplementedError as error:
            return Outcome(ending="unsupported", message=str(error))
        with tempfile.TemporaryDirectory(prefix="svm-oracle-", ignore_cleanup_errors=True) as folder:
            data, model = Path(folder, "data"), Path(folder, "model")
            write_data(data, request)
            ran = self._run([*self.words, *options, str(data), str(model)])
            return read_answer(model, request, ran) if ran.ending == "answered" else ran

    def close(self) -> None:
        if self._process:
            self._process.close()

    def _options(self, request: Request) -> list[str]:
        problem = request.binary
        request.require_plain(self.tasks, self.kernels, takes_multiclass=True)
        if request.problem is not problem:
            require_unweighted(request.problem.weights)
        numbers = problem.parameters | ({"C": request.parameter} if problem.task_type.has_C else {})
        numbers |= problem.kernel_parameters
        return [
            *self.choose(problem.task, problem.kernel),
            *flags.number_flags(**numbers),
            *flags.weight_flags(problem.task, problem.targets, problem.weights),
        ]

    def _run(self, words: list[str]) -> Outcome:
        """If it ends well, the outcome is "answered", though the answer is still to be read."""
        printed = bytearray()

        def listen(requests: IO[bytes], replies: IO[bytes]) -> None:
            requests.close()
            while line := replies.readline(KEPT_BYTES):
                printed[:] = (printed + line)[-KEPT_BYTES:]

        started, lateness = time.perf_counter(), TimeoutError()
        with closing(launch(words)) as self._process:
            try:
                self._process.exchange(listen, self.time_limit)
                left = started + self.time_limit - time.perf_counter()
                code = self._process.exit_code(max(left, GRACE_SECONDS))
            except TimeoutError as error:
                code, lateness = None, error
            except EOFError:  # it has ended, and a child of it holds the output open
                code = self._process.exit_code()
            seconds = time.perf_counter() - started
            output = (printed.decode(errors="replace") + self._process.output())[-KEPT_BYTES:]
            outcome = Outcome(ending="answered", seconds=seconds, output=output, warnings=warnings_in(output))
            if code is None:
                return replace(out_of_time(lateness, self.time_limit), output=output)
            if code:
                message = f"Its process {self._process.cause_of_death()}. {_complaint(output)}".strip()
                return replace(outcome, ending="raised" if code > 0 else "died", message=message)
            return outcome


def _complaint(output: str) -> str:
    """These programs put the reason first, and the usage after it."""
    lines = output.splitlines()
    return next((line[:200] for line in lines if line.lower().startswith(("error", "unknown", "wrong"))), "")
