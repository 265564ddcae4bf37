"""What was handed in. A submission carries its files, since whoever grades it may not share our disk."""

import os
import re
import sys
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from svm_oracle.candidates.python.candidate import as_candidate
from svm_oracle.problem.errors import InputError

CODE = {".py", ".ipynb"}
LARGEST_FILE = 20_000_000  # bytes. A larger file in a folder is data, and is left behind unless it is code
MOST_TRIED = 8  # files of one folder
LITTER = {"__pycache__", "__MACOSX", "node_modules", "Thumbs.db", "desktop.ini"}

_working_folder = threading.Lock()  # a process has one, whatever threads a cluster runs in it


@dataclass(frozen=True)
class Submission:
    name: str
    candidates: tuple[Any, ...] = ()  # the first that loads is graded; files are named from `home`
    home: Path = Path()
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    objection: str = ""  # why there is no candidate


def submissions_of(given: Any, outputs: Collection[Path] = ()) -> list[Submission]:
    """Each entry of a folder, each item of a list, or each value of a dict by name."""
    if isinstance(given, str | os.PathLike):
        found = [replace(_submission(entry), name=entry.name) for entry in _entries(Path(given), outputs)]
    elif isinstance(given, Mapping):
        found = [replace(_submission(each), name=str(name)) for name, each in given.items()]
    elif isinstance(given, Iterable):
        found = list(map(_submission, given))
    else:
        raise InputError(f"Give a folder, a list of candidates or a dict, not a {type(given).__name__}.")
    if not found:
        raise InputError("There is no submission. Give a file, a notebook or a sub-folder for each.")
    return found


@contextmanager
def unpacked(submission: Submission) -> Iterator[str]:
    """Work in a copy of its files, which is then removed. Gives the path of that folder."""
    with _working_folder, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "submission").resolve()
        for name, content in submission.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        # With "" on the path, as in a notebook, we would import a submission's csv.py ourselves.
        path, sys.path = sys.path, [str(Path(each).absolute()) for each in sys.path]
        try:
            with chdir(folder if submission.files else "."):
                yield str(folder)
        finally:
            sys.path = path


def _entries(folder: Path, outputs: Collection[Path]) -> list[Path]:
    """The reports of an earlier run are no submissions."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Give one, or a list of candidates.")
    reports = {path.resolve() for path in outputs if path.suffix not in CODE}
    entries = [each for each in folder.iterdir() if not _is_litter(each) and each.resolve() not in reports]
    return sorted(entries, key=lambda entry: (entry.name.casefold(), entry.name))


def _submission(given: Any) -> Submission:
    if not isinstance(given, str | os.PathLike):
        return Submission(as_candidate(given).name, (given,))
    name = os.fspath(given)
    is_path = os.path.lexists(name) or Path(name).suffix in CODE
    file, attribute = (name, "") if is_path else name.rpartition(":")[::2]
    path = Path(file)
    try:
        if file and path.is_dir() and not attribute:
            return _of_folder(name, path)
        if path.suffix in CODE:
            candidate = f"{path.name}:{attribute}".removesuffix(":")
            return Submission(name, (candidate,), path.parent, {path.name: path.read_bytes()})
    except OSError as error:
        return Submission(name, objection=f"Cannot read {error.filename}: {error.strerror}.")
    if is_path:
        return Submission(name, objection="It is no .py file, notebook or folder. Unpack or rename it.")
    return Submission(name, (name,))  # a built-in name, or one in a module


def _of_folder(name: str, folder: Path) -> Submission:
    files = {path.relative_to(folder): path.read_bytes() for path in _files_in(folder)}
    code = sorted((path for path in files if path.suffix in CODE), key=_likeliest_first)[:MOST_TRIED]
    return Submission(
        name,
        tuple(path.as_posix() for path in code),
        folder,
        {path.as_posix(): content for path, content in files.items()},
        objection="" if code else "It holds no .py file or notebook.",
    )


def _files_in(folder: Path) -> Iterator[Path]:
    """No link is followed: it may lead to another student's work, or in a circle."""
    for path in folder.iterdir():
        if _is_litter(path) or path.is_symlink():
            continue
        if path.is_dir():
            yield from _files_in(path)
        elif path.is_file() and (path.suffix in CODE or path.stat().st_size <= LARGEST_FILE):
            yield path


def _is_litter(path: Path) -> bool:
    is_environment = os.path.exists(path / "pyvenv.cfg")  # noqa: PTH110 (never raises)
    return path.name.startswith(".") or path.name in LITTER or is_environment


def _likeliest_first(path: Path) -> tuple[bool, int, int, Path]:
    """By name alone: to take the file that scores best would reward handing in many."""
    return not re.search("(?i)sv[mcr]|smo", path.stem), len(path.parts), len(path.name), path
