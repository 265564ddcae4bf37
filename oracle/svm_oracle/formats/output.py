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


def check_outputs(outputs: Iterable[Path | None], *, inputs: Iterable[str | Path | None] = ()) -> bool:
    """Refuse, before any work, outputs that would be lost or destroy an input. True if one is "-"."""
    taken = {Path(path).resolve() for path in inputs if path is not None and Path(path).is_file()}
    paths = [path for path in outputs if path is not None]
    for path in paths:
        if path.resolve() in taken:
            raise InputError(
                f"{path} is named twice, and would be overwritten. Give each output its own name."
            )
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
        taken.add(path.resolve())
    return Path(STANDARD_OUTPUT) in paths


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 atomically. The path "-" is standard output."""
    if os.fspath(path) == STANDARD_OUTPUT:
        sys.stdout.write(text)
        return
    try:
        target = Path(path)
        if target.exists() and not target.is_file():  # a pipe or a device must not be replaced
            target.write_text(text, encoding="utf-8")
        else:
            _replace(target.resolve(), text)
    except OSError as error:
        raise InputError(
            f"Cannot write {os.fspath(path)}: {error.strerror}. Name a file in a writable folder."
        ) from None


def write_json(path: str | os.PathLike[str], document: Any, *, indent: int | None = 2) -> None:
    """Write strict JSON: NaN and infinity raise ValueError. indent=None is one line, and much quicker."""
    separators = (",", ":") if indent is None else None
    write_text(path, json.dumps(document, indent=indent, separators=separators, allow_nan=False) + "\n")


def _replace(target: Path, text: str) -> None:
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
