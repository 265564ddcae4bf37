"""A fitted estimator, as the problems that it was asked to solve and its model for each."""

import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svm_oracle.candidates.multiclass import Polled, outputs_of
from svm_oracle.candidates.readout import model_of
from svm_oracle.candidates.scikit import (
    PASS_ITS_DATA,
    declaration_of,
    is_a,
    keywords_of,
    require_fitted,
    unwrapped,
)
from svm_oracle.problem.answer import Model
from svm_oracle.problem.arrays import as_matrix
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.labels import as_labels, classes_of
from svm_oracle.problem.multiclass import Contest, Tournament
from svm_oracle.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Fitted:
    problem: Problem
    model: Any
    declaration: Declaration
    contest: Contest | None = None


def fitted_parts(
    estimator: Any, X: Any, y: Any, sample_weight: Any, declared: Mapping[str, Any]
) -> Iterator[Fitted]:
    """One, or one for each binary problem of a multiclass model."""
    svm, features = unwrapped(estimator, X)
    matrix = as_matrix(features)
    require_fitted(svm, matrix)  # a list of rows has a shape only now
    n = matrix.shape[0]
    if y is None and declared.get("task", declaration_of(svm).task) != "one-class":
        raise InputError(f"y is missing. {PASS_ITS_DATA}")
    if sample_weight is not None and np.ndim(sample_weight) == 0:
        sample_weight = np.full(n, sample_weight)
    if is_a(svm, "OneVsOneClassifier") or is_a(svm, "OneVsRestClassifier"):
        scheme: Any = "ovo" if is_a(svm, "OneVsOneClassifier") else "ovr"
        yield from _members(svm, Tournament(features, y, scheme, sample_weight), declared)
        return
    declaration = replace(declaration_of(svm), **declared)
    keywords = keywords_of(svm, declaration, y, sample_weight, n)
    classes = classes_of(as_labels(y, n)) if declaration.task.endswith("svc") else []
    if classes and {*classes} != {*(known := np.asarray(getattr(svm, "classes_", classes)).tolist())}:
        raise InputError(
            f"The model has the classes {reprlib.repr(known)}, and y has {reprlib.repr(classes)}. "
            f"{PASS_ITS_DATA}"
        )
    if len(classes) <= 2:
        yield Fitted(Problem(features, y, sample_weight=sample_weight, **keywords), svm, declaration)
        return
    if declaration.multiclass == "none" or declaration.feature_scaling != "none":
        raise InputError(
            'y has more than two classes. Say how the model splits them, with multiclass="ovo" or "ovr", and '
            "leave any scaling of features to a Pipeline."
        )
    tournament = Tournament(features, y, declaration.multiclass, sample_weight)
    polled = Polled(outputs_of(svm, tournament, keywords.get("kernel", "linear")), tournament)
    for contest in tournament.contests():
        problem = contest.problem(**keywords)
        yield Fitted(problem, polled.model(contest, problem), declaration, contest)


def _members(wrapper: Any, tournament: Tournament, declared: Mapping[str, Any]) -> Iterator[Fitted]:
    """Each member of scikit-learn's wrappers was fitted alone, to labels 0 and 1."""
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

    polled = Polled(Model(decision_function=scores, predict=wrapper.predict), tournament)
    for contest, member in zip(contests, members, strict=True):
        rows, X = contest.rows, tournament.X[contest.rows]
        y, weights = (
            (tournament.places[rows] == contest.sides[-1]).astype(int),
            tournament.sample_weight[rows],
        )
        (part,) = fitted_parts(member, X[:, rows] if is_pairwise else X, y, weights, declared)
        ballot = polled.ballot(contest) if len(members) > 1 else None
        yield replace(part, model=replace(model_of(part.model, part.problem), ballot=ballot), contest=contest)
