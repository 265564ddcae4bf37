"""The candidate's own predictions, by which every other output is confirmed."""

import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from svm_oracle.candidates.finding import names
from svm_oracle.candidates.finding.code import (
    functions_of,
    is_authors,
    is_name,
    methods_of,
    names_returned,
    source_of,
)
from svm_oracle.candidates.finding.entries import Argument, arguments_of
from svm_oracle.candidates.finding.names import role_of, suggests
from svm_oracle.candidates.finding.state import Leftover, parts_of
from svm_oracle.candidates.finding.trials import TrialFit
from svm_oracle.problem.arrays import Floats

MOST_WAYS = 12  # to fill in the arguments of one function
SECOND_COLUMN = "[:, 1]"  # of scores for each class


class Unread(Exception):
    """Why nothing can be attributed to the candidate."""


class BrokenPredictor(Unread):
    """To read the model some other way would hide this."""


@dataclass(frozen=True, eq=False)
class Predictor:
    name: str
    expression: str  # in Q, a matrix with one row a point
    values: Floats  # at the points of the first toy

    @property
    def gives_labels(self) -> bool:
        return bool(np.isin(self.values, (-1, 0, 1)).all())


def predictors_of(fit: TrialFit, parts: list[Leftover]) -> list[Predictor]:
    """Those under the documented names come first. Raises BrokenPredictor."""
    found, silent = [], []
    queries = fit.call.entry.having("queries")
    if queries and queries.place == "call" and inspect.isfunction(fit.call.entry.code.definition):
        # It trains and predicts at once.
        found += _outputs(fit, fit.call.entry.name, [(fit.call.training("Q"), "{}")])
    for name, callee, function in _callees(fit, parts):
        ways = list(_ways(fit, callee, function, parts))
        found += (outputs := _outputs(fit, name, ways))
        roles = {each.role for each in arguments_of(function, "call") if each.is_required}
        # A function with arguments of its own may belong to another solver, or to the script.
        is_foreign = callee.startswith("solver.") and ("" in roles or not ways)
        if not (outputs or is_foreign) and (suggests(names.SURELY_PREDICTS, name) or "." not in callee):
            takes_labels = bool(roles & {"y", "test_labels"})  # then it may give an accuracy
            silent.append((name, [around.format(call) for call, around in ways], takes_labels))
    for name, calls, takes_labels in silent:
        # Beside one that answers, the others may be helpers that take something else than points.
        is_needed = not found or (name == "predict" and all(each.name != name for each in found))
        if is_needed and calls and all(failures := [fit.failure(each) for each in calls]):
            raise BrokenPredictor(f"gave a model, but {calls[0]} {failures[0]}")
        if not (found or takes_labels):
            raise BrokenPredictor(f"gave a model, but {name} gave no number for each point")

    def rank(each: Predictor) -> tuple[bool, bool, int]:
        is_other = each.name not in {"decision_function", "predict"}
        return is_other, each.name[0] == "_", -each.expression.count("result")

    return sorted(found, key=rank)


def next_step(fit: TrialFit) -> str:
    """A line that calls the author's own code for a w or a b, where the fit leaves that to its caller."""
    parts, entry, done = parts_of(fit), fit.call.entry, "".join(fit.call.lines())
    lacking = {"w", "b"} - {each.role for each in parts if each.size and np.any(each.numbers)}
    methods = methods_of(entry.code.definition) if entry.is_class else {}
    for owner, members in (("model", methods), ("solver", vars(entry.code.module))):
        for name, function in members.items():
            is_step = is_name(name) and suggests(names.DERIVES, name) and not suggests(names.ASSISTS, name)
            if not (is_step and functions_of(function) == [function]) or f".{name}(" in done:
                continue
            arguments = [*arguments_of(function, "call")]
            given = {each: next(iter(_values(fit, each, parts)), None) for each in arguments}
            made = [role_of(each) for each in names_returned(function)]
            made = [role_of(name.rpartition("_")[2])] if made == [""] else made
            kept = map(role_of, re.findall(r"self\.(\w+) *=[^=]", source_of(function)))
            has_kernel = owner == "model" or any(each.role in {"kernel", "gram"} for each in arguments)
            is_callable = all(value or not each.is_required for each, value in given.items())
            if lacking & {*made, *kept} and is_callable and (has_kernel or fit.call.kernel.has_w):
                keywords = ", ".join(f"{each.name}={value}" for each, value in given.items() if value)
                targets = ", ".join(each if each in {"w", "b"} else "_" for each in made)
                return f"{targets} = " * bool(made) + f"{owner}.{name}({keywords})"
    return ""


