"""How the file's own script code uses its solver. Nothing here runs that code."""

import ast
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from svm_oracle.candidates.finding.code import name_in
from svm_oracle.candidates.finding.names import role_of
from svm_oracle.candidates.scripts.selection import Definition
from svm_oracle.candidates.scripts.sources import SourceStatement

SIZES = {"n_rows": r"len\(\w+\)|\w+\.shape\[0\]", "n_features": r"\w+\.shape\[-?1\]|len\(\w+\[0\]\)"}


class Script:
    def __init__(self, statements: list[SourceStatement]) -> None:
        self._statements = [each.node for each in statements]
        self._tree = ast.Module(self._statements, [])
        self.text = ast.unparse(self._tree)

    def passed(self, callee: str, names: Sequence[str]) -> dict[str, ast.expr]:
        """What its first call passes for each of these arguments."""
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == callee:
                keywords = {each.arg: each.value for each in node.keywords if each.arg}
                return dict(zip(names, node.args, strict=False)) | keywords
        return {}

    def first_call(self, callee: str) -> float:
        """The first top-level statement that calls it, outside any definition."""
        texts = ("" if isinstance(each, Definition) else ast.unparse(each) for each in self._statements)
        return next(
            (at for at, text in enumerate(texts) if re.search(rf"\b{re.escape(callee)}\(", text)), math.inf
        )

    def role(self, value: ast.expr) -> str:
        """By its name, or by the size of the data that it holds."""
        texts = [ast.unparse(each) for each in (value, *self.assigned(getattr(value, "id", "")))]
        sizes = (role for role, size in SIZES.items() if any(re.fullmatch(size, each) for each in texts))
        return next(sizes, "") or role_of(name_in(value))

    def constant(self, value: ast.expr) -> object:
        """None where it is computed."""
        for each in (value, *self.assigned(getattr(value, "id", ""))):
            with suppress(ValueError, TypeError):
                return ast.literal_eval(each)
        return None

    def assigned(self, name: str) -> list[ast.expr]:
        """In order, at the top level if it is set there."""
        return self._assigned(name, self._statements) or self._assigned(name, ast.walk(self._tree))

    def _assigned(self, name: str, nodes: Iterable[ast.AST]) -> list[ast.expr]:
        found = []
        for node in (each for each in nodes if isinstance(each, ast.Assign)):
            targets, values = (getattr(each, "elts", None) for each in (node.targets[0], node.value))
            for at, target in enumerate(targets or node.targets):
                if getattr(target, "id", None) == name:
                    item = (
                        values[at]
                        if values and at < len(values)
                        else ast.Subscript(node.value, ast.Constant(at))
                    )
                    found.append(item if targets else node.value)
        return found
