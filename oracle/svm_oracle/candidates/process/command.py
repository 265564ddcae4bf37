"""A command line that a user gives as one text. No shell runs it."""

import os
import shlex
import shutil
from collections.abc import Sequence

from svm_oracle.candidates.process.child import Process
from svm_oracle.problem.errors import InputError


def words_of(command: str) -> list[str]:
    """With the program's full path first."""
    try:
        words = shlex.split(command, posix=os.name != "nt")
    except ValueError as error:
        raise InputError(f"Cannot read the command {command!r}: {error}. Quote it as in a shell.") from None
    if os.name == "nt":  # there a backslash is no escape, and shlex then keeps the quotes
        words = [word.strip('"') for word in words]
    if not words:
        raise InputError("The command is empty. Give a program and its arguments.")
    program = shutil.which(os.path.expanduser(words[0]))  # noqa: PTH111 (a Path would drop a leading ./)
    if program is None:
        remedy = "Give its path, or put it on PATH."
        if os.path.isfile(words[0]):  # noqa: PTH113
            path = os.path.join(".", os.path.normpath(words[0]))  # noqa: PTH118
            remedy = f"Put its interpreter first, or make it executable and call it as {path}."
        raise InputError(f"There is no program {words[0]!r}. {remedy}")
    return [program, *words[1:]]


def launch(words: Sequence[str]) -> Process:
    try:
        return Process(words)
    except OSError as error:
        raise InputError(f"Cannot run {words[0]}: {error.strerror}. Put its interpreter first.") from None
