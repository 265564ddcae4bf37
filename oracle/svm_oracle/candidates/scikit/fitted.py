"""A fitted estimator, as the problems that it was asked to solve and its model for each."""

import reprlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from svm_oracle.candidates.python.multiclass import MulticlassModel
from svm_oracle.candidates.scikit.coefficients import is_slow_to_ask
from svm_oracle.candidates.scikit.members import Member
from svm_oracle.candidates.scikit.parameters import (
    PASS_ITS_DATA,
    SVMS,
    as_fitted,
    declaration_of,
    is_a,
    is_wrapper,
    keywords_of,
    require_fitted,
    require_svm,
)
from svm_oracle.candidates.scikit.rows import confirmed, with_kernel_values
from svm_oracle.candidates.scikit.wrappers import innermost
from svm_oracle.problem.answer import Model, MulticlassAnswer
from svm_oracle.problem.arrays import Matrix, as_matrix, length
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.labels import as_labels, as_weights, classes_of
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import TASKS


@dataclass(frozen=True, eq=False)
class Fitted:
    """One decision function."""

    problem: Problem
    model: Any
    declaration: Declaration
    svm: Member  # that `model` is, or is one function of
    subproblem: Subproblem | None = None  # where it was fitted to more than two classes
    answer: MulticlassAnswer | None = None  # for all of those
    voter: Member | None = None  # the model that turns their scores into a class


def read_fitted(outermost: Member, declared: Mapping[str, Any], tolerance: float) -> Iterator[Fitted]:
    """One at a time, since each holds a copy of its rows."""

    def read(outer: Member) -> Iterator[Fitted]:
        for each in innermost(outer):
            if each.y is None and is_wrapper(each.estimator):
                raise InputError(f"y is missing. {PASS_ITS_DATA}")
            each = replace(each, sample_weight=_for_each_row(each.sample_weight, each.X))
            yield from _read_wrapper(each, read) if is_wrapper(each.estimator) else read_svm(each)

    def read_svm(member: Member) -> Iterator[Fitted]:
        declaration = replace(declaration_of(member.estimator), **declared)
        require_svm(member.estimator)
        member = with_kernel_values(member)
        confirm = partial(confirmed, tolerance=tolerance, is_weighted=outermost.sample_weight is not None)
        return _read_svm(replace(member, X=as_fitted(member.estimator, member.X)), declaration, confirm)

    return read(outermost)


def _read_svm(
    member: Member, declaration: Declaration, confirm: Callable[[Member, Matrix], Any]
) -> Iterator[Fitted]:
    X, y, sample_weight, matrix = member.X, member.y, member.sample_weight, as_matrix(member.X, copy=False)
    require_fitted(member.estimator, matrix)  # a list of rows has a shape only now
    n = matrix.shape[0]
    if y is None and TASKS[declaration.task].has_y:
        raise InputError(f"y is missing. {PASS_ITS_DATA}")
    keywords = keywords_of(member.estimator, declaration, y, sample_weight, n)
    classes = classes_of(as_labels(y, n)) if TASKS[declaration.task].is_classification else []
    _require_its_classes(member.estimator, classes)
    svm = confirm(member, matrix)
    del matrix  # a kernel matrix is large, and the problem makes a copy of its own
    if len(classes) <= 2 or declaration.is_joint:
        yield Fitted(Problem(X, y, sample_weight=sample_weight, **keywords), svm, declaration, member)
        return
    if declaration.scheme is None or declaration.feature_scaling != "none":
        raise InputError(
            'y has more than two classes. Say how the model splits them, with multiclass="ovo" or "ovr", and '
            "leave any scaling of features to a Pipeline."
        )
    problem = MulticlassProblem(X, y, declaration.scheme, sample_weight, keywords)
    queries = problem.queries()
    model = MulticlassModel.of(svm, problem, queries[n:] if is_slow_to_ask(svm, n) else queries)
    subproblems, answer = problem.subproblems(), model.answer({})
    for each in subproblems:
        yield Fitted(each.problem(), model.function(each), declaration, member, each, answer, member)


def _for_each_row(sample_weight: Any, X: Any) -> Any:
    if sample_weight is None:
        return None
    weights = np.full(length(X), sample_weight) if np.ndim(sample_weight) == 0 else sample_weight
    return as_weights(weights, "sample_weight", length(X))


def _require_its_classes(model: Any, classes: list[Any]) -> None:
    if classes and {*classes} != {*(known := np.asarray(getattr(model, "classes_", classes)).tolist())}:
        raise InputError(
            f"The model has the classes {reprlib.repr(known)}, and y has {reprlib.repr(classes)}. "
            f"{PASS_ITS_DATA}"
        )


def _read_wrapper(outer: Member, read: Callable[[Member], Iterator[Fitted]]) -> Iterator[Fitted]:
    """Each member of scikit-learn's wrappers was fitted alone, to labels 0 and 1."""
    wrapper, members = outer.estimator, outer.estimator.estimators_
    if by_pairs := is_a(wrapper, "OneVsOneClassifier"):  # as its fit does
        outer = outer.through(lambda X: X.tocsr() if sparse.issparse(X) else np.asarray(X))
    X = as_fitted(wrapper, outer.X)
    # A member's own Pipeline may take text or categories, between which there are no points to ask about.
    is_bare = type(members[0]).__name__ in SVMS and not callable(getattr(members[0], "kernel", None))
    features = X if is_bare else np.zeros((length(X), 1))
    problem = MulticlassProblem(features, outer.y, "ovo" if by_pairs else "ovr", outer.sample_weight)
    _require_its_classes(wrapper, problem.classes)
    subproblems = problem.subproblems()[-1:] if len(problem.classes) == 2 else problem.subproblems()
    if len(subproblems) != len(members):
        raise InputError(
            f"The model has {len(members)} members, and y poses {len(subproblems)}. Pass the y of its fit."
        )
    member_of = dict(zip(subproblems, members, strict=True))
    is_precomputed = getattr(wrapper, "pairwise_indices_", None) is not None

    def seen_by(subproblem: Subproblem, X: Any) -> Any:
        return X[:, subproblem.rows] if is_precomputed else X

    def scores(X: Any) -> Any:
        columns = [member.decision_function(seen_by(each, X)) for each, member in member_of.items()]
        return -np.column_stack(columns) if by_pairs else np.column_stack(columns)

    answer = None
    if len(members) > 1 and hasattr(members[0], "decision_function"):
        # Probabilities are left to the members, whose own calibration may rightly fall.
        outputs = Model(decision_function=scores, predict=wrapper.predict)
        class_scores = wrapper.decision_function if by_pairs else None
        queries = problem.queries() if is_bare else X
        answer = MulticlassModel(problem, queries, outputs, class_scores).answer({})
    for each, estimator in member_of.items():
        own = outer.of_rows(each.rows) if by_pairs else outer
        own = own.through(partial(seen_by, each)).into(estimator, y=each.is_positive.astype(int))
        for fitted in read(own):
            # A member that is an ensemble, or resamples its rows, is no column of one multiclass model.
            if answer and fitted.svm.place == outer.place and fitted.problem.n == len(each.rows):
                yield replace(fitted, subproblem=each, answer=answer, voter=outer)
            else:
                place = (*fitted.svm.place, f"class {each.name}") if len(members) > 1 else fitted.svm.place
                yield replace(fitted, svm=replace(fitted.svm, place=place))
