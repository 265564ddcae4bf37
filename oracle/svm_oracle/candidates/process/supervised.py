"""A solver in a process of its own, reused from fit to fit and replaced when it dies or hangs."""

import re
import threading
import time
from abc import ABC, abstractmethod
from concurrent.futures import wait
from dataclasses import replace

from svm_oracle.candidates.interface import Outcome, Profile, Request
from svm_oracle.candidates.process.child import Process, in_background
from svm_oracle.candidates.process.timer import Starved, Timer
from svm_oracle.problem.errors import InputError

LOADING_SECONDS = 20.0  # or the time limit, if that is more
STUDY_SECONDS = 20.0  # likewise. Only code that hangs inside a library needs the clock
# What a first fit may spend on imports and compiling. A solver that hangs costs the lesser amount, once.
WARM_UP_LIMITS, UNEXPLAINED_WARM_UP_SECONDS, MOST_WARM_UP_SECONDS = 10, 5.0, 60.0
IMPORTS_OR_COMPILES = re.compile(r'File "<frozen importlib|line \d+ in \w*compile')
SECONDS_BETWEEN_LOOKS = 2.0


class Broken(Exception):
    """What the process wrote is not part of the conversation, which therefore cannot go on."""


def out_of_time(error: TimeoutError, time_limit: float) -> Outcome:
    if isinstance(error, Starved):
        message = "It got too little of the processor to tell whether it ends. Grade it under less load."
        return Outcome(ending="starved", message=message, seconds=time_limit)
    message = f"It gave no answer in {time_limit:g} s. If it is only slow, raise the time limit."
    return Outcome(ending="timeout", message=message, seconds=time_limit)


def warnings_in(printed: str) -> tuple[str, ...]:
    """C libraries print their warnings. An answer that came with one is not silent."""
    return (*dict.fromkeys(re.findall(r"(?i)warning ?: [^\x00-\x1f]{1,200}", printed)),)[:3]


class SupervisedSession(ABC):
    """A subclass says how to start the process and how to talk to it."""

    def __init__(self, name: str, time_limit: float) -> None:
        self._name, self._time_limit = name, time_limit
        self._launching = threading.Lock()
        self._is_closed = False
        self._allowance = min(WARM_UP_LIMITS * time_limit, MOST_WARM_UP_SECONDS)
        self._longest_warm_up = 0.0
        self._launch()

    @abstractmethod
    def _start(self) -> Process: ...

    @abstractmethod
    def _greet(self) -> Profile | str:
        """Its profile, or why it has none. May raise EOFError and Broken."""

    @abstractmethod
    def _converse(self, request: Request, seconds: float) -> Outcome:
        """May raise TimeoutError, EOFError and Broken."""

    def profile(self) -> Profile:
        return self._loading.result()

    def fit(self, request: Request) -> Outcome:
        try:
            if self._is_spent:
                self._launch()
            self.profile()
        except InputError as error:
            return self._lost(Outcome(ending="died", message=str(error)))
        started = time.perf_counter()
        try:
            if request.study:  # it runs altered code, so no later fit may meet what it leaves behind
                return self._lost(self._converse(request, max(STUDY_SECONDS, self._time_limit)))
            outcome = self._once_warm(request)
        except TimeoutError as error:
            return self._lost(out_of_time(error, self._time_limit))
        except EOFError:
            seconds, message = time.perf_counter() - started, f"Its process {self._process.cause_of_death()}."
            return self._lost(Outcome(ending="died", message=message, seconds=seconds))
        except Broken as error:
            return self._lost(
                Outcome(ending="broken", message=str(error), seconds=time.perf_counter() - started)
            )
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
            self._warm: set[tuple[str, bool, str]] = set()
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

    def _once_warm(self, request: Request) -> Outcome:
        """A process may run over on its first fit of a kind, if it then does the same fit in time."""
        kind = request.binary.kernel, request.binary.is_weighted, request.storage
        if kind in self._warm:
            return self._converse(request, self._time_limit)
        started = time.perf_counter()
        try:
            outcome = self._first_fit(request)
            if (seconds := time.perf_counter() - started) > self._time_limit:
                outcome = self._converse(request, self._time_limit)
                self._longest_warm_up = max(self._longest_warm_up, seconds)
        except TimeoutError:  # the wait was in vain, so from now on allow only what it is known to need
            self._allowance = min(self._allowance, 2 * self._longest_warm_up)
            raise
        if outcome.ending == "answered":
            self._warm.add(kind)
        return outcome

    def _first_fit(self, request: Request) -> Outcome:
        """The whole allowance is only for a process that is seen to import or compile."""
        reply = in_background(lambda: self._converse(request, self._time_limit + self._allowance))
        timer = Timer(self._process.pid, self._time_limit + UNEXPLAINED_WARM_UP_SECONDS)
        while not wait([reply], timer.step).done:
            try:
                timer.tick()
            except TimeoutError:
                if not (IMPORTS_OR_COMPILES.search(self._process.stack()) or reply.done()):
                    raise
                timer = Timer(self._process.pid, SECONDS_BETWEEN_LOOKS)
        return reply.result()

    def _lost(self, outcome: Outcome) -> Outcome:
        output = self._process.output()
        self._process.close()
        self._is_spent = True
        return replace(outcome, output=output)
