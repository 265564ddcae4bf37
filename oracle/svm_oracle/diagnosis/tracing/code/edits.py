"""The slips that a line may hold: one operator, constant or name in place of another."""

import ast
import copy
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_oracle.diagnosis.tracing.code.recording import Event
from svm_oracle.diagnosis.tracing.code.source import Site, Variable, is_number
from svm_oracle.problem.arrays import Floats

# The odds of a slip are rough, and only order the search.
LIKELY, POSSIBLE, REMOTE = 1.0, 0.3, 0.1
UNREAD = 10  # times likelier, where nothing reads the variable that was meant
NEAR = 2  # lines
OPPOSITES: list[tuple[Any, Any]] = [
    *[(ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.BitAnd, ast.BitOr), (ast.And, ast.Or)],
    *[(ast.Lt, ast.Gt), (ast.LtE, ast.GtE), (ast.Eq, ast.NotEq), (ast.In, ast.NotIn), (ast.Is, ast.IsNot)],
    *[("min", "max"), ("minimum", "maximum"), ("argmin", "argmax"), ("amin", "amax"), ("sum", "mean")],
    *[("any", "all"), ("zeros", "ones"), ("zeros_like", "ones_like"), (ast.Break, ast.Continue)],
]
OPPOSITE = {old: new for pair in OPPOSITES for old, new in (pair, pair[::-1])}
NEEDLESS = {"abs", "sign", "sqrt", "round", "int", "float32"}  # or so a call of one may be
ALMOST = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


@dataclass(frozen=True, eq=False)
class Edit:
    site: Site
    old: Any
    new: Any
    odds: float

    @contextmanager
    def made(self) -> Iterator[None]:
        """The node turns into the new one where it stands, so that nothing needs to know its parent."""
        kind, fields = type(self.old), vars(self.old).copy()
        self.old.__class__ = type(self.new)
        vars(self.old).update(vars(self.new))
        try:
            yield
        finally:
            self.old.__class__, self.old.__dict__ = kind, fields

    @property
    def words(self) -> str:
        """With enough around it to tell which occurrence is meant."""
        around = [node for node in self.site.nodes if self.old in ast.iter_child_nodes(node)]
        shown = (
            around[0]
            if around and isinstance(self.old, ast.Name | ast.Constant | ast.Attribute)
            else self.old
        )
        if isinstance(self.site.node, ast.FunctionDef) or isinstance(shown, ast.Tuple):
            shown = self.old
        before = ast.unparse(shown)
        with self.made():
            return f"`{ast.unparse(shown)}` in place of `{before}`"


@dataclass(frozen=True)
class Vocabulary:
    """The variables that held numbers in the trace."""

    values: Mapping[Variable, Floats]  # one of each
    lines: Mapping[Variable, Collection[int]]  # where each is written or read
    unread: Collection[Variable]


def vocabulary_of(events: Sequence[Event]) -> Vocabulary:
    sites = dict.fromkeys(event.site for event in events)
    lines = defaultdict(set)
    for site in sites:
        for variable in (*site.reads, *site.targets):
            lines[variable].add(site.node.lineno)
    values = {variable: value for event in events for variable, value in event.values.items()}
    return Vocabulary(values, lines, values.keys() - {variable for site in sites for variable in site.reads})


def edits_of(site: Site, vocabulary: Vocabulary) -> Iterator[Edit]:
    for node in (site.node, *site.nodes):
        others = [*_other_operators(node), *_other_words(node), *_other_constants(node)]
        others += _other_names(node, site, vocabulary)
        for new, odds in others:
            yield Edit(site, node, ast.copy_location(new, node), odds)
    for test in _tests(site):
        if not isinstance(test, ast.Compare | ast.UnaryOp):
            yield Edit(site, test, ast.copy_location(ast.UnaryOp(ast.Not(), copy.copy(test)), test), POSSIBLE)


