"""A fitted scikit-learn estimator is held to the problem that it was really given, or refused."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LogisticRegression, SGDClassifier, SGDRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.svm import SVC, LinearSVC

import svm_oracle as so

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 30))
y = (X[:, :5].sum(axis=1) + RANDOM.normal(size=60) > 1).astype(int)
CATEGORIES = RANDOM.integers(0, 5, size=(60, 2)) + y[:, None]
IRIS, SPECIES = load_iris(return_X_y=True)


def rough_pca(seed):
    return PCA(3, svd_solver="randomized", iterated_power=0, n_oversamples=1, random_state=seed)


class CrossFitted(TransformerMixin, BaseEstimator):
    """Like TargetEncoder, it ends in the same state whatever rows it passed on."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y=None):
        self.fitted_ = True
        return self

    def transform(self, X):
        return X

    def fit_transform(self, X, y=None):
        return self.fit(X).transform(X) + sklearn.utils.check_random_state(self.random_state).randn(*X.shape)


class Oversampler(BaseEstimator):
    def __init__(self, seed=None):
        self.seed = seed

    def fit_resample(self, X, y):
        rows = np.r_[: len(y), np.random.default_rng(self.seed).choice(np.flatnonzero(y), 20)]
        return X[rows], y[rows]


class Resampling(Pipeline):
    """As imbalanced-learn's Pipeline is."""

    def fit(self, X, y):
        self[-1].fit(*self[0].fit_resample(X, y))
        return self


class HalvesC(LinearSVC):
    def fit(self, X, y):
        self.C /= 2
        super().fit(X, y)
        self.C *= 2
        return self


@pytest.mark.parametrize("svm", [SVC(tol=1e-9), LinearSVC(tol=1e-9)], ids=repr)
@pytest.mark.parametrize(
    "steps",
    [
        [rough_pca(0)],
        [CrossFitted(0), StandardScaler(), "passthrough", PCA(4)],
        [make_column_transformer((CrossFitted(0), [0, 1]), remainder="passthrough")],
        [make_pipeline(RBFSampler(n_components=9, gamma=0.01), StandardScaler())],  # random, and no matter
    ],
)
def test_the_rows_that_reached_the_svm_are_recovered(steps, svm):
    assert so.assert_optimal(make_pipeline(*steps, svm).fit(X, y), X, y, level="strict")


def test_a_wrong_solver_behind_such_a_step_still_fails():
    with pytest.raises(AssertionError):
        so.assert_optimal(make_pipeline(rough_pca(0), HalvesC(C=0.01, tol=1e-9)).fit(X, y), X, y)


@pytest.mark.parametrize("svm", [SVC(), LinearSVC()], ids=repr)
@pytest.mark.parametrize(
    ("step", "data"),
    [
        (TargetEncoder(), CATEGORIES),
        (rough_pca(None), X),
        (CrossFitted(np.random.RandomState(0)), X),  # the fit has moved its state on
        (FunctionTransformer(lambda X: X + RANDOM.normal(size=X.shape)), X),
        (StandardScaler(copy=False), 3 * X + 1),
    ],
)
def test_a_step_that_cannot_be_repeated_is_named(step, data, svm):
    model = make_pipeline(step, svm).fit(data := data.copy(), y)
    before = data.copy()
    with pytest.raises(so.InputError, match=type(step).__name__):
        so.assert_optimal(model, data, y)
    assert np.array_equal(data, before)


def test_a_sampler_is_repeated_if_it_has_a_seed():
    def fitted(seed):
        return Resampling([("more", Oversampler(seed)), ("svm", SVC(tol=1e-9))]).fit(X, y)

    assert so.assert_optimal(fitted(0), X, y, level="strict")
    with pytest.raises(so.InputError, match="Oversampler"):
        so.assert_optimal(fitted(None), X, y)


def test_pipelines_under_metadata_routing():
    weights = np.linspace(0.5, 2, len(y))
    with sklearn.config_context(enable_metadata_routing=True):
        steps = [each.set_fit_request(sample_weight=True) for each in (StandardScaler(), SVC(tol=1e-9))]
        model = make_pipeline(steps[0], rough_pca(0), steps[1]).fit(X, y, sample_weight=weights)
        assert so.assert_optimal(model, X, y, weights, level="strict")


def test_a_step_may_pass_on_words_or_missing_values():
    texts = ["a b " * count + "c" for count in CATEGORIES[:, 0]]
    split = FunctionTransformer(lambda texts: [text.split() for text in texts])
    model = make_pipeline(split, TfidfVectorizer(analyzer=list), SVC(tol=1e-9))
    assert so.assert_optimal(model.fit(texts, y), texts, y)
    frame = pd.DataFrame({"kind": [None, *texts[1:]]}, dtype="string")
    fill = FunctionTransformer(lambda frame: frame.fillna("none"))
    model = make_pipeline(FunctionTransformer(), fill, OneHotEncoder(), SVC(tol=1e-9))
    assert so.assert_optimal(model.fit(frame, y), frame, y)


def test_the_members_of_a_wrapper_may_take_text_or_categories():
    words = [" ".join(f"w{k}x{value:.0f}" for k, value in enumerate(row)) for row in IRIS]
    model = OneVsRestClassifier(make_pipeline(TfidfVectorizer(), LinearSVC(tol=1e-9)))
    assert so.assert_optimal(model.fit(words, SPECIES), words, SPECIES)
    frame = pd.DataFrame(IRIS.round(), columns=list("abcd"))
    model = OneVsOneClassifier(make_pipeline(OneHotEncoder(handle_unknown="ignore"), SVC(tol=1e-9)))
    assert so.assert_optimal(model.fit(frame, SPECIES), frame, SPECIES)


