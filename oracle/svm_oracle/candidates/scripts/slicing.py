"""The part of a script that leads from its training data to its trained model. Nothing here runs it."""

import ast
import re
from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import replace
from functools import cache

from svm_oracle.candidates.scripts.selection import Definition, Import, dotted, names_read, names_set
from svm_oracle.candidates.scripts.sources import SourceStatement

# Calls are told apart by the words of their names. docs/loading.md lists them.
OUTSIDE = re.compile(
    r"(^|[._])(read|load|fetch|download|url|save|write|imwrite|dump|genfromtxt|fromfile|tofile|parse_|to_csv"
    r"|(open|input|plt|pyplot|sns|plot|show|print|display|sleep|exit|os|shutil|subprocess|requests)($|[._]))"
)
TRAINING = re.compile(
    r"(^|_)(fit|train|smo|pegasos|solve|qp|minimize|fmin|optimi[sz]e|sgd|descent|sv[mcr])(?!_?(t\w+_|transform))"
)
SWEPT = re.compile(r"C|c|lam\w*|gamma|sigma")
Compound = ast.If | ast.For | ast.While | ast.With | ast.Try
BLOCKS = ("body", "orelse", "finalbody")


class ScriptSteps:
    """A script's statements in the order in which they run, with what each reads and changes."""

    def __init__(self, statements: list[SourceStatement]) -> None:
        self._own = {each.node.name: each.node for each in statements if isinstance(each.node, Definition)}
        self.all = [replace(each, node=node) for each in statements for node in self._opened(each.node)]
        self._own |= {each.node.name: each.node for each in self.all if isinstance(each.node, Definition)}
        self.reads, self.changes = cache(self._reads), cache(self._changes)

    def trainings(self) -> list[int]:
        """Where a solver is called, or a loop feeds a result back into its next round."""
        return [at for at, each in enumerate(self.all) if self._trains(each.node)]

    def results(self, training: int, is_model: Collection[str]) -> dict[str, int]:
        """What follows from that training, and where it is last set, until another model is begun."""
        found = dict.fromkeys(sorted(self.changes(self.all[training].node)), training)
        for at, each in enumerate(self.all[training + 1 :], training + 1):
            if isinstance(each.node, Definition | Import):
                continue
            changed, follows = self.changes(each.node), self.reads(each.node) & found.keys()
            is_reset = not follows and changed & found.keys() & {*is_model}
            if is_reset or self._calls_a_solver(each.node):
                break
            found |= dict.fromkeys(sorted(changed) if follows else (), at)
        return found

    def needed(
        self, training: int, wanted: Collection[str], given: Collection[str]
    ) -> tuple[dict[int, SourceStatement], set[str]]:
        """The statements that compute what is wanted, and the names that they take from elsewhere.

        Before the training, nothing that sets a given name is needed.
        """
        results = self.results(training, wanted)
        last = max(results.get(name, training) for name in wanted)
        live, kept = set(wanted), {}
        for at in range(last, -1, -1):
            sought = live - {*given} if at < training else live
            if node := self._part_for(self.all[at].node, sought):
                kept[at] = replace(self.all[at], node=node)
                live = live - (_bound(node) & sought) | self.reads(node)
        return dict(reversed(kept.items())), live

    def _opened(self, node: ast.stmt) -> Iterator[ast.stmt]:
        """With what stands under the main guard, in main(), or in the first round of a sweep over C."""
        inner: list[ast.stmt] | None = None
        match node:
            case ast.If(test=test) if ast.unparse(test) == "__name__ == '__main__'":
                inner = node.body
            case ast.Expr(value=ast.Call(func=ast.Name(id="main"), args=[])) if "main" in self._own:
                inner = self._own.pop("main").body
            case ast.For(target=ast.Name(id=name), iter=values) if SWEPT.fullmatch(name):
                first = getattr(values, "elts", None) or [ast.Subscript(values, ast.Constant(0), ast.Load())]
                start = ast.copy_location(ast.Assign([node.target], first[0]), node)
                inner = [ast.fix_missing_locations(start), *node.body] if self._calls_a_solver(node) else None
        yield from [node] if inner is None else (part for each in inner for part in self._opened(each))

    def _trains(self, node: ast.stmt) -> bool:
        inside = [*ast.walk(node)] if isinstance(node, ast.For | ast.While) else []
        fed_back = self.reads(node) & {name for each in inside for name in self.changes(each)}
        return self._calls_a_solver(node) or bool(fed_back)

    def _calls_a_solver(self, node: ast.stmt) -> bool:
        calls = [] if isinstance(node, Definition) else [*_called(node)]
        names = (each.rpartition(".")[2] for each in calls if not (OUTSIDE.search(each) or "linalg" in each))
        # A capital marks a class, which only builds the model or the problem.
        return any(
            TRAINING.search(each.lower() if isinstance(self._own.get(each), ast.FunctionDef) else each)
            for each in names
            if not isinstance(self._own.get(each), ast.ClassDef)
        )

    def _part_for(self, node: ast.stmt, names: set[str]) -> ast.stmt | None:
        """A loop keeps only what those names depend on, in this round or an earlier one."""
        names = set(names)
        while (part := self._pruned(node, names)) and isinstance(node, Compound):
            if (read := self._through_functions(names_read(part))) <= names:
                break
            names |= read
        return part

    def _pruned(self, node: ast.stmt, names: set[str]) -> ast.stmt | None:
        if isinstance(node, Import):
            node = copy(node)
            node.names = [e for e in node.names if (e.asname or e.name).partition(".")[0] in names]
            return node if node.names else None
        if isinstance(node, Definition):
            return node if node.name in names else None
        if not isinstance(node, Compound):
            return node if self.changes(node) & names and not _reaches_outside(node) else None
        if not self.changes(node) & names or any(map(_reaches_outside, _heads(node))):
            return None
        node, jumps = copy(node), ast.Break | ast.Continue | ast.Raise
        for block in (each for each in BLOCKS if getattr(node, each, None)):
            parts = (
                each if isinstance(each, jumps) else self._pruned(each, names | {"break"})
                for each in getattr(node, block)
            )
            setattr(node, block, [*filter(None, parts)] or [ast.copy_location(ast.Pass(), node)])
        if isinstance(node, ast.Try):  # to go on after an error would give a model that was never trained
            node.handlers, node.body, node.orelse = [], node.body + node.orelse, []
            node.finalbody = node.finalbody or [ast.copy_location(ast.Pass(), node)]
        return node

    def _changes(self, node: ast.AST) -> set[str]:
        """A jump counts as the name `break`, which a loop that is kept needs."""
        if isinstance(node, Definition | Import):
            return names_set(node)
        names: set[str] = set()
        for each in ast.walk(node):
            match each:
                case ast.Break() | ast.Continue():
                    names.add("break")
                case (
                    ast.Name(ctx=ast.Store())
                    | ast.Subscript(ctx=ast.Store())
                    | ast.Attribute(ctx=ast.Store())
                ):
                    names.add(_root(each))
                case ast.Expr(value=ast.Call() as call) if not OUTSIDE.search(name := dotted(call.func)):
                    if name in self._own or name.endswith("shuffle") or TRAINING.fullmatch(name):
                        names.update(map(_root, call.args))
                    names.add(_root(call.func) if "." in name else "")
                case ast.Call(func=ast.Attribute(attr="fit" | "train" | "solve") as method):
                    names.add(_root(method))
                    if method.attr == "solve":  # which sets the value of each variable of a modelled problem
                        names |= self._variables()
            if isinstance(each, ast.Call):
                names |= self._changed_by(dotted(each.func))
        return names - {""} - _comprehended(node)

    def _variables(self) -> set[str]:
        made = (each.node for each in self.all if isinstance(each.node, ast.Assign))
        return {name for e in made if dotted(e.value).endswith("Variable") for name in names_set(e)}

    def _changed_by(self, function: str) -> set[str]:
        """The globals that one of the file's functions sets or fills."""
        names: set[str] = set()
        for own in (self._own[each] for each in self._through_functions({function}) & self._own.keys()):
            inside = [*ast.walk(own)]
            filled = {
                _root(e) for e in inside if isinstance(e, ast.Subscript) and isinstance(e.ctx, ast.Store)
            }
            filled |= {each.partition(".")[0] for each in _called(own) if each.endswith(".append")}
            names |= filled & names_read(own)
            names.update(*(each.names for each in inside if isinstance(each, ast.Global)))
        return names

    def _reads(self, node: ast.AST) -> set[str]:
        """The names whose earlier values it may use. `*` stands for what `import *` supplies."""
        if isinstance(node, Import):
            return set()
        if isinstance(node, Definition):  # its body reads its globals when it is called
            return {"*"} | names_read(node) - set().union(*map(names_read, node.body)) | self._modules(node)
        if not isinstance(node, Compound):
            names = names_read(node)
            if isinstance(node, ast.Assign):
                names = names - _bound(node) | names_read(node.value)
            return self._through_functions(names) | {"*"}
        names = set().union(*map(self.reads, _heads(node)))
        for block in BLOCKS:
            bound = names_read(node.target) if isinstance(node, ast.For) else set()
            for each in getattr(node, block, ()):
                names |= self.reads(each) - bound
                bound |= _bound(each)
        return names

    def _modules(self, node: ast.AST) -> set[str]:
        """Those that it reads, as a method that is called later may."""
        imported = (names_set(each.node) for each in self.all if isinstance(each.node, Import))
        return names_read(node) & set().union(*imported)

    def _through_functions(self, names: set[str]) -> set[str]:
        waiting, names = dict(self._own), set(names)
        while used := names & waiting.keys():
            names.update(*(names_read(waiting.pop(each)) for each in used))
        return names