def _other_operators(node: ast.AST) -> Iterator[tuple[ast.AST, float]]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in OPPOSITE:
            yield _with(node, op=OPPOSITE[type(op)]()), LIKELY
            if isinstance(node, ast.BinOp) and isinstance(op, ast.Mult):
                yield _with(node, op=ast.Pow()), LIKELY if is_number(node.right) else REMOTE
        case ast.Compare(ops=ops):
            for place, old in enumerate(ops):
                for table, odds in ((OPPOSITE, LIKELY), (ALMOST, REMOTE)):
                    if new := table.get(type(old)):
                        yield _with(node, ops=[*ops[:place], new(), *ops[place + 1 :]]), odds


def _other_words(node: ast.AST) -> Iterator[tuple[ast.AST, float]]:
    match node:
        case ast.UnaryOp(op=ast.UAdd()):
            yield _with(node, op=ast.USub()), UNREAD * LIKELY
        case ast.UnaryOp(operand=operand):
            yield copy.copy(operand), POSSIBLE
        case ast.Name(id=name, ctx=ast.Load()) if name in OPPOSITE:
            yield _with(node, id=OPPOSITE[name]), LIKELY
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in OPPOSITE:
            yield _with(node, attr=OPPOSITE[name]), LIKELY
        case ast.Call(func=ast.Name(name) | ast.Attribute(attr=name), args=[argument]) if name in NEEDLESS:
            yield copy.copy(argument), POSSIBLE
        case ast.Break() | ast.Continue():
            yield OPPOSITE[type(node)](), LIKELY


def _other_constants(node: ast.AST) -> Iterator[tuple[ast.AST, float]]:
    match node:
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth), LIKELY
        case ast.Constant(int(old) | float(old)):
            usual = {old - 1: LIKELY, old + 1: LIKELY} if old > 0.1 or old == 0 else {old * 1e-3: LIKELY}
            tiny = {1e-9: LIKELY, 1e-4: POSSIBLE} if isinstance(old, float) and old <= 0.1 else {}
            others = {2 * old: REMOTE, old / 2: REMOTE, -old: REMOTE, 0: REMOTE, 1: REMOTE, **usual, **tiny}
            for new in others.keys() - {old}:
                odds = others[new] * (
                    POSSIBLE if new < 0 or new > 2 >= old else 1
                )  # 0, 1 and 2 are the usual ones
                yield ast.Constant(type(old)(new) if new % 1 == 0 else float(f"{new:.12g}")), odds


def _other_names(node: ast.AST, site: Site, vocabulary: Vocabulary) -> Iterator[tuple[ast.AST, float]]:
    if not (isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)):
        return
    # A comprehension and a lambda have variables that no trace sees.
    inner = {each.id for each in site.nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    inner -= {name for _, name in site.targets}
    inner |= {each.arg for each in site.nodes if isinstance(each, ast.arg)}
    old = site.variable(node)
    if old is None or not (old in vocabulary.values or old[1] in inner):
        return
    if isinstance(node, ast.Name):
        yield from ((_with(node, id=name), POSSIBLE) for name in sorted(inner - {node.id}))
        if np.isin(vocabulary.values.get(old, 2), (0, 1)).all() and vocabulary.values[old].ndim:
            yield ast.UnaryOp(ast.Invert(), copy.copy(node)), POSSIBLE
    for variable, value in vocabulary.values.items():
        name = variable[1].lstrip(".")
        new = _with(node, id=name) if isinstance(node, ast.Name) else _with(node, attr=name)
        if variable != old and site.variable(new) == variable and name.isidentifier():
            is_near = any(abs(line - node.lineno) <= NEAR for line in vocabulary.lines[variable])
            is_alike = _kind(value) == _kind(vocabulary.values.get(old, value))
            odds = POSSIBLE * (1 if is_near else REMOTE) * (1 if is_alike else POSSIBLE)
            yield new, odds * (UNREAD if variable in vocabulary.unread else 1)


def _kind(value: Floats) -> tuple[tuple[int, ...], bool]:
    """Its shape, and whether it could be an index or a mask."""
    return value.shape, bool((value % 1 == 0).all())


def _tests(site: Site) -> Iterator[ast.expr]:
    for node in (site.node, *site.nodes):
        if isinstance(node, ast.If | ast.While | ast.IfExp):
            yield node.test
        elif isinstance(node, ast.BoolOp):
            yield from node.values


def _with(node: ast.AST, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
