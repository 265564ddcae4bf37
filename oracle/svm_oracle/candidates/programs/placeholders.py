"""A program whose command has a place for each of its settings, as in "svm-train -e {tol}"."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from svm_oracle.candidates.effort import effort_named, efforts_in
from svm_oracle.candidates.interface import Candidate, Outcome, Profile, Request, Session
from svm_oracle.problem.errors import InputError

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class ProgramWithSettings:
    program: Candidate  # its name is its command, from which its type makes another
    settings: Mapping[str, Any]

    @classmethod
    def of(cls, program: Candidate, settings: Mapping[str, Any]) -> "ProgramWithSettings":
        """Only numbers go into a command, so that nothing needs quoting, whatever reads it."""
        names = PLACEHOLDER.findall(program.name)
        for name, value in settings.items():
            if name not in names:
                raise InputError(f"The command has no place for {name}. Write {{{name}}} where it goes.")
            if type(value) not in (int, float):
                raise InputError(f"A program's setting must be a number. Write {name} into its command.")
        usual = {effort.name: effort.value for effort in filter(None, map(effort_named, names))}
        return cls(program, usual | dict(settings))

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.filled({}).arguments

    def filled(self, settings: Mapping[str, Any]) -> Candidate:
        """Other braces are the command's own."""
        values = {**self.settings, **settings}
        command = PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), self.name)
        return type(self.program)(command)  # type: ignore[call-arg]

    def start(self, time_limit: float) -> Session:
        return RestartingSession(self, time_limit)


class RestartingSession:
    """It starts the program again whenever a request changes the command."""

    def __init__(self, candidate: ProgramWithSettings, time_limit: float) -> None:
        self._candidate, self._time_limit = candidate, time_limit
        self._running = candidate.filled({})
        self._session = self._running.start(time_limit)

    def profile(self) -> Profile:
        return replace(self._session.profile(), efforts=efforts_in(self._candidate.settings))

    def fit(self, request: Request) -> Outcome:
        if (wanted := self._candidate.filled(request.settings)) != self._running:
            self._session.close()
            self._running, self._session = wanted, wanted.start(self._time_limit)
        return self._session.fit(replace(request, settings={}))

    def close(self) -> None:
        self._session.close()