@pytest.mark.parametrize("estimator", [SGDClassifier, SGDRegressor])
@pytest.mark.parametrize(
    "setting", [{"early_stopping": True}, {"learning_rate": "pa1"}, {"learning_rate": "pa2"}]
)
def test_a_parameter_that_changes_the_problem_is_named(estimator, setting):
    model = estimator(loss="hinge" if estimator is SGDClassifier else "epsilon_insensitive", random_state=0)
    model.fit(X, y).set_params(**setting)  # older versions cannot fit with these rates
    for call in (lambda: so.assert_optimal(model, X, y), lambda: so.grade(model, isolate=False)):
        with pytest.raises(so.InputError, match=next(iter(setting))):
            call()


class HasOnlyC:
    C = 1.0


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (HasOnlyC(), "no model"),
        (None, "no model"),
        ("model.joblib", "no model"),
        (LogisticRegression().fit(X, y), "LogisticRegression is no SVM"),
        (make_pipeline(StandardScaler()).fit(X), "StandardScaler is no SVM"),
        (GridSearchCV(SVC(), {"C": [1]}, cv=2, refit=False).fit(X, y), "refit=False"),
        (SVC().fit(X[:50], y[:50]), "fitted to 50 rows"),
        (SVC().fit(2 * X, y), "support vectors are not the rows"),
    ],
)
def test_the_callers_slip_is_no_verdict(model, words):
    with pytest.raises(so.InputError, match=words):
        so.assert_optimal(model, X, y)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_class_weight_may_name_an_absent_class_where_scikit_learn_lets_it(classes):
    rows, labels = IRIS[: 50 * classes], SPECIES[: 50 * classes]
    model = SVC(class_weight={0: 0.1, 1: 2, 2: 3, 3: 4}, tol=1e-9)
    assert so.assert_optimal(model.fit(rows, labels), rows, labels, level="strict")
    with pytest.raises(so.InputError, match="class_weight names 11"):
        so.assert_optimal(model.set_params(class_weight={0: 0.1, 11: 2}), rows, labels)
    with pytest.raises(ValueError, match="not in class_weight"):
        model.fit(rows, labels)


def test_a_failure_can_be_measured_without_a_diagnosis():
    rows, labels = [[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1]
    model = SVC(kernel="linear", tol=1e-9).fit(rows, labels)
    model.C = 0.25
    with pytest.raises(AssertionError, match="c-rescaled"):
        so.assert_optimal(model, rows, labels)
    with pytest.raises(AssertionError) as measured:
        so.assert_optimal(model, rows, labels, diagnose=False)
    assert "c-rescaled" not in str(measured.value)


@pytest.fixture(scope="module")
def many_rows():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(900, 4)), np.arange(900) % 3
    return X + y[:, None], y


@pytest.mark.parametrize("classes", [2, 3])
def test_libsvm_is_not_asked_to_score_every_row_of_large_data(many_rows, classes, monkeypatch):
    X, y = many_rows[0], many_rows[1] % classes
    model, asked, original = SVC().fit(X, y), [], SVC.decision_function
    monkeypatch.setattr(SVC, "decision_function", lambda self, Z: asked.append(len(Z)) or original(self, Z))
    assert so.assert_optimal(model, X, y).passed
    assert 0 < max(asked) < len(X)


@pytest.mark.parametrize("classes", [2, 3])
def test_functions_that_do_not_follow_from_the_coefficients_still_fail(many_rows, classes, monkeypatch):
    X, y = many_rows[0], many_rows[1] % classes
    model, original = SVC().fit(X, y), SVC.decision_function
    monkeypatch.setattr(SVC, "decision_function", lambda self, Z: original(self, Z) + 0.05)
    with pytest.raises(AssertionError, match="FAILED"):
        so.assert_optimal(model, X, y, diagnose=False)


def test_a_subclass_is_asked_at_every_row(many_rows):
    X, y = many_rows[0], many_rows[1] % 2

    class WrongAtOneRow(SVC):
        def decision_function(self, Z):
            return super().decision_function(Z) + (X[700] == Z).all(axis=1)

    with pytest.raises(AssertionError, match=r"X\[700\]"):
        so.assert_optimal(WrongAtOneRow().fit(X, y), X, y, diagnose=False)


def test_a_verdict_that_runs_out_of_time_is_undecided(many_rows):
    X, y = many_rows
    with pytest.raises(so.Undecided, match="time"):
        so.assert_optimal(SVC().fit(X, y), X, y, time_limit=1e-9)
    with pytest.raises(so.Undecided, match="time"):
        so.check(so.Problem(X, y > 0, kernel="rbf"), SVC().fit(X, y > 0), time_limit=1e-9)


@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_the_verdict_does_not_depend_on_the_start(many_rows, C):
    X, y = many_rows[0], many_rows[1] > 0
    problem = so.Problem(X, y, C=1, kernel="rbf", gamma=0.3)
    model = SVC(C=C, gamma=0.3).fit(X, y)
    started, solved = (so.check(each, model, diagnose=False) for each in (problem, so.solve(problem)))
    assert (started.status, started.error) == (solved.status, pytest.approx(solved.error, abs=1e-7))


def test_a_multiclass_model_that_stopped_early_is_told_so(many_rows):
    X, y = many_rows[0][:150], many_rows[1][:150]
    with pytest.warns(ConvergenceWarning):
        model = SVC(max_iter=8).fit(X, y)
    with pytest.raises(AssertionError, match="not-converged"):
        so.assert_optimal(model, X, y)
