"""The problem that a scikit-learn estimator's parameters state. Nothing here imports scikit-learn."""

from typing import Any, get_args

import numpy as np

from svm_oracle.problem.answer import as_array
from svm_oracle.problem.declaration import Declaration, FeatureScaling
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.multiclass import MulticlassProblem
from svm_oracle.problem.tasks import TASKS, Loss, Penalty, TaskName

LOSSES: dict[str, Loss] = {
    "hinge": "hinge",
    "squared_hinge": "squared_hinge",
    "epsilon_insensitive": "hinge",
    "squared_epsilon_insensitive": "squared_hinge",
}
SVMS = (
    "SVC",
    "NuSVC",
    "SVR",
    "NuSVR",
    "OneClassSVM",
    "LinearSVC",
    "LinearSVR",
    "SGDClassifier",
    "SGDRegressor",
    "SGDOneClassSVM",
)
# The passive-aggressive rates take no step on the penalty.
RATES = ("optimal", "invscaling", "adaptive", "constant")
PASS_ITS_DATA = "Pass the X and y of its fit."


def is_a(estimator: Any, *names: str) -> bool:
    """Whether it is an instance of a class of scikit-learn's with one of these names."""
    return any(c.__name__ in names and c.__module__.startswith("sklearn.") for c in type(estimator).__mro__)


def is_estimator(returned: Any) -> bool:
    return any(hasattr(returned, name) for name in ("decision_function", "predict", "coef_"))


def claims_scikit(estimator: Any) -> bool:
    """Whether it presents itself as a scikit-learn estimator, and not as a plain class."""
    return hasattr(estimator, "get_params") or hasattr(estimator, "__sklearn_tags__")


def is_sgd(estimator: Any) -> bool:
    return is_a(estimator, "SGDClassifier", "SGDRegressor")


def is_wrapper(estimator: Any) -> bool:
    return is_a(estimator, "OneVsOneClassifier", "OneVsRestClassifier")


def is_scikits_own(estimator: Any) -> bool:
    """Not a subclass, which may do anything in its fit."""
    return type(estimator).__module__.startswith("sklearn.")


def final_step(estimator: Any) -> Any:
    return estimator.steps[-1][1] if is_a(estimator, "Pipeline") else estimator


def declaration_of(estimator: Any) -> Declaration:
    """What it declares or its parameters say; otherwise the textbook SVM."""
    own = getattr(estimator, "declaration", None)
    if isinstance(own, Declaration):
        return own
    step, scaling = final_step(estimator), _feature_scaling(estimator)
    stated: dict[str, Any] = {"task": _task_of(step), "feature_scaling": scaling}
    if is_a(step, "SGDOneClassSVM"):
        _require(step, fit_intercept=(True,), learning_rate=RATES)
    if is_a(step, "LinearSVC"):
        stated["penalty"] = step.penalty
    if is_a(step, "LinearSVC", "LinearSVR"):
        stated |= {"loss": LOSSES[step.loss], "intercept": "penalized" if step.fit_intercept else "none"}
        stated["intercept_scaling"] = step.intercept_scaling if step.fit_intercept else 1.0
    if is_sgd(step):
        losses = tuple(name for name in LOSSES if ("epsilon" in name) == is_a(step, "SGDRegressor"))
        # Early stopping holds rows out.
        _require(step, penalty=get_args(Penalty), loss=losses, early_stopping=(False,), learning_rate=RATES)
        stated |= {
            "penalty": step.penalty,
            "l1_ratio": step.l1_ratio if step.penalty == "elasticnet" else None,
        }
        stated |= {"loss": LOSSES[step.loss], "intercept": "free" if step.fit_intercept else "none"}
        stated["parameter"] = "1/nC"
    if scaling == "none" and is_a(step, "LinearSVC", "SGDClassifier"):
        stated["multiclass"] = "ovr"
    if scaling == "none" and hasattr(step, "decision_function_shape"):
        stated["multiclass"] = "ovo"
    if is_a(step, "LinearSVC") and step.multi_class == "crammer_singer":  # which ignores those two parameters
        stated |= {"multiclass": "crammer-singer", "loss": "hinge", "penalty": "l2"}
    return Declaration(**stated)


def _task_of(estimator: Any) -> TaskName:
    """scikit-learn's SVMs all hold nu, and leave it at 0 where they have no use for it."""
    has_nu = bool(getattr(estimator, "nu", None))
    if is_a(estimator, "OutlierMixin"):
        return "one-class"
    if is_a(estimator, "RegressorMixin"):
        return "nu-svr" if has_nu else "epsilon-svr"
    return "nu-svc" if has_nu and not getattr(estimator, "C", None) else "c-svc"


