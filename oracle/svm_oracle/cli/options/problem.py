"""The options that state a problem, shared by every command that takes DATA.

A command declares `*, options: ProblemOptions = NO_OPTIONS` and calls `load_problem(data, options)`.
"""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from svm_oracle.cli.options.whole import Whole
from svm_oracle.formats.layout import AS_THE_FILE_SAYS, Layout
from svm_oracle.formats.spelling import option_for
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import KernelName
from svm_oracle.problem.tasks import Intercept, Loss, TaskName

if TYPE_CHECKING:
    from svm_oracle.formats.data.dataset import Dataset
    from svm_oracle.problem.problem import Problem

LayoutOptions = Annotated[Layout, Parameter(name="*", group="Reading tables")]


@Parameter(name="*", group="The problem")
@dataclass(frozen=True, kw_only=True)
class ProblemOptions:
    """Every keyword of Problem. None is an option that was not given.

    Parameters
    ----------
    C
        The price of the loss, or inf for the hard margin. Default: 1.
    kernel
        Default: linear.
    gamma
        A number, "scale" or "auto", for poly and rbf. Default: scale.
    degree
        For poly. Default: 3.
    coef0
        For poly. Default: 0.
    sample_weight
        A text file with the weight of each row, one a line.
    class_weight
        "balanced", "none", or LABEL=WEIGHT pairs such as 1=5,-1=0.5.
    loss
        Default: hinge.
    intercept
        Default: free.
    intercept_scaling
        B in the penalty ½(b/B)² of a penalized intercept. Default: 1.
    task
        Default: c-svc.
    nu
        For nu-svc, nu-svr and one-class. Default: 0.5.
    epsilon
        For epsilon-svr: the half-width of the tube. Default: 0.1.
    """

    C: Annotated[float | None, Parameter(name=["-C", "-c", "--C"])] = None
    kernel: KernelName | None = None
    gamma: str | None = None
    degree: Whole | None = None
    coef0: float | None = None
    sample_weight: Path | None = None
    class_weight: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    loss: Loss | None = None
    intercept: Intercept | None = None
    intercept_scaling: float | None = None
    task: TaskName | None = None
    nu: float | None = None
    epsilon: float | None = None
    layout: LayoutOptions = AS_THE_FILE_SAYS


NO_OPTIONS = ProblemOptions()


def load_problem(data: str, options: ProblemOptions = NO_OPTIONS) -> "Problem":
    """The problem in a file or a case. The options that were given override a case's own."""
    return load_described(data, options)[0]


def load_described(data: str, options: ProblemOptions = NO_OPTIONS) -> tuple["Problem", str]:
    """The problem, and a line on how DATA was read."""
    return described(*load_rows(data, options), options)


def described(read: "Dataset", own: "Problem | None", options: ProblemOptions) -> tuple["Problem", str]:
    from svm_oracle.problem.problem import Problem

    keywords = keywords_of(options, read.y)
    try:
        problem = replace(own, **keywords) if own else Problem(read.X, read.y, **keywords)
    except InputError as error:  # the cause may be another column than the user meant
        raise InputError(f"{error}\nThe data was read as {read.description}.") from None
    refuse_idle_options(options, problem)
    positive = f"; positive class {problem.classes[1]!r}" if problem.is_classification else ""
    return problem, read.description + positive


def load_rows(data: str, options: ProblemOptions) -> tuple["Dataset", "Problem | None"]:
    """The rows and labels of DATA and, if it is a case, its own problem."""
    from svm_oracle.formats.data import as_kernel_matrix, read_data
    from svm_oracle.formats.data.dataset import Dataset

    path = Path(data)
    if path.exists() and path.suffix.lower() != ".json":
        read = read_data(data, options.layout, task=options.task or "c-svc")
        return as_kernel_matrix(read) if options.kernel == "precomputed" else read, None

    from svm_oracle.corpus.load import find_case, read_case

    try:
        own = (read_case(path) if path.exists() else find_case(data)).problem
    except InputError as error:
        raise InputError(f"There is no file {data!r}. " * (not path.exists()) + str(error)) from None
    return Dataset(own.X, own.y, f"case {data}"), own


def refuse_idle_options(options: ProblemOptions, problem: "Problem") -> None:
    """--gamma with the default kernel is a slip, and would prove the answer to another question."""
    used = {*problem.parameters, *problem.kernel_parameters}
    for choice, names in {"task": ("C", "nu", "epsilon"), "kernel": ("gamma", "degree", "coef0")}.items():
        for name in names:
            if getattr(options, name) is not None and name not in used:
                raise InputError(
                    f"{option_for(name)} has no effect with --{choice} {getattr(problem, choice)}. "
                    f"Leave it out, or choose another --{choice}."
                )


def keywords_of(options: ProblemOptions, labels: Any) -> dict[str, Any]:
    """The options that were given, as keywords of Problem."""
    given = {field.name: getattr(options, field.name) for field in fields(options) if field.name != "layout"}
    if options.gamma not in {None, "scale", "auto"}:
        given["gamma"] = _number(given["gamma"], '--gamma takes a number, "scale" or "auto"')
    if options.class_weight not in {None, "balanced"}:
        is_text = labels is not None and labels.dtype.kind in "OU"
        given["class_weight"] = _class_weight(given["class_weight"], text_labels=is_text)
    if options.sample_weight is not None:
        from svm_oracle.formats.data import read_weights

        rows = None if labels is None else len(labels)
        given["sample_weight"] = read_weights(options.sample_weight, options.layout, rows=rows)
    return {name: value for name, value in given.items() if value is not None}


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
