"""Saved models, whatever their form."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np

from svm_oracle.formats.models.liblinear import read_liblinear
from svm_oracle.formats.models.libsvm import read_libsvm
from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.formats.models.svmlight import read_svmlight
from svm_oracle.formats.source import Source, reading
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import Intercept, Loss

Runnable = Callable[[Any], Outputs]
Chosen = TypeVar("Chosen")

JSON_FORM = '{"w": [1.5, -2], "b": 0.5}'
FORMS = f"the models of LIBSVM, LIBLINEAR, SVMlight and OpenCV, ONNX, and JSON such as {JSON_FORM}"
READERS = {"svm_type": read_libsvm, "solver_type": read_liblinear, "SVM-light": read_svmlight}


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
        return _read(source, lambda saved, outputs: saved())


def read_runnable(path: str | os.PathLike[str]) -> SavedModel | Runnable:
    """What has a runtime can be run even if it holds no SVM that can be graded."""

    def either(saved: Callable[[], SavedModel], outputs: Runnable) -> SavedModel | Runnable:
        with suppress(InputError):
            return saved()
        return outputs

    with reading(path, forms=FORMS) as source:
        return _read(source, either)


def _read(
    source: Source, choose: Callable[[Callable[[], SavedModel], Runnable], Chosen]
) -> SavedModel | Chosen:
    if source.content.startswith(b"\x08"):  # ONNX has no signature, but its first field is its version
        with _extra("onnx"):
            from svm_oracle.formats.models.graph import graph_in, read_graph
        return choose(partial(read_graph, graph := graph_in(source.content)), graph.outputs)
    lines = [] if source.content.startswith((b"\x80", b"PK")) else source.lines  # a pickle is no text
    first_word = next((line.split()[0] for line in lines if line.strip()), "")
    if reader := READERS.get(first_word):
        return reader(lines)
    if first_word.startswith(("<?xml", "%YAML", "{")) and re.search(rb"svm(Type|_type)", source.content):
        with _extra("opencv"):
            from svm_oracle.formats.models.opencv import loaded
        svm = loaded("\n".join(lines).lstrip())
        return choose(lambda: svm.saved, svm.outputs)
    if first_word.startswith("{"):
        return _read_json(lines)
    raise InputError(
        f"it is no model that is read. Those are {FORMS}. Name the data first and the model second. "
        "A pickle is never opened: load it yourself and call svm_oracle.assert_optimal."
    )


@contextmanager
def _extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise InputError(f"reading it takes an extra. Run: pip install 'svm-oracle[{name}]'") from None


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
