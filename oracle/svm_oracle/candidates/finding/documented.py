"""Whether a definition is already in one of the documented forms, which then keep their meaning."""

import ast
import inspect
from dataclasses import replace
from typing import Any

from svm_oracle.candidates.finding.code import Code, is_authors, name_in, returned_by
from svm_oracle.candidates.finding.entries import arguments_of
from svm_oracle.candidates.finding.names import PREDICTS, PROGRESS, role_of, suggests
from svm_oracle.candidates.finding.trials import Overtime, contained, toys
from svm_oracle.candidates.interface import Request
from svm_oracle.candidates.python.calling import OFFERED
from svm_oracle.candidates.python.local import LocalSession
from svm_oracle.candidates.python.opening import Opening
from svm_oracle.candidates.python.readout import KEYS
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import C_SVC

SCIKIT_NAMES = {"coef_", "dual_coef_"}
GLANCE_SECONDS = 0.5  # a wrong call fails at once


def is_documented(code: Code) -> bool:
    """By its signature and what it returns. It is not run."""
    definition = code.definition
    if not is_authors(definition) or hasattr(definition, "declaration"):
        return True
    if inspect.isclass(definition):
        built = {each.name for each in arguments_of(definition, "constructor")}
        needed = [each for each in arguments_of(getattr(definition, "fit", None), "call") if each.is_required]
        states_f = hasattr(definition, "decision_function") or bool(SCIKIT_NAMES & code.names)
        return bool(built & {"C", "c", "nu"}) and 1 <= len(needed) <= 2 and states_f
    arguments = list(arguments_of(definition, "call"))
    usual = [{"X", "gram", ""}, {"y", "nu", ""}, {"C", "regularizer", "alpha", ""}]
    has_C = any(each.name in {"C", "c"} for each in arguments[2:])
    in_order = all(
        each.role in roles or each.name in OFFERED
        for each, roles in zip(arguments, usual[: 3 - has_C], strict=False)
    )
    return in_order and all(map(_is_documented_result, returned_by(definition) or ()))


def documented_ending(definition: Any, opening: Opening) -> str:
    """Of one fit to a toy. It counts as answered where the toy is no problem for it, or where it is slow."""
    session, toy = LocalSession(definition, opening.settings), toys(is_regression=False)[0]
    declaration = replace(session.profile().declaration, **opening.declared)
    if declaration.task != C_SVC.name or declaration.needs_separable_data:
        return "answered"
    problem = Problem(toy.X, toy.y, C=1.0)
    request = Request(problem=problem, declaration=declaration, queries=toy.points, settings=opening.settings)
    try:
        with contained(opening.seconds and GLANCE_SECONDS):
            return session.fit(request).ending.replace("unsupported", "answered")
    except Overtime:
        return "answered"


def states_its_outputs(code: Code) -> bool:
    """A function that leaves nothing to work out. A bare (w, b) may mean w·x − b, if a predictor says so."""
    returned = returned_by(code.definition) or []
    keys = {getattr(key, "value", None) for each in returned for key in getattr(each, "keys", ())}
    if keys & {"decision_function", "predict"}:
        return keys <= set(KEYS)
    has_predictor = any(
        is_authors(each) and suggests(PREDICTS, name) for name, each in vars(code.module).items()
    )
    is_plain = all(isinstance(each, ast.Tuple | ast.Call | ast.Dict) for each in returned) and keys <= set(
        KEYS
    )
    return code.definition.__name__ == "fit" and is_plain and not has_predictor


def _is_documented_result(value: ast.expr) -> bool:
    if not isinstance(value, ast.Tuple):
        is_predictor = isinstance(value, ast.Lambda) or suggests("predict", name_in(value))
        return not is_predictor and role_of(name_in(value)) not in {"w", "alpha"}
    names = [name_in(each) for each in value.elts]
    return len(names) == 2 and role_of(names[0]) not in {"b", "alpha"} and not suggests(PROGRESS, names[1])
