"""A linear model as JSON, with w and b."""

from typing import Literal

import msgspec
import numpy as np

from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.formats.source import Source
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import Intercept, Loss

JSON_FORM = '{"w": [1.5, -2], "b": 0.5}'


class WrittenModel(msgspec.Struct, omit_defaults=True):
    """Lists may be nested as scikit-learn's `coef_` and `intercept_` are. Other keys are passed over."""

    w: list[float | list[float]]
    b: float | tuple[float] | None = None
    C: float | Literal["inf"] | None = None
    loss: Loss | None = None
    intercept: Intercept | None = None
    intercept_scaling: float | None = None


def is_json(source: Source) -> bool:
    return source.first_word.startswith("{")


def read_json(source: Source) -> SavedModel:
    try:
        keywords = msgspec.to_builtins(msgspec.json.decode("\n".join(source.lines), type=WrittenModel))
        (w,) = np.array(keywords.pop("w"), dtype=float, ndmin=2)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON such as {JSON_FORM} ({error}). Give one w and one b.") from None
    function = SavedFunction(w=w, b=np.array(keywords.pop("b", None)).item())
    if keywords.get("C") == "inf":
        keywords["C"] = np.inf
    return SavedModel(kind="JSON", keywords=keywords, functions=(function,), has_known_trainer=False)
