"""The two classes, and the weight that each row carries."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_oracle.problem.arrays import Floats, as_vector
from svm_oracle.problem.errors import InputError


def as_labels(y: Any, rows: int) -> NDArray[Any]:
    labels = np.array(y)
    if labels.shape not in {(rows,), (rows, 1)}:
        raise InputError(f"X has {rows} rows but y has shape {labels.shape}. Give one label for each row.")
    labels.flags.writeable = False
    return labels.reshape(rows)


def classes_of(labels: NDArray[Any]) -> list[Any]:
    try:
        classes: list[Any] = np.unique(labels).tolist()
    except TypeError:
        raise InputError("y mixes kinds of label or has gaps. Use numbers only, or text only.") from None
    if any(isinstance(label, float) and not np.isfinite(label) for label in classes):
        raise InputError("y holds NaN or infinity. Drop the rows that have no label.")
    return classes


def two_classes(labels: NDArray[Any]) -> tuple[Any, Any]:
    """The negative label, then the positive one, which is the larger."""
    classes = classes_of(labels)
    if len(classes) == 1:
        raise InputError(f"y has one class only ({classes[0]!r}). Give rows of two classes.")
    if len(classes) > 2:
        shown = ", ".join(map(repr, classes[:5])) + (", ..." if len(classes) > 5 else "")
        raise InputError(f"y has {len(classes)} classes ({shown}). Keep two, or merge them into two.")
    return classes[0], classes[1]


def class_weights(given: Any, classes: Sequence[Any], y: NDArray[Any]) -> dict[Any, float]:
    """One number for each class. "balanced" counts the rows of each in y, as scikit-learn's SVC does."""
    if isinstance(given, str) and given == "balanced":
        counts = np.unique(y, return_counts=True)[1].tolist()
        return {label: len(y) / (len(classes) * count) for label, count in zip(classes, counts, strict=True)}
    if not isinstance(given, Mapping):
        raise InputError(f'class_weight must map labels to weights or be "balanced", not {given!r}.')
    # As in scikit-learn, a label that the data lacks is taken as mistyped only if some class is left unnamed.
    unknown = [label for label in given if label not in classes]
    if unknown and any(label not in given for label in classes):
        raise InputError(f"class_weight names {unknown[0]!r}, but the labels are {list(classes)}.")
    weights = as_weights([given.get(label, 1.0) for label in classes], "class_weight", len(classes))
    return dict(zip(classes, weights.tolist(), strict=True))


def as_weights(values: Any, name: str, length: int) -> Floats:
    weights = as_vector(values, name, length)
    if weights.min() < 0:
        raise InputError(f"{name} holds {weights.min():g}. Weights must be 0 or more.")
    return weights
