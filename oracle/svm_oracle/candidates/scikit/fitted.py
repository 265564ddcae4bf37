"""A fitted estimator, as the problems that it was asked to solve and its model for each."""

import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from svm_oracle.candidates.python.multiclass import MulticlassModel
from svm_oracle.candidates.scikit.coefficients import is_slow_to_ask
from svm_oracle.candidates.scikit.parameters import (
    PASS_ITS_DATA,
    SVMS,
    declaration_of,
    is_a,
    is_scikits_own,
    is_wrapper,
    keywords_of,
    require_fitted,
    require_svm,
)
from svm_oracle.candidates.scikit.pipelines import is_same, unwrapped
from svm_oracle.problem.answer import Model, MulticlassAnswer
from svm_oracle.problem.arrays import Matrix, as_matrix
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.labels import as_labels, as_weights, classes_of
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem, kernel_type_in
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import TASKS


@dataclass(frozen=True, eq=False)
class Fitted:
    problem: Problem
    model: Any
    declaration: Declaration
    subproblem: Subproblem | None = None  # where it was fitted to more than two classes
    answer: MulticlassAnswer | None = None  # for all of those
    estimator: Any = None  # that `model` is one function of


def read_fitted(
    estimator: Any, X: Any, y: Any, sample_weight: Any, declared: Mapping[str, Any]
) -> Iterator[Fitted]:
    """One at a time, since each holds a copy of its rows."""
    svm, features, y = unwrapped(estimator, X, y, sample_weight)
    if is_wrapper(svm):
        return _read_wrapper(svm, features, y, sample_weight, declared)
    declaration = replace(declaration_of(svm), **declared)
    require_svm(svm)
    matrix = as_matrix(features)
    require_fitted(svm, matrix)  # a list of rows has a shape only now
    n = matrix.shape[0]
    if y is None and TASKS[declaration.task].has_y:
        raise InputError(f"y is missing. {PASS_ITS_DATA}")
    sample_weight = _for_each_row(sample_weight, n)
    keywords = keywords_of(svm, declaration, y, sample_weight, n)
    classes = classes_of(as_labels(y, n)) if TASKS[declaration.task].is_classification else []
    _require_its_classes(svm, classes)
    _require_its_rows(svm, matrix, sample_weight)
    del matrix  # a kernel matrix is large, and the problem makes a copy of its own
    if len(classes) <= 2:
        return iter([Fitted(Problem(features, y, sample_weight=sample_weight, **keywords), svm, declaration)])
    if declaration.multiclass == "none" or declaration.feature_scaling != "none":
        raise InputError(
            'y has more than two classes. Say how the model splits them, with multiclass="ovo" or "ovr", and '
            "leave any scaling of features to a Pipeline."
        )
    problem = MulticlassProblem(features, y, declaration.multiclass, sample_weight, keywords)
    queries = problem.queries()
    model = MulticlassModel.of(svm, problem, queries[n:] if is_slow_to_ask(svm, n) else queries)
    subproblems, answer = problem.subproblems(), model.answer({})
    return (
        Fitted(each.problem(), model.function(each), declaration, each, answer, svm) for each in subproblems
    )


def _for_each_row(sample_weight: Any, n: int) -> Any:
    if sample_weight is None:
        return None
    weights = np.full(n, sample_weight) if np.ndim(sample_weight) == 0 else sample_weight
    return as_weights(weights, "sample_weight", n)


def _require_its_classes(model: Any, classes: list[Any]) -> None:
    if classes and {*classes} != {*(known := np.asarray(getattr(model, "classes_", classes)).tolist())}:
        raise InputError(
            f"The model has the classes {reprlib.repr(known)}, and y has {reprlib.repr(classes)}. "
            f"{PASS_ITS_DATA}"
        )


def _require_its_rows(svm: Any, X: Matrix, sample_weight: Any) -> None:
    """scikit-learn's kernel SVMs keep the number of their rows, and copies of some."""
    if not (is_scikits_own(svm) and hasattr(svm, "support_vectors_")):
        return
    if svm.shape_fit_[0] != X.shape[0]:
        raise InputError(
            f"The model was fitted to {svm.shape_fit_[0]} rows, not {X.shape[0]}. {PASS_ITS_DATA}"
        )
    if not kernel_type_in(vars(svm)).has_features or not len(svm.support_):
        return
    everyone = np.arange(X.shape[0])
    # support_ may count only the rows that have weight.
    weighted = everyone if sample_weight is None else np.flatnonzero(sample_weight)
    readings = (rows[svm.support_] for rows in (everyone, weighted) if len(rows) > svm.support_.max())
    # Single precision, since X may have been saved in it.
    if not any(is_same(X[rows], svm.support_vectors_, np.float32) for rows in readings):
        raise InputError(
            "The model's support vectors are not the rows of X that support_ names. "
            "Pass the X, y and sample_weight of its fit, in the same order."
        )


def _read_wrapper(
    wrapper: Any, X: Any, y: Any, sample_weight: Any, declared: Mapping[str, Any]
) -> Iterator[Fitted]:
    """Each member of scikit-learn's wrappers was fitted alone, to labels 0 and 1."""
    if y is None:
        raise InputError(f"y is missing. {PASS_ITS_DATA}")
    n, members = X.shape[0] if hasattr(X, "shape") else len(X), wrapper.estimators_
    by_pairs = is_a(wrapper, "OneVsOneClassifier")
    # A member's own Pipeline may take text or categories, between which there are no points to ask about.
    is_bare = type(members[0]).__name__ in SVMS
    weights = _for_each_row(sample_weight, n)
    problem = MulticlassProblem(X if is_bare else np.zeros((n, 1)), y, "ovo" if by_pairs else "ovr", weights)
    _require_its_classes(wrapper, problem.classes)
    subproblems = problem.subproblems()[-1:] if len(problem.classes) == 2 else problem.subproblems()
    if len(subproblems) != len(members):
        raise InputError(
            f"The model has {len(members)} members, and y poses {len(subproblems)}. Pass the y of its fit."
        )
    member_of = dict(zip(subproblems, members, strict=True))
    is_precomputed = getattr(wrapper, "pairwise_indices_", None) is not None
    if by_pairs:  # as its fit does
        X = X.tocsr() if sparse.issparse(X) else np.asarray(X)

    def seen_by(subproblem: Subproblem, X: Any) -> Any:
        return X[:, subproblem.rows] if is_precomputed else X

    def scores(X: Any) -> Any:
        columns = [member.decision_function(seen_by(each, X)) for each, member in member_of.items()]
        return -np.column_stack(columns) if by_pairs else np.column_stack(columns)

    def fitted(subproblem: Subproblem) -> Fitted:
        own = seen_by(subproblem, X[subproblem.rows]) if by_pairs else X
        own_weights = None if weights is None else weights[subproblem.rows]
        labels = subproblem.is_positive.astype(int)
        (read,) = read_fitted(member_of[subproblem], own, labels, own_weights, declared)
        return read

    if len(members) == 1:
        return map(fitted, subproblems)
    # Probabilities are left to the members, whose own calibration may rightly fall.
    model = MulticlassModel(
        problem,
        problem.queries() if is_bare else X,
        Model(decision_function=scores, predict=wrapper.predict),
        class_scores=wrapper.decision_function if by_pairs else None,
    )
    answer = model.answer({})
    return (replace(fitted(each), subproblem=each, answer=answer) for each in subproblems)
