"""What a fit returned, as a model. Only documented names are read: a guessed `b` may be negated."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from svm_oracle.candidates.python.rowwise import for_matrices
from svm_oracle.candidates.scikit.parameters import (
    claims_scikit,
    convergence_of,
    final_step,
    is_a,
    is_estimator,
)
from svm_oracle.problem.answer import Malformed, Model, as_array
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.kernels import KernelType
from svm_oracle.problem.problem import Problem

KEYS = ("w", "b", "alpha", "decision_function", "predict", "converged")


def model_of(returned: Any, problem: Problem) -> Model:
    """For a problem with one function."""
    if isinstance(returned, Model):
        return returned
    model = outputs_of(returned, problem.kernel_type)
    if is_a(final_step(returned), "SGDOneClassSVM"):
        return _on_libsvms_scale(model, returned, problem.nu * problem.weights.sum())
    if is_estimator(returned) and not problem.multiclass:
        probability = _probability(returned) if problem.is_classification else None
        model = replace(model, alpha=_alpha(returned, problem), probability=probability)
    return replace(
        model, decision_function=for_matrices(model.decision_function), predict=for_matrices(model.predict)
    )


def _on_libsvms_scale(model: Model, estimator: Any, factor: float) -> Model:
    """`nu_factor` derives it. A Pipeline has no coefficients of its own."""
    w, b = (None, None) if model.w is None else (factor * as_array(model.w), -factor * estimator.offset_)
    return replace(model, w=w, b=b, decision_function=lambda X: factor * estimator.decision_function(X))


def outputs_of(returned: Any, kernel: KernelType) -> Model:
    """Those that go by the same names for any number of classes."""
    if isinstance(returned, Mapping):
        stated: dict[str, Any] = {key: returned.get(key) for key in KEYS}
        return Model(**stated)
    if isinstance(returned, tuple | list) and len(returned) == 2:
        if not kernel.has_w:
            raise Malformed(f"(w, b) cannot state a {kernel.name} model. Return a dict with alpha and b.")
        return Model(w=returned[0], b=returned[1])
    if is_estimator(returned):
        return Model(
            w=getattr(returned, "coef_", None) if kernel.has_w else None,
            b=getattr(returned, "intercept_", None),
            decision_function=getattr(returned, "decision_function", None),
            predict=getattr(returned, "predict", None),
            converged=convergence_of(returned),
            claims_scikit=claims_scikit(returned),
        )
    found = "None" if returned is None else f"a {type(returned).__name__}"
    if isinstance(returned, tuple | list):
        found += f" of {len(returned)} items"
    raise Malformed(
        f"It returned {found}. Return (w, b), a fitted estimator, or a dict with any of {', '.join(KEYS)}."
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
