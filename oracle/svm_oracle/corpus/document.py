"""The JSON form of a case, as docs/cases.md describes it."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from svm_oracle.corpus.case import Case, Suite
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import KERNEL_PARAMETERS
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem
from svm_oracle.problem.names import Scheme
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import TASKS, TaskName

FORMAT = "svm-oracle-case"
VERSION = 1
MOST_NUMBERS = 20_000_000
ID = re.compile(r"[a-z0-9][a-z0-9._-]{0,99}")

_KEYS = {"format", "version", "id", "suite", "tags", "catches", "credit", "problem", "multiclass", "answer"}
_OPTIONAL_KEYS = {"task", "kernel", *KERNEL_PARAMETERS, "sample_weight"}
_CONTEST_KEYS = {"scheme", "sides", "X", "y", "sample_weight"}


def to_document(case: Case, answer: Mapping[str, Any] | None = None) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "id": case.id,
        "suite": case.suite,
        "tags": list(case.tags),
        "catches": case.catches,
        **({"credit": case.credit} if case.credit else {}),
        "problem": problem_document(case.problem),
        **({"multiclass": _contest_document(case.contest)} if case.contest else {}),
        **({"answer": answer} if answer else {}),
    }


def require_storable(problem: Problem) -> Problem:
    if problem.n * problem.d > MOST_NUMBERS:
        raise InputError(
            f"A case stores its zeros too, and holds at most {MOST_NUMBERS:,} numbers, not {problem.n:,} × "
            f"{problem.d:,}. Keep fewer rows, or grade a model of this data with `svm-oracle check`."
        )
    if (problem.loss, problem.intercept) != ("hinge", "free"):
        raise InputError(
            "A case states the textbook problem: the hinge loss and a free intercept. "
            "Store that one; grading adapts it to what each candidate declares."
        )
    return problem


def problem_document(problem: Problem) -> dict[str, Any]:
    require_storable(problem)
    return {
        **({} if problem.task == "c-svc" else {"task": problem.task}),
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
        *[problem.task] * (problem.task != "c-svc"),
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
    _require_known("It", document, _KEYS)
    name = require_id(_text(document, "id"))
    suite = document.get("suite", "core")
    if suite not in get_args(Suite):
        raise InputError(f'"suite" must be one of {", ".join(get_args(Suite))}, not {suite!r}.')
    tags = document.get("tags", [])
    if not isinstance(tags, list) or not all(isinstance(tag, str) for tag in tags):
        raise InputError(f'"tags" must be a list of strings, not {tags!r}.')
    problem = _problem(document.get("problem"))
    contest = _contest(document["multiclass"], problem) if "multiclass" in document else None
    return Case(
        name, suite, tuple(tags), _text(document, "catches"), problem, _text(document, "credit"), contest
    )


def to_text(value: Any, indent: str = "") -> str:
    """Strict JSON that reads well in a diff: one key or one row of a matrix on each line."""
    inner = indent + "  "
    if isinstance(value, Mapping):
        lines = [f"{inner}{json.dumps(key)}: {to_text(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], list):
        return "[\n" + ",\n".join(inner + to_text(row) for row in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _text(document: dict[str, Any], key: str) -> str:
    value = document.get(key, "")
    if not isinstance(value, str):
        raise InputError(f'"{key}" must be a string, not {value!r}.')
    return value


def _problem(stated: Any) -> Problem:
    task: Any = stated.get("task", "c-svc") if isinstance(stated, dict) else "c-svc"
    if task not in get_args(TaskName):
        raise InputError(f'"task" must be one of {", ".join(get_args(TaskName))}, not {task!r}.')
    *needed, last = ["X", *["y"] * (task != "one-class"), *TASKS[task].parameters]
    if not isinstance(stated, dict) or not {*needed, last} <= stated.keys():
        raise InputError(
            f'"problem" must be an object with at least {json.dumps(needed)[1:-1]} and "{last}".'
        )
    _require_known('"problem"', stated, {*needed, last, *_OPTIONAL_KEYS})
    keywords: dict[str, Any] = stated | ({"C": math.inf} if stated.get("C") == "inf" else {})
    if task.endswith("svc"):
        if not isinstance(stated["y"], list) or any(label not in (-1, 1) for label in stated["y"]):
            raise InputError('"y" must be a list of -1 and 1.')
        keywords["y"] = list(map(int, stated["y"]))
    problem = Problem(**keywords)
    # Another program that reads the file would not know this one's defaults.
    for name in KERNEL_PARAMETERS:
        if name in problem.kernel_parameters:
            if not isinstance(stated.get(name), int | float):
                raise InputError(f'The {problem.kernel} kernel needs "{name}", as a number.')
        elif name in stated:
            raise InputError(
                f'The {problem.kernel} kernel has no {name}. Remove it, or name another "kernel".'
            )
    return problem


def _contest_document(contest: Subproblem) -> dict[str, Any]:
    whole = contest.tournament
    return {
        "scheme": whole.scheme,
        "sides": [whole.classes[place] for place in contest.sides],
        **({"sample_weight": whole.sample_weight.tolist()} if (whole.sample_weight != 1).any() else {}),
        "y": whole.y.tolist(),
        "X": dense(whole.X).tolist(),
    }


def _contest(stated: Any, problem: Problem) -> Subproblem:
    if not isinstance(stated, dict) or not _CONTEST_KEYS - {"sample_weight"} <= stated.keys():
        raise InputError('"multiclass" must be an object with "scheme", "sides", "X" and "y".')
    _require_known('"multiclass"', stated, _CONTEST_KEYS)
    is_numbered = isinstance(stated["y"], list) and all(type(label) is int for label in stated["y"])
    if stated["scheme"] not in get_args(Scheme) or not is_numbered or problem.task != "c-svc":
        raise InputError(
            '"multiclass" needs the task c-svc, the "scheme" ovo or ovr, and whole numbers in "y".'
        )
    whole = MulticlassProblem(stated["X"], stated["y"], stated["scheme"], stated.get("sample_weight"))
    for contest in whole.contests():
        if [whole.classes[place] for place in contest.sides] == stated["sides"]:
            own = contest.problem(kernel=problem.kernel)
            if all(
                np.array_equal(getattr(own, name), getattr(problem, name)) for name in ("X", "y", "weights")
            ):
                return contest
    raise InputError(
        '"problem" must hold the rows of the "sides" of "multiclass", with +1 for the last side.'
    )


def _require_known(what: str, given: dict[str, Any], known: set[str]) -> None:
    if unknown := sorted(given.keys() - known):
        raise InputError(f"{what} has the key {unknown[0]!r}. Use only {', '.join(sorted(known))}.")
