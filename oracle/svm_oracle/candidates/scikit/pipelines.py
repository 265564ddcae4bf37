"""The last step of a fitted Pipeline, and the data that reached it in the fit.

That is what each step's fit_transform or fit_resample gave, which need not be what its transform gives now.
"""

import warnings
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from svm_oracle.candidates.scikit.members import Member
from svm_oracle.candidates.scikit.parameters import final_step
from svm_oracle.problem.errors import InputError


def last_step(pipeline: Any, member: Member) -> Member:
    for name, step in pipeline.steps[:-1]:
        if step in (None, "passthrough"):
            continue
        X, y, is_certain = _passed_on(name, step, member.X, member.y)
        # A sampler takes no part in a prediction.
        member = member.through(partial(_transformed, None if hasattr(step, "fit_resample") else step), X)
        member = member.into(
            pipeline, doubt="" if is_certain else f"the step {name!r} ({type(step).__name__})", y=y
        )
    return member.into(final_step(pipeline))


def _transformed(step: Any, X: Any) -> Any:
    return X if step is None else step.transform(deepcopy(X))  # a step may work in place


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

    try:
        with warnings.catch_warnings(action="ignore"):  # the fit has given them already
            if hasattr(step, "fit_resample"):
                features, labels = clone(step, safe=False).fit_resample(deepcopy(X), y)
                return features, labels, False
            now = _transformed(step, X)
            if getattr(step, "copy", True) is False or not is_same(now, _transformed(step, X)):
                return now, y, False  # the fit may have overwritten X, or the step draws noise
            if getattr(type(step), "fit_transform", None) in (None, TransformerMixin.fit_transform):
                return now, y, True
            twin = clone(step, safe=False)
            then = twin.fit_transform(deepcopy(X), y)
            if is_same(then, now):
                return then, y, True
            return (now, y, True) if is_same(then, _transformed(twin, X)) else (then, y, False)
    except Exception as error:
        raise InputError(
            f"The step {name!r} cannot be repeated on this X and y ({type(error).__name__}: {error}). "
            "Pass the X and y of the fit, or pass the last step alone with its own rows."
        ) from error
