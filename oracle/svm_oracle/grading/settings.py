"""A solver's own settings, such as tol: reading, spelling and checking them. Importable without NumPy."""

import ast
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from svm_oracle.candidates.interface import Outcome, Profile, Request
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import KERNEL_PARAMETERS
from svm_oracle.problem.tasks import TASKS

SettingValue = bool | int | float | str | None  # what a file of results and a command line can both hold
WORDS = {"true": True, "false": False, "none": None}


def parsed(words: Iterable[str]) -> dict[str, SettingValue]:
    """From NAME=VALUE. The last value of a name counts."""
    settings = {}
    for word in words:
        name, _, value = (part.strip() for part in word.partition("="))
        if not (name and value):
            raise InputError(f"--set takes NAME=VALUE, as in --set tol=1e-6, and not {word!r}.")
        settings[name] = _value_of(value)
    return checked(settings)


def words_for(settings: Mapping[str, SettingValue]) -> list[str]:
    """What `parsed` reads as these settings. Text is quoted only where it would be read as something else."""
    return [
        f"{name}={value if value and _value_of(str(value).strip()) == value else repr(value)}"
        for name, value in settings.items()
    ]


def checked(settings: Mapping[str, Any]) -> dict[str, SettingValue]:
    """In order of name, and with Python's own numbers in place of NumPy's."""
    if not isinstance(settings, Mapping):
        raise InputError(f"settings must be a dict, such as {{'tol': 1e-6}}, not {settings!r}.")
    for name in settings:
        if not (isinstance(name, str) and name.isidentifier()):
            raise InputError(f"{name!r} cannot be a setting. Give the name of one of the solver's keywords.")
    return {name: _plain(name, settings[name]) for name in sorted(settings)}


def settable(profile: Profile, declaration: Declaration, wanted: Iterable[str]) -> list[str]:
    """The keywords that it names, and with **kwargs the wanted ones, less those that each case fills."""
    if (calling := profile.calling) is None:
        return []
    names = list(dict.fromkeys([*calling.settings, *(wanted if calling.takes_any else ())]))
    names = names[2 if calling.kind == "function" else 0 :]
    stated = {calling.parameter, "task", "sample_weight", "class_weight", *TASKS[declaration.task].parameters}
    if "kernel" in calling.settings or calling.settings.get("gamma"):
        stated |= {"kernel", *KERNEL_PARAMETERS}
    return [name for name in names if name not in stated]


def passing_on(
    settings: Mapping[str, SettingValue], fit: Callable[[Request], Outcome]
) -> Callable[[Request], Outcome]:
    """A request's own settings, as of an experiment, come first."""
    return lambda request: fit(replace(request, settings={**settings, **request.settings}))


def _value_of(text: str) -> Any:
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    for read in (int, float, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return read(text)
    return text


def _plain(name: str, value: Any) -> SettingValue:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    raise InputError(
        f"The setting {name} must be a finite number, text, True, False or None, not {value!r}. "
        "Give any other value in a function that wraps the solver."
    )
