"""A file as a module, from which its neighbours and its package can be imported."""

import ast
import importlib
import importlib.util
import sys
from importlib.machinery import SourceFileLoader
from itertools import takewhile
from pathlib import Path
from types import ModuleType

from svm_oracle.candidates.scripts.sources import SourceStatement


def new_module(file: Path, statements: list[SourceStatement]) -> ModuleType:
    """It is empty. Its name is never one that the file's package may import."""
    package, uses_package = _enter(file, statements)
    name = ".".join([*package, file.stem.replace(".", "_")])
    name = f"{name}_candidate" if uses_package or name in sys.modules else name
    spec = importlib.util.spec_from_file_location(name, file, loader=SourceFileLoader(name, str(file)))
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    return module


def import_file(file: Path, statements: list[SourceStatement]) -> ModuleType:
    """Runs all of it."""
    package, uses_package = _enter(file, statements)
    if uses_package:  # then `__init__.py` comes first, as in any import, and may import the file itself
        importlib.import_module(".".join(package))
        imported = sys.modules.get(".".join(package if file.stem == "__init__" else [*package, file.stem]))
        if imported and imported.__file__ == str(file):
            return imported
    module = new_module(file, statements)
    SourceFileLoader(module.__name__, str(file)).exec_module(module)
    return module


def _enter(file: Path, statements: list[SourceStatement]) -> tuple[list[str], bool]:
    """Extends sys.path. Gives the packages around the file, and whether the file imports from them."""
    nodes = [node for each in statements for node in ast.walk(each.node)]
    froms = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imported += [node.module or "" for node in froms]
    dots = max((node.level for node in froms), default=0)
    marked = [*takewhile(lambda folder: (folder / "__init__.py").is_file(), file.parents)]
    depth = min(max(len(marked), dots), len(file.parents) - 1)
    package = [folder.name for folder in reversed(file.parents[:depth])]
    uses_package = bool(package) and (dots > 0 or any(_is_in(package[0], name, file) for name in imported))
    # Its neighbours come first, as when it runs as a script. But svm/svm.py must not hide the package svm.
    folder, root = str(file.parent), str(file.parents[depth])
    first, last = ([root, folder], []) if uses_package else ([folder], [root])
    if uses_package and not marked and file.with_stem(package[0]).is_file():
        first = [root]  # a module anywhere on the path wins over a package that has no `__init__.py`
    sys.path[:] = dict.fromkeys([*first, *sys.path, *last, str(Path.cwd())])
    return package, uses_package


def _is_in(package: str, module: str, file: Path) -> bool:
    is_neighbour = module != file.stem and (file.parent / f"{module}.py").is_file()
    return module.partition(".")[0] == package and not is_neighbour
