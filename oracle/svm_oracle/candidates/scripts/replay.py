"""Running a script's own way from data to a model, on other data."""

import ast
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from svm_oracle.candidates.scripts.definitions import run_statement
from svm_oracle.candidates.scripts.selection import Import
from svm_oracle.candidates.scripts.slicing import ScriptSteps
from svm_oracle.candidates.scripts.sources import SourceStatement, read_statements
from svm_oracle.problem.errors import InputError

# Python's audit events, by how their names start.
FORBIDDEN = (
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "os.link", "os.symlink", "os.chmod"),
    *("os.system", "os.exec", "os.spawn", "os.posix_spawn", "subprocess.", "shutil.", "socket.", "urllib."),
)
_is_confined = ContextVar("is_confined", default=False)


def replay(script: ModuleType, wanted: Sequence[str], training: int = 1, /, **given: Any) -> dict[str, Any]:
    """The wanted variables after the script's first training, or a later one, with the given ones replaced.

    Only the statements that they depend on are run. docs/loading.md has the rules.
    """
    variables = vars(script)
    variables.update(deepcopy(given))
    for statement, overwritten in _plan(script, tuple(wanted), training, frozenset(given)):
        # Libraries keep caches as they load, and one that is missing may serve only to plot.
        with suppress(ImportError) if _imports_a_library(statement.node, script) else _confined():
            run_statement(statement, variables)
        variables.update({name: deepcopy(given[name]) for name in overwritten})
    return {name: variables[name] for name in wanted}


@cache
def _plan(
    script: ModuleType, wanted: tuple[str, ...], training: int, given: frozenset[str]
) -> list[tuple[SourceStatement, set[str]]]:
    """Each statement to run, with the given names to set again after it."""
    steps = steps_of(script)
    starts = trainings_of(steps, wanted)
    if not 0 < training <= len(starts):
        raise InputError(f"{script.__file__} has no training {training} that sets {', '.join(wanted)}.")
    start = starts[training - 1]
    kept, _ = steps.needed(start, wanted, given)
    return [(each, steps.changes(each.node) & given if at < start else set()) for at, each in kept.items()]


@cache
def steps_of(script: ModuleType) -> ScriptSteps:
    return ScriptSteps(read_statements(Path(str(script.__file__))))


def trainings_of(steps: ScriptSteps, wanted: Sequence[str]) -> list[int]:
    """Those from which all that is wanted follows."""
    return [at for at in steps.trainings() if {*wanted} <= steps.results(at, wanted).keys()]


def _imports_a_library(node: ast.stmt, script: ModuleType) -> bool:
    if not isinstance(node, Import) or (isinstance(node, ast.ImportFrom) and node.level):
        return False
    modules = [node.module or ""] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
    neighbours = {each.stem for each in Path(str(script.__file__)).parent.iterdir()}
    return not any(each.partition(".")[0] in neighbours for each in modules)


@contextmanager
def _confined() -> Iterator[None]:
    _watch()
    token = _is_confined.set(True)
    try:
        yield
    finally:
        _is_confined.reset(token)


@cache
def _watch() -> None:
    """For what the names of a script's calls did not give away."""

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if _is_confined.get():
            writes = (
                event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and arguments[0] != os.devnull
            )
            if writes or event.startswith(FORBIDDEN):
                raise PermissionError(f"a replayed script may not change files or use the network ({event})")

    sys.addaudithook(refuse)
