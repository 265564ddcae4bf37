"""A Python candidate in a process of its own, reused from fit to fit and replaced when it dies."""

import os
import pickle
import sys
import threading
import time
from dataclasses import replace
from typing import IO, Any

from svm_oracle.candidates.interface import Ending, Outcome, Profile, Request
from svm_oracle.candidates.process import Process, in_background
from svm_oracle.problem.errors import InputError

LOADING_SECONDS = 120.0
BOOT = "import sys; sys.path[:] = sys.argv[2:]; from svm_oracle.candidates.serve import serve; serve()"
# Threads only slow small problems down, and a fixed hash seed keeps the order of sets from run to run.
DEFAULT_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0", "MPLBACKEND": "agg"}


class WorkerSession:
    """`source` is the pickle of a candidate, or of its name."""

    def __init__(self, name: str, source: bytes, time_limit: float) -> None:
        self._name, self._source, self._time_limit = name, source, time_limit
        self._launching = threading.Lock()
        self._is_closed = False
        self._launch()

    def profile(self) -> Profile:
        return self._loading.result()

    def fit(self, request: Request) -> Outcome:
        if self._is_spent:
            self._launch()
        try:
            self.profile()
        except InputError as error:
            return self._lost("died", str(error), 0.0)
        started = time.perf_counter()
        try:
            outcome: Outcome = self._ask(request, self._time_limit)
        except TimeoutError:
            message = (
                f"It gave no answer in {self._time_limit:g} s. If it is only slow, raise the time limit."
            )
            return self._lost("timeout", message, self._time_limit)
        except (EOFError, pickle.UnpicklingError):
            seconds = time.perf_counter() - started
            return self._lost("died", f"Its process {self._process.cause_of_death()}.", seconds)
        return replace(outcome, output=self._process.output() + outcome.output)

    def close(self) -> None:
        with self._launching:
            self._is_closed = True
            self._process.close()

    def _launch(self) -> None:
        with self._launching:
            if self._is_closed:
                raise RuntimeError("The session is closed.")
            # -u unbuffers C's streams too, so that output lands with the case that printed it.
            python = [sys.executable, "-u", "-c", BOOT]
            command = [*python, str(os.getpid()), *map(str, sys.path)]
            self._process = Process(command, DEFAULT_ENVIRONMENT | dict(os.environ))
            self._is_spent = False
            self._loading = in_background(self._load)

    def _load(self) -> Profile:
        try:
            reply = self._ask(self._source, max(LOADING_SECONDS, self._time_limit))
        except TimeoutError:
            reply = 'it never finished importing. Put its script code under `if __name__ == "__main__":`.'
        except (EOFError, pickle.UnpicklingError):
            reply = f"its process {self._process.cause_of_death()}."
        printed = self._process.output()
        if isinstance(reply, Profile):
            return reply
        raise InputError(f"Cannot load {self._name}: {reply}\n{printed}".rstrip())

    def _ask(self, question: Any, seconds: float) -> Any:
        def talk(requests: IO[bytes], replies: IO[bytes]) -> Any:
            pickle.dump(question, requests)
            requests.flush()
            return pickle.load(replies)

        return self._process.exchange(talk, seconds)

    def _lost(self, ending: Ending, message: str, seconds: float) -> Outcome:
        output = self._process.output()
        self._process.close()
        self._is_spent = True
        return Outcome(ending=ending, message=message, seconds=seconds, output=output)
