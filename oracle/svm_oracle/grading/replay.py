"""The command that grades one case again, exactly as it was graded."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from typing import Any

from svm_oracle.candidates.interface import Candidate
from svm_oracle.formats.spelling import option_for
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.settings import words_for


def replay(candidate: Candidate, options: RunOptions, case: str, folders: Sequence[Any] = ()) -> str:
    """A shell command, or a Python call for a candidate that has no name to load it by."""
    if candidate.arguments:
        own = [word for folder in folders for word in ("--cases", os.fspath(folder))]
        return command(candidate, options, ["--case", case, *own])
    own_folders = {"folders": list(map(os.fspath, folders))} if folders else {}
    keywords = {"cases": [case], **own_folders, **_unusual(options)}
    keywords |= {"settings": options.settings} if options.settings else {}
    name = candidate.name if candidate.name.isidentifier() else "candidate"
    return f"svm_oracle.grade({name}, {', '.join(f'{key}={value!r}' for key, value in keywords.items())})"


def command(candidate: Candidate, options: RunOptions, selection: Sequence[str]) -> str:
    pairs = [(option_for(name), str(value)) for name, value in _unusual(options).items()]
    pairs += [("--set", word) for word in words_for(options.settings)]
    words = ["svm-oracle", "grade", *candidate.arguments, *selection, *(w for pair in pairs for w in pair)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _unusual(options: RunOptions) -> dict[str, Any]:
    usual = RunOptions()
    own = {name: getattr(options, name) for name in ("level", "seed", "repeats", "time_limit")}
    changed = {name: value for name, value in own.items() if value != getattr(usual, name)}
    return changed | {name: value for name, value in options.declared.items() if value is not None}
