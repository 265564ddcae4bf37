"""From a candidate's name to the object: a built-in name, `file:name` or `module:name`."""

import importlib
import sys
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from typing import Any

from svm_oracle.candidates.python.modules import import_file
from svm_oracle.candidates.scripts.definitions import load_for
from svm_oracle.candidates.scripts.sources import is_notebook, read_statements
from svm_oracle.problem.errors import InputError

# Each is loaded in the worker only, so listing them costs nothing.
BUILT_IN = {
    "sklearn-svc": "sklearn.svm:SVC",
    "sklearn-linearsvc": "sklearn.svm:LinearSVC",
    "sklearn-nusvc": "sklearn.svm:NuSVC",
    "sklearn-svr": "sklearn.svm:SVR",
    "sklearn-nusvr": "sklearn.svm:NuSVR",
    "sklearn-linearsvr": "sklearn.svm:LinearSVR",
    "sklearn-oneclass": "sklearn.svm:OneClassSVM",
    "sklearn-sgd": "sklearn.linear_model:SGDClassifier",
    "libsvm": "svm_oracle.candidates.libraries.libsvm:fit",
    "liblinear": "svm_oracle.candidates.libraries.liblinear:fit",
    "opencv": "svm_oracle.candidates.libraries.opencv:fit",
}

SUFFIXES = (".py", ".ipynb")

_being_loaded: set[str] = set()


def locate(name: str) -> tuple[str, str]:
    """The file or module, and the name inside it. Runs none of the candidate's code."""
    if name in _being_loaded:  # each worker would start another
        raise InputError('It grades itself when it is imported. Do that under `if __name__ == "__main__":`.')
    home, _, attribute = BUILT_IN.get(name, name).rpartition(":")
    if _is_file(name) and not home and not Path(name).is_file():
        raise InputError(f"There is no file {name}. Give its path from {Path.cwd()}.")
    is_name = all(part.isidentifier() for part in attribute.split(".")) and not attribute.endswith(SUFFIXES)
    if not (home and is_name) or home.endswith(":"):
        raise InputError(
            f"There is no candidate {name!r}. {_hint(name)}Give file.py:name, module:name or one of "
            f"{', '.join(BUILT_IN)}."
        )
    if _is_file(home) and not Path(home).is_file():
        raise InputError(f"There is no file {home}. Give its path from {Path.cwd()}.")
    return home, attribute


def _is_file(home: str) -> bool:
    return home.lower().endswith(SUFFIXES)


def _hint(name: str) -> str:
    parts = sorted(filter(None, name.split(":")), key=lambda part: not part.endswith(SUFFIXES))
    if parts and parts[0].endswith(SUFFIXES):
        return f"Did you mean {parts[0]}:{[*parts, 'fit'][1]}? "
    if Path(name).is_file():
        return "A program in another language is graded with --command. "
    close = [each for each in BUILT_IN if each.startswith(name)] or get_close_matches(name, BUILT_IN, n=1)
    return f"Did you mean {close[0]}? " if close else ""


def load(name: str) -> Any:
    home, attribute = locate(name)
    _being_loaded.add(name)
    try:
        found: Any = _load_file(Path(home).resolve(), attribute) if _is_file(home) else _import(home)
    finally:
        _being_loaded.remove(name)
    for part in attribute.split("."):
        if not hasattr(found, part):
            close = get_close_matches(part, dir(found), n=1)
            hint = f"Did you mean {close[0]}?" if close else "Name a function or an estimator in it."
            raise InputError(f"{home} defines no {attribute}. {hint}")
        found = getattr(found, part)
    return found


def _import(module: str) -> ModuleType:
    sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):  # it is there, and lacks something itself
            raise
        raise InputError(
            f"there is no module {module}. Install it beside svm-oracle, or give its file as file.py:name."
        ) from None


def _load_file(file: Path, attribute: str) -> ModuleType:
    """A script is imported. If its other code fails, as for want of data, its definitions may be enough."""
    name = attribute.partition(".")[0]
    if is_notebook(file):
        return load_for(file, name)
    try:
        return import_file(file, read_statements(file))
    except InputError:
        raise
    except (Exception, SystemExit):
        with suppress(InputError):
            if hasattr(module := load_for(file, name), name):
                return module
        raise
