"""A fitted estimator, as the problems that it was asked to solve and its model for each."""

import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from svm_oracle.candidates.python.multiclass import Outputs, Polled, outputs_of
from svm_oracle.candidates.python.readout import model_of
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
from svm_oracle.problem.arrays import Matrix, as_matrix
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.labels import as_labels, as_weights, classes_of
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem
from svm_oracle.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Fitted:
    problem: Problem
    model: Any
    declaration: Declaration
    contest: Subproblem | None = None


def fitted_parts(
    estimator: Any, X: Any, y: Any, sample_weight: Any, declared: Mapping[str, Any]
) -> Iterator[Fitted]:
    """One, or one for each binary problem of a multiclass model."""
    svm, features, y = unwrapped(estimator, X, y, sample_weight)
    if is_wrapper(svm):
        yield from _members(svm, features, y, sample_weight, declared)
        return
    declaration = replace(declaration_of(svm), **declared)
    require_svm(svm)
    matrix = as_matrix(features)
    require_fitted(svm, matrix)  # a list of rows has a shape only now
    n = matrix.shape[0]
    if y is None and declaration.task != "one-class":
        raise InputError(f"y is missing. {PASS_ITS_DATA}")
    if sample_weight is not None:
        sample_weight = _for_each_row(sample_weight, n)
    keywords = keywords_of(svm, declaration, y, sample_weight, n)
    classes = classes_of(as_labels(y, n)) if declaration.task.endswith("svc") else []
    _require_its_classes(svm, classes)
    _require_its_rows(svm, matrix, sample_weight)
    if len(classes) <= 2:
        yield Fitted(Problem(features, y, sample_weight=sample_weight, **keywords), svm, declaration)
        return
    if declaration.multiclass == "none" or declaration.feature_scaling != "none":
        raise InputError(
            'y has more than two classes. Say how the model splits them, with multiclass="ovo" or "ovr", and '
            "leave any scaling of features to a Pipeline."
        )
    tournament = MulticlassProblem(features, y, declaration.multiclass, sample_weight)
    polled = Polled(outputs_of(svm, tournament, keywords.get("kernel", "linear")), tournament)
    for contest in tournament.contests():
        problem = contest.problem(**keywords)
        yield Fitted(problem, polled.model(contest, problem), declaration, contest)


def _for_each_row(sample_weight: Any, n: int) -> Any:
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
    if svm.kernel == "precomputed" or not len(svm.support_):
        return
    everyone = np.arange(X.shape[0])
    weighted = (
        everyone if sample_weight is None else np.flatnonzero(sample_weight)
    )  # support_ may count these
    readings = (rows[svm.support_] for rows in (everyone, weighted) if len(rows) > svm.support_.max())
    # Single precision, since X may have been saved in it.
    if not any(is_same(X[rows], svm.support_vectors_, np.float32) for rows in readings):
        raise InputError(
            "The model's support vectors are not the rows of X that support_ names. "
            "Pass the X, y and sample_weight of its fit, in the same order."
        )


def _members(
    wrapper: Any, X: Any, y: Any, sample_weight: Any, declared: Mapping[str, Any]
) -> Iterator[Fitted]:
    """Each member of scikit-learn's wrappers was fitted alone, to labels 0 and 1."""
    if y is None:
        raise InputError(f"y is missing. {PASS_ITS_DATA}")
    n = X.shape[0] if hasattr(X, "shape") else len(X)
    # A member's own Pipeline may take text or categories, between which there are no points to ask about.
    is_bare = type(wrapper.estimators_[0]).__name__ in SVMS
    tournament = MulticlassProblem(
        X if is_bare else np.zeros((n, 1)),
        y,
        "ovo" if is_a(wrapper, "OneVsOneClassifier") else "ovr",
        None if sample_weight is None else _for_each_row(sample_weight, n),
    )
    _require_its_classes(wrapper, tournament.classes)
    contests, members = tournament.contests(), wrapper.estimators_
    if len(tournament.classes) == 2:
        contests = contests[-1:]
    if len(contests) != len(members):
        raise InputError(
            f"The model has {len(members)} members, and y poses {len(contests)}. Pass the y of its fit."
        )
    is_pairwise = getattr(wrapper, "pairwise_indices_", None) is not None

    def scores(X: Any) -> Any:
        if tournament.scheme == "ovr":
            return np.column_stack([member.decision_function(X) for member in members])
        own = (X[:, contest.rows] if is_pairwise else X for contest in contests)
        return -np.column_stack([member.decision_function(Z) for member, Z in zip(members, own, strict=True)])

    if tournament.scheme == "ovo":  # as its fit does
        X = X.tocsr() if sparse.issparse(X) else np.asarray(X)
    outputs = Outputs(  # probabilities are left to the members, whose own calibration may rightly fall
        decision_function=scores,
        predict=wrapper.predict,
        class_scores=wrapper.decision_function if tournament.scheme == "ovo" else None,
    )
    polled = Polled(outputs, tournament, points=None if is_bare else X)
    for contest, member in zip(contests, members, strict=True):
        rows = contest.rows
        own = X if tournament.scheme == "ovr" else X[rows][:, rows] if is_pairwise else X[rows]
        labels = (tournament.places[rows] == contest.sides[-1]).astype(int)
        weights = None if sample_weight is None else tournament.sample_weight[rows]
        (part,) = fitted_parts(member, own, labels, weights, declared)
        ballot = polled.ballot(contest) if len(members) > 1 else None
        yield replace(part, model=replace(model_of(part.model, part.problem), ballot=ballot), contest=contest)
