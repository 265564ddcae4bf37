"""What each of scikit-learn's wrappers holds, and which data it passed on. Each follows the wrapper's fit."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from svm_oracle.candidates.scikit.members import Member
from svm_oracle.candidates.scikit.parameters import PASS_ITS_DATA, is_a, require_fitted
from svm_oracle.candidates.scikit.pipelines import last_step
from svm_oracle.problem.answer import as_array
from svm_oracle.problem.arrays import length
from svm_oracle.problem.errors import InputError


def innermost(member: Member) -> Iterator[Member]:
    """The SVMs inside, and the one-vs-one and one-vs-rest wrappers, which are multiclass models."""
    wrapper = member.estimator
    if hasattr(wrapper, "best_estimator_"):  # a search, of any library
        yield from innermost(member.into(wrapper.best_estimator_))
        return
    require_fitted(wrapper, member.X)
    opened = next((opened for names, opened in WRAPPERS.items() if is_a(wrapper, *names)), None)
    if getattr(wrapper, "multilabel_", False):
        opened = _columns
    if opened is None:
        yield member
        return
    for each in _opened(opened, member):
        yield from innermost(each)


def _opened(opened: Callable[[Any, Member], Iterator[Member]], member: Member) -> Iterator[Member]:
    try:
        yield from opened(member.estimator, member)
    except InputError:
        raise
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(
            f"The rows that {type(member.estimator).__name__} passed on cannot be recovered ({error}). "
            "Pass the X and y of its fit, or pass the SVM alone, with its own rows."
        ) from error


def _search(search: Any, member: Member) -> Iterator[Member]:
    raise InputError("With refit=False, a search keeps no model. Use refit=True.")


def _calibrated(wrapper: Any, member: Member) -> Iterator[Member]:
    from sklearn import get_config
    from sklearn.utils.validation import has_fit_parameter

    estimators = [each.estimator for each in wrapper.calibrated_classifiers_]
    name = type(wrapper).__name__
    if not (has_fit_parameter(estimators[0], "sample_weight") or get_config()["enable_metadata_routing"]):
        member = replace(member, sample_weight=None)
    if wrapper.method == "temperature" and isinstance(wrapper.classes_[0], str):
        member = replace(member, y=np.searchsorted(wrapper.classes_, member.y))
    if wrapper.ensemble is False or is_a(estimators[0], "FrozenEstimator"):
        yield member.into(estimators[0], name, "" if member.sample_weight is None else name)
        return
    for number, (estimator, fold) in enumerate(zip(estimators, _folds(wrapper.cv, member), strict=True), 1):
        yield fold.into(estimator, f"fold {number} of {name}", name)


def _folds(cv: Any, member: Member) -> Iterator[Member]:
    from sklearn.model_selection import check_cv

    splits = check_cv(cv, member.y, classifier=True).split(member.X, member.y)
    return (member.of_rows(training) for training, _ in splits)


def _tuned_threshold(wrapper: Any, member: Member) -> Iterator[Member]:
    from sklearn.model_selection import StratifiedShuffleSplit

    cv = wrapper.cv
    if isinstance(cv, float):
        cv = StratifiedShuffleSplit(1, test_size=cv, random_state=wrapper.random_state)
    own = member if wrapper.refit or cv == "prefit" else next(_folds(cv, member))
    yield own.into(wrapper.estimator_, name := type(wrapper).__name__, "" if wrapper.refit else name)


def _fixed_threshold(wrapper: Any, member: Member) -> Iterator[Member]:
    yield member.into(wrapper.estimator_, type(wrapper).__name__)


def _transformed_target(wrapper: Any, member: Member) -> Iterator[Member]:
    y = np.asarray(member.y)
    targets = np.asarray(wrapper.transformer_.transform(y.reshape(len(y), -1)))
    yield member.into(wrapper.regressor_, type(wrapper).__name__, y=targets if y.ndim > 1 else targets[:, 0])


def _columns(wrapper: Any, member: Member) -> Iterator[Member]:
    """One estimator for each column of y. Multilabel one-vs-rest fits none to a constant column."""
    columns = as_array(member.y).T
    if columns.ndim != 2 or len(columns) != len(wrapper.estimators_):
        raise InputError(f"The model has {len(wrapper.estimators_)} outputs, unlike y. {PASS_ITS_DATA}")
    for index, (estimator, y) in enumerate(zip(wrapper.estimators_, columns, strict=True)):
        if not (hasattr(wrapper, "multilabel_") and (y == y[0]).all()):
            yield member.into(estimator, f"column {index} of y", y=y)


def _eliminating(wrapper: Any, member: Member) -> Iterator[Member]:
    yield member.through(wrapper.transform).into(wrapper.estimator_)


def _bagging(wrapper: Any, member: Member) -> Iterator[Member]:
    """An estimator that takes weights gets every row, weighted by how often it was drawn."""
    from sklearn.utils import check_array
    from sklearn.utils.validation import has_fit_parameter

    n, name = length(member.X), type(wrapper).__name__
    member = member.through(partial(check_array, accept_sparse="csr", dtype=None, ensure_all_finite=False))
    y = np.searchsorted(wrapper.classes_, np.ravel(member.y)) if hasattr(wrapper, "classes_") else member.y
    bags = zip(wrapper.estimators_, wrapper.estimators_samples_, wrapper.estimators_features_, strict=True)
    for number, (estimator, rows, features) in enumerate(bags, 1):
        bag = member.into(estimator, f"member {number} of {name}", name, y=y, sample_weight=None)
        if wrapper.bootstrap_features or len(features) != member.X.shape[1]:
            bag = bag.through(itemgetter((slice(None), features)))
        if has_fit_parameter(estimator, "sample_weight"):
            yield replace(bag, sample_weight=np.bincount(rows, minlength=n), is_drawn=True)
        else:
            yield bag.of_rows(rows)


WRAPPERS: dict[tuple[str, ...], Callable[[Any, Member], Iterator[Member]]] = {
    ("Pipeline",): lambda pipeline, member: iter([last_step(pipeline, member)]),
    ("FrozenEstimator",): lambda frozen, member: iter([member.into(frozen.estimator)]),
    ("BaseSearchCV",): _search,
    ("CalibratedClassifierCV",): _calibrated,
    ("TunedThresholdClassifierCV",): _tuned_threshold,
    ("FixedThresholdClassifier",): _fixed_threshold,
    ("TransformedTargetRegressor",): _transformed_target,
    ("MultiOutputRegressor", "MultiOutputClassifier"): _columns,
    ("RFE",): _eliminating,
    ("BaggingClassifier", "BaggingRegressor"): _bagging,
}
