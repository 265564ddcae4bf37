"""Saved models: LIBSVM's, LIBLINEAR's, and JSON with w and b."""

import os
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np

from svm_oracle.formats.models.liblinear import read_liblinear
from svm_oracle.formats.models.libsvm import read_libsvm
from svm_oracle.formats.models.saved import Function, SavedModel
from svm_oracle.formats.source import lines_of, reading
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import Intercept, Loss

JSON_FORM = '{"w": [1.5, -2], "b": 0.5}'


@dataclass(frozen=True)
class Written:
    """Lists may be nested as scikit-learn's `coef_` and `intercept_` are. Other keys are passed over."""

    w: list[float | list[float]]
    b: float | tuple[float] | None = None
    C: float | Literal["inf"] | None = None
    loss: Loss | None = None
    intercept: Intercept | None = None
    intercept_scaling: float | None = None


def read_model(path: str | os.PathLike[str]) -> SavedModel:
    with reading(path) as content:
        if not content.startswith((b"\x80", b"PK")):  # a pickle, or an archive that holds one
            lines = lines_of(content)
            first = next((line.split()[0] for line in lines if line.strip()), "")
            if first.startswith("{"):
                return _read_json("\n".join(lines))
            if first in {"svm_type", "solver_type"}:
                return read_libsvm(lines) if first == "svm_type" else read_liblinear(lines)
        raise InputError(
            f"it is no model of LIBSVM or LIBLINEAR, nor JSON such as {JSON_FORM}. Name the data first and "
            "the model second. A pickle is never opened: load it yourself and call svm_oracle.assert_optimal."
        )


def _read_json(text: str) -> SavedModel:
    try:
        written = msgspec.json.decode(text, type=Written)
        (w,) = np.array(written.w, dtype=float, ndmin=2)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON such as {JSON_FORM} ({error}). Give one w and one b.") from None
    keywords = {name: value for name, value in vars(written).items() if name not in {"w", "b"}}
    keywords["C"] = np.inf if written.C == "inf" else written.C
    return SavedModel(
        kind="JSON",
        keywords={name: value for name, value in keywords.items() if value is not None},
        functions=(Function(w=w, b=written.b[0] if isinstance(written.b, tuple) else written.b),),
    )
