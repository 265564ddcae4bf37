"""The problem that a scikit-learn estimator's parameters state. Nothing here imports scikit-learn."""

from typing import Any

import numpy as np

from svm_oracle.problem.declaration import Declaration, FeatureScaling
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.problem import Problem

NOT_TWO_CLASS_SVMS = ("NuSVC", "SVR", "NuSVR", "LinearSVR", "OneClassSVM", "SGDRegressor", "SGDOneClassSVM")


def is_a(estimator: Any, name: str) -> bool:
    """Whether it is an instance of scikit-learn's class of that name."""
    return any(c.__name__ == name and c.__module__.startswith("sklearn.") for c in type(estimator).__mro__)


def final_step(estimator: Any) -> Any:
    return estimator.steps[-1][1] if is_a(estimator, "Pipeline") else estimator


def declaration_of(estimator: Any) -> Declaration:
    """What it declares or its parameters say; otherwise the textbook SVM."""
    own = getattr(estimator, "declaration", None)
    if isinstance(own, Declaration):
        return own
    step, scaling = final_step(estimator), _feature_scaling(estimator)
    if other := [name for name in NOT_TWO_CLASS_SVMS if is_a(step, name)]:
        raise InputError(f"{other[0]} does not solve the two-class C-SVM, which is what can be graded.")
    if is_a(step, "LinearSVC"):
        _require(step, penalty=("l2",), multi_class=("ovr",))
        return Declaration(
            loss=step.loss,
            intercept="penalized" if step.fit_intercept else "none",
            intercept_scaling=step.intercept_scaling if step.fit_intercept else 1.0,
            feature_scaling=scaling,
        )
    if is_a(step, "SGDClassifier"):
        _require(step, penalty=("l2",), loss=("hinge", "squared_hinge"))
        return Declaration(
            loss=step.loss,
            intercept="free" if step.fit_intercept else "none",
            parameter="1/nC",
            feature_scaling=scaling,
        )
    return Declaration(feature_scaling=scaling)


def unwrapped(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The SVM inside a fitted Pipeline or parameter search, and the features that reach it."""
    if hasattr(estimator, "best_estimator_"):
        return unwrapped(estimator.best_estimator_, X)
    if is_a(estimator, "BaseEstimator") and not hasattr(final_step(estimator), "classes_"):
        declaration_of(final_step(estimator))  # a regressor is refused by name
        if any(is_a(final_step(estimator), name) for name in ("SVC", "LinearSVC", "SGDClassifier")):
            raise InputError("The estimator is not fitted. Call its fit(X, y) first.")
    if is_a(estimator, "Pipeline"):
        return unwrapped(final_step(estimator), estimator[:-1].transform(X) if len(estimator) > 1 else X)
    return estimator, X


def problem_of(estimator: Any, X: Any, y: Any, sample_weight: Any, declaration: Declaration) -> Problem:
    """The problem that `estimator.fit(X, y, sample_weight)` was asked to solve."""
    parameter = getattr(estimator, "alpha" if is_a(estimator, "SGDClassifier") else "C", None)
    if parameter is None and not declaration.needs_separable_data:
        raise InputError(
            f"This {type(estimator).__name__} has no attribute C, so its problem is unknown. "
            "State the problem with Problem(X, y, C), and call check."
        )
    if callable(getattr(estimator, "kernel", None)):
        raise InputError("A kernel that is a function cannot be read. Fit with kernel='precomputed' instead.")
    names = ("kernel", "gamma", "degree", "coef0", "class_weight")
    stated = {name: value for name in names if (value := getattr(estimator, name, None)) is not None}
    if sample_weight is not None and np.ndim(sample_weight) == 0:
        sample_weight = np.full(len(y), sample_weight)
    if (
        stated.get("class_weight") == "balanced"
        and is_a(estimator, "LinearSVC")
        and sample_weight is not None
    ):
        stated["class_weight"] = _balanced_by_weight(Problem(X, y, sample_weight=sample_weight))
    return Problem(
        X,
        y,
        declaration.C_for(parameter, len(y)),
        sample_weight=sample_weight,
        loss=declaration.loss,
        intercept=declaration.intercept,
        intercept_scaling=declaration.intercept_scaling,
        **stated,
    )


def _balanced_by_weight(problem: Problem) -> dict[Any, float]:
    """LinearSVC balances the classes' total weights, where SVC and SGDClassifier count rows."""
    weights = problem.weights
    return {label: weights.sum() / (2 * weights[problem.y == label].sum()) for label in problem.classes}


def _feature_scaling(estimator: Any) -> FeatureScaling:
    steps = [step for _, step in estimator.steps[:-1]] if is_a(estimator, "Pipeline") else []
    match [step for step in steps if step not in (None, "passthrough")]:
        case []:
            return "none"
        case [step] if is_a(step, "StandardScaler") and step.with_mean and step.with_std:
            return "z-score"
        case [step] if is_a(step, "MinMaxScaler") and tuple(step.feature_range) == (0, 1) and not step.clip:
            return "min-max"
    raise InputError(
        "A Pipeline can be graded with one default StandardScaler or MinMaxScaler before its SVM. "
        "Grade the last step alone, or check a fitted Pipeline with assert_optimal."
    )


def _require(estimator: Any, **allowed: tuple[str, ...]) -> None:
    for name, values in allowed.items():
        if (value := getattr(estimator, name)) not in values:
            raise InputError(
                f"With {name}={value!r}, {type(estimator).__name__} is not an SVM that can be graded. "
                f"Use {name}={values[0]!r}."
            )
