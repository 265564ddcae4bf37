"""Every SVM inside a wrapper is graded on the rows that it saw, and a failure says whether it matters."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import AdaBoostRegressor, BaggingClassifier, BaggingRegressor
from sklearn.feature_selection import RFE, RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    KFold,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier, MultiOutputRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC

import svm_oracle as so

RANDOM = np.random.default_rng(0)
X, X_TEST = RANDOM.normal(size=(2, 60, 4)) * [1, 2, 3, 1] + 1
SIGNAL = X[:, 0] + X[:, 1] / 2 + RANDOM.normal(size=60) / 2
TARGETS = {
    "two": np.where(SIGNAL > 1.5, "yes", "no"),
    "three": np.digitize(SIGNAL, [0.8, 2.2]),
    "real": np.exp(SIGNAL / 3),
    "reals": np.column_stack([SIGNAL, X[:, 2]]),
    "labels": np.column_stack([SIGNAL > 1, X[:, 2] > 0, X[:, 3] > 1]).astype(int),
}
WEIGHTS = np.linspace(0.5, 2, 60)
RBF, LINEAR, REGRESSION = SVC(tol=1e-9), LinearSVC(tol=1e-9), SVR(tol=1e-9)


def scaled(estimator):
    return make_pipeline(StandardScaler(), estimator)


WRAPPED = {
    "folds": (CalibratedClassifierCV, RBF, "two"),
    "linear folds": (CalibratedClassifierCV, LINEAR, "three"),
    "seeded folds": (
        lambda svm: CalibratedClassifierCV(svm, cv=KFold(3, shuffle=True, random_state=0)),
        RBF,
        "two",
    ),
    "one calibration": (lambda svm: CalibratedClassifierCV(scaled(svm), ensemble=False), RBF, "three"),
    "fixed threshold": (lambda svm: FixedThresholdClassifier(svm, threshold=0.3), LINEAR, "two"),
    "tuned threshold": (lambda svm: TunedThresholdClassifierCV(svm, cv=2), RBF, "two"),
    "held-out threshold": (
        lambda svm: TunedThresholdClassifierCV(svm, cv=0.3, refit=False, random_state=0),
        LINEAR,
        "two",
    ),
    "log target": (
        lambda svm: TransformedTargetRegressor(svm, func=np.log, inverse_func=np.exp),
        REGRESSION,
        "real",
    ),
    "outputs": (
        lambda svm: TransformedTargetRegressor(
            MultiOutputRegressor(scaled(svm)), transformer=StandardScaler()
        ),
        REGRESSION,
        "reals",
    ),
    "multilabel": (OneVsRestClassifier, LINEAR, "labels"),
    "label columns": (MultiOutputClassifier, RBF, "labels"),
    "elimination": (lambda svm: scaled(RFE(svm, n_features_to_select=2)), LINEAR, "three"),
    "searched elimination": (lambda svm: RFECV(svm, cv=2), LINEAR, "two"),
    "bags": (lambda svm: BaggingClassifier(svm, 3, max_features=3), RBF, "three"),
    "linear bags": (lambda svm: BaggingClassifier(svm, 3, bootstrap_features=True), LINEAR, "two"),
    "bags of rows": (lambda svm: BaggingRegressor(scaled(svm), 3), REGRESSION, "real"),
    "folds against the rest": (
        lambda svm: OneVsRestClassifier(CalibratedClassifierCV(svm, cv=2)),
        RBF,
        "three",
    ),
    "pairs of bags": (lambda svm: OneVsOneClassifier(BaggingClassifier(svm, 2)), RBF, "three"),
    "all at once": (
        lambda svm: GridSearchCV(scaled(CalibratedClassifierCV(OneVsRestClassifier(svm), cv=2)), {}, cv=2),
        RBF,
        "three",
    ),
    "kernel function": (lambda svm: scaled(svm), SVC(kernel=laplacian_kernel, tol=1e-9), "three"),
    "folds of a kernel function": (CalibratedClassifierCV, SVC(kernel=laplacian_kernel, tol=1e-9), "two"),
}


@pytest.mark.parametrize("name", WRAPPED)
def test_a_wrapped_svm_passes_if_it_converged_and_is_given_the_setting_if_not(name):
    wrap, svm, target = WRAPPED[name]
    np.random.seed(0)  # the wrappers without a seed of their own draw from it
    y, rows = TARGETS[target], pd.DataFrame(X, columns=list("abcd"))
    assert so.assert_optimal(wrap(svm).fit(rows, y), rows, y, level="strict")
    with pytest.raises(AssertionError, match=r"on the test rows(.|\n)*Fit the \w+ with tol=\S+\."):
        so.assert_optimal(wrap(clone(svm).set_params(tol=0.5)).fit(X, y), X, y, X_test=X_TEST)


@pytest.mark.parametrize("name", ["folds", "linear folds", "bags", "linear bags", "log target"])
def test_weights_and_sparse_rows_follow_the_wrapper(name):
    wrap, svm, target = WRAPPED[name]
    np.random.seed(0)
    y, rows = TARGETS[target], sparse.csr_matrix(X)
    assert so.assert_optimal(wrap(svm).fit(rows, y, sample_weight=WEIGHTS), rows, y, WEIGHTS, level="strict")


@pytest.mark.parametrize("svm", [RBF, LINEAR], ids=repr)
def test_rows_that_cannot_be_recovered_are_refused_by_name(svm):
    y, backwards = TARGETS["two"], slice(None, None, -1)
    unseeded = CalibratedClassifierCV(svm, cv=KFold(3, shuffle=True)).fit(X, y)
    grouped = CalibratedClassifierCV(svm, cv=GroupKFold(3).split(X, y, np.arange(60) % 6)).fit(X, y)
    prefit = CalibratedClassifierCV(FrozenEstimator(clone(svm).fit(X_TEST, y))).fit(X, y)
    for model, rows, name in [
        (unseeded, slice(None), "CalibratedClassifierCV"),
        (grouped, slice(None), "CalibratedClassifierCV"),
        (prefit, slice(None), "FrozenEstimator"),
        (CalibratedClassifierCV(svm).fit(X, y), backwards, "CalibratedClassifierCV"),
        (BaggingClassifier(svm, 2).fit(X, y), backwards, "BaggingClassifier"),
        (AdaBoostRegressor(REGRESSION, n_estimators=2).fit(X, SIGNAL), slice(None), "AdaBoostRegressor"),
    ]:
        with pytest.raises(so.InputError, match=name):
            so.assert_optimal(model, X[rows], y[rows])
    assert so.assert_optimal(prefit, X_TEST, y)


def test_the_worst_member_is_named():
    model = CalibratedClassifierCV(RBF).fit(X, TARGETS["two"])
    model.calibrated_classifiers_[3].estimator.C = 3
    with pytest.raises(AssertionError, match="fold 4 of CalibratedClassifierCV"):
        so.assert_optimal(model, X, TARGETS["two"])


def failure(model, y, **options):
    with pytest.raises(AssertionError) as failed:
        so.assert_optimal(model, X, y, **options)
    return str(failed.value)


@pytest.mark.parametrize("target", ["two", "three"])
@pytest.mark.parametrize(
    "wrap",
    [scaled, lambda svm: OneVsOneClassifier(scaled(svm)), OneVsRestClassifier],
    ids=["own", "ovo", "ovr"],
)
def test_a_failure_leads_with_the_predictions_that_change(wrap, target):
    y = TARGETS[target]
    rough, converged = (wrap(SVC(C=30, tol=tol)).fit(X, y) for tol in (1.9, 1e-9))
    lead = failure(rough, y, X_test=X_TEST).splitlines()[1]
    changed = [(rough.predict(rows) != converged.predict(rows)).sum() for rows in (X, X_TEST)]
    assert any(changed)
    assert re.findall(r"(\w+) of its 60 predictions", lead) == [str(count or None) for count in changed]


def test_a_regression_says_how_far_its_predictions_move():
    rough, converged = (SVR(tol=tol).fit(X, SIGNAL) for tol in (0.5, 1e-9))
    verdict = so.check(so.Problem(X, SIGNAL, task="epsilon-svr", kernel="rbf"), rough, X_test=X_TEST)
    for consequence, rows in zip(verdict.consequences, (X, X_TEST), strict=True):
        moves = np.abs(rough.predict(rows) - converged.predict(rows))
        assert consequence.moves == pytest.approx((np.median(moves), moves.max()), rel=1e-3)


def test_bad_test_rows_do_not_hide_the_failure():
    model = SVC(tol=0.5).fit(X, TARGETS["two"])
    assert "test rows could not be predicted" in failure(model, TARGETS["two"], X_test=X[:, :2])


def test_a_model_of_other_rows_is_not_sent_to_a_tighter_tolerance():
    text = failure(LinearSVC().fit(StandardScaler().fit_transform(X), TARGETS["two"]), TARGETS["two"])
    assert "other rows, such as scaled ones" in text
    assert "Fit the" not in text


def test_the_named_setting_passes():
    with pytest.warns(UserWarning, match="terminated early"):
        model = SVC(max_iter=5).fit(X, TARGETS["two"])
    remedy = re.search(r"Fit the SVC with (.*)\.", failure(model, TARGETS["two"]))[1]
    settings = {name: float(value) for name, value in (each.split("=") for each in remedy.split(", "))}
    model.set_params(tol=settings["tol"], max_iter=int(settings["max_iter"]))
    assert so.assert_optimal(model.fit(X, TARGETS["two"]), X, TARGETS["two"])


def test_a_stock_estimator_is_not_told_to_change_its_code():
    model = SVC(kernel="linear", tol=1e-9).fit(X, TARGETS["two"]).set_params(C=0.01)
    text = failure(model, TARGETS["two"])
    assert "c-rescaled" in text
    assert "Minimize" not in text
