"""Writing files so that a reader sees the old content or the new, never a part."""

import json
import os
import secrets
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from svm_oracle.problem.errors import InputError

STANDARD_OUTPUT = "-"
# Redirected to a file, /dev/stdout would lead to that file being replaced.
_PIPED = {Path(STANDARD_OUTPUT), Path("/dev/stdout")}


def check_outputs(outputs: Iterable[Path | None], *, inputs: Iterable[str | Path | None] = ()) -> bool:
    """Refuse, before any work, outputs that would be lost or destroy an input. True if one is "-"."""
    read = {os.path.realpath(path) for path in inputs if path is not None and Path(path).is_file()}
    taken = set(read)
    paths = [path for path in outputs if path is not None]
    for path in paths:
        if (target := os.path.realpath(path)) in taken:
            why = "an input" if target in read else "named twice"
            raise InputError(f"{path} is {why}, and would be overwritten. Give each output its own name.")
        if str(path).startswith("--"):
            raise InputError(
                f"The option before {path} needs a file name. Give one, or - for standard output."
            )
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
        if _is_replaced(path) and not os.access(Path(target).parent, os.W_OK):
            raise InputError(f"Cannot write {path}. Name a file in a writable folder.")
        taken.add(target)
    return not _PIPED.isdisjoint(paths)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 atomically. The path "-" is standard output."""
    if Path(path) in _PIPED:
        sys.stdout.write(text)
        return
    try:
        if _is_replaced(Path(path)):
            _replace(Path(os.path.realpath(path)), text)
        else:
            Path(path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot write {os.fspath(path)}: {error.strerror}. Name a file in a writable folder."
        ) from None


def write_json(path: str | os.PathLike[str], document: Any, *, indent: int | None = 2) -> None:
    """Write strict JSON: NaN and infinity raise ValueError. indent=None is one line, and much quicker."""
    separators = (",", ":") if indent is None else None
    write_text(path, json.dumps(document, indent=indent, separators=separators, allow_nan=False) + "\n")


def _is_replaced(path: Path) -> bool:
    """A pipe or a device is written to instead."""
    return path not in _PIPED and (path.is_file() or not path.exists())


def _replace(target: Path, text: str) -> None:
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
