"""How functions and estimators are called, and how their results are read."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC, LinearSVC

import svm_oracle as so
from svm_oracle.candidates.interface import Request
from svm_oracle.candidates.python.inputs import stored_as
from svm_oracle.candidates.python.local import LocalSession
from svm_oracle.problem.multiclass import MulticlassProblem

FIVE = so.Problem([[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1])
RBF = replace(FIVE, kernel="rbf", gamma=0.5)
POLY = replace(FIVE, kernel="poly", gamma=0.5, degree=2, coef0=1)
WEIGHTED = replace(FIVE, sample_weight=[1, 2, 3, 4, 5])
ANSWER = {"alpha": [0] * 5}


def fit(candidate, problem=FIVE, **changes):
    session = LocalSession(candidate)
    return session.fit(
        Request(problem=problem, declaration=session.profile().declaration, queries=problem.X, **changes)
    )


class Plain:
    """It derives an attribute from C, and counts its fits."""

    def __init__(self, C=1.0, offset=0.0):
        self.C, self.offset, self.twice, self.fits = C, offset, 2 * C, 0

    def fit(self, X, y):
        self.fits += 1
        self.classes = np.unique(y)

    def decision_function(self, X):
        return [self.twice, self.offset, self.fits, len(X), 0][: len(X)]

    def predict(self, X):
        return self.classes[[1] * len(X)]


@pytest.mark.parametrize(
    ("function", "supported"),
    [
        (lambda X, y, C: ANSWER, [FIVE]),
        (lambda X, y, C, **more: ANSWER, [FIVE]),
        (lambda X, y, C, sample_weight: ANSWER, [FIVE, WEIGHTED]),
        (lambda X, y, C, kernel, gamma: ANSWER, [FIVE, RBF]),
        (lambda X, y, C, kernel, gamma, degree, coef0: ANSWER, [FIVE, RBF, POLY]),
        (lambda X, y, C, gamma: ANSWER, [RBF]),
        (lambda X, y, C, gamma=0.01: ANSWER if gamma == 0.01 else None, [FIVE]),
    ],
)
def test_a_function_is_offered_what_it_names(function, supported):
    for problem in (FIVE, RBF, POLY, WEIGHTED):
        assert fit(function, problem).ending == ("answered" if problem in supported else "unsupported")


@pytest.mark.parametrize("batch", [None, 4])
def test_a_model_of_single_points_is_asked_row_by_row(batch):
    model = {"predict": lambda x: 1 if x[0] > 2 else -1, "decision_function": lambda x: np.sum(x * [1, 2])}
    answer = fit(lambda X, y, C: model, batch=batch).answer
    assert list(answer.labels) == [-1, -1, 1, 1, 1]
    assert list(answer.scores) == [5, 6, 7.5, 5, 9]


def test_a_model_that_takes_neither_shows_its_error_on_the_matrix():
    outcome = fit(lambda X, y, C: {"predict": lambda X: X.reshape(7)})
    assert outcome.ending == "crashed"
    assert "size 10" in outcome.message


def test_a_function_may_decline():
    def choosy(X, y, C):
        raise NotImplementedError("too few rows")

    assert (fit(choosy).ending, fit(choosy).message) == ("unsupported", "too few rows")


@pytest.mark.parametrize("returned", [None, np.zeros(2), (1, 2, 3), {"weights": [1, 2]}])
def test_a_result_that_states_no_model_is_malformed(returned):
    assert fit(lambda X, y, C: returned).ending == "malformed"


@pytest.mark.parametrize(
    "candidate", [SVC, SVC(kernel="poly", class_weight="balanced"), partial(SVC, tol=1e-6)]
)
def test_every_output_of_an_estimator_is_read(candidate):
    answer = fit(candidate).answer
    assert [*answer.w, answer.b] == pytest.approx([-0.5, 1, -0.5])
    assert answer.alpha == pytest.approx([0, 1, 1, 0.75, 0.75])
    assert answer.scores == pytest.approx([1, 0.5, 0.75, -1, 1])
    assert (list(answer.labels), answer.converged) == ([1, 1, 1, -1, 1], True)


def test_a_warning_is_kept_and_means_no_convergence():
    outcome = fit(LinearSVC(max_iter=1, loss="hinge"))
    assert outcome.answer.converged is False
    assert outcome.warnings[0].startswith("ConvergenceWarning")


def test_an_instance_keeps_its_settings_and_is_left_untouched():
    instance = Plain(offset=7)
    assert list(fit(instance, replace(FIVE, C=3)).answer.scores) == [6, 7, 1, 5, 0]
    assert (instance.C, instance.fits) == (1, 0)


def test_a_request_can_refit_batch_and_rename_the_classes():
    assert fit(Plain, earlier=FIVE).answer.scores[2] == 2
    assert list(fit(Plain, batch=4).answer.scores) == [2, 0, 1, 4, 2]
    assert list(fit(Plain, classes=("a", "b")).answer.labels) == [1] * 5


@pytest.mark.parametrize("storage", ["dense", "fortran", "integer", "csr", "csr-unsorted", "csr-repeated"])
def test_every_storage_form_holds_the_same_numbers(storage):
    X = np.array([[1.0, 0, 3], [0, 0, 0], [4, 5, 6]])
    stored = stored_as(X, storage)
    assert np.array_equal(stored.toarray() if sparse.issparse(stored) else stored, X)
    if sparse.issparse(stored):
        assert stored.has_canonical_format == (storage == "csr")
    else:
        assert (stored.flags.f_contiguous, stored.dtype.kind == "i") == (
            storage == "fortran",
            storage == "integer",
        )


def test_a_changed_input_is_noticed():
    def centering(X, y, C):
        X -= X.mean(axis=0)
        return ANSWER

    assert fit(centering).mutated == ("X",)
    assert fit(SVC, storage="csr-unsorted").mutated == ()


class Tuned(LinearSVC):
    pass


@pytest.mark.parametrize(
    ("estimator", "declared"),
    [
        (SVC, {}),
        (Tuned, {"loss": "squared_hinge", "intercept": "penalized"}),
        (LinearSVC(loss="hinge", intercept_scaling=9), {"intercept": "penalized", "intercept_scaling": 9}),
        (SGDClassifier(fit_intercept=False), {"intercept": "none", "parameter": "1/nC"}),
    ],
)
def test_the_declaration_is_read_from_the_parameters(estimator, declared):
    scheme = "ovo" if estimator is SVC else "ovr"
    assert LocalSession(estimator).profile().declaration == so.Declaration(multiclass=scheme, **declared)


@pytest.mark.parametrize(
    ("candidate", "words"),
    [
        (SGDClassifier(penalty=None), "penalty=None"),
        (SGDClassifier(loss="log_loss"), "log_loss"),
        (3, "no candidate"),
        (lambda X, y, C, kernel=lambda x, z: x @ z: None, "kernel is a function"),
        (lambda X, y, C, epochs: None, "requires epochs"),
    ],
)
def test_what_cannot_be_graded_is_refused_by_name(candidate, words):
    with pytest.raises(so.InputError, match=words):
        LocalSession(candidate)


def offset_function(X, y, C, offset=0.0):
    return {"decision_function": lambda X: [2 * C, offset, 1, len(X), 0]}


@pytest.mark.parametrize("candidate", [offset_function, Plain, Plain(offset=3.0)])
def test_a_solvers_own_settings_reach_it_as_keywords(candidate):
    assert fit(candidate, settings={"offset": 7.0}).answer.scores[:2].tolist() == [2 * FIVE.C, 7]


def test_the_output_that_holds_nan_is_named():
    assert fit(lambda X, y, C: ([0, 1], np.nan)).nan_in == "b"
    assert fit(lambda X, y, C: ([0, 1], np.inf)).nan_in == ""


def test_a_program_is_not_asked_what_the_protocol_cannot_say():
    request = Request(problem=FIVE, declaration=so.Declaration(), queries=FIVE.X)
    offer = ["c-svc"], ["linear"]
    request.require_plain(*offer)
    with pytest.raises(NotImplementedError, match="settings"):
        replace(request, settings={"tol": 1e-6}).require_plain(*offer)
    with pytest.raises(NotImplementedError, match="two classes only"):
        replace(request, problem=MulticlassProblem(np.eye(3), [0, 1, 2], "ovo")).require_plain(*offer)
