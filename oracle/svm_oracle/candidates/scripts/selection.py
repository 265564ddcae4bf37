"""Which top-level statements the definitions of a script need. Nothing here runs any of them."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from copy import copy
from dataclasses import replace

from svm_oracle.candidates.scripts.sources import SourceStatement

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
AssigningNode = ast.Assign | ast.AnnAssign | ast.AugAssign

# Calls are told apart by the words of their names. docs/loading.md lists them.
WORK = re.compile(
    r"(^|[._])(read|load|fetch|download|url|save|genfromtxt|fromfile|parse_"
    r"|(open|input|fit|train|solve|solvers|minimize|plt|plot|show|print|sleep|exit)($|[._]))"
)
SETUP = re.compile(
    r"(^|[._])(set|seed|update|append|insert|extend|register|filterwarnings|simplefilter)[^.]*$"
)
FITTING = {"__init__", "__call__", "fit", "train", "predict", "decision_function"}
ALWAYS_NEEDED = {"*", "sys", "os", "warnings"}  # for `import *`, sys.path, os.environ and filters


def needed_statements(
    statements: list[SourceStatement], wanted: Collection[str] = ()
) -> list[SourceStatement]:
    """In their order: the definitions, and what sets a name that they read, or that is wanted."""
    outside, guarded = _split_at_main_guard(statements)
    # A method counts as the author's own function too, since the type of `model` is unknown.
    nodes = [node for each in statements for node in ast.walk(each.node) if isinstance(node, Definition)]
    own = {node.name: node for node in nodes}
    harmless = [
        replace(each, node=node) for each in outside + guarded for node in _without_work(each.node, own)
    ]
    names = {*wanted, *ALWAYS_NEEDED}
    names.update(*(names_set(node) for each in outside for node in _parts(each.node) if _is_offered(node)))
    needed = _closure(harmless, names, names_read)
    if needed & {"globals", "eval"}:  # these may read any name
        return harmless
    return [each for each in harmless if names_set(each.node) & needed]


def names_to_fit(statements: list[SourceStatement], name: str) -> set[str]:
    """The global names that fitting with this function or class reads, directly or through others."""
    return _closure(statements, {name}, _read_in_fitting)


def _closure(
    statements: list[SourceStatement], names: set[str], read: Callable[[ast.AST], set[str]]
) -> set[str]:
    waiting, names = set(statements), set(names)
    while found := {each for each in waiting if names_set(each.node) & names}:
        waiting -= found
        names.update(*(read(each.node) for each in found))
    return names


def _read_in_fitting(node: ast.AST) -> set[str]:
    """Of a class, only the methods that fitting and predicting lead to count."""
    if not isinstance(node, ast.ClassDef):
        return names_read(node)
    methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
    parts: list[ast.AST] = [*node.bases, *(methods.pop(name) for name in FITTING & methods.keys())]
    for part in parts:  # which grows meanwhile
        called = {each.attr for each in ast.walk(part) if isinstance(each, ast.Attribute)}
        parts.extend(methods.pop(name) for name in called & methods.keys())
    return set().union(*map(names_read, parts))


def names_set(statement: ast.AST) -> set[str]:
    """Those that it binds, or whose object it changes."""
    names: set[str] = set()
    for node in _parts(statement):
        if isinstance(node, Definition):
            names.add(node.name)
        elif isinstance(node, Import):
            names.update((alias.asname or alias.name).partition(".")[0] for alias in node.names)
        elif isinstance(node, AssigningNode):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                names.update(each.id for each in ast.walk(target) if isinstance(each, ast.Name))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names.add(dotted(node.value.func).partition(".")[0])
    return names


def names_read(node: ast.AST) -> set[str]:
    """The global ones: a function's own arguments and variables are not among them."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
        variables = set().union(*(names_read(each.target) for each in node.generators))
        return set().union(*map(names_read, ast.iter_child_nodes(node))) - variables
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        return set().union(*map(names_read, ast.iter_child_nodes(node)))
    body = node.body if isinstance(node.body, list) else [node.body]
    inside = [each for part in body for each in ast.walk(part)]
    local = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    local |= {each.id for each in inside if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    local -= {name for each in inside if isinstance(each, ast.Global) for name in each.names}
    return set().union(
        *(names_read(part) - (local if part in body else set()) for part in ast.iter_child_nodes(node))
    )


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """The statement, or those in its branches."""
    if isinstance(node, ast.If | ast.Try | ast.ExceptHandler):
        for child in ast.iter_child_nodes(node):
            yield from _parts(child)
    else:
        yield node


def _split_at_main_guard(
    statements: list[SourceStatement],
) -> tuple[list[SourceStatement], list[SourceStatement]]:
    """What stands under the guard supplies only the names that nothing outside it sets."""
    outside, guarded = [], []
    for each in statements:
        if isinstance(each.node, ast.If) and ast.unparse(each.node.test) == "__name__ == '__main__'":
            guarded += [replace(each, node=node) for node in each.node.body]
            outside += [replace(each, node=node) for node in each.node.orelse]
        else:
            outside.append(each)
    taken = set[str]().union(*(names_set(each.node) for each in outside))
    return outside, [each for each in guarded if not names_set(each.node) & taken]


def _without_work(node: ast.stmt, own: Mapping[str, ast.AST]) -> list[ast.stmt]:
    def block(body: list[ast.stmt]) -> list[ast.stmt]:
        kept = [part for each in body for part in _without_work(each, own)]
        return kept or [ast.copy_location(ast.Pass(), each) for each in body[:1]]

    if isinstance(node, ast.If | ast.Try):
        if isinstance(node, ast.If) and _does_work(node.test, own):
            return []
        node = copy(node)
        node.body, node.orelse = block(node.body), block(node.orelse)
        if isinstance(node, ast.Try):
            node.finalbody, node.handlers = block(node.finalbody), [*map(copy, node.handlers)]
            for handler in node.handlers:
                handler.body = block(handler.body)
        return [node]
    if isinstance(node, ast.Import):  # one that is missing must not take the others with it
        return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [
            ast.copy_location(ast.ImportFrom(node.module, [each], node.level), node) for each in node.names
        ]
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    is_setup = is_call and SETUP.search(dotted(node.value.func))  # type: ignore[attr-defined]
    is_harmless = (is_setup or isinstance(node, AssigningNode)) and not _does_work(node, own)
    return [node] if is_harmless or isinstance(node, Definition) else []


def _does_work(node: ast.AST, own: Mapping[str, ast.AST]) -> bool:
    """Whether running it reaches a loop, or a call that reads, trains or plots."""
    if isinstance(node, ast.For | ast.While):
        return True
    if isinstance(node, ast.Lambda | Definition):  # these run only when they are called
        return False
    if isinstance(node, ast.Call):
        name = dotted(node.func)
        last = name.rpartition(".")[2]
        others = {key: value for key, value in own.items() if key != last}
        if WORK.search(name) or any(_does_work(each, others) for each in _run_by_calling(own.get(last))):
            return True
    return any(_does_work(child, own) for child in ast.iter_child_nodes(node))


def _run_by_calling(node: ast.AST | None) -> list[ast.stmt]:
    if isinstance(node, ast.ClassDef):
        node = next((each for each in node.body if getattr(each, "name", "") == "__init__"), None)
    return node.body if isinstance(node, ast.FunctionDef) else []


def _is_offered(node: ast.AST) -> bool:
    """Definitions, plain constants and imported kernels are loaded whether or not anything reads them."""
    if isinstance(node, ast.ImportFrom):
        return "kernel" in ast.unparse(node).lower()
    value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
    is_plain = value is not None and (isinstance(value, ast.Lambda) or not names_read(value))
    return is_plain or isinstance(node, Definition)


def dotted(node: ast.expr) -> str:
    """`a.b.c` for `a.b(x)[0].c`."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    if isinstance(node, ast.Call | ast.Subscript):
        return dotted(node.func if isinstance(node, ast.Call) else node.value)
    return node.id if isinstance(node, ast.Name) else ""
