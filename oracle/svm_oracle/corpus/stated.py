"""A problem as a user states it: a file, a case or arrays, and options that may still be text."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from svm_oracle.formats.data import as_kernel_matrix, read_data, read_weights
from svm_oracle.formats.data.dataset import Dataset
from svm_oracle.formats.layout import AS_THE_FILE_SAYS, Layout
from svm_oracle.formats.spelling import option_for
from svm_oracle.problem.arrays import as_matrix
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import DEFAULT_KERNEL, KERNEL_PARAMETERS, KERNELS
from svm_oracle.problem.labels import as_labels
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS

GivenData = str | os.PathLike[str] | tuple[Any, Any]


def rows_of(data: GivenData, layout: Layout, options: Mapping[str, Any]) -> tuple[Dataset, Problem | None]:
    """The rows and labels and, for a case, its own problem. Of the options, the task and kernel matter."""
    task, kernel = options.get("task", DEFAULT_TASK), options.get("kernel", DEFAULT_KERNEL)
    for name, choice, choices in (("task", task, TASKS), ("kernel", kernel, KERNELS)):
        if choice not in choices:
            raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {choice!r}.")
    if not isinstance(data, str | os.PathLike):
        read = _arrays(data, layout, has_y=TASKS[task].has_y)
    elif Path(data).exists() and Path(data).suffix.lower() != ".json":
        read = read_data(data, layout, task=task)
    else:
        own = _case_problem(os.fspath(data))
        return Dataset(own.X, own.y, f"case {data}"), own
    return read if KERNELS[kernel].has_features else as_kernel_matrix(read), None


def as_keywords(options: Mapping[str, Any], layout: Layout, labels: Any) -> dict[str, Any]:
    """For Problem, with what was typed as text, or named as a file, read."""
    keywords = dict(options)
    if isinstance(text := options.get("gamma"), str) and text not in {"scale", "auto"}:
        keywords["gamma"] = _number(text, '--gamma takes a number, "scale" or "auto"')
    if isinstance(text := options.get("class_weight"), str) and text != "balanced":
        keywords["class_weight"] = _class_weight(text, text_labels=labels.dtype.kind in "OU")
    if isinstance(path := options.get("sample_weight"), str | os.PathLike):
        keywords["sample_weight"] = read_weights(path, layout, rows=len(labels))
    return keywords


def refuse_idle(options: Collection[str], problem: Problem) -> None:
    """--gamma with the default kernel is a slip, and would prove the answer to another question."""
    of_tasks = {name for task in TASKS.values() for name in task.parameters}
    used = {*problem.parameters, *problem.kernel_parameters}
    for choice, names in (("task", of_tasks), ("kernel", KERNEL_PARAMETERS)):
        for name in options:
            if name in names and name not in used:
                raise InputError(
                    f"{option_for(name)} has no effect with --{choice} {getattr(problem, choice)}. "
                    f"Leave it out, or choose another --{choice}."
                )


def _arrays(data: Any, layout: Layout, *, has_y: bool) -> Dataset:
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise InputError(f"The data is a {type(data).__name__}. Give a path, the id of a case, or (X, y).")
    if layout != AS_THE_FILE_SAYS:
        raise InputError("(X, y) is not a table. Leave out the options for reading tables.")
    X = as_matrix(data[0])
    return Dataset(X, as_labels(data[1] if has_y else [1] * X.shape[0], X.shape[0]), "arrays")


def _case_problem(name: str) -> Problem:
    from svm_oracle.corpus.load import find_case, read_case

    path = Path(name)
    try:
        return (read_case(path) if path.exists() else find_case(name)).problem
    except InputError as error:
        raise InputError(f"There is no file {name!r}. " * (not path.exists()) + str(error)) from None


def _class_weight(text: str, *, text_labels: bool) -> dict[Any, float]:
    if text == "none":
        return {}
    rule = '--class-weight takes "balanced", "none" or LABEL=WEIGHT pairs such as 1=5,-1=0.5'
    pairs = [pair.rpartition("=") for pair in text.split(",")]
    weights = {
        label.strip() if text_labels else _number(label, rule): _number(weight, rule)
        for label, _, weight in pairs
    }
    if len(weights) < len(pairs):
        raise InputError(f"--class-weight names a label twice in {text!r}. Give each label one weight.")
    return weights


def _number(text: str, rule: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{rule}, not {text!r}.") from None
