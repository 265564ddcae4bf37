"""A function's code, rewritten to count its work and, if asked, to report each value that it writes."""

import ast
import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from svm_oracle.diagnosis.tracing.code.source import BLOCKS, LOOPS, Site, statements_under

METER, RECORDER = (
    "__svm_oracle_meter__",
    "__svm_oracle_recorder__",
)  # the rewritten code finds both as builtins
WORK_OF_A_METHOD = 24  # as `np.dot` is. Any other node of an expression counts 1


@dataclass
class Rewriter:
    sites: Sequence[Site]
    numbers: Mapping[ast.AST, int]  # of each statement's site
    _work: dict[ast.AST, int] = field(default_factory=dict)

    def compiled(self, function: Site, *, records: bool) -> dict[tuple[str, int], CodeType]:
        """The code of the function and of those inside it, by name and first line."""
        (node,) = self._rewritten(function.node, records)
        for name in reversed(function.classes):  # for `super()` and private names
            (holder,) = ast.parse(f"class {name}: pass").body
            assert isinstance(holder, ast.ClassDef)
            holder.body, node = [node], holder
        module = compile(ast.Module([node], []), function.file, "exec")
        return {(code.co_name, code.co_firstlineno): code for code in _inside(module)}

    def _rewritten(self, original: Any, records: bool) -> list[Any]:
        if original not in self.numbers and isinstance(original, ast.stmt):  # an edit put it there
            return [original]
        node = original
        if records or hasattr(node, "body") or hasattr(node, "cases"):
            node = copy.copy(original)
            for name in (each for each in BLOCKS if hasattr(node, each)):
                setattr(
                    node, name, [new for old in getattr(node, name) for new in self._rewritten(old, records)]
                )
        if not isinstance(node, ast.stmt):
            return [node]
        number = self.numbers[original]
        block = _recording(node, number, self.sites[number]) if records else [node]
        if isinstance(node, ast.FunctionDef):
            node.body.insert(0, _statement(node, METER, "spend", self._work_of(original)))
        if isinstance(node, LOOPS):
            is_over = _call(node, METER, "is_over", number, self._work_of(original))
            node.body.insert(0, _at(node, ast.If(is_over, [_at(node, ast.Break())], [])))
            block.insert(0, _statement(node, METER, "start", number))
        return block

    def _work_of(self, node: ast.AST) -> int:
        """Of one pass through its body. The loops and the functions in it count for themselves."""
        if node not in self._work:
            under = [node, *statements_under(node, stop=(*LOOPS, ast.FunctionDef))]
            parts = [
                part
                for each in under
                if each in self.numbers
                for part in self.sites[self.numbers[each]].nodes
            ]
            methods = sum(isinstance(getattr(each, "func", None), ast.Attribute) for each in parts)
            self._work[node] = 1 + len(parts) + WORK_OF_A_METHOD * methods
        return self._work[node]


def _recording(node: ast.stmt, number: int, site: Site) -> list[ast.stmt]:
    def watched(value: ast.expr) -> Any:
        return _call(node, RECORDER, "gave", _call(node, RECORDER, "begin", number), value)

    wholes = [_loading(node, whole) for whole, _ in site.targets.values()]
    begin, wrote = (
        _statement(node, RECORDER, "begin", number),
        _statement(node, RECORDER, "wrote", number, *wholes),
    )
    match node:
        case ast.FunctionDef():
            node.body.insert(0, _statement(node, RECORDER, "enter", number, *wholes))
        case ast.If() | ast.While():
            node.test = watched(node.test)
        case ast.For():
            node.iter, node.body = watched(node.iter), [begin, wrote, *node.body]
        case ast.Return(value=ast.expr() as value):
            node.value = watched(value)
        case ast.Break() | ast.Continue() | ast.Return():
            return [begin, wrote, node]
        case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Expr() | ast.Raise() | ast.Assert():
            return [begin, node, wrote]
    return [node]


def _loading(place: ast.AST, target: ast.expr) -> Any:
    loaded: Any = copy.copy(target)
    loaded.ctx = ast.Load()
    return _at(place, loaded)


def _statement(place: ast.AST, owner: str, method: str, *arguments: int | ast.expr) -> Any:
    return _at(place, ast.Expr(_call(place, owner, method, *arguments)))


def _call(place: ast.AST, owner: str, method: str, *arguments: int | ast.expr) -> Any:
    function = _at(place, ast.Attribute(_at(place, ast.Name(owner, ast.Load())), method, ast.Load()))
    given = [_at(place, ast.Constant(each)) if isinstance(each, int) else each for each in arguments]
    return _at(place, ast.Call(function, given, []))


def _at(place: Any, node: Any) -> Any:
    node.lineno = node.end_lineno = place.lineno
    node.col_offset = node.end_col_offset = 0
    return node


def _inside(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from _inside(each)
