"""What can be read from a definition without running it."""

import ast
import dis
import inspect
import keyword
import re
import sys
import sysconfig
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

from svm_oracle.candidates.finding.names import suggests
from svm_oracle.candidates.scripts.selection import Definition

LIBRARIES = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))


@dataclass(frozen=True)
class Code:
    """A function or class, with the functions and classes of its module that it uses."""

    definition: Any
    module: ModuleType
    driver: Any = None  # the function that trains a class which only holds the state
    statements: tuple[ast.stmt, ...] = ()  # of a script, in place of a definition

    @cached_property
    def functions(self) -> list[FunctionType]:
        found = functions_of(self.definition) + functions_of(self.driver)
        for name in (each.name for each in self.statements if isinstance(each, Definition)):
            found += functions_of(vars(self.module).get(name))
        for function in found:  # it grows
            used = (function.__globals__.get(name) for name in globals_read(function))
            found += {each: None for one in used for each in functions_of(one) if each not in found}
        return found

    @cached_property
    def globals(self) -> list[str]:
        own = (each for each in self.functions if each.__globals__ is vars(self.module))
        return [*{name: None for function in own for name in globals_read(function)}]

    @cached_property
    def names(self) -> set[str]:
        """Of globals and of attributes."""
        own = {name for each in self.functions for code in _codes(each.__code__) for name in code.co_names}
        return own.union(*(re.findall(r"\w+", ast.unparse(each)) for each in self.statements))

    @cached_property
    def text(self) -> str:
        return "\n".join([*map(source_of, self.functions), *map(ast.unparse, self.statements)])

    def subtracts(self, b: str) -> bool:
        """Whether it only ever writes f as w·x − b. Where it writes no f, the file's other functions tell."""
        others = (source_of(each) for one in vars(self.module).values() for each in functions_of(one))
        signs = _signs_of(b, self.text) or {sign for text in others for sign in _signs_of(b, text)}
        return signs == {ast.Sub}

    def uses(self, other: "Code") -> bool:
        mine, theirs = set(self.functions), set(functions_of(other.definition))
        return self.definition is not other.definition and bool(mine & theirs)


def is_authors(definition: Any) -> bool:
    is_code = inspect.isfunction(definition) or inspect.isclass(definition)
    home = sys.modules.get(str(definition.__module__)) if is_code else None
    return is_code and not (home and str(getattr(home, "__file__", LIBRARIES[0])).startswith(LIBRARIES))


def is_name(text: Any) -> bool:
    """Whether it may stand in source as it is."""
    return isinstance(text, str) and text.isidentifier() and not keyword.iskeyword(text)


def methods_of(owner: type) -> dict[str, FunctionType]:
    members = {
        name: getattr(member, "__func__", member)
        for base in reversed(owner.__mro__)
        if is_authors(base)
        for name, member in vars(base).items()
    }
    return {name: each for name, each in members.items() if inspect.isfunction(each) and is_name(name)}


def functions_of(definition: Any) -> list[FunctionType]:
    if not is_authors(definition):
        return []
    if inspect.isclass(definition):
        return [each for name, each in methods_of(definition).items() if not suggests("plot|visual", name)]
    return [definition]


def source_of(function: Any) -> str:
    try:
        return textwrap.dedent(inspect.getsource(function))
    except (OSError, TypeError):
        return ""


def returned_by(function: Any) -> list[ast.expr] | None:
    """The values of its own return statements. None if its source cannot be read."""

    def returns(node: ast.AST) -> Iterator[ast.expr]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Return) and child.value:
                yield child.value
            elif not isinstance(child, ast.FunctionDef | ast.ClassDef):
                yield from returns(child)

    try:
        [definition] = ast.parse(source_of(function)).body
    except (SyntaxError, ValueError):
        return None
    return list(returns(definition)) if isinstance(definition, ast.FunctionDef) else None


def names_returned(function: Any) -> list[str]:
    """Of each item that its last return statement gives."""
    last = (returned_by(function) or [])[-1:]
    return [name_in(item) for value in last for item in getattr(value, "elts", [value])]


def name_in(value: ast.expr) -> str:
    """The w of `w`, `self.w`, `w[:, 0]`, `w.ravel()` and `float(w)`."""
    match value:
        case ast.Name(id=name) | ast.Attribute(value=ast.Name(id="self"), attr=name):
            return name
        case ast.Subscript(value=inner, slice=ast.Tuple()):
            return name_in(inner)
        case ast.Call(args=[inner]) | ast.Call(func=ast.Attribute(value=inner)) | ast.Attribute(value=inner):
            return name_in(inner)
    return ""


def _signs_of(b: str, source: str) -> set[type]:
    """The operators that join b to a sum of products."""
    try:
        tops = [each for each in ast.parse(source).body if not suggests("kern", getattr(each, "name", ""))]
        pairs = [each for top in tops for each in ast.walk(top) if isinstance(each, ast.BinOp)]
    except SyntaxError:
        return set()

    def is_product(node: ast.expr) -> bool:
        called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        return isinstance(getattr(node, "op", None), ast.MatMult) or called.endswith(("dot", "matmul", "sum"))

    return {type(each.op) for each in pairs if b and name_in(each.right) == b and is_product(each.left)}


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)


def globals_read(function: FunctionType) -> list[str]:
    steps = (step for code in _codes(function.__code__) for step in dis.get_instructions(code))
    return [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
