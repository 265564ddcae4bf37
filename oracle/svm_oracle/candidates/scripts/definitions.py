"""A script's or a notebook's definitions, without the code that reads data, trains or plots."""

import __future__

import ast
import builtins
import os
from collections.abc import Collection, Set
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from svm_oracle.candidates.python.modules import new_module
from svm_oracle.candidates.scripts.selection import (
    Definition,
    Import,
    names_read,
    names_set,
    names_to_fit,
    needed_statements,
)
from svm_oracle.candidates.scripts.sources import SourceStatement, read_statements
from svm_oracle.problem.errors import InputError

PYTHON_2_NAMES = {"xrange", "raw_input", "unicode", "basestring"}


class Unavailable:
    """Stands for what could not be imported or defined. Only code that uses it fails, with the cause."""

    def __init__(self, name: str, error: BaseException) -> None:
        self._name, self._error = name, error

    def __repr__(self) -> str:
        return f"{self._name} could not be loaded ({type(self._error).__name__}: {self._error})"

    def _fail(self, *_: Any, **__: Any) -> NoReturn:
        if isinstance(self._error, ImportError):
            raise self._error.with_traceback(None)
        raise ImportError(repr(self))  # any other kind might pass for a refusal that the solver meant

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # code that only inspects the module asks for these
            raise AttributeError(name)
        self._fail()

    __call__ = __getitem__ = __bool__ = __mro_entries__ = _fail


def load_definitions(path: str | os.PathLike[str], *, wanted: Collection[str] = ()) -> ModuleType:
    """The functions and classes of a script or notebook, with the imports and constants that they need.

    `wanted` names further variables to set. docs/loading.md has the rules.
    """
    file = Path(path).resolve()
    statements = read_statements(file)
    return _module_of(file, statements, needed_statements(statements, wanted))


def load_for(file: Path, name: str) -> ModuleType:
    """The definitions, if they hold all that fitting with `name` needs. Otherwise raises InputError."""
    statements = read_statements(file)
    kept = needed_statements(statements, [name])
    module = _module_of(file, statements, kept)
    setters = {each: statement for statement in statements for each in names_set(statement.node)}
    for need in sorted(names_to_fit(kept, name)):
        is_set = need in vars(module) or hasattr(builtins, need)
        # A name that is not set may have been due from an `import *`.
        if isinstance(value := vars(module).get(need if is_set else "*"), Unavailable):
            raise InputError(f"{name} cannot run, since {value!r}. Install or correct what it lacks.")
        if not is_set and need in setters:
            raise InputError(
                f"{name} needs {need}, which only the script code at {setters[need].place} sets. "
                "Make it an argument or a constant."
            )
    return module


def _module_of(file: Path, statements: list[SourceStatement], kept: list[SourceStatement]) -> ModuleType:
    module = new_module(file, statements)
    namespace = vars(module)
    defined: dict[str, Any] = {}
    for statement in kept:
        node = statement.node
        try:
            run_statement(statement, namespace)
        except (Exception, SystemExit) as error:
            lost = _lost_by(node, error, defined.keys(), namespace.keys())
            namespace.update({name: Unavailable(name, error) for name in lost})
        if isinstance(node, Definition):
            defined[node.name] = namespace[node.name]
        # `svm = svm(X, y)`, or a later `from sklearn.svm import SVC`, must not hide the author's own.
        for name in defined:
            if isinstance(node, Import) or not callable(namespace[name]):
                namespace[name] = defined[name]
            defined[name] = namespace[name]
    for name in PYTHON_2_NAMES & set().union(*(names_read(each.node) for each in kept)):
        namespace.setdefault(name, Unavailable(name, NameError("it exists only in Python 2")))
    return module


def run_statement(statement: SourceStatement, namespace: dict[str, Any]) -> None:
    tree = ast.Module([statement.node], [])
    # An annotation is no reason to fail, whatever it names.
    exec(compile(tree, statement.origin, "exec", __future__.annotations.compiler_flag), namespace)


def _lost_by(node: ast.stmt, error: BaseException, defined: Set[str], present: Set[str]) -> Set[str]:
    """The names that a failed statement makes unusable."""
    names = names_set(node)
    if isinstance(node, Definition):  # an earlier version is not the author's solver
        return names
    if isinstance(node, Import):
        return names - present
    # Nor is one without its wrapper. A NameError only shows that this is script code, which lacks its data.
    return set() if isinstance(error, NameError) else names & defined
