"""The SVM inside a fitted Pipeline or parameter search, and the data that reached it in the fit.

That is what each step's fit_transform or fit_resample gave, which need not be what its transform gives now.
"""

import warnings
from copy import deepcopy
from typing import Any

import numpy as np
from scipy import sparse

from svm_oracle.candidates.scikit.parameters import as_fitted, final_step, is_a, require_fitted
from svm_oracle.problem.errors import InputError

CHECK_IT_ALONE = "fit the last step alone, and pass it with its own rows."


def unwrapped(estimator: Any, X: Any, y: Any, sample_weight: Any) -> tuple[Any, Any, Any]:
    """The SVM, and its own X and y."""
    if hasattr(estimator, "best_estimator_"):
        return unwrapped(estimator.best_estimator_, X, y, sample_weight)
    if is_a(estimator, "FrozenEstimator"):
        return unwrapped(estimator.estimator, X, y, sample_weight)
    if is_a(estimator, "BaseSearchCV") and not estimator.refit:
        raise InputError("With refit=False, a search keeps no model. Use refit=True.")
    require_fitted(estimator, X)
    if not is_a(estimator, "Pipeline"):
        return estimator, as_fitted(estimator, X), y
    in_doubt = []
    for name, step in estimator.steps[:-1]:
        if step not in (None, "passthrough"):
            X, y, is_certain = _passed_on(name, step, X, y)
            in_doubt += [] if is_certain else [f"{name!r} ({type(step).__name__})"]
    svm, X, y = unwrapped(final_step(estimator), X, y, sample_weight)
    if in_doubt and not _is_reproduced(svm, X, y, sample_weight):
        raise InputError(
            f"The rows that the SVM was fitted to cannot be recovered: the step {' and '.join(in_doubt)} "
            "passed on other rows than a transform gives, and repeating the fit gives another model. "
            f"Give every step and the SVM a whole number as random_state, or {CHECK_IT_ALONE}"
        )
    return svm, X, y


def is_same(one: Any, other: Any, precision: Any = None) -> bool:
    """Whether two tables are equal but for rounding, by default in the precision of the first."""
    one, other = _as_table(one), _as_table(other)
    if one.shape != other.shape:
        return False
    if one.dtype.kind != "f":  # as text, a missing value is equal to itself
        return not (one != other).sum() if sparse.issparse(one) else str(one.tolist()) == str(other.tolist())
    eps = float(np.finfo(precision or one.dtype).eps)
    share = eps ** (2 / 3)  # a decomposition may lose a third of the digits
    if sparse.issparse(one) or sparse.issparse(other):
        return bool(abs(one - other).max() <= share * abs(one).max())
    size = np.abs(np.nan_to_num(one)).max(axis=0, initial=0)
    room = share * size + 16 * eps * np.max(size)  # a column may hold nothing but the rounding of the others
    return bool(np.isclose(one, other, rtol=0, atol=room, equal_nan=True).all())


def _as_table(rows: Any) -> Any:
    """A list may hold rows of unequal lengths, such as the words of each text."""
    dtype = object if isinstance(rows, list) else None
    return rows.tocsr() if sparse.issparse(rows) else np.asarray(rows, dtype)


def _passed_on(name: str, step: Any, X: Any, y: Any) -> tuple[Any, Any, bool]:
    """X and y after the step, and whether the fitted step itself vouches for them."""
    from sklearn.base import TransformerMixin, clone

    def transformed(fitted: Any) -> Any:
        return fitted.transform(deepcopy(X))  # a step may work in place

    try:
        with warnings.catch_warnings(action="ignore"):  # the fit has given them already
            if hasattr(step, "fit_resample"):
                features, labels = clone(step, safe=False).fit_resample(deepcopy(X), y)
                return features, labels, False
            now = transformed(step)
            if getattr(step, "copy", True) is False or not is_same(now, transformed(step)):
                return now, y, False  # the fit may have overwritten X, or the step draws noise
            if getattr(type(step), "fit_transform", None) in (None, TransformerMixin.fit_transform):
                return now, y, True
            twin = clone(step, safe=False)
            then = twin.fit_transform(deepcopy(X), y)
            if is_same(then, now):
                return then, y, True
            return (now, y, True) if is_same(then, transformed(twin)) else (then, y, False)
    except Exception as error:
        raise InputError(
            f"The step {name!r} cannot be repeated on this X and y ({type(error).__name__}: {error}). "
            f"Pass the X and y of the fit, or {CHECK_IT_ALONE}"
        ) from error


def _is_reproduced(svm: Any, X: Any, y: Any, sample_weight: Any) -> bool:
    """Whether the same solver makes the same model of these rows. Whether it is optimal plays no part."""
    from sklearn.base import clone

    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    twin = clone(svm, safe=False)
    scores = "decision_function" if hasattr(svm, "decision_function") else "predict"
    try:
        with warnings.catch_warnings(action="ignore"):
            twin.fit(X, y, **weights)
        return is_same(getattr(svm, scores)(X), getattr(twin, scores)(X))
    except (AttributeError, TypeError, ValueError):
        return False
