"""The definitions that may be the solver, and what each of their arguments seems to be for."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from types import ModuleType
from typing import Any, Literal

from svm_oracle.candidates.finding import names
from svm_oracle.candidates.finding.code import Code, is_authors, is_name, methods_of
from svm_oracle.candidates.finding.names import role_of, suggests
from svm_oracle.candidates.python.definitions import Unavailable

REQUIRED = inspect.Parameter.empty
Place = Literal["global", "constructor", "attribute", "call"]
PARAMETER_ROLES = {"C", "regularizer"}
KERNEL_ROLES = {"gamma", "sigma", "degree", "coef0"}


@dataclass(frozen=True, eq=False)
class Argument:
    name: str
    place: Place
    role: str
    default: Any = REQUIRED
    inside: str = ""  # the argument that takes a dict, if this is one of its keys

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
    method: str
    arguments: tuple[Argument, ...]

    @property
    def is_class(self) -> bool:
        return inspect.isclass(self.code.definition)

    @property
    def title(self) -> str:
        return f"{self.name}.{self.method}" if self.method else self.name

    @property
    def trainer(self) -> Any:
        return getattr(self.code.definition, self.method) if self.method else self.code.definition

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
    if only:
        return list(_ways_into(only, Code(defined[only], module))) if only in defined else []
    own = {name: each for name, each in defined.items() if each.__module__ == module.__name__}
    entries = _entries_among(own, module) or _entries_among(defined, module)
    for is_better in (_is_original, _is_named_to_train):
        entries = [each for each in entries if is_better(each)] or entries
    # A function that a class calls is a part of that solver, and must not stand in for it.
    classes = [each.code for each in entries if each.is_class]
    entries = [each for each in entries if each.is_class or not any(one.uses(each.code) for one in classes)]

    def rank(entry: EntryPoint) -> tuple[bool, ...]:
        is_used = any(other.code.uses(entry.code) for other in entries if other.parameter)
        return not entry.parameter, not entry.is_class, not suggests(names.IS_AN_SVM, entry.name), is_used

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


def _entries_among(defined: dict[str, Any], module: ModuleType) -> list[EntryPoint]:
    kept = {each: name for name, each in reversed(defined.items()) if not _assists(name)}
    return [entry for each, name in reversed(kept.items()) for entry in _ways_into(name, Code(each, module))]


def _assists(name: str) -> bool:
    return suggests(names.ASSISTS, name) and not suggests("^(fit|train)_(?!test|step)", name)


def _is_original(entry: EntryPoint) -> bool:
    """A file often runs scikit-learn beside its own solver, to compare."""
    used = (vars(entry.code.module).get(name) for name in entry.code.globals)
    return not any(str(getattr(each, "__module__", "")).startswith("sklearn.svm") for each in used)


def _is_named_to_train(entry: EntryPoint) -> bool:
    return suggests(names.TRAINS, entry.title)


def _ways_into(name: str, code: Code) -> Iterator[EntryPoint]:
    if not inspect.isclass(code.definition):
        ways = {"": [*arguments_of(code.definition, "call", code.text)]}
    else:
        built = [*arguments_of(code.definition, "constructor", code.text)]
        methods = methods_of(code.definition)
        training = [each for each in methods if suggests(names.TRAINS, each) and not _assists(each)]
        training.sort(key=lambda each: (each.startswith("_"), each != "fit", not suggests("fit|train", each)))
        # The usual names leave no doubt, and a helper must not stand in for a `fit` that fails.
        training = [each for each in training if each in {"fit", "train"}] or training
        training = training or [each for each in methods if each[0] != "_" and not _assists(each)]
        ways = {each: [*built, *arguments_of(methods[each], "call", code.text)] for each in training}
        ways |= {} if {"fit", "train"} & ways.keys() else {"": built}
    for method, arguments in ways.items():
        entry = in_context(EntryPoint(name, code, method, (*arguments, *_implicit(code, arguments))))
        if entry.having("X", "gram") and (entry.having("y") or suggests(names.TRAINS, method or name)):
            yield entry


def _implicit(code: Code, arguments: list[Argument]) -> Iterator[Argument]:
    """Globals that it reads as if they were arguments, and a C that only its constructor sets."""
    has_parameter = any(each.role in PARAMETER_ROLES for each in arguments)
    for name in code.globals:
        value, role = vars(code.module).get(name, REQUIRED), role_of(name)
        value = REQUIRED if isinstance(value, Unavailable) else value
        if value is not REQUIRED and (callable(value) or inspect.ismodule(value)):
            continue
        is_parameter = role in PARAMETER_ROLES and (value is REQUIRED or not has_parameter)
        if role in {"X", "y"} or is_parameter or (role in {"step", "budget", "passes", "tolerance"}):
            has_parameter |= is_parameter
            yield Argument(name, "global", role, value)
    if inspect.isclass(code.definition) and not has_parameter:
        for name in sorted(set(re.findall(r"self\.(\w+) *= *[\d.]", code.text))):
            if role_of(name) in PARAMETER_ROLES:
                yield Argument(name, "attribute", role_of(name))


def in_context(entry: EntryPoint) -> EntryPoint:
    """Some names mean one thing or another by their company."""
    for each in entry.arguments:
        is_a_choice = isinstance(each.default, str | bool)
        if (
            each.name == "alpha"
            and each.role != "regularizer"
            and entry.parameter
            and not entry.having("step")
        ):
            entry = entry.recast(each, "step")
        elif each.role == "alpha" or (is_a_choice and each.role in {*PARAMETER_ROLES, "step"}):
            entry = entry.recast(each, "")
        elif each.role == "gamma" and not entry.having("kernel") and not suggests("exp", entry.code.text):
            entry = entry.recast(each, "step" if entry.parameter else "")
        elif each.role in {"X", "y", "gram"} and each.is_number:
            entry = entry.recast(each, "")
        elif each.name == "k" and not each.role:  # by how it is used
            use = re.search(r"\bk[\[(]", entry.code.text)
            entry = entry.recast(
                each, {"k(": "kernel", "k[": "gram"}[use[0]] if use else "batch" * bool(entry.parameter)
            )
        elif entry.having("kernel") and each.name in {"p", "d", "q", "theta"}:
            entry = entry.recast(each, "sigma" if each.name == "theta" else "degree")
    for role in ("X", "y"):  # whatever they are called, they come first
        unknown = [each for each in entry.arguments if each.is_required and not each.role]
        unknown.sort(key=lambda each: each.place != "call")
        taken = [each for each in entry.arguments if each.place != "global" and each.role in {role, "gram"}]
        if unknown and not any(each.role == role or role == "X" for each in taken):
            entry = entry.recast(unknown[0], role)
    return entry
