"""The definitions that may be the solver, and what each of their arguments seems to be for."""

import ast
import builtins
import inspect
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from types import ModuleType
from typing import Any, Literal

from svm_oracle.candidates.finding import names
from svm_oracle.candidates.finding.code import Code, is_authors, is_name, methods_of
from svm_oracle.candidates.finding.names import role_of, suggests
from svm_oracle.candidates.finding.script import Script
from svm_oracle.candidates.scripts.definitions import Unavailable
from svm_oracle.candidates.scripts.replay import steps_of

REQUIRED = inspect.Parameter.empty
Place = Literal["global", "constructor", "attribute", "call"]
PARAMETER_ROLES = {"C", "regularizer"}
KERNEL_ROLES = {"gamma", "sigma", "degree", "coef0"}
STATE_ROLES = {"w", "b", "alpha"}
SIZE_ROLES = {"n_rows", "n_features"}
EFFORT_ROLES = {"step", "budget", "passes", "tolerance"}


@dataclass(frozen=True, eq=False)
class Argument:
    name: str
    place: Place
    role: str
    default: Any = REQUIRED
    inside: str = ""  # the argument that takes a dict, if this is one of its keys
    example: Any = None  # what the script passes, where nothing else says what to pass

    @property
    def is_required(self) -> bool:
        return self.default is REQUIRED

    @property
    def is_number(self) -> bool:
        return isinstance(self.default, Real) and not isinstance(self.default, bool)


@dataclass(frozen=True, eq=False)
class EntryPoint:
    """A function, or a class with the method that trains it. Without one, its constructor does."""

    name: str
    code: Code
    method: str  # or the driver's name, or what to replay of a script
    arguments: tuple[Argument, ...]
    script: Script

    @property
    def is_class(self) -> bool:
        return inspect.isclass(self.code.definition)

    @property
    def is_called(self) -> bool:
        return self.script.first_call(self.name) < math.inf

    @property
    def title(self) -> str:
        if self.code.driver:
            return f"{self.method}({self.name})"
        return f"{self.name}.{self.method}" if self.method and self.is_class else self.name

    @property
    def trainer(self) -> Any:
        owner = self.code.module if self.code.driver else self.code.definition
        return getattr(owner, self.method) if self.method and owner else owner

    @property
    def parameter(self) -> Argument | None:
        """The one that stands for C."""
        return self.having("C") or self.having("regularizer")

    def having(self, *roles: str) -> Argument | None:
        return next((each for each in self.arguments if each.role in roles), None)

    def recast(self, argument: Argument | None, role: str) -> "EntryPoint":
        """With another role for that argument, and for any of the same name."""
        name = argument and argument.name
        changed = (replace(each, role=role) if each.name == name else each for each in self.arguments)
        return replace(self, arguments=tuple(changed))


def entries_of(module: ModuleType, only: str = "") -> list[EntryPoint]:
    """The likeliest first: with a parameter, a class, and used by no other."""
    defined = {name: each for name, each in vars(module).items() if is_name(name) and is_authors(each)}
    script = Script(steps_of(module).all)
    if only:
        return list(_ways_into(only, Code(defined[only], module), script)) if only in defined else []
    own = {name: each for name, each in defined.items() if each.__module__ == module.__name__}
    entries = _entries_among(own, module, script) or _entries_among(defined, module, script)
    entries = [each for each in entries if each.is_class or each.parameter or _is_named_to_train(each)]

    def trains(entry: EntryPoint) -> bool:
        is_run = entry.parameter and entry.is_called and re.search(r"\b(for|while) ", entry.code.text)
        return _is_named_to_train(entry) or bool(is_run and not any(entry.code.uses(e.code) for e in entries))

    for is_better in (_is_original, trains):
        entries = [each for each in entries if is_better(each)] or entries
    # A function that a class calls is a part of that solver, and must not stand in for it.
    classes = [each.code for each in entries if each.is_class]
    entries = [each for each in entries if each.is_class or not any(one.uses(each.code) for one in classes)]

    def rank(entry: EntryPoint) -> tuple[float, ...]:
        is_used = any(other.code.uses(entry.code) for other in entries if other.parameter)
        is_svm = suggests(names.IS_AN_SVM, entry.name)
        return not entry.parameter, not entry.is_class, not is_svm, is_used, script.first_call(entry.name)

    return sorted(entries, key=rank)


