"""Faults of the kinds that real libraries have had. A default `grade` must catch each."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVC

import svm_oracle as so
from svm_oracle.corpus.load import find_case, load_cases


class Slipped(SVC):
    """It fits under the parameters that `slip` changes."""

    def fit(self, X, y, sample_weight=None):
        given = self.get_params()
        self.set_params(**self.slip(X, y, sample_weight))
        super().fit(X, y, sample_weight)
        return self.set_params(**given)


class ScaleByTheDeviation(Slipped):
    def slip(self, X, y, weights):
        return {"gamma": 1 / (X.shape[1] * X.std())} if self.gamma == "scale" else {}


class AutoByTheRows(Slipped):
    def slip(self, X, y, weights):
        return {"gamma": 1 / len(y)} if self.gamma == "auto" else {}


class ClassWeightIgnored(Slipped):
    def slip(self, X, y, weights):
        return {"class_weight": None} if isinstance(self.class_weight, dict) else {}


class ClassWeightForTwoOnly(Slipped):
    def slip(self, X, y, weights):
        return {"class_weight": None} if len(np.unique(y)) > 2 else {}


class BalancedOrWeighted(Slipped):
    def slip(self, X, y, weights):
        return {} if weights is None else {"class_weight": None}


class LoneSparseRowLosesItsEnd(SVC):
    def decision_function(self, X):
        if sparse.issparse(X) and X.shape[0] == 1:
            X = sparse.csr_matrix((X.data[:-1], X.indices[:-1], [0, max(X.nnz - 1, 0)]), shape=X.shape)
        return super().decision_function(X)


class NumbersOnly(SVC):
    def fit(self, X, y, sample_weight=None):
        if self.kernel == "rbf":
            np.exp(-self.gamma)  # a TypeError, where it is a word
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize(
    ("solver", "case", "code", "words"),
    [
        (ScaleByTheDeviation, "rbf-gamma-scale", "gamma-convention", '"scale"'),
        (AutoByTheRows, "five-point-rbf", "gamma-convention", '"auto"'),
        (ClassWeightIgnored, "weights-by-class", "weights-ignored", "class_weight"),
        (ClassWeightForTwoOnly, "ovo-weights-by-class", "weights-ignored", "class_weight"),
        (BalancedOrWeighted, "weights-balanced-by-row", "weights-misapplied", '"balanced"'),
        (LoneSparseRowLosesItsEnd, "rbf-sparse", "batch-dependent", "sparse matrix of one row"),
    ],
)
def test_a_case_of_core_catches_and_names_it(solver, case, code, words):
    results = so.grade(solver(), cases=[case], isolate=False)
    assert [(each.suite, each.status) for each in results.cases] == [("core", "fail")]
    assert [(each.code, words in each.message) for each in results.diagnoses] == [(code, True)]


def test_an_estimator_need_not_take_gamma_as_a_word():
    assert so.grade(NumbersOnly(), cases=["rbf-gamma-scale"], isolate=False).passed


@pytest.mark.parametrize("block", [16, 32, 64, 256])
def test_features_left_over_after_whole_blocks_are_missed(block):
    def unrolled(X, y, C):
        kept = X.shape[1] // block * block or X.shape[1]
        return SVC(kernel="linear", C=C).fit(X * (np.arange(X.shape[1]) < kept), y)

    problem = find_case("width-37" if block < 37 else "width-259").problem
    assert not so.check(problem, unrolled(problem.X, problem.y, problem.C), diagnose=False)


@pytest.mark.parametrize("task", ["c-svc", "nu-svc", "epsilon-svr", "nu-svr", "one-class"])
def test_every_task_has_several_plain_cases_of_each_kernel_and_large_ones(task):
    cases = [
        case for case in load_cases("core", (), so.Declaration(task=task)) if not case.problem.is_weighted
    ]
    kernels = [case.problem.kernel for case in cases if not case.is_large]
    least = {"linear": 10, "rbf": 8, "poly": 3, "precomputed": 2}
    assert all(kernels.count(kernel) >= count for kernel, count in least.items())
    assert {case.problem.kernel for case in cases if case.is_large} == {"linear", "rbf"}
