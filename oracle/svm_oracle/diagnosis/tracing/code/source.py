"""The statements of a candidate's own files, and the variables that each reads and writes."""

import ast
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from svm_oracle.candidates.scripts.sources import read_statements
from svm_oracle.problem.errors import InputError

Variable = tuple["Site | None", str]  # the function that owns it, and its name. An attribute is `.name`
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
LOOPS = (ast.For, ast.While)
CELL = ", cell "
LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    *site.getsitepackages([sys.prefix, sys.base_prefix]),
    site.getusersitepackages(),
    str(Path(__file__).parents[3]),
    "<",
)


@dataclass(frozen=True, eq=False)
class Site:
    """A statement inside a function, a function's heading, or a number that is given a name at the top."""

    node: ast.stmt
    file: str
    function: "Site | None"  # the one that it stands in
    classes: tuple[str, ...] = ()  # around a function that stands in no other

    @property
    def outermost(self) -> "Site":
        return self.function.outermost if self.function else self

    @property
    def name(self) -> str:
        """Of a function."""
        return self.node.name if isinstance(self.node, ast.FunctionDef) else ""

    @property
    def shown_file(self) -> str:
        """From the working directory, if it is in there."""
        path = Path(self.file)
        return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else self.file

    @property
    def place(self) -> str:
        return self.place_of(self.node)

    def place_of(self, node: ast.stmt | ast.expr) -> str:
        _, is_cell, cell = self.file.rpartition(CELL)
        return f"line {node.lineno}" + f" of cell {cell}" * bool(is_cell)

    @cached_property
    def expressions(self) -> list[ast.AST]:
        """Its own: not those of the statements under it."""
        if isinstance(self.node, ast.FunctionDef):
            return [*self.node.args.defaults, *filter(None, self.node.args.kw_defaults)]
        fields = (value for name, value in ast.iter_fields(self.node) if name not in {*BLOCKS, "annotation"})
        nodes = (each for value in fields for each in (value if isinstance(value, list) else [value]))
        return [node for node in nodes if isinstance(node, ast.expr | ast.withitem)]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for each in self.expressions for node in ast.walk(each)]

    @cached_property
    def targets(self) -> dict[Variable, tuple[ast.expr, bool]]:
        """What it writes to: an expression for the whole of each, and whether only a part is written."""
        found = {}
        for target in _targets(self.node):
            whole = target
            while isinstance(whole, ast.Subscript) and not _field(whole):
                whole = whole.value
            if (variable := self.variable(whole)) and _is_path(whole):
                found[variable] = whole, whole is not target or isinstance(self.node, ast.Expr)
        return found

    @cached_property
    def reads(self) -> list[Variable]:
        loaded = [node for node in self.nodes if isinstance(getattr(node, "ctx", None), ast.Load)]
        changed = self.targets if isinstance(self.node, ast.AugAssign) else {}
        return list(dict.fromkeys([*filter(None, map(self.variable, loaded)), *changed]))

    def variable(self, node: ast.AST) -> Variable | None:
        if not isinstance(node, ast.Name):
            return (None, f".{field}") if (field := _field(node)) else None
        owner = self if isinstance(self.node, ast.FunctionDef) else self.function
        while owner and node.id not in owner.locals:
            owner = owner.function
        return owner, node.id

    @cached_property
    def locals(self) -> set[str]:
        """Of a function."""
        inside = [each for each in statements_under(self.node) if not isinstance(each, ast.FunctionDef)]
        written = [node for each in (self.node, *inside) for node in _targets(each, is_call_one=False)]
        shared = [
            name for each in inside if isinstance(each, ast.Nonlocal | ast.Global) for name in each.names
        ]
        return {node.id for node in written if isinstance(node, ast.Name)} - set(shared)


@cache
def is_own(file: str) -> bool:
    return not file.startswith(LIBRARIES)


def sites_in(file: str) -> list[Site]:
    """`file` is as a traceback shows it, with the cell of a notebook. Empty if there is no such source."""
    try:
        statements = read_statements(Path(file.rpartition(CELL)[0] or file))
    except InputError:
        return []
    top = [each.node for each in statements if Path(each.origin) == Path(file)]
    named = [each for each in top if isinstance(each, ast.Assign) and is_number(each.value)]
    return [*(Site(each, file, None) for each in named), *_functions(top, file, ())]


def is_number(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, int | float)


def statements_under(node: ast.AST, *, stop: type | tuple[type, ...] = ast.FunctionDef) -> Iterator[ast.stmt]:
    """At any depth, but not those under a statement of the type `stop`."""
    for child in (each for name in BLOCKS for each in getattr(node, name, ())):
        if isinstance(child, ast.stmt):
            yield child
        if not isinstance(child, stop):
            yield from statements_under(child, stop=stop)


def _functions(block: Sequence[ast.AST], file: str, classes: tuple[str, ...]) -> Iterator[Site]:
    for node in block:
        if isinstance(node, ast.FunctionDef):
            yield from _with_its_body(Site(node, file, None, classes))
        elif not isinstance(node, ast.AsyncFunctionDef):
            around = (*classes, node.name) if isinstance(node, ast.ClassDef) else classes
            yield from _functions([each for name in BLOCKS for each in getattr(node, name, ())], file, around)


def _with_its_body(function: Site) -> Iterator[Site]:
    yield function
    for node in statements_under(function.node):
        inner = Site(node, function.file, function)
        yield from _with_its_body(inner) if isinstance(node, ast.FunctionDef) else [inner]


def _targets(node: ast.AST, *, is_call_one: bool = True) -> list[ast.expr]:
    match node:
        case ast.FunctionDef(args=args):
            return [
                ast.Name(each.arg, ast.Load()) for each in (*args.posonlyargs, *args.args, *args.kwonlyargs)
            ]
        case ast.Assign(targets=targets):
            return [each for target in targets for each in _unpacked(target)]
        case (
            ast.AugAssign(target=target)
            | ast.For(target=target)
            | ast.AnnAssign(target=target, value=ast.expr())
        ):
            return _unpacked(target)
        case ast.Expr(ast.Call(func=ast.Attribute(value=owner), args=args, keywords=keywords)) if is_call_one:
            # As `rows.append(i)`, `np.fill_diagonal(K, 1)` and `np.clip(a, 0, C, out=a)` do.
            return [owner, *args[:1], *(each.value for each in keywords if each.arg == "out")]
    return []


def _unpacked(target: ast.expr) -> list[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        return [each for part in target.elts for each in _unpacked(part)]
    return [target]


def _field(node: ast.AST) -> str:
    """The name in `self.name` or in `state["name"]`."""
    match node:
        case ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(str(name))):
            return name
    return ""


def _is_path(node: ast.AST) -> bool:
    """Whether it can be evaluated a second time without a call."""
    return not any(isinstance(each, ast.Call) for each in ast.walk(node))
