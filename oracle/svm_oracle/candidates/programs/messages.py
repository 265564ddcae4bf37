"""The three messages of the protocol, from which its JSON Schema is drawn. See docs/protocol.md."""

from dataclasses import fields
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.kernels import KernelName
from svm_oracle.problem.tasks import TaskName

VERSION = 1

Text = Annotated[str, Meta(min_length=1)]
Rows = list[list[float]]
# JSON has no NaN or infinity, and these are what its writers put in their place.
Number = float | Literal["NaN", "NA", "Inf", "-Inf", "Infinity", "-Infinity"] | None
Table = list[Number | list[Number]]  # a vector, or for more than two classes the rows of a matrix
Declared: Any = msgspec.defstruct(
    "Declaration",
    [(field.name, field.type, field.default) for field in fields(Declaration) if field.name != "task"],
    namespace={"__doc__": "What the solver minimizes. The defaults are the textbook SVM."},
    forbid_unknown_fields=True,
)


class Greeting(Struct, kw_only=True, forbid_unknown_fields=True):
    """The first line that the program writes."""

    protocol: Literal[1]
    name: Text
    version: Text
    declaration: Declared = msgspec.field(default_factory=Declared)
    tasks: tuple[TaskName, ...] = ("c-svc",)  # the first is graded, unless --task names another
    kernels: tuple[KernelName, ...] = ("linear",)
    weights: Literal["none", "class", "sample"] = "none"


class Fit(Struct, kw_only=True):
    """A request: train on X and y, then evaluate at the queries. Ignore keys that you do not know."""

    echo: float
    task: TaskName
    C: float | UnsetType = UNSET
    nu: float | UnsetType = UNSET
    epsilon: float | UnsetType = UNSET
    kernel: KernelName
    gamma: float | UnsetType = UNSET
    degree: int | UnsetType = UNSET
    coef0: float | UnsetType = UNSET
    seed: int
    X: Rows
    y: list[float] | UnsetType = UNSET
    classes: list[int] | UnsetType = UNSET
    sample_weight: list[float] | UnsetType = UNSET
    class_weight: tuple[float, ...] | UnsetType = UNSET
    queries: Rows


class Reply(Struct, kw_only=True, forbid_unknown_fields=True):
    """One line for each request: outputs, or else an error, or else why the request is unsupported."""

    echo: float
    scores: Table | None = None
    labels: list[Number] | None = None
    w: Table | float | None = None  # R and MATLAB write a vector of length 1 as a number
    b: Number | list[Number] | UnsetType = UNSET
    alpha: list[Number] | None = None
    converged: bool | None = None
    warnings: tuple[str, ...] = ()
    error: str | None = None
    unsupported: str | None = None


def schema() -> dict[str, Any]:
    references, definitions = msgspec.json.schema_components([Greeting, Fit, Reply])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"A line of the svm-oracle protocol, version {VERSION}",
        "oneOf": list(references),
        "$defs": definitions,
    }
