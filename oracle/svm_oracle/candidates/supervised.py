"""A solver in a process of its own, reused from fit to fit and replaced when it dies or hangs."""

import re
import threading
import time
from abc import ABC, abstractmethod
from dataclasses import replace

from svm_oracle.candidates.interface import Ending, Outcome, Profile, Request
from svm_oracle.candidates.process import Process, in_background
from svm_oracle.problem.errors import InputError


class Broken(Exception):
    """What the process wrote is not part of the conversation, which therefore cannot go on."""


def too_slow(time_limit: float) -> str:
    return f"It gave no answer in {time_limit:g} s. If it is only slow, raise the time limit."


def warnings_in(printed: str) -> tuple[str, ...]:
    """C libraries print their warnings. An answer that came with one is not silent."""
    return (*dict.fromkeys(re.findall(r"(?i)warning ?: [^\x00-\x1f]{1,200}", printed)),)[:3]


class SupervisedSession(ABC):
    """A subclass says how to start the process and how to talk to it."""

    def __init__(self, name: str, time_limit: float) -> None:
        self._name, self._time_limit = name, time_limit
        self._launching = threading.Lock()
        self._is_closed = False
        self._launch()

    @abstractmethod
    def _start(self) -> Process: ...

    @abstractmethod
    def _greet(self) -> Profile | str:
        """Its profile, or why it has none. May raise EOFError and Broken."""

    @abstractmethod
    def _converse(self, request: Request) -> Outcome:
        """May raise TimeoutError, EOFError and Broken."""

    def profile(self) -> Profile:
        return self._loading.result()

    def fit(self, request: Request) -> Outcome:
        try:
            if self._is_spent:
                self._launch()
            self.profile()
        except InputError as error:
            return self._lost("died", str(error), 0.0)
        started = time.perf_counter()
        try:
            outcome = self._converse(request)
        except TimeoutError:
            return self._lost("timeout", too_slow(self._time_limit), self._time_limit)
        except EOFError:
            seconds = time.perf_counter() - started
            return self._lost("died", f"Its process {self._process.cause_of_death()}.", seconds)
        except Broken as error:
            return self._lost("broken", str(error), time.perf_counter() - started)
        printed = self._process.output()
        warnings = outcome.warnings or warnings_in(printed)
        return replace(outcome, output=printed + outcome.output, warnings=warnings)

    def close(self) -> None:
        with self._launching:
            self._is_closed = True
            self._process.close()

    def _launch(self) -> None:
        with self._launching:
            if self._is_closed:
                raise RuntimeError("The session is closed.")
            self._process = self._start()
            self._is_spent = False
            self._loading = in_background(self._load)

    def _load(self) -> Profile:
        try:
            reply = self._greet()
        except EOFError:
            reply = f"its process {self._process.cause_of_death()}."
        except Broken as error:
            reply = str(error)
        printed = self._process.output()
        if isinstance(reply, Profile):
            return reply
        raise InputError(f"Cannot load {self._name}: {reply}\n{printed}".rstrip())

    def _lost(self, ending: Ending, message: str, seconds: float) -> Outcome:
        output = self._process.output()
        self._process.close()
        self._is_spent = True
        return Outcome(ending=ending, message=message, seconds=seconds, output=output)