def arguments_of(function: Any, place: Place, text: str = "") -> Iterator[Argument]:
    """The keys that `text` looks up in a dict of settings count as arguments too."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return
    for each in parameters:
        is_open = each.kind is each.VAR_KEYWORD
        holder = f"(?:{each.name}|kwargs)" if is_open else each.name
        lookups = re.findall(rf"""\b{holder}(\[|\.get\(|\.pop\()["']([A-Za-z_]\w*)["']""", text)
        if lookups and (is_open or suggests("arg|param|conf|opt|setting|cfg", each.name)):
            for key, how in {key: how for how, key in lookups if is_name(key)}.items():
                is_needed = how == "[" and each.default is REQUIRED and not is_open
                default = REQUIRED if is_needed else None
                yield Argument(key, place, role_of(key), default, "" if is_open else each.name)
        elif not is_open and each.kind is not each.VAR_POSITIONAL and each.name not in {"self", "cls"}:
            yield Argument(each.name, place, role_of(each.name), each.default)


def _entries_among(defined: dict[str, Any], module: ModuleType, script: Script) -> list[EntryPoint]:
    kept = {each: name for name, each in reversed(defined.items()) if _may_train(name, each)}
    codes = {name: Code(each, module) for each, name in reversed(kept.items())}
    return [entry for name, code in codes.items() for entry in _ways_into(name, code, script)]


def _may_train(name: str, definition: Any) -> bool:
    """A predictor that takes C and labels, and no model, has to train one."""
    roles = {each.role for each in arguments_of(definition, "call")}
    is_both = (
        suggests("predict|classify", name) and {"C", "y", "queries"} <= roles and not roles & STATE_ROLES
    )
    return is_both or not _assists(name)


def _assists(name: str) -> bool:
    return suggests(names.ASSISTS, name) and not suggests("^(fit|train)_(?!test|step)", name)


def _is_original(entry: EntryPoint) -> bool:
    """A file often runs scikit-learn beside its own solver, to compare."""
    used = (vars(entry.code.module).get(name) for name in entry.code.globals)
    return not any(str(getattr(each, "__module__", "")).startswith("sklearn.svm") for each in used)


def _is_named_to_train(entry: EntryPoint) -> bool:
    return suggests(names.TRAINS, entry.title)


def _ways_into(name: str, code: Code, script: Script) -> Iterator[EntryPoint]:
    def taken(callee: str, function: Any, place: Place) -> list[Argument]:
        return [*_as_used(script, callee, [*arguments_of(function, place, code.text)])]

    if not inspect.isclass(code.definition):
        ways = [("", code, taken(name, code.definition, "call"))]
    else:
        built, methods = taken(name, code.definition, "constructor"), methods_of(code.definition)
        training = [each for each in methods if suggests(names.TRAINS, each) and not _assists(each)]
        training.sort(key=lambda each: (each.startswith("_"), each != "fit", not suggests("fit|train", each)))
        # The usual names leave no doubt, and a helper must not stand in for a `fit` that fails.
        usual = [each for each in training if each in {"fit", "train"}]
        drivers = {} if training else _drivers(code.module)
        training = usual or training or [each for each in methods if each[0] != "_" and not _assists(each)]
        ways = [(each, replace(code, driver=driver), built) for each, driver in drivers.items()]
        ways += [(each, code, built + taken(each, methods[each], "call")) for each in training]
        ways += [] if usual else [("", code, built)]
    for method, used, arguments in ways:
        entry = in_context(
            EntryPoint(name, used, method, (*arguments, *_implicit(used, arguments, script)), script)
        )
        if entry.having("X", "gram") and (entry.having("y") or suggests(names.TRAINS, method or name)):
            yield entry


def _drivers(module: ModuleType) -> dict[str, Any]:
    """Functions such as train(model)."""
    return {
        name: each
        for name, each in vars(module).items()
        if is_name(name) and inspect.isfunction(each) and is_authors(each) and suggests(names.TRAINS, name)
        if not _assists(name) and [one.role for one in arguments_of(each, "call") if one.is_required] == [""]
    }


def _as_used(script: Script, callee: str, arguments: list[Argument]) -> Iterator[Argument]:
    """Where a name says nothing, the script's own call may."""
    passed = script.passed(callee, [each.name for each in arguments if not each.inside])
    for each in arguments:
        if each.role in {"", "alpha"} and each.name in passed and (each.is_required or each.default is None):
            role = script.role(passed[each.name])
            role = "regularizer" if role == "C" else role  # its law is yet to be shown
            example = script.constant(passed[each.name])
            is_needed = each.is_required or isinstance(example, Real)  # and no file name, say
            yield replace(each, role=each.role or role, example=example if is_needed else None)
        else:
            yield each


def _implicit(code: Code, arguments: list[Argument], script: Script) -> Iterator[Argument]:
    """Globals that it reads as if they were arguments, and attributes that are set from outside."""
    roles = {each.role for each in arguments}
    for name in code.globals:
        value, role = vars(code.module).get(name, REQUIRED), script.role(ast.Name(name))
        value = REQUIRED if isinstance(value, Unavailable) and role in {"X", "y"} else value
        is_code = hasattr(builtins, name) if value is REQUIRED else callable(value) or inspect.ismodule(value)
        is_parameter = role in PARAMETER_ROLES and (value is REQUIRED or not roles & PARAMETER_ROLES)
        if is_code:
            continue
        if role in {*SIZE_ROLES, "queries", "test_labels"} or (
            role in STATE_ROLES and not (role == "alpha" and isinstance(value, Real))
        ):
            yield Argument(name, "global", role)
        elif is_parameter or role in {"X", "y", *EFFORT_ROLES, *(KERNEL_ROLES - roles)}:
            roles.add(role)
            yield Argument(name, "global", role, value)
    if inspect.isclass(code.definition):
        numbers = [] if roles & PARAMETER_ROLES else re.findall(r"self\.(\w+) *= *[\d.]", code.text)
        has_data = roles & {"X", "gram"} or any(each.is_required and not each.role for each in arguments)
        data = [] if has_data else re.findall(r"self\.(\w+)", code.text)
        for found, wanted in ((numbers, PARAMETER_ROLES), (data, {"X", "y"})):
            yield from (
                Argument(e, "attribute", role_of(e)) for e in sorted({*found}) if role_of(e) in wanted
            )


def in_context(entry: EntryPoint) -> EntryPoint:
    """Some names mean one thing or another by their company."""
    for each in entry.arguments:
        entry = entry.recast(each, role) if (role := _role_among(entry, each)) != each.role else entry
    for role in ("X", "y"):  # whatever they are called, they come first
        unknown = [each for each in entry.arguments if each.is_required and not each.role]
        unknown = [each for each in unknown if not isinstance(each.example, Real | str)]
        unknown.sort(key=lambda each: each.place != "call")
        taken = [each for each in entry.arguments if each.place != "global" and each.role in {role, "gram"}]
        if unknown and not any(each.role == role or role == "X" for each in taken):
            entry = entry.recast(unknown[0], role)
    return entry


def _role_among(entry: EntryPoint, argument: Argument) -> str:
    name, role = argument.name, argument.role
    if role == "alpha" and argument.is_required and f"{name}[" in entry.code.text:
        return role
    if name in {"a", "alpha"} and role in {"alpha", ""} and argument.place != "global":
        return "step" * bool(name == "alpha" and entry.parameter and not entry.having("step"))
    if role in {*PARAMETER_ROLES, "step"} and isinstance(argument.default, str | bool):
        return ""
    if role == "gamma" and not entry.having("kernel") and not suggests("exp", entry.code.text):
        return "step" * bool(entry.parameter)
    if role in {"X", "y", "gram"} and argument.is_number:
        return ""
    if name == "k" and not role:  # by how it is used
        use = re.search(r"\bk[\[(]", entry.code.text)
        return {"k(": "kernel", "k[": "gram"}[use[0]] if use else "batch" * bool(entry.parameter)
    if entry.having("kernel") and name in {"p", "d", "q", "theta"}:
        return "sigma" if name == "theta" else "degree"
    return (
        "n_features"
        if name == "d" and argument.is_required and not role and entry.having("regularizer")
        else role
    )
