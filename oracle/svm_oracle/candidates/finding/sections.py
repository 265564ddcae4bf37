"""A script's own trainings as entry points, whose arguments are the variables that each starts from."""

import ast
import builtins
import re
from collections.abc import Iterator
from numbers import Real
from types import ModuleType

from svm_oracle.candidates.finding.code import Code
from svm_oracle.candidates.finding.entries import REQUIRED, STATE_ROLES, Argument, EntryPoint, in_context
from svm_oracle.candidates.finding.names import role_of
from svm_oracle.candidates.finding.script import Script
from svm_oracle.candidates.scripts.replay import steps_of, trainings_of
from svm_oracle.candidates.scripts.selection import Import, names_read, names_set
from svm_oracle.candidates.scripts.slicing import ScriptSteps

DATA_ROLES = {"X", "y", "queries", "test_labels"}
LIBRARY_MODEL = r"sklearn(?!\.(metrics|utils|preprocessing|datasets|model_selection import train))"
FIXED_WIDTH = r"[\w.]*\(?(\[[-\d., ]+\]|\d+)\)?"  # a starting w that suits only the script's own data


def sections_of(module: ModuleType) -> list[EntryPoint]:
    """Those with a parameter come first."""
    steps = steps_of(module)
    found = (entry for at in steps.trainings() for entry in _section(module, steps, at))
    return sorted(found, key=lambda each: not each.parameter)


def _wanted(steps: ScriptSteps, start: int, every: set[str]) -> list[str]:
    """The variables that hold the model. None where a loop does something else than to train."""
    node = steps.all[start].node
    state = {name for name in every if role_of(name) in STATE_ROLES}
    wanted = state & steps.results(start, state).keys()
    if isinstance(node, ast.For | ast.While):
        return sorted(wanted) * _has_weights(steps.changes(node) & steps.reads(node))
    return sorted(wanted if _has_weights(wanted) else wanted | steps.changes(node))


def _has_weights(variables: set[str]) -> bool:
    return any(role_of(each) in {"w", "alpha"} for each in variables)


def _section(module: ModuleType, steps: ScriptSteps, start: int) -> Iterator[EntryPoint]:
    every = {name for each in steps.all for name in steps.changes(each.node)}
    wanted = _wanted(steps, start, every)
    if not wanted or start not in (starts := trainings_of(steps, wanted)):
        return
    script = Script(steps.all[:start])
    offered = {each.name: each for name in sorted(every) for each in _argument(name, script)}
    for _ in range(2):  # what the script makes of other data that it is given, it goes on making
        kept, taken = steps.needed(start, wanted, offered)
        data = {name for name in taken & offered.keys() if role_of(name) in {"X", "y"}}
        for name in (each for each in data if "train" not in each.lower()):
            if any(names_read(value) & data - {name} for value in script.assigned(name)[-1:]):
                del offered[name]
    lacking = taken & every - offered.keys() - {*vars(module), *vars(builtins), "*", "break"}
    for node in (node for each in kept.values() for node in ast.walk(each.node)):
        if isinstance(node, Import) or isinstance(getattr(node, "ctx", None), ast.Store):
            lacking -= names_set(node) | {getattr(node, "id", "")}
    arguments = [each for name, each in offered.items() if name in taken]
    arguments += [Argument(name, "call", role_of(name)) for name in sorted(lacking)]
    code = Code(None, module, statements=tuple(each.node for each in kept.values()))
    nth = starts.index(start) + 1
    method = f"{wanted}" + f", {nth}" * (nth > 1)
    place = steps.all[start].place.removeprefix(f"{module.__file__}, ")
    entry = EntryPoint(f"the script at {place}", code, method, tuple(arguments), Script(steps.all))
    if entry.having("X") and not re.search(LIBRARY_MODEL, code.text):
        yield in_context(entry)


def _argument(name: str, script: Script) -> Iterator[Argument]:
    """Data, sizes and numbers can be replaced. The script computes all else."""
    role, values = role_of(name), script.assigned(name)
    number = script.constant(values[-1]) if values else None
    if isinstance(number, str):
        return
    is_fixed = role == "w" and values and re.fullmatch(FIXED_WIDTH, ast.unparse(values[-1]))
    if role in DATA_ROLES or name == "C" or (is_fixed and number is None) or (role == "b" and number):
        yield Argument(name, "call", role, REQUIRED)
    elif isinstance(number, Real) and number:
        yield Argument(name, "call", role, REQUIRED if role.startswith("n_") else number)
