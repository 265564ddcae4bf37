"""A script's or a notebook's definitions, without the code that reads data, trains or plots."""

import __future__

import ast
import importlib.util
import os
import sys
from collections.abc import Collection
from importlib.machinery import SourceFileLoader
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from svm_oracle.candidates.python.selection import Definition, Import, names_set, needed_statements
from svm_oracle.candidates.python.sources import Statement, read_statements


class Unavailable:
    """Stands for what could not be imported or defined. Only code that uses it fails, with the cause."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def _fail(self, *_: Any, **__: Any) -> NoReturn:
        raise self._error.with_traceback(None)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # code that only inspects the module asks for these
            raise AttributeError(name)
        self._fail()

    __call__ = __getitem__ = __mro_entries__ = _fail


def load_definitions(path: str | os.PathLike[str], *, wanted: Collection[str] = ()) -> ModuleType:
    """The functions and classes of a script or notebook, with the imports and constants that they need.

    `wanted` names further variables to set. docs/loading.md has the rules.
    """
    file = Path(path).resolve()
    statements = needed_statements(read_statements(file), wanted)
    module = new_module(file)
    namespace = vars(module)
    defined: dict[str, Any] = {}
    for statement in statements:
        node, names = statement.node, names_set(statement.node)
        try:
            _run(statement, namespace)
        except (Exception, SystemExit) as error:
            if isinstance(node, Definition | Import):
                namespace.update(dict.fromkeys(names - {"*", *namespace}, Unavailable(error)))
        if isinstance(node, Definition):
            defined[node.name] = namespace[node.name]
        # `svm = svm(X, y)`, or a later `from sklearn.svm import SVC`, must not hide the author's own.
        for name in defined:
            if isinstance(node, Import) or not callable(namespace[name]):
                namespace[name] = defined[name]
            defined[name] = namespace[name]
    return module


def _run(statement: Statement, namespace: dict[str, Any]) -> None:
    tree = ast.Module([statement.node], [])
    # An annotation is no reason to fail, whatever it names.
    exec(compile(tree, statement.origin, "exec", __future__.annotations.compiler_flag), namespace)


def new_module(file: Path) -> ModuleType:
    """An empty module for the file, from which its neighbours and its package can be imported."""
    name = _enter_package(file)
    name = f"{name}_candidate" if name in sys.modules else name
    spec = importlib.util.spec_from_file_location(name, file, loader=SourceFileLoader(name, str(file)))
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    return module


def _enter_package(file: Path) -> str:
    """The file's full name, which relative imports need."""
    around = takewhile(lambda folder: (folder / "__init__.py").is_file(), file.parents)
    package = [folder.name for folder in around]
    sys.path.insert(0, str(file.parent))  # its neighbours, as when it runs as a script
    sys.path.append(str(file.parents[len(package)]))
    sys.path.append(str(Path.cwd()))
    return ".".join([*reversed(package), file.stem.replace(".", "_")])
