import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

import svm_oracle as so
from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.grading.examiner import Examiner
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import dense


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_the_seed_decides_the_order_and_the_answer_comes_back_in_that_of_the_request(store):
    rows, seen = np.arange(30.0), []

    def fit(request):
        x = dense(request.queries)[:, 0]
        seen.append(x.tolist())
        return Outcome(ending="answered", answer=Answer(scores=x, labels=-x, rounding=2 * x, alpha=rows))

    problem = so.Problem([[1], [-1]], [1, -1])
    for seed in (1, 2, 1):
        request = Request(
            problem=problem, declaration=so.Declaration(), queries=store(rows[:, None]), seed=seed
        )
        answer = Examiner(fit, "standard").fit(request).answer
        assert np.array_equal([answer.scores, -answer.labels, answer.rounding / 2, answer.alpha], [rows] * 4)
    assert rows.tolist() != seen[0] == seen[2] != seen[1]


def support_from_the_queries(X, y, C, gamma):
    model = SVC(C=C, gamma=gamma, tol=1e-7).fit(X, y)

    def scores(Z):
        return rbf_kernel(Z, Z[model.support_], gamma=gamma) @ model.dual_coef_[0] + model.intercept_

    return {"decision_function": scores}


def test_a_model_that_takes_its_support_vectors_from_the_queries_fails():
    (case,) = so.grade(support_from_the_queries, cases=["five-point-rbf"], isolate=False).cases
    assert case.status == "fail"
    assert case.error > 0.1


def test_the_hunt_finds_that_fault_and_its_script_shows_it(tmp_path):
    finding = so.hunt(support_from_the_queries, isolate=False).finding
    (script := tmp_path / "replay.py").write_text(finding.script, encoding="utf-8")
    command = [sys.executable, script, f"{__file__}:support_from_the_queries"]
    assert subprocess.run(command, capture_output=True, text=True, check=False).stdout.endswith("WRONG\n")
