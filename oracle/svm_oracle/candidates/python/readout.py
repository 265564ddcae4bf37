"""What a fit returned, as a model. Only documented names are read: a guessed `b` may be negated."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from svm_oracle.candidates.python.rowwise import for_matrices
from svm_oracle.candidates.scikit.parameters import convergence_of
from svm_oracle.problem.answer import Malformed, Model, as_array
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.problem import Problem

KEYS = ("w", "b", "alpha", "decision_function", "predict", "converged")
ESTIMATOR_OUTPUTS = ("decision_function", "predict", "coef_")


def model_of(returned: Any, problem: Problem) -> Model:
    if isinstance(returned, Model):
        return returned
    model = _read(returned, problem)
    return replace(
        model, decision_function=for_matrices(model.decision_function), predict=for_matrices(model.predict)
    )


def claims_scikit(estimator: Any) -> bool:
    """Whether it presents itself as a scikit-learn estimator, and not as a plain class."""
    return hasattr(estimator, "get_params") or hasattr(estimator, "__sklearn_tags__")


def _read(returned: Any, problem: Problem) -> Model:
    if isinstance(returned, Mapping):
        stated: dict[str, Any] = {key: returned.get(key) for key in KEYS}
        return Model(**stated)
    if isinstance(returned, tuple | list) and len(returned) == 2:
        if not problem.kernel_type.has_w:
            raise Malformed(f"(w, b) cannot state a {problem.kernel} model. Return a dict with alpha and b.")
        return Model(w=returned[0], b=returned[1])
    if any(hasattr(returned, name) for name in ESTIMATOR_OUTPUTS):
        return _fitted_estimator(returned, problem)
    found = "None" if returned is None else f"a {type(returned).__name__}"
    if isinstance(returned, tuple | list):
        found += f" of {len(returned)} items"
    raise Malformed(
        f"It returned {found}. Return (w, b), a fitted estimator, or a dict with any of {', '.join(KEYS)}."
    )


def _fitted_estimator(estimator: Any, problem: Problem) -> Model:
    return Model(
        w=getattr(estimator, "coef_", None) if problem.kernel_type.has_w else None,
        b=getattr(estimator, "intercept_", None),
        alpha=_alpha(estimator, problem),
        decision_function=getattr(estimator, "decision_function", None),
        predict=getattr(estimator, "predict", None),
        probability=_probability(estimator) if problem.is_classification else None,
        converged=convergence_of(estimator),
        claims_scikit=claims_scikit(estimator),
    )


def _probability(estimator: Any) -> Callable[[Matrix], Any] | None:
    """Of the positive class, whose column is the last. A method that is only a stub gives none."""

    def probability(X: Matrix) -> Any:
        try:
            given = estimator.predict_proba(X)
        except NotImplementedError:
            return None
        return np.asarray(given)[:, -1] if np.ndim(given) == 2 else given

    is_read = hasattr(estimator, "predict_proba") and not _fitted_a_falling_sigmoid(estimator)
    return probability if is_read else None


def _fitted_a_falling_sigmoid(estimator: Any) -> bool:
    """LIBSVM fits its sigmoid by cross-validation, which on few or noisy rows may rightly reverse it."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # deprecated with `probability`
        return bool(np.any(np.asarray(getattr(estimator, "probA_", ())) > 0))


def _alpha(estimator: Any, problem: Problem) -> Floats | None:
    """In scikit-learn's convention, `dual_coef_` holds yα for the rows in `support_`."""
    if not (hasattr(estimator, "dual_coef_") and hasattr(estimator, "support_")):
        return None
    signed = np.zeros(problem.n)
    try:
        rows = np.arange(problem.n)[estimator.support_] if len(estimator.support_) else np.arange(0)
        np.add.at(signed, rows, as_array(estimator.dual_coef_).reshape(len(rows)))
    except (IndexError, TypeError, ValueError) as error:
        raise Malformed(
            f"dual_coef_ must hold one number for each row that support_ names ({error})."
        ) from None
    return signed * problem.directions
