"""A program in any language that speaks the protocol, as a candidate."""

import time
from dataclasses import dataclass, replace
from itertools import count
from typing import IO

from svm_oracle.candidates.interface import Outcome, Profile, Request, Session
from svm_oracle.candidates.process.child import Process, in_background, launch, words_of
from svm_oracle.candidates.process.supervised import Broken, SupervisedSession
from svm_oracle.problem.declaration import Declaration

GREETING_SECONDS = 20.0
MOST_FALSE_STARTS = 3


@dataclass(frozen=True)
class Program:
    """A command that starts an adapter, such as "Rscript adapter.R"."""

    command: str

    @property
    def name(self) -> str:
        return self.command

    @property
    def arguments(self) -> tuple[str, ...]:
        return ("--command", self.command)

    def start(self, time_limit: float) -> Session:
        return ProgramSession(self.command, time_limit)


class ProgramSession(SupervisedSession):
    """The conversation's module loads NumPy, so it is imported only once the program is starting."""

    def __init__(self, command: str, time_limit: float) -> None:
        self._words, self._serials = words_of(command), count()
        self._false_starts = 0
        self._has_replied = False
        super().__init__(command, time_limit)

    def fit(self, request: Request) -> Outcome:
        """An adapter that has only ever broken the protocol is not restarted for every case."""
        if self._false_starts >= MOST_FALSE_STARTS and not self._has_replied:
            message = f"Not asked, since each of its first {MOST_FALSE_STARTS} replies broke the protocol."
            return Outcome(ending="broken", message=message)
        outcome = super().fit(request)
        self._false_starts += outcome.ending == "broken"
        return outcome

    def _start(self) -> Process:
        return launch(self._words)

    def _greet(self) -> Profile | str:
        from msgspec.structs import asdict

        from svm_oracle.candidates.programs.conversation import parsed, read_line
        from svm_oracle.candidates.programs.messages import Greeting
        from svm_oracle.candidates.python.local import brief

        seconds = max(GREETING_SECONDS, self._time_limit)
        try:
            line = self._process.exchange(lambda _, replies: read_line(replies), seconds)
        except TimeoutError:
            return f"it wrote no greeting in {seconds:g} s. Write one before reading, and flush the output."
        self._greeting = greeting = parsed(line, Greeting)
        try:
            declaration = Declaration(task=(*greeting.tasks, "c-svc")[0], **asdict(greeting.declaration))
        except ValueError as error:
            return str(error)
        return Profile(declaration=declaration, versions={brief(greeting.name): brief(greeting.version)})

    def _converse(self, request: Request, seconds: float) -> Outcome:
        from svm_oracle.candidates.programs import conversation
        from svm_oracle.candidates.programs.messages import Reply

        echo = conversation.echo_for(next(self._serials))
        try:
            question = conversation.request_line(request, self._greeting, echo)
        except NotImplementedError as error:
            return Outcome(ending="unsupported", message=str(error))

        def talk(requests: IO[bytes], replies: IO[bytes]) -> bytes:
            # Both at once: a program that writes without reading would block, and we with it.
            in_background(lambda: (requests.write(question), requests.flush()))
            return conversation.read_line(replies, conversation.room_for_reply(request))

        started = time.perf_counter()
        try:
            line = self._process.exchange(talk, seconds)
        except EOFError:
            if self._process.exit_code() == 0:
                raise Broken("It ended without a reply. Keep answering until the input ends.") from None
            raise
        taken = time.perf_counter() - started
        outcome = conversation.outcome_of(conversation.parsed(line, Reply), request, echo)
        self._has_replied = True
        return replace(outcome, seconds=taken)
