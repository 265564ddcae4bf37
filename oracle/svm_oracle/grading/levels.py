"""How small an error must be."""

from typing import Literal

from svm_oracle.problem.errors import InputError

Level = Literal["loose", "standard", "strict", "precise"]
TOLERANCES: dict[Level, float] = {"loose": 1e-1, "standard": 1e-2, "strict": 1e-5, "precise": 1e-10}


def tolerance_of(level: Level) -> float:
    if level not in TOLERANCES:
        raise InputError(f"level must be one of {', '.join(TOLERANCES)}, not {level!r}.")
    return TOLERANCES[level]
