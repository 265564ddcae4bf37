"""Saved models, whatever their form."""

import os
from typing import TYPE_CHECKING, Literal

import msgspec
import numpy as np

from svm_oracle.formats.models.liblinear import read_liblinear
from svm_oracle.formats.models.libsvm import read_libsvm
from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.formats.source import reading
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import Intercept, Loss

if TYPE_CHECKING:
    from svm_oracle.formats.models.runtime import Graph

JSON_FORM = '{"w": [1.5, -2], "b": 0.5}'
FORMS = f"the models of LIBSVM and LIBLINEAR, ONNX, and JSON such as {JSON_FORM}"


class WrittenModel(msgspec.Struct, omit_defaults=True):
    """Lists may be nested as scikit-learn's `coef_` and `intercept_` are. Other keys are passed over."""

    w: list[float | list[float]]
    b: float | tuple[float] | None = None
    C: float | Literal["inf"] | None = None
    loss: Loss | None = None
    intercept: Intercept | None = None
    intercept_scaling: float | None = None


def read_model(path: str | os.PathLike[str]) -> SavedModel:
    with reading(path, forms=FORMS) as source:
        if graph := _graph_in(source.content):
            from svm_oracle.formats.models.graph import read_graph

            return read_graph(graph)
        lines = [] if source.content.startswith((b"\x80", b"PK")) else source.lines  # a pickle is no text
        first_word = next((line.split()[0] for line in lines if line.strip()), "")
        if first_word == "svm_type":
            return read_libsvm(lines)
        if first_word == "solver_type":
            return read_liblinear(lines)
        if first_word.startswith("{"):
            return _read_json(lines)
        raise InputError(
            f"it is no model that is read. Those are {FORMS}. Name the data first and the model second. "
            "A pickle is never opened: load it yourself and call svm_oracle.assert_optimal."
        )


def read_runnable(path: str | os.PathLike[str]) -> "SavedModel | Graph":
    """A graph can be run whatever it holds."""
    with reading(path) as source:
        graph = _graph_in(source.content)
    try:
        return read_model(path)
    except InputError:
        if graph is None:
            raise
        return graph


def _graph_in(content: bytes) -> "Graph | None":
    if not content.startswith(b"\x08"):  # ONNX has no signature, but its first field is its version
        return None
    try:
        from svm_oracle.formats.models.graph import graph_in
    except ImportError:
        raise InputError("reading ONNX takes an extra. Run: pip install 'svm-oracle[onnx]'") from None
    return graph_in(content)


def _read_json(lines: list[str]) -> SavedModel:
    try:
        keywords = msgspec.to_builtins(msgspec.json.decode("\n".join(lines), type=WrittenModel))
        (w,) = np.array(keywords.pop("w"), dtype=float, ndmin=2)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON such as {JSON_FORM} ({error}). Give one w and one b.") from None
    function = SavedFunction(w=w, b=np.array(keywords.pop("b", None)).item())
    if keywords.get("C") == "inf":
        keywords["C"] = np.inf
    return SavedModel(kind="JSON", keywords=keywords, functions=(function,), has_known_trainer=False)