def _bound(node: ast.stmt) -> set[str]:
    """The names whose earlier values it surely replaces."""
    if isinstance(node, ast.Assign):
        targets = (each for target in node.targets for each in getattr(target, "elts", [target]))
        return {each.id for each in targets if isinstance(each, ast.Name)}
    if isinstance(node, ast.If) and node.orelse:
        return set().union(*map(_bound, node.body)) & set().union(*map(_bound, node.orelse))
    return names_set(node) - {"*"} if isinstance(node, Definition | ast.ImportFrom) else set()


def _heads(node: ast.stmt) -> list[ast.AST]:
    """What a compound statement evaluates outside its blocks."""
    heads = [getattr(node, each) for each in ("test", "iter") if hasattr(node, each)]
    return [*heads, *(each.context_expr for each in getattr(node, "items", ()))]


def _comprehended(node: ast.AST) -> set[str]:
    found = (names_read(each.target) for each in ast.walk(node) if isinstance(each, ast.comprehension))
    return set().union(*found) - names_set(node)


def _called(node: ast.AST) -> Iterator[str]:
    return (dotted(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))


def _reaches_outside(node: ast.AST) -> bool:
    return any(map(OUTSIDE.search, _called(node)))


def _root(node: ast.expr) -> str:
    return dotted(node).partition(".")[0]
