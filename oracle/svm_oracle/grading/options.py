"""How to grade. Importable without NumPy."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from svm_oracle.candidates.interface import Profile
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.settings import SettingValue, checked, settable
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError

MOST_JOBS = max(16, 2 * (os.cpu_count() or 1))
MOST_REPEATS = 1000


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    level: Level = "standard"
    seed: int = 0
    time_limit: float = 10.0
    jobs: int = 1
    repeats: int = 1
    declared: Mapping[str, Any] = field(default_factory=dict)  # overrides the candidate's own declaration
    settings: Mapping[str, SettingValue] = field(default_factory=dict)  # the solver's own, such as tol

    def __post_init__(self) -> None:
        if self.level not in TOLERANCES:
            raise InputError(f"level must be one of {', '.join(TOLERANCES)}, not {self.level!r}.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"seed must be a whole number, 0 or more, not {self.seed!r}.")
        if not isinstance(self.time_limit, Real) or not 0 < self.time_limit < math.inf:
            raise InputError(f"The time limit must be a positive number of seconds, not {self.time_limit!r}.")
        if self.jobs not in range(1, MOST_JOBS + 1):
            raise InputError(f"jobs must be a whole number from 1 to {MOST_JOBS}, not {self.jobs!r}.")
        if not isinstance(self.repeats, Integral) or not 1 <= int(self.repeats) <= MOST_REPEATS:
            raise InputError(
                f"repeats must be a whole number from 1 to {MOST_REPEATS}, not {self.repeats!r}."
            )
        require_known(self.declared, [each.name for each in fields(Declaration)], "setting")
        Declaration(**self.declared)
        object.__setattr__(self, "settings", checked(self.settings))

    def declaration_for(self, name: str, profile: Profile) -> Declaration:
        """What the candidate is held to. Raises InputError if it cannot be called with these options."""
        declaration = replace(profile.declaration, **self.declared)
        if not profile.takes_C and declaration.needs_C:
            raise InputError(
                f"{name} takes no C. Wrap it in a function fit(X, y, C) that returns (w, b). "
                "If it takes a λ instead, pass that on, and declare it with --parameter 1/nC. If it has no "
                "such setting, declare --form hard-margin or max-r."
            )
        known = settable(profile, declaration, self.settings)
        for setting in (each for each in self.settings if each not in known):
            if profile.calling is None:
                raise InputError(f"A program takes its settings in its command. Give {setting} there.")
            if setting in profile.calling.settings:
                raise InputError(f"Each case states {setting}, so it cannot be set. Leave it out.")
            remedy = _hint(setting, known) if known else "Give it a keyword of that name, or leave it out."
            raise InputError(f"{name} takes no setting {setting!r}. {remedy}")
        return declaration


def require_known(given: Mapping[str, Any], known: list[str], noun: str) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"There is no {noun} {name!r}. {_hint(name, known)}")


def _hint(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(known)}."
