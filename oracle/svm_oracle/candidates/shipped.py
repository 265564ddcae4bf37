"""An estimator, a model file or a function, as something that can be asked about rows."""

import os
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from svm_oracle.candidates.python.rowwise import for_matrices
from svm_oracle.candidates.scikit.parameters import as_fitted, is_a, is_estimator, is_scikits_own
from svm_oracle.formats.models.libsvm import pairs_of
from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.formats.models.plain import implied_by, outputs_of
from svm_oracle.formats.models.read import read_runnable
from svm_oracle.formats.models.saved import SavedFunction, SavedModel, indexed, parameters_of
from svm_oracle.problem.answer import as_array
from svm_oracle.problem.arrays import length
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.tasks import C_SVC, EPSILON_SVR, ONE_CLASS


@dataclass(frozen=True, eq=False)
class Shipped:
    ask: Callable[[Any], Outputs]
    saved: SavedModel | None = None  # its numbers, where they can be seen
    features: Callable[[Any], Any] | None = None  # what its SVM gets, where that is not the rows


def shipped(model: Any, source: Outputs | None = None) -> Shipped:
    """For an export, `source` is what its source gave."""
    if isinstance(model, str | os.PathLike):
        return _of_file(read_runnable(model), is_source=source is None)
    if is_estimator(model) and not isinstance(model, type):
        return _of_estimator(model, is_source=source is None)
    if not callable(model) or isinstance(model, type):
        raise InputError(f"{model!r:.60} is no fitted estimator, model file or function of the rows.")
    read = None

    def ask(X: Any) -> Outputs:
        nonlocal read
        returned = np.asarray(for_matrices(model)(X))
        read = read or _reading(returned, source)  # settled at the rows, since a few probes show too little
        return read(returned)

    return Shipped(ask)


def _reading(returned: Any, source: Outputs | None) -> Callable[[Any], Outputs]:
    """One column of whole numbers is labels. Code in C gives the index of a class for the class."""
    is_whole = returned.dtype.kind != "f" or (returned % 1 == 0).all()
    if not is_whole or returned.size != len(returned) or (source and source.labels is None):
        return Outputs.returned
    classes, found = source.classes if source else (), set(returned.ravel().tolist())
    if found <= set(classes) or not found <= set(range(len(classes))):
        return partial(Outputs.returned, None)
    return lambda indices: Outputs.returned(None, np.array(classes)[indices.astype(int)])


def _of_file(read: Any, is_source: bool) -> Shipped:
    if not isinstance(read, SavedModel):
        return Shipped(read)
    if (runtime := read.runtime) is None:
        return Shipped(lambda X: outputs_of(read, X), read)

    def ask(X: Any) -> Outputs:
        returned = runtime.outputs(X)
        if not is_source:
            return returned
        implied = implied_by(read, runtime.values(runtime.features(X) if runtime.transforms else X))
        if implied.pairs is None and returned.scores is not None:  # the graph may go on to change them
            implied = replace(implied, scores=returned.scores)
        return replace(implied, labels=returned.labels, probabilities=returned.probabilities)

    return Shipped(ask, read, runtime.features if runtime.transforms else None)


def _of_estimator(estimator: Any, is_source: bool) -> Shipped:
    steps, svm = [], estimator
    while is_a(svm := getattr(svm, "best_estimator_", svm), "Pipeline"):
        steps += [step for _, step in svm.steps[:-1] if hasattr(step, "transform")]
        svm = svm[-1]
    classes = tuple(np.asarray(getattr(estimator, "classes_", ())).tolist())
    by_pairs = copy(svm) if is_source and classes and hasattr(svm, "decision_function_shape") else None
    if by_pairs:
        by_pairs.decision_function_shape = "ovo"
    # Its predict would then add only time.
    is_a_vote = by_pairs and is_scikits_own(estimator) and is_scikits_own(svm) and not svm.break_ties

    def features(X: Any) -> Any:
        for step in steps:
            X = step.transform(X)
        return X

    def ask(X: Any) -> Outputs:
        X = as_fitted(svm, X)
        if not (classes or hasattr(estimator, "decision_function")):
            return Outputs.returned(estimator.predict(X))
        if by_pairs:
            values = by_pairs.decision_function(features(X)).reshape(length(X), -1)
            own = Outputs.implied(values, [*combinations(classes, 2)] if classes[2:] else [classes[::-1]])
        else:
            own = Outputs.returned(getattr(estimator, "decision_function", lambda X: None)(X))
        probabilities = estimator.predict_proba(X) if hasattr(estimator, "predict_proba") else None
        labels = own.labels if is_a_vote else np.ravel(estimator.predict(X))
        if len(np.asarray(labels)) != length(X):
            raise InputError("it gives several labels for each row. Give a function that returns its scores.")
        return replace(own, labels=labels, probabilities=probabilities, classes=classes or (-1, 1))

    return Shipped(ask, _numbers_of(svm, classes), features if steps else None)


def _numbers_of(svm: Any, classes: tuple[Any, ...]) -> SavedModel | None:
    """By scikit-learn's names. A gamma that was given as a word stays one."""
    task = C_SVC if classes else ONE_CLASS if hasattr(svm, "decision_function") else EPSILON_SVR
    keywords: dict[str, Any] = {"task": task.name}
    b = np.ravel(getattr(svm, "intercept_", ()))
    if np.size(getattr(svm, "support_vectors_", ())) and isinstance(getattr(svm, "kernel", None), str):
        keywords |= {name: getattr(svm, name) for name in ("kernel", *parameters_of(svm.kernel))}
        vectors = indexed(svm.support_vectors_)
        table = as_array(svm.dual_coef_).T
        functions = [SavedFunction(labels=classes[::-1], b=b[0], coefficients=table[:, 0], vectors=vectors)]
        if len(classes) > 2:
            functions = [*pairs_of(classes, list(svm.n_support_), table, vectors, list(-b))]
    elif hasattr(svm, "coef_") and len(b):
        w = np.atleast_2d(as_array(svm.coef_))
        sides = [(label,) for label in classes] if len(classes) > 2 else [classes[::-1]]
        functions = [
            SavedFunction(labels=s, w=row, b=own)
            for s, row, own in zip(sides, w, np.resize(b, len(w)), strict=False)
        ]
    else:
        return None
    return SavedModel(kind=type(svm).__name__, keywords=keywords, functions=tuple(functions), labels=classes)
