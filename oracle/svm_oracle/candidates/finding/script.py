"""How the file's own script code uses its solver. Nothing here runs that code."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from svm_oracle.candidates.finding.code import name_in
from svm_oracle.candidates.finding.names import role_of
from svm_oracle.candidates.python.sources import read_statements

SIZES = {"n_rows": r"len\(\w+\)|\w+\.shape\[0\]", "n_features": r"\w+\.shape\[-?1\]|len\(\w+\[0\]\)"}


class Script:
    def __init__(self, module: ModuleType) -> None:
        self._tree = ast.Module([each.node for each in read_statements(Path(str(module.__file__)))], [])
        self.text = ast.unparse(self._tree)

    def passed(self, callee: str, names: Sequence[str]) -> dict[str, ast.expr]:
        """What its first call passes for each of these arguments."""
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == callee:
                keywords = {each.arg: each.value for each in node.keywords if each.arg}
                return dict(zip(names, node.args, strict=False)) | keywords
        return {}

    def role(self, value: ast.expr) -> str:
        """By its name, or by the size of the data that it holds."""
        texts = [ast.unparse(each) for each in (value, *self._assigned(value))]
        sizes = (role for role, size in SIZES.items() if any(re.fullmatch(size, each) for each in texts))
        return next(sizes, "") or role_of(name_in(value))

    def constant(self, value: ast.expr) -> object:
        """None where it is computed."""
        for each in (value, *self._assigned(value)):
            with suppress(ValueError, TypeError):
                return ast.literal_eval(each)
        return None

    def _assigned(self, value: ast.expr) -> Iterator[ast.expr]:
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Assign) and isinstance(value, ast.Name):
                targets = getattr(node.targets[0], "elts", None)
                for at, target in enumerate(targets or node.targets):
                    if getattr(target, "id", "") == value.id:
                        yield ast.Subscript(node.value, ast.Constant(at)) if targets else node.value
