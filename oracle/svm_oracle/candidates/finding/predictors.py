"""The candidate's own predictions, by which every other output is confirmed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from svm_oracle.candidates.finding import names
from svm_oracle.candidates.finding.code import is_authors, is_name, methods_of
from svm_oracle.candidates.finding.entries import Argument, arguments_of
from svm_oracle.candidates.finding.names import suggests
from svm_oracle.candidates.finding.state import Leftover
from svm_oracle.candidates.finding.trials import TrialFit
from svm_oracle.problem.arrays import Floats

MOST_WAYS = 12  # to fill in the arguments of one function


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
    if fit.call.entry.having("queries") and not fit.call.entry.is_class:  # it trains and predicts at once
        found += _outputs(fit, fit.call.entry.name, [(fit.call.training("Q"), "{}")])
    for name, callee, function in _callees(fit, parts):
        ways = list(_ways(fit, callee, function, parts))
        found += (outputs := _outputs(fit, name, ways))
        if not outputs and (suggests(names.SURELY_PREDICTS, name) or "." not in callee):
            silent.append((name, [around.format(call) for call, around in ways]))
    for name, calls in silent:
        # Beside one that answers, the others may be helpers that take something else than points.
        is_needed = not found or (name == "predict" and all(each.name != name for each in found))
        if is_needed and calls and all(failures := [fit.failure(each) for each in calls]):
            raise BrokenPredictor(f"gave a model, but {calls[0]} {failures[0]}")
    if silent and not found:
        raise BrokenPredictor(f"gave a model, but {silent[0][0]} gave no number for each point")
    return sorted(
        found, key=lambda each: (each.name not in {"decision_function", "predict"}, each.name[0] == "_")
    )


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
    askable.sort(key=lambda each: (each.role != "queries", each.role not in {"X", "gram"}))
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
    given = (
        call.value(Argument(argument.name, "call", role), "Q") if role not in {"w", "b", "queries"} else None
    )
    if given:
        return [*same[:1], given, *["np.ones(len(Q))"] * (role == "y")]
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
    whole = ["result"] * (not sizes)
    return [*(same or alike or fitting or whole)] if same or alike or argument.is_required else [None]


def _outputs(fit: TrialFit, name: str, ways: Iterable[tuple[str, str]]) -> list[Predictor]:
    """Of the first way that gives any. It may return labels and scores together."""
    for call, around in ways:
        returns_several = np.all(fit.value(around.format(f"isinstance({call}, tuple)"), Q=fit.toy.points))
        expressions = [around.format(call + item) for item in (("[0]", "[1]") if returns_several else ("",))]
        values = ((each, fit.numbers(each, fit.toy.points)) for each in expressions)
        if found := [Predictor(name, each, numbers) for each, numbers in values if numbers is not None]:
            return found
    return []
