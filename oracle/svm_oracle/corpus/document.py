"""The JSON form of a case, as docs/cases.md describes it."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import UNSET, Struct, UnsetType

from svm_oracle.corpus.case import Case, Suite
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import DEFAULT_KERNEL, KERNEL_PARAMETERS
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem, kernel_type_in
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS, JointLoss, Scheme, TaskName

FORMAT = "svm-oracle-case"
VERSION = 1
MOST_NUMBERS = 20_000_000
ID = re.compile(r"[a-z0-9][a-z0-9._-]{0,99}")
_TASK_KEYS = ("y", *dict.fromkeys(name for task in TASKS.values() for name in task.parameters))


class _Problem(Struct, forbid_unknown_fields=True):
    """Problem checks the arrays, and the range of each number."""

    X: list[Any]
    y: list[Any] | UnsetType = UNSET
    sample_weight: list[Any] | None = None
    task: TaskName = DEFAULT_TASK
    multiclass: JointLoss | UnsetType = UNSET
    C: float | Literal["inf"] | UnsetType = UNSET
    nu: float | UnsetType = UNSET
    epsilon: float | UnsetType = UNSET
    kernel: str = DEFAULT_KERNEL
    gamma: float | UnsetType = UNSET
    degree: int | float | UnsetType = UNSET
    coef0: float | UnsetType = UNSET


class _Multiclass(Struct, forbid_unknown_fields=True):
    scheme: Scheme
    sides: list[float]  # the labels of the subproblem
    X: list[Any]
    y: list[int]
    sample_weight: list[Any] | None = None


class _Case(Struct, forbid_unknown_fields=True):
    format: str
    version: float
    id: str
    problem: _Problem
    suite: Suite = "core"
    tags: tuple[str, ...] = ()
    catches: str = ""
    credit: str = ""
    multiclass: _Multiclass | UnsetType = UNSET
    answer: Any = None


def to_document(case: Case, answer: Mapping[str, Any] | None = None) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "id": case.id,
        "suite": case.suite,
        "tags": list(case.tags),
        "catches": case.catches,
        **({"credit": case.credit} if case.credit else {}),
        "problem": _problem_document(require_storable(case.problem)),
        **({"multiclass": _subproblem_document(case.subproblem)} if case.subproblem else {}),
        **({"answer": answer} if answer else {}),
    }


def require_storable(problem: Problem) -> Problem:
    if problem.n * problem.d > MOST_NUMBERS:
        raise InputError(
            f"A case stores its zeros too, and holds at most {MOST_NUMBERS:,} numbers, not {problem.n:,} × "
            f"{problem.d:,}. Keep fewer rows, or grade a model of this data with `svm-oracle check`."
        )
    if (problem.loss, problem.penalty, problem.intercept) != ("hinge", "l2", "free"):
        raise InputError(
            "A case states the textbook problem: the hinge loss, ½‖w‖² and a free intercept. "
            "Store that one; grading adapts it to what each candidate declares."
        )
    return problem


def _problem_document(problem: Problem) -> dict[str, Any]:
    return {
        **({} if problem.task == DEFAULT_TASK else {"task": problem.task}),
        **problem.variant,
        **({"C": "inf"} if problem.is_hard_margin else problem.parameters),
        "kernel": problem.kernel,
        **problem.kernel_parameters,
        **({"sample_weight": problem.weights.tolist()} if problem.is_weighted else {}),
        **({} if problem.y is None else {"y": problem.written_targets}),
        "X": dense(problem.X).tolist(),
    }


def kind_tags(problem: Problem) -> tuple[str, ...]:
    """The tags that follow from the problem itself."""
    kinds = {"hard-margin": problem.is_hard_margin, "weighted": problem.is_weighted}
    return (
        problem.kernel,
        *[problem.task] * (problem.task != DEFAULT_TASK),
        *(tag for tag, applies in kinds.items() if applies),
    )


def require_id(name: str) -> str:
    if not ID.fullmatch(name):
        raise InputError(
            f'An id must be up to 100 lower-case letters, digits, ".", "_" and "-", not {name!r}.'
        )
    return name


def from_document(document: Any) -> Case:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            f'It is not a case: it lacks "format": "{FORMAT}". Give data as CSV, svmlight or .npz, and keep '
            "other JSON out of a folder of cases."
        )
    if document.get("version") != VERSION:
        raise InputError(
            f"Its version is {document.get('version')!r}, and this svm-oracle reads version {VERSION}. "
            "Correct it, or upgrade svm-oracle."
        )
    try:
        stored = msgspec.convert(document, _Case)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. Correct it: docs/cases.md lists each key and its values.") from None
    id, problem = require_id(stored.id), _problem(stored.problem)
    subproblem = None if stored.multiclass is UNSET else _subproblem(stored.multiclass, problem)
    return Case(id, stored.suite, stored.tags, stored.catches, problem, stored.credit, subproblem)


def to_text(value: Any, indent: str = "") -> str:
    """Strict JSON that reads well in a diff: one key or one row of a matrix on each line."""
    inner = indent + "  "
    if isinstance(value, Mapping):
        lines = [f"{inner}{json.dumps(key)}: {to_text(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], list):
        return "[\n" + ",\n".join(inner + to_text(row) for row in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _problem(stored: _Problem) -> Problem:
    stated = {name: value for name, value in msgspec.structs.asdict(stored).items() if value is not UNSET}
    task, kernel = TASKS[stored.task], kernel_type_in(stated)
    if task.is_classification and "y" in stated and "multiclass" not in stated:
        if any(label not in (-1, 1) for label in stated["y"]):
            raise InputError('"y" must be a list of -1 and 1.')
        stated["y"] = list(map(int, stated["y"]))
    _require_keys(stated, f"task {task.name}", ["y"] * task.has_y + [*task.parameters], _TASK_KEYS)
    if stored.C == "inf":
        stated["C"] = math.inf
    problem = Problem(**stated)
    _require_keys(stated, f"{kernel.name} kernel", kernel.parameters, KERNEL_PARAMETERS)
    return problem


def _require_keys(stated: dict[str, Any], owner: str, needed: Sequence[str], among: Iterable[str]) -> None:
    """Another program that reads the file would not know this one's defaults."""
    for name in among:
        if name in needed and name not in stated:
            raise InputError(f'The {owner} needs "{name}". Add it to "problem".')
        if name in stated and name not in needed:
            raise InputError(f'The {owner} has no {name}. Remove it, or name another "task" or "kernel".')


def _subproblem_document(subproblem: Subproblem) -> dict[str, Any]:
    multiclass = subproblem.multiclass
    return {
        "scheme": multiclass.scheme,
        "sides": subproblem.labels,
        **({"sample_weight": multiclass.weights.tolist()} if (multiclass.weights != 1).any() else {}),
        "y": multiclass.y.tolist(),
        "X": dense(multiclass.X).tolist(),
    }


def _subproblem(stored: _Multiclass, problem: Problem) -> Subproblem:
    if problem.is_joint:
        raise InputError('A joint loss is one problem. Remove the "multiclass" that stands beside "problem".')
    if problem.task != DEFAULT_TASK:
        raise InputError(f'"multiclass" needs the task {DEFAULT_TASK}. Remove it, or the "task".')
    multiclass = MulticlassProblem(stored.X, stored.y, stored.scheme, stored.sample_weight)
    for subproblem in multiclass.subproblems():
        if subproblem.labels == stored.sides:
            own = subproblem.problem(kernel=problem.kernel)
            if all(np.array_equal(getattr(own, key), getattr(problem, key)) for key in ("X", "y", "weights")):
                return subproblem
    raise InputError(
        '"problem" must hold the rows of the "sides" of "multiclass", with +1 for the last side.'
    )