def as_fitted(estimator: Any, X: Any) -> Any:
    """An SVC that was fitted to dense rows refuses sparse ones."""
    svm = estimator.estimators_[0] if is_wrapper(estimator) else estimator
    is_dense = isinstance(getattr(svm, "support_vectors_", None), np.ndarray)
    return as_array(X) if is_dense and hasattr(X, "toarray") else X


def require_fitted(estimator: Any, X: Any) -> None:
    """A slip of the caller must not pass for a fault of the solver."""
    if isinstance(estimator, type):
        raise InputError(f"{estimator.__name__} is a class. Pass a fitted instance, or call grade.")
    step = final_step(estimator)
    is_theirs = is_scikits_own(step) and not hasattr(step, "steps")
    if is_theirs and not any(name.endswith("_") for name in vars(step)) and not is_a(step, "FrozenEstimator"):
        raise InputError("The estimator is not fitted. Call its fit(X, y) first.")
    count = getattr(estimator, "n_features_in_", None)
    if getattr(X, "ndim", None) == 2 and count not in {None, X.shape[1]}:
        raise InputError(f"The model has {count} features, and X has {X.shape[1]}. {PASS_ITS_DATA}")
    names = list(getattr(estimator, "feature_names_in_", ()))
    if names and names != list(getattr(X, "columns", names)):
        raise InputError(f"X has other columns than the model, or another order of them. {PASS_ITS_DATA}")


def require_svm(estimator: Any) -> None:
    name = type(estimator).__name__
    if is_scikits_own(estimator) and name not in SVMS:
        raise InputError(f"{name} is no SVM. Pass one of {', '.join(SVMS)}, or a wrapper around one.")
    if not is_estimator(estimator):
        raise InputError(
            f"This {name} is no model: it has no decision_function, predict or coef_. Pass a fitted "
            "estimator, or call check with outputs such as w and b."
        )


def convergence_of(estimator: Any) -> bool | None:
    """What it recorded. LIBLINEAR's models have no status, but a count of their iterations."""
    if is_a(estimator, "LinearSVC", "LinearSVR"):
        return bool(getattr(estimator, "n_iter_", 0) < estimator.max_iter)
    status = getattr(estimator, "fit_status_", None)
    return None if status is None else status == 0


def keywords_of(
    estimator: Any, declaration: Declaration, y: Any, sample_weight: Any, n: int
) -> dict[str, Any]:
    """Those of Problem that its parameters state, for a fit to n rows. They leave out sample_weight."""
    task, names = declaration.task, ("kernel", "gamma", "degree", "coef0", "class_weight")
    stated = {name: value for name in names if (value := getattr(estimator, name, None)) is not None}
    for name in TASKS[task].parameters:
        stated[name] = getattr(estimator, "alpha" if name == "C" and is_sgd(estimator) else name, None)
        if stated[name] is None and not declaration.needs_separable_data:
            raise InputError(
                f"This {type(estimator).__name__} has no attribute {name}, so its problem is unknown. "
                "State the problem with Problem(X, y, C), and call check."
            )
    if "C" in stated:
        stated["C"] = declaration.C_for(stated["C"], n)
    if "nu" in stated:
        stated["nu"] /= nu_factor(estimator, sample_weight)
    is_balanced = stated.get("class_weight") == "balanced"
    if is_balanced and is_a(estimator, "LinearSVC") and sample_weight is not None:
        # It balances the classes' total weights, where SVC and SGDClassifier count rows.
        data = MulticlassProblem(np.zeros((n, 1)), y, "ovr", sample_weight)
        totals = zip(data.classes, data.totals, strict=True)
        stated["class_weight"] = {label: data.totals.mean() / total for label, total in totals if total}
    own = ("task", "loss", "intercept", "intercept_scaling")
    return stated | {name: getattr(declaration, name) for name in own} | declaration.variant


def nu_factor(estimator: Any, sample_weight: Any) -> float:
    """Its nu over ours.

    SGDOneClassSVM minimizes ½ν‖w‖² − νρ + Σsᵢ(ρ − w·xᵢ)₊/n. Times νn², that is our objective in νn·w and
    νn·ρ, with νn in the place of νS.
    """
    return (
        float(np.mean(sample_weight))
        if is_a(estimator, "SGDOneClassSVM") and sample_weight is not None
        else 1.0
    )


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


def _require(estimator: Any, **allowed: tuple[object, ...]) -> None:
    for name, values in allowed.items():
        if (value := getattr(estimator, name)) not in values:
            raise InputError(
                f"With {name}={value!r}, {type(estimator).__name__} is not an SVM that can be graded. "
                f"Use {name}={values[0]!r}."
            )