def _callees(fit: TrialFit, parts: list[Leftover]) -> Iterator[tuple[str, str, Any]]:
    def predicts(name: str) -> bool:
        return suggests(names.PREDICTS, name) and not suggests(names.HAS_EFFECTS, name)

    owners: list[Any] = []
    for part in parts:
        if "." in part.expression or any(part.value is each for each in owners):
            continue
        owners.append(part.value)
        if is_authors(type(part.value)):
            methods = methods_of(type(part.value))
            for name in [*filter(predicts, methods)] or filter(partial(_may_predict, fit, methods), methods):
                yield name, f"{part.expression}.{name}", getattr(part.value, name)
        elif callable(part.value) and part.role != "kernel":
            yield part.name or "the function that it returns", part.expression, part.value
    for name, function in list(vars(fit.call.entry.code.module).items()):
        is_other = is_authors(function) and function is not fit.call.entry.code.definition
        if is_name(name) and is_other and predicts(name) and not isinstance(function, type):
            yield name, f"solver.{name}", function


def _may_predict(fit: TrialFit, methods: dict[str, Any], name: str) -> bool:
    """Where no name suggests it, as in another language: a public method of one argument."""
    is_other = name[0] == "_" or name == fit.call.entry.method or suggests(names.ASSISTS + "|kern", name)
    return not is_other and sum(each.is_required for each in arguments_of(methods[name], "call")) == 1


def _ways(fit: TrialFit, callee: str, function: Any, parts: list[Leftover]) -> Iterator[tuple[str, str]]:
    """Each call, with a template that turns its result into one number a point."""
    call, arguments = fit.call, list(arguments_of(function, "call"))
    rows = call.layout.rows.format("Q")
    askable = [each for each in arguments if each.role in {"queries", "X", "gram"} or each.is_required]
    trained_on = getattr(call.entry.having("X"), "name", "")
    askable.sort(key=lambda e: (e.role != "queries", e.role not in {"X", "gram"}, e.name == trained_on))
    for asked in [each for each in askable if each.role in {"queries", "X", "gram", ""}][:3]:
        others = [each for each in arguments if each is not asked]
        forms = [(rows, "{}"), ("q", f"[{{}} for q in {rows}]")]
        if call.entry.having("gram") and (asked.role == "gram" or not call.entry.having("X")):
            forms = [(f"{call.kernel_function}({pair})", "{}") for pair in ("Q, X", "X, Q")]
        for values in islice(product(*(_values(fit, each, parts) for each in others)), MOST_WAYS):
            rest = "".join(
                f", {each.name}={value}" for each, value in zip(others, values, strict=True) if value
            )
            yield from ((f"{callee}({asked.name}={query}{rest})", around) for query, around in forms)


def _values(fit: TrialFit, argument: Argument, parts: list[Leftover]) -> list[str | None]:
    """What a predictor's further argument may be: a part of the result, or what the fit was given."""
    call, role = fit.call, argument.role
    same = [each.expression for each in parts if each.name == argument.name]
    if not argument.is_required and role not in {"b", *call.selection}:
        return [None]
    if any(each.inside == argument.name for each in call.entry.arguments):  # a dict of settings
        return [(call.values("constructor") | call.values("call"))[argument.name]]
    given = (
        call.value(Argument(argument.name, "call", role), "Q")
        if role not in {"w", "b", "alpha", "queries"}
        else None
    )
    if given:
        return [*same[:1], given, *["np.ones(len(Q))"] * (role == "y"), *[None] * (not argument.is_required)]
    alike = [each.expression for each in parts if role and each.role == role]
    twin = next((each for each in call.entry.arguments if each.name == argument.name), None)
    if role not in {"w", "b"} and twin and not same:
        return [call.value(twin) or (repr(twin.default) if twin.is_number else None)]
    n, d = fit.toy.X.shape
    sizes = {"w": (d, d + 1), "b": (1,), "alpha": (n,)}.get(role)
    returned = [
        each for each in parts if "." not in each.expression and not suggests(names.PROGRESS, each.name)
    ]
    # With no name to go by, only a part of the right size will do, or else the whole result.
    fitting = [each.expression for each in returned if sizes and each.size in sizes]
    whole = ["model" if call.entry.is_class else "result"] * (not sizes)
    return [*(same or alike or fitting or whole)] if same or alike or argument.is_required else [None]


def _outputs(fit: TrialFit, name: str, ways: Iterable[tuple[str, str]]) -> list[Predictor]:
    """Of the first way that gives any. It may return labels and scores together."""
    for call, around in ways:
        returns_several = np.all(fit.value(around.format(f"isinstance({call}, tuple)"), Q=fit.toy.points))
        has_columns = fit.value(f"np.shape({around.format(call)})[1:]", Q=fit.toy.points) == (2,)
        items = ("[0]", "[1]") if returns_several else (SECOND_COLUMN if has_columns else "",)
        expressions = [around.format(call + item) for item in items]
        values = ((each, fit.numbers(each, fit.toy.points)) for each in expressions)
        found = [Predictor(name, each, numbers) for each, numbers in values if numbers is not None]
        # Two values that are no labels are accuracies.
        if found := [each for each in found if each.gives_labels or len(set(each.values)) != 2]:
            return found
    return []
